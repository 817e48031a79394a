"""Match a sweep's axes with those of its store.

A store lists each label where it first came. So it grows only at the end of an axis, and no
finished point ever moves.
"""

import hashlib
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .points import Points, label_texts

# For each parameter, its dimension and its labels as Zarr holds them.
type Coords = dict[str, tuple[str, NDArray[Any]]]


class Placement(NamedTuple):
    """For each axis, the index in the store of each of the sweep's labels.

    `shape` and `added` are what the store must have, and the coordinates that differ, to hold them.
    """

    indices: tuple[NDArray[np.intp], ...]
    shape: tuple[int, ...]
    added: Coords

    @classmethod
    def identical(cls, points: Points) -> Placement:
        return cls(tuple(map(np.arange, points.shape)), points.shape, {})

    def place(self, points: Any) -> tuple[Any, ...]:
        """Return the store's indices along each axis, of a point or an array of them."""
        own = np.unravel_index(points, tuple(map(len, self.indices)))
        return tuple(indices[k] for indices, k in zip(self.indices, own, strict=True))

    def gather(self, stored: NDArray[Any]) -> NDArray[Any]:
        """Return one value for each point of the sweep: 0 where the store has yet to grow."""
        missing = [(0, size - held) for size, held in zip(self.shape, stored.shape, strict=True)]
        return np.ravel(np.pad(stored, missing)[np.ix_(*self.indices)])


def plain_coords(points: Points) -> Coords:
    return {
        name: (dim, label_texts(labels) if labels.dtype == object else labels)
        for name, (dim, labels) in points.coords.items()
    }


def describe(coords: Coords) -> list[list[Any]]:
    """Return what a store's header says of its parameters."""
    return [
        [name, dim, len(labels), hashlib.sha256(repr(labels.tolist()).encode()).hexdigest()]
        for name, (dim, labels) in coords.items()
    ]


def placement(points: Points, stored: Coords) -> Placement | None:
    """Find the sweep's labels among the stored ones. None says that they share no point."""
    wanted = plain_coords(points)
    indices, shape, added = [], [], {}
    for dim in points.sizes:
        # A listed point is known by its parameters, and not by its number.
        names = [name for name in wanted if wanted[name][0] == dim != name] or [dim]
        old, new = zip(*(_alike(stored[name][1], wanted[name][1]) for name in names), strict=True)
        known = {key: index for index, key in enumerate(_keys(old))}
        found = np.array([known.get(key, -1) for key in _keys(new)])
        is_new = found < 0
        if is_new.all():
            return None
        size = len(known) + int(is_new.sum())
        found[is_new] = np.arange(len(known), size)
        if is_new.any():
            added[dim] = dim, np.arange(size)
            for name, before, labels in zip(names, old, new, strict=True):
                added[name] = dim, np.concatenate([before, labels[is_new]])
        indices.append(found)
        shape.append(size)
    return Placement(tuple(indices), tuple(shape), added)


def _alike(*columns: NDArray[Any]) -> list[NDArray[Any]]:
    """Keep numbers if all are numbers. Otherwise, as when `None` joins them, compare their text."""
    if all(column.dtype.kind in "biuf" for column in columns):
        return list(columns)
    return [label_texts(c) if c.dtype.kind in "biuf" else c.astype(object) for c in columns]


def _keys(columns: tuple[NDArray[Any], ...]) -> list[tuple[Any, ...]]:
    """Tell each row of labels from the others, even from its own repeats."""
    seen: Counter[tuple[Any, ...]] = Counter()
    keys = []
    for labels in zip(*(column.tolist() for column in columns), strict=True):
        row = tuple(label if label == label else None for label in labels)  # NaN is unequal
        keys.append((*row, seen[row]))
        seen[row] += 1
    return keys
