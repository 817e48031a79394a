"""Arrays that live on a GPU, such as torch's and CuPy's, reached through DLPack."""

import sys
from typing import TYPE_CHECKING, Any

from .._base import checks

if TYPE_CHECKING:
    from .cuda.gpu import Gpu

_CUDA_MEMORY = (2, 13)  # DLPack's kDLCUDA and kDLCUDAManaged


def is_on_a_gpu(array: Any) -> bool:
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] in _CUDA_MEMORY


def borrow(array: Any, gpu: Gpu | None) -> object:
    """Return an array's capsule. Our stream then waits for what its owner has queued so far."""
    index = array.__dlpack_device__()[1]
    place = f"cuda:{index}"
    if gpu is None or gpu.name != place:
        raise ValueError(
            f"out must be on the device that draws, {gpu.name if gpu else 'cpu'}, or in NumPy, "
            f"got an array on {place}; pass device={place!r}"
        )
    if not checks.is_tensor(array):
        return array.__dlpack__(stream=gpu.stream)
    torch = sys.modules["torch"]
    # An idle stream needs no ordering, which would take a tenth as long as drawing a frame.
    if not array.requires_grad and torch.cuda.current_stream(index).query():
        return torch.utils.dlpack.to_dlpack(array)
    with torch.cuda.device(index):  # it exports from no other
        return array.__dlpack__(stream=gpu.stream)
