"""glTF primitives, with their morph targets and skins applied."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._base import extras
from .._base.algebra import Array, cofactors, dot, map_points, map_vectors, mirrors, unit
from .._scene.geometry import Geometry
from .._scene.mesh import Mesh
from .._scene.strokes import path_segments
from .gltf_document import Document, Json, extension, normalized
from .meshes import compact, finite
from .model import Model
from .polygons import sound_corners, strip_triangles
from .strokes import build_strokes

POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, STRIP, FAN = range(7)
DRACO = "KHR_draco_mesh_compression"
_WIDTHS = {"normals": (3,), "tangents": (4,), "uvs": (2,), "uvs2": (2,), "colors": (3, 4)}


class Primitive:
    """A primitive's triangles, lines or points, and the attributes of their vertices."""

    def __init__(self, document: Document, source: Json, model: Model) -> None:
        self._document, self._source, self._model = document, source, model
        self._accessors = source["attributes"]
        self._decoded, indices = _decompress(document, source)
        positions = self._decoded.get("POSITION")
        if positions is None:
            positions = document.accessor(self._accessors["POSITION"])
        self._count = len(positions)
        if indices is None:
            is_indexed = "indices" in source
            indices = document.accessor(source["indices"]) if is_indexed else np.arange(self._count)
        mode = source.get("mode", TRIANGLES)
        mode = TRIANGLES if self._decoded and mode != POINTS else mode
        faces = _faces(indices.ravel().astype(np.intp), mode)
        if len(faces) and not 0 <= faces.min() <= faces.max() < self._count:
            faces = faces[sound_corners(positions, faces, model.omitted).all(axis=1)]
        # Primitives often share one large set of vertices, each using a part.
        self._used, self._faces = compact(faces, self._count)

    def mesh(
        self, uv_sets: Sequence[int], weights: Sequence[float], joints: Array | None
    ) -> Geometry | None:
        """Return the faces, if there are any. `joints` are a skin's (J, 4, 4) matrices."""
        faces, arrays = self._faces, self._shading(uv_sets, weights)
        arrays["vertices"] = self._attribute("POSITION", weights)
        if joints is not None:
            with self._model.detail("a skin"):
                is_mirrored = _skin(arrays, joints, *self._influences())
                faces = np.where(is_mirrored[faces[:, :1]], faces[:, ::-1], faces)
        if faces.shape[1] < 3:
            looks = arrays.get("colors"), arrays.get("normals")
            return build_strokes(arrays["vertices"], faces, self._model.omitted, *looks)
        if not (is_sound := sound_corners(arrays["vertices"], faces, self._model.omitted)).all():
            faces, arrays["vertices"] = faces[is_sound.all(axis=1)], finite(arrays["vertices"])
        if not len(faces):
            return None
        if "normals" not in arrays:  # faces are then flat, so they share no vertices
            return Mesh(**{key: rows.take(faces.ravel(), axis=0) for key, rows in arrays.items()})
        if not (has_normal := dot(arrays["normals"], arrays["normals"]) > 0).all():
            computed = Mesh(arrays["vertices"], faces).normals
            arrays["normals"] = np.where(has_normal[:, None], arrays["normals"], computed)
        return Mesh(faces=faces, **arrays)

    def _shading(self, uv_sets: Sequence[int], weights: Sequence[float]) -> dict[str, Any]:
        """Return what can be read of the attributes that a mesh can do without."""
        names = {"normals": "NORMAL", "tangents": "TANGENT", "colors": "COLOR_0"}
        names |= {key: f"TEXCOORD_{n}" for key, n in zip(("uvs", "uvs2"), uv_sets, strict=False)}
        arrays = {}
        for key, name in names.items():
            if name in self._accessors:
                with self._model.detail(name):
                    if (values := self._attribute(name, weights)).shape[1] not in _WIDTHS[key]:
                        raise ValueError(f"it has {values.shape[1]} components")
                    arrays[key] = finite(values, 1.0 if key == "colors" else 0.0)
        if "tangents" in arrays and not ("normals" in arrays and arrays["tangents"][:, :3].any()):
            del arrays["tangents"]
        return arrays

    def _influences(self) -> tuple[Array, Array]:
        sets = range(sum(name.startswith("JOINTS_") for name in self._accessors))
        bones, shares = (
            np.hstack([self._attribute(f"{kind}_{n}", ()) for n in sets])
            for kind in ("JOINTS", "WEIGHTS")
        )
        return finite(bones).astype(np.intp), finite(shares)

    def _attribute(self, name: str, weights: Sequence[float]) -> Array:
        if (values := self._decoded.get(name)) is None:
            values = self._document.accessor(self._accessors[name], self._count)
        # Integers that are not normalised count as they stand, never as sRGB levels.
        values = values[self._used].astype(np.float32)
        for weight, target in zip(weights, self._source.get("targets", ()), strict=False):
            if weight and name in target:
                with self._model.detail("a morph target"):
                    offsets = self._document.accessor(target[name], self._count)[self._used]
                    values[:, : offsets.shape[1]] += np.float32(weight) * offsets.astype(np.float32)
        return values


def _decompress(document: Document, primitive: Json) -> tuple[dict[str, Array], Array | None]:
    """Return the attributes and faces that Draco holds, unless they are also there uncompressed."""
    positions = document.item("accessors", primitive["attributes"]["POSITION"])
    if not (packed := extension(primitive, DRACO)) or "bufferView" in positions:
        return {}, None
    draco = extras.require("DracoPy", "draco")
    try:
        mesh = draco.decode(bytes(document.view(packed["bufferView"])))
    except (draco.FileTypeException, RuntimeError) as error:
        raise ValueError(f"its Draco data is damaged: {error}") from error
    stored = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
    decoded = {
        name: normalized(stored[number], document.item("accessors", primitive["attributes"][name]))
        for name, number in packed["attributes"].items()
        if name in primitive["attributes"]
    }
    return decoded, np.asarray(mesh.faces) if hasattr(mesh, "faces") else None


def _faces(indices: Array, mode: int) -> Array:
    """Return rows of one, two or three indices."""
    if width := {POINTS: 1, LINES: 2, TRIANGLES: 3}.get(mode):
        return indices[: len(indices) // width * width].reshape(-1, width)
    if mode in (LINE_LOOP, LINE_STRIP):
        return indices[path_segments(len(indices), closed=mode == LINE_LOOP)]
    if mode == STRIP:
        return strip_triangles(indices)
    if mode != FAN:
        raise ValueError(f"its mode must be from {POINTS} to {FAN}, got {mode!r}")
    k = np.arange(max(len(indices) - 2, 0))
    return indices[np.stack([k + 1, k + 2, 0 * k], axis=1)]


def _skin(arrays: dict[str, Array], joints: Array, bones: Array, shares: Array) -> Array:
    """Move the vertices to the pose of the file's nodes. Return which are mirrored."""
    blend = np.zeros((len(bones), 4, 4))
    for bone, share in zip(bones.T, shares.T, strict=True):
        blend += joints[np.where(share != 0, bone, 0)] * share[:, None, None]
    # Quantised weights sum to 1 only roughly. The last entry holds their sum.
    blend /= np.where(blend[:, 3:, 3:] != 0, blend[:, 3:, 3:], 1)
    arrays["vertices"] = map_points(blend, arrays["vertices"])
    is_mirrored = mirrors(blend)
    signs = np.where(is_mirrored, -1, 1)
    if "normals" in arrays:
        arrays["normals"] = unit(map_vectors(cofactors(blend), arrays["normals"])) * signs[:, None]
    if "tangents" in arrays:
        arrays["tangents"][:, :3] = unit(map_vectors(blend, arrays["tangents"][:, :3]))
        arrays["tangents"][:, 3:] *= signs[:, None]
    return is_mirrored
