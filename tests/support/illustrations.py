"""What the pictures that are stored in the manual and in the notebooks have in common."""

import io

import numpy as np
from PIL import Image

HOW_TO_REFRESH = "pytest tests/project/test_docs.py tests/project/test_notebooks.py --update-images"


def pixels_of(png):
    with Image.open(io.BytesIO(png)) as image:
        return np.asarray(image.convert("RGBA"), np.int16)


def is_identical(stored, drawn):
    return np.array_equal(pixels_of(stored), pixels_of(drawn))


def looks_alike(stored, drawn):
    """Allow for what varies by machine: the edges of letters, a bake's noise, NumPy's last bits."""
    stored, drawn = pixels_of(stored), pixels_of(drawn)
    if stored.shape != drawn.shape:
        return False
    error = np.abs(stored - drawn).max(axis=-1)
    return error.mean() < 1 and (error > 16).mean() < 0.002


def compressed(png):
    """Return the same pixels in fewer bytes, and with no metadata."""
    with Image.open(io.BytesIO(png)) as image:
        smaller = io.BytesIO()
        image.save(smaller, "PNG", optimize=True)
    return smaller.getvalue()
