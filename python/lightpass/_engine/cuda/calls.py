"""Calls into NVIDIA's packages, with their error codes turned into exceptions."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from ..._base import extras


@cache
def driver() -> Any:
    return extras.require("cuda.bindings.driver", "cuda")


def nvrtc() -> Any:
    return extras.require("cuda.bindings.nvrtc", "cuda")


def checked(result: tuple[Any, ...]) -> Any:
    """Return the value in a call's (error, value) result, or raise its error."""
    error, *values = result
    if error.name.endswith("OUT_OF_MEMORY"):
        raise MemoryError("the GPU has too little free memory")
    if error.value:
        raise RuntimeError(f"CUDA failed with {error.name}")
    return values[0] if values else None


@contextmanager
def current(context: Any) -> Iterator[None]:
    """Make a context this thread's for a while, leaving alone the one that the user has chosen."""
    checked(driver().cuCtxPushCurrent(context))
    try:
        yield
    finally:
        driver().cuCtxPopCurrent()
