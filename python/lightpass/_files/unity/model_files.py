"""The nodes of FBX and OBJ files, in the files' own right-handed axes."""

import marshal
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..._base import extras
from ..._base.algebra import Array, compose, unit
from ..._images.texture import Texture
from ..._scene.materials import Material
from ..._scene.mesh import Mesh
from .. import obj
from ..meshes import flipped_v
from ..model import Request

_PIVOT_NODE = "_$AssimpFbx$_"  # Assimp spells each of FBX's pivots and offsets out as a node


class Surface(NamedTuple):
    """A material in a model file. The colour is sRGB, and a texture may be a file's name."""

    name: str
    color: tuple[float, ...]
    texture: str | Texture


@dataclass
class ModelNode:
    """`geometry` moves the node's own meshes but not its children. -1 is no parent."""

    name: str
    parent: int
    matrix: Array = field(default_factory=lambda: np.eye(4))
    geometry: Array = field(default_factory=lambda: np.eye(4))
    submeshes: list[tuple[Mesh, Surface]] = field(default_factory=list)


def read_obj(path: Path, request: Request) -> list[ModelNode]:
    """Unity makes a mesh of each group, and passes over `o`, lines and points."""
    model = obj.read(path, replace(request, split_groups=True))
    groups: dict[str, dict[Surface, list[Mesh]]] = {}
    for item, (group, name) in zip(model.objects, model.sources, strict=True):
        if isinstance(item.mesh, Mesh):
            surfaces = groups.setdefault(group or "default", {})
            surfaces.setdefault(_obj_surface(name, item.material), []).append(item.mesh)
    return [
        ModelNode(group, -1, submeshes=[(_joined(meshes), it) for it, meshes in surfaces.items()])
        for group, surfaces in groups.items()
    ]


def read_fbx(path: Path, uses_file_scale: bool) -> list[ModelNode]:
    extras.require("assimp_py", "unity")
    script = Path(__file__).with_name("assimp_process.py")
    command = [sys.executable, "-P", str(script), str(path), str(int(uses_file_scale))]
    process = subprocess.run(command, capture_output=True, check=False)
    if process.returncode:
        reason = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ValueError(f"{path.name} could not be read: {reason or 'it is damaged'}")
    nodes, meshes, materials = marshal.loads(process.stdout)
    surfaces = [Surface(name, tuple(color), texture) for name, color, texture in materials]
    submeshes = [it["is_triangles"] and (_fbx_mesh(it), surfaces[it["material"]]) for it in meshes]
    return _without_pivot_nodes(nodes, submeshes)


def _without_pivot_nodes(nodes: list[Any], submeshes: list[Any]) -> list[ModelNode]:
    """Fold the pivots away as Unity does, which puts a node's origin at its rotation pivot."""
    upright = np.eye(4)
    upright[:3, :3] = unit(np.array(nodes[0][2])[:3, :3])  # the root turns the up axis to y
    # For each node: the real one above its children, and their matrix, geometry and pivot so far.
    states = [(-1, upright, np.eye(4), np.zeros(3))]
    found: list[ModelNode] = []
    for name, above, rows, mesh_indices in nodes[1:]:
        parent, matrix, geometry, pivot = states[above]
        own, role = np.array(rows), name.partition(_PIVOT_NODE)[2]
        if role.startswith("Geometric"):
            geometry = geometry if role.endswith("Inverse") else compose(geometry, own)
        else:
            matrix = compose(matrix, own)
        if role:
            states.append(
                (parent, matrix, geometry, own[:3, 3] if role == "RotationPivot" else pivot)
            )
            continue
        to_pivot, from_pivot = np.eye(4), np.eye(4)
        to_pivot[:3, 3], from_pivot[:3, 3] = pivot, -pivot
        drawn = [submeshes[k] for k in mesh_indices if submeshes[k]]
        states.append((len(found), from_pivot, np.eye(4), np.zeros(3)))
        found.append(
            ModelNode(name, parent, compose(matrix, to_pivot), compose(from_pivot, geometry), drawn)
        )
    return found


def _fbx_mesh(arrays: dict[str, Any]) -> Mesh:
    vertices = np.frombuffer(arrays["vertices"], np.float32).reshape(-1, 3)

    def rows(data: bytes) -> Array:
        return np.nan_to_num(np.frombuffer(data, np.float32), posinf=0, neginf=0).reshape(
            len(vertices), -1
        )

    uvs = [flipped_v(rows(data)) for data in arrays["uvs"]]
    return Mesh(
        vertices,
        np.frombuffer(arrays["faces"], np.uint32).reshape(-1, 3),
        rows(arrays["normals"]) if arrays["normals"] else None,
        colors=rows(arrays["colors"][0]) if arrays["colors"] else None,
        **dict(zip(("uvs", "uvs2"), uvs, strict=False)),
    )


def _obj_surface(name: str, material: Material) -> Surface:
    return Surface(
        name, tuple(material.color) if name else (1.0, 1.0, 1.0), material.color_map or ""
    )


def _joined(meshes: list[Mesh]) -> Mesh:
    if len(meshes) == 1:
        return meshes[0]
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
    return Mesh(
        np.vstack([mesh.vertices for mesh in meshes]),
        np.vstack([mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)]),
        np.vstack([mesh.normals for mesh in meshes]),
        uvs=np.vstack(
            [np.zeros((len(it.vertices), 2)) if it.uvs is None else it.uvs for it in meshes]
        ),
    )
