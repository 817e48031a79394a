"""Memory for results that the GPU can copy into at full speed.

Touching and pinning fresh memory takes longer than drawing a frame, so a block is used again once
the array in it has died. It is ordinary memory, and so stays readable after a fork.
"""

import math
import os
import threading
import weakref
from typing import Any, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

_PAGE = 1 << 16  # of any system; a smaller copy is as quick without pinning
_MOST_PINNED = 2 << 30  # past this, results that the user keeps would crowd out everything else
_MOST_SPARE = 1 << 30
Block = NDArray[np.uint8]


class Pins(Protocol):
    """What the pool needs of CUDA."""

    def pin(self, address: int, size: int) -> bool:
        """Say whether the memory could be pinned."""

    def unpin(self, address: int) -> None: ...

    def finish_copies(self) -> None:
        """Wait for the GPU. A copy from pinned memory can outlast the array that it was given."""


class PinnedPool:
    def __init__(self, pins: Pins) -> None:
        self._pins = pins
        self._spare: dict[int, Block] = {}  # by id, oldest first
        self._pinned = self._spare_bytes = 0
        self._lock = threading.RLock()  # an array may die while this thread holds it
        self._process = os.getpid()

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        """Do what `np.empty` does."""
        size = math.prod(shape) * np.dtype(dtype).itemsize
        block = self._take(-(-size // _PAGE) * _PAGE) if _PAGE <= size <= _MOST_PINNED else None
        if block is None:
            return np.empty(shape, dtype)
        # Every view of the result keeps this alive, since what lies under it is no array.
        owner = np.frombuffer(block.data, dtype, math.prod(shape))
        weakref.finalize(owner, self._give_back, block).atexit = False
        return owner.reshape(shape)

    def _take(self, size: int) -> Block | None:
        with self._lock:
            for key, block in list(self._spare.items()):
                if size <= block.size <= size + size // 4 and self._spare.pop(key, None) is block:
                    self._spare_bytes -= block.size
                    self._pins.finish_copies()
                    return block
            self._trim(self._spare_bytes - (self._pinned + size - _MOST_PINNED))
            if self._pinned + size > _MOST_PINNED:
                return None
            memory = np.empty(size + _PAGE, np.uint8)
            block = memory[-memory.ctypes.data % _PAGE :][:size]
            if not self._pins.pin(block.ctypes.data, size):
                return None
            self._pinned += size
            return block

    def _give_back(self, block: Block) -> None:
        if os.getpid() == self._process:
            with self._lock:
                self._spare[id(block)] = block
                self._spare_bytes += block.size
                self._trim(_MOST_SPARE)

    def _trim(self, most: int) -> None:
        while self._spare and self._spare_bytes > most:
            block = self._spare.pop(next(iter(self._spare)))
            self._spare_bytes -= block.size
            self._pinned -= block.size
            self._pins.finish_copies()
            self._pins.unpin(block.ctypes.data)
