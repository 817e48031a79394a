"""How a camera's arguments are checked. Each is one value, or N of them for a stack."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks
from .._base.algebra import components
from .._base.componentwise import Numbers, Vector, any_of, cross, dot


def read(world_to_camera: Any, fov: Any, size: Any, K: Any, near: Any, far: Any) -> dict[str, Any]:
    """Return the fields of a `Camera`. In a stack, the pose always has the first axis."""
    if sum(lens is not None for lens in (fov, size, K)) != 1:
        raise TypeError("a Camera takes exactly one of fov, size and K")
    pose = poses("world_to_camera", world_to_camera)
    lens: dict[str, Any] = {
        "fov": None if fov is None else field_of_view(fov),
        "size": None if size is None else numbers("size", size, checks.positive),
        "K": None if K is None else _intrinsics(K),
        "near": numbers("near", near, _distance if size is None else checks.number),
        "far": numbers("far", far, _any_number),
    }
    shapes = {name: leading(name, value) for name, value in lens.items()}
    stack = checks.stack_shape(world_to_camera=pose.shape[:-2], **shapes)
    for name in lens:
        if shapes[name] not in ((), stack):
            lens[name] = checks.frozen(lens[name].repeat(stack[0], axis=0))
    if pose.shape[:-2] != stack:
        pose = checks.frozen(np.broadcast_to(pose, (*stack, 4, 4)).copy())
    if any_of(lens["far"] <= lens["near"]):
        raise ValueError(f"far must be beyond near ({lens['near']}), got {lens['far']}")
    x, y, z = (components(pose[..., row, :3]) for row in range(3))
    if any_of(dot(cross(x, y), z) == 0):
        raise ValueError("world_to_camera must be invertible, got a singular matrix")
    return {"world_to_camera": pose, **lens}


def leading(name: str, value: Any) -> tuple[int, ...]:
    """Return (N,) for a field that differs between the cameras of a stack, and else ()."""
    shape: tuple[int, ...] = getattr(value, "shape", ())
    return shape[:-2] if name in ("world_to_camera", "K") else shape


def stack_of(**values: Numbers) -> tuple[int, ...]:
    return checks.stack_shape(**{name: leading(name, value) for name, value in values.items()})


def numbers(name: str, value: Any, check: Callable[[str, Any], float]) -> Numbers:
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


def field_of_view(fov: Any) -> Numbers:
    return numbers("fov", fov, lambda name, value: checks.number(name, value, 1e-6, 179.9))


def vectors(name: str, value: Any) -> Vector:
    array = checks.numeric(name, value)
    if array.ndim < 2:
        return checks.vector(name, array)
    x, y, z = components(checks.finite(name, array, (-1, 3)))
    return x, y, z


def poses(name: str, value: Any) -> NDArray[np.float64]:
    array = checks.numeric(name, value)
    return checks.affine(name, array, (-1,) if array.ndim > 2 else ())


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
