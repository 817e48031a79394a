"""Finds what rays hit, with Embree."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import extras

# embreex copies a mesh slowly and holds the GIL, so Ctrl-C only gets in between two meshes.
_TRIANGLES_PER_MESH = 1 << 16


class RayScene:
    """Any number of threads may call `first_hits` at once."""

    def __init__(self, vertices: NDArray[np.float32], triangles: NDArray[np.int32]) -> None:
        self._scene = extras.require("embreex.rtcore_scene", "bake").EmbreeScene(robust=True)
        self._is_one_mesh = len(triangles) <= _TRIANGLES_PER_MESH
        add_mesh = extras.require("embreex.mesh_construction", "bake").TriangleMesh
        for first in range(0, len(triangles), _TRIANGLES_PER_MESH):
            piece = triangles[first : first + _TRIANGLES_PER_MESH]
            used, corners = np.unique(piece, return_inverse=True)
            add_mesh(self._scene, vertices[used], corners.reshape(-1, 3).astype(np.int32))
        # The first ray builds the tree, which must not happen on several threads at once.
        self.first_hits(np.zeros((1, 3), np.float32), np.ones((1, 3), np.float32))

    def first_hits(
        self, origins: NDArray[np.float32], directions: NDArray[np.float32]
    ) -> NDArray[np.int32]:
        """Return each ray's triangle, or -1."""
        if self._is_one_mesh:  # a tenth quicker
            return np.asarray(self._scene.run(origins, directions))
        hits = self._scene.run(origins, directions, output=True)
        # A miss has -1 for both.
        return np.asarray(np.maximum(hits["geomID"] * _TRIANGLES_PER_MESH + hits["primID"], -1))

    def are_blocked(self, starts: NDArray[Any], ends: NDArray[Any]) -> NDArray[np.bool_]:
        """Return whether a triangle lies between each start and end, (..., 3), which broadcast."""
        offsets = (ends - starts).astype(np.float32)
        origins = np.broadcast_to(starts, offsets.shape).astype(np.float32, order="C")
        reach = np.ones(offsets.size // 3, np.float32)
        rays = origins.reshape(-1, 3), offsets.reshape(-1, 3)
        hits = self._scene.run(*rays, dists=reach, query="OCCLUDED")
        return np.asarray(hits != -1).reshape(offsets.shape[:-1])
