"""Points and lines: geometry whose thickness is measured in pixels."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _engine
from .._base import checks
from .._images.color import ColorLike, color_array
from .geometry import Geometry


class Strokes(Geometry):
    """What `Points` and `Lines` share."""

    def _import_with(self, width: float, arrays: dict[str, NDArray[Any]]) -> None:
        vertices, faces, normals, colors = map(
            arrays.get, ("vertices", "faces", "normals", "colors")
        )
        handle, vertices, corners, kept_normals, _, _, colors, _ = _engine.mesh(
            vertices, faces, normals, None, None, colors, None, self._topology, width
        )
        normals = None if normals is None else kept_normals
        self._set(_handle=handle, faces=corners, vertices=vertices, normals=normals, colors=colors)


class Points(Strokes):
    """Squares that face the camera. They stand wherever a `Mesh` does.

    Parameters
    ----------
    vertices : (V, 3), one for each point.
    colors : (V, 3) or (V, 4), or one colour for all, multiplied with the material's.
        Floats are linear; uint8 is sRGB.
    normals : (V, 3), of any length. Without them, the built-in materials show their colour unlit.
    size : in pixels across, at any distance.
    """

    _fields = ("vertices", "colors", "normals", "size")
    _topology = "points"
    size: float

    def __init__(
        self,
        vertices: ArrayLike,
        colors: ColorLike | None = None,
        normals: ArrayLike | None = None,
        size: float = 2,
    ) -> None:
        self._set(size=checks.positive("size", size, _engine.MAX_STROKE_WIDTH))
        rows = _vertex_rows(vertices)
        self._take(vertices=rows, normals=normals, colors=_color_rows(colors, len(rows)))

    def _import(self, arrays: dict[str, NDArray[Any]]) -> None:
        self._import_with(self.size, arrays)

    def __repr__(self) -> str:
        return f"<Points: {len(self.vertices):,} of size {self.size:g}>"


class Lines(Strokes):
    """Straight segments. They stand wherever a `Mesh` does.

    Parameters
    ----------
    vertices : (V, 3).
    segments : (S, 2) indices. None makes a segment of every two vertices.
    colors : (V, 3) or (V, 4), or one colour for all, multiplied with the material's.
        Floats are linear; uint8 is sRGB.
    width : in pixels, at any distance.
    normals : (V, 3), of any length. Without them, the built-in materials show their colour unlit.
    beside : (S,) indices. Each makes a triangle with its segment, and the segment is kept in front
        of that triangle's plane from any angle. `Mesh.wireframe` gives these.
    """

    _fields = ("vertices", "segments", "colors", "width", "normals", "beside")
    _topology = "lines"
    segments: NDArray[np.int32]
    width: float
    beside: NDArray[np.int32] | None
    _pairs_vertices: bool  # it was given no segments

    def __init__(
        self,
        vertices: ArrayLike,
        segments: ArrayLike | None = None,
        colors: ColorLike | None = None,
        width: float = 1,
        *,
        normals: ArrayLike | None = None,
        beside: ArrayLike | None = None,
    ) -> None:
        self._set(width=checks.positive("width", width, _engine.MAX_STROKE_WIDTH))
        rows = _vertex_rows(vertices)
        self._take(
            vertices=rows,
            faces=_line_corners(len(rows), segments, beside),
            normals=normals,
            colors=_color_rows(colors, len(rows)),
        )
        self._set(
            segments=self.faces[:, :2],
            beside=None if beside is None else self.faces[:, 2],
            _pairs_vertices=segments is None,
        )

    @classmethod
    def through(
        cls,
        vertices: ArrayLike,
        colors: ColorLike | None = None,
        width: float = 1,
        *,
        closed: bool = False,
    ) -> Self:
        """Return the path through (V, 3) vertices in turn, and back to the first if `closed`."""
        rows = _vertex_rows(vertices)
        return cls(rows, path_segments(len(rows), checks.flag("closed", closed)), colors, width)

    def _import(self, arrays: dict[str, NDArray[Any]]) -> None:
        self._import_with(self.width, arrays)

    def _arguments(self) -> dict[str, Any]:
        return super()._arguments() | ({"segments": None} if self._pairs_vertices else {})

    def __repr__(self) -> str:
        return f"<Lines: {len(self.segments):,} of width {self.width:g}>"


def path_segments(count: int, closed: bool) -> NDArray[np.intp]:
    """Return the segments that join so many vertices in turn."""
    starts = np.arange(count if closed and count > 2 else count - 1)
    return np.column_stack([starts, (starts + 1) % max(count, 1)])


def _vertex_rows(vertices: ArrayLike) -> NDArray[Any]:
    rows = checks.numeric("vertices", vertices)
    if rows.shape != (0,) and rows.shape[1:] != (3,):
        raise ValueError(f"vertices must have shape (N, 3), got {rows.shape}")
    return rows


def _color_rows(colors: ColorLike | None, count: int) -> NDArray[Any] | None:
    if colors is None:
        return None
    rows = color_array("colors", colors)
    if rows.shape not in ((), (3,), (4,)):
        return rows
    return np.broadcast_to(rows, (count, 4 if rows.size == 4 else 3))


def _line_corners(
    count: int, segments: ArrayLike | None, beside: ArrayLike | None
) -> NDArray[np.int32] | None:
    """Return the faces of csrc/scene/mesh.h, or None if the core can number them itself."""
    if segments is None and count % 2:
        raise ValueError(f"without segments, vertices must come in pairs, got {count}")
    if segments is None and beside is None:
        return None
    ends = np.arange(count).reshape(-1, 2) if segments is None else segments
    ends = _indices("segments", ends, (2,), count)
    corners = np.empty((len(ends), 3), np.int32)
    thirds = ends[:, 1] if beside is None else _indices("beside", beside, (), count)
    if len(thirds) != len(ends):
        raise ValueError(f"beside must have an index for each of {len(ends)} segments")
    corners[:, 0], corners[:, 1], corners[:, 2] = ends[:, 0], ends[:, 1], thirds
    return corners


def _indices(name: str, value: ArrayLike, row: tuple[int, ...], count: int) -> NDArray[Any]:
    indices = checks.numeric(name, value)
    if indices.shape == (0,):
        return indices.reshape(0, *row)
    if indices.ndim == 0 or indices.shape[1:] != row:
        expected = str((-1, *row)).replace("-1", "N")
        raise ValueError(f"{name} must have shape {expected}, got {indices.shape}")
    if len(indices) > _engine.MAX_VERTICES:
        raise ValueError(f"{name} must have at most {_engine.MAX_VERTICES} rows")
    if indices.dtype.kind == "f" and not np.array_equal(indices, np.floor(indices)):
        raise ValueError(f"{name} must hold whole numbers, got others")
    if indices.size and not 0 <= indices.min() <= indices.max() < count:
        raise ValueError(
            f"{name} must index the {count} vertices, "
            f"got indices from {indices.min()} to {indices.max()}"
        )
    return indices
