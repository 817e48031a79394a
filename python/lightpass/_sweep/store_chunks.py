"""How the points of a sweep, numbered in C order, lie in the chunks of a Zarr array."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.writing import outwait_readers


def chunk_shape(shape: tuple[int, ...], points: int) -> tuple[int, ...]:
    """Return the shape of a block of at most `points` consecutive points, and at least one."""
    sides = []
    for size in reversed(shape):
        sides.append(max(1, min(size, points)))
        points //= size
    return tuple(reversed(sides))


def chunk_path(array: Any, place: tuple[int, ...]) -> Path:
    """Return a chunk's file or, for only its leading indices, the folder of all that share them."""
    return Path(array.store.root, array.path, array.metadata.encode_chunk_key(place))


def write_points(
    array: Any, shape: tuple[int, ...], points: NDArray[np.intp], rows: NDArray[Any]
) -> None:
    """Write a row at each of the `points`, and keep what lies between them."""
    if (np.diff(points) < 0).any():
        order = np.argsort(points)
        points, rows = points[order], rows[order]
    if points[-1] - points[0] < len(points):
        _write_stretch(array, shape, points, rows)
        return
    cuts = np.flatnonzero(np.diff(points // math.prod(array.chunks[: len(shape)]))) + 1
    for near, their_rows in zip(np.split(points, cuts), np.split(rows, cuts), strict=True):
        _write_stretch(array, shape, near, their_rows)


def _write_stretch(
    array: Any, shape: tuple[int, ...], points: NDArray[np.intp], rows: NDArray[Any]
) -> None:
    start = int(points[0])
    for box in _boxes(shape, start, int(points[-1]) + 1):
        sides = tuple(side.stop - side.start for side in box)
        size = math.prod(sides)
        inside = slice(*np.searchsorted(points, (start, start + size)))
        block = rows[inside]
        if len(block) < size:
            block = np.array(array[box], rows.dtype).reshape(size, *rows.shape[1:])
            block[points[inside] - start] = rows[inside]
        outwait_readers(partial(array.__setitem__, box, block.reshape(sides + rows.shape[1:])))
        start += size


def _boxes(shape: tuple[int, ...], start: int, stop: int) -> Iterator[tuple[slice, ...]]:
    """Cover the flat indices from `start` to `stop` with boxes, in order."""
    while start < stop:
        place = [int(i) for i in np.unravel_index(start, shape)]
        sides = [1] * len(shape)
        for axis in reversed(range(len(shape))):
            sides[axis] = min(shape[axis] - place[axis], (stop - start) // math.prod(sides))
            if sides[axis] < shape[axis]:
                break
        yield tuple(slice(i, i + side) for i, side in zip(place, sides, strict=True))
        start += math.prod(sides)
