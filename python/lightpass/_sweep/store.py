"""Keep a sweep's results in a Zarr store.

Beside the results lies each point's fingerprint, or 0. A write clears the fingerprints, writes the
results and sets the fingerprints, and Zarr replaces each file atomically. So wherever a process is
killed, a fingerprint that is set vouches for its results.
"""

import math
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import extras
from .job import BATCH_BYTES, Done, Job
from .memory import padded
from .points import free_name
from .store_axes import Coords, Placement, describe, placement, plain_coords
from .store_chunks import chunk_path, chunk_shape, write_points
from .store_folder import ADVICE, FORMAT, HEADER, Header, claimed, store_path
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
    identity = {
        "parameters": describe(plain_coords(job.points)),
        "outputs": {"buffers": sorted(job.outputs), "reduced": job.reduce is not None},
    }
    with claimed(path, identity) as header:
        yield Store(path, header, job, identity)


class Store:
    """A claimed store. `fingerprints` are those of the job's points, `variables` its layout."""

    slots = None

    def __init__(self, path: Path, header: Header | None, job: Job, identity: Header) -> None:
        self._identity = identity  # what the header of a new store says of the job
        self._path, self.job, self._axes = path, job, len(job.points.shape)
        self._placement = Placement.identical(job.points)
        self._pending: list[Done] = []
        self._pending_bytes, self._flushed = 0, -math.inf
        self._arrays: dict[str, Any] = {}
        self.variables: dict[str, Variable] = {}
        self.fingerprints = np.zeros(job.points.count, np.uint64)
        if header is not None and "variables" in header:
            self._open(header["variables"])
            if "growing" in header:
                header = self._finish_growing()
            if header["parameters"] != identity["parameters"]:
                self._placement = self._place(header["parameters"])
            self.fingerprints = self._placement.gather(self._vouching_fingerprints())

    def _lost(self, name: str) -> FileExistsError:
        return FileExistsError(f"the store {self._path} has lost its {name}; {ADVICE}")

    def _open(self, described: dict[str, Any]) -> None:
        group = zarr.open_group(self._path, mode="r+")
        for name in ("fingerprint", *(entry[0] for entry in described.values())):
            if name not in group:
                raise self._lost(name)
        self._stored_fingerprints = group["fingerprint"]
        for key, (name, dtype, layered) in described.items():
            # Every chunk is written, so that a missing one is known to be lost.
            array = self._arrays[key] = group[name].with_config({"write_empty_chunks": True})
            own = slice(self._axes, None)
            dims = array.metadata.dimension_names[own]
            self.variables[key] = Variable(name, dims, array.shape[own], np.dtype(dtype), layered)

    def _place(self, parameters: list[list[Any]]) -> Placement:
        group, stored = zarr.open_group(self._path, mode="r"), {}
        for entry in parameters:
            name, dim = entry[:2]
            stored[name] = dim, group[name][...] if name in group else np.zeros(0)
            if describe({name: stored[name]}) != [entry]:
                raise self._lost(name)
        if (found := placement(self.job.points, stored)) is None:
            raise FileExistsError(
                f"the store {self._path} holds a sweep with other parameters: "
                f"they share no point; {ADVICE}"
            )
        return found

    def _grow(self) -> None:
        """Note the new labels in the header first, so that a later run can finish the change."""
        group = zarr.open_group(self._path, mode="r+")
        added = {name: labels.tolist() for name, (_, labels) in self._placement.added.items()}
        group.attrs[HEADER] = group.attrs[HEADER] | {"growing": added}
        self._finish_growing()
        self._placement = self._placement._replace(added={})

    def _finish_growing(self) -> Header:
        group = zarr.open_group(self._path, mode="r+")
        header: Header = dict(group.attrs[HEADER])
        labels, entries = header.pop("growing"), {e[0]: e for e in header["parameters"]}
        coords = {name: (entries[name][1], np.array(labels[name])) for name in labels}
        _write_coords(group, coords)
        entries |= {entry[0]: entry for entry in describe(coords)}
        shape = tuple(entries[dim][2] for dim in self.job.points.sizes)
        for array in (self._stored_fingerprints, *self._arrays.values()):
            array.resize(shape + array.shape[self._axes :])
        header["parameters"] = list(entries.values())
        group.attrs[HEADER] = header
        return header

    def _vouching_fingerprints(self) -> NDArray[np.uint64]:
        """Mark points unfinished if an incomplete copy of the store has left their chunk behind."""
        grid: NDArray[np.uint64] = self._stored_fingerprints[...]
        for array in self._arrays.values():
            chunks = array.chunks[: grid.ndim]
            for place in np.ndindex(array.cdata_shape if array.size else 0):
                box = tuple(slice(i * n, (i + 1) * n) for i, n in zip(place, chunks, strict=False))
                if grid[box].any() and not chunk_path(array, place).exists():
                    self._stored_fingerprints[box] = grid[box] = 0
        return grid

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
        header = {"format": FORMAT, **self._identity}
        group = zarr.open_group(self._path, mode="a", attributes={HEADER: header})
        _write_coords(group, plain_coords(self.job.points))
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
            shape=self.job.points.shape + variable.shape,
            chunks=chunk_shape(self.job.points.shape, min(points, _CHUNK_POINTS)) + chunk,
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
        place = self._placement.place(done.span.start)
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
            f"points of this sweep, and the one at {self.job.points.describe(point)} {reason}; "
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
        if self._placement.added:  # only now, so that a sweep that is refused changes nothing
            self._grow()
        places = np.ravel_multi_index(self._placement.place(points), self._placement.shape)
        write = partial(write_points, shape=self._placement.shape, points=places)
        if self.fingerprints[points].any():
            self.fingerprints[points] = 0
            write(self._stored_fingerprints, rows=self.fingerprints[points])
        for key, array in self._arrays.items():
            parts = [done.arrays[key] for done in results]
            if self.variables[key].layered:
                layers = max(array.shape[self._axes], *(rows.shape[1] for rows in parts))
                if layers > array.shape[self._axes]:
                    array.resize((*self._placement.shape, layers, *self.variables[key].shape[1:]))
                parts = [padded(rows, layers) for rows in parts]
            rows = parts[0] if len(parts) == 1 else np.concatenate(parts)
            rows = rows.astype(self.variables[key].dtype, copy=False)
            write(array, rows=rows)
        fingerprints = np.array(
            [value for done in results for value in done.fingerprints], np.uint64
        )
        write(self._stored_fingerprints, rows=fingerprints)
        self.fingerprints[points] = fingerprints

    def contents(self, finished: NDArray[np.bool_]) -> dict[str, Any]:
        """Return each variable in the shape of the sweep, blank where not `finished`."""
        self.flush()
        expected = (self.fingerprints * finished).reshape(self.job.points.shape)
        stored = self._stored_fingerprints
        # A point for which the store has not grown is unfinished, and any other may stand for it.
        indices = list(
            map(np.minimum, self._placement.indices, np.array(stored.shape) - 1, strict=True)
        )
        return {
            key: StoredArray(array, self.variables[key], stored, expected, indices).data()
            for key, array in self._arrays.items()
        }


def _write_coords(group: Any, coords: Coords) -> None:
    for name, (dim, labels) in coords.items():
        dtype = str if labels.dtype.kind in "OU" else labels.dtype
        layout = {"shape": labels.shape, "dtype": dtype, "dimension_names": [dim]}
        group.create_array(name, **layout, overwrite=True)[:] = labels


def _summary(variables: dict[str, Variable]) -> str:
    return ", ".join(f"{v.name} as {v.dtype} {v.shape}" for v in variables.values())
