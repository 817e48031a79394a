"""Meshes in Unity's own conventions, and those that it stores in scenes and .asset files."""

import numpy as np

from ..._base.algebra import Array
from ..._scene.mesh import Mesh
from ..meshes import check_indices, compact, flipped_v
from .documents import Fields, integer
from .hierarchy import NEGATE_Z

# The order of the vertex channels changed in Unity 2018, and the codes of their formats in 2019.
_CHANNELS = ("vertices", "normals", "tangents", "colors", "uvs", "uvs2")
_OLD_CHANNELS = ("vertices", "normals", "colors", "uvs", "uvs2")
_OLD_CHANNEL_COUNT = 8
_FORMATS = ("<f4", "<f2", "u1", "i1", "<u2", "<i2", "u1", "i1", "<u2", "<i2", "<u4", "<i4")
_OLD_FORMATS = (*_FORMATS[:2], "u1", *_FORMATS[2:])  # with one more, for colours
_STREAM_ALIGNMENT = 16
_TRIANGLES, _QUADS = 0, 2


def mesh_from_unity(
    vertices: Array,
    faces: Array,
    normals: Array | None = None,
    *,
    uvs: Array | None = None,
    uvs2: Array | None = None,
    colors: Array | None = None,
) -> Mesh:
    """Take left-handed axes, clockwise fronts and v pointing up. Missing UVs are 0, as in Unity."""
    uvs = np.zeros((len(vertices), 2)) if uvs is None else uvs
    return Mesh(
        vertices[:, :3] * NEGATE_Z,
        faces[:, [0, 2, 1]],
        None if normals is None else np.nan_to_num(normals[:, :3]) * NEGATE_Z,
        uvs=_turned_over(uvs),
        uvs2=None if uvs2 is None else _turned_over(uvs2),
        colors=colors,
    )


def stored_submeshes(fields: Fields) -> list[Mesh]:
    if integer(fields, "m_MeshCompression"):
        raise ValueError("it is stored with Mesh Compression")
    channels = _vertex_channels(fields["m_VertexData"], integer(fields, "serializedVersion") < 10)
    channels.pop("tangents", None)
    if "vertices" not in channels:
        return []
    index_type = "<u4" if integer(fields, "m_IndexFormat") else "<u2"
    indices, count = bytes.fromhex(fields["m_IndexBuffer"] or ""), len(channels["vertices"])
    meshes = []
    for part in fields["m_SubMeshes"]:
        corners = np.frombuffer(
            indices, index_type, integer(part, "indexCount"), integer(part, "firstByte")
        )
        faces = _faces(corners.astype(np.int64) + integer(part, "baseVertex"), part)
        check_indices("vertex", faces, count)
        used, own = compact(faces, count)
        meshes.append(
            mesh_from_unity(faces=own, **{name: it[used] for name, it in channels.items()})
        )
    return meshes


def _turned_over(uvs: Array) -> Array:
    return flipped_v(np.nan_to_num(uvs, posinf=0, neginf=0))


def _faces(corners: Array, submesh: Fields) -> Array:
    topology = integer(submesh, "topology")
    if topology == _QUADS:
        return corners.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    if topology != _TRIANGLES:
        raise ValueError("it is made of lines or points")
    return corners.reshape(-1, 3)


def _vertex_channels(layout: Fields, has_old_formats: bool) -> dict[str, Array]:
    """Streams follow each other, and each interleaves some of the channels."""
    data, count = bytes.fromhex(layout["_typelessdata"] or ""), integer(layout, "m_VertexCount")
    names = _CHANNELS if len(layout["m_Channels"]) > _OLD_CHANNEL_COUNT else _OLD_CHANNELS
    streams: dict[int, list[tuple[int, int, int, np.dtype]]] = {}
    for k, channel in enumerate(layout["m_Channels"]):
        if width := integer(channel, "dimension") & 0xF:
            dtype = np.dtype(
                (_OLD_FORMATS if has_old_formats else _FORMATS)[integer(channel, "format")]
            )
            entry = k, integer(channel, "offset"), width, dtype
            streams.setdefault(integer(channel, "stream"), []).append(entry)
    channels, start = {}, 0
    for _, entries in sorted(streams.items()):
        stride = max(offset + width * dtype.itemsize for _, offset, width, dtype in entries)
        rows = np.frombuffer(data, np.uint8, count * stride, start).reshape(count, stride)
        for k, offset, width, dtype in (entry for entry in entries if entry[0] < len(names)):
            values = rows[:, offset : offset + width * dtype.itemsize].copy().view(dtype)
            channels[names[k]] = values / (1.0 if dtype.kind == "f" else np.iinfo(dtype).max)
        start += -(-count * stride // _STREAM_ALIGNMENT) * _STREAM_ALIGNMENT
    return channels
