"""Compiles a kernel from the C source that the extension carries, and keeps it on disk."""

import hashlib
import os
import re
import threading
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from pathlib import Path

from ... import _core
from ..._base import extras
from ..._base.writing import replacing
from .calls import checked, nvrtc

_PHONG_ALONE = 1  # as a set of Feature, in csrc/scene/features.h
_MOST_CACHED_BYTES, _SUFFIX = 1 << 30, ".lightpass-kernel"
_ENTRY, _PROGRAMS = b"device/entry.cu", b"emitted_programs.h"
_STANDARD_HEADERS = b"assert.h float.h math.h stdatomic.h stdbool.h stddef.h stdint.h string.h"
# Each operation must round as the source says, and as the CPU does.
_OPTIONS = (
    *("--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true"),
    *("--std=c++20", "--device-as-default-execution-space", "--disable-warnings"),
)


def cached_kernel(name: str, features: int, text: str, architecture: str, toolkit: str) -> bytes:
    """Return a kernel's machine code, from the disk if it has been compiled there before.

    `text` is that of its programs.
    """
    options = kernel_options(name, features, architecture)
    key = hashlib.sha256(
        repr((toolkit, options, text)).encode() + _core.cuda_needs()[1]
    ).hexdigest()
    path = cache_folder() / f"{name}-{key[:32]}{_SUFFIX}"
    with suppress(OSError):
        stored = path.read_bytes()
        if stored[:32] == hashlib.sha256(stored[32:]).digest():  # the driver trusts what it loads
            return stored[32:]
    code = _compile_in_background(options, text).result()
    with suppress(OSError):  # without a writable cache, the next process compiles again
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(hashlib.sha256(code).digest() + code)
        _trim_cache(path.parent)
    return code


def _trim_cache(folder: Path) -> None:
    """Delete the oldest kernels past the limit. The folder may hold other files."""
    kernels = {path: path.stat() for path in folder.glob(f"*{_SUFFIX}")}
    total = 0
    for path in sorted(kernels, key=lambda path: -kernels[path].st_mtime_ns):
        if (total := total + kernels[path].st_size) > _MOST_CACHED_BYTES:
            path.unlink(missing_ok=True)


def cache_folder() -> Path:
    if chosen := os.environ.get("LIGHTPASS_CACHE"):
        return Path(chosen)
    return Path(extras.require("platformdirs", "cuda").user_cache_dir("lightpass", False))


def kernel_options(name: str, features: int, architecture: str) -> tuple[str, ...]:
    macros = {"KERNEL": name, "FEATURES": f"{features}u", "BLOCKS": _blocks(name, features)}
    return (*_OPTIONS, f"-arch={architecture}", *(f"-D{k}={v}" for k, v in macros.items()))


def _blocks(name: str, features: int) -> int:
    """Return how many blocks must fit on a multiprocessor, which limits a thread's registers."""
    if name.startswith("draw"):
        return 10 if name == "draw_faces" and not features else 8
    return 9 if features == _PHONG_ALONE else 4


def compile_kernel(options: tuple[str, ...], text: str) -> tuple[bytes, str]:
    """Return machine code and the compiler's log."""
    api, sources = nvrtc(), _sources() | {_PROGRAMS: _as_cpp(text.encode())}
    program = checked(
        api.nvrtcCreateProgram(
            sources[_ENTRY], _ENTRY, len(sources), [*sources.values()], [*sources]
        )
    )
    try:
        (error,) = api.nvrtcCompileProgram(program, len(options), [o.encode() for o in options])
        log = bytearray(checked(api.nvrtcGetProgramLogSize(program)))
        checked(api.nvrtcGetProgramLog(program, log))
        report = log.rstrip(b"\0").decode(errors="replace")
        if error.value:
            raise RuntimeError(
                f"NVRTC cannot compile a kernel for this GPU: {error.name}\n{report}"
            )
        code = bytearray(checked(api.nvrtcGetCUBINSize(program)))
        checked(api.nvrtcGetCUBIN(program, code))
        return bytes(code), report
    finally:
        api.nvrtcDestroyProgram(program)


def _compile_in_background(options: tuple[str, ...], text: str) -> Future[bytes]:
    """NVRTC takes seconds and hears no Ctrl-C, but a thread that waits for it does."""
    code: Future[bytes] = Future()

    def work() -> None:
        try:
            code.set_result(compile_kernel(options, text)[0])
        except Exception as error:
            code.set_exception(error)

    threading.Thread(target=work, name="lightpass-nvrtc").start()
    return code


def _as_cpp(source: bytes) -> bytes:
    """NVRTC compiles C++, in which C's `(Type){...}` is spelt `Type{...}`. Nothing else changes."""
    return re.sub(rb"\((\w+)\)\{", rb"\1{", source)


@cache
def _sources() -> dict[bytes, bytes]:
    parts = _as_cpp(_core.cuda_needs()[1]).split(b"\0")
    return dict(zip(parts[:-1:2], parts[1::2], strict=True)) | dict.fromkeys(
        _STANDARD_HEADERS.split(), b""
    )
