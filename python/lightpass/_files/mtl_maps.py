"""The map statements of an MTL file, and what their images mean."""

import functools
import re
from typing import NamedTuple

import numpy as np

from .._base.algebra import Array
from .._images.texture import Texture
from .channels import ALPHA, channel, has_alpha, merge, with_alpha
from .text import numbers

_NUMBER = r"\s++[-+.\d][-+.,\deE]*+(?=\s)"
_OPTION = re.compile(
    rf"-(?:([ost]|mm)((?:{_NUMBER}){{1,3}})"
    r"|(blendu|blendv|bm|boost|cc|clamp|colorspace|imfchan|texres|type)\s++(\S++))\s++"
)
_LUMA = (0.2126, 0.7152, 0.0722)
# Levels within this of black or white, or of grey, are what lossy compression leaves of them.
_NOISE = 25


class Map(NamedTuple):
    image: Image
    texture: Texture  # placed as this statement says
    options: dict[str, str]


def split_options(argument: str) -> tuple[dict[str, str], str]:
    """Return a map statement's options, and its file name."""
    options, start = {}, 0
    while match := _OPTION.match(argument, start):
        options[match[1] or match[3]] = match[2] or match[4]
        start = match.end()
    # 3ds Max and others put this one after the name.
    name, *strength = re.split(r"\s-bm\s", argument[start:], maxsplit=1)
    return options | ({"bm": strength[0]} if strength else {}), name.strip()


def placed(image: Image, options: dict[str, str]) -> Map:
    scale_u, scale_v, *_ = *numbers(options.get("s", "1")), 1
    shift_u, shift_v, *_ = *numbers(options.get("o", "0")), 0
    # The options apply while v still points up.
    matrix = [[scale_u, 0, shift_u], [0, scale_v, 1 - scale_v - shift_v]]
    texture = Texture(
        image.pixels,
        wrap="clamp" if options.get("clamp") == "on" else "repeat",
        transform=matrix if options.keys() & {"s", "o"} else None,
    )
    return Map(image, texture, options)


class Plane(NamedTuple):
    """One channel of an image: r, g, b, m for matte or l for luminance, as -imfchan names them."""

    image: Image
    letter: str

    def levels(self) -> Array:
        pixels = self.image.pixels
        if self.letter == "l":
            luma = sum(share * channel(pixels, k) for k, share in enumerate(_LUMA))
            return np.asarray(np.rint(luma), np.uint8)
        if self.letter == "m":  # an image with no alpha is itself the matte
            return channel(pixels, ALPHA if has_alpha(pixels) else 0)
        return channel(pixels, "rgb".index(self.letter))


class Image:
    """An image file. Whatever looks at all of its pixels does so once, for any number of uses."""

    def __init__(self, pixels: Texture) -> None:
        self.pixels = pixels

    @functools.cached_property
    def has_holes(self) -> bool:
        """Paint programs often save an alpha that is the same, opaque or clear, throughout."""
        alpha = channel(self.pixels, ALPHA)
        return has_alpha(self.pixels) and bool(alpha.any() and alpha.min() < 255)

    @functools.cached_property
    def _sample(self) -> Array:
        return np.array([channel(self.pixels, k)[::4, ::4].ravel() for k in range(3)], np.int16)

    @functools.cached_property
    def is_picture(self) -> bool:
        """Whether it has colours, where a mask is grey or only red."""
        return bool(np.ptp(self._sample, axis=0).mean() > _NOISE and self._sample[1:].any())

    @functools.cached_property
    def is_normal_map(self) -> bool:
        """Exporters file both normal maps and height maps, which are grey, under "bump"."""
        red, _, blue = self._sample.mean(axis=1)
        return bool(blue > red + _NOISE)


def masked(colors: Image | None, mask: Plane) -> tuple[Texture, str]:
    """Return an image with the mask as its alpha, and the alpha mode that draws it."""
    levels = mask.levels()
    mode = "opaque" if levels.min() == 255 else "cutout" if _is_stencil(levels) else "fade"
    is_own_alpha = colors is mask.image and mask.letter == "m" and has_alpha(mask.image.pixels)
    if colors is not None and (is_own_alpha or mode == "opaque"):
        return colors.pixels, mode
    return Texture(with_alpha(colors.pixels if colors else None, levels)), mode


def packed(roughness: Plane | None, metallic: Plane | None) -> Texture:
    """Return the two as the green and blue of a `metallic_roughness_map`."""
    return Texture(merge([None, *(plane and plane.levels() for plane in (roughness, metallic))]))


def _is_stencil(levels: Array) -> bool:
    """Say whether a mask is black and white, but for soft edges."""
    grey = (levels > _NOISE) & (levels < 255 - _NOISE)
    patches = grey[2:-2, 2:-2] & grey[:-4, 2:-2] & grey[4:, 2:-2] & grey[2:-2, :-4] & grey[2:-2, 4:]
    has_both = levels.min() <= _NOISE and levels.max() >= 255 - _NOISE
    return bool(has_both and grey.mean() < 0.1 and not patches.any())
