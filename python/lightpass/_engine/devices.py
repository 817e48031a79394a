"""What a call's `device` names."""

import os
import re
import threading
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .cuda.gpu import Gpu

CPU = "cpu"
_gpus: dict[str, Gpu] = {}
_opening = threading.Lock()


def device_name(device: Any) -> str:
    """Return "cpu" or "cuda:N". A `torch.device` reads as its name."""
    match = re.fullmatch("cpu|cuda(?::([0-9]{1,4}))?", str(device))
    if not match:
        raise ValueError(f"device must be 'cpu', 'cuda' or such as 'cuda:1', got {device!r}")
    return CPU if match[0] == CPU else f"cuda:{int(match[1] or 0)}"


def gpu_named(device: Any) -> Gpu | None:
    """Open a GPU on first use. None is the CPU."""
    name = device_name(device)
    if name == CPU:
        return None
    if name not in _gpus:
        from .cuda.gpu import open_gpu

        with _opening:
            if name not in _gpus:
                _gpus[name] = open_gpu(int(name.removeprefix("cuda:")))
    if _gpus[name].process != os.getpid():
        from .cuda.gpu import AFTER_A_FORK

        raise RuntimeError(AFTER_A_FORK)
    return _gpus[name]
