"""The values that a lighting function takes besides the surface and the light."""

import contextlib
import functools
import inspect
import numbers
import os
from annotationlib import Format
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..._base import checks
from ..._images.color import Color, as_color
from ..._images.texture import Texture
from .lookups import as_ramp

type Parameter = bool | float | tuple[float, ...] | Texture

# A parameter's kind is its number of components, or one of these. A formula holds for one kind.
FLAG, TEXTURE = 0, -1
_LONGEST_VECTOR = 16  # a longer list of numbers is a ramp


def read(name: str, value: Any) -> Parameter:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, numbers.Real):
        return checks.number(name, value)
    if isinstance(value, Color) or (isinstance(value, str) and value.startswith("#")):
        return as_color(name, value)
    is_list = isinstance(value, list | tuple)
    is_image = isinstance(value, Texture | os.PathLike) or hasattr(value, "getbands")
    if is_image or (is_list and any(isinstance(member, str) for member in value)):
        return checks.converted(name, as_ramp, value)
    if not is_list and not hasattr(value, "__array__"):
        raise TypeError(
            f"{name} must be a number, a vector, a colour, a ramp or a Texture, got "
            f"{checks.describe(value)}; open an image with lp.Texture(path), "
            "and give a function anything else with functools.partial"
        )
    return _from_array(name, checks.numeric(name, value))


def _from_array(name: str, array: Any) -> Parameter:
    if array.ndim > 1 or not 1 <= array.size <= _LONGEST_VECTOR:
        return checks.converted(name, as_ramp, array)
    if array.size == 1:
        return read(name, array.item())
    if array.size == 3:
        return as_color(name, array) if array.dtype == np.uint8 else checks.vector(name, array)
    return tuple(checks.number(name, number) for number in array.tolist())


def kind_of(value: Parameter) -> int:
    if isinstance(value, Texture):
        return TEXTURE
    return len(value) if isinstance(value, tuple) else FLAG if isinstance(value, bool) else 1


def conformed(name: str, value: Parameter, kind: int) -> Parameter:
    """Return `value` as the kind that a formula was traced with. A number stands for a vector."""
    if kind_of(value) == kind:
        return value
    if kind > 0 and isinstance(value, int | float):
        return float(value) if kind == 1 else (float(value),) * kind
    if kind == TEXTURE and isinstance(value, tuple):
        return checks.converted(name, as_ramp, tuple(value))
    kinds = {TEXTURE: "a texture or ramp", FLAG: "True or False", 1: "a number"}
    raise ValueError(
        f"{name} must be {kinds.get(kind, f'a vector of {kind}')}, as when the function was "
        f"traced, got {checks.describe(value)}; pass the function again to change that"
    )


class Wanted(NamedTuple):
    """The parameters that a function asks for."""

    names: tuple[str, ...]
    required: tuple[str, ...]
    defaults: dict[str, Parameter]
    takes_any: bool = False


def wanted_by(role: str, function: Callable[..., Any], subjects: tuple[str, ...]) -> Wanted:
    """Read a function's signature, which starts with `subjects`."""
    try:
        signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
        taken = signature.bind_partial(*subjects).arguments
    except TypeError, ValueError:
        raise TypeError(
            f"{role} must be a function of ({', '.join(subjects)}, ...), "
            f"got {checks.describe(function)}"
        ) from None
    fixed = function.keywords if isinstance(function, functools.partial) else {}
    rest = [p for name, p in signature.parameters.items() if name not in (*taken, *fixed)]
    named = [p for p in rest if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    return Wanted(
        names=tuple(p.name for p in named),
        required=tuple(p.name for p in named if p.default is p.empty),
        defaults={p.name: value for p in named if (value := _default(p)) is not None},
        takes_any=any(p.kind is p.VAR_KEYWORD for p in rest),
    )


def _default(parameter: inspect.Parameter) -> Parameter | None:
    """Return a default that can become a parameter. Any other reaches the function as it is."""
    if parameter.default is not parameter.empty:
        with contextlib.suppress(TypeError, ValueError):
            value = read(parameter.name, parameter.default)
            if value is parameter.default or not isinstance(value, Texture):
                return value
    return None
