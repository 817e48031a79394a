"""Triangle meshes."""

from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _engine
from .._base import checks
from .._base.algebra import dot
from .._base.counting import plural
from .._images.color import ColorLike
from .._images.texture import Texture
from . import smoothing
from .geometry import Geometry, with_alpha
from .strokes import Lines

_ATTRIBUTES = ("normals", "uvs", "uvs2", "colors", "tangents")
_CORE_FIELDS = ("vertices", "faces", *_ATTRIBUTES)
_MOST_TANGENT_MESHES = 8  # a sweep may turn a normal map through any number of angles


class PlainCut(NamedTuple):
    """A loaded mesh's faces before the loader mended their sides, as a bake of format 1 has them.

    Each array has a row for each of the mended faces, wound as that is.
    """

    faces: NDArray[Any]  # with no polygon cut to match its twin
    corners: NDArray[Any]  # the bake's number for each; one thrice if the bake lacks the face


class Mesh(Geometry):
    """Triangles with per-vertex attributes. The arrays are copied, and read-only.

    Parameters
    ----------
    vertices : (V, 3), kept as float32, or as float64 if the mesh is far from the origin.
    faces : (F, 3) indices, counter-clockwise from the front.
        None makes a triangle of every three vertices.
    normals : (V, 3), of any length. None averages the faces around each vertex by area.
    uvs, uvs2 : (V, 2) texture coordinates. (0, 0) is the image's top left corner, as in glTF.
    colors : (V, 3) or (V, 4), multiplied with the material's. Floats are linear; uint8 is sRGB.
    face_colors : (F, 3) or (F, 4), in place of `colors`: one for the whole of each face.
    tangents : (V, 4) as in glTF, w being the handedness. None derives smooth ones from the UVs.
    """

    _fields = (*_CORE_FIELDS, "face_colors")
    normals: NDArray[np.float32]
    _averages_normals: bool  # it was given none
    _normals_follow: bool = False  # lightpass gave it some, as a shape or the loader does
    _plain_cut: PlainCut | None = None

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        *,
        uvs: ArrayLike | None = None,
        uvs2: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        face_colors: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
    ) -> None:
        self._take(
            vertices=vertices,
            faces=faces,
            normals=normals,
            uvs=uvs,
            uvs2=uvs2,
            colors=colors,
            tangents=tangents,
        )
        self._set(_averages_normals=normals is None, face_colors=None)
        if face_colors is not None:
            self._set(face_colors=self._checked_face_colors(face_colors))

    def _import(self, arrays: dict[str, NDArray[Any]]) -> None:
        handle, *views = _engine.mesh(*map(arrays.get, _CORE_FIELDS))
        self._set(**dict(zip(_CORE_FIELDS, views, strict=True)), _handle=handle)

    def _checked_face_colors(self, value: ArrayLike) -> NDArray[Any]:
        if self.colors is not None:
            raise TypeError("a Mesh takes colors or face_colors, got both")
        rgba = with_alpha("face_colors", checks.numeric("face_colors", value))
        if len(rgba) != len(self.faces):
            raise ValueError(
                f"face_colors must have a row for each of {len(self.faces)} faces, got {len(rgba)}"
            )
        dtype = np.uint8 if rgba.dtype == np.uint8 else np.float32
        return checks.finite("face_colors", rgba, rgba.shape, dtype)

    def _packed_shapes(self, shapes: NDArray[Any]) -> tuple[Any, ...]:
        """Describe (N, V, 3) new vertices, as `read_shapes` in csrc/binding/frames.c expects."""
        return (
            None if self.face_colors is None else self._handle,
            *self._from_origins(shapes),
            not (self._averages_normals or self._normals_follow),
            self._resting_vertices if self._normals_follow else None,
        )

    def _bare(self, vertices: NDArray[Any]) -> Mesh:
        return Mesh(vertices, self.faces)

    def wireframe(self, colors: ColorLike | None = None, width: float = 1) -> Lines:
        """Return each edge once, as lines that show clearly over this mesh.

        The parameters are those of `Lines`.
        """
        starts, ends, others = (np.roll(self.faces, -k, axis=1).ravel() for k in range(3))
        keys = np.minimum(starts, ends).astype(np.int64) << 32 | np.maximum(starts, ends)
        firsts = np.sort(np.unique(keys, return_index=True)[1])
        segments = np.column_stack([starts[firsts], ends[firsts]])
        return Lines(self.vertices, segments, colors, width, beside=others[firsts])

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some fields changed.

        Normals that lightpass computed, here or for a shape or a model, follow the new surface.
        """
        mesh = self._replaced(changes)
        if self._plain_cut and "faces" not in changes and len(mesh.vertices) == len(self.vertices):
            mesh._set(_plain_cut=self._plain_cut)
        return mesh

    def _replaced(self, changes: dict[str, Any]) -> Self:
        if not self._normals_follow or "normals" in changes:
            return super().replace(**changes)
        if not changes.keys().isdisjoint(("vertices", "faces")):
            bare = Mesh(changes.get("vertices", self.vertices), changes.get("faces", self.faces))
            if len(bare.vertices) != len(self.vertices):
                return super().replace(**changes, normals=None)
            if "faces" in changes:
                resting = smoothing.resting_vertices(self.vertices, self.normals, bare.faces)
            else:
                resting = self._resting_vertices
            changes["normals"] = _engine.follow_normals(bare._handle, resting)
        return super().replace(**changes)._following()

    @cached_property
    def _resting_vertices(self) -> bytes:
        return smoothing.resting_vertices(self.vertices, self.normals, self.faces)

    def _following(self, normals_follow: bool = True) -> Self:
        """Mark the normals of a mesh that has just been made as lightpass's own."""
        self._set(_normals_follow=normals_follow)
        return self

    def _arguments(self) -> dict[str, Any]:
        return super()._arguments() | ({"normals": None} if self._averages_normals else {})

    def __reduce__(self) -> tuple[Any, ...]:
        state = {"_normals_follow": self._normals_follow, "_plain_cut": self._plain_cut}
        return *super().__reduce__(), state

    def _split(self, sources: NDArray[Any], faces: ArrayLike | None, **changes: Any) -> Mesh:
        """Return the mesh whose vertices are copies of those at `sources`, with these faces."""
        arrays: dict[str, Any] = {
            name: old.take(sources, axis=0)
            for name in ("vertices", *_ATTRIBUTES)
            if name not in changes and (old := getattr(self, name)) is not None
        }
        arrays["face_colors"] = self.face_colors
        mesh = Mesh(faces=faces, **arrays | changes)
        return mesh._following(self._normals_follow or self._averages_normals)

    def _drawn(self, gamma: bool, reads_tangents: bool, normal_map: Texture | None) -> Geometry:
        mesh = self._with_tangents(normal_map) if reads_tangents else self
        if mesh.face_colors is not None:
            mesh = mesh._colored_at_corners
        return mesh._in_space(gamma)

    def _with_tangents(self, normal_map: Texture | None) -> Mesh:
        uv_set = 0 if normal_map is None else normal_map.uv_set
        if self.tangents is not None or (uvs := (self.uvs, self.uvs2)[uv_set]) is None:
            return self
        matrix = None if normal_map is None else normal_map.transform
        key = uv_set, None if matrix is None else matrix[:, :2].tobytes()
        if (mesh := self._tangent_meshes.get(key)) is None:
            uvs = uvs if matrix is None else dot(matrix[:, :2], uvs[:, None])
            tangents, *split = smoothing.smooth_tangents(
                self.vertices, self.normals, uvs, self.faces
            )
            if len(self._tangent_meshes) >= _MOST_TANGENT_MESHES:
                self._tangent_meshes.clear()
            mesh = self._tangent_meshes[key] = self._split(*split, tangents=tangents)
        return mesh

    @cached_property
    def _tangent_meshes(self) -> dict[tuple[int, bytes | None], Mesh]:
        return {}

    @cached_property
    def _colored_at_corners(self) -> Mesh:
        colors = np.repeat(np.asarray(self.face_colors), 3, axis=0)
        return self._split(self.faces.ravel(), None, colors=colors, face_colors=None)

    def __repr__(self) -> str:
        vertices = plural(len(self.vertices), "vertex", "vertices")
        return f"<Mesh of {vertices} and {plural(len(self.faces), 'triangle')}>"
