"""Judge an image against its baseline."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .measures import MEASURES


class Limits(NamedTuple):
    """`tolerance` is None where only the `measures` judge finite values."""

    tolerance: float | None
    outliers: int
    measures: dict[str, float]


def faults(expected: NDArray[Any], actual: NDArray[Any], limits: Limits) -> list[str]:
    """Return a line for each limit that is broken, and then one that names the worst pixel."""
    if not comparable(expected, actual):
        return [f"expected {expected.dtype} {expected.shape}, got {actual.dtype} {actual.shape}"]
    if np.array_equal(expected, actual):
        return []
    error = pixel_errors(expected, actual)
    lines = []
    beyond = np.isinf(error) if limits.tolerance is None else error > limits.tolerance
    if (count := int(beyond.sum())) > limits.outliers:
        how = f" by more than {limits.tolerance:g}" if limits.tolerance else ""
        how = " in NaN or infinity" if limits.tolerance is None else how
        lines.append(
            f"{count:,} of {error.size:,} pixels differ{how} ({limits.outliers:,} allowed)"
        )
    for name, limit in limits.measures.items():
        lines += MEASURES[name].faults(with_channels(expected), with_channels(actual), limit)
    return [*lines, _worst_pixel(expected, actual, error)] if lines else []


def comparable(expected: NDArray[Any], actual: NDArray[Any]) -> bool:
    return expected.shape == actual.shape and expected.dtype.name == actual.dtype.name


def with_channels(image: NDArray[Any]) -> NDArray[Any]:
    """View any array as (..., H, W, channels)."""
    return (
        image if image.ndim >= 3 and 1 <= image.shape[-1] <= 4 else np.atleast_2d(image)[..., None]
    )


def pixel_errors(expected: NDArray[Any], actual: NDArray[Any]) -> NDArray[Any]:
    """Return each pixel's largest difference: infinite where a NaN or an infinity is unmatched."""
    a, b = with_channels(expected), with_channels(actual)
    if a.dtype.kind == "f":
        with np.errstate(invalid="ignore", over="ignore"):
            gap = np.abs(np.subtract(a, b, dtype=np.result_type(a, np.float64)))
        gap[np.isnan(gap)] = np.inf
        gap[(a == b) | (np.isnan(a) & np.isnan(b))] = 0
    else:  # unsigned arithmetic gives the exact distance between any two integers
        unsigned = f"u{a.itemsize}"
        gap = np.maximum(a, b).astype(unsigned) - np.minimum(a, b).astype(unsigned)
    return np.asarray(gap.max(axis=-1))


def worst_place(error: NDArray[Any]) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(error.argmax(), error.shape)))


def _worst_pixel(expected: NDArray[Any], actual: NDArray[Any], error: NDArray[Any]) -> str:
    *image, row, column = place = worst_place(error)
    where = f"image {', '.join(map(str, image))}, " if image else ""
    was, now = (_text(with_channels(array)[place]) for array in (expected, actual))
    return f"worst at {where}row {row}, column {column}: expected {was}, got {now}"


def _text(pixel: NDArray[Any]) -> str:
    text = ", ".join(map(str, pixel))
    return f"[{text}]" if len(pixel) > 1 else text
