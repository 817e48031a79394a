"""Limits on the core's threads."""

from .. import _core
from .._base import checks


def thread_count(threads: int | None) -> int:
    """Return the core's thread limit, where 0 asks for the default."""
    if threads is None:
        return 0
    return min(checks.integer("threads", threads, 1, 2**31 - 1), _core.MAX_THREADS)


class ThreadLimit:
    """Limits all that this thread asks of the core in a `with` block. None changes nothing.

    A draw may first need mipmaps or reflections, and the limit must cover the making of those too.
    """

    __slots__ = ("_count", "_previous")

    def __init__(self, threads: int | None) -> None:
        self._count = thread_count(threads)

    def __enter__(self) -> None:
        if self._count:
            self._previous = _core.swap_default_threads(self._count)

    def __exit__(self, *_: object) -> None:
        if self._count:
            _core.swap_default_threads(self._previous)
