"""The buffers that the core can fill, arrays to hold them, and the call that fills them."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .. import _core
from .._base import checks
from . import tensors
from .devices import CPU, gpu_named
from .threads import ThreadLimit

if TYPE_CHECKING:
    from .cuda.gpu import Gpu

UNLIT_TERMS = ("background", "emission", "ambient", "light_probe", "lightmap", "reflection")
TERMS = (*UNLIT_TERMS, "main", "add", "vertex", "sh")
LOBES = ("diffuse", "specular", "unsplit")
COSTS = ("depth_complexity", "overdraw", "fragments", "lights_reaching", "pass_fragments")
COUNTS = ("add_passes", *COSTS)
LAYERED = ("lights", "passes", "pass_fragments")  # their first axis depends on the scene
_GROUPS = {"terms": TERMS, "costs": tuple(name for name in COSTS if name not in LAYERED)}

# Name: (type, trailing shape). Colour images have no fixed type.
_LAYOUTS: dict[str, tuple[Any, tuple[int, ...]]] = {
    "color": (None, (3,)),
    "rgba": (None, (4,)),
    "alpha": (np.float32, ()),
    "depth": (np.float32, ()),
    "normal": (np.float32, (3,)),
    "position": (np.float32, (3,)),
    "barycentrics": (np.float32, (3,)),
    "uv": (np.float32, (2,)),
    "albedo": (np.float32, (3,)),
    "object_id": (np.int32, ()),
    "face_id": (np.int32, ()),
    **dict.fromkeys(COUNTS, (np.int32, ())),
    **dict.fromkeys((*TERMS, *LOBES, "unlit", "lights", "passes"), (np.float32, (3,))),
}


class Drawable(Protocol):
    """A scene, or several of one size."""

    def _image_shape(self) -> tuple[int, ...]:
        """Return (H, W), or (N, H, W) for several."""

    def _layer_count(self, name: str) -> int:
        """Return the most images that a frame has in a `LAYERED` buffer."""

    def _packed_frames(self) -> tuple[tuple[Any, ...], tuple[Any, ...] | None]:
        """Return the scenes and variations that `read_frames` in csrc/binding/frames.c expects."""

    def _is_far_away(self) -> Any:
        """Say whether float32 is too coarse for positions in the world: in all frames, or each."""

    def _fill_positions(self, depths: NDArray[Any], positions: NDArray[Any]) -> None:
        """Unproject the "depth" buffer into a float64 "position" buffer."""


def draw(
    source: Drawable,
    names: Iterable[str],
    dtype: DTypeLike | None,
    out: Mapping[str, Any] | None,
    threads: int | None,
    device: Any,
) -> dict[str, Any]:
    """Return filled buffers by name, of which `out` may supply some. Every picture is made here."""
    if threads is not None:
        with ThreadLimit(threads):
            return draw(source, names, dtype, out, None, device)
    gpu = None if device is CPU else gpu_named(device)
    empty = np.empty if gpu is None else gpu.empty
    arrays = {}
    for name in names:
        given = out.get(name) if out else None
        arrays[name] = (
            empty(*layout(name, source, dtype))
            if given is None
            else _checked(given, name, source, dtype, gpu)
        )
    scenes, variations = source._packed_frames()
    if scenes and gpu is None:
        _core.render(scenes, variations, tuple(arrays.items()), None)
    elif scenes and gpu is not None:
        with gpu.lock:
            _core.render(scenes, variations, tuple(arrays.items()), gpu.handle)
    if out:  # a tensor comes back as itself
        arrays |= {name: out[name] for name in arrays if out.get(name) is not None}
    return arrays


def draw_image(
    source: Drawable,
    dtype: DTypeLike | None,
    alpha: bool,
    out: Any,
    threads: int | None,
    device: Any,
) -> NDArray[Any]:
    """Do what `Scene.render` does."""
    name = "rgba" if alpha is not False and checks.flag("alpha", alpha) else "color"
    given = None if out is None else {name: out}
    image: NDArray[Any] = draw(source, (name,), dtype, given, threads, device)[name]
    return image


def draw_buffers(
    source: Drawable,
    names: Iterable[str],
    dtype: DTypeLike | None,
    out: Any,
    threads: int | None,
    device: Any,
) -> dict[str, NDArray[Any]]:
    """Do what `Scene.capture` does."""
    names = expand(names)
    if out is not None:
        if not isinstance(out, Mapping):
            raise TypeError(f"out must map buffers' names to arrays, got {checks.describe(out)}")
        for name in out:
            checks.choice("each name in out", name, names)
    given = out.get("position") if out else None
    if "position" not in names or not _wants_doubles(source, given):
        return draw(source, names, dtype, out, threads, device)

    # The drivers write only float32. Depth is measured from the eye, so it has lost nothing.
    positions = np.empty((*source._image_shape(), 3)) if given is None else given
    target = _checked(positions, "position", source, None, None)
    others = [name for name in dict.fromkeys([*names, "depth"]) if name != "position"]
    arrays = draw(source, others, dtype, out, threads, device) | {"position": positions}
    if not isinstance(depths := arrays["depth"], np.ndarray):  # the caller's tensor
        depths = draw(source, ["depth"], None, None, threads, device)["depth"]
    with ThreadLimit(threads):
        source._fill_positions(depths, target)
    if given is None and (is_near := np.logical_not(source._is_far_away())).any():
        singles = {"position": np.empty(target.shape, np.float32)}  # as those frames have alone
        target[is_near] = draw(source, singles, None, singles, threads, device)["position"][is_near]
    return {name: arrays[name] for name in names}


def _wants_doubles(source: Drawable, positions: Any) -> bool:
    if positions is None:
        return bool(np.any(source._is_far_away()))
    return str(getattr(positions, "dtype", "")).endswith("float64")  # NumPy's or torch's


def encode(
    color: ArrayLike, *, gamma: bool = False, exposure: float = 1.0, tone_mapping: str | None = None
) -> NDArray[np.uint8]:
    """Return float colours as a scene with these settings would give them in uint8."""
    values = np.require(color, np.float32, ("C", "A", "E"))
    return _core.encode(values, gamma, exposure, tone_mapping)


def expand(names: Iterable[str]) -> list[str]:
    """Check buffer names, replacing a group by its members and nothing by "color"."""
    known = [checks.choice("a buffer's name", name, (*_LAYOUTS, *_GROUPS)) for name in names]
    groups = (_GROUPS.get(name, (name,)) for name in known)
    return list(dict.fromkeys(name for group in groups for name in group)) or ["color"]


def layout(name: str, source: Drawable, dtype: DTypeLike | None) -> tuple[tuple[int, ...], Any]:
    """Return the shape and type of a buffer."""
    fixed_dtype, channels = _LAYOUTS[name]
    shape = source._image_shape()
    if name in LAYERED:
        shape = (*shape[:-2], source._layer_count(name), *shape[-2:])
    if name == "position" and np.any(source._is_far_away()):
        fixed_dtype = np.float64
    return shape + channels, fixed_dtype or _color_dtype(dtype)


def _checked(
    out: Any, name: str, source: Drawable, dtype: DTypeLike | None, gpu: Gpu | None
) -> Any:
    """Return `out` in the form that the core writes to."""
    if not isinstance(out, np.ndarray) and tensors.is_on_a_gpu(out):
        target = tensors.borrow(out, gpu)
        given, is_packed = _core.describe_tensor(target)
        shown = f"an array of {out.dtype} and shape {tuple(out.shape)}"
    else:
        target = checks.instance("out", out.numpy() if checks.is_tensor(out) else out, np.ndarray)
        if not target.flags.writeable:
            raise ValueError("out must be writable and C-contiguous, got a read-only array")
        given, is_packed, shown = target.dtype, target.flags.carray, None
    shape, dtype = layout(name, source, given if dtype is None else dtype)
    if name == "position" and given in (np.float32, np.float64):
        dtype = given
    if out.shape != shape or given is None or given != dtype:
        raise ValueError(
            f"out must be a {np.dtype(dtype)} array of shape {shape}, "
            f"got {shown or checks.describe(target)}"
        )
    if not is_packed:
        raise ValueError("out must be writable and C-contiguous, got a strided or unaligned array")
    return target


def _color_dtype(dtype: Any) -> Any:
    if dtype is None:
        return np.uint8
    if np.dtype(dtype) not in (np.uint8, np.float32):
        raise ValueError(f"dtype must be uint8 or float32, got {np.dtype(dtype)}")
    return dtype
