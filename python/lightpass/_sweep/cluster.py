"""Run a job on a Dask cluster."""

import itertools
import pickle
import time
import traceback
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from .._base import checks, extras
from .._engine.threads import ThreadLimit
from .imports import Imports
from .job import (
    BATCH_BYTES,
    BATCH_SECONDS,
    Done,
    Event,
    Failed,
    Job,
    Runner,
    Stored,
    next_size,
)

distributed = extras.require("distributed", "cluster")

_TASKS_PER_THREAD = 2  # one to run, and one to follow it without a round trip
_TASK_BYTES = BATCH_BYTES // 2
_TASK_SECONDS = 8 * BATCH_SECONDS


class _JobPlugin(distributed.WorkerPlugin):  # type: ignore[name-defined,misc]
    """Carries a job, with its meshes, once to every worker: also to those that join later."""

    def __init__(self, job: Job, is_stored: bool) -> None:
        self._imports = Imports(job.reduce if is_stored else None)
        self._pickled, self._threads = distributed.protocol.pickle.dumps(job), job.threads

    def setup(self, worker: Any) -> None:
        with ThreadLimit(self._threads):  # making a mesh takes threads too
            self.job: Job = pickle.loads(self._pickled)
        self._imports.check()
        self._pickled = b""


@contextmanager
def runner(client: Any, job: Job, is_stored: bool) -> Iterator[Runner]:
    """Give a function that runs spans of `job` on the client's workers."""
    checks.instance("client", client, distributed.Client)
    if client.asynchronous:
        raise ValueError("client must be a blocking Client, got an asynchronous one")
    name = f"lightpass-sweep-{uuid.uuid4().hex}"
    try:
        client.register_plugin(_JobPlugin(job, is_stored), name=name)
        yield partial(_run, client, name)
    finally:
        if client.status == "running":
            with suppress(Exception):  # it may never have arrived, and the first error matters
                client.unregister_worker_plugin(name)


def _run(
    client: Any, name: str, spans: list[range], stored: Stored, stopped: Callable[[], bool]
) -> Generator[Event]:
    """Keep a few tasks in flight, so that results cannot pile up faster than they are stored."""
    waiting, size = deque(spans), 1
    running: dict[Any, range] = {}
    completed = distributed.as_completed(loop=client.loop)
    try:
        while running or (waiting and not stopped()):
            window = _TASKS_PER_THREAD * max(1, sum(client.nthreads().values()))
            while waiting and len(running) < window and not stopped():
                part = _take(waiting, size, window)
                known = None if stored is None else stored[part.start : part.stop]
                future = client.submit(
                    _task, name, part, known, key=f"lightpass-{uuid.uuid4().hex}"
                )
                running[future] = part
                completed.add(future)
            for future in completed.next_batch():
                events, size, unfinished = _outcome(future, running.pop(future))
                waiting.extendleft(reversed(unfinished))
                yield from events
    finally:
        if running and client.status == "running":
            client.cancel(list(running))


def _take(waiting: deque[range], size: int, window: int) -> range:
    """Cut the next task off the front. Tasks shrink toward the end, so that all finish together."""
    in_sight = sum(map(len, itertools.islice(waiting, size * window)))
    length = max(1, min(size, in_sight // window))
    first = waiting.popleft()
    if first[length:]:
        waiting.appendleft(first[length:])
    return first[:length]


def _outcome(future: Any, part: range) -> tuple[list[Event], int, list[range]]:
    """Return a task's events, the size for the next task, and the spans that it left."""
    try:
        events, size = future.result()
    except distributed.KilledWorker as error:
        if len(part) == 1:
            return [Failed(part, error)], 1, []
        return [], 1, [range(point, point + 1) for point in part]  # find the point at fault
    finally:
        future.release()
    rest = range(events[-1].span.stop, part.stop)
    return events, size, [rest] if rest else []


def _task(name: str, span: range, stored: Stored) -> tuple[list[Event], int]:
    """Do as much of `span` as fits a task's time and memory, and suggest the next task's size."""
    began = time.perf_counter()
    events: list[Event] = []
    held = 0
    job = distributed.get_worker().plugins[name].job
    with ThreadLimit(job.threads):
        for event in job.run(span, stored):
            events.append(_portable(event) if isinstance(event, Failed) else event)
            held += event.nbytes if isinstance(event, Done) else 0
            if held >= _TASK_BYTES or time.perf_counter() - began > _TASK_SECONDS:
                break
    count = events[-1].span.stop - span.start
    fitting = _TASK_BYTES * count // max(held, 1)
    return events, max(1, min(next_size(count, time.perf_counter() - began), fitting))


def _portable(failed: Failed) -> Failed:
    """Give a failure an exception that survives pickling, with its traceback as a note."""
    error = failed.error
    where = "".join(traceback.format_tb(error.__traceback__))
    try:
        pickle.loads(distributed.protocol.pickle.dumps(error))
    except Exception:
        error = RuntimeError(f"{type(error).__name__}: {error}")
    error.add_note(f"On a worker, in:\n{where}")
    return Failed(failed.span, error.with_traceback(None))
