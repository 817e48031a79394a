"""NumPy's functions for traced values: first those that the core has, then the rest from them."""

import math
from collections.abc import Callable
from functools import partial, reduce
from itertools import pairwise
from operator import attrgetter
from typing import Any

import numpy as np

from .. import nodes
from ..nodes import Node
from .traced import RULES, Traced, each, holds_traced, join, lift

type _Rule = Callable[..., Any]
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
# By name: mypy takes minutes to join the types of NumPy's own functions.
_BY_NAME: dict[str, _Rule] = {
    **{name: core(name) for name in _CORE_NAMES},
    "add": _closed(partial(each, nodes.add), _or),
    "multiply": _closed(partial(each, nodes.multiply), _and),
    "minimum": _closed(core("minimum"), _and),
    "maximum": _closed(core("maximum"), _or),
    "subtract": partial(each, nodes.subtract),
    "divide": partial(each, nodes.divide),
    "negative": partial(each, nodes.negative),
    "power": partial(each, nodes.power),
    "less": core("less", is_bool=True),
    "less_equal": core("less_equal", is_bool=True),
    "equal": core("equal", is_bool=True),
    "where": _where,
    # Conditions
    "greater": lambda a, b: lift(b) < a,
    "greater_equal": lambda a, b: lift(b) <= a,
    "not_equal": lambda a, b: _not(lift(a) == b),
    "logical_and": _and,
    "logical_or": _or,
    "logical_xor": _xor,
    "logical_not": _not,
    "bitwise_and": _bitwise(_and),
    "bitwise_or": _bitwise(_or),
    "bitwise_xor": _bitwise(_xor),
    "invert": _bitwise(_not),
    "isnan": lambda x: x != x,
    "isinf": lambda x: abs(x) == np.inf,
    "isfinite": lambda x: abs(x) < np.inf,
    "select": _select,
    "clip": _clip,
    "fmin": lambda a, b: _where((lift(a) < b) | np.isnan(b), a, b),
    "fmax": lambda a, b: _where((lift(a) > b) | np.isnan(b), a, b),
    "sign": lambda x: _select([x > 0, x < 0], [1, -1], x),
    "heaviside": lambda x, at_zero: _select([x > 0, x < 0, x == 0], [1, 0, at_zero], x),
    "nan_to_num": _nan_to_num,
    "interp": _interp,
    # Arithmetic and rounding
    "positive": lambda x: Traced(x.parts),
    "fabs": core("absolute"),
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1 / x,
    "float_power": partial(each, nodes.power),
    "cbrt": lambda x: np.sign(x) * abs(x) ** (1 / 3),
    "hypot": lambda a, b: np.sqrt(np.square(a) + np.square(b)),
    "trunc": lambda x: _where(x < 0, np.ceil(x), np.floor(x)),
    "round": _round,
    "around": _round,
    "floor_divide": lambda a, b: np.floor(lift(a) / b),
    "remainder": lambda a, b: a - (lift(a) // b) * b,
    "fmod": lambda a, b: a - np.trunc(lift(a) / b) * b,
    # Exponentials and angles
    "exp": lambda x: np.exp2(x * _LOG2_E),
    "expm1": lambda x: np.exp(x) - 1,
    "log": lambda x: np.log2(x) * _LN_2,
    "log10": lambda x: np.log2(x) * _LOG10_2,
    "log1p": lambda x: np.log(x + 1),
    "sinh": lambda x: (np.exp(x) - np.exp(-x)) * 0.5,
    "cosh": lambda x: (np.exp(x) + np.exp(-x)) * 0.5,
    "tanh": lambda x: 1 - 2 / (np.exp(x + x) + 1),
    "tan": lambda x: np.sin(x) / np.cos(x),
    "arcsin": lambda x: np.arctan2(x, _cosine_of_arcsine(x)),
    "arccos": lambda x: np.arctan2(_cosine_of_arcsine(x), x),
    "arctan": lambda x: np.arctan2(x, 1),
    "radians": lambda x: x * (math.pi / 180),
    "degrees": lambda x: x * (180 / math.pi),
    "deg2rad": lambda x: np.radians(x),
    "rad2deg": lambda x: np.degrees(x),
    # Vectors
    "sum": _reduction(_sum),
    "mean": _reduction(lambda a: _sum(a) / len(a)),
    "prod": _reduction(_folding(np.multiply)),
    "min": _reduction(_folding(np.minimum)),
    "max": _reduction(_folding(np.maximum)),
    "all": _reduction(lambda a: reduce(_and, a, True)),
    "any": _reduction(lambda a: reduce(_or, a, False)),
    "linalg.norm": _norm,
    "dot": _dot,
    "matmul": _dot,
    "inner": _inner,
    "vecdot": _vecdot,
    "linalg.vecdot": _vecdot,
    "cross": _cross,
    "stack": _stack,
    "hstack": join,
    "concatenate": lambda arrays, axis=0: join(arrays),
    "copy": lambda a: Traced(a.parts, a.is_bool),
    "full_like": _full_like,
    "zeros_like": lambda a, dtype=None: _full_like(a, 0),
    "ones_like": lambda a, dtype=None: _full_like(a, 1),
}
RULES.update({attrgetter(name)(np): rule for name, rule in _BY_NAME.items()})
