"""Poses that aim a camera at a point, or frame a box.

The arithmetic is on components, because NumPy's matrix products round differently from one machine
to the next. A component is a float, or an array for a stack of cameras.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks
from .._base.algebra import affine_from_rows, components
from .._base.componentwise import Vector, any_of, cross, divided, dot, larger, norm
from .angles import half_tangent
from .camera_fields import field_of_view, numbers, stack_of, vectors

_FRAMING_MARGIN = 1.08


def aimed_pose(eye: Any, target: Any, up: Any) -> NDArray[np.float64]:
    (ex, ey, ez), (tx, ty, tz), upward = vectors("eye", eye), vectors("target", target), _up(up)
    stack = stack_of(eye=ex, target=tx, up=upward and upward[0])
    forward = (tx - ex, ty - ey, tz - ez)
    return _view_matrix(_axes(forward, upward), (ex, ey, ez), stack)


def framing_pose(bounds: Any, direction: Any, up: Any, fov: Any, aspect: Any) -> NDArray[Any]:
    boxes = checks.stackable("bounds", bounds, (2, 3))
    low, high = components(boxes[..., 0, :]), components(boxes[..., 1, :])
    forward, upward = vectors("direction", direction), _up(up)
    fovs, aspects = field_of_view(fov), numbers("aspect", aspect, checks.positive)
    stack = stack_of(
        bounds=low[0], direction=forward[0], up=upward and upward[0], fov=fovs, aspect=aspects
    )
    center = [(a + b) / 2 for a, b in zip(low, high, strict=True)]
    x, y, z = ((b - a) / 2 for a, b in zip(low, high, strict=True))
    right, above, back = _axes(forward, upward)
    tan_y = half_tangent(fovs) / _FRAMING_MARGIN
    tan_x = tan_y * aspects
    distance = 1.1 * norm((x, y, z))
    # The box is symmetric, so four corners and their opposites are all eight.
    for c in ((x, y, z), (-x, y, z), (x, -y, z), (x, y, -z)):
        aside = larger(abs(dot(c, right)) / tan_x, abs(dot(c, above)) / tan_y)
        distance = larger(distance, abs(dot(c, back)) + aside)
    distance = distance + (distance == 0)  # a point is seen from one unit away
    eye = [c + distance * b for c, b in zip(center, back, strict=True)]
    return _view_matrix((right, above, back), eye, stack)


def _up(up: Any) -> Vector | None:
    return None if up is None else vectors("up", up)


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
