"""The work of `Frame.interpolate`: which rows belong to which object, and the call to the core."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _engine
from .._base import checks
from .object import Object

LABELS = ("object_id", "face_id", "barycentrics")

type _ByObject = dict[int, NDArray[Any]]


def interpolate(
    labels: Mapping[str, NDArray[Any]], objects: Sequence[Object], values: Any, background: float
) -> NDArray[Any]:
    """Return `values` at each pixel of the `LABELS` buffers, which may have N first."""
    shape = labels["object_id"].shape
    frames = shape[0] if len(shape) == 3 else None
    counts = [len(item.mesh.vertices) for item in objects]
    if isinstance(values, Mapping) or _is_list_by_object(values):
        arrays = _by_object(values, counts, frames)
        given = list(arrays.values())
    else:
        given = [_checked("values", values, frames)]
        arrays = _shared_out(given[0], counts)

    channels = {array.shape[1:][-1:] for array in given}
    if len(channels) != 1:
        shapes = ", ".join(dict.fromkeys(str(array.shape) for array in given)) or "none"
        raise ValueError(f"values must hold arrays with one number of channels, got {shapes}")
    (trailing,) = channels
    is_wide = any(not np.can_cast(array.dtype, np.float32) for array in given)
    results = np.empty(shape + trailing, np.float64 if is_wide else np.float32)
    if not results.size:
        return results

    distinct = {id(array): array for array in arrays.values()}  # instances often share theirs
    stacks = {key: _as_stack(array, results.dtype) for key, array in distinct.items()}
    packed = tuple(
        (item.mesh.faces, stacks[id(arrays[index])]) if index in arrays else None
        for index, item in enumerate(objects)
    )
    rows = results.reshape(frames or 1, math.prod(shape[-2:]), -1)
    object_ids, face_ids, barycentrics = (labels[name] for name in LABELS)
    _engine.interpolate_vertices(object_ids, face_ids, barycentrics, packed, background, rows)
    return results


def _is_list_by_object(values: Any) -> bool:
    """A list of numbers, or of plain lists of numbers, is one array."""
    if not isinstance(values, list | tuple) or not values:
        return False
    first = values[0]
    return (
        first is None or getattr(first, "ndim", 0) > 0 or checks.numeric("values", first).ndim > 1
    )


def _by_object(values: Any, counts: list[int], frames: int | None) -> _ByObject:
    total = len(counts)
    if not isinstance(values, Mapping):
        if len(values) != total:
            raise ValueError(
                f"values must have an array or None for each of {total} objects, got {len(values)}"
            )
        values = dict(enumerate(values))
    arrays = {}
    for key, value in values.items():
        index = checks.index("each key of values", key, total)
        if index in arrays:
            raise ValueError(f"values must name each object once, got object {index} twice")
        if value is None:
            continue
        array = arrays[index] = _checked(f"values[{key}]", value, frames)
        if _row_count(array) != counts[index]:
            raise ValueError(
                f"values[{key}] must have a row for each of {counts[index]} vertices, "
                f"got shape {array.shape}"
            )
    return arrays


def _shared_out(array: NDArray[Any], counts: list[int]) -> _ByObject:
    """One array serves every object alike, or holds their rows one after another."""
    rows = _row_count(array)
    if all(count == rows for count in counts):
        return dict.fromkeys(range(len(counts)), array)
    if rows != sum(counts):
        raise ValueError(
            f"values must have a row for each of the scene's {sum(counts)} vertices, "
            f"or be a list by object, got shape {array.shape}"
        )
    return dict(enumerate(np.split(array, np.cumsum(counts[:-1]), axis=int(array.ndim == 3))))


def _checked(name: str, value: Any, frames: int | None) -> NDArray[Any]:
    array = checks.numeric(name, value)
    if array.ndim in (1, 2) or (array.ndim == 3 and len(array) == frames):
        return array
    shapes = "(V,) or (V, C)" if frames is None else f"(V,), (V, C) or ({frames}, V, C)"
    raise ValueError(f"{name} must have shape {shapes}, got {array.shape}")


def _row_count(array: NDArray[Any]) -> int:
    return int(array.shape[1 if array.ndim == 3 else 0])


def _as_stack(array: NDArray[Any], dtype: Any) -> NDArray[Any]:
    """Return (1 or N, V, C), packed."""
    stack = array if array.ndim == 3 else array[None] if array.ndim == 2 else array[None, :, None]
    return np.require(stack, dtype, ("C", "A", "E"))
