"""Indexing a list of draw calls."""

import sys

from .._base import checks
from .._base.counting import plural


def checked_step(step: int, count: int, noun: str) -> int:
    """Return a step counted from the start. A negative one counts from the end."""
    step = checks.integer("step", step, -sys.maxsize, sys.maxsize)
    if not -count <= step < count:
        raise IndexError(f"step {step} is outside this frame's {plural(count, noun)}")
    return step % count
