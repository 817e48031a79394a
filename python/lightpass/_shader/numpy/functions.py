"""The vector functions of shading languages, for traced values and plain arrays alike.

On arrays, the last axis holds the components. A number for each of many vectors keeps that axis,
with length 1, so that it broadcasts against them.
"""

from typing import Any

import numpy as np

from ..._images.color import as_color
from . import numpy_rules
from .traced import Traced, holds_traced, join, lift


def operand(value: Any) -> Any:
    """Return something that takes NumPy's arithmetic, as tuples and lists do not."""
    if holds_traced(value):
        return lift(value)
    if isinstance(value, str):
        value = as_color("a colour", value)
    return value if isinstance(value, int | float) else np.asarray(value)


def dot(a: Any, b: Any) -> Any:
    """Return the dot product. Arrays of shape (N, 3) give (N, 1)."""
    product = operand(a) * operand(b)
    is_one_number = not isinstance(product, Traced) and np.ndim(product) <= 1
    return np.sum(product, axis=-1) if is_one_number else np.sum(product, axis=-1, keepdims=True)


def cross(a: Any, b: Any) -> Any:
    """Return the cross product."""
    return np.cross(operand(a), operand(b))


def length(v: Any) -> Any:
    """Return the Euclidean length. An array of shape (N, 3) gives (N, 1)."""
    return np.sqrt(dot(v, v))


def normalize(v: Any) -> Any:
    """Return `v` at unit length. The zero vector stays zero."""
    v = operand(v)
    if isinstance(v, Traced):
        return v * numpy_rules.core("inverse_sqrt")(dot(v, v))
    size = length(v)
    return v / np.where(size == 0, 1, size)


def reflect(incident: Any, normal: Any) -> Any:
    """Return the direction in which `incident` leaves a mirror with this unit normal.

    As in HLSL and GLSL, `incident` points at the surface: `reflect(-light.direction, normal)`.
    """
    return operand(incident) - 2 * dot(incident, normal) * operand(normal)


def mix(a: Any, b: Any, t: Any) -> Any:
    """Return `a` where `t` is 0 and `b` where it is 1, along a straight line that has no ends."""
    a, b, t = map(lift if holds_traced((a, b, t)) else operand, (a, b, t))
    return a + (b - a) * t


def saturate(x: Any) -> Any:
    """Return `x` clipped to between 0 and 1."""
    return np.clip(operand(x), 0, 1)


def smoothstep(low: Any, high: Any, x: Any) -> Any:
    """Return 0 up to `low` and 1 from `high`, with a smooth cubic between."""
    low = operand(low)
    t = saturate((operand(x) - low) / (operand(high) - low))
    return t * t * (3 - 2 * t)


def vector(*parts: Any) -> Any:
    """Join numbers and vectors into one vector: `vector(x, y, 0)`, `vector(uv, 1)`."""
    if not parts:
        raise TypeError("vector needs at least one component")
    if holds_traced(parts):
        return join(parts)
    arrays = [np.atleast_1d(part) for part in parts]
    pixels = np.broadcast_shapes(*(array.shape[:-1] for array in arrays))
    return np.concatenate([np.broadcast_to(a, (*pixels, a.shape[-1])) for a in arrays], axis=-1)


def components(v: Any) -> tuple[Any, ...]:
    """Split a vector: `x, y, z = components(v)`. An array of shape (N, 3) gives three of (N, 1)."""
    v = operand(v)
    if isinstance(v, Traced) or v.ndim == 1:
        return tuple(v)
    return tuple(np.split(v, v.shape[-1], axis=-1))
