"""The container of a glTF 2.0 model: its JSON, buffers, accessors and images."""

import contextlib
import json
import re
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from .. import _engine
from .._base import checks
from .._base.algebra import Array
from .._images.texture import Texture
from .model import Request

type Json = dict[str, Any]

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def extension(owner: Json, name: str) -> Json:
    """Return an object's extension, empty if it has none."""
    found: Json = owner.get("extensions", {}).get(name, {})
    return found


def pick(items: list[Any], index: Any, what: str) -> Any:
    # JSON has one type of number, so 2.0 is an index too.
    if not isinstance(index, int | float) or not 0 <= index < len(items) or index % 1:
        raise ValueError(f"{what}[{index!r}] does not exist; there are {len(items)}")
    return items[int(index)]


class Document:
    """A .gltf or .glb file. Buffers and images are read when first used."""

    def __init__(self, path: Path, request: Request) -> None:
        self.request, self._folder = request, path.parent
        self._contents: dict[str | Path, bytes] = {}
        self._accessors: dict[int, Array] = {}
        self._images: dict[int, Texture] = {}
        data = path.read_bytes()
        self._length = len(data)
        text, self._binary = _split_glb(data) if data.startswith(b"glTF") else (data, None)
        try:
            self.root: Json = json.loads(text)
        except ValueError as error:
            raise ValueError(f"truncated or not glTF: {error}") from error
        version = str(self.root["asset"].get("minVersion", self.root["asset"]["version"]))
        if not version.startswith("2") or self.root["asset"].get("minVersion", "2.0") != "2.0":
            raise ValueError(f"the glTF version must be 2.0, got {version}")

    def item(self, kind: str, index: Any) -> Json:
        found: Json = pick(self.root.get(kind, []), index, kind)
        return found

    def accessor(self, index: int, count: int | None = None) -> Array:
        """Return (count, components), often a read-only view. Normalised integers become floats."""
        accessor = self.item("accessors", index)
        if count is not None and accessor["count"] != count:
            raise ValueError(
                f"accessors[{index}] must have {count} elements, got {accessor['count']}"
            )
        # Zeros take no room in a file, so nothing else would bound them.
        if count is None and "bufferView" not in accessor and accessor["count"] > self._length:
            raise ValueError(f"accessors[{index}] has no data for its {accessor['count']} elements")
        # Many primitives may use parts of one large accessor.
        if index not in self._accessors:
            self._accessors[index] = normalized(self._decode(accessor), accessor)
        return self._accessors[index]

    def _decode(self, accessor: Json) -> Array:
        dtype = np.dtype(lookup(_COMPONENTS, accessor, "componentType"))
        count = _size(accessor, "count", 3 * _engine.MAX_TRIANGLES)
        width = lookup(_WIDTHS, accessor, "type")
        if "bufferView" in accessor:
            values = self._elements(accessor, dtype, count, width)
        else:
            values = np.zeros((count, width), dtype)
        if sparse := accessor.get("sparse"):
            changed = _size(sparse, "count", count)
            index_type = np.dtype(lookup(_COMPONENTS, sparse["indices"], "componentType"))
            rows = self._elements(sparse["indices"], index_type, changed, 1)[:, 0]
            values = values.copy()
            values[rows] = self._elements(sparse["values"], dtype, changed, width)
        return values

    def image(self, index: int) -> Texture:
        if index not in self._images:
            image = self.item("images", index)
            label = str(image.get("name") or f"images[{index}]")
            if "uri" not in image:
                source: Path | bytes = bytes(self.view(image["bufferView"]))
            elif isinstance(source := self._resolve(image["uri"], "texture"), Path):
                label = image["uri"]
            self._images[index] = self.request.image(source, label)
        return self._images[index]

    def _elements(self, owner: Json, dtype: np.dtype[Any], count: int, width: int) -> Array:
        index = owner["bufferView"]
        data, size = self.view(index), width * dtype.itemsize
        stride = _size(self.item("bufferViews", index), "byteStride", 252) or size
        offset = _size(owner, "byteOffset", len(data))
        if stride < size or (count and offset + stride * (count - 1) + size > len(data)):
            raise ValueError(f"{count} elements of {size} bytes do not fit bufferViews[{index}]")
        return np.ndarray((count, width), dtype, data, offset, (stride, dtype.itemsize))

    def view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        data = self._buffer(view["buffer"])
        start = _size(view, "byteOffset", len(data))
        return data[start : start + _size(view, "byteLength", len(data) - start)]

    def _buffer(self, index: int) -> memoryview:
        buffer = self.item("buffers", index)
        data = memoryview(self._content(buffer["uri"]) if "uri" in buffer else self._binary or b"")
        if len(data) < buffer["byteLength"]:
            raise ValueError(
                f"buffers[{index}] is truncated: {len(data)} of {buffer['byteLength']} bytes"
            )
        return data

    def _content(self, uri: str) -> bytes:
        """Return a buffer's bytes, read once however many buffers name its file, and how."""
        if uri not in self._contents:
            if isinstance(source := self._resolve(uri, "buffer"), Path):
                if (path := source.resolve()) not in self._contents:
                    self._contents[path] = path.read_bytes()
                source = self._contents[path]
            self._contents[uri] = source
        return self._contents[uri]

    def _resolve(self, uri: str, what: str) -> Path | bytes:
        if uri[:5].lower() == "data:":
            from urllib import request

            with request.DataHandler().data_open(request.Request(uri)) as embedded:
                return bytes(embedded.read())
        local = re.sub("^file://(?=/)", "", uri)
        if re.match(r"[A-Za-z][-+.\w]+://|//", local):
            raise ValueError(f"the {what} {uri} is not a local file, and nothing is downloaded")
        # Exporters are meant to escape a "%" in a file's name, but few do.
        if "%" in local:
            with contextlib.suppress(FileNotFoundError):
                return self.request.root.find(local, self._folder, what)
        return self.request.root.find(unquote(local), self._folder, what)


def normalized(values: Array, accessor: Json) -> Array:
    """Return fractions, if the accessor says that its integers stand for them."""
    if not accessor.get("normalized") or values.dtype.kind == "f":
        return values
    return np.asarray(np.maximum(values / np.iinfo(values.dtype).max, -1), np.float32)


def _split_glb(data: bytes) -> tuple[bytes, memoryview | None]:
    """Return the JSON chunk and the binary chunk."""
    version, length = struct.unpack_from("<II", data[:12].ljust(12), 4)
    if len(data) >= 20 and version != 2:
        raise ValueError(f"the GLB version must be 2, got {version}")
    if len(data) < max(length, 20):
        raise ValueError(f"truncated: it ends after {len(data)} bytes")
    chunks: dict[bytes, memoryview] = {}
    start = 12
    while start + 8 <= length:
        size, kind = struct.unpack_from("<I4s", data, start)
        chunks.setdefault(kind, memoryview(data)[start + 8 : start + 8 + size])
        start += 8 + size
    return bytes(chunks.get(b"JSON", b"")).rstrip(b"\0"), chunks.get(b"BIN\0")


def lookup(table: dict[Any, Any], owner: Json, key: str) -> Any:
    if owner[key] not in table:
        raise ValueError(f"{key} must be one of {', '.join(map(str, table))}, got {owner[key]!r}")
    return table[owner[key]]


def _size(owner: Json, key: str, most: int) -> int:
    return int(checks.number(key, owner.get(key, 0), 0, most))
