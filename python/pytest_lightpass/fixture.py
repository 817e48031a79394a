"""The callable that the `assert_image` fixture gives."""

import os
import platform
import sys
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray
from PIL import Image

from lightpass import Batch, Frame, Scene, render_batch
from lightpass._base import checks

from . import files, names
from .compare import Limits, faults, with_channels
from .ledger import Record
from .measures import MEASURES, has_white
from .section import section

_WHOLE = ""  # the name of the one buffer of a plain image
type _Buffers = dict[str, NDArray[Any]]


class AssertImage:
    """Compares the images of one test with their baselines."""

    def __init__(self, item: pytest.Item, record: Record) -> None:
        self._item, self._record = item, record
        self._folder = names.folder_for(item.path, item.config)
        self._updating = item.config.getoption("update_images") and not _expects_failure(item)
        self._unnamed_calls = 0
        self._names: set[str] = set()

    def __call__(
        self,
        image: Any,
        name: str | None = None,
        *,
        tolerance: float | Mapping[str, float] | None = None,
        outliers: int | None = None,
        psnr: float | None = None,
        ssim: float | None = None,
        flip: float | None = None,
    ) -> None:
        """Raise AssertionError unless `image` matches its baseline: exactly, if no limit is given.

        Parameters
        ----------
        image : an array, a Scene, a Batch or list of scenes, or a Frame or other dict of arrays.
        name : tells this call's baseline from the test's others. None numbers them.
        tolerance : how far a value may be off, in the image's own units; or a dict, by buffer.
        outliers : how many pixels may be off by more than that.
        psnr, ssim : the least that each may be. flip : the most that the mean error may be.
        """
        __tracebackhide__ = True
        buffers = _buffers(image)
        limits = _limits(buffers, tolerance, outliers, {"psnr": psnr, "ssim": ssim, "flip": flip})
        stem = names.stem_for(self._item) + self._call_suffix(name)
        self._record.compared = True
        emptiness = cache(partial(_emptiness, image, buffers))
        messages = [
            self._check(stem, buffer, actual, limits[buffer], emptiness)
            for buffer, actual in buffers.items()
        ]
        if any(messages):
            raise AssertionError("\n".join(filter(None, messages)))

    def _call_suffix(self, name: str | None) -> str:
        if name is None:
            self._unnamed_calls += 1
            return f"@{self._unnamed_calls}" if self._unnamed_calls > 1 else ""
        if checks.instance("name", name, str) in self._names:
            raise ValueError(f"name must differ between the calls of a test, got {name!r} again")
        self._names.add(name)
        return f"@{names.word(name)}"

    def _check(
        self,
        stem: str,
        buffer: str,
        actual: NDArray[Any],
        limits: Limits,
        emptiness: Callable[[], str],
    ) -> str | None:
        """Return what is wrong with one buffer, unless it passes or its baseline is updated."""
        stem += "" if buffer == _WHOLE else f".{names.word(buffer)}"
        path = self._folder / (stem + files.suffix_for(actual))
        # An image whose type has changed finds its baseline under the other suffix.
        candidates = (path, *(path.with_suffix(suffix) for suffix in names.SUFFIXES))
        found = next(filter(Path.exists, candidates), path)
        self._record.unused.discard(found)

        expected, lines = _read(found, actual)
        if expected is not None:
            lines = faults(expected, actual, limits)
        if not lines:
            return None
        if self._updating:
            files.write(path, actual)
            if found != path:
                found.unlink(missing_ok=True)
            self._record.written[str(path)] = emptiness()
            return None
        message = f"{found.name}: " + "\n  ".join(lines) + emptiness()
        self._record.sections.append(section(self._item.nodeid, message, buffer, expected, actual))
        return message


def _read(path: Path, actual: NDArray[Any]) -> tuple[NDArray[Any] | None, list[str]]:
    """Return a baseline, or the reason that there is none."""
    try:
        return files.read(path, actual), []
    except FileNotFoundError:
        return None, [f"no baseline in {path.parent}", "run pytest --update-images to create it"]
    except files.NewerFormatError:
        raise
    except Exception as error:  # Pillow, zipfile and zlib each have their own
        advice = (
            "restore it (is it a Git LFS pointer?), or run pytest --update-images to replace it"
        )
        return None, [f"the baseline cannot be read: {error}", advice]


def _emptiness(image: Any, buffers: _Buffers) -> str:
    """Return a line that says why an image shows nothing, if it does not."""
    scene = image.scene if isinstance(image, Frame) and image.batch is None else image
    if isinstance(scene, Scene):
        cause = scene.why_empty()
    else:
        pixels = [with_channels(array) for array in buffers.values()]
        is_flat = all(p.size > p.shape[-1] and (p == p[(0,) * (p.ndim - 1)]).all() for p in pixels)
        cause = "Every pixel is alike. Pass the Scene itself, to learn why." if is_flat else None
    return f"\n    The picture is empty. {cause}" if cause else ""


def _expects_failure(item: pytest.Item) -> bool:
    """Say whether the test is marked to fail, so that its images are known to be wrong."""
    function = getattr(item, "obj", None)
    owners = function, getattr(item, "cls", None)
    if any(getattr(owner, "__unittest_expecting_failure__", False) for owner in owners):
        return True
    # pytest evaluates a condition that is a string among these names.
    scope = {"os": os, "sys": sys, "platform": platform, "config": item.config}
    scope |= getattr(function, "__globals__", {})
    return any(
        eval(condition, scope) if isinstance(condition, str) else condition
        for mark in item.iter_markers("xfail")
        for condition in mark.args or [mark.kwargs.get("condition", True)]
    )


def _buffers(image: Any) -> _Buffers:
    if isinstance(image, Scene | Batch):
        image = image.render()
    elif isinstance(image, list | tuple) and image and isinstance(image[0], Scene):
        image = render_batch(image)
    if not isinstance(image, Mapping):
        return {_WHOLE: _array("image", image)}
    if not image or not all(isinstance(key, str) and key for key in image):
        raise ValueError(f"image must hold buffers under names, got {checks.describe(list(image))}")
    return {key: _array(f"image[{key!r}]", value) for key, value in image.items()}


def _array(name: str, value: Any) -> NDArray[Any]:
    if isinstance(value, Image.Image) and value.palette:  # its array would be of indices
        value = value.convert("RGBA" if value.has_transparency_data else "RGB")
    return checks.numeric(name, value)


def _limits(
    buffers: _Buffers, tolerance: Any, outliers: int | None, measures: dict[str, float | None]
) -> dict[str, Limits]:
    """Share the limits out. Colour takes them, so that a level or two cannot excuse a wrong id."""
    colors = [name for name in buffers if name in (_WHOLE, "color", "rgba")]
    loose = colors or [name for name, array in buffers.items() if array.dtype.kind == "f"]
    if not isinstance(tolerance, Mapping):
        tolerance = {} if tolerance is None else dict.fromkeys(loose, _tolerance(tolerance))
    elif unknown := tolerance.keys() - buffers.keys():
        raise ValueError(f"tolerance must name buffers of the image, got {list(unknown)}")
    allowed = 0 if outliers is None else checks.integer("outliers", outliers, 0, 2**63)
    checked = {}
    for name, limit in measures.items():
        if limit is not None:
            checked[name] = checks.number(name, limit, 0, MEASURES[name].most)
            MEASURES[name].library()  # a missing one must not wait for the first difference

    def limits_of(name: str) -> Limits:
        own = checked if name in loose else {}
        if own and not has_white(buffers[name].dtype):
            raise TypeError(
                f"{min(own)} needs a uint8, uint16, bool or float image, whose white is known; "
                f"got {buffers[name].dtype}"
            )
        if name in tolerance:
            return Limits(_tolerance(tolerance[name]), allowed, own)
        return Limits(None if own and outliers is None else 0, allowed, own)

    return {name: limits_of(name) for name in buffers}


def _tolerance(value: Any) -> float:
    return checks.number("tolerance", value, 0, float(np.finfo(np.float64).max))
