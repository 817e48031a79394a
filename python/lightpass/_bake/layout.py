"""Gives each lightmapped object its second UV set and its number of texels."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _engine
from .._base import checks
from .._base.algebra import area_vectors, dot, map_vectors
from .._scene.mesh import Mesh
from .._scene.object import Object
from .atlas import make_atlases

_SCENE_TEXELS = 30_000
# Left to choose, an object gets at least a texel for each face, within these limits.
_LEAST_TEXELS, _MOST_FOR_FACES = 150, 10_000
# Left to choose, a lightmap that is too wide aims again at this share of the limit.
_SHRUNK_SIDE, _MOST_SHRINKS = 0.9, 3


class Layout(NamedTuple):
    mesh: Mesh
    size: tuple[int, int]


class _Shape(NamedTuple):
    """What instances of one mesh at one scale have in common."""

    label: str
    mesh: Mesh
    vertices: NDArray[np.float64]  # at the scale of the world
    area: float
    keeps_uvs: bool


def label(index: int, item: Object) -> str:
    return f"object {index}" + (f" ({item.name!r})" if item.name else "")


def mesh_of(item: Object) -> Mesh:
    """Points and lines get no lightmap, and stop no light."""
    return checks.instance("the mesh of a baked object", item.mesh, Mesh)


def lay_out(objects: dict[int, Object], density: float | None, unwrap: bool) -> dict[int, Layout]:
    """Return a layout for each of the objects that has any area."""
    shapes: dict[object, _Shape] = {}
    keys = {}
    for index, item in objects.items():
        keeps_uvs = not unwrap or any(t.uv_set for t in item.material._textures().values())
        key = keys[index] = (id(item.mesh), _metric(item.transform), keeps_uvs)
        if key not in shapes:
            vertices = map_vectors(item.transform, item.mesh.vertices)
            area = surface_area(vertices, item.mesh.faces)
            shapes[key] = _Shape(label(index, item), mesh_of(item), vertices, area, keeps_uvs)
    total_area = math.fsum(shapes[key].area for key in keys.values())
    texels = {key: _texels(s, density, total_area) for key, s in shapes.items() if s.area > 0}

    shrinks = _MOST_SHRINKS if density is None else 0
    layouts = {
        key: _kept(shapes[key], n, shrinks > 0)
        for key, n in texels.items()
        if shapes[key].keeps_uvs
    }
    new = {key: (shapes[key], n) for key, n in texels.items() if key not in layouts}
    layouts.update(zip(new, _unwrapped(list(new.values()), shrinks), strict=True))
    return {index: layouts[key] for index, key in keys.items() if key in layouts}


def with_uvs2(mesh: Mesh, faces: NDArray[Any], uvs2: NDArray[Any]) -> Mesh:
    """Return the mesh with its vertices split as `faces`, the same triangles, splits them."""
    source = np.zeros(len(uvs2), np.intp)
    source[faces] = mesh.faces
    return mesh._split(source, faces, uvs2=uvs2)


def _metric(transform: NDArray[np.float64]) -> tuple[object, ...]:
    """Return a key that a rotation leaves unchanged, rounding aside."""
    products = map_vectors(transform.T, transform[:3, :3].T)
    scale = float(products.max()) or 1.0
    return f"{scale:.4g}", *np.round(products / scale, 4).ravel().tolist()


def surface_area(vertices: NDArray[np.float64], faces: NDArray[np.int32]) -> float:
    areas = area_vectors(vertices, faces)
    return math.fsum(np.sqrt(dot(areas, areas))) / 2


def _texels(shape: _Shape, density: float | None, total_area: float) -> float:
    """Return how many texels should cover the surface."""
    if density is None:
        least = max(_LEAST_TEXELS, min(len(shape.mesh.faces), _MOST_FOR_FACES))
        return max(_SCENE_TEXELS * shape.area / total_area, least)
    texels = max(shape.area * density * density, 1)
    _check_size(shape, math.sqrt(texels))
    return texels


def _check_size(shape: _Shape, side: float) -> None:
    if side > _engine.MAX_LIGHTMAP_SIZE:
        raise ValueError(
            f"{shape.label} needs a lightmap {side:.0f} texels wide, and the most is "
            f"{_engine.MAX_LIGHTMAP_SIZE}; lower texels_per_unit or split the object"
        )


def _kept(shape: _Shape, texels: float, may_shrink: bool) -> Layout:
    uvs = shape.mesh.uvs2
    if uvs is None:
        raise ValueError(f"{shape.label} has no uvs2, which unwrap=False needs")
    used = surface_area(np.pad(uvs.astype(float), ((0, 0), (0, 1))), shape.mesh.faces)
    if uvs.min() < -1e-4 or uvs.max() > 1 + 1e-4 or used == 0:
        raise ValueError(f"{shape.label} must have uvs2 from 0 to 1 that cover some area")
    side = math.ceil(math.sqrt(texels / used))
    if may_shrink:
        side = min(side, _engine.MAX_LIGHTMAP_SIZE)
    _check_size(shape, side)
    return Layout(shape.mesh, (side, side))


def _unwrapped(requests: list[tuple[_Shape, float]], shrinks: int) -> list[Layout]:
    """A lightmap that comes out too wide is made again with fewer texels, up to `shrinks` times."""
    if not requests:
        return []
    atlases = make_atlases([(shape.mesh, _in_texels(shape, texels)) for shape, texels in requests])
    layouts, smaller = {}, {}
    for k, ((shape, texels), atlas) in enumerate(zip(requests, atlases, strict=True)):
        excess = max(atlas.size) / _engine.MAX_LIGHTMAP_SIZE
        if excess > 1 and shrinks:
            smaller[k] = shape, texels * (_SHRUNK_SIDE / excess) ** 2
        else:
            _check_size(shape, max(atlas.size))
            layouts[k] = Layout(with_uvs2(shape.mesh, atlas.faces, atlas.uvs), atlas.size)
    layouts.update(zip(smaller, _unwrapped(list(smaller.values()), shrinks - 1), strict=True))
    return [layouts[k] for k in range(len(requests))]


def _in_texels(shape: _Shape, texels: float) -> NDArray[np.float64]:
    centered = shape.vertices - shape.vertices[shape.mesh.faces[0, 0]]
    return np.asarray(centered * math.sqrt(texels / shape.area))
