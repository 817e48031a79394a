"""HLSL's built-in functions that take any shape. The rest are HLSL, in include/intrinsics.hlsl."""

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce

from ... import ir
from ...ir import ONE, ZERO, Node, apply, constant
from . import operators
from .types import BOOL, Numeric, vector
from .values import (
    INTEGER_ZERO,
    Misuse,
    Value,
    common_type,
    convert,
    each,
    logical_and,
    logical_not,
    logical_or,
    rebase,
)

type Intrinsic = Callable[..., Value]

_add, _subtract, _multiply, _divide, _less = (
    partial(apply, name) for name in ("add", "subtract", "multiply", "divide", "less")
)


def _times(factor: float, x: Node) -> Node:
    return _multiply(constant(factor), x)


def _exp(x: Node) -> Node:
    return apply("exp2", _times(1 / math.log(2), x))


def _cosine_from_sine(x: Node) -> Node:
    return apply("sqrt", _multiply(_subtract(ONE, x), _add(ONE, x)))


def _tanh(x: Node) -> Node:
    return _subtract(ONE, _divide(constant(2), _add(_exp(_times(2, x)), ONE)))


def _smoothstep(low: Node, high: Node, x: Node) -> Node:
    t = apply("saturate", _divide(_subtract(x, low), _subtract(high, low)))
    return _multiply(_multiply(t, t), _subtract(constant(3), _times(2, t)))


def _fwidth(x: Node) -> Node:
    return _add(apply("absolute", apply("ddx", x)), apply("absolute", apply("ddy", x)))


_AS_IN_THE_IR = {
    **{name: name for name in "floor ceil trunc saturate sqrt exp2 log2 sin cos".split()},  # noqa: SIM905
    **{axis + how: axis for axis in ("ddx", "ddy") for how in ("", "_coarse", "_fine")},
    **{"frac": "fraction", "round": "rint", "rsqrt": "inverse_sqrt"},
}

_OF_ONE_FLOAT: dict[str, Callable[[Node], Node]] = {
    **{name: partial(apply, operation) for name, operation in _AS_IN_THE_IR.items()},
    "rcp": partial(_divide, ONE),
    "exp": _exp,
    "log": lambda x: _times(math.log(2), apply("log2", x)),
    "log10": lambda x: _times(math.log10(2), apply("log2", x)),
    "tan": lambda x: _divide(apply("sin", x), apply("cos", x)),
    "asin": lambda x: apply("arctan2", x, _cosine_from_sine(x)),
    "acos": lambda x: apply("arctan2", _cosine_from_sine(x), x),
    "atan": lambda x: apply("arctan2", x, ONE),
    "sinh": lambda x: _times(0.5, _subtract(_exp(x), _exp(apply("negative", x)))),
    "cosh": lambda x: _times(0.5, _add(_exp(x), _exp(apply("negative", x)))),
    "tanh": _tanh,
    "degrees": partial(_times, 180 / math.pi),
    "radians": partial(_times, math.pi / 180),
    "fwidth": _fwidth,
}
_OF_TWO_FLOATS: dict[str, Callable[[Node, Node], Node]] = {
    "pow": partial(apply, "power"),
    "atan2": partial(apply, "arctan2"),
    "fmod": partial(operators.on_scalars, "%", "float"),
    "step": partial(apply, "less_equal"),
    "ldexp": lambda x, n: _multiply(x, apply("exp2", n)),
}
_OF_THREE_FLOATS: dict[str, Callable[[Node, Node, Node], Node]] = {
    "lerp": lambda a, b, t: _add(a, _multiply(_subtract(b, a), t)),
    "smoothstep": _smoothstep,
}
_TESTS: dict[str, Callable[[Node], Node]] = {
    "isnan": lambda x: logical_not(apply("equal", x, x)),
    "isinf": lambda x: apply("equal", apply("absolute", x), constant(math.inf)),
    "isfinite": lambda x: _less(apply("absolute", x), constant(math.inf)),
}


def _on_floats(operation: Callable[..., Node], *values: Value, gives: str = "") -> Value:
    return each(operation, common_type(values, "float"), *values, gives=gives)


def _extreme(operator: str, a: Value, b: Value) -> Value:
    kind = common_type([a, b], "int")
    if kind.base == "float":
        return each(partial(apply, "fmin" if operator == "<" else "fmax"), kind, a, b)
    wins = partial(operators.on_scalars, operator, kind.base)
    return each(lambda x, y: ir.select(wins(x, y), x, y), kind, a, b)


def _abs(a: Value) -> Value:
    if a.numeric.base == "float":
        return _on_floats(partial(apply, "absolute"), a)
    return _extreme(">", a, operators.unary("-", a)) if a.numeric.base == "int" else a


def _sign(a: Value) -> Value:
    signs = _on_floats(lambda x: _subtract(_less(ZERO, x), _less(x, ZERO)), a)
    return convert(signs, a.numeric._replace(base="int"))


def _truth(combine: Callable[[Node, Node], Node], a: Value) -> Value:
    return Value(BOOL, (reduce(combine, convert(a, a.numeric._replace(base="bool")).scalars),))


def _bits_as(base: str, a: Value) -> Value:
    kind = common_type([a], "int")
    if (kind.base == "float") == (base == "float"):
        return convert(a, kind._replace(base=base))
    return each(partial(apply, "as_float" if base == "float" else "as_int"), kind, a, gives=base)


def _count_bits(a: Value) -> Value:
    def count(x: Node) -> Node:
        shifted = (apply("uint_shift_right", x, ir.integer(k)) for k in range(32))
        bits = (apply("bit_and", y, ir.integer(1)) for y in shifted)
        return reduce(partial(apply, "int_add"), bits, INTEGER_ZERO)

    return each(count, a.numeric._replace(base="uint"), a)


def _sum_of_products(base: str, a: Sequence[Node], b: Sequence[Node]) -> Node:
    if base == "float":
        return ir.dot(a, b)
    return reduce(partial(apply, "int_add"), map(partial(apply, "int_multiply"), a, b, strict=True))


def _dot(a: Value, b: Value) -> Value:
    kind = common_type([a, b], "int")
    total = _sum_of_products(kind.base, convert(a, kind).scalars, convert(b, kind).scalars)
    return Value(Numeric(kind.base), (total,))


def _squared_length(a: Value) -> Value:
    return _dot(a, convert(a, common_type([a], "float")))


def _length(a: Value) -> Value:
    return _on_floats(partial(apply, "sqrt"), _squared_length(a))


def _normalize(a: Value) -> Value:
    return _on_floats(_multiply, a, _on_floats(partial(apply, "inverse_sqrt"), _squared_length(a)))


def _rows(a: Value, base: str) -> list[Sequence[Node]]:
    scalars = [rebase(scalar, a.numeric.base, base) for scalar in a.scalars]
    width = a.numeric.shape[-1]
    return [scalars[start : start + width] for start in range(0, len(scalars), width)]


def _mul(a: Value, b: Value) -> Value:
    """A vector is a row on the left and a column on the right. The longer side is cut short."""
    if a.numeric.size == 1 or b.numeric.size == 1:
        return operators.binary("*", a, b)
    base = common_type([a, b], "int").base
    rows, columns = _rows(a, base), _rows(b, base)
    if len(b.numeric.shape) == 2:
        columns = list(zip(*columns, strict=True))
    n = min(len(rows[0]), len(columns[0]))
    products = tuple(_sum_of_products(base, r[:n], c[:n]) for r in rows for c in columns)
    if len(a.numeric.shape) == len(b.numeric.shape) == 2:
        return Value(Numeric(base, (len(rows), len(columns))), products)
    return Value(vector(base, len(products)), products)


def _matrix(a: Value) -> list[Sequence[Node]]:
    if len(a.numeric.shape) != 2:
        raise Misuse(f"a matrix is needed here, not a {a.type}")
    return _rows(a, a.numeric.base)


def _transpose(a: Value) -> Value:
    scalars = tuple(scalar for column in zip(*_matrix(a), strict=True) for scalar in column)
    return Value(Numeric(a.numeric.base, a.numeric.shape[::-1]), scalars)


def _determinant(a: Value) -> Value:
    def expand(rows: list[Sequence[Node]]) -> Node:
        if not rows:
            return ONE
        minors = (expand([[*r[:k], *r[k + 1 :]] for r in rows[1:]]) for k in range(len(rows)))
        return ir.dot(rows[0], [_times((-1) ** k, minor) for k, minor in enumerate(minors)])

    rows = _matrix(convert(a, common_type([a], "float")))
    if len(rows) != len(rows[0]):
        raise Misuse(f"a {a.type} has no determinant")
    return Value(Numeric("float"), (expand(rows),))


# Each with its number of arguments.
INTRINSICS: dict[str, tuple[int, Intrinsic]] = {
    **{
        name: (count, partial(_on_floats, operation))
        for count, operations in enumerate((_OF_ONE_FLOAT, _OF_TWO_FLOATS, _OF_THREE_FLOATS), 1)
        for name, operation in operations.items()  # type: ignore[attr-defined]
    },
    **{name: (1, partial(_on_floats, test, gives="bool")) for name, test in _TESTS.items()},
    **{f"as{base}": (1, partial(_bits_as, base)) for base in ("float", "int", "uint")},
    "abs": (1, _abs),
    "sign": (1, _sign),
    "min": (2, partial(_extreme, "<")),
    "max": (2, partial(_extreme, ">")),
    "clamp": (3, lambda x, low, high: _extreme("<", _extreme(">", x, low), high)),
    "mad": (3, lambda a, b, c: operators.binary("+", operators.binary("*", a, b), c)),
    "any": (1, partial(_truth, logical_or)),
    "all": (1, partial(_truth, logical_and)),
    "countbits": (1, _count_bits),
    "dot": (2, _dot),
    "length": (1, _length),
    "distance": (2, lambda a, b: _length(_on_floats(_subtract, a, b))),
    "normalize": (1, _normalize),
    "mul": (2, _mul),
    "transpose": (1, _transpose),
    "determinant": (1, _determinant),
}

# For the built-in includes alone: what the core computes for every material.
CORE_INTRINSICS: dict[str, tuple[int, Intrinsic]] = {
    **{
        f"core_{name}": (4, partial(_on_floats, partial(apply, name)))
        for name in ("disney_diffuse", "ggx_specular")
    },
    **{
        f"core_{name}": (0, partial(Value, Numeric("float"), (ir.fragment(name),)))
        for name in ("light_falloff", "light_cone", "light_shadow")
    },
    "core_lightmap": (
        0,
        partial(Value, vector("float", 3), tuple(ir.fragment("lightmap", k) for k in range(3))),
    ),
}
