"""The GPU's emulator, which the core carries so that its back end is tested on any machine."""

import contextlib
import ctypes
import functools

import numpy as np

from lightpass import _core
from lightpass._engine import devices
from lightpass._engine.cuda.gpu import Gpu, Kernels, Sizes
from support.c_library import compile_library

EMULATOR = "cuda:9000"
ROOMY = Sizes(queued_triangles=1 << 12, queued_regions=1 << 14, warps=8)
# Pieces of a few frames, and queues that overflow.
CRAMPED = Sizes(piece_samples=10_000, queued_triangles=5, queued_regions=11, warps=4)
ALL_MEMORY = 2**63


@functools.cache
def _emulator(sizes, load):
    finder = [Kernels(load, load.unloaded.append).find] if load else []
    return Gpu(EMULATOR, _core.open_emulator(sizes, *finder), 0, np.empty)


@contextlib.contextmanager
def emulated(sizes=ROOMY, load=None):
    """Make EMULATOR a device for a while. With `load`, it runs programs from their CUDA text."""
    devices._gpus[EMULATOR] = _emulator(sizes, load)
    try:
        yield EMULATOR
    finally:
        del devices._gpus[EMULATOR]
        _core.set_emulated_memory(ALL_MEMORY)


class HostCompiler:
    """A `load` for the emulator: compiles programs' text as C, and notes what was asked for."""

    _UNIT = """
        #define ISA_SCALAR
        #define ISA_NAME scalar
        #include "lights/reflections.c"
        #include "materials/fetches.c"
        #include "shade/attributes.c"
        #include "shade/environment.c"
        #include "shade/footprints.c"
        #include "shade/sampling.c"
        #include "device/steps.h"
        {text}
        void run(Interpreter *vm, Fragments *f, Site site, bool is_setup) {{
            run_program(vm, f, site, is_setup);
        }}
    """
    # Inlined and not optimised, each instruction would hold the code of every operation.
    _FLAGS = ("-O0", "-DNDEBUG", "-Dalways_inline=unused")

    def __init__(self, folder):
        self.folder, self.kernels, self.unloaded, self._libraries = folder, [], [], {}

    def __call__(self, name, features, text):
        self.kernels.append((name, features, text))
        if text not in self._libraries:
            (folder := self.folder / str(len(self._libraries))).mkdir()
            (folder / "programs.c").write_text(self._UNIT.format(text=text), encoding="utf-8")
            self._libraries[text] = compile_library(folder, folder / "programs.c", *self._FLAGS)
        return ctypes.cast(self._libraries[text].run, ctypes.c_void_p).value


@functools.cache
def has_gpu():
    try:
        devices.gpu_named("cuda")
    except ImportError, RuntimeError:
        return False
    return True


class OnEmulator:
    """A NumPy array that says that it is on the emulator, as a torch tensor would of a GPU."""

    def __init__(self, array):
        self.array, self.shape, self.dtype = array, array.shape, array.dtype

    def __dlpack_device__(self):
        return 2, int(EMULATOR.removeprefix("cuda:"))

    def __dlpack__(self, stream):
        return self.array.__dlpack__()
