"""The values of a shader's properties: as users give them, and as its programs get them."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np

from .._base import checks
from .._images.color import color_array, refuse_ambiguous_integers
from .._images.texture import Texture, as_texture
from .._shader.description import Property
from .environment import Environment, as_environment

type PropertyValue = float | tuple[float, ...] | Texture | Environment | None

_MOST_NUMBERS = 4096  # of an array: Unity allows 1,023 vectors
_PLAIN_TEXELS = {
    "white": (1, 1, 1, 1),
    "black": (0, 0, 0, 0),
    "gray": (0.5, 0.5, 0.5, 0.5),
    "red": (1, 0, 0, 0),
    "bump": (0.5, 0.5, 1, 1),
}


def declared_or_guessed(name: str, value: Any, declared: Mapping[str, Property]) -> Property:
    """A uniform that is no property, which a script would set, is of the kind that it is given."""
    if name in declared:
        return declared[name]
    if isinstance(value, Environment):
        return Property(name, "cube", "gray")
    if isinstance(value, Texture | os.PathLike) or hasattr(value, "getbands"):
        return Property(name, "texture", "gray")
    return Property(name, "color" if isinstance(value, str | SrgbColor) else "vector", ())


class SrgbColor(tuple[float, ...]):
    """RGBA, as Unity's inspector shows it and a Properties block writes it."""

    __slots__ = ()


def read(declared: Property, value: Any) -> PropertyValue:
    name, kind = declared.name, declared.kind
    if kind in ("texture", "cube"):
        is_texture = kind == "texture" or value is None
        return as_texture(name, value) if is_texture else as_environment(name, value)
    if kind == "float":
        return checks.number(name, float(value) if isinstance(value, bool | np.bool_) else value)
    if kind == "color":
        return _color(name, value)
    array = checks.numeric(name, value)
    if not 1 <= array.size <= (4 if declared.default else _MOST_NUMBERS):
        most = "a vector of 1 to 4" if declared.default else f"1 to {_MOST_NUMBERS:,}"
        raise ValueError(f"{name} must be {most} numbers, got {checks.describe(value)}")
    return tuple(checks.finite(name, array, array.shape, np.float32).ravel().tolist())


def _color(name: str, value: Any) -> SrgbColor:
    array = color_array(name, value)
    refuse_ambiguous_integers(name, array)
    array = np.atleast_1d(array / 255 if array.dtype == np.uint8 else array)
    if array.shape not in ((1,), (3,), (4,)):
        raise ValueError(f"{name} must be a grey level, RGB or RGBA, got {checks.describe(value)}")
    numbers = checks.finite(name, array, array.shape).tolist()
    return SrgbColor((*numbers * (3 if len(numbers) == 1 else 1), 1.0)[:4])


def to_linear(level: float) -> float:
    """Unity's conversion, which goes on as a power of 2.2 above white."""
    if level <= 0.04045:
        return level / 12.92
    linear = ((level + 0.055) / 1.055) ** 2.4 if level < 1 else min(level, 1e17) ** 2.2
    return float(np.float32(linear))  # which hides the last bits, where C libraries differ


def drawers_of(declared: Property) -> dict[str, list[str]]:
    """Return each attribute, such as [KeywordEnum(Off, On)], by its name, with its arguments."""
    split = (map(str.strip, re.split("[(,)]", text)) for text in declared.attributes)
    return {drawer: [each for each in arguments if each] for drawer, *arguments in split}


def keywords_of(declared: Property, value: float) -> Iterator[str]:
    """Return the keywords that Unity's inspector would switch on for a value."""
    prefix = declared.name.upper()
    for drawer, arguments in drawers_of(declared).items():
        if drawer in ("Toggle", "MaterialToggle") and value:
            yield arguments[0] if arguments else f"{prefix}_ON"
        elif drawer == "ToggleOff" and not value:
            yield arguments[0] if arguments else f"{prefix}_OFF"
        elif drawer == "KeywordEnum" and 0 <= value < len(arguments):
            yield f"{prefix}_{arguments[int(value)].upper().replace(' ', '_')}"


@cache
def _plain_texture(name: str, gamma: bool) -> Texture:
    *color, alpha = _PLAIN_TEXELS[name]
    color = color if gamma or name == "bump" else [to_linear(level) for level in color]
    return Texture(np.array([[[*color, alpha]]], np.float32), filter="nearest")


@cache
def _plain_cube(name: str, gamma: bool) -> Environment:
    return Environment(np.tile(_plain_texture(name, gamma).image[..., :3], (4, 8, 1)))


class ProgramValues:
    """What programs read of a material in one colour space. What nobody has set is 0, or grey."""

    def __init__(
        self,
        declared: Mapping[str, Property],
        given: Mapping[str, PropertyValue],
        data_maps: tuple[str, ...],
        gamma: bool,
    ) -> None:
        self._declared, self._given = declared, given
        self._data_maps, self._gamma = data_maps, gamma
        self._numbers: dict[str, tuple[float, ...]] = {}

    def numbers(self, name: str) -> tuple[float, ...]:
        if name not in self._numbers:
            self._numbers[name] = self._convert(name)
        return self._numbers[name]

    def number(self, operation: str, detail: tuple[str, int]) -> float:
        numbers, index = self.numbers(detail[0]), detail[1]
        return min(max(numbers[index], -3e38), 3e38) if index < len(numbers) else 0.0

    def texture(self, detail: str, is_cube: bool) -> tuple[Any, ...]:
        return self._cube(detail) if is_cube else self._sampler(detail)

    def _sampler(self, name: str) -> tuple[Any, ...]:
        declared = self._declared.get(name)
        is_normal = declared and declared.is_normal_map
        is_color = not (self._gamma or is_normal or name in self._data_maps)
        return self._texture(name)._sampler(srgb=is_color)

    def _cube(self, name: str) -> tuple[Any, ...]:
        value = self._given.get(name)
        if not isinstance(value, Environment):
            value = _plain_cube(self._plain_name(name), self._gamma)
        return value._packed(self._gamma)

    def _plain_name(self, name: str) -> str:
        default = self._declared[name].default if name in self._declared else None
        return default if isinstance(default, str) else "gray"

    def _texture(self, name: str) -> Texture:
        value = self._given.get(name)
        if isinstance(value, Texture):
            return value
        return _plain_texture(self._plain_name(name), self._gamma)

    def _convert(self, name: str) -> tuple[float, ...]:
        declared = self._declared.get(name)
        value = self._given.get(name, declared and declared.default)
        if value is None and name.endswith("_ST"):
            return 1, 1, 0, 0
        if value is None and name.endswith("_TexelSize"):
            height, width = self._texture(name.removesuffix("_TexelSize")).image.shape[:2]
            return 1 / width, 1 / height, width, height
        if not isinstance(value, tuple | float | int):
            return ()
        numbers = value if isinstance(value, tuple) else (value,)
        attributes = declared.attributes if declared else ()
        is_color = declared.kind == "color" if declared else isinstance(value, SrgbColor)
        if self._gamma or not ("Gamma" in attributes or (is_color and "HDR" not in attributes)):
            return numbers
        return *map(to_linear, numbers[:3]), *numbers[3:]
