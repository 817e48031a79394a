"""An open GPU, and how one is opened."""

import os
import struct
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import DTypeLike, NDArray

from ... import _core
from .calls import checked, current, driver
from .compiler import cached_kernel
from .emitter import Program, emit
from .pinned import PinnedPool

AFTER_A_FORK = (
    "CUDA cannot be used in a process that was forked after CUDA had started; "
    'start workers with multiprocessing.get_context("spawn")'
)
_API_VERSION = 12000  # fixes the signatures that csrc/platform/cuda_driver.h declares
# Of csrc/scene/features.h: multisampling, layers and ordered passes. They shape a kernel's work,
# where any other feature only adds a case.
_SCHEDULING_FEATURES = 1 << 6 | 1 << 11 | 1 << 12
_MOST_LOADED = 64  # of each kernel; the code of one can take a megabyte


class Sizes(NamedTuple):
    """GpuSizes of csrc/platform/gpu.h."""

    piece_samples: int = 1 << 24
    queued_triangles: int = 1 << 19
    queued_regions: int = 1 << 24
    warps: int = 4096


@dataclass(frozen=True)
class Gpu:
    """What a call needs of a device. `empty` makes the arrays that results are copied into."""

    name: str
    handle: object
    stream: int
    empty: Callable[[tuple[int, ...], DTypeLike], NDArray[Any]]
    lock: threading.RLock = field(default_factory=threading.RLock)
    process: int = field(default_factory=os.getpid)


class _Kernel(NamedTuple):
    features: int
    programs: frozenset[str]

    def serves_as(self, other: _Kernel) -> bool:
        extra = self.features & ~other.features
        return (
            other.features & ~self.features == 0
            and other.programs <= self.programs
            and not extra & (_SCHEDULING_FEATURES if other.programs else ~0)
        )


class Kernels:
    """Those that are loaded. Past a limit, the one that was asked for longest ago makes way.

    Programs take seconds to compile, so a kernel that has them also serves for frames that need
    only some of what it holds, as when objects leave the view.
    """

    def __init__(self, load: Callable[[str, int, str], int], unload: Callable[[int], None]) -> None:
        self._load, self._unload = load, unload
        self._loaded: dict[str, dict[_Kernel, int]] = {}

    def find(
        self, name: str, features: int, described: Iterable[tuple[Any, ...]]
    ) -> tuple[int, bool]:
        """Return a kernel's address, and whether it is new.

        The core calls this. It remembers the answers, until one is new or an error.
        """
        programs = [Program(*each) for each in described]
        needed = _Kernel(features, frozenset(each.name for each in programs))
        loaded = self._loaded.setdefault(name, {})
        if fitting := [kernel for kernel in loaded if kernel.serves_as(needed)]:
            best = min(fitting, key=lambda it: (len(it.programs), it.features.bit_count()))
            loaded[best] = loaded.pop(best)
            return loaded[best], False
        loaded[needed] = self._load(name, features, emit(programs))
        if len(loaded) > _MOST_LOADED:
            self._unload(loaded.pop(next(iter(loaded))))
        return loaded[needed], True


@dataclass(frozen=True)
class _Pins:
    context: Any

    def pin(self, address: int, size: int) -> bool:
        with current(self.context):
            return not driver().cuMemHostRegister(address, size, 0)[0].value

    def unpin(self, address: int) -> None:
        with current(self.context):
            driver().cuMemHostUnregister(address)

    def finish_copies(self) -> None:
        with current(self.context):
            driver().cuCtxSynchronize()


def open_gpu(ordinal: int) -> Gpu:
    """Share the device's primary context, as torch and CuPy do, so that their arrays are ours."""
    api = driver()
    device = _find_device(ordinal)
    major, minor, processors = (
        checked(
            api.cuDeviceGetAttribute(
                getattr(api.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{n}"), device
            )
        )
        for n in ("COMPUTE_CAPABILITY_MAJOR", "COMPUTE_CAPABILITY_MINOR", "MULTIPROCESSOR_COUNT")
    )
    context = checked(api.cuDevicePrimaryCtxRetain(device))
    with current(context):
        stream = int(checked(api.cuStreamCreate(api.CUstream_flags.CU_STREAM_NON_BLOCKING)))

    def load(name: str, features: int, text: str) -> int:
        code = cached_kernel(name, features, text, f"sm_{major}{minor}", str(api.CUDA_VERSION))
        module = checked(api.cuModuleLoadData(code))
        return int(checked(api.cuModuleGetFunction(module, name.encode())))

    def unload(address: int) -> None:
        checked(api.cuStreamSynchronize(stream))  # it may be running
        checked(api.cuModuleUnload(checked(api.cuFuncGetModule(address))))

    names = _core.cuda_needs()[0].split()
    functions = [checked(api.cuGetProcAddress(name.encode(), _API_VERSION, 0)) for name in names]
    table = struct.pack(f"{len(functions)}P", *map(int, functions))
    sizes = Sizes(warps=32 * processors)
    handle = _core.open_gpu(table, int(context), stream, sizes, Kernels(load, unload).find)
    return Gpu(f"cuda:{ordinal}", handle, stream, PinnedPool(_Pins(context)).empty)


def _find_device(ordinal: int) -> Any:
    api = driver()
    try:
        (error,) = api.cuInit(0)
    except RuntimeError as missing:
        raise RuntimeError(
            "device='cuda' needs NVIDIA's driver, which is not installed"
        ) from missing
    if error.name == "CUDA_ERROR_NOT_INITIALIZED":
        raise RuntimeError(AFTER_A_FORK)
    if error.value:
        raise RuntimeError(f"device='cuda' found no NVIDIA GPU that it can use: {error.name}")
    supported, needed = checked(api.cuDriverGetVersion()) // 1000, api.CUDA_VERSION // 1000
    if supported < needed:
        raise RuntimeError(
            f"NVIDIA's driver is too old: it runs CUDA {supported}, and the cuda-bindings package "
            f"is for CUDA {needed}; update the driver"
            + (f', or run: pip install "cuda-bindings[all]=={supported}.*"' * (supported >= 12))
        )
    if ordinal >= (count := checked(api.cuDeviceGetCount())):
        raise ValueError(
            f"device must be a GPU from cuda:0 to cuda:{count - 1}, got cuda:{ordinal}"
        )
    return checked(api.cuDeviceGet(ordinal))
