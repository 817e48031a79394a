"""Take images apart into channels, and put them together as a material's maps."""

import numpy as np

from .._base.algebra import Array
from .._images.texture import Texture

ALPHA = -1


def has_alpha(texture: Texture) -> bool:
    return texture.image.shape[2] in (2, 4)


def channel(texture: Texture, index: int) -> Array:
    """Return one channel as bytes. A grey image serves for red, green and blue."""
    plane = texture.image[..., index if texture.image.shape[2] > 2 else min(index, 0)]
    if plane.dtype.kind == "f":
        return as_bytes(plane)
    return plane if plane.itemsize == 1 else np.asarray(plane >> 8, np.uint8)


def as_bytes(fractions: Array) -> Array:
    return np.asarray(np.rint(fractions.clip(0, 1) * 255), np.uint8)


def merge(planes: list[Array | None]) -> Array:
    """Stack channels at the size of the largest. None is a full channel."""
    from PIL import Image

    height, width = max(plane.shape for plane in planes if plane is not None)
    images = (Image.new("L", (1, 1), 255) if p is None else Image.fromarray(p) for p in planes)
    return np.dstack(
        [np.asarray(i.resize((width, height), Image.Resampling.NEAREST)) for i in images]
    )


def with_alpha(colors: Texture | None, alpha: Array) -> Array:
    """Return an image's colours, or white, with another alpha."""
    return merge([*(None if colors is None else channel(colors, k) for k in range(3)), alpha])


def are_placed_alike(a: Texture, b: Texture) -> bool:
    first, second = (np.eye(2, 3) if t.transform is None else t.transform for t in (a, b))
    return (a.wrap, a.uv_set) == (b.wrap, b.uv_set) and np.array_equal(first, second)
