"""Save a sweep, or any stack of images, as a contact sheet or a GIF."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks
from .._base.writing import replacing

_MOST_FPS = 50  # a GIF counts in hundredths of a second, and browsers slow down a delay of one


def contact_sheet(
    images: Any,
    path: str | os.PathLike[str] | None = None,
    *,
    labels: bool = True,
    columns: int | None = None,
    cell_size: int | None = None,
) -> NDArray[np.uint8]:
    """Return one picture, (H, W, 3), of all the images of a sweep or a stack.

    Parameters
    ----------
    path : where to save it too, in the format of the suffix.
    labels : write each image's parameters under it.
    columns : None gives a grid's last axis a row, and makes any other sheet about square.
    cell_size : the longest side that an image may keep; None keeps every pixel.
    """
    from PIL import Image

    from .sheets import read_stack

    if columns is not None:
        columns = checks.integer("columns", columns, 1, 2**31 - 1)
    if cell_size is not None:
        cell_size = checks.integer("cell_size", cell_size, 1, 2**31 - 1)
    sheet = read_stack(images, checks.flag("labels", labels), cell_size).sheet(columns, cell_size)
    if path is not None:
        if (kind := Image.registered_extensions().get(Path(path).suffix.lower())) not in Image.SAVE:
            raise ValueError(f"path must have the suffix of an image format, got {str(path)!r}")
        with replacing(path) as file:
            Image.fromarray(sheet).save(file, kind)
    return sheet


def save_gif(
    images: Any, path: str | os.PathLike[str], *, fps: float = 10, labels: bool = True
) -> None:
    """Save the images of a sweep or a stack as a looping GIF, the last axis running fastest."""
    from PIL import Image

    from .sheets import read_stack

    milliseconds = 10 * round(100 / checks.number("fps", fps, 0.01, _MOST_FPS))
    frames = map(Image.fromarray, read_stack(images, checks.flag("labels", labels)).frames())
    with replacing(path) as file:
        next(frames).save(
            file, "GIF", save_all=True, append_images=frames, duration=milliseconds, loop=0
        )
