"""Read a store's results on demand."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xarray.backends import BackendArray
from xarray.core import indexing

from .job import BATCH_BYTES
from .store_chunks import chunk_path
from .variables import Variable


@contextmanager
def naming_damage(array: Any, axes: int) -> Iterator[None]:
    """Turn a decoder's error into one that names the chunk. A sweep has `axes` leading axes."""
    try:
        yield
    except (RuntimeError, ValueError) as error:
        for place in np.ndindex(array.cdata_shape):
            try:
                array.blocks[place]
            except RuntimeError, ValueError:
                path = chunk_path(array, place[:axes])
                raise OSError(
                    f"{path} is damaged; delete it, and the sweep renders those points again"
                ) from error
        raise


def _as_selector(indices: Any) -> Any:
    """Zarr reads a slice much faster than a list of the same indices."""
    if np.ndim(indices) == 0:
        return int(indices)
    is_run = len(indices) and (np.diff(indices) == 1).all()
    return slice(int(indices[0]), int(indices[-1]) + 1) if is_run else indices


class StoredArray(BackendArray):
    """A stored variable as one sweep left it.

    `expected` holds that sweep's fingerprints, and `indices` its labels' places in the store.
    """

    def __init__(
        self,
        array: Any,
        variable: Variable,
        fingerprints: Any,
        expected: NDArray[np.uint64],
        indices: list[NDArray[np.intp]],
    ) -> None:
        self.shape, self.dtype = expected.shape + array.shape[expected.ndim :], variable.dtype
        self._array, self._variable = array, variable
        self._fingerprints, self._expected, self._indices = fingerprints, expected, indices

    def data(self) -> Any:
        """Return an array for xarray to hold: in memory if it is small, else lazy."""
        if math.prod(self.shape) * self.dtype.itemsize <= BATCH_BYTES:
            return self._read((slice(None),) * len(self.shape))
        return indexing.LazilyIndexedArray(self)

    def __getitem__(self, key: Any) -> Any:
        support = indexing.IndexingSupport.OUTER
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def _read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        points, within = key[: self._expected.ndim], key[self._expected.ndim :]
        stored = [indices[chosen] for indices, chosen in zip(self._indices, points, strict=True)]
        selection = tuple(map(_as_selector, stored))
        with naming_damage(self._array, len(points)):
            values = np.asarray(self._array.oindex[selection + within], self.dtype)
        expected: Any = self._expected
        for axis in reversed(range(len(points))):
            expected = expected[(slice(None),) * axis + (points[axis],)]
        # A writer clears the fingerprints first, so checking them last catches one at work too.
        if ((self._fingerprints.oindex[selection] != expected) & (expected != 0)).any():
            raise RuntimeError(
                f"a later sweep has replaced these results in {self._array.store.root}; "
                "use that sweep's result, or run this one again"
            )
        if values.size and not self._variable.layered:
            self._check_chunks(stored, expected)
        values[expected == 0] = self._variable.blank
        return values

    def _check_chunks(self, stored: list[Any], expected: Any) -> None:
        """Zarr reads a chunk that has been deleted as blank."""
        array, axes = self._array, [np.reshape(indices, -1) for indices in stored]
        finished = np.nonzero(np.reshape(expected, tuple(map(len, axes))))
        places = [a[k] // n for a, k, n in zip(axes, finished, array.chunks, strict=False)]
        for place in set(zip(*(side.tolist() for side in places), strict=True)):
            path = chunk_path(array, place + (0,) * (array.ndim - len(place)))
            if not path.exists():
                raise OSError(f"{path} is missing; run the sweep again to render those points")
