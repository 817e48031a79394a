"""NumPy's functions for traced values: first those that the core has, then the rest from them."""

import math
from collections.abc import Callable
from functools import partial, reduce
from itertools import pairwise
from typing import Any

import numpy as np

from .. import nodes
from ..nodes import Node
from .traced import RULES, Traced, each, holds_traced, join, lift

_Rule = Callable[..., Any]
_LN_2, _LOG2_E, _LOG10_2 = 0.6931471805599453, 1.4426950408889634, 0.3010299956639812


def core(operation: str, is_bool: bool = False) -> _Rule:
    return partial(each, partial(Node, operation), is_bool=is_bool)


def _closed(numeric: _Rule, logical: _Rule) -> _Rule:
    """Return a rule that, as in NumPy, gives a truth value for two of them."""
    return lambda a, b: (logical if lift(a).is_bool and lift(b).is_bool else numeric)(a, b)


def _truth(value: Any) -> Any:
    return value if lift(value).is_bool else _not(_not(value))


def _not(value: Any) -> Any:
    return core("equal", is_bool=True)(value, 0)


def _and(a: Any, b: Any) -> Any:
    return each(nodes.multiply, _truth(a), _truth(b), is_bool=True)


def _or(a: Any, b: Any) -> Any:
    return core("maximum", is_bool=True)(_truth(a), _truth(b))


def _xor(a: Any, b: Any) -> Any:
    return lift(_truth(a)) != _truth(b)


def _bitwise(logical: _Rule) -> _Rule:
    def rule(*values: Any) -> Any:
        if not all(lift(value).is_bool for value in values):
            raise TypeError(
                "&, |, ^ and ~ take conditions, each in brackets, as in (a > 0) & (b > 0); "
                "write a power as a ** b"
            )
        return logical(*values)

    return rule


def _where(condition: Any, a: Any = None, b: Any = None) -> Any:
    if a is None or b is None:
        raise TypeError("np.where needs three arguments here: np.where(condition, a, b)")
    return core("select", lift(a).is_bool and lift(b).is_bool)(condition, a, b)


def _select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = _where(condition, choice, default)
    return default


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    result: Any = lift(a).copy()
    for limit, bound in (
        (np.maximum, a_min),
        (np.maximum, min),
        (np.minimum, a_max),
        (np.minimum, max),
    ):
        result = result if bound is None else limit(result, bound)
    return result


def _interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    x, stops = lift(x), list(zip(xp, fp, strict=True))
    result = stops[0][1] if left is None else left
    for (x0, y0), (x1, y1) in pairwise(stops):
        result = _where(x < x0, result, (x - x0) / (x1 - x0) * (y1 - y0) + y0)
    result = _where(x >= stops[-1][0], stops[-1][1], result)
    return result if right is None else _where(x > stops[-1][0], right, result)


def _folding(ufunc: Any) -> _Rule:
    return lambda parts: reduce(ufunc, parts)


def _reduction(combine: Callable[[Any], Any]) -> _Rule:
    def rule(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
        a = lift(a)
        if axis not in (None, -1) or (axis is None and len(a) == 1):
            raise ValueError(
                "a lighting function sees one pixel, so it can only reduce a vector, with axis=-1; "
                "compare two values with np.maximum(a, b) or np.minimum(a, b)"
            )
        return combine(a)

    return rule


def _sum(a: Any) -> Any:
    return Traced([nodes.total(a.parts)])


def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    if ord not in (None, 2):
        raise ValueError("only the Euclidean norm can be traced; use np.sum(abs(v), axis=-1)")
    return np.sqrt(_reduction(_sum)(x * x, axis))


def _dot(a: Any, b: Any) -> Any:
    if not holds_traced(a) and np.ndim(a) == 2:
        return join(_dot(row, b) for row in a)
    if not holds_traced(b) and np.ndim(b) == 2:
        return _dot(np.transpose(b), a)
    a, b = lift(a), lift(b)
    return a * b if 1 in (len(a), len(b)) else _sum(a * b)


def _inner(a: Any, b: Any) -> Any:
    """Unlike np.dot, this runs along the last axis of a matrix on either side."""
    return _dot(b, a) if not holds_traced(b) and np.ndim(b) == 2 else _dot(a, b)


def _vecdot(a: Any, b: Any, *, axis: int = -1, keepdims: bool = False) -> Any:
    if axis != -1:
        raise ValueError("a lighting function sees one pixel, so np.vecdot needs axis=-1")
    return _inner(a, b)


def _cross(a: Any, b: Any, *, axis: int = -1) -> Any:
    a, b = lift(a), lift(b)
    if len(a) != 3 or len(b) != 3:
        raise ValueError(f"a cross product needs 3 components each, got {len(a)} and {len(b)}")
    return a.yzx * b.zxy - a.zxy * b.yzx


def _stack(arrays: Any, axis: int = 0) -> Any:
    return lift(list(arrays))


def _full_like(a: Any, fill_value: Any, dtype: Any = None) -> Any:
    return each(lambda _, fill: fill, a, fill_value)


def _round(a: Any, decimals: int = 0) -> Any:
    return np.rint(a * 10.0**decimals) / 10.0**decimals


def _nan_to_num(x: Any, *, nan: float = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    most = np.finfo(np.float32).max
    limits = (most if posinf is None else posinf), (-most if neginf is None else neginf)
    return _select([np.isnan(x), x == np.inf, x == -np.inf], [nan, *limits], x)


def _cosine_of_arcsine(x: Any) -> Any:
    return np.sqrt((1 - x) * (1 + x))


_CORE_NAMES = ("absolute", "floor", "ceil", "rint", "sqrt", "exp2", "log2", "sin", "cos", "arctan2")
RULES.update({getattr(np, name): core(name) for name in _CORE_NAMES})
_OTHER_RULES: dict[Any, _Rule] = {
    np.add: _closed(partial(each, nodes.add), _or),
    np.multiply: _closed(partial(each, nodes.multiply), _and),
    np.minimum: _closed(core("minimum"), _and),
    np.maximum: _closed(core("maximum"), _or),
    np.subtract: partial(each, nodes.subtract),
    np.divide: partial(each, nodes.divide),
    np.negative: partial(each, nodes.negative),
    np.power: partial(each, nodes.power),
    np.less: core("less", is_bool=True),
    np.less_equal: core("less_equal", is_bool=True),
    np.equal: core("equal", is_bool=True),
    np.where: _where,

    # Conditions
    np.greater: lambda a, b: lift(b) < a,
    np.greater_equal: lambda a, b: lift(b) <= a,
    np.not_equal: lambda a, b: _not(lift(a) == b),
    np.logical_and: _and,
    np.logical_or: _or,
    np.logical_xor: _xor,
    np.logical_not: _not,
    np.bitwise_and: _bitwise(_and),
    np.bitwise_or: _bitwise(_or),
    np.bitwise_xor: _bitwise(_xor),
    np.invert: _bitwise(_not),
    np.isnan: lambda x: x != x,
    np.isinf: lambda x: abs(x) == np.inf,
    np.isfinite: lambda x: abs(x) < np.inf,
    np.select: _select,
    np.clip: _clip,
    np.fmin: lambda a, b: _where((lift(a) < b) | np.isnan(b), a, b),
    np.fmax: lambda a, b: _where((lift(a) > b) | np.isnan(b), a, b),
    np.sign: lambda x: _select([x > 0, x < 0], [1, -1], x),
    np.heaviside: lambda x, at_zero: _select([x > 0, x < 0, x == 0], [1, 0, at_zero], x),
    np.nan_to_num: _nan_to_num,
    np.interp: _interp,

    # Arithmetic and rounding
    np.positive: lambda x: Traced(x.parts),
    np.fabs: np.absolute,
    np.square: lambda x: x * x,
    np.reciprocal: lambda x: 1 / x,
    np.float_power: np.power,
    np.cbrt: lambda x: np.sign(x) * abs(x) ** (1 / 3),
    np.hypot: lambda a, b: np.sqrt(np.square(a) + np.square(b)),
    np.trunc: lambda x: _where(x < 0, np.ceil(x), np.floor(x)),
    np.round: _round,
    np.around: _round,
    np.floor_divide: lambda a, b: np.floor(lift(a) / b),
    np.remainder: lambda a, b: a - (lift(a) // b) * b,
    np.fmod: lambda a, b: a - np.trunc(lift(a) / b) * b,

    # Exponentials and angles
    np.exp: lambda x: np.exp2(x * _LOG2_E),
    np.expm1: lambda x: np.exp(x) - 1,
    np.log: lambda x: np.log2(x) * _LN_2,
    np.log10: lambda x: np.log2(x) * _LOG10_2,
    np.log1p: lambda x: np.log(x + 1),
    np.sinh: lambda x: (np.exp(x) - np.exp(-x)) * 0.5,
    np.cosh: lambda x: (np.exp(x) + np.exp(-x)) * 0.5,
    np.tanh: lambda x: 1 - 2 / (np.exp(x + x) + 1),
    np.tan: lambda x: np.sin(x) / np.cos(x),
    np.arcsin: lambda x: np.arctan2(x, _cosine_of_arcsine(x)),
    np.arccos: lambda x: np.arctan2(_cosine_of_arcsine(x), x),
    np.arctan: lambda x: np.arctan2(x, 1),
    np.radians: lambda x: x * (math.pi / 180),
    np.degrees: lambda x: x * (180 / math.pi),
    np.deg2rad: np.radians,
    np.rad2deg: np.degrees,

    # Vectors
    np.sum: _reduction(_sum),
    np.mean: _reduction(lambda a: _sum(a) / len(a)),
    np.prod: _reduction(_folding(np.multiply)),
    np.min: _reduction(_folding(np.minimum)),
    np.max: _reduction(_folding(np.maximum)),
    np.all: _reduction(lambda a: reduce(_and, a, True)),
    np.any: _reduction(lambda a: reduce(_or, a, False)),
    np.linalg.norm: _norm,
    np.dot: _dot,
    np.matmul: _dot,
    np.inner: _inner,
    np.vecdot: _vecdot,
    np.linalg.vecdot: _vecdot,
    np.cross: _cross,
    np.stack: _stack,
    np.hstack: join,
    np.concatenate: lambda arrays, axis=0: join(arrays),
    np.copy: lambda a: Traced(a.parts, a.is_bool),
    np.full_like: _full_like,
    np.zeros_like: lambda a, dtype=None: _full_like(a, 0),
    np.ones_like: lambda a, dtype=None: _full_like(a, 1),
}  # fmt: skip
RULES.update(_OTHER_RULES)
