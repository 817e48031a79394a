"""Build, render and reduce a span of points, in this process or on a worker."""

import itertools
import math
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._base import checks
from .._engine import __version__
from .._engine.outputs import LAYERED, layout
from .._scene.frame import Frame
from .._scene.render import capture_batch
from .._scene.scene import Scene
from .fingerprint import Fingerprints
from .points import Points

BATCH_BYTES = 32 << 20
BATCH_SECONDS = 0.25
_MOST_BATCHED = 512
_LEAST_BATCHED = 4  # even slow frames gain from sharing their visibility
UNNAMED = ""  # the name of a reduction that is not a dict

type Arrays = dict[str, NDArray[Any]]
type Layouts = dict[str, tuple[tuple[int, ...], Any]]
# A store's fingerprints for the points of a span, or None without a store.
type Stored = NDArray[np.uint64] | None
# Offers the final place of a span's buffers, which saves a copy.
type Slots = Callable[[range, Layouts], Arrays | None]


class Done(NamedTuple):
    """The results of neighbouring points: each array has one leading entry per point."""

    span: range
    arrays: Arrays
    fingerprints: list[int]
    gamma: bool

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.arrays.values())


class Unchanged(NamedTuple):
    """Points whose stored results still hold."""

    span: range
    gamma: bool


class Changed(NamedTuple):
    """Points whose stored results came from something else, and may not be replaced."""

    span: range


class Failed(NamedTuple):
    span: range
    error: Exception


type Event = Done | Unchanged | Changed | Failed
# Yields the events of some spans in any order, and starts nothing new once the callback says stop.
# Its fingerprints are those of the whole sweep.
type Runner = Callable[[list[range], Stored, Callable[[], bool]], Generator[Event]]


@dataclass
class Job:
    """Everything that determines a sweep's results."""

    build: Callable[..., Scene]
    points: Points
    outputs: list[str]
    single_output: bool
    dtype: DTypeLike
    reduce: Callable[[Any], Any] | None
    threads: int  # for a `ThreadLimit`, which whoever runs the job applies
    device: str
    overwrite: bool
    _recipe: bytes = b""
    _fingerprints: Fingerprints = field(default_factory=Fingerprints)

    def fingerprint_recipe(self) -> set[str]:
        """Record all that is not the scene, before any call can change the reducer's state.

        Return what could not be recorded.
        """
        takes_array = self.single_output and self.reduce is not None
        given = sorted(self.outputs), takes_array, np.dtype(self.dtype).name, self.reduce
        self._recipe = self._fingerprints.of((__version__, *given))
        return self._fingerprints.opaque

    def run(self, span: range, stored: Stored, slots: Slots | None = None) -> Iterator[Event]:
        """Yield events that cover `span`, in order."""
        start, size = span.start, _LEAST_BATCHED
        while start < span.stop:
            began = time.perf_counter()
            scenes, error = self._build(range(start, min(start + size, span.stop)))
            if stored is None:
                yield from self._render_runs(_Batch(start, scenes, [0] * len(scenes)), slots)
            else:
                yield from self._render_changed(start, scenes, stored[start - span.start :])
            start += len(scenes)
            if error is not None:
                yield Failed(range(start, start + 1), error)
                start += 1
            fitting = next_size(len(scenes), time.perf_counter() - began)
            size = min(max(fitting, _LEAST_BATCHED), _MOST_BATCHED)

    def _build(self, span: range) -> tuple[list[Scene], Exception | None]:
        """Return the scenes of the first points of `span`, and the error of the next, if any."""
        scenes: list[Scene] = []
        deadline = time.perf_counter() + BATCH_SECONDS
        try:
            for point in span:
                scene = self.build(**self.points[point])
                scenes.append(checks.instance("the result of build", scene, Scene))
                if time.perf_counter() > deadline:  # scenes that are slow to build are large
                    break
        except Exception as error:
            return scenes, error
        return scenes, None

    def _render_changed(
        self, start: int, scenes: list[Scene], stored: NDArray[np.uint64]
    ) -> Iterator[Event]:
        digests = (self._fingerprints.of((self._recipe, scene)) for scene in scenes)
        # The low bit keeps a fingerprint from being 0, which means unfinished.
        batch = _Batch(start, scenes, [int.from_bytes(digest[:8]) | 1 for digest in digests])
        unchanged = np.array(batch.fingerprints, np.uint64) == stored[: len(scenes)]
        for same, run in batch.runs(unchanged.tolist()):
            if same:
                yield Unchanged(run.span, run.gamma)
            elif not self.overwrite and stored[run.start - start :][: len(run.scenes)].any():
                yield Changed(run.span)
            else:
                yield from self._render_runs(run, None)

    def _render_runs(self, batch: _Batch, slots: Slots | None) -> Iterator[Event]:
        """Render each run of neighbours whose buffers have one shape, in pieces of bounded size."""
        shapes: list[Any] = [(scene.width, scene.height) for scene in batch.scenes]
        if not set(self.outputs).isdisjoint((*LAYERED, "position")):
            shapes = [self._layouts(scene) for scene in batch.scenes]
        for _, run in batch.runs(shapes):
            layouts = self._layouts(run.scenes[0])
            size = sum(math.prod(shape) * np.dtype(t).itemsize for shape, t in layouts.values())
            step = max(1, BATCH_BYTES // max(size, 1))
            for first in range(0, len(run.scenes), step):
                piece = run.part(first, first + step)
                out = slots(piece.span, layouts) if slots and self.reduce is None else None
                yield from self._render(piece, out)

    def _layouts(self, scene: Scene) -> Layouts:
        return {name: layout(name, scene, self.dtype) for name in self.outputs}

    def _render(self, batch: _Batch, out: Arrays | None = None) -> Iterator[Event]:
        try:
            arrays = capture_batch(
                batch.scenes, self.outputs, dtype=self.dtype, out=out, device=self.device
            )
        except Exception as error:
            if len(batch.scenes) == 1:
                yield Failed(batch.span, error)
                return
            arrays = {}
        if arrays and self.reduce is None:
            yield batch.done(arrays)
            return
        for row in range(len(batch.scenes)):
            one = batch.part(row, row + 1)
            if arrays:
                yield self._reduced(one, {name: array[row] for name, array in arrays.items()})
            else:  # find the scene at fault, and save the others
                yield from self._render(one)

    def _reduced(self, one: _Batch, buffers: Arrays) -> Event:
        assert self.reduce is not None
        given = buffers[self.outputs[0]] if self.single_output else Frame(buffers, one.scenes[0])
        try:
            return one.done(_as_rows(self.reduce(given)))
        except Exception as error:
            return Failed(one.span, error)


class _Batch(NamedTuple):
    """The scenes of consecutive points."""

    start: int
    scenes: list[Scene]
    fingerprints: list[int]

    @property
    def span(self) -> range:
        return range(self.start, self.start + len(self.scenes))

    @property
    def gamma(self) -> bool:
        return all(scene.color_space == "gamma" for scene in self.scenes)

    def part(self, first: int, stop: int) -> _Batch:
        return _Batch(self.start + first, self.scenes[first:stop], self.fingerprints[first:stop])

    def runs(self, keys: list[Any]) -> Iterator[tuple[Any, _Batch]]:
        """Split wherever the key changes."""
        first = 0
        for key, group in itertools.groupby(keys):
            stop = first + len(list(group))
            yield key, self.part(first, stop)
            first = stop

    def done(self, arrays: Arrays) -> Done:
        return Done(self.span, arrays, self.fingerprints, self.gamma)


def next_size(size: int, seconds: float) -> int:
    """Return how many points fill `BATCH_SECONDS`, given how long the last `size` took."""
    return max(1, min(int(size * BATCH_SECONDS / max(seconds, 1e-6)), 8 * size))


def _as_rows(result: Any) -> Arrays:
    """Copy what a reducer returned into arrays with a leading axis."""
    if not isinstance(result, Mapping) or not result:
        return {UNNAMED: _as_row(result)}
    for name in result:
        if not (isinstance(name, str) and name.isidentifier()):
            raise ValueError(f"reduce must return identifiers as keys, got {name!r}")
    return {name: _as_row(value) for name, value in result.items()}


def _as_row(value: Any) -> NDArray[Any]:
    if isinstance(value, str):
        return np.array([str(value)], object)
    if isinstance(value, np.ma.MaskedArray):  # as in xarray, what is masked becomes NaN
        value = np.ma.filled(value.astype(np.promote_types(value.dtype, np.float32)), np.nan)
    array = checks.numeric("the result of reduce", value)
    if array.ndim or array.dtype == bool:
        return array[None].copy()
    if array.dtype.kind != "f" and abs(int(array)) > 2**53:
        raise ValueError(f"the result of reduce must be exact in float64, got {value}")
    # One point's 0 must not make integers of the others' fractions.
    return array[None].astype(np.float64)
