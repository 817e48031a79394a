"""Texture and ramp look-ups, for traced values and plain arrays alike."""

import os
from itertools import pairwise
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from ..._base import checks
from ..._images.color import color_array, decode_levels
from ..._images.texture import Texture
from ..nodes import Node
from .functions import components, mix, operand, saturate, vector
from .traced import Traced, holds_traced, lift


class TextureParameter:
    """What a lighting function gets for a parameter that is a texture or a ramp."""

    def __init__(self, name: str) -> None:
        self.name = name

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError(
            f"{self.name} is a texture or ramp; read it with lp.sample({self.name}, uv) or "
            f"lp.ramp({self.name}, t). Pass a matrix as one parameter for each row"
        )

    __array__ = __getitem__ = __mul__ = __rmul__ = __matmul__ = _refuse


def sample(texture: Any, uv: Any, *, srgb: bool = True, alpha: bool = False) -> Any:
    """Return a texture's RGB at `uv`, or its RGBA if `alpha`.

    Parameters
    ----------
    texture : a `Texture`, or an image.
    uv : `surface.uv` itself is sampled as a material's maps are, with mipmaps and the texture's
        `uv_set`. Any other coordinates read the full-size image.
    srgb : False reads an integer image as plain fractions, as data needs.
    """
    if not isinstance(texture, Texture | TextureParameter):
        texture = Texture(_in_memory(texture))
    srgb, uv = checks.flag("srgb", srgb), operand(uv)
    is_traced = isinstance(uv, Traced) or isinstance(texture, TextureParameter)
    size = len(lift(uv)) if is_traced else (np.shape(uv) or (1,))[-1]
    if size != 2:
        raise ValueError(f"uv must have 2 components, got {size}; build it with lp.vector(u, v)")
    rgba = _traced_sample(texture, lift(uv), srgb) if is_traced else _sample(texture, uv, srgb)
    return rgba if alpha else rgba[..., :3]


def ramp(colors: Any, t: Any) -> Any:
    """Return the RGB at `t` of a gradient through evenly spaced colours.

    Parameters
    ----------
    colors : grey levels, colours, or a `Texture`, whose middle row is used.
    t : 0 gives the first colour and 1 the last; beyond those it is clipped.
    """
    t = saturate(t)
    if not isinstance(t, Traced) and t.ndim and t.shape[-1] != 1:
        t = t[..., None]
    elif isinstance(t, Traced) and len(t) != 1:
        raise ValueError(f"t must be a number, got {len(t)} components")
    if holds_traced(colors):
        return _traced_ramp([lift(color) for color in colors], t)
    texture = colors if isinstance(colors, TextureParameter) else as_ramp(_in_memory(colors))
    width: Any
    if isinstance(texture, TextureParameter):
        width = Traced([Node("width", detail=texture.name)])
    else:
        width = texture.image.shape[1]
    return sample(texture, vector(mix(0.5 / width, 1 - 0.5 / width, t), 0.5))


def as_ramp(colors: Any) -> Texture:
    """Return a list of grey levels or colours as a texture of one row. Images stay as they are."""
    if isinstance(colors, Texture):
        return colors
    if isinstance(colors, os.PathLike) or hasattr(colors, "getbands"):
        return Texture(colors)
    array = color_array("colors", colors)
    if array.ndim == 1 or (array.ndim == 2 and array.shape[1] in (1, 3, 4)):
        return Texture(array[None], filter="bilinear", wrap="clamp")
    return Texture(array)


def _in_memory(image: Any) -> Any:
    """Refuse a path, since a trace that is reused would miss a change to the file."""
    if isinstance(image, str | os.PathLike):
        raise TypeError(f"expected a texture, got {image!r}; open a file with lp.Texture(path)")
    return image


def _traced_ramp(colors: list[Any], t: Any) -> Any:
    result, place = colors[0] * (1, 1, 1), t * (len(colors) - 1)
    for index, (start, end) in enumerate(pairwise(colors)):
        result = result + (end - start) * saturate(place - index)
    return result


def _traced_sample(texture: Any, uv: Traced, srgb: bool) -> Traced:
    detail = (texture.name if isinstance(texture, TextureParameter) else texture, srgb)
    if [part.detail for part in uv.parts] == [("uv", 0), ("uv", 1)] and all(
        part.operation == "input" for part in uv.parts
    ):
        texel = Node("sample_map", detail=detail)
    else:
        texel = Node("sample", *uv.parts, detail=detail)
    return Traced(Node("channel", texel, detail=channel) for channel in range(4))


def _sample(texture: Any, uv: NDArray[Any], srgb: bool) -> Any:
    if texture.transform is not None:
        uv = vector(*(np.sum(vector(uv, 1) * row, -1, keepdims=True) for row in texture.transform))
    height, width = texture.image.shape[:2]
    place = np.nan_to_num(uv * (width, height), posinf=0, neginf=0)
    if texture.filter == "nearest":
        return _texels(texture, np.floor(place), srgb)
    corner = np.floor(place - 0.5)
    across, down = components(place - 0.5 - corner)
    a, b, c, d = (_texels(texture, corner + step, srgb) for step in np.ndindex(2, 2))
    return mix(mix(a, b, down), mix(c, d, down), across)


def _texels(texture: Texture, place: NDArray[Any], srgb: bool) -> NDArray[Any]:
    """Return linear RGBA at whole texel coordinates."""
    height, width, channels = texture.image.shape
    rows = _wrapped(place[..., 1], height, texture.wrap[1])
    stored = texture.image[rows, _wrapped(place[..., 0], width, texture.wrap[0])]
    values = stored / (np.iinfo(stored.dtype).max if stored.dtype.kind == "u" else 1.0)
    opacity = values[..., -1:] if channels in (2, 4) else 1.0
    rgb = [0, 1, 2] if channels >= 3 else [0, 0, 0]
    colors = decode_levels(stored, gamma=False) if srgb and stored.dtype.kind == "u" else values
    return np.asarray(vector(colors[..., rgb], opacity))


def _wrapped(index: NDArray[Any], size: int, wrap: str) -> NDArray[np.intp]:
    if wrap == "mirror":
        index = np.minimum(index % (2 * size), (-1 - index) % (2 * size))
    return np.asarray(index % size if wrap == "repeat" else np.clip(index, 0, size - 1), np.intp)
