"""Mesh renderers as objects."""

import math
from typing import NamedTuple

from ..._base.algebra import dot
from ..._scene.materials import Material, PhongMaterial, StandardMaterial, UnlitMaterial
from ..._scene.mesh import Mesh
from ..._scene.object import Object
from .documents import Fields, file_id, integer
from .hierarchy import Node, Placed
from .materials import Materials
from .meshes import stored_submeshes
from .models import Models
from .primitives import primitive
from .project import Project, identity, is_built_in
from .sprites import sprite_mesh
from .textures import Textures

_CONTRIBUTES_GI = 1
_SHADOWS_ONLY = 3
_UNITYS_OWN_SUFFIXES = (".asset", ".mesh", ".prefab", ".unity")
# Unity's own shaders pass over a mesh's colours, which lightpass's would multiply by.
_WITHOUT_VERTEX_COLORS = (PhongMaterial, StandardMaterial, UnlitMaterial)


class Drawn(NamedTuple):
    item: Object
    node: Node


class Renderers:
    """Objects that share a mesh or a material in Unity share it here."""

    def __init__(
        self, project: Project, models: Models, materials: Materials, textures: Textures
    ) -> None:
        self._project, self._models, self._materials = project, models, materials
        self._textures = textures
        self._submeshes: dict[object, list[Mesh]] = {}
        self._uncolored: dict[int, Mesh] = {}

    def draw(self, components: dict[str, list[Placed]]) -> list[Drawn]:
        """Return an object for each material of each renderer."""
        drawn = []
        for node, fields in components["MeshRenderer"]:
            drawn += self._objects(node, fields, (node.component("MeshFilter") or {}).get("m_Mesh"))
        for node, fields in components["SkinnedMeshRenderer"]:
            self._project.omitted.add("skinning, so skinned meshes are in their bind pose")
            drawn += map(_unscaled, self._objects(node, fields, fields.get("m_Mesh")))
        for node, fields in sorted(components["SpriteRenderer"], key=_sorting_order):
            with self._project.skipping("a sprite"):
                drawn += self._sprite(node, fields)
        return drawn

    def _sprite(self, node: Node, renderer: Fields) -> list[Drawn]:
        reference = renderer.get("m_Sprite") or {}
        if (image := self._textures.image(reference)) is None:
            return []
        path = self._project.locate(reference, "sprite")
        mesh = sprite_mesh(renderer, image, path, self._project)
        material = self._materials.get(renderer["m_Materials"][0], main_texture=reference)
        return [_placed(mesh, material, node, renderer)]

    def _objects(self, node: Node, renderer: Fields, reference: Fields | None) -> list[Drawn]:
        if not reference or not file_id(reference) or not (submeshes := self._meshes(reference)):
            return []
        if integer(renderer, "m_CastShadows", 1) == _SHADOWS_ONLY:
            self._project.omitted.add("objects that only cast shadows")
            return []
        drawn = []
        for k, slot in enumerate(renderer.get("m_Materials") or [None]):
            material = self._materials.get(slot)
            # Materials to spare draw the last submesh again.
            mesh = self._suited(submeshes[min(k, len(submeshes) - 1)], material)
            drawn.append(_placed(mesh, material, node, renderer))
        return drawn

    def _meshes(self, reference: Fields) -> list[Mesh]:
        key = identity(reference)
        if key not in self._submeshes:
            self._submeshes[key] = []
            with self._project.skipping("a mesh"):
                self._submeshes[key] = self._read(reference)
        return self._submeshes[key]

    def _read(self, reference: Fields) -> list[Mesh]:
        if is_built_in(reference):
            return [primitive(file_id(reference))]
        path = self._project.locate(reference, "mesh")
        if path.suffix.lower() not in _UNITYS_OWN_SUFFIXES:
            return self._models.submeshes(path, file_id(reference))
        return stored_submeshes(self._project.document(path, file_id(reference), "Mesh"))

    def _suited(self, mesh: Mesh, material: Material) -> Mesh:
        if mesh.colors is None or not isinstance(material, _WITHOUT_VERTEX_COLORS):
            return mesh
        if id(mesh) not in self._uncolored:
            self._uncolored[id(mesh)] = mesh.replace(colors=None)
        return self._uncolored[id(mesh)]


def _placed(mesh: Mesh, material: Material, node: Node, renderer: Fields) -> Drawn:
    item = Object(
        mesh,
        material,
        node.matrix,
        layer=integer(node.fields, "m_Layer"),
        name=node.name,
        cast_shadows=integer(renderer, "m_CastShadows", 1) != 0,
        receive_shadows=integer(renderer, "m_ReceiveShadows", 1) != 0,
        dynamic=not node.has_static_flag(_CONTRIBUTES_GI),
    )
    return Drawn(item, node)


def _unscaled(skinned: Drawn) -> Drawn:
    """Skinning puts the scale into the vertices, which a shader that moves them can tell."""
    item = skinned.item
    axis = item.transform[:3, 0]
    scale = math.sqrt(dot(axis, axis)) or 1.0
    mesh = item.mesh.replace(vertices=item.mesh.vertices * scale)
    transform = item.transform / (scale, scale, scale, 1)
    return Drawn(item.replace(mesh=mesh, transform=transform), skinned.node)


def _sorting_order(sprite: Placed) -> tuple[int, int]:
    """Of blended surfaces in one plane, the later object is on top."""
    return integer(sprite.fields, "m_SortingLayer"), integer(sprite.fields, "m_SortingOrder")
