"""Keeps the light on one side of a wall out of the texels that are read on the other.

Bilinear filtering reads a texel from up to a texel away, so one beside a thin wall serves both
sides and can suit only one. The darker side gets it: a glow in a dark room is plain to see, and a
little more shade at the foot of a wall is not.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _engine
from .._base import extras
from .._base.algebra import dot, unit
from .._images.dilation import dilated
from .rays import RayScene

# Light that differs by less than this factor may blend across a wall.
_CONTRAST = 4
# Of the largest coordinate: twice as far off as paths leave a surface.
_CLEARANCE = 2.0**-17
# Of its view. A place that sees more backs of triangles is within the wall, where nobody looks.
_MOST_BACKS = 0.6
_TEXELS_PER_BATCH = 1024
_AROUND = np.indices((3, 3)).reshape(2, 9) - 1


class Surface(NamedTuple):
    """An object's triangles, in the coordinates of the rays."""

    rays: RayScene
    vertices: NDArray[np.float32]
    triangles: NDArray[np.int32]  # counter-clockwise from the front, unless `is_mirrored`
    is_mirrored: bool

    def are_apart(self, starts: NDArray[np.int32], ends: NDArray[np.int32]) -> NDArray[np.bool_]:
        """Return whether something stands between each start and each in its row of ends."""
        (a, a_normal), (b, b_normal) = self._points(starts[:, None]), self._points(ends)
        # The line must clear a surface that curves between the two.
        bulge = np.sqrt(dot(b - a, b - a) * dot(b_normal - a_normal, b_normal - a_normal))
        lift = bulge[..., None] / 2
        return self.rays.are_blocked(a + lift * a_normal, b + lift * b_normal)

    def texels_near(self, points: NDArray[Any], sites: NDArray[np.int32], reach: float) -> Any:
        """Return, for each texel, whether its first site is within reach of one of the points."""
        firsts = sites[:: _engine.SITES_PER_TEXEL]
        is_near = firsts[:, 0] >= 0
        places, _ = self._points(firsts[is_near])
        tree = extras.require("scipy.spatial", "bake").KDTree(points)
        is_near[is_near] = tree.query(places, distance_upper_bound=reach)[0] < reach
        return is_near

    def _points(self, sites: NDArray[np.int32]) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return the point just off the surface at each site, and the normal there."""
        faces, slots = np.unique(sites[..., 0], return_inverse=True)
        slots = slots.reshape(sites.shape[:-1])
        corners = self.vertices[self.triangles[faces].T].astype(float)
        first, second = corners[1] - corners[0], corners[2] - corners[0]
        normals = unit(np.cross(first, second)) * (-1 if self.is_mirrored else 1)
        origins = corners[0] + normals * _CLEARANCE * np.abs(corners).max(axis=(0, 2))[:, None]
        u, v = sites[..., 1:2].view(np.float32), sites[..., 2:3].view(np.float32)
        return origins[slots] + u * first[slots] + v * second[slots], normals[slots]


def stop_leaks(
    image: NDArray[np.float32],
    sites: NDArray[np.int32],
    samples: NDArray[np.float32],
    surface: Surface,
) -> NDArray[np.bool_]:
    """Darken, in place, the texels that would leak, and return which they were.

    `samples` holds, for each site, the light that it found and the share of backs that it saw.
    """
    shape, per_texel = image.shape[:2], _engine.SITES_PER_TEXEL
    brightness = image.sum(axis=2)
    is_open = (sites[:, 0] >= 0) & (samples[:, 3] < _MOST_BACKS)
    levels = np.where(is_open, samples[:, :3].sum(axis=1), np.inf).reshape(-1, per_texel)
    suspects = np.flatnonzero(_CONTRAST * levels.min(axis=1) < dilated(brightness).ravel())
    texels = image.reshape(-1, 3)
    for start in range(0, len(suspects), _TEXELS_PER_BATCH):
        batch = suspects[start : start + _TEXELS_PER_BATCH]
        darkest = batch * per_texel + levels[batch].argmin(axis=1)
        around = _neighbors(batch, shape)
        shade, is_beyond = _own_side(darkest, around, sites, samples, surface)
        beyond = (brightness.ravel()[around] * is_beyond).max(axis=1)
        is_leak = (_CONTRAST * shade[:, :3].sum(axis=1) < beyond) & (shade[:, 3] < _MOST_BACKS)
        # A texel with no site of its own is padding, filled from either side.
        is_padding = (sites[:, 0].reshape(-1, per_texel)[around] < 0).all(axis=2)
        rows, places = np.nonzero((is_beyond | is_padding) & is_leak[:, None])
        np.minimum.at(texels, around[rows, places], shade[rows, :3])
    return np.asarray(image.sum(axis=2) < brightness)


def _own_side(
    starts: NDArray[np.intp],
    around: NDArray[np.intp],
    sites: NDArray[np.int32],
    samples: NDArray[np.float32],
    surface: Surface,
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Return the mean sample in sight of each start, and which texels around it are partly not."""
    per_texel = _engine.SITES_PER_TEXEL
    others = (around[..., None] * per_texel + np.arange(per_texel)).reshape(len(starts), -1)
    others = np.where(sites[others, 0] < 0, starts[:, None], others)
    is_apart = surface.are_apart(sites[starts], sites[others]) & (others != starts[:, None])
    is_near = (~is_apart).astype(np.float32)[..., None]
    mean = (samples[others] * is_near).sum(axis=1) / is_near.sum(axis=1)
    return mean, np.asarray(is_apart.reshape(*around.shape, per_texel).any(axis=2))


def _neighbors(texels: NDArray[np.intp], shape: tuple[int, ...]) -> NDArray[np.intp]:
    """Return (texels, 9), as flat indices."""
    rows, columns = np.array(np.unravel_index(texels, shape))[..., None] + _AROUND[:, None]
    return np.asarray(np.ravel_multi_index((rows, columns), shape, mode="clip"))
