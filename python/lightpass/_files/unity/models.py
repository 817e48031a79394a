"""Unity's model importer: the prefab and the meshes that it makes of an FBX or OBJ file."""

import math
from collections import Counter
from pathlib import Path, PureWindowsPath

import numpy as np

from ..._base import extras
from ..._base.algebra import Array, cofactors, dot, map_points, map_vectors, mirrors, unit
from ..._scene.mesh import Mesh
from ..._scene.smoothing import crease_normals
from ..meshes import flipped_v
from .documents import Fields, integer, number
from .meshes import mesh_from_unity
from .model_files import ModelNode, Surface, read_fbx, read_obj
from .parts import Contents, Part
from .project import Project

_NEGATE_X = np.diag([-1.0, 1.0, 1.0, 1.0])  # how the importer makes a model left-handed
_ROOT = "//RootNode"
_CLASS_IDS = {"GameObject": 1, "Transform": 4, "MeshRenderer": 23, "MeshFilter": 33, "Mesh": 43}
_CLASS_IDS |= {"SkinnedMeshRenderer": 137}
_CALCULATE_NORMALS, _EXTERNAL_MATERIALS = 1, 0
# Smoothing angles from which all edges count as soft, and below which all count as hard.
_ALL_SOFT, _ALL_HARD = 90, 10


class Models:
    """Imports each file once."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._imported: dict[Path, _Import | str] = {}

    def contents(self, path: Path) -> Contents:
        return self._import(path).contents

    def submeshes(self, path: Path, id: int) -> list[Mesh]:
        meshes = self._import(path).meshes
        if id not in meshes:
            raise ValueError(f"{path.name} holds no mesh with the id {id}")
        return meshes[id]

    def _import(self, path: Path) -> _Import:
        if path not in self._imported:
            try:
                self._imported[path] = _Import(path, self._project)
            except ValueError as error:
                self._imported[path] = str(error)
        if isinstance(imported := self._imported[path], str):
            raise ValueError(imported)
        return imported


class _Import:
    """Scenes name a model's objects by ids: those that its .meta file lists, or else hashes."""

    def __init__(self, path: Path, project: Project) -> None:
        self._path, self._project = path, project
        self._settings = project.import_settings(path)
        self._listed_ids = _listed_ids(self._settings)
        self._hashed_so_far: Counter[str] = Counter()
        self.contents = Contents()
        self.meshes: dict[int, list[Mesh]] = {}
        options = self._settings.get("meshes") or {}
        self._scale = number(options, "globalScale", 1)
        if path.suffix.lower() == ".obj":
            nodes = read_obj(path, project.request)
        elif path.suffix.lower() == ".fbx":
            nodes = read_fbx(path, bool(integer(options, "useFileScale", 1)))
        else:
            raise ValueError(f"{path.name} is not read; export it as FBX")
        # A lone node at the top of an FBX file becomes the prefab's root.
        is_lone = path.suffix.lower() == ".fbx" and sum(node.parent < 0 for node in nodes) == 1
        self._add_nodes(nodes, merges_root=is_lone and not integer(options, "preserveHierarchy"))

    def _add_nodes(self, nodes: list[ModelNode], merges_root: bool) -> None:
        added: dict[int, tuple[Part, str]] = {}
        if not merges_root:
            added[-1] = self._add(ModelNode(_ROOT, -1), None, ""), ""
        for index, node in enumerate(nodes):
            parent, above = added.get(node.parent, (None, ""))
            route = f"{above}/{node.name}" if parent else ""
            added[index] = self._add(node, parent, route), route

    def _add(self, node: ModelNode, parent: Part | None, route: str) -> Part:
        """Add a GameObject with its components, and return its transform."""
        name, listed_name = (node.name, node.name) if parent else (self._path.stem, _ROOT)
        flags = {"m_IsActive": 1, "m_Layer": 0, "m_StaticEditorFlags": 0, "m_TagString": ""}
        owner = Part("GameObject", {"m_Name": name} | flags)
        transform = Part("Transform", _transform_fields(node.matrix, self._scale), owner, parent)
        parts = [owner, transform]
        if node.submeshes:
            parts += self._drawing_parts(node, owner, listed_name)
        self.contents.parts += parts
        for part in parts:
            kinds = [part.kind, *["SkinnedMeshRenderer"] * (part.kind == "MeshRenderer")]
            for kind in kinds:
                ids = self._part_ids(kind, listed_name, route)
                self.contents.by_id |= dict.fromkeys(ids, part)
        return transform

    def _drawing_parts(self, node: ModelNode, owner: Part, listed_name: str) -> list[Part]:
        ids = self._listed_ids.get(("Mesh", node.name), []) + self._hashes("Mesh", node.name)
        meshes = [self._converted(mesh, node.geometry) for mesh, _ in node.submeshes]
        self.meshes |= dict.fromkeys(ids, meshes)
        shape = {"m_Mesh": {"path": self._path, "fileID": ids[-1]}}
        drawing: Fields = dict.fromkeys(("m_Enabled", "m_CastShadows", "m_ReceiveShadows"), 1)
        drawing["m_Materials"] = [self._material(surface) for _, surface in node.submeshes]
        # The coarser levels of a model are known by their names.
        is_coarse = node.name[:-1].endswith("_LOD") and node.name[-1] in "1234567"
        if ("SkinnedMeshRenderer", listed_name) in self._listed_ids:
            return [Part("SkinnedMeshRenderer", shape | drawing, owner, is_removed=is_coarse)]
        return [
            Part("MeshFilter", shape, owner),
            Part("MeshRenderer", drawing, owner, is_removed=is_coarse),
        ]

    def _part_ids(self, kind: str, name: str, route: str) -> list[int]:
        """Return an object's ids: as listed, as Unity 2019 hashed it, and as later versions do."""
        path = f"{_ROOT}/root{route}" + ("" if kind == "GameObject" else f"/{kind}")
        listed = self._listed_ids.get((kind, name), [])
        return listed + self._hashes(kind, name) + self._hashes(kind, path)

    def _hashes(self, kind: str, name: str) -> list[int]:
        key = f"Type:{kind}->{name}"
        text = f"{key}{self._hashed_so_far[key]}".encode(errors="replace")
        self._hashed_so_far[key] += 1
        return [int.from_bytes(extras.require("xxhash", "unity").xxh64_digest(text), signed=True)]

    def _converted(self, mesh: Mesh, geometry: Array) -> Mesh:
        matrix = geometry * np.diag(_NEGATE_X)[:, None]
        is_mirrored = mirrors(matrix)
        used, faces, normals = self._shading(mesh)
        extra = {"uvs": mesh.uvs, "uvs2": mesh.uvs2}
        arrays = {name: flipped_v(uvs[used]) for name, uvs in extra.items() if uvs is not None}
        if mesh.colors is not None:
            arrays["colors"] = mesh.colors[used] / (255 if mesh.colors.dtype == np.uint8 else 1)
        return mesh_from_unity(
            map_points(matrix, mesh.vertices[used]) * self._scale,
            faces[:, [0, 2, 1]] if is_mirrored else faces,
            map_vectors(cofactors(matrix), normals) * (-1 if is_mirrored else 1),
            **arrays,
        )

    def _shading(self, mesh: Mesh) -> tuple[Array | slice, Array, Array]:
        """Return the vertices to use, the faces on them, and their normals."""
        options = self._settings.get("tangentSpace") or {}
        if (
            integer(options, "normalImportMode") != _CALCULATE_NORMALS
            and not mesh._averages_normals
        ):
            return slice(None), mesh.faces, mesh.normals
        angle = number(options, "normalSmoothAngle", 60)
        groups = (
            None if _ALL_HARD <= angle < _ALL_SOFT else np.full(len(mesh.faces), angle >= _ALL_SOFT)
        )
        normals, fans = crease_normals(mesh.vertices, mesh.faces, groups)
        pairs = mesh.faces.astype(np.int64) << 32 | fans
        corners, faces = np.unique(pairs, return_inverse=True)
        return corners >> 32, faces.reshape(-1, 3), normals[corners & 0xFFFFFFFF]

    def _material(self, surface: Surface) -> Fields:
        """Return a reference to the project's material for a surface, or describe a new one."""
        for remap in self._settings.get("externalObjects") or ():
            if remap["first"].get("name") == surface.name and "Material" in remap["first"]["type"]:
                return dict(remap["second"])
        options = self._settings.get("materials") or {}
        if not integer(options, "importMaterials", integer(options, "materialImportMode", 1)):
            return {"surface": Surface("", (1.0, 1.0, 1.0), "")}
        texture = PureWindowsPath(surface.texture if isinstance(surface.texture, str) else "")
        if (
            integer(options, "materialLocation", _EXTERNAL_MATERIALS if options else 1)
            == _EXTERNAL_MATERIALS
        ):
            for name in filter(
                None, (texture.stem, surface.name, f"{self._path.stem}-{surface.name}")
            ):
                if found := self._project.named(f"{name}.mat", self._path):
                    return found
        return {"surface": surface, "texture": self._project.named(texture.name, self._path)}


def _listed_ids(settings: Fields) -> dict[tuple[str, str], list[int]]:
    """Return the ids in a .meta file, by class and name."""
    entries = [
        (int(id) // 100_000, int(id), name)
        for id, name in (settings.get("fileIDToRecycleName") or {}).items()
    ]
    for entry in settings.get("internalIDToNameTable") or ():
        entries += [(int(kind), int(id), entry["second"]) for kind, id in entry["first"].items()]
    kinds = {id: kind for kind, id in _CLASS_IDS.items()}
    ids: dict[tuple[str, str], list[int]] = {}
    for kind, id, name in entries:
        # Unity once cut meshes at 65,535 vertices. The first piece stands for the whole.
        ids.setdefault((kinds.get(kind, ""), str(name).removesuffix("_MeshPart0")), []).append(id)
    return ids


def _transform_fields(matrix: Array, scale: float) -> Fields:
    """Split a matrix into what Unity's Transform holds, since scenes override single numbers."""
    flipped = matrix * np.diag(_NEGATE_X) * np.diag(_NEGATE_X)[:, None]
    axes = flipped[:3, :3].T
    lengths = np.sqrt(dot(axes, axes))
    if mirrors(flipped):
        lengths = -lengths
    rotation = (unit(axes) * math.copysign(1, lengths[0])).T
    return {
        "m_LocalPosition": dict(zip("xyz", (flipped[:3, 3] * scale).tolist(), strict=True)),
        "m_LocalRotation": dict(zip("xyzw", _quaternion(rotation).tolist(), strict=True)),
        "m_LocalScale": dict(zip("xyz", lengths.tolist(), strict=True)),
    }


def _quaternion(rotation: Array) -> Array:
    """Each row is a multiple of the quaternion. The one with the largest diagonal is safest."""
    (a, b, c), (d, e, f), (g, h, i) = rotation.tolist()
    rows = np.array(
        [
            [1 + a - e - i, b + d, c + g, h - f],
            [b + d, 1 - a + e - i, f + h, c - g],
            [c + g, f + h, 1 - a - e + i, d - b],
            [h - f, c - g, d - b, 1 + a + e + i],
        ]
    )
    quaternion = unit(rows[np.argmax(np.diag(rows))])
    return -quaternion if quaternion[3] < 0 else quaternion
