"""The GPU's emulator, which the core carries so that its back end is tested on any machine."""

import contextlib
import functools

import numpy as np

import lightpass as lp
from lightpass import _core
from lightpass._engine import devices
from lightpass._engine.cuda.gpu import Gpu, Sizes

EMULATOR = "cuda:9000"
ROOMY = Sizes(queued_triangles=1 << 12, queued_regions=1 << 14, warps=8)
# Pieces of a few frames, and queues that overflow.
CRAMPED = Sizes(piece_samples=10_000, queued_triangles=5, queued_regions=11, warps=4)
ALL_MEMORY = 2**63


@functools.cache
def _emulator(sizes):
    return Gpu(EMULATOR, _core.open_emulator(sizes), 0, np.empty)


@contextlib.contextmanager
def emulated(sizes=ROOMY):
    """Make EMULATOR a device for a while."""
    devices._gpus[EMULATOR] = _emulator(sizes)
    try:
        yield EMULATOR
    finally:
        del devices._gpus[EMULATOR]
        _core.set_emulated_memory(ALL_MEMORY)


@functools.cache
def has_gpu():
    try:
        devices.gpu_named("cuda")
    except ImportError, RuntimeError:
        return False
    return True


def without_programs(scene):
    built_in = lp.UnlitMaterial | lp.PhongMaterial | lp.StandardMaterial
    return scene.replace(objects=[it for it in scene.objects if isinstance(it.material, built_in)])


def gpu_can_draw(scene):
    return without_programs(scene).objects == scene.objects


class OnEmulator:
    """A NumPy array that says that it is on the emulator, as a torch tensor would of a GPU."""

    def __init__(self, array):
        self.array, self.shape, self.dtype = array, array.shape, array.dtype

    def __dlpack_device__(self):
        return 2, int(EMULATOR.removeprefix("cuda:"))

    def __dlpack__(self, stream):
        return self.array.__dlpack__()
