"""Cameras."""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _engine
from .._base import checks
from .._base.algebra import affine_from_rows, components
from .._base.componentwise import Numbers
from .._base.value import Value
from . import camera_fields
from .angles import half_tangent
from .camera_poses import aimed_pose, framing_pose

DEFAULT_VIEW_DIRECTION = (-0.45, -0.35, -1.0)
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
        self._set(**camera_fields.read(world_to_camera, fov, size, K, near, far))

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
        return cls(
            aimed_pose(eye, target, up), fov=fov, near=0.0 if near is None else near, far=far
        )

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
        return cls(aimed_pose(eye, target, up), size=size, near=near, far=far)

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
        return cls(camera_fields.poses("extrinsics", pose) * _TURN_ROUND, K=K, near=near, far=far)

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
        return cls(framing_pose(bounds, direction, up, fov, aspect), fov=fov)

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
            pose = camera_fields.poses("extrinsics", changes.pop("extrinsics"))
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
        return Camera(
            **{name: v[chosen] if camera_fields.leading(name, v) else v for name, v in fields}
        )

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
        span: Numbers = self.size if self.fov is None else 2 * half_tangent(self.fov)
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
