"""What meshes, points and lines share."""

from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _engine
from .._base import checks
from .._base.value import Value
from .._images.color import SRGB_TO_LINEAR, refuse_ambiguous_integers
from .._images.texture import Texture
from . import smoothing


class Geometry(Value):
    """What an `Object` draws: a `Mesh`, `Points` or `Lines`.

    Each has (F, 3) `faces`: the vertices that a pixel's "face_id" and "barycentrics" refer to.
    """

    vertices: NDArray[np.floating[Any]]
    faces: NDArray[np.int32]
    normals: NDArray[np.float32] | None
    colors: NDArray[Any] | None
    uvs: NDArray[np.float32] | None = None
    uvs2: NDArray[np.float32] | None = None
    tangents: NDArray[np.float32] | None = None
    face_colors: NDArray[Any] | None = None
    _topology: ClassVar[str] = "triangles"
    _handle: object
    _origin: tuple[float, ...] = (0.0, 0.0, 0.0)  # that the core measures the vertices from

    def _take(self, vertices: ArrayLike, **given: ArrayLike | None) -> None:
        """Check arrays and hand them to the core. The attributes become views of its copies."""
        arrays = {"vertices": checks.numeric("vertices", vertices)}
        arrays |= {name: checks.numeric(name, it) for name, it in given.items() if it is not None}
        srgb_colors = None
        if "colors" in arrays:
            rgba = arrays["colors"] = with_alpha("colors", arrays["colors"])
            if arrays["vertices"].shape[1:] == (3,) and len(rgba) != len(arrays["vertices"]):
                raise ValueError(
                    f"colors must have a row for each of the {len(arrays['vertices'])} vertices, "
                    f"got {len(rgba)}"
                )
            if rgba.dtype == np.uint8:
                srgb_colors = checks.frozen(rgba.copy())
                linear = arrays["colors"] = SRGB_TO_LINEAR[rgba]
                linear[:, 3] = rgba[:, 3] / 255
        self._import(arrays)
        if smoothing.is_far(*_engine.mesh_bounds(self._handle)):
            self._import_from_corner(arrays)
        if srgb_colors is not None:
            self._set(colors=srgb_colors)

    def _import(self, arrays: dict[str, NDArray[Any]]) -> None:
        """Set `_handle` and the arrays."""
        raise NotImplementedError

    def _import_from_corner(self, arrays: dict[str, NDArray[Any]]) -> None:
        """Give the core far vertices, such as those in map coordinates, from their own corner."""
        low, exact = (
            _engine.mesh_bounds(self._handle)[0],
            np.array(arrays["vertices"], float, order="C"),
        )
        kept = self.vertices.copy() if np.array_equal(self.vertices, exact) else exact
        self._import(arrays | {"vertices": exact - low})
        self._set(vertices=checks.frozen(kept), _origin=low)

    @property
    def bounds(self) -> NDArray[np.float64]:
        """(2, 3): the lowest and highest corner of the vertices that are in use."""
        return np.asarray(np.add(_engine.mesh_bounds(self._handle), self._origin))

    def _packed_shapes(self, shapes: NDArray[Any]) -> tuple[Any, ...]:
        """Describe (N, V, 3) new vertices, as `read_shapes` in csrc/binding/frames.c expects."""
        return None, *self._from_origins(shapes), True, None

    def _from_origins(self, shapes: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.float64]]:
        """Return (N, V, 3) vertices as the core would hold each set, and each one's `_origin`."""
        origins, faces = np.zeros((len(shapes), 3)), self.faces
        if len(faces):
            # A few corners are enough to clear nearly every mesh that is not far.
            corners = shapes[:, faces[:: len(faces) // 4 + 1].ravel()].astype(float)
            reach, size = abs(corners).max(axis=(1, 2)), np.ptp(corners, axis=1).max(axis=1)
            for index in np.flatnonzero(smoothing.is_too_far(2 * reach, size)):
                origins[index] = self._bare(shapes[index])._origin
        near = shapes - origins[:, None] if origins.any() else shapes
        return near.astype(np.float32, copy=False), origins

    def _bare(self, vertices: NDArray[Any]) -> Geometry:
        """Return the same faces on other vertices, with no attributes."""
        return self.replace(vertices=vertices, normals=None, colors=None)

    def _drawn(self, gamma: bool, reads_tangents: bool, normal_map: Texture | None) -> Geometry:
        """Return the same faces in the form that the core draws: with all it needs at vertices."""
        return self._in_space(gamma)

    def _in_space(self, gamma: bool) -> Self:
        is_encoded = self.colors is not None and self.colors.dtype == np.uint8
        return self._undecoded if gamma and is_encoded else self

    @cached_property
    def _undecoded(self) -> Self:
        return self.replace(colors=np.divide(np.asarray(self.colors), 255))


def with_alpha(name: str, colors: NDArray[Any]) -> NDArray[Any]:
    if colors.ndim != 2 or colors.shape[1] not in (3, 4):
        raise ValueError(f"{name} must have shape (N, 3) or (N, 4), got {colors.shape}")
    if len(colors) > _engine.MAX_VERTICES:
        raise ValueError(f"{name} must have at most {_engine.MAX_VERTICES} rows, got {len(colors)}")
    refuse_ambiguous_integers(name, colors)
    if colors.shape[1] == 4:
        return colors
    opaque = 255 if colors.dtype == np.uint8 else 1
    return np.pad(colors, ((0, 0), (0, 1)), constant_values=opaque)
