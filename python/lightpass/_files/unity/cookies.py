"""Cookies. Unity's turn and move with their light and use only alpha; lightpass's stay upright."""

import numpy as np

from ..._base.algebra import Array, dot, map_vectors, unit
from ..._images.texture import Texture
from ..._scene.angles import sin_cos_of_steps
from .hierarchy import NEGATE_Z, Node
from .textures import Imported

_PANORAMA_ROWS = 256
# For each face of a cube map: the axis and sign that its columns follow, and then its rows.
_FACE_AXES = np.array([(2, 1), (2, 1), (0, 2), (0, 2), (0, 1), (0, 1)])
_FACE_SIGNS = np.array([(-1, -1), (1, -1), (1, 1), (1, -1), (1, -1), (-1, -1)])


def flat_cookie(image: Imported, light: Node, period: float | None) -> Texture:
    """`period` is a directional light's cookie size, and None for a spot light."""
    own, back = light.rotation[:3, :2].T * [[1], [-1]], light.rotation[:3, 2]
    right = unit(np.cross((0, 1, 0), back)) if back[::2].any() else np.array([1.0, 0, 0])
    upright = np.array([right, np.cross(right, back)])  # the ways that u and v grow
    turn = dot(own[:, None], upright)
    shift = 0.5 - turn.sum(axis=1) / 2 - (dot(own, light.position) / period if period else 0)
    return image.holding(image.channel(3)).replace(transform=np.column_stack([turn, shift]))


def point_cookie(faces: Array, rotation: Array) -> Texture:
    """Resample a cube map in the light's own frame into a panorama in the world's."""
    sin, cos = sin_cos_of_steps(360, 2 * _PANORAMA_ROWS)
    radius, y = sin[:_PANORAMA_ROWS, None], cos[:_PANORAMA_ROWS, None]
    rays = np.stack(np.broadcast_arrays(-radius * sin, y, radius * cos), axis=-1)
    local = map_vectors(rotation.T, rays) * NEGATE_Z
    axis = np.abs(local).argmax(axis=-1)
    major = np.take_along_axis(local, axis[..., None], axis=-1)
    face = 2 * axis + (major[..., 0] < 0)
    place = np.take_along_axis(local, _FACE_AXES[face], axis=-1) * _FACE_SIGNS[face] / np.abs(major)
    sizes = np.array(faces.shape[:0:-1])
    texel = np.minimum(((place + 1) / 2 * sizes).astype(np.intp), sizes - 1)
    return Texture(
        faces[face, texel[..., 1], texel[..., 0]], filter="bilinear", wrap=("repeat", "clamp")
    )
