"""Records where the static objects were when they were baked, and checks a scene against that."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.algebra import map_points
from .._scene.mesh import Mesh
from .._scene.object import Object
from .layout import label, mesh_of, with_uvs2

type Arrays = Mapping[str, NDArray[Any]]

_DYNAMIC = -1  # in place of a mesh's number
# Of an object's size: far below a texel, and far above what another machine's rounding moves.
_TOLERANCE = 1e-4
_FORMAT_1_LANDMARKS = 64


def geometry_arrays(objects: Sequence[Object]) -> dict[str, Any]:
    """Instances share one copy of their mesh."""
    arrays: dict[str, Any] = {}
    numbers: dict[int, int] = {}
    for mesh in (item.mesh for item in objects if _is_static(item)):
        k = numbers.setdefault(id(mesh), len(numbers))
        arrays |= {f"mesh/{k}/vertices": mesh.vertices, f"mesh/{k}/faces": mesh.faces}
    meshes = [numbers[id(item.mesh)] if _is_static(item) else _DYNAMIC for item in objects]
    transforms = np.reshape([item.transform for item in objects], (-1, 4, 4))
    return arrays | {"object_meshes": np.array(meshes, np.int64), "object_transforms": transforms}


def checked_object(arrays: Arrays, index: int, item: Object) -> Object:
    """Return the object, `dynamic` or not as in the bake. Raise if the bake saw another shape."""
    if "object_meshes" not in arrays:
        return item
    is_dynamic = bool(arrays["object_meshes"][index] == _DYNAMIC)
    if not (is_dynamic or _has_its_triangles(arrays, index, item)):
        item = _plainly_cut(item)  # the bake may have come from format 1
        if not _has_its_triangles(arrays, index, item):
            raise _changed(index, item)
    return item if item.dynamic == is_dynamic else item.replace(dynamic=is_dynamic)


def unwrapped_mesh(arrays: Arrays, index: int, item: Object) -> Mesh:
    """Return the mesh of a checked object, with the `uvs2` of its stored lightmap."""
    faces, uvs2 = (arrays[f"lightmap/{index}/{name}"] for name in ("faces", "uvs2"))
    if "object_meshes" in arrays:
        return with_uvs2(mesh_of(item), faces, uvs2)

    # Format 1 holds the faces as a model's file has them, and the places of only some corners.
    plain, mesh = mesh_of(item)._plain_cut, mesh_of(_plainly_cut(item))
    corners = np.arange(mesh.faces.size).reshape(-1, 3) if plain is None else plain.corners
    count = 3 * (corners.max(initial=-1) // 3 + 1)
    is_known, vertex_at = corners[:, 0] != corners[:, 1], np.full(count, -1)
    vertex_at[corners[is_known]] = mesh.faces[is_known]
    marked = vertex_at[:: count // _FORMAT_1_LANDMARKS + 1]
    now = map_points(item.transform, mesh.vertices)
    landmarks, is_marked = arrays[f"lightmap/{index}/landmarks"], marked >= 0
    places = now[marked][is_marked]
    if faces.size != count or not _same_place(landmarks[is_marked], places, now):
        raise _changed(index, item)
    # A face and its reversed copy share their texels, but not their vertices.
    pairs = faces.take(corners).astype(np.int64) * len(now) + mesh.faces
    pairs, split = np.unique(pairs, return_inverse=True)
    return with_uvs2(mesh, split.reshape(-1, 3), uvs2[pairs // len(now)])


def _plainly_cut(item: Object) -> Object:
    if not isinstance(item.mesh, Mesh) or (plain := item.mesh._plain_cut) is None:
        return item
    return item.replace(mesh=item.mesh._split(np.arange(len(item.mesh.vertices)), plain.faces))


def _changed(index: int, item: Object) -> ValueError:
    return ValueError(f"{label(index, item)} has moved or changed shape since it was baked")


def _is_static(item: Object) -> bool:
    return not item.dynamic or item.lightmap is not None


def _has_its_triangles(arrays: Arrays, index: int, item: Object) -> bool:
    """Unwrapping splits vertices, so the two meshes are compared corner by corner."""
    prefix = f"mesh/{arrays['object_meshes'][index]}/"
    faces = arrays[prefix + "faces"]
    before = map_points(arrays["object_transforms"][index], arrays[prefix + "vertices"])
    now = map_points(item.transform, item.mesh.vertices)
    return faces.shape == item.mesh.faces.shape and all(
        _same_place(before[old], now[new], before)
        for old, new in zip(faces.T, item.mesh.faces.T, strict=True)
    )


def _same_place(a: NDArray[Any], b: NDArray[Any], whole_object: NDArray[Any]) -> bool:
    return not a.size or np.allclose(a, b, 1e-12, _TOLERANCE * np.ptp(whole_object, axis=0).max())
