"""Gives a lightmap smaller texels, but traces them only where a wall divides the old ones."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _engine
from .._images.dilation import dilated
from .._scene.mesh import Mesh

MOST_ZOOM = 8
_MOST_IN_WINDOW = 1 << 18  # new texels, each of which needs memory for its sites


class Detail(NamedTuple):
    zoom: int  # new texels along the side of an old one
    window: tuple[slice, slice]  # the rows and columns of the old texels that are traced again
    is_replaced: NDArray[np.bool_]  # for each old texel of the window

    @classmethod
    def around(cls, is_divided: NDArray[np.bool_]) -> Detail | None:
        """Return None if nothing is divided, or if too much is."""
        is_replaced = dilated(is_divided)
        is_traced = dilated(is_replaced)
        if not is_traced.any():
            return None
        rows, columns = (slice(int(k.min()), int(k.max()) + 1) for k in np.nonzero(is_traced))
        zoom = min(
            MOST_ZOOM,
            _engine.MAX_LIGHTMAP_SIZE // max(is_divided.shape),
            math.isqrt(is_divided.size // int(is_traced.sum())),  # at most doubles the tracing
            math.isqrt(_MOST_IN_WINDOW // is_traced[rows, columns].size),
        )
        return cls(zoom, (rows, columns), is_replaced[rows, columns]) if zoom > 1 else None

    @property
    def size(self) -> tuple[int, int]:
        """The window's width and height, in new texels."""
        height, width = self.is_replaced.shape
        return width * self.zoom, height * self.zoom

    def sites(self, mesh: Mesh, old_size: tuple[int, int]) -> NDArray[np.int32]:
        """Return the sites of the window. Those that are not needed lie on no face."""
        assert mesh.uvs2 is not None
        corner = (self.window[1].start, self.window[0].start)
        uvs = (mesh.uvs2 * np.array(old_size) - corner) * self.zoom / self.size
        sites, _ = _engine.lightmap_sites(mesh.replace(uvs2=uvs)._handle, *self.size)
        is_traced = dilated(self.is_replaced).repeat(self.zoom, 0).repeat(self.zoom, 1)
        sites[~is_traced.ravel().repeat(_engine.SITES_PER_TEXEL), 0] = -1
        return sites

    def merged(self, old: NDArray[np.float32], new: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return the old image enlarged, fading into the window's new texels."""
        image = _enlarged(old, self.zoom)
        window = tuple(slice(k.start * self.zoom, k.stop * self.zoom) for k in self.window)
        share = _enlarged(self.is_replaced[..., None].astype(np.float32), self.zoom)
        image[window] = image[window] * (1 - share) + new * share
        return image


def _enlarged(image: NDArray[Any], zoom: int) -> NDArray[np.float32]:
    """Bilinear, as the renderer reads it."""
    for axis in (1, 0):
        count = image.shape[axis]
        places = ((np.arange(count * zoom) + 0.5) / zoom - 0.5).clip(0, count - 1)
        before = places.astype(int)
        shares = (places - before).astype(np.float32).reshape(-1, *[1] * (2 - axis))
        steps = np.diff(image, axis=axis, append=0 * image.take([0], axis))
        image = image.take(before, axis) + steps.take(before, axis) * shares
    return image
