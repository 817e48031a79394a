"""trimesh's meshes, point clouds, paths and scenes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import trimesh
from trimesh.visual.color import to_rgba
from trimesh.visual.material import MultiMaterial, PBRMaterial, empty_material

from .._base.algebra import Array, compose, view_matrix
from .._images.texture import Texture
from .._scene.camera import Camera
from .._scene.geometry import Geometry
from .._scene.materials import Material, StandardMaterial
from .._scene.mesh import Mesh
from .gltf_materials import ALPHA_MODES
from .meshes import Attribute, build_mesh, complete_normals, grouped, per_vertex
from .model import Model, plain_material
from .polygons import sound_corners
from .strokes import Strokes, build_strokes, polyline_starts

_WHITE = (255, 255, 255, 255)
_PBR_MAPS = {
    "color_map": "baseColorTexture",
    "emission_map": "emissiveTexture",
    "normal_map": "normalTexture",
    "occlusion_map": "occlusionTexture",
    "metallic_roughness_map": "metallicRoughnessTexture",
}


def convert(source: Any) -> Model:
    model = Model()
    textures: dict[int, Texture] = {}
    if not isinstance(source, trimesh.Scene):
        for mesh, material in _parts(source, textures, model):
            model.place(mesh, material, None, str(source.metadata.get("name", "")))
        return model

    surfaces = {name: _parts(it, textures, model) for name, it in source.geometry.items()}
    forest = source.graph.transforms
    for node, data in forest.node_data.items():
        for mesh, material in surfaces.get(data.get("geometry"), ()):
            model.place(mesh, material, _world_matrix(forest, node), str(node))
    if source.has_camera:
        pose = _world_matrix(forest, source.camera.name)
        view = view_matrix(pose[:3, 3], pose[:3, 2], pose[:3, 1])
        near = source.camera.z_near
        is_default = near == 0.01  # of trimesh, whatever the model's size
        model.camera = Camera(view, fov=source.camera.fov[1], near=0 if is_default else near)
        model.aspect = source.camera.resolution[0] / source.camera.resolution[1]
    return model


def _world_matrix(forest: Any, node: Any) -> Array:
    """Compose the path to the root here, since trimesh would do so through BLAS."""
    matrix = np.eye(4)
    for _ in forest.parents:
        if (parent := forest.parents.get(node)) is None:
            break
        matrix = compose(forest.edge_data[parent, node].get("matrix", np.eye(4)), matrix)
        node = parent
    return matrix


def _parts(
    source: Any, textures: dict[int, Texture], model: Model
) -> list[tuple[Geometry, Material]]:
    if isinstance(source, trimesh.Trimesh):
        return list(_surfaces(source, textures, model))
    strokes = None
    if isinstance(source, trimesh.PointCloud):
        colors = np.asarray(source.colors) if len(source.colors) else None
        strokes = build_strokes(np.asarray(source.vertices), None, model.omitted, colors)
    elif isinstance(source, trimesh.path.path.Path):
        strokes = _path_lines(source, model)
    else:
        model.omitted.add(f"{type(source).__name__} geometry")
    return [] if strokes is None else [(strokes, plain_material(strokes))]


def _path_lines(path: Any, model: Model) -> Strokes | None:
    """Arcs and splines are cut into segments. A flat path lies at z = 0."""
    curves = [entity.discrete(path.vertices) for entity in path.entities]
    if not (sizes := np.array([len(curve) for curve in curves], int)).any():
        return None
    vertices = np.concatenate([curve for curve in curves if len(curve)])
    vertices = np.pad(vertices, ((0, 0), (0, 3 - vertices.shape[1])))
    given = [entity.color for entity in path.entities]
    colors = None
    if any(color is not None for color in given):
        colors = np.array([to_rgba(_WHITE if it is None else it) for it in given]).repeat(sizes, 0)
    return build_strokes(vertices, polyline_starts(sizes)[:, None] + (0, 1), model.omitted, colors)


def _surfaces(
    source: Any, textures: dict[int, Texture], model: Model
) -> Iterator[tuple[Mesh, Material]]:
    """Give one mesh for each material that a face has."""
    visual, vertices, faces = source.visual, np.asarray(source.vertices), np.asarray(source.faces)
    if not len(faces) or not len(
        kept := np.flatnonzero(sound_corners(vertices, faces, model.omitted).all(axis=1))
    ):
        return
    faces = faces[kept]
    # Asking for normals would make trimesh smooth every edge. Its own exporters test this too.
    given = per_vertex(source.vertex_normals if "vertex_normals" in source._cache else None, faces)
    attributes = {
        "normals": complete_normals(vertices, faces, given),
        "uvs": per_vertex(getattr(visual, "uv", None), faces),
        "colors": _colors(visual, faces),
    }
    face_colors = np.asarray(visual.face_colors)[kept] if visual.kind == "face" else None
    materials, numbers = [getattr(visual, "material", None)], np.zeros(len(faces), int)
    if isinstance(materials[0], MultiMaterial):
        materials = materials[0].materials
        numbers = (
            numbers if visual.face_materials is None else np.asarray(visual.face_materials)[kept]
        )
    for number, chosen in grouped(numbers):
        mesh = build_mesh(vertices, faces, chosen, face_colors, None, **attributes)
        material = plain_material(mesh)
        with model.detail("a material"):
            if materials[number] is not None and not _is_placeholder(materials[number]):
                material = _material(materials[number], textures)
        yield mesh, material


def _colors(visual: Any, faces: Array) -> Attribute | None:
    if visual.kind == "vertex":
        return per_vertex(visual.vertex_colors, faces)
    # Beside a material, these are a glTF file's own numbers, which are linear.
    if (values := getattr(visual, "vertex_attributes", {}).get("color")) is None:
        return None
    return Attribute(
        values / (np.iinfo(values.dtype).max if values.dtype.kind == "u" else 1), faces
    )


def _is_placeholder(material: Any) -> bool:
    """trimesh gives a tiny dark image to a mesh with UVs and no material."""
    image: Any = getattr(material, "image", None)
    blank = empty_material().image
    return getattr(image, "size", None) == blank.size and np.array_equal(image, blank)


def _material(source: Any, textures: dict[int, Texture]) -> Material:
    def texture(image: Any) -> Texture | None:
        if image is not None and id(image) not in textures:
            textures[id(image)] = Texture(image)
        return textures.get(id(image))

    def given(name: str, default: Any) -> Any:
        value = getattr(source, name, None)
        return default if value is None else value

    # trimesh keeps colour factors as bytes, but they are linear.
    if not isinstance(source, PBRMaterial):
        image = given("image", None)
        # It also fills in a dark grey where no colour was given, which would dim a texture.
        is_unset = image is not None and np.array_equal(
            source.main_color, trimesh.visual.DEFAULT_COLOR
        )
        color = 1.0 if is_unset else np.asarray(source.main_color) / 255
        return StandardMaterial(color, color_map=texture(image), smoothness=0.35, double_sided=True)
    maps: dict[str, Any] = {
        slot: texture(getattr(source, name)) for slot, name in _PBR_MAPS.items()
    }
    return StandardMaterial(
        np.asarray(given("baseColorFactor", 255)) / 255,
        metallic=given("metallicFactor", 1.0),
        smoothness=1 - given("roughnessFactor", 1.0),
        emission=given("emissiveFactor", 0.0),
        alpha_mode=ALPHA_MODES[given("alphaMode", "OPAQUE")],
        alpha_cutoff=given("alphaCutoff", 0.5),
        double_sided=bool(source.doubleSided),
        **maps,
    )
