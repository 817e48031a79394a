"""Write image files."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .._base.writing import replacing


def save_image(path: str | os.PathLike[str], picture: NDArray[np.uint8]) -> None:
    """Save (H, W, 3 or 4) in the format that the suffix names."""
    from PIL import Image

    kind = _format_of(path)
    if kind != "PNG" and kind not in Image.SAVE:
        raise ValueError(f"path must have the suffix of an image format, got {str(path)!r}")
    if picture.shape[-1] == 4 and not holds_alpha(path):
        raise ValueError(f"a {Path(path).suffix.lower()} file cannot be transparent; save a .png")
    quality = {"quality": 92} if kind in ("JPEG", "WEBP") else {}
    with replacing(path) as file:
        Image.fromarray(picture).save(file, kind, compress_level=3, **quality)


def holds_alpha(path: str | os.PathLike[str]) -> bool:
    return _format_of(path) not in ("JPEG", "BMP")


def _format_of(path: str | os.PathLike[str]) -> str | None:
    from PIL import Image

    suffix = Path(path).suffix.lower()
    # Listing the other formats imports all of Pillow's plugins.
    return "PNG" if suffix == ".png" else Image.registered_extensions().get(suffix)
