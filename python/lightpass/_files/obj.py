"""Wavefront OBJ.

NumPy parses the numbers. trimesh draws valid files wrongly: it counts relative indices from the
end of the file, which scrambles the Cornell box, and it fans out concave polygons.
"""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._base.algebra import Array
from .._scene.mesh import Mesh
from .meshes import Attribute, build_mesh, complete_normals, grouped, per_vertex, srgb_bytes
from .model import Model, Request, plain_material
from .mtl import Library, join_continued, without_comment
from .polygons import triangulate
from .strokes import Strokes, build_strokes, polyline_starts
from .text import decode_text, with_decimal_points

# A run of lines of one kind of data, which NumPy parses in bulk, or any other statement.
_STATEMENT = re.compile(
    r"^[ \t]*+(?:(v[tn]?|[flp])\b.*(?:\n\1[ \t].*)*+|([^\s#]+)(.*))", re.MULTILINE
)
_DATA_LINE = re.compile(r"(?m)^([ \t]*+(?:v[tn]?|[flp])\b)(.*)")
_NUMBER = r"[ \t]++[-+]?+(?:(?:\d++\.?+\d*+|\.\d++)(?:e[-+]?+\d++)?+|nan|inf)"
_CORNER = r"[ \t]++[-+]?+\d++(?:/(?:[-+]?+\d++)?+){0,2}+"
_MALFORMED = re.compile(
    r"(?m)^[ \t]*+(?!(?ai:"
    rf"vn?(?:{_NUMBER}){{3,}}+|vt(?:{_NUMBER})++|[flp](?:{_CORNER})*+"
    r")[ \t]*+(?:#|$))(v[tn]?|[flp])\b.*"
)
# Without any of these, the vertices are points. With only UVs, it is a mesh that was cut short.
_MORE_THAN_A_CLOUD = re.compile(r"(?m)^[ \t]*+(?:[flp]|vt|curv|surf)\b")
_WINDOWS_NAN = re.compile(r"1\.#(?:IND|INF|[QS]NAN)\d*|nan\(\w+\)")
# What stands in for a line that cannot be read, so that later ones keep their indices.
_BLANKS = {"v": "v nan nan nan", "vt": "vt 0 0", "vn": "vn 0 0 0", "f": "", "l": "", "p": ""}
_ELEMENTS = ("f", "l", "p")  # faces, polylines and points
_MOST_NAMED_LINES = 3
# Smoothing groups beside the positive ones, as in csrc/scene/creases.h.
_BY_ANGLE, _FLAT = -1, 0
_UNDRAWN = {"curv": "free-form curves", "surf": "free-form surfaces"}


@dataclass
class _Statements:
    """The data lines by keyword, and the state that each run of elements was written in."""

    lines: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    # Per run: its elements; the v, vt and vn lines before it; its smoothing group; its part.
    runs: dict[str, list[tuple[int, ...]]] = field(default_factory=lambda: defaultdict(list))
    # The number of each (object name, material name), in order of appearance.
    parts: dict[tuple[str, str], int] = field(default_factory=dict)
    libraries: list[str] = field(default_factory=list)


class _Tables(NamedTuple):
    points: Array
    colors: Array | None
    uvs: Array
    normals: Array
    # By keyword: the (3, N) v, vt and vn indices as written, and the size of each element.
    elements: dict[str, tuple[Array, Array]]


def read(path: Path, request: Request) -> Model:
    model = Model()
    text = decode_text(path.read_bytes())
    found, tables = _parse(text, model, "g" if request.split_groups else "o")
    parts = [*_meshes(found, tables, model), *_strokes(found, tables, model)]
    if parts:
        library, names = Library(path.parent, found.libraries, request, model), list(found.parts)
        for number, mesh in parts:
            name, material = names[number]
            surface = library.material(material) or plain_material(mesh)
            model.place(mesh, surface, None, name or material or path.stem)
            model.sources.append((name, material))
    elif found.lines["v"] and not _MORE_THAN_A_CLOUD.search(text):
        # Exporters name a library for a point cloud too, but leave it empty.
        if Library(path.parent, found.libraries, request, model).has_materials:
            raise ValueError(
                "it has materials but no faces, so it may be truncated; "
                "if it is a point cloud, remove its mtllib line"
            )
        normals = tables.normals if len(tables.normals) == len(tables.points) else None
        cloud = build_strokes(tables.points, None, model.omitted, tables.colors, normals)
        model.place_plainly(cloud, path.stem)
        model.sources += [("", "")] * len(model.objects)
    return model


def _elements(
    found: _Statements, tables: _Tables, keyword: str, model: Model
) -> tuple[Array, Array, Array]:
    """Return (3, N) indices from 0, each element's size, and its smoothing group and part."""
    runs, (written, sizes) = np.array(found.runs[keyword]), tables.elements[keyword]
    run = np.repeat(np.arange(len(runs)), runs[:, 0])
    return _resolve(tables, written, runs[:, 1:4], run.repeat(sizes), model), sizes, runs[run, 4:].T


def _strokes(found: _Statements, tables: _Tables, model: Model) -> Iterator[tuple[int, Strokes]]:
    """Give the lines, and then the points, of each part."""
    for keyword in filter(found.runs.get, ("l", "p")):
        with model.detail("lines" if keyword == "l" else "points"):
            corners, sizes, (_, parts) = _elements(found, tables, keyword, model)
            firsts = polyline_starts(sizes) if keyword == "l" else np.arange(sizes.sum())
            ends = corners[0][firsts[:, None] + ((0, 1) if keyword == "l" else (0,))]
            for number, chosen in grouped(parts.repeat(sizes)[firsts]):
                strokes = build_strokes(tables.points, ends[chosen], model.omitted, tables.colors)
                if strokes is not None:
                    yield number, strokes


def _meshes(found: _Statements, tables: _Tables, model: Model) -> Iterator[tuple[int, Mesh]]:
    """Give the faces of each part."""
    if "f" not in found.runs:
        return
    corners, sizes, states = _elements(found, tables, "f", model)
    triangles, polygon, recut = triangulate(tables.points, corners[0], sizes, model.omitted)
    if not len(triangles):
        return
    faces, uv_indices, normal_indices = corners.take(triangles, axis=1)
    groups, part = states[:, polygon]
    # Normals are computed for the whole file, so that no seam shows between two materials.
    normals = complete_normals(
        tables.points, faces, Attribute(tables.normals, normal_indices), groups
    )
    uvs, colors = Attribute(tables.uvs, uv_indices.clip(0)), per_vertex(tables.colors, faces)
    for number, chosen in grouped(part):
        own_uvs = uvs if uv_indices[chosen].max() >= 0 else None
        mesh = build_mesh(
            tables.points, faces, chosen, None, recut, normals=normals, uvs=own_uvs, colors=colors
        )
        yield number, mesh


def _parse(text: str, model: Model, naming: str) -> tuple[_Statements, _Tables]:
    if "\n#MRGB " in text:
        model.omitted.add("ZBrush's painted colours")
    joined = join_continued(text)
    _refuse_cut_line(text, joined)
    try:
        found = _scan(joined, model, naming)
        return found, _tables(found.lines)
    except ValueError:
        found = _scan(_mended(text, joined, model), model, naming)
        return found, _tables(found.lines)


def _refuse_cut_line(text: str, joined: str) -> None:
    """A file has no end mark, but its last line may show that it stops short."""
    words = (line := joined[joined.rfind("\n") + 1 :]).partition("#")[0].split()
    forms = {(word.count("/"), word.endswith("/")) for word in words[1:]}
    is_cut_face = words[:1] == ["f"] and (len(words) < 4 or len(forms) > 1)
    if is_cut_face or _MALFORMED.match(_plain_numbers(line)):
        number = text.count("\n") + 1
        raise ValueError(f"line {number} is cut short: {line.strip()[:80]!r}")


def _mended(text: str, joined: str, model: Model) -> str:
    """Return the text with blanks for the lines that cannot be read, and name those."""
    faulty: list[int] = []

    def mend(line: re.Match[str]) -> str:
        plain = line[1] + (line[2] if line[1].endswith(_ELEMENTS) else _plain_numbers(line[2]))
        if not _MALFORMED.match(plain):
            return plain.partition("#")[0]
        faulty.append(line.start())
        return _BLANKS[line[1].strip()]

    mended = _DATA_LINE.sub(mend, joined)
    # Joining lines keeps the offsets, and so the line numbers, of the file.
    for start in faulty[:_MOST_NAMED_LINES]:
        number, line = text.count("\n", 0, start) + 1, joined[start : start + 80].partition("\n")[0]
        model.omitted.add(f"line {number} is malformed: {line.strip()!r}")
    if len(faulty) > _MOST_NAMED_LINES:
        model.omitted.add(f"{len(faulty) - _MOST_NAMED_LINES} more malformed lines")
    return mended


def _plain_numbers(text: str) -> str:
    return with_decimal_points(_WINDOWS_NAN.sub("nan", text))


def _scan(text: str, model: Model, naming: str) -> _Statements:
    found, counts = _Statements(), Counter[str]()
    name, material, group = "", "", _BY_ANGLE
    for match in _STATEMENT.finditer(text):
        if kind := match[1]:
            found.lines[kind].append(lines := match[0])
            counts[kind] += (count := lines.count("\n") + 1)
            if kind in _ELEMENTS:
                part = found.parts.setdefault((name, material), len(found.parts))
                seen = counts["v"], counts["vt"], counts["vn"]
                found.runs[kind].append((count, *seen, group, part))
            continue
        keyword, argument = match[2], without_comment(match[3])
        if keyword == naming:
            name = argument
        elif keyword == "usemtl":
            material = argument
        elif keyword == "mtllib":
            found.libraries.append(argument)
        elif keyword == "s":
            group = int(argument[-9:]) if argument.isdecimal() else 1 if argument == "on" else _FLAT
        elif keyword in _UNDRAWN:
            model.omitted.add(_UNDRAWN[keyword])
    return found


def _tables(lines: dict[str, list[str]]) -> _Tables:
    points, uvs, normals = ("\n".join(lines[kind]) for kind in ("v", "vt", "vn"))
    elements = {kind: _polygons("\n".join(lines[kind]).replace(kind, "f")) for kind in _ELEMENTS}
    # The v of a texture coordinate is optional.
    uvs = re.sub(r"(?m)(vt[ \t]++[^\s#]++)(?=[ \t]*+(?:#|$))", r"\1 0", uvs)
    return _Tables(*_points(points), _table(uvs, 2), _table(normals, 3), elements)


def _table(text: str, width: int) -> Array:
    """Return the first `width` numbers of each line."""
    if not text:
        return np.empty((0, width))
    if ".#" in text:
        raise ValueError("NumPy would take the rest of a number like 1.#IND for a comment")
    return np.loadtxt(io.StringIO(text), usecols=range(1, width + 1), ndmin=2)


def _points(text: str) -> tuple[Array, Array | None]:
    """Return positions, and the colours that follow them, if any do. The rest are then white."""
    if not re.search(r"v(?:[ \t]++[^\s#]++){6}", text):
        return _table(text, 3), None
    uncolored = r"(?m)(v(?:[ \t]++[^\s#]++){3})(?:[ \t]++[^\s#]++){0,2}+(?=[ \t]*+(?:#|$))"
    table = _table(re.sub(uncolored, r"\1 nan nan nan", text), 6)
    return table[:, :3], srgb_bytes(table[:, 3:])


def _polygons(lines: str) -> tuple[Array, Array]:
    """Return the (v, vt, vn) indices as written, (3, corners), and each polygon's size."""
    text = (
        re.sub("#.*", "", lines).encode(errors="replace").replace(b"//", b"/0/").replace(b"+", b"")
    )
    if text.translate(None, b"f0123456789-/ \t\n") or re.search(rb"-(?:(?<![\s/]-)|(?!\d))", text):
        raise ValueError("a face holds more than indices")
    characters = np.frombuffer(text, np.uint8)
    in_number = (characters == ord("-")) | ((characters >= ord("0")) & (characters != ord("f")))
    before = np.flatnonzero(in_number[1:] & ~in_number[:-1])
    # A number opens a corner unless a slash comes before it.
    opening = np.flatnonzero(characters[before] != ord("/"))
    widths = np.diff(opening, append=len(before))
    firsts = np.searchsorted(before[opening], np.flatnonzero(characters == ord("f")))
    if len(firsts) != lines.count("\n") + bool(lines):
        raise ValueError("a line holds several faces")
    numbers = np.fromstring(
        text.translate(bytes.maketrans(b"f/", b"  ")) + b" 0", np.int64, sep=" "
    )
    columns = [np.where(widths > k, numbers.take(opening + k, mode="clip"), 0) for k in range(3)]
    return np.stack(columns), np.diff(firsts, append=len(opening))


def _resolve(tables: _Tables, written: Array, seen: Array, run: Array, model: Model) -> Array:
    """Return indices from 0, and -1 for none. Negative ones count back from their own line."""
    if not written[0].all():  # then all the others may be off by one
        raise ValueError("a face uses a vertex that does not exist: OBJ counts from 1, not from 0")
    indices = written - 1
    for k in range(3):
        relative = written[k] < 0
        indices[k, relative] += seen[run[relative], k] + 1
    for k, what, count in ((1, "UVs", len(tables.uvs)), (2, "normals", len(tables.normals))):
        is_lost = (written[k] != 0) & ((indices[k] < 0) | (indices[k] >= count))
        indices[k, is_lost] = -1
        # Tools strip a whole table from a file, and leave its indices behind.
        if count and is_lost.any():
            model.omitted.add(f"{what} that do not exist (there are {count})")
    return indices
