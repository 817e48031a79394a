"""glTF 2.0 and GLB: the scene graph, with its cameras and lights.

The JSON is read directly. The general mesh libraries drop samplers, lights, second UV sets and
texture transforms, and those made for glTF only rename the JSON's keys.
"""

import contextlib
import json
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from .._base.algebra import Array, compose, from_trs, unit, view_matrix
from .._scene.camera import Camera
from .._scene.geometry import Geometry
from .._scene.lights import Lights, directional_light, point_light, spot_light
from .._scene.materials import Material
from .gltf_animation import posed_nodes
from .gltf_document import Document, Json, extension, pick
from .gltf_materials import SPECULAR_GLOSSINESS, TRANSMISSION, read_material
from .gltf_meshes import DRACO, Primitive
from .model import FAULTS, UNLIMITED_RANGE, Model, Request, explain

_EXTENSIONS = {
    DRACO,
    SPECULAR_GLOSSINESS,
    TRANSMISSION,
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",  # only metadata
}
# Even where a file requires such an extension, its shapes can be drawn without.
_CHANGES_ONLY_LOOKS = re.compile("_(animation|lights?|materials|techniques?|texture)_")
# Instancing multiplies, so a small file could ask for any number.
MAX_OBJECTS = 1 << 22
_WIDEST_FOV = 179.9  # that a Camera takes; glTF goes up to 180
_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
_PLAIN = {"pbrMetallicRoughness": {"baseColorFactor": (0.5, 0.5, 0.5), "metallicFactor": 0}}


def read(path: Path, request: Request) -> Model:
    try:
        # Damaged numbers are found, and named, where they are used.
        with np.errstate(all="ignore"):
            return _Reader(Document(path, request)).read()
    except ValueError:
        raise
    except FAULTS as error:
        raise ValueError(f"not valid glTF: {explain(error)}") from error


class _Reader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._model = Model()
        self._nodes = posed_nodes(document, self._model)
        self._materials: dict[int | None, tuple[Material, tuple[int, ...]]] = {}
        self._meshes: dict[tuple[Any, ...], Geometry | None] = {}
        self._skins: dict[int, Array | None] = {}
        self._world: dict[int, Array] = {}
        self._missing: FileNotFoundError | None = None

    def read(self) -> Model:
        root = self._document.root
        lacking = set(root.get("extensionsRequired", ())) - _EXTENSIONS
        if vital := sorted(name for name in lacking if not _CHANGES_ONLY_LOOKS.search(name)):
            raise ValueError(f"it requires the unsupported extension {', '.join(vital)}")
        self._model.omitted |= lacking | set(root.get("extensionsUsed", ())) - _EXTENSIONS
        tops = self._place_nodes()
        if root.get("scenes"):
            tops = self._document.item("scenes", root.get("scene", 0)).get("nodes", [])
            if sum(bool(scene.get("nodes")) for scene in root["scenes"]) > bool(tops):
                self._model.omitted.add("other scenes")
        nodes = self._walk(tops)
        self._check_object_count(self._nodes[index] for index, _, is_visible in nodes if is_visible)
        for index, _, is_visible in nodes:
            self._add_node(self._nodes[index], self._world[index], is_visible)
        if self._missing and not self._model.objects:
            raise self._missing
        return self._model

    def _place_nodes(self) -> list[int]:
        """Give every node its matrix, as joints may lie outside the scene. Return the roots."""
        children = {child for node in self._nodes for child in node.get("children", ())}
        tops = [index for index in range(len(self._nodes)) if index not in children]
        for index, parent, _ in self._walk(tops):
            local = _local_matrix(self._nodes[index])
            self._world[index] = local if parent is None else compose(self._world[parent], local)
        if len(self._world) != len(self._nodes):
            raise ValueError("the nodes must form trees, got a cycle")
        return tops

    def _walk(self, tops: list[int]) -> list[tuple[int, int | None, bool]]:
        """Return (node, parent, whether visible), depth first."""
        found: dict[int, tuple[int, int | None, bool]] = {}
        pending: list[tuple[int, int | None, bool]] = [(top, None, True) for top in reversed(tops)]
        while pending:
            index, parent, is_visible = pending.pop()
            node = self._document.item("nodes", index)
            if index in found:
                raise ValueError(f"the nodes must form trees, but nodes[{index}] is reached twice")
            is_visible &= extension(node, "KHR_node_visibility").get("visible", True)
            found[index] = int(index), parent, is_visible
            pending += [(child, index, is_visible) for child in reversed(node.get("children", ()))]
        return list(found.values())

    def _check_object_count(self, nodes: Iterable[Json]) -> None:
        count = 0
        for node in nodes:
            with contextlib.suppress(*FAULTS):  # a node without a mesh, or one to be named later
                copies = (
                    self._document.item("accessors", k)["count"] for k in _instancing(node).values()
                )
                primitives = self._document.item("meshes", node["mesh"])["primitives"]
                count += len(primitives) * max([1, *copies])
        if count > MAX_OBJECTS:
            raise ValueError(f"a model may have at most {MAX_OBJECTS} objects, got {count}")

    def _add_node(self, node: Json, world: Array, is_visible: bool) -> None:
        model = self._model
        # Animations hide a node by scaling it to nothing, which leaves it no direction.
        if "camera" in node and model.camera is None and np.cross(world[:3, 1], world[:3, 2]).any():
            with model.detail("a camera"):
                source = self._document.item("cameras", node["camera"])
                model.camera, model.aspect = _camera(source, world)
        if is_visible and (reference := extension(node, "KHR_lights_punctual")):
            with model.detail("a light"):
                lights = extension(self._document.root, "KHR_lights_punctual").get("lights", [])
                model.lights.append(_light(pick(lights, reference["light"], "lights"), world))
        if is_visible and "mesh" in node:
            with model.detail("a mesh"):
                self._add_mesh(node, world)

    def _add_mesh(self, node: Json, world: Array) -> None:
        source = self._document.item("meshes", node["mesh"])
        name = str(node.get("name") or source.get("name") or "")
        weights = tuple(node.get("weights") or source.get("weights") or ())
        # A node scaled to nothing is hidden, and must not widen the framing.
        places = [matrix for matrix in self._instances(node, world) if matrix[:3, :3].any()]
        for primitive in source["primitives"]:
            if "POSITION" in primitive["attributes"]:
                material, uv_sets = self._material(primitive.get("material"))
                skin = node.get("skin") if "JOINTS_0" in primitive["attributes"] else None
                if (mesh := self._mesh(primitive, uv_sets, weights, skin)) is not None:
                    # Joints alone place a skinned mesh.
                    for transform in places if skin is None else [None]:
                        self._model.place(mesh, material, transform, name)

    def _mesh(
        self, source: Json, uv_sets: tuple[int, ...], weights: tuple[float, ...], skin: int | None
    ) -> Geometry | None:
        # Primitives that differ only in material share one mesh too.
        key = json.dumps(source | {"material": None}), uv_sets, weights, skin
        if key not in self._meshes:
            self._meshes[key] = None
            joints = None if skin is None else self._joint_matrices(skin)
            with self._model.detail("a mesh"):
                try:
                    primitive = Primitive(self._document, source, self._model)
                except FileNotFoundError as error:
                    self._missing = error
                    raise
                self._meshes[key] = primitive.mesh(uv_sets, weights, joints)
        return self._meshes[key]

    def _material(self, index: int | None) -> tuple[Material, tuple[int, ...]]:
        if index not in self._materials:
            with self._model.detail("a material"):
                source = {} if index is None else self._document.item("materials", index)
                self._materials[index] = read_material(self._document, source, self._model)
        if index not in self._materials:
            self._materials[index] = read_material(self._document, _PLAIN, self._model)
        return self._materials[index]

    def _instances(self, node: Json, world: Array) -> list[Array]:
        parts = {key: self._document.accessor(index) for key, index in _instancing(node).items()}
        return list(compose(world, _local_matrix(parts))) if parts else [world]

    def _joint_matrices(self, index: int) -> Array | None:
        if index not in self._skins:
            self._skins[index] = None
            with self._model.detail("a skin"):
                skin = self._document.item("skins", index)
                joints = np.array([self._world[joint] for joint in skin["joints"]])
                if "inverseBindMatrices" in skin:
                    columns = self._document.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4)
                    joints = compose(joints, columns[: len(joints)].swapaxes(1, 2))
                self._skins[index] = joints
        return self._skins[index]


def _instancing(node: Json) -> dict[str, int]:
    """Return the accessors of the translations, rotations and scales of a node's instances."""
    accessors = extension(node, "EXT_mesh_gpu_instancing").get("attributes", {})
    return {key: accessors[key.upper()] for key in _REST if key.upper() in accessors}


def _local_matrix(node: Json) -> Array:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    return from_trs(*(np.array(node.get(key, rest), float) for key, rest in _REST.items()))


def _camera(source: Json, world: Array) -> tuple[Camera, float | None]:
    """Return a camera, and its aspect ratio if it has one. The node's scale is ignored."""
    view = view_matrix(world[:3, 3], world[:3, 2], world[:3, 1])
    lens = source[source["type"]]
    depths = {"near": lens["znear"], "far": lens.get("zfar", math.inf)}
    if source["type"] == "orthographic":
        return Camera(view, size=2 * abs(lens["ymag"]), **depths), abs(lens["xmag"] / lens["ymag"])
    aspect = float(lens.get("aspectRatio", 0))
    fov = min(math.degrees(lens["yfov"]), _WIDEST_FOV)
    return Camera(view, fov=fov, **depths), aspect if aspect > 0 else None


def _light(source: Json, world: Array) -> Lights:
    # White paint under E lux sends back E / pi, and our diffuse terms leave out that division.
    shared: dict[str, Any] = {
        "color": np.array(source.get("color", (1, 1, 1)), float),
        "intensity": source.get("intensity", 1) / math.pi,
    }
    direction = unit(-world[:3, 2]) if world[:3, 2].any() else np.array([0.0, 0, -1])
    if source["type"] == "directional":
        return directional_light(direction, **shared)
    shared |= {"range": source.get("range") or UNLIMITED_RANGE, "falloff": "inverse_square"}
    if source["type"] == "point":
        return point_light(world[:3, 3], **shared)
    if source["type"] != "spot":
        raise ValueError(f"a light must be directional, point or spot, got {source['type']!r}")
    cone = source.get("spot", {})
    angle = min(2 * math.degrees(cone.get("outerConeAngle", math.pi / 4)), 179)
    inner = min(2 * math.degrees(cone.get("innerConeAngle", 0)), angle)
    return spot_light(world[:3, 3], direction, angle=angle, inner_angle=inner, **shared)
