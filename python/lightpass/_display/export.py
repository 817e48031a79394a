"""Contact sheets and GIFs of sweeps, scenes and images."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from .._base import checks
from .._base.writing import replacing
from .._images.writer import save_image
from .pictures import png_bytes, shrink
from .sheets import read_stack

_MOST_FPS = 50  # a GIF counts in hundredths of a second, and browsers slow down a delay of one
_LONGEST_SHOWN = 2048


class Sheet(np.ndarray[tuple[int, ...], np.dtype[np.uint8]]):
    """An array, (H, W, 3), that shows as a picture in a notebook."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an image file, in the format of the suffix."""
        save_image(path, self)

    def _is_picture(self) -> bool:
        """A slice or a cast is of this class too, and may be none."""
        return self.dtype == np.uint8 and self.shape[2:] == (3,) and self.size > 0

    def _repr_png_(self) -> bytes | None:
        return png_bytes(shrink(self, _LONGEST_SHOWN)) if self._is_picture() else None

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """Arithmetic gives plain arrays and numbers."""
        return np.asarray(array)[()] if return_scalar else np.asarray(array)

    def __repr__(self) -> str:
        if not self._is_picture():
            return repr(np.asarray(self))
        return f"<Sheet {self.shape[1]}x{self.shape[0]}>"


def contact_sheet(
    images: Any,
    path: str | os.PathLike[str] | None = None,
    *,
    labels: bool | Iterable[object] = True,
    columns: int | None = None,
    cell_size: int | None = None,
) -> Sheet:
    """Return one picture of many: an array, (H, W, 3), that shows itself in a notebook.

    Parameters
    ----------
    images : a sweep, a `Batch`, a `Frame`, an array of images, a list of scenes, images or frames
        of one buffer, or a dict that gives each of those a label.
    path : where to save it too, in the format of the suffix.
    labels : what to write under each image. True takes a sweep's parameters or a dict's keys.
    columns : None gives a grid's last axis a row, and makes any other sheet about square.
    cell_size : the longest side that an image may keep; None keeps every pixel.
    """
    if columns is not None:
        columns = checks.integer("columns", columns, 1, 2**31 - 1)
    if cell_size is not None:
        cell_size = checks.integer("cell_size", cell_size, 1, 2**31 - 1)
    sheet = read_stack(images, labels, cell_size).sheet(columns, cell_size).view(Sheet)
    if path is not None:
        sheet.save(path)
    return sheet


def save_gif(
    images: Any,
    path: str | os.PathLike[str],
    *,
    fps: float = 10,
    labels: bool | Iterable[object] = True,
) -> None:
    """Save what `contact_sheet` takes as a looping GIF, the last axis running fastest."""
    if Path(path).suffix.lower() not in ("", ".gif"):
        raise ValueError(f"path must be that of a .gif file, got {os.fspath(path)!r}")
    milliseconds = 10 * round(100 / checks.number("fps", fps, 0.01, _MOST_FPS))
    frames = map(Image.fromarray, read_stack(images, labels).frames())
    with replacing(path) as file:
        next(frames).save(
            file, "GIF", save_all=True, append_images=frames, duration=milliseconds, loop=0
        )
