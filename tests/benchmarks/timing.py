"""Timing a call."""

import os
import statistics
import time
from contextlib import contextmanager

# The core reorganises a mesh on its third draw, and a driver compiles shaders on the first.
WARM_UP_FRAMES = 4


def samples(call, seconds, least=1):
    """Call for about `seconds`, and at least `least` times. Return how long each call took."""
    times, stop = [], time.perf_counter() + seconds
    while (start := time.perf_counter()) < stop or len(times) < least:
        call()
        times.append(time.perf_counter() - start)
    return times


def steady_median(call, seconds):
    for _ in range(WARM_UP_FRAMES):
        call()
    return statistics.median(samples(call, seconds, least=5))


@contextmanager
def on_cores(count):
    """Confine the processes started inside, since a driver also works on its caller's thread."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
