"""PSNR, SSIM and FLIP, from their libraries."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lightpass._base import checks, extras

type _Image = NDArray[np.float64]  # (H, W, channels), with white at 1
_BLACK = 1e-3


class Measure(NamedTuple):
    title: str
    module: str
    score: Callable[[Any, _Image, _Image, bool], float]
    most: float  # the highest score there can be
    higher_is_better: bool

    def library(self) -> Any:
        return extras.require(self.module, "metrics")

    def faults(self, expected: NDArray[Any], actual: NDArray[Any], limit: float) -> list[str]:
        """Judge (..., H, W, channels) by its worst image."""
        hdr = expected.dtype.kind == "f"
        scores = [
            self.score(self.library(), _scaled(expected[index]), _scaled(actual[index]), hdr)
            for index in np.ndindex(expected.shape[:-3])
        ]
        worst = np.min(scores) if self.higher_is_better else np.max(scores)
        if worst >= limit if self.higher_is_better else worst <= limit:
            return []
        bound = "at least" if self.higher_is_better else "at most"
        return [f"the {self.title} is {worst:.6g} ({bound} {limit:g} required)"]


def has_white(dtype: np.dtype[Any]) -> bool:
    """Other integers hold ids or bytes, which would all be black beside their largest value."""
    return dtype.kind in "fb" or dtype.name in ("uint8", "uint16")


def _scaled(image: NDArray[Any]) -> _Image:
    white = np.iinfo(image.dtype).max if image.dtype.kind in "iu" else 1
    # Where NaN and infinity lie is checked pixel by pixel.
    return np.nan_to_num(image.astype(np.float64) / white, nan=0, posinf=0, neginf=0)


def _psnr(metrics: Any, expected: _Image, actual: _Image, hdr: bool) -> float:
    with np.errstate(divide="ignore"):
        return float(metrics.peak_signal_noise_ratio(expected, actual, data_range=1))


def _ssim(metrics: Any, expected: _Image, actual: _Image, hdr: bool) -> float:
    return float(metrics.structural_similarity(expected, actual, data_range=1, channel_axis=-1))


def _flip(flip: Any, expected: _Image, actual: _Image, hdr: bool) -> float:
    """FLIP knows only RGB, so any other channel is judged as a grey image of its own."""
    count = expected.shape[-1]
    groups = [[0, 1, 2]] if count >= 3 else []
    groups += [[channel] * 3 for channel in range(3 * len(groups), count)]
    errors = []
    for channels in groups:
        reference, test = (
            np.ascontiguousarray(image[..., channels].clip(0, checks.MAX_MAGNITUDE), np.float32)
            for image in (expected, actual)
        )
        # Left to find the exposures of a black reference, the library ends the process.
        exposures = {"startExposure": 0.0, "stopExposure": 0.0} if reference.max() < _BLACK else {}
        kind = "HDR" if hdr else "LDR"
        errors.append(
            flip.evaluate(reference, test, kind, applyMagma=False, parameters=exposures)[1]
        )
    return float(np.max(errors))


MEASURES = {
    "psnr": Measure("PSNR", "skimage.metrics", _psnr, math.inf, higher_is_better=True),
    "ssim": Measure("SSIM", "skimage.metrics", _ssim, 1, higher_is_better=True),
    "flip": Measure("mean FLIP error", "flip_evaluator", _flip, 1, higher_is_better=False),
}
