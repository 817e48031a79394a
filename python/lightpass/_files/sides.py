"""Make the side of a face that is seen the side that is lit.

Exporters write each face twice, back to back, or give normals that oppose the winding.
"""

from collections import defaultdict
from typing import Any

import numpy as np

from .._base.algebra import Array, area_vectors, dot, unit
from .._scene import twins
from .._scene.materials import Material
from .._scene.mesh import Mesh, PlainCut
from .._scene.object import Object
from .meshes import compact

# Normals that lie along their face, as on blades of grass, oppose nothing.
_OPPOSING_COSINE = -0.01
# A one-sided mesh is mended only as a whole, since foliage bends its normals on purpose.
_NEARLY_ALL = 0.95
_MOST_SAMPLED_FACES = 256

type _Surface = tuple[Mesh, Material]


def settle_sides(objects: list[Object]) -> list[Object]:
    """Return the objects, each with the same faces first and in the same order."""
    # Twins are sought among the objects that share their coordinates, once for all instances.
    places = defaultdict(list)
    for index, item in enumerate(objects):
        if isinstance(item.mesh, Mesh):
            places[item.transform.tobytes()].append((index, item.mesh))
    known: dict[tuple[Any, ...], list[tuple[Mesh, bool]]] = {}
    settled = list(objects)
    for members in places.values():
        surfaces = [(mesh, objects[k].material) for k, mesh in members]
        key = tuple(
            (id(mesh), m.double_sided, m.blend_mode, not m._textures()) for mesh, m in surfaces
        )
        if key not in known:
            known[key] = [*map(_settled, surfaces, _contested_faces(surfaces), strict=True)]
        for (k, _), (mesh, double_sided) in zip(members, known[key], strict=True):
            item = objects[k]
            if double_sided != item.material.double_sided:
                item = item.replace(material=item.material.replace(double_sided=double_sided))
            settled[k] = item if mesh is item.mesh else item.replace(mesh=mesh)
    return settled


def _contested_faces(surfaces: list[_Surface]) -> list[Array | None]:
    """Return which faces have twins, for each surface whose backs would show in their place."""
    is_alone = len(surfaces) == 1 and _is_uniform(*surfaces[0])
    if is_alone or not any(material.double_sided for _, material in surfaces):
        return [None] * len(surfaces)
    meshes = [mesh for mesh, _ in surfaces]
    offsets = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
    fronts, backs = twins.face_keys(
        np.concatenate([mesh.vertices for mesh in meshes]),
        np.concatenate([mesh.faces + start for mesh, start in zip(meshes, offsets, strict=False)]),
    )
    ends = np.cumsum([len(mesh.faces) for mesh in meshes])[:-1]
    parts = (np.split(column, ends) for column in (twins.matched(fronts, backs), fronts, backs))
    return [
        has_twin if _shows_wrong_backs(mesh, material, has_twin, front, back) else None
        for (mesh, material), has_twin, front, back in zip(surfaces, *parts, strict=True)
    ]


def _shows_wrong_backs(
    mesh: Mesh, material: Material, has_twin: Array, fronts: Array, backs: Array
) -> bool:
    if not (material.double_sided and has_twin.any()):
        return False
    if has_twin.all():
        return True
    has_own_twin = twins.matched(fronts, backs)
    # Solids that only touch hide their backs, and those of their twins, inside them.
    if (has_twin & ~has_own_twin).any() and not _is_solid(mesh, fronts, backs):
        return True
    if not has_own_twin.any() or _is_uniform(mesh, material):
        return False
    if mesh.face_colors is not None or material.blend_mode in ("fade", "premultiplied"):
        return True
    looks = [rows for rows in (mesh.vertices, mesh.uvs, mesh.colors) if rows is not None]
    return bool((has_own_twin & ~twins.have_twins(np.hstack(looks), mesh.faces)).any())


def _is_uniform(mesh: Mesh, material: Material) -> bool:
    """Say whether a face would look like its twin, and like both of them together."""
    has_colors = mesh.colors is not None or mesh.face_colors is not None
    return not (has_colors or material._textures() or material.blend_mode != "opaque")


def _is_solid(mesh: Mesh, fronts: Array, backs: Array) -> bool:
    """Say whether every edge is also there reversed, and the faces look outward."""
    arms = mesh.vertices[mesh.faces[:, 0]] - mesh.vertices[0]
    volume = dot(area_vectors(mesh.vertices, mesh.faces), arms).sum()
    return bool(fronts.sum() == backs.sum() and volume > 0)


def _settled(surface: _Surface, has_twin: Array | None) -> tuple[Mesh, bool]:
    """Return the mesh to draw, and whether its backs show."""
    mesh, material = surface
    if not material.double_sided:
        # The winding alone says what shows: an outline may be a hull that is inside out.
        sample = mesh.faces[:: 1 + len(mesh.faces) // _MOST_SAMPLED_FACES]
        if _opposed(mesh, sample).mean() > _NEARLY_ALL:
            mesh = _redrawn(mesh, np.arange(len(mesh.faces)), False, True)
        return mesh, False
    opposed = _opposed(mesh, mesh.faces)
    if has_twin is None:
        if opposed.any():
            mesh = _redrawn(mesh, np.arange(len(opposed)), opposed, False)
        return mesh, True
    # Each twin shows only its front, so a face without one is given one.
    lone = np.flatnonzero(~has_twin)
    if len(lone) or opposed.any():
        faces = np.concatenate([np.arange(len(has_twin)), lone])
        is_added = np.arange(len(faces)) >= len(has_twin)
        mesh = _redrawn(mesh, faces, is_added, opposed[faces] ^ is_added)
    return mesh, False


def _opposed(mesh: Mesh, faces: Array) -> Array:
    if mesh._averages_normals or mesh._normals_follow:
        return np.zeros(len(faces), bool)
    a, b, c = mesh.normals.take(faces.T, axis=0)
    return dot(unit(area_vectors(mesh.vertices, faces)), a + b + c) < 3 * _OPPOSING_COSINE


def _redrawn(mesh: Mesh, chosen: Array, is_reversed: Any, is_negated: Any) -> Mesh:
    """Return the chosen faces, some of them wound the other way and some with negated normals."""
    count = len(mesh.vertices)
    plain = mesh._plain_cut or PlainCut(mesh.faces, np.arange(mesh.faces.size).reshape(-1, 3))
    rows = np.stack([mesh.faces, *plain])[:, chosen]
    rows = np.where(np.reshape(is_reversed, (-1, 1)), rows[..., ::-1], rows)
    both_cuts = rows[:2] + count * np.reshape(is_negated, (-1, 1))
    used, renumbered = compact(both_cuts.reshape(-1, 3), 2 * count)
    faces, plain_faces = np.split(renumbered, 2)
    negated, sources = np.divmod(np.arange(2 * count)[used], count)
    signs = 1 - 2 * negated[:, None]
    changes = {"normals": mesh.normals[sources] * signs}
    if mesh.tangents is not None:  # the handedness changes, so that the bitangent stays
        changes["tangents"] = mesh.tangents[sources] * np.where([0, 0, 0, 1], signs, 1)
    if mesh.face_colors is not None:
        changes["face_colors"] = mesh.face_colors[chosen]
    redrawn = mesh._split(sources, faces, **changes)
    redrawn._set(_plain_cut=PlainCut(plain_faces.astype(np.int32), rows[2].copy()))
    return redrawn
