"""Works out operations on constants, where every machine gets the same result as the core."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .nodes import ZERO, Node, constant, integer, value_of

_MASK = 0xFFFFFFFF


def _quotient(a: int, b: int) -> int:
    return -1 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _truncated(low: int, high: int) -> Callable[[float], int]:
    return lambda x: 0 if math.isnan(x) else int(min(max(float(x), low), high))


_TO_FLOAT: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(np, name)
        for name in "negative absolute floor ceil rint trunc sqrt add subtract multiply divide "  # noqa: SIM905
        "less less_equal equal minimum maximum fmin fmax".split()
    },
    "saturate": lambda x: np.fmin(np.fmax(x, 0), 1),
    "fraction": lambda x: x - np.floor(x),
    "ddx": lambda _: 0,
    "ddy": lambda _: 0,
    "int_less": operator.lt,
    "uint_less": lambda a, b: a & _MASK < b & _MASK,
    "int_equal": operator.eq,
    "from_int": float,
    "from_uint": lambda a: a & _MASK,
}
_TO_INTEGER: dict[str, Callable[..., Any]] = {
    "int_add": operator.add,
    "int_subtract": operator.sub,
    "int_multiply": operator.mul,
    "int_divide": _quotient,
    "uint_divide": lambda a, b: _quotient(a & _MASK, b & _MASK),
    "bit_and": operator.and_,
    "bit_or": operator.or_,
    "bit_xor": operator.xor,
    "shift_left": lambda a, b: a << (b & 31),
    "shift_right": lambda a, b: a >> (b & 31),
    "uint_shift_right": lambda a, b: (a & _MASK) >> (b & 31),
    "to_int": _truncated(-(2**31), 2**31 - 128),
    "to_uint": _truncated(0, 2**32 - 256),
}


def fold(operation: str, sources: Sequence[Node]) -> Node | None:
    """Return a simpler node with the same value, if there is one. As on a GPU, x * 0 is 0."""
    values = [value_of(source) for source in sources]
    if None in values:
        if operation == "multiply" and 0 in values:
            return ZERO
        is_identity = operation in ("add", "subtract", "int_add") and values[1] == 0
        return sources[0] if is_identity else None
    numbers = [value if isinstance(value, int) else np.float32(value) for value in values]
    with np.errstate(all="ignore"):
        if operation in _TO_FLOAT:
            return constant(float(_TO_FLOAT[operation](*numbers)))
        return integer(_TO_INTEGER[operation](*numbers)) if operation in _TO_INTEGER else None
