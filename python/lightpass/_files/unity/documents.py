"""Unity's text files: a YAML document for each object, under a header with its class and id."""

import math
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..._base import extras
from ..text import decode_text

type Fields = dict[str, Any]

_HEADER = re.compile(r"\n--- !u!\d+ &(-?\d+)( stripped)?[ \t]*\n(\w+):")
# Unity leaves text unquoted, so a name like 007 or a GUID of digits would pass for a number.
_TEXT_FIELD = re.compile(
    r"\n *(?:guid|m_Name|name|value|second|\d+|_typelessdata|m_IndexBuffer|m_Data): (?=[^\s{\[])"
)
# Before 5.4, Unity wrote a map as one key, repeated.
_REPEATED_KEY = re.compile(r"(\n +)data:(?=\n +first:)")
_OLD_MESH_RENDERER = re.compile(r"(\n--- !u!23 .*\n)Renderer:")
_CONFLICT = re.compile(r"\n<{7} ")
_LFS_POINTER = b"version https://git-lfs"
_DOCUMENTS_AT_ONCE = 2000

# The classes that are read. Those that a scene holds by the thousand keep only these fields.
_KEPT_FIELDS = {
    "GameObject": ("m_Name", "m_Layer", "m_IsActive", "m_TagString", "m_StaticEditorFlags"),
    "Transform": ("m_Father", "m_LocalPosition", "m_LocalRotation", "m_LocalScale"),
    "MeshFilter": ("m_Mesh",),
    "MeshRenderer": ("m_Enabled", "m_Materials", "m_CastShadows", "m_ReceiveShadows"),
}
_LINKS = ("m_GameObject", "m_PrefabInternal")
_READ_WHOLE = frozenset(
    (
        *("RectTransform", "SkinnedMeshRenderer", "SpriteRenderer", "LODGroup"),
        *("Prefab", "PrefabInstance"),
        *("Camera", "Skybox", "Light", "LightProbeGroup", "ReflectionProbe"),
        *("Material", "Mesh", "RenderSettings", "LightmapSettings"),
        *("QualitySettings", "GraphicsSettings"),
    )
)
# Of the other classes, only these lines are.
_FEW_FIELDS = re.compile(r"\n  m_(?:GameObject|Enabled|ActiveColorSpace): .*")


class Document(NamedTuple):
    """One object. A stripped one only stands for an object of a prefab, so that others can link."""

    id: int
    kind: str
    is_stripped: bool
    fields: Fields


def read_documents(path: Path) -> Iterator[Document]:
    text = _read_text(path)
    if text and not text.startswith("%YAML"):
        raise _not_text(path)
    if not (headers := list(_HEADER.finditer(text))):
        raise ValueError(f"{path.name} holds no objects; it may be truncated")
    spans = zip(headers, [*(header.start() for header in headers[1:]), len(text)], strict=True)
    while chunk := list(islice(spans, _DOCUMENTS_AT_ONCE)):
        bodies = [_body(header, text[header.end() : end]) for header, end in chunk]
        for (header, _), fields in zip(chunk, _parse(path, bodies), strict=True):
            kind, is_stripped = header[3], bool(header[2])
            if kind in _KEPT_FIELDS and not is_stripped:
                fields = {key: fields[key] for key in _KEPT_FIELDS[kind] + _LINKS if key in fields}
            yield Document(int(header[1]), kind, is_stripped, fields)


def read_import_settings(asset: Path) -> Fields:
    """Return the importer's part of the .meta file beside `asset`."""
    path = asset.with_name(asset.name + ".meta")
    (meta,) = _parse(path, ["\n" + _read_text(path)])
    return next((value for key, value in meta.items() if key.endswith("Importer")), None) or {}


def refuse_lfs_pointer(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(len(_LFS_POINTER)) == _LFS_POINTER:
            raise ValueError(f"{path.name} is a Git LFS pointer, not the file; run: git lfs pull")


def _read_text(path: Path) -> str:
    refuse_lfs_pointer(path)
    try:
        text = decode_text(path.read_bytes()).encode(errors="replace").decode().lstrip()
    except UnicodeDecodeError:  # a binary file starts with zeros, as UTF-32 does
        raise _not_text(path) from None
    text = _OLD_MESH_RENDERER.sub(r"\1MeshRenderer:", text) if "\nRenderer:" in text else text
    if _CONFLICT.search(text):
        raise ValueError(f"{path.name} holds an unresolved merge conflict")
    return text


def _not_text(path: Path) -> ValueError:
    return ValueError(
        f"{path.name} is binary, or not a Unity file; in Unity, set Project Settings > "
        "Editor > Asset Serialization to Force Text"
    )


def _body(header: re.Match[str], text: str) -> str:
    """Return what is worth parsing. One particle system is as long as a hundred objects."""
    if header[2] or header[3] in _KEPT_FIELDS or header[3] in _READ_WHOLE:
        return text
    return "".join(_FEW_FIELDS.findall(text))


def _parse(path: Path, bodies: list[str]) -> list[Fields]:
    ryaml = extras.require("ryaml", "unity")
    text = "".join([f"\n---{body}" for body in bodies]).replace(", guid: ", ", guid: !!str ")
    try:
        parsed = ryaml.loads_all(_REPEATED_KEY.sub(r"\1-", _TEXT_FIELD.sub(_as_text, text)))
    except (ryaml.InvalidYamlError, ValueError) as error:
        # The library's line numbers count from the start of this chunk.
        reason = re.sub(r" ?\(?line \d+ column \d+[:)]?", "", str(error))
        raise ValueError(f"{path.name} is damaged or truncated: {reason}") from None
    if len(parsed) != len(bodies) or not all(isinstance(item, dict | None) for item in parsed):
        raise ValueError(f"{path.name} is damaged or truncated")
    return [fields or {} for fields in parsed]


def _as_text(match: re.Match[str]) -> str:
    return match[0] + "!!str "


def number(fields: Fields, key: str, default: float = 0.0) -> float:
    """Return a field's value. Overrides, and numbers such as 1e-7, arrive as text."""
    value = fields.get(key, default)
    try:
        if not math.isnan(result := float(value)):
            return result
    except TypeError, ValueError, OverflowError:
        pass
    shown = repr(value)[:40] if isinstance(value, str | float | None) else "something else"
    raise ValueError(f"{key} must be a number, got {shown}")


def integer(fields: Fields, key: str, default: int = 0) -> int:
    value = fields.get(key, default)
    return value if type(value) is int else int(min(max(number(fields, key), -(2**63)), 2**63))


def numbers(fields: Fields, key: str, names: str, default: tuple[float, ...]) -> list[float]:
    """Return the components of a vector ("xyz") or a colour ("rgba")."""
    parts = fields.get(key) or {}
    try:
        return [number(parts, name, value) for name, value in zip(names, default, strict=True)]
    except ValueError as error:
        raise ValueError(f"{key}.{error}") from None


def layer_mask(fields: Fields) -> int:
    return integer(fields.get("m_CullingMask") or {}, "m_Bits", -1) & 0xFFFFFFFF


def file_id(reference: Fields | None) -> int:
    """Return which object of a file a reference names; 0 is none."""
    return integer(reference, "fileID") if reference else 0
