"""Read and write baselines, without loss."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, PngImagePlugin

from lightpass._base.writing import replacing

FORMAT = 1
_FORMAT_KEY, _MODE_KEY = "lightpass_format", "lightpass_mode"
_MODES = {(): "L", (3,): "RGB", (4,): "RGBA"}


class NewerFormatError(Exception):
    """A later release wrote this baseline, so this one may neither judge nor replace it."""


def suffix_for(image: NDArray[Any]) -> str:
    return ".npz" if _mode(image) is None else ".png"


def write(path: Path, image: NDArray[Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        if path.suffix == ".png":
            notes = PngImagePlugin.PngInfo()
            notes.add_text(_FORMAT_KEY, str(FORMAT))
            notes.add_text(_MODE_KEY, str(_mode(image)))
            Image.fromarray(image).save(file, "PNG", pnginfo=notes)
        else:
            np.savez_compressed(file, image=image, lightpass_format=FORMAT)


def read(path: Path, actual: NDArray[Any]) -> NDArray[Any]:
    """Return the baseline that `actual` is to be compared with."""
    if path.suffix == ".npz":
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            _check_format(path, archive.get(_FORMAT_KEY, FORMAT))
            return np.asarray(archive["image"])
    with PngImagePlugin.PngImageFile(path) as picture:  # Image.open refuses our largest images
        _check_format(path, picture.text.get(_FORMAT_KEY, FORMAT))
        if picture.mode.startswith("I"):
            return np.asarray(picture)
        # Optimisers drop redundant channels, and often the note of which there were.
        rgba = picture.convert("RGBA")
        restored = rgba.convert(picture.text.get(_MODE_KEY) or _mode(actual) or "RGBA")
        lossless = restored.convert("RGBA").tobytes() == rgba.tobytes()
        return np.asarray(restored if lossless else rgba)


def _mode(image: NDArray[Any]) -> str | None:
    fits = image.dtype == np.uint8 and image.ndim >= 2 and image.size
    return _MODES.get(image.shape[2:]) if fits else None


def _check_format(path: Path, version: Any) -> None:
    if int(version) > FORMAT:
        raise NewerFormatError(
            f"{path} has format {version}; this lightpass reads format {FORMAT}, so upgrade it"
        )
