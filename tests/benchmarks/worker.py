"""Runs a contender, or one function, in a process of its own."""

import multiprocessing
import os
import statistics
from concurrent.futures import ProcessPoolExecutor
from unittest import mock

from benchmarks import timing
from benchmarks.rows import ROWS

_PICTURES_OF_A_LOOP = 5
_contender = _draw = None


def in_fresh_process(environment, function, *arguments):
    with mock.patch.dict(os.environ, environment), _new_process() as process:
        return process.submit(function, *arguments).result()


def _new_process():
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


class Worker:
    """Every method waits for its answer, so no two workers ever run at once."""

    def __init__(self, environment, contender_class, *arguments):
        self._process = _new_process()
        with mock.patch.dict(os.environ, environment):  # the process starts on the first call
            self.description = self._call(_start, contender_class, *arguments)

    def prepare(self, row_name, quick):
        """Set a row up. Return its picture, and the contender's report."""
        return self._call(_prepare, row_name, quick)

    def median(self, seconds):
        """Return the median time of the prepared row, in seconds, over a run of about `seconds`."""
        return self._call(_median, seconds)

    def close(self):
        self._process.shutdown()

    def _call(self, function, *arguments):
        return self._process.submit(function, *arguments).result()


def _start(contender_class, *arguments):
    global _contender
    _contender = contender_class(*arguments)
    return _contender.description


def _prepare(row_name, quick):
    global _draw
    _draw = None  # frees the last row
    _draw, report = _contender.prepare(ROWS[row_name].job(quick))
    pixels = _draw()[..., :3]
    return pixels[:: len(pixels) // _PICTURES_OF_A_LOOP] if pixels.ndim == 4 else pixels, report


def _median(seconds):
    return statistics.median(timing.samples(_draw, seconds))
