"""Keep a sweep's results in a Zarr store.

Beside the results lies each point's fingerprint, or 0. A write clears the fingerprints, writes the
results and sets the fingerprints, and Zarr replaces each file atomically. So wherever a process is
killed, a fingerprint that is set vouches for its results.
"""

import hashlib
import math
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import extras
from .job import BATCH_BYTES, Done, Job
from .memory import padded
from .points import free_name, label_text
from .store_chunks import chunk_path, chunk_shape, write_points
from .store_folder import ADVICE, FORMAT, HEADER, claimed, store_path
from .store_reader import StoredArray, naming_damage
from .variables import Variable

zarr = extras.require("zarr", "store")

_CHUNK_BYTES = 1 << 20
_CHUNK_POINTS = 4096
_FLUSH_SECONDS = 0.5


@contextmanager
def open_store(store: Any, job: Job) -> Iterator[Store]:
    """Give the store of `job`, new or not, and keep other writers out of it meanwhile."""
    path = store_path(store)
    if "fingerprint" in job.points.coords:
        raise ValueError('a sweep with a store cannot have a parameter named "fingerprint"')
    if opaque := job.fingerprint_recipe():
        warnings.warn(
            f"reduce refers to {min(opaque)}, whose changes cannot be followed, "
            "so this sweep cannot be resumed",
            stacklevel=6,
        )
    with claimed(path, _identity(job)) as header:
        yield Store(path, header, job)


def _identity(job: Job) -> dict[str, Any]:
    """Return what a store must have in common with `job` to be its own."""
    parameters = [
        [name, dim, len(labels), hashlib.sha256(repr(_plain(labels).tolist()).encode()).hexdigest()]
        for name, (dim, labels) in job.points.coords.items()
    ]
    outputs = {"buffers": sorted(job.outputs), "reduced": job.reduce is not None}
    return {"parameters": parameters, "outputs": outputs}


class Store:
    """A claimed store. `fingerprints` mirrors the stored ones, and `variables` its layout."""

    slots = None

    def __init__(self, path: Path, header: dict[str, Any] | None, job: Job) -> None:
        self._path, self.job, self._shape = path, job, job.points.shape
        self._pending: list[Done] = []
        self._pending_bytes, self._flushed = 0, -math.inf
        self._arrays: dict[str, Any] = {}
        self.variables: dict[str, Variable] = {}
        self.fingerprints = np.zeros(job.points.count, np.uint64)
        if header is not None and "variables" in header:
            self._open(header["variables"])
            self.fingerprints = self._stored_fingerprints[...].reshape(-1)
            self._forget_lost_chunks()

    def _open(self, described: dict[str, Any]) -> None:
        group = zarr.open_group(self._path, mode="r+")
        for name in ("fingerprint", *(entry[0] for entry in described.values())):
            if name not in group:
                raise FileExistsError(f"the store {self._path} has lost its {name}; {ADVICE}")
        self._stored_fingerprints = group["fingerprint"]
        for key, (name, dtype, layered) in described.items():
            # Every chunk is written, so that a missing one is known to be lost.
            array = self._arrays[key] = group[name].with_config({"write_empty_chunks": True})
            own = slice(len(self._shape), None)
            dims = array.metadata.dimension_names[own]
            self.variables[key] = Variable(name, dims, array.shape[own], np.dtype(dtype), layered)

    def _forget_lost_chunks(self) -> None:
        """Mark points unfinished if an incomplete copy of the store has left their chunk behind."""
        grid = self.fingerprints.reshape(self._shape)
        for array in self._arrays.values():
            chunks = array.chunks[: grid.ndim]
            for place in np.ndindex(array.cdata_shape if array.size else 0):
                box = tuple(slice(i * n, (i + 1) * n) for i, n in zip(place, chunks, strict=False))
                if grid[box].any() and not chunk_path(array, place).exists():
                    self._stored_fingerprints[box] = grid[box] = 0

    def lay_out(self, variables: dict[str, Variable]) -> None:
        """Create the arrays, or check that the stored ones can hold these variables."""
        if self.variables:
            if self.variables.keys() != variables.keys() or not all(
                self.variables[key].accepts(new.shape, new.dtype) for key, new in variables.items()
            ):
                raise FileExistsError(
                    f"the store {self._path} holds {_summary(self.variables)}, "
                    f"but this sweep gives {_summary(variables)}; {ADVICE}"
                )
            return
        header = {"format": FORMAT, **_identity(self.job)}
        group = zarr.open_group(self._path, mode="a", attributes={HEADER: header})
        for name, (dim, labels) in self.job.points.coords.items():
            plain = _plain(labels)
            dtype = str if plain.dtype.kind in "OU" else plain.dtype
            layout = {"shape": plain.shape, "dtype": dtype, "dimension_names": [dim]}
            group.create_array(name, **layout, overwrite=True)[:] = plain
        described = {}
        for key, variable in variables.items():
            name = free_name(variable.name, {"fingerprint"})
            self._create(group, name, variable)
            described[key] = name, variable.dtype.name, variable.layered
        if "fingerprint" not in group:  # overwriting would delete the lock
            self._create(group, "fingerprint", Variable("", (), (), np.dtype(np.uint64), False))
        group.attrs[HEADER] = header | {"variables": described}
        self._open(described)

    def _create(self, group: Any, name: str, variable: Variable) -> None:
        chunk = (1, *variable.shape[1:]) if variable.layered else variable.shape
        chunk = tuple(max(size, 1) for size in chunk)
        # With room to spare, only the header changes when a variable widens.
        dtype = np.dtype(float) if variable.may_widen else variable.dtype
        points = _CHUNK_BYTES // (math.prod(chunk) * dtype.itemsize)
        group.create_array(
            name,
            shape=self._shape + variable.shape,
            chunks=chunk_shape(self._shape, min(points, _CHUNK_POINTS)) + chunk,
            dtype=str if dtype.kind == "O" else dtype,
            fill_value=0 if variable.layered else variable.blank,
            compressors=zarr.codecs.ZstdCodec(level=1, checksum=True),
            dimension_names=(*self.job.points.sizes, *variable.dims),
            overwrite=name != "fingerprint",
        )

    def widen(self, key: str) -> None:
        if self._arrays[key].dtype != np.float64:
            raise FileExistsError(
                f"the store {self._path} holds positions as float32, which would round those of a "
                f"camera far from the origin; {ADVICE}"
            )
        group = zarr.open_group(self._path, mode="r+")
        header = group.attrs[HEADER]
        header["variables"][key][1] = "float64"
        group.attrs[HEADER] = header
        self._open(header["variables"])

    def contradicts(self, done: Done) -> bool:
        """Say whether a point has its stored fingerprint, but not its stored results."""
        if done.fingerprints != [int(self.fingerprints[done.span.start])]:
            return False
        place = np.unravel_index(done.span.start, self._shape)
        for key, rows in done.arrays.items():
            with naming_damage(self._arrays[key], len(place)):
                stored = np.asarray(self._arrays[key][place], rows.dtype)
            if self.variables[key].layered:
                rows = padded(rows, len(stored))
            if not np.array_equal(stored, rows[0], equal_nan=rows.dtype.kind == "f"):
                return True
        return False

    def refusal(self, point: int, reason: str) -> FileExistsError:
        return FileExistsError(
            f"the store {self._path} holds {np.count_nonzero(self.fingerprints):,} finished "
            f"points, and the one at {self.job.points.describe(point)} {reason}; "
            "give this sweep another path, or pass overwrite=True to replace what has changed"
        )

    def forget_all(self) -> None:
        self._stored_fingerprints[...] = self.fingerprints[...] = 0

    def put(self, done: Done) -> None:
        if done.nbytes >= BATCH_BYTES // 4:  # joining it to others would copy it
            self.flush()
        self._pending.append(done)
        self._pending_bytes += done.nbytes
        overdue = time.monotonic() - self._flushed > _FLUSH_SECONDS
        if overdue or self._pending_bytes >= BATCH_BYTES // 4:
            self.flush()

    def flush(self) -> None:
        """Write what `put` has gathered, touching each chunk once."""
        if self._pending:
            self._write_results(sorted(self._pending, key=lambda done: done.span.start))
        self._pending, self._pending_bytes, self._flushed = [], 0, time.monotonic()

    def _write_results(self, results: list[Done]) -> None:
        points = np.concatenate([np.arange(done.span.start, done.span.stop) for done in results])
        if self.fingerprints[points].any():
            self.fingerprints[points] = 0
            write_points(self._stored_fingerprints, self._shape, points, self.fingerprints[points])
        for key, array in self._arrays.items():
            parts = [done.arrays[key] for done in results]
            if self.variables[key].layered:
                layers = max(array.shape[-4], *(rows.shape[1] for rows in parts))
                if layers > array.shape[-4]:
                    array.resize((*self._shape, layers, *array.shape[-3:]))
                parts = [padded(rows, layers) for rows in parts]
            rows = parts[0] if len(parts) == 1 else np.concatenate(parts)
            rows = rows.astype(self.variables[key].dtype, copy=False)
            write_points(array, self._shape, points, rows)
        fingerprints = np.array(
            [value for done in results for value in done.fingerprints], np.uint64
        )
        write_points(self._stored_fingerprints, self._shape, points, fingerprints)
        self.fingerprints[points] = fingerprints

    def contents(self, finished: NDArray[np.bool_]) -> dict[str, Any]:
        """Return each variable in the shape of the sweep, blank where not `finished`."""
        self.flush()
        expected = (self.fingerprints * finished).reshape(self._shape)
        return {
            key: StoredArray(array, self.variables[key], self._stored_fingerprints, expected).data()
            for key, array in self._arrays.items()
        }


def _plain(labels: NDArray[Any]) -> NDArray[Any]:
    """Return labels that Zarr can hold."""
    return (
        np.array([label_text(label) for label in labels], object)
        if labels.dtype == object
        else labels
    )


def _summary(variables: dict[str, Variable]) -> str:
    return ", ".join(f"{v.name} as {v.dtype} {v.shape}" for v in variables.values())
