"""Images with the way that they are sampled."""

import os
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _engine
from .._base import checks
from .._base.value import Value
from .color import refuse_ambiguous_integers
from .reader import check_size, pillow_pixels, read_image

FILTERS, WRAPS = _engine.ENUMS["FILTERS"], _engine.ENUMS["WRAPS"]
_NO_TRANSFORM = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)


class Texture(Value):
    """An image and its sampler.

    Parameters
    ----------
    image : a path, a PIL image, or an (H, W) or (H, W, 1 to 4) array; row 0 is at v = 0.
        Floats are linear. uint8 and uint16 are sRGB when used as a colour, and plain fractions
        when used as data (normal, metallic-roughness and occlusion maps, cookies).
    filter : "nearest", "bilinear" or "trilinear" (with mipmaps).
    wrap : "repeat", "clamp" or "mirror", or a pair of them for u and v.
    uv_set : 0 for the mesh's `uvs`, 1 for its `uvs2`.
    transform : (2, 3) or (3, 3) matrix applied to (u, v, 1).
    """

    _fields = ("image", "filter", "wrap", "uv_set", "transform")
    image: NDArray[Any]
    filter: str
    wrap: tuple[str, str]
    uv_set: int
    transform: NDArray[np.float64] | None
    _pyramids: dict[tuple[Any, ...], object]

    def __init__(
        self,
        image: ArrayLike | str | os.PathLike[str] | Texture,
        *,
        filter: str = "trilinear",
        wrap: str | tuple[str, str] = "repeat",
        uv_set: int = 0,
        transform: ArrayLike | None = None,
    ) -> None:
        wraps = wrap if isinstance(wrap, tuple | list) and len(wrap) == 2 else (wrap, wrap)
        if transform is not None:
            matrix = checks.numeric("transform", transform)
            rows = matrix[:2] if matrix.shape == (3, 3) else matrix
            transform = checks.finite("transform", rows, (2, 3))
        self._set(
            filter=checks.choice("filter", filter, FILTERS),
            wrap=tuple(checks.choice("wrap", mode, WRAPS) for mode in wraps),
            uv_set=checks.choice("uv_set", uv_set, (0, 1)),
            transform=transform,
        )
        if isinstance(image, Texture):
            self._set(image=image.image, _pyramids=image._pyramids)
        else:
            self._set(image=_pixels(image), _pyramids={})

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some fields changed. An unchanged image is shared."""
        return super().replace(**{"image": self, **changes})

    def _sampler(self, srgb: bool) -> tuple[Any, ...]:
        """Describe this texture to the core, decoding sRGB levels if `srgb`."""
        key = (srgb, self.filter == "trilinear", *self.wrap)
        if key not in self._pyramids:
            self._pyramids[key] = _engine.texture(self.image, *key)
        transform = _NO_TRANSFORM if self.transform is None else self.transform.ravel().tolist()
        return self._pyramids[key], self.filter, self.uv_set, transform


type TextureLike = Texture | ArrayLike | str | os.PathLike[str]


def as_texture(name: str, value: TextureLike | None) -> Texture | None:
    if value is None or isinstance(value, Texture):
        return value
    return checks.converted(name, Texture, value)


def _pixels(image: Any) -> NDArray[Any]:
    if isinstance(image, str | os.PathLike):
        image = read_image(image)
    elif hasattr(image, "getbands"):
        image = pillow_pixels(image)
    array = checks.numeric("image", image)
    if array.ndim == 2:
        array = array[..., None]
    if array.ndim != 3 or not 1 <= array.shape[2] <= 4 or array.size == 0:
        raise ValueError(f"image must have shape (H, W) or (H, W, 1 to 4), got {array.shape}")
    check_size(array.shape)
    refuse_ambiguous_integers("image", array)
    if array.dtype.kind == "u" and array.itemsize <= 2:
        return checks.frozen(np.array(array, array.dtype.newbyteorder("="), order="C"))
    return checks.finite("image", array, array.shape, np.float32)
