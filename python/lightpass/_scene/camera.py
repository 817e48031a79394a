"""Cameras.

The arithmetic here is on components, with the core's trigonometry, because NumPy's matrix products
and the C library's tangent round differently from one machine to the next. A component is a float,
or an array for a stack of cameras.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _engine
from .._base import checks
from .._base.algebra import affine_from_rows, components
from .._base.componentwise import Numbers, Vector, any_of, cross, divided, dot, larger, norm
from .._base.value import Value
from .transform import sin_cos

DEFAULT_VIEW_DIRECTION = (-0.45, -0.35, -1.0)
_FRAMING_MARGIN = 1.08
_TURN_ROUND = [[1], [-1], [-1], [1]]  # between glTF's camera axes and OpenCV's, either way
_FAR_AWAY = 10_000  # from here on, neighbours in float32 are a thousandth of a unit apart


class Camera(Value):
    """A viewpoint and a lens. Make one with `look_at`, `orthographic`, `from_opencv` or `framing`.

    Any argument may have a first axis of N, which makes a stack of N cameras for `Scene.vary`.
    A stack has a length, and is indexed as an array is.

    Parameters
    ----------
    world_to_camera : (4, 4), into a frame with x right, y up and the view along -z, as in glTF.
        The name never means OpenCV's axes: that pose is `extrinsics`.
    fov : the vertical field of view in degrees, for a perspective camera.
    size : the height of the view in scene units, for an orthographic one.
    K : (3, 3) OpenCV intrinsics in pixels, for a calibrated one. Give one of these three.
    near, far : the distances along the view axis between which things are drawn.
        The defaults cut nothing that is in front of the camera.
    """

    _fields = ("world_to_camera", "fov", "size", "K", "near", "far")
    world_to_camera: NDArray[np.float64]
    fov: Numbers | None
    size: Numbers | None
    K: NDArray[np.float64] | None
    near: Numbers
    far: Numbers

    def __init__(
        self,
        world_to_camera: ArrayLike,
        *,
        fov: ArrayLike | None = None,
        size: ArrayLike | None = None,
        K: ArrayLike | None = None,
        near: ArrayLike = 0.0,
        far: ArrayLike = math.inf,
    ) -> None:
        if sum(lens is not None for lens in (fov, size, K)) != 1:
            raise TypeError("a Camera takes exactly one of fov, size and K")
        poses = _poses("world_to_camera", world_to_camera)
        lens = {
            "fov": None if fov is None else _field_of_view(fov),
            "size": None if size is None else _numbers("size", size, checks.positive),
            "K": None if K is None else _intrinsics(K),
            "near": _numbers("near", near, _distance if size is None else checks.number),
            "far": _numbers("far", far, _any_number),
        }
        shapes = {name: _leading(name, value) for name, value in lens.items()}
        stack = checks.stack_shape(world_to_camera=poses.shape[:-2], **shapes)
        for name in lens:
            if shapes[name] not in ((), stack):
                lens[name] = checks.frozen(lens[name].repeat(stack[0], axis=0))
        if poses.shape[:-2] != stack:
            poses = checks.frozen(np.broadcast_to(poses, (*stack, 4, 4)).copy())
        self._set(world_to_camera=poses, **lens)
        if any_of(self.far <= self.near):
            raise ValueError(f"far must be beyond near ({self.near}), got {self.far}")
        x, y, z = (components(poses[..., row, :3]) for row in range(3))
        if any_of(dot(cross(x, y), z) == 0):
            raise ValueError("world_to_camera must be invertible, got a singular matrix")

    @classmethod
    def look_at(
        cls,
        eye: ArrayLike,
        target: ArrayLike = (0, 0, 0),
        up: ArrayLike | None = None,
        *,
        fov: ArrayLike = 45.0,
        near: ArrayLike | None = 0.0,
        far: ArrayLike = math.inf,
    ) -> Camera:
        """Return a perspective camera at `eye`, facing `target`. `up` defaults to +y."""
        return cls(_pose(eye, target, up), fov=fov, near=0.0 if near is None else near, far=far)

    @classmethod
    def orthographic(
        cls,
        eye: ArrayLike,
        target: ArrayLike = (0, 0, 0),
        up: ArrayLike | None = None,
        *,
        size: ArrayLike = 2.0,
        near: ArrayLike = 0.0,
        far: ArrayLike = math.inf,
    ) -> Camera:
        """Return a camera with parallel rays whose view is `size` scene units high."""
        return cls(_pose(eye, target, up), size=size, near=near, far=far)

    @classmethod
    def from_opencv(
        cls,
        K: ArrayLike,
        extrinsics: ArrayLike | None = None,
        near: ArrayLike = 0.0,
        far: ArrayLike = math.inf,
    ) -> Camera:
        """Return a camera in OpenCV's convention.

        That is x right, y down and z forward, with pixel centres at whole numbers.
        `extrinsics` is the (4, 4) or (3, 4) matrix [R | t] from the world to the camera; None is
        the identity. A negative focal length mirrors the image.
        """
        pose = np.eye(4) if extrinsics is None else extrinsics
        return cls(_poses("extrinsics", pose) * _TURN_ROUND, K=K, near=near, far=far)

    @classmethod
    def framing(
        cls,
        bounds: ArrayLike,
        direction: ArrayLike = DEFAULT_VIEW_DIRECTION,
        up: ArrayLike | None = None,
        *,
        fov: ArrayLike = 35.0,
        aspect: ArrayLike = 1.0,
    ) -> Camera:
        """Return a camera that looks along `direction` and just holds the box `bounds`, (2, 3).

        `aspect` is the image's width over its height.
        """
        boxes = checks.stackable("bounds", bounds, (2, 3))
        low, high = components(boxes[..., 0, :]), components(boxes[..., 1, :])
        forward, upward = _vector("direction", direction), _up(up)
        fovs, aspects = _field_of_view(fov), _numbers("aspect", aspect, checks.positive)
        stack = _stack(
            bounds=low[0], direction=forward[0], up=upward and upward[0], fov=fovs, aspect=aspects
        )
        center = [(a + b) / 2 for a, b in zip(low, high, strict=True)]
        x, y, z = ((b - a) / 2 for a, b in zip(low, high, strict=True))
        right, above, back = _axes(forward, upward)
        tan_y = _half_tangent(fovs) / _FRAMING_MARGIN
        tan_x = tan_y * aspects
        distance = 1.1 * norm((x, y, z))
        # The box is symmetric, so four corners and their opposites are all eight.
        for c in ((x, y, z), (-x, y, z), (x, -y, z), (x, y, -z)):
            aside = larger(abs(dot(c, right)) / tan_x, abs(dot(c, above)) / tan_y)
            distance = larger(distance, abs(dot(c, back)) + aside)
        distance = distance + (distance == 0)  # a point is seen from one unit away
        eye = [c + distance * b for c, b in zip(center, back, strict=True)]
        return cls(_view_matrix((right, above, back), eye, stack), fov=fov)

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some fields changed. `extrinsics` gives the pose in OpenCV's axes."""
        if "world_to_camera" in changes and (
            "extrinsics" in changes or changes.get("K", self.K) is not None
        ):
            raise TypeError(
                "move a calibrated camera with extrinsics=, in OpenCV's axes; "
                "world_to_camera looks along -z, and would turn an OpenCV pose round"
            )
        if "extrinsics" in changes:
            pose = _poses("extrinsics", changes.pop("extrinsics"))
            changes["world_to_camera"] = pose * _TURN_ROUND
        return super().replace(**changes)

    @property
    def _is_far_away(self) -> Any:
        """For a stack, an answer for each camera."""
        return abs(self.world_to_camera[..., :3, 3]).max(axis=-1) > _FAR_AWAY

    @property
    def _is_stack(self) -> bool:
        return self.world_to_camera.ndim == 3

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        if not self._is_stack:
            raise TypeError("this is one camera, not a stack of them")
        return len(self.world_to_camera)

    def __iter__(self) -> Iterator[Camera]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, key: int | slice | list[int] | NDArray[Any]) -> Camera:
        chosen = checks.selection("cameras", key, len(self))
        fields = self._arguments().items()
        return Camera(**{name: v[chosen] if _leading(name, v) else v for name, v in fields})

    @property
    def position(self) -> NDArray[np.float64]:
        """(3,): the eye, in world space."""
        return np.linalg.inv(self.world_to_camera)[..., :3, 3].astype(np.float64)

    @property
    def extrinsics(self) -> NDArray[np.float64]:
        """(4, 4): OpenCV's [R | t], into a frame with x right, y down and z forward."""
        return np.asarray(self.world_to_camera * _TURN_ROUND)

    def intrinsics(self, width: int, height: int) -> NDArray[np.float64]:
        """Return OpenCV's K for an image size. An orthographic camera's is in pixels per unit."""
        fx, fy, skew, cx, cy = self._lens(width, height)
        rows = [[fx, skew, cx, 0.0], [0.0, fy, cy, 0.0], [0.0, 0.0, 1.0, 0.0]]
        return affine_from_rows(rows, self.world_to_camera.shape[:-2])[..., :3, :3].copy()

    def project(self, points: ArrayLike, width: int, height: int) -> NDArray[np.float64]:
        """Map world points (..., 3) to (column, row, depth). Pixel centres are whole numbers.

        A stack gives (N, ..., 3): every point as each camera sees it.
        """
        world = checks.numeric("points", points)
        if world.shape[-1:] != (3,):
            raise ValueError(f"points must have shape (..., 3), got {world.shape}")
        stack = self.world_to_camera.shape[:-2]
        seen, world = np.empty((*stack, *world.shape)), np.require(world, np.float64, ("C", "A"))
        _engine.project(self._packed(width, height), math.prod(stack), world, seen)
        return seen

    def unproject(self, depth: ArrayLike) -> NDArray[np.float64]:
        """Map a depth image (H, W) to world points (H, W, 3), NaN on the background.

        A stack takes (N, H, W): an image for each camera.
        """
        given = checks.numeric("depth", depth)
        stack = self.world_to_camera.shape[:-2]
        if given.ndim < 2 or given.shape[:-2] != stack:
            expected = ", ".join(map(str, (*stack, "H", "W")))
            raise ValueError(f"depth must have shape ({expected}), got {given.shape}")
        return self._unproject(given, math.nan, np.empty((*given.shape, 3)))

    def _unproject(
        self, depths: NDArray[Any], background: float, points: NDArray[Any]
    ) -> NDArray[Any]:
        """One camera may take any number of images."""
        *stack, height, width = depths.shape
        poses, lenses = self._packed(width, height)
        cameras = np.ascontiguousarray(np.broadcast_to(poses, (*stack, 4, 4))), lenses
        depths = np.require(depths, np.float32 if depths.dtype == np.float32 else float, ("C", "A"))
        _engine.unproject(cameras, math.prod(stack), (height, width), depths, background, points)
        return points

    def _lens(self, width: int, height: int) -> tuple[Numbers, ...]:
        if self.K is not None:
            (fx, skew, cx), (_, fy, cy) = (components(self.K[..., row, :]) for row in range(2))
            return fx, fy, skew, cx, cy
        span: Numbers = self.size if self.fov is None else 2 * _half_tangent(self.fov)
        return height / span, height / span, 0.0, (width - 1) / 2, (height - 1) / 2

    def _packed(self, width: int, height: int) -> tuple[NDArray[np.float64], ...]:
        """Return the poses, and for each or for all a `Lens` of csrc/scene/camera.h."""
        lens = (float(self.size is not None), *self._lens(width, height), self.near, self.far)
        rows = np.stack(np.broadcast_arrays(*lens), axis=-1) if self._is_stack else np.array(lens)
        return self.world_to_camera, rows


def as_camera_stack(name: str, value: Any) -> Camera:
    """Read a stack, or single cameras with one kind of lens."""
    if isinstance(value, Camera) and value._is_stack:
        return value
    if not np.iterable(value):
        raise TypeError(
            f"{name} must be a stack of cameras, such as Camera.look_at makes of (N, 3) eyes, "
            f"got {checks.describe(value)}"
        )
    cameras = [checks.instance(f"each of {name}", item, Camera)._arguments() for item in value]
    given = {tuple(field for field, v in camera.items() if v is not None) for camera in cameras}
    if len(given) != 1:
        raise ValueError(
            f"{name} must hold one or more cameras with one kind of lens; "
            "render_batch takes scenes that differ in any way"
        )
    return Camera(**{field: [camera[field] for camera in cameras] for field in given.pop()})


def _leading(name: str, value: Any) -> tuple[int, ...]:
    """Return (N,) for a field that differs between the cameras of a stack, and else ()."""
    shape: tuple[int, ...] = getattr(value, "shape", ())
    return shape[:-2] if name in ("world_to_camera", "K") else shape


def _stack(**values: Numbers) -> tuple[int, ...]:
    return checks.stack_shape(**{name: _leading(name, value) for name, value in values.items()})


def _numbers(name: str, value: Any, check: Callable[[str, Any], float]) -> Numbers:
    """Read one number or (N,) of them. `check` must accept an interval."""
    if not isinstance(value, list | tuple | range) and getattr(value, "ndim", 0) == 0:
        return check(name, value)
    array = checks.numeric(name, value)
    if array.ndim != 1:
        raise ValueError(f"{name} must be a number or have shape (N,), got {array.shape}")
    for extreme in (array.min(), array.max()) if array.size else ():
        check(name, extreme)
    return checks.frozen(array.astype(np.float64))


def _distance(name: str, value: Any) -> float:
    return checks.number(name, value, 0)


def _any_number(name: str, value: Any) -> float:
    return checks.number(name, value, -math.inf, math.inf)


def _field_of_view(fov: Any) -> Numbers:
    return _numbers("fov", fov, lambda name, value: checks.number(name, value, 1e-6, 179.9))


def _vector(name: str, value: Any) -> Vector:
    array = checks.numeric(name, value)
    if array.ndim < 2:
        return checks.vector(name, array)
    x, y, z = components(checks.finite(name, array, (-1, 3)))
    return x, y, z


def _up(up: Any) -> Vector | None:
    return None if up is None else _vector("up", up)


def _poses(name: str, value: Any) -> NDArray[np.float64]:
    array = checks.numeric(name, value)
    return checks.affine(name, array, (-1,) if array.ndim > 2 else ())


def _half_tangent(degrees: Numbers) -> Numbers:
    sine, cosine = sin_cos(degrees / 2)
    return sine / cosine


def _intrinsics(K: Any) -> NDArray[np.float64]:
    matrices = checks.stackable("K", K, (3, 3))
    (fx, _, _), (a, fy, _), (b, c, one) = (components(matrices[..., row, :]) for row in range(3))
    is_wrong = (fx == 0) | (fy == 0) | (a != 0) | (b != 0) | (c != 0) | (one != 1)
    if any_of(is_wrong):
        raise ValueError(
            f"K must be [[fx, s, cx], [0, fy, cy], [0, 0, 1]] with fx and fy not 0, "
            f"got {matrices[is_wrong][0].tolist()}"
        )
    return matrices


def _pose(eye: Any, target: Any, up: Any) -> NDArray[np.float64]:
    (ex, ey, ez), (tx, ty, tz), upward = _vector("eye", eye), _vector("target", target), _up(up)
    stack = _stack(eye=ex, target=tx, up=upward and upward[0])
    forward = (tx - ex, ty - ey, tz - ez)
    return _view_matrix(_axes(forward, upward), (ex, ey, ez), stack)


def _axes(forward: Vector, up: Vector | None) -> tuple[Vector, Vector, Vector]:
    """Return the camera's right, up and back directions."""
    if any_of((distance := norm(forward)) == 0):
        raise ValueError("the view has no direction: eye and target must differ")
    back = divided(forward, -distance)
    x, y, z = cross(up or (0, 1, 0), back)
    if any_of(is_upright := (length := norm((x, y, z))) == 0):
        if up is not None:
            raise ValueError("up must not be zero or along the view")
        x, y, z, length = (
            np.where(is_upright, along_x, found)[()]
            for along_x, found in ((1.0, x), (0.0, y), (0.0, z), (1.0, length))
        )
    right = divided((x, y, z), length)
    return right, cross(back, right), back


def _view_matrix(axes: tuple[Vector, ...], eye: Any, stack: tuple[int, ...]) -> NDArray[Any]:
    return affine_from_rows([[*axis, -dot(axis, eye)] for axis in axes], stack)
