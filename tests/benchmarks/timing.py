"""Timing a call."""

import os
import time
from contextlib import contextmanager

import numpy as np

# The core reorganises a mesh on its third draw, and a driver compiles shaders on the first.
WARM_UP_FRAMES = 4


def samples(call, seconds):
    """Call for about `seconds`, and at least once. Return how long each call took."""
    times, stop = [], time.perf_counter() + seconds
    while (start := time.perf_counter()) < stop or not times:
        call()
        times.append(time.perf_counter() - start)
    return times


def medians_in_turn(calls, seconds, rounds=5):
    """Give each call about `seconds`, taking turns so that a busy machine slows them alike."""
    for call in calls * WARM_UP_FRAMES:
        call()
    medians = [
        [np.median(samples(call, seconds / rounds)) for call in calls] for _ in range(rounds)
    ]
    return np.median(medians, axis=0)


@contextmanager
def on_cores(count):
    """Confine the processes started inside, since a driver also works on its caller's thread."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
