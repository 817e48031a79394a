"""PLY meshes, lines and point clouds."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .._base.algebra import Array
from .._scene.mesh import Mesh, PlainCut
from .meshes import Attribute, build_mesh, complete_normals, grouped, per_vertex, srgb_bytes
from .model import Model, Request, plain_material
from .ply_elements import Column, is_binary, read_elements
from .polygons import strip_triangles, triangulate
from .strokes import Strokes, build_strokes, lines_of_own_colors, polyline_starts

_RGB = ("red", "green", "blue")
_COLORS = (_RGB, tuple(f"diffuse_{name}" for name in _RGB), ("r", "g", "b"))
_NORMALS = (("nx", "ny", "nz"), ("normal_x", "normal_y", "normal_z"))
_SPLAT_COLOR = ("f_dc_0", "f_dc_1", "f_dc_2")  # a Gaussian splat's constant harmonic, about grey
_CONSTANT_HARMONIC = 0.5 / math.sqrt(math.pi)
_UVS = (("s", "t"), ("u", "v"), ("texture_u", "texture_v"))
_TEXTURE_FILE = re.compile(r"(?i)texturefile\s+(\S.*)")

type _Columns = dict[str, Column]


def read(path: Path, request: Request) -> Model:
    model = Model()
    elements, comments = read_elements(data := path.read_bytes(), model.omitted)
    model.omitted |= {"materials"} if "material" in elements else set()
    if (vertex := elements.get("vertex")) is None:
        return model
    if (points := _table(vertex, ("x", "y", "z"))) is None:
        raise ValueError("vertices need x, y and z")
    face, edge = elements.get("face") or _strips(elements), elements.get("edge")
    if face is not None:
        images = [match[1].strip() for match in map(_TEXTURE_FILE.match, comments) if match]
        for mesh, number in _meshes(points, vertex, face, len(images), is_binary(data), model):
            material = plain_material(mesh)
            if 0 <= number < len(images):
                with model.detail("a texture"):
                    name = images[int(number)]
                    image = request.image(request.root.find(name, path.parent, "texture"), name)
                    material = material.replace(color=1, color_map=image)
            model.place(mesh, material, None, path.stem)
    if edge is not None:
        with model.detail("lines"):
            model.place_plainly(_lines(points, vertex, edge, model), path.stem)
    elif face is None:
        cloud = build_strokes(
            points, None, model.omitted, _colors(vertex), _table(vertex, *_NORMALS)
        )
        model.place_plainly(cloud, path.stem)
    return model


def _lines(points: Array, vertex: _Columns, edge: _Columns, model: Model) -> Strokes | None:
    if (pairs := _table(edge, ("vertex1", "vertex2"))) is not None:
        ends = _whole(pairs)
    else:
        corners, sizes = _indices(edge)
        ends = corners[polyline_starts(sizes)[:, None] + (0, 1)]
    if pairs is not None and (colors := _colors(edge)) is not None:
        return lines_of_own_colors(points, ends, model.omitted, colors)
    return build_strokes(points, ends, model.omitted, _colors(vertex))


def _meshes(
    points: Array, vertex: _Columns, face: _Columns, image_count: int, binary: bool, model: Model
) -> Iterator[tuple[Mesh, float]]:
    """Give a mesh for each texture, with that texture's number."""
    corners, sizes = _indices(face)
    triangles, polygon, recut = triangulate(points, corners, sizes, model.omitted)
    if not len(faces := corners[triangles]):
        return

    normals = complete_normals(points, faces, per_vertex(_table(vertex, *_NORMALS), faces))
    uvs = _face_uvs(face, sizes, triangles) or per_vertex(_table(vertex, *_UVS), faces)
    colors, face_colors = _colors(vertex), _colors(face)
    # Scanning tools write face colours beside vertex colours, with nothing in one of the two.
    if face_colors is not None and (colors is None or (colors == colors[0]).all()):
        colors, face_colors = None, face_colors[polygon]
    else:
        face_colors = None
    attributes = {"normals": normals, "uvs": uvs, "colors": per_vertex(colors, faces)}

    numbers = _table(face, ("texnumber",)) if image_count > 1 else None
    for number, chosen in grouped(np.zeros(len(faces)) if numbers is None else numbers[polygon, 0]):
        mesh = build_mesh(points, faces, chosen, face_colors, recut, **attributes)
        if binary and np.ptp(sizes) and len(mesh.faces) == (sizes - 2).clip(0).sum():
            mesh._set(_plain_cut=_mixed_cut(mesh.faces, triangles, polygon, sizes))
        yield mesh, number


def _mixed_cut(faces: Array, triangles: Array, polygon: Array, sizes: Array) -> PlainCut:
    """Return how a bake of format 1 has binary polygons of mixed sizes.

    Quads are cut along their other diagonal. Of a larger polygon it has only some one triangle.
    """
    is_quad, plain = sizes == 4, faces.copy()
    vertex_of = np.zeros(sizes.sum(), faces.dtype)
    vertex_of[triangles] = faces
    quad_corners = (np.cumsum(sizes)[is_quad, None] - 4) + [0, 1, 3, 2, 3, 1]
    plain[is_quad[polygon]] = vertex_of[quad_corners].reshape(-1, 3)
    is_same_triangle = (sizes[polygon] > 4) & (np.diff(polygon, prepend=-1) == 0)
    first_corners = 3 * np.cumsum(~is_same_triangle) - 3
    return PlainCut(plain, first_corners[:, None] + (sizes[polygon, None] <= 4) * np.arange(3))


def _indices(face: _Columns) -> tuple[Array, Array]:
    """Return the vertex indices of all polygons end to end, and the size of each polygon."""
    values, sizes = face.get("vertex_indices") or face.get("vertex_index") or (np.empty(0), None)
    if sizes is None:
        raise ValueError("faces need a list of vertex_indices")
    return _whole(values), sizes


def _whole(indices: Array) -> Array:
    if indices.dtype.kind == "f":
        indices = np.where(np.abs(indices) < 2**31, indices, -1)
    return indices.astype(np.intp)


def _strips(elements: dict[str, _Columns]) -> _Columns | None:
    if "tristrips" not in elements:
        return None
    indices, sizes = _indices(elements["tristrips"])
    faces = strip_triangles(np.insert(indices, np.cumsum(sizes), -1))
    return {"vertex_indices": Column(faces.ravel(), np.full(len(faces), 3))}


def _face_uvs(face: _Columns, sizes: Array, triangles: Array) -> Attribute | None:
    """Return the UVs that faces list for their corners. A face may list none."""
    values, counts = face.get("texcoord", (np.empty(0), None))
    if counts is None or not (has_uvs := counts == 2 * sizes).any():
        return None
    uvs = np.zeros((sizes.sum(), 2))
    uvs[has_uvs.repeat(sizes)] = values[has_uvs.repeat(counts)].reshape(-1, 2)
    return Attribute(uvs, triangles)


def _colors(columns: _Columns) -> Array | None:
    """Return sRGB bytes. Alpha is scaled apart, since its type may differ from the colour's."""
    rgb, alpha = _table(columns, *_COLORS), _table(columns, ("alpha",))
    if rgb is None and (harmonics := _table(columns, _SPLAT_COLOR)) is not None:
        rgb = np.clip(0.5 + _CONSTANT_HARMONIC * harmonics, 0, 1)
    if rgb is None:
        return None
    if rgb.dtype == np.uint16 and rgb.max(initial=0) < 256:  # as in many scans that come from LAS
        rgb = rgb.astype(np.uint8)
    return np.hstack([srgb_bytes(part) for part in (rgb, alpha) if part is not None])


def _table(columns: _Columns, *spellings: tuple[str, ...]) -> Array | None:
    """Return the properties of the first spelling that is there in full, side by side."""
    for names in spellings:
        if all(name in columns and columns[name].sizes is None for name in names):
            return np.column_stack([columns[name].values for name in names])
    return None
