"""Run a job, here or on a cluster, and gather its results in memory or in a store."""

import itertools
import warnings
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from .._engine.threads import ThreadLimit
from .error import SweepError
from .job import Changed, Done, Event, Failed, Job, Runner, Slots, Stored, Unchanged
from .labelled import labelled
from .memory import Memory
from .variables import check_arrays, name_variables

if TYPE_CHECKING:
    from .store import Store

_BAR_DELAY_SECONDS = 2
_MOST_SPOT_CHECKS = 8
_GOLDEN_SECTION = 0.618034


def drive(job: Job, path: Any, client: Any, progress: bool | None, keep_going: bool) -> Any:
    """Return the labelled results of `job`, or raise with those that are finished."""
    with ExitStack() as stack:
        stack.enter_context(ThreadLimit(job.threads))
        store = None
        if path is not None:
            from .store import open_store

            store = stack.enter_context(open_store(path, job))
        keeper = Memory(job.points) if store is None else store
        run: Runner = partial(_run_here, job, keeper.slots)
        if client is not None:
            from .cluster import runner

            run = stack.enter_context(runner(client, job, is_stored=store is not None))
        advance = _progress_bar(stack, job.points.count, progress)

        tally = _Tally(job, keeper)
        try:
            if store is not None:
                _spot_check(store, run, tally)
            events = _events(job, run, keeper, lambda: bool(tally.errors) and not keep_going)
            with closing(events):
                for event in events:
                    if store is not None and isinstance(event, Changed):
                        cause = "another scene, reducer or lightpass version"
                        raise store.refusal(event.span.start, f"came from {cause}")
                    tally.add(event)
                    advance(len(event.span))
        except BaseException as error:  # Ctrl-C, or a cluster that is gone
            with suppress(Exception):  # if the store itself is at fault, `error` says so
                error.partial = tally.result()  # type: ignore[attr-defined]
            raise
        if tally.errors:
            raise tally.failure()
        return tally.result()


def _events(
    job: Job, run: Runner, keeper: Memory | Store, stopped: Callable[[], bool]
) -> Generator[Event]:
    """Go through stored points first, so that another sweep's store is refused before any write."""
    stored = keeper.fingerprints
    if stored is None or job.overwrite:
        yield from run([range(job.points.count)], stored, stopped)
        return
    for chosen in (stored != 0, stored == 0):
        if not stopped():
            yield from run(_spans(chosen), stored, stopped)


def _spans(chosen: NDArray[np.bool_]) -> list[range]:
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
    return list(itertools.starmap(range, edges.reshape(-1, 2).tolist()))


def _run_here(
    job: Job, slots: Slots | None, spans: list[range], stored: Stored, stopped: Callable[[], bool]
) -> Generator[Event]:
    for span in spans:
        known = None if stored is None else stored[span.start : span.stop]
        for event in job.run(span, known, slots):
            yield event
            if stopped():
                return


def _progress_bar(stack: ExitStack, total: int, progress: bool | None) -> Callable[[int], Any]:
    if progress is False:
        return lambda _: None
    # Plain text: a widget would be blank in a saved notebook.
    bar = tqdm(total=total, desc="sweep", unit="point", delay=0 if progress else _BAR_DELAY_SECONDS)
    update: Callable[[int], Any] = stack.enter_context(bar).update
    return update


def _spot_check(store: Store, run: Runner, tally: _Tally) -> None:
    """Repeat some stored points, to catch what no fingerprint covers, such as a reducer's files."""
    none_stored = np.zeros_like(store.fingerprints)
    for point in _spread(np.flatnonzero(store.fingerprints)):
        (event,) = run([range(point, point + 1)], none_stored, lambda: False)
        if not isinstance(event, Done):
            continue
        tally.lay_out(event)
        if store.contradicts(event):
            if not store.job.overwrite:
                raise store.refusal(point, "differs from what that point gives now")
            warnings.warn(
                f"the scene at {store.job.points.describe(point)} no longer gives its stored "
                "result, so the sweep starts afresh",
                stacklevel=4,
            )
            store.forget_all()
            return


def _spread(points: NDArray[np.intp]) -> list[int]:
    """Choose half of the points, up to a limit. Even steps could keep to one column of a grid."""
    count = min((len(points) + 1) // 2, _MOST_SPOT_CHECKS)
    shares = np.arange(1, count + 1) * _GOLDEN_SECTION % 1
    return list(dict.fromkeys(points[(shares * len(points)).astype(int)].tolist()))


class _Tally:
    """Which points have finished and which have failed."""

    def __init__(self, job: Job, keeper: Memory | Store) -> None:
        self._job, self._keeper = job, keeper
        self._finished = np.zeros(job.points.count, bool)
        self._laid_out = False
        self._gamma = True
        self.errors: dict[int, Exception] = {}

    def lay_out(self, done: Done) -> None:
        """Let the first results set the names, shapes and types."""
        if not self._laid_out:
            self._keeper.lay_out(name_variables(self._job, done.arrays))
            self._laid_out = True

    def add(self, event: Event) -> None:
        if isinstance(event, Failed):
            self._fail(event.span, event.error)
            return
        if isinstance(event, Done):
            self.lay_out(event)
            try:
                check_arrays(self._keeper.variables, event.arrays)
            except ValueError as error:
                self._fail(event.span, error)
                return
            for key, variable in self._keeper.variables.items():
                if variable.may_widen and event.arrays[key].itemsize > variable.dtype.itemsize:
                    self._keeper.widen(key)
            self._keeper.put(event)
        if isinstance(event, Done | Unchanged):
            self._gamma &= event.gamma
        self._finished[event.span.start : event.span.stop] = True

    def _fail(self, span: range, error: Exception) -> None:
        # A traceback keeps a batch of images alive, so only the first failure has one.
        self.errors |= dict.fromkeys(span, error.with_traceback(None) if self.errors else error)

    def result(self) -> Any:
        if not self._finished.any():
            return None
        contents = self._keeper.contents(self._finished)
        return labelled(self._job, self._keeper.variables, contents, self._finished, self._gamma)

    def failure(self) -> SweepError:
        points, errors = self._job.points, sorted(self.errors.items())
        first, cause = errors[0]
        others = f" and at {len(errors) - 1:,} more" if len(errors) > 1 else ""
        error = SweepError(
            f"the sweep failed at {points.describe(first)}{others}: {type(cause).__name__}: {cause}"
        )
        error.point, error.__cause__ = points[first], cause
        error.failures = [(points[point], exception) for point, exception in errors]
        error.partial = self.result()
        if error.partial is not None:
            finished = f"{self._finished.sum():,} of {points.count:,}"
            error.add_note(f"{finished} points finished; this error's `partial` holds them.")
        return error
