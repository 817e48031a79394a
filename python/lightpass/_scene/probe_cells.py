"""The Delaunay cells that light probes are interpolated over."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import extras

type _Points = NDArray[np.float64]

# Probes thinner than this share of their extent lie in a plane or a line.
_FLATNESS = 1e-5
# The corners of a grid's cell share a sphere, so cells could be cut in ways that disagree across
# their faces. A slight shear breaks every such tie the same way.
_SHEAR = 1e-6 * np.array([[0, 7, 5], [7, 0, 3], [5, 3, 0]])
# Of its finest spacing: how far from a grid's planes rounding may have left its probes.
_GRID_SLACK = 1e-3


def probe_cells(positions: _Points) -> NDArray[np.int32]:
    """Return (C, 4) simplices that fill the hull, in an order that keeps neighbours together."""
    centered = positions - positions.mean(axis=0)
    _, extents, axes = np.linalg.svd(centered, full_matrices=False)
    rank = int((extents > _FLATNESS * extents[0]).sum())
    if rank < 2:
        order = np.argsort(centered @ axes[0], kind="stable")
        cells = np.column_stack([order, np.append(order[1:], order[-1])])
    elif grid := _as_grid(centered, rank):
        cells = _grid_cells(*grid)
    else:
        cells = _delaunay(centered, axes[2] if rank == 2 else None)
    cells = np.pad(cells, ((0, 0), (0, 4 - cells.shape[1])), mode="edge")
    order = _spatial().KDTree(positions[cells].mean(axis=1), leafsize=1).indices
    return np.ascontiguousarray(cells[order], np.int32)


def _delaunay(centered: _Points, normal: _Points | None) -> NDArray[Any]:
    """Return tetrahedra or, for points in a plane with this normal, triangles."""
    points = centered / np.abs(centered).max()
    if normal is not None:
        points -= np.outer(points @ normal, normal)
    points += points @ _SHEAR
    if normal is not None:
        points = points @ np.linalg.svd(points, full_matrices=False)[2][:2].T
    cells = np.sort(_spatial().Delaunay(points).simplices, axis=1)
    cells = cells[np.lexsort(cells.T)]
    edges = points[cells[:, 1:]] - points[cells[:, :1]]
    scale = np.linalg.norm(edges, axis=2).prod(axis=1)
    return np.asarray(cells[np.abs(np.linalg.det(edges)) > 1e-13 * scale])


def _as_grid(points: _Points, rank: int) -> tuple[NDArray[np.intp], _Points] | None:
    """If the points fill a grid at any angle, return their indices in it, and a box's size."""
    offsets = points - points[0]
    lengths = np.linalg.norm(offsets, axis=1)
    slack = _GRID_SLACK * lengths[lengths > 0].min()
    rest, steps = offsets, []
    for _ in range(rank):  # the nearest point, once the axes so far are flattened, gives the next
        lengths = np.linalg.norm(rest, axis=1)
        step = rest[np.where(lengths > slack, lengths, np.inf).argmin()]
        if not step.any():
            return None
        steps.append(step * np.sign(step[np.abs(step).argmax()]))
        rest = rest - np.outer(rest @ step, step / (step @ step))
    steps.sort(key=lambda step: int(np.abs(step).argmax()))
    sides = np.linalg.norm(steps, axis=1)
    places = np.array([_levels(offsets @ s / n, slack) for s, n in zip(steps, sides, strict=True)])
    shape = places.max(axis=1) + 1
    if shape.prod(dtype=float) != len(points) or shape.min() < 2:
        return None
    indices = np.full(shape, -1)
    indices[tuple(places)] = np.arange(len(points))
    return (indices, sides) if indices.min() >= 0 else None


def _levels(values: _Points, slack: float) -> NDArray[np.intp]:
    """Return each value's rank among the distinct ones."""
    ordered = np.sort(values)
    return np.searchsorted(ordered[1:][np.diff(ordered) > slack], values, side="right")


def _grid_cells(indices: NDArray[np.intp], sides: _Points) -> NDArray[Any]:
    """Qhull is slow on a grid, so it cuts one box, and all the others follow."""
    rank = indices.ndim
    corners = np.indices((2,) * rank).reshape(rank, -1).T
    box = np.pad((corners - 0.5) * sides, ((0, 0), (0, 3 - rank)))
    pattern = _delaunay(box, np.array([0.0, 0, 1]) if rank == 2 else None)
    boxes = np.lib.stride_tricks.sliding_window_view(indices, (2,) * rank)
    return np.asarray(boxes.reshape(-1, len(corners))[:, pattern].reshape(-1, rank + 1))


def _spatial() -> Any:
    return extras.require("scipy.spatial", "probes")
