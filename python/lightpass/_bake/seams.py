"""Makes a lightmap agree with itself where a smooth surface was cut into charts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._scene.mesh import Mesh

_ROUNDS = 24
_POINTS_PER_TEXEL = 2
# Normals closer than this cosine belong to one smooth surface.
_SMOOTH_COSINE = 0.999
_HASH_FACTORS = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)


def stitch(image: NDArray[np.float32], mesh: Mesh) -> NDArray[np.float32]:
    """Return the lightmap, nudged until both sides of each seam filter to the same colour."""
    assert mesh.uvs2 is not None
    height, width, _ = image.shape
    ends = mesh.uvs2[_seams(mesh)] * np.array([width, height]) - 0.5
    if not len(ends):
        return image
    texels, weights = _footprints(_points_along(ends), width, height)
    touched, slots = np.unique(texels, return_inverse=True)
    slots = slots.reshape(texels.shape)
    # Each texel moves by a weighted mean of what its points ask for, which cannot overshoot.
    shares = weights / np.maximum(np.bincount(slots.ravel(), np.abs(weights).ravel()), 1)[slots] / 2
    result = image.reshape(-1, 3).copy()
    for channel in result.T:
        values = channel[touched].astype(float)
        for _ in range(_ROUNDS):
            mismatch = (values[slots] * weights).sum(axis=0)
            values -= np.bincount(slots.ravel(), (shares * mismatch).ravel())
        channel[touched] = np.maximum(values, 0)
    return result.reshape(image.shape)


def _seams(mesh: Mesh) -> NDArray[Any]:
    """Return (seams, 2 sides, 2 ends): the vertices of edges that were split in two."""
    edges, count = _open_edges(mesh.faces), len(mesh.vertices)
    # Sorting a 64-bit hash of each position is many times quicker than sorting rows.
    positions = (mesh.vertices - mesh._origin).astype(np.float32)
    hashes = (positions + np.float32(0)).view(np.uint32) @ _HASH_FACTORS
    start, end = np.unique(hashes, return_inverse=True)[1][edges.T]
    _, here, there = np.intersect1d(start * count + end, end * count + start, return_indices=True)
    seams = np.stack([edges[here], edges[there, ::-1]], axis=1)[here < there]
    normals = mesh.normals[seams]
    return np.asarray(
        seams[((normals[:, 0] * normals[:, 1]).sum(axis=-1) > _SMOOTH_COSINE).all(axis=1)]
    )


def _open_edges(faces: NDArray[np.int32]) -> NDArray[np.int64]:
    """Return the start and end of each edge that no face runs along the other way."""
    start, end = faces.ravel().astype(np.int64), faces[:, [1, 2, 0]].ravel().astype(np.int64)
    # The direction is the lowest bit, so sorting puts an edge beside its reverse.
    keys = np.sort(np.minimum(start, end) << 32 | np.maximum(start, end) << 1 | (start > end))
    keys = keys[np.diff(keys, prepend=-1) != 0]
    is_apart = np.diff(keys >> 1, prepend=-1, append=-1) != 0
    keys = keys[is_apart[:-1] & is_apart[1:]]
    edges = np.column_stack([keys >> 32, (keys & 0xFFFFFFFF) >> 1])
    return np.where(keys[:, None] & 1, edges[:, ::-1], edges)


def _points_along(ends: NDArray[Any]) -> NDArray[Any]:
    """Return (points, 2 sides, 2): matching points, in texels, spread along every seam."""
    steps = ends[:, :, 1] - ends[:, :, 0]
    counts = (np.abs(steps).max(axis=(1, 2)) * _POINTS_PER_TEXEL).astype(int) + 1
    seam = np.repeat(np.arange(len(ends)), counts)
    along = (np.arange(len(seam)) - (np.cumsum(counts) - counts)[seam] + 0.5) / counts[seam]
    return np.asarray(ends[seam, :, 0] + steps[seam] * along[:, None, None])


def _footprints(points: NDArray[Any], width: int, height: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return (8, points) texels and bilinear weights, those of the second side negated."""
    corner = np.floor(points).astype(int)
    texels, weights = [], []
    for side, sign in enumerate((1, -1)):
        for step in ((0, 0), (1, 0), (0, 1), (1, 1)):
            at = corner[:, side] + step
            weights.append(sign * (1 - np.abs(points[:, side] - at)).prod(axis=1))
            texels.append(at[:, 1].clip(0, height - 1) * width + at[:, 0].clip(0, width - 1))
    return np.array(texels), np.array(weights)
