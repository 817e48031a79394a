"""Turn captured buffers into pictures, and pictures into PNG files."""

import io
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from .._engine.outputs import COUNTS, encode

type Picture = NDArray[np.uint8]

# Black through purple and orange to pale yellow: lightness rises all the way.
_HEAT = np.array([(0, 0, 0), (80, 20, 110), (190, 55, 85), (250, 140, 10), (255, 255, 165)])
_FARTHEST_GREY = 0.2  # keeps the farthest surface apart from the black background
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2

# The buffers that have false colours of their own, and their channels.
_FALSE_COLORED = {
    **dict.fromkeys(("alpha", "depth", "object_id", "face_id", *COUNTS), ()),
    **dict.fromkeys(("normal", "position", "barycentrics"), (3,)),
    "uv": (2,),
}


def to_picture(name: str, buffer: ArrayLike, *, gamma: bool = False) -> Picture:
    """Return the buffer called `name` as (..., H, W, 3) uint8; "rgba" keeps its alpha.

    Leading axes are kept and share one scale, so the pictures of a stack can be compared.
    Any name that is not a geometry buffer is taken as colour. `gamma` says that colours come
    from a gamma scene, and need no encoding.
    """
    values = np.asarray(buffer)
    match name:
        case "rgba" if values.dtype != np.uint8:
            alpha = values[..., 3:]
            straight = values[..., :3] / np.where(alpha > 0, alpha, 1)
            return np.concatenate([encode(straight, gamma=gamma), _levels(alpha)], axis=-1)
        case "alpha":
            return _grey(values)
        case "depth":
            nearness = 1 - (1 - _FARTHEST_GREY) * _normalised(values)
            return _grey(np.where(np.isfinite(values), nearness, 0))
        case "object_id" | "face_id":
            return id_colors(values)
        case _ if name in COUNTS:
            return heat_map(values)
        case "normal":
            return _levels((values + 1) / 2 * values.any(axis=-1, keepdims=True))
        case "position":
            hit = values.any(axis=-1, keepdims=True)
            axes = np.moveaxis(np.where(hit, values, np.nan), -1, 0)
            return _levels(np.stack([_normalised(axis) for axis in axes], axis=-1))
        case "uv":
            wrapped = np.where(values == 1, 1, values % 1)
            return _levels(np.concatenate([wrapped, np.zeros_like(wrapped[..., :1])], axis=-1))
        case "barycentrics":
            return _levels(values)
    return values if values.dtype == np.uint8 else encode(values, gamma=gamma)


def buffer_pictures(name: str, images: NDArray[Any], *, gamma: bool = False) -> Picture:
    """Like `to_picture`, for any (N, H, W) or (N, H, W, 2 to 4), whatever its name claims."""
    channels = images.shape[3:]
    if _FALSE_COLORED.get(name) == channels and images.dtype.kind in "fi":
        return to_picture(name, images)
    if channels == (2,):  # such as optical flow, in red and green
        return to_picture("uv", _normalised(np.where(np.isinf(images), np.nan, images)))
    if not channels and images.dtype == np.uint8:
        return images[..., None].repeat(3, axis=-1)
    if not channels:
        floats = images.astype(np.float32)
        return heat_map(floats - floats.min(initial=0, where=np.isfinite(floats)))
    if images.dtype == np.uint16:
        images = (images >> 8).astype(np.uint8)
    elif images.dtype.kind in "iu" and images.dtype != np.uint8:  # 8-bit levels, after arithmetic
        images = np.abs(images.astype(np.float32)).clip(0, 255).astype(np.uint8)
    return to_picture("rgba" if channels == (4,) else "color", images, gamma=gamma)


def heat_map(values: ArrayLike, high: float | None = None) -> Picture:
    """Colour numbers from black at 0 to pale yellow at `high`, by default the largest."""
    array = np.asarray(values, np.float32)
    if high is None:
        high = float(array.max(initial=0, where=np.isfinite(array)))
    stops = np.linspace(0, 255, len(_HEAT))
    palette = np.stack([np.interp(np.arange(256), stops, ramp) for ramp in _HEAT.T], axis=-1)
    return np.take(palette.round().astype(np.uint8), _levels(array / (high or 1)), axis=0)


def id_colors(ids: ArrayLike) -> Picture:
    """Give each id a colour far from those of its neighbours, and -1 black."""
    index = np.asarray(ids)[..., None]
    hue = (index * _GOLDEN_RATIO % 1).astype(np.float32)
    color = 0.6 + 0.4 * np.cos(2 * np.pi * (hue - np.array([0, 1 / 3, 2 / 3], np.float32)))
    return _levels(color * (index >= 0))


def png_bytes(picture: Picture) -> bytes:
    """Return the contents of a PNG file."""
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "PNG", compress_level=3)
    return file.getvalue()


def fitted_size(width: int, height: int, longest: int) -> tuple[int, int]:
    """Return a size of the same proportions with no side above `longest`. It never grows."""
    scale = min(1.0, longest / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def shrink(picture: Picture, longest: int) -> Picture:
    """Scale a picture down, if need be, so that no side is above `longest`."""
    size = fitted_size(picture.shape[1], picture.shape[0], longest)
    return np.asarray(Image.fromarray(picture).resize(size, Image.Resampling.BOX))


def _levels(values: NDArray[Any]) -> Picture:
    """Map 0..1 to 0..255, and NaN to 0."""
    return np.asarray(np.fmin(np.fmax(values, 0), 1) * 255 + 0.5).astype(np.uint8)


def _grey(values: NDArray[Any]) -> Picture:
    return _levels(values)[..., None].repeat(3, axis=-1)


def _normalised(values: NDArray[Any]) -> NDArray[Any]:
    """Stretch the finite values over 0..1."""
    finite = values[np.isfinite(values)]
    if not finite.size:
        return np.zeros_like(values)
    return np.asarray((values - finite.min()) / (np.ptp(finite) or 1))
