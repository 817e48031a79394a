"""STL, as text or binary."""

import re
from pathlib import Path

import numpy as np

from .._base.algebra import Array
from .._scene.mesh import Mesh
from .model import Model, Request, plain_material
from .polygons import triangulate
from .text import decode_text, numbers

_HEADER_BYTES = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_COLOR_FLAG = 0x8000
_SOLID = re.compile(r"\n[ \t]*+(?i:solid)\b(.*)")
_LOOP = re.compile(r"outer\s++loop\s++((?:vertex(?:\s++\S++){3}\s++)++)end")
_END = re.compile(r"end[ _]?solid")


def read(path: Path, request: Request) -> Model:
    model, data = Model(), path.read_bytes()
    if (facets := _binary_facets(data)) is not None:
        if len(data) >= _HEADER_BYTES + facets.nbytes + _FACET.itemsize:
            model.omitted.add(f"what follows the {len(facets)} facets that the header counts")
        if (facets["attribute"] & _COLOR_FLAG).any():
            model.omitted.add("facet colours")
        _add_solid(model, facets["corners"].reshape(-1, 3), np.full(len(facets), 3), path.stem)
        return model
    solids = _text_solids(data)
    for name, body in solids:
        loops = _LOOP.findall(body)
        if len(loops) < body.count("outer"):
            model.omitted.add("malformed facets")
        points = numbers("".join(loops).replace("vertex", " ")).reshape(-1, 3)
        sizes = np.array([loop.count("vertex") for loop in loops], int)
        _add_solid(model, points, sizes, name if len(solids) > 1 and name else path.stem)
    return model


def _add_solid(model: Model, points: Array, sizes: Array, name: str) -> None:
    corners = triangulate(points, np.arange(len(points)), sizes, model.omitted)[0].ravel()
    if len(corners):
        # Facets share no vertices, so each keeps its own normal.
        mesh = Mesh(points.take(corners, axis=0))
        model.place(mesh, plain_material(mesh), None, name)


def _binary_facets(data: bytes) -> Array | None:
    """Return None for text, whose letters would count more facets than it has room for."""
    room, rest = divmod(len(data) - _HEADER_BYTES, _FACET.itemsize)
    count = int.from_bytes(data[_HEADER_BYTES - 4 : _HEADER_BYTES], "little")
    if count == 0 and rest == 0:  # a writer that streams cannot go back to fill it in
        count = room
    return np.frombuffer(data, _FACET, count, _HEADER_BYTES) if 0 <= count <= room else None


def _text_solids(data: bytes) -> list[tuple[str, str]]:
    """Return each solid's name, and its facets in lower case."""
    try:
        _, *parts = _SOLID.split("\n" + decode_text(data))
    except UnicodeError:
        parts = []
    solids = [(n.strip(), body.lower()) for n, body in zip(parts[::2], parts[1::2], strict=True)]
    if not solids or not _END.search(solids[-1][1]):
        raise ValueError(
            "truncated or not STL: it has neither the length that a binary header gives "
            "nor the last endsolid of a text file"
        )
    return solids
