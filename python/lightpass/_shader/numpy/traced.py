"""The stand-in for an array that a lighting function is called with."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ..._base import checks
from ..._images.color import as_color
from ..nodes import Node, constant

# How to trace each NumPy function; numpy_rules.py fills it.
RULES: dict[Any, Callable[..., Any]] = {}

_METHODS = ("all", "any", "clip", "copy", "dot", "max", "mean", "min", "prod", "round", "sum")
_ADVICE = {
    "einsum": "use lp.dot(a, b), or a constant matrix with @",
    "piecewise": "use np.where or np.select",
    "take": "look values up with lp.ramp(values, t)",
    "digitize": "use np.floor, or np.select",
    "gradient": "a lighting function cannot see neighbouring pixels",
}
_GENERAL_ADVICE = (
    "write it with arithmetic, np.where, np.exp, np.log, np.sin and the like, "
    "or tabulate it and look it up with lp.ramp(values, t)"
)


class Traced(NDArrayOperatorsMixin):
    """A number or vector at one pixel. Using it records the operation instead of doing it."""

    __slots__ = ("is_bool", "parts")

    def __init__(self, parts: Iterable[Node], is_bool: bool = False) -> None:
        self.parts = tuple(parts)
        self.is_bool = is_bool

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__":
            _refuse(f"{ufunc.__name__}.{method}")
        (out,) = options.pop("out", (None,))[:1]
        # Only a ufunc over whole vectors, such as np.vecdot, has keywords that can be traced.
        if (options and not ufunc.signature) or not (out is None or out is inputs[0]):
            raise TypeError(
                f"np.{ufunc.__name__} takes no keywords in a lighting function; "
                "use what it returns, and np.where to choose between values"
            )
        result = _call(ufunc, inputs, options)
        if not isinstance(out, Traced):
            return result
        out.parts, out.is_bool = result.parts, result.is_bool  # `a += b` changes a, as in NumPy
        return out

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Any:
        return _call(function, inputs, options)

    def __getitem__(self, index: Any) -> Traced:
        if isinstance(index, tuple) and len(index) == 2 and _means_every_pixel(index[0]):
            index = index[1]
        if index is None and len(self) == 1:
            return Traced(self.parts, self.is_bool)
        if isinstance(index, Traced):
            raise TypeError("a traced value cannot be an index; use np.where(condition, a, b)")
        chosen = np.arange(len(self))[index]
        if chosen.ndim > 1 or chosen.size == 0:
            raise IndexError(f"{index!r} does not choose components of {self!r}")
        return Traced((self.parts[k] for k in chosen.flat), self.is_bool)

    def __getattr__(self, name: str) -> Any:
        if name in _METHODS:
            return lambda *inputs, **options: _call(getattr(np, name), (self, *inputs), options)
        for letters in ("xyzw"[: len(self)], "rgba"[: len(self)]):
            if set(name) <= set(letters):
                return self[[letters.index(letter) for letter in name]]
        raise AttributeError(
            f"{self!r} has no attribute {name!r}; it has components such as .x and .rgb, "
            f"and the methods astype, {', '.join(_METHODS)}"
        )

    def astype(self, dtype: Any) -> Any:
        kind = np.dtype(dtype).kind
        if kind == "b":
            return self != 0
        return Traced(self.parts) if kind == "f" else np.trunc(Traced(self.parts))

    def __len__(self) -> int:
        return len(self.parts)

    def __iter__(self) -> Iterator[Traced]:
        return (Traced([part], self.is_bool) for part in self.parts)

    def __round__(self, decimals: int = 0) -> Any:
        return RULES[np.round](self, decimals)

    def __reduce__(self) -> tuple[Any, ...]:
        return Traced, (self.parts, self.is_bool)

    def __repr__(self) -> str:
        return "<traced number>" if len(self) == 1 else f"<traced vector of {len(self)}>"

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a traced value is not known until rendering, so Python cannot branch on it. Write "
            "np.where(condition, a, b) for `if`; &, | and ~ for `and`, `or` and `not`; "
            "(a < x) & (x < b) for a < x < b; and np.minimum and np.maximum for min and max"
        )

    def __float__(self) -> NoReturn:
        raise TypeError(
            "a traced value is not a Python number. Use NumPy's functions, such as np.cos for "
            "math.cos, and lp.vector(x, y, z) to build a vector"
        )

    def __index__(self) -> NoReturn:
        raise TypeError(
            "a traced value is not a Python integer. Use np.floor to round it and "
            "lp.ramp(values, t) to look it up; fix a loop's count with functools.partial"
        )

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError(
            "a traced value cannot become a NumPy array. Use it as it is, build a vector with "
            "lp.vector(x, y, z), and look values up with lp.ramp or lp.sample"
        )

    def __setitem__(self, index: Any, value: Any) -> NoReturn:
        raise TypeError(
            "part of a traced value cannot be assigned to; make a new one with "
            "np.where(condition, a, b) or lp.vector(x, y, z)"
        )


def _means_every_pixel(index: Any) -> bool:
    return index is Ellipsis or (isinstance(index, slice) and index == slice(None))


def _refuse(name: str) -> NoReturn:
    advice = _ADVICE.get(name, _GENERAL_ADVICE)
    raise TypeError(f"{name} cannot be used on a traced value; {advice}")


def _call(function: Any, inputs: Iterable[Any], options: dict[str, Any]) -> Any:
    if function not in RULES:
        _refuse(function.__name__)
    rule = RULES[function]
    try:
        return rule(*inputs, **options)
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:  # from within the rule
            raise
        # Python's own message would name the rule, which the user has never heard of.
        known = inspect.signature(rule).parameters
        extra = ", ".join(f"{name}=" for name in options if name not in known) or "these arguments"
        raise TypeError(
            f"np.{function.__name__} cannot take {extra} in a lighting function"
        ) from None


def holds_traced(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(holds_traced, value))
    return isinstance(value, Traced)


def lift(value: Any) -> Traced:
    """Return a number, a vector, "#rrggbb" or a list with traced members as one traced value."""
    if isinstance(value, Traced):
        return value
    if isinstance(value, str):  # decoded once the scene's colour space is known
        color = as_color("a colour", value)
        spaces = zip(color.in_space(gamma=False), color.in_space(gamma=True), strict=True)
        return Traced(Node("color", detail=linear_and_gamma) for linear_and_gamma in spaces)
    if holds_traced(value):
        members = [lift(member) for member in value]
        if any(len(member) != 1 for member in members):
            raise ValueError("a list may hold only numbers; join vectors with lp.vector(a, b)")
        return join(members)
    array = checks.numeric("a value in a lighting function", value)
    if array.size == 0 or array.size != (array.shape or (1,))[-1]:
        raise ValueError(
            f"a value in a lighting function must be a number or a vector, got shape "
            f"{array.shape}; look tables up with lp.ramp, and images with lp.sample"
        )
    return Traced(map(constant, array.flat), array.dtype.kind == "b")


def join(values: Iterable[Any]) -> Traced:
    members = [lift(value) for value in values]
    parts = [part for member in members for part in member.parts]
    return Traced(parts, all(member.is_bool for member in members))


def each(operation: Callable[..., Node], *values: Any, is_bool: bool = False) -> Traced:
    """Apply an operation to each component, repeating numbers to the size of the vectors."""
    columns = [lift(value).parts for value in values]
    size = max(map(len, columns))
    if any(len(column) not in (1, size) for column in columns):
        sizes = " and ".join(str(len(column)) for column in columns)
        raise ValueError(f"cannot combine values of {sizes} components")
    rows = zip(*(column * (size // len(column)) for column in columns), strict=True)
    return Traced((operation(*row) for row in rows), is_bool)
