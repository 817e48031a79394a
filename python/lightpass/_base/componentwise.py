"""Arithmetic on what `algebra.components` gives: floats for one value, or arrays for a stack."""

import math
from typing import Any

import numpy as np

type Numbers = Any  # a float, or (N,) of them
type Vector = tuple[Numbers, Numbers, Numbers]


def dot(a: Any, b: Any) -> Numbers:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Any, b: Any) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def norm(v: Vector) -> Numbers:
    square = dot(v, v)
    return math.sqrt(square) if isinstance(square, float) else np.sqrt(square)


def divided(v: Vector, by: Numbers) -> Vector:
    return v[0] / by, v[1] / by, v[2] / by


def larger(a: Numbers, b: Numbers) -> Numbers:
    return max(a, b) if isinstance(a + b, float) else np.maximum(a, b)


def any_of(condition: Any) -> bool:
    return condition if isinstance(condition, bool) else bool(condition.any())
