"""Lay pictures out in rows, with labels."""

import math
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .pictures import Picture, shrink

_GAP = 4
_FONT_SIZE, _LINE_HEIGHT = 13, 16
_NARROWEST_LABEL, _WIDEST_LABEL = 96, 280
_PAPER, _INK = (255, 255, 255), (32, 32, 32)


@cache
def label_font(size: int = _FONT_SIZE) -> ImageFont.FreeTypeFont:
    """Return a font with Latin, Greek, Cyrillic and East Asian letters.

    It comes with the package, and needs no system library, so labels look alike everywhere.
    """
    path = Path(__file__).with_name("font") / "wqy-microhei.woff2"
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def room_for(labels: Sequence[str]) -> int:
    """Return a `label_width` that shows these labels whole, within reason."""
    lines = {line[:_WIDEST_LABEL] for label in labels for line in _lines(label)}
    return min(math.ceil(max(map(label_font().getlength, lines), default=0)), _WIDEST_LABEL)


def picture_grid(
    pictures: Sequence[Picture] | Picture,
    labels: Sequence[str] | None = None,
    *,
    columns: int | None = None,
    cell_size: int | None = None,
    label_width: int = _NARROWEST_LABEL,
) -> Picture:
    """Lay pictures out in rows, each above its label, and return (H, W, 3).

    Parameters
    ----------
    labels : one for each picture. A label may have several lines; a long line is cut short.
    columns : None makes the sheet about square.
    cell_size : the longest side that a picture may keep; None keeps every pixel.
    label_width : the least room for a label, in pixels.
    """
    if not len(pictures):
        raise ValueError("pictures must hold at least one picture, got none")
    cells = [Image.fromarray(p if cell_size is None else shrink(p, cell_size)) for p in pictures]
    captions = [[]] * len(cells) if labels is None else [_lines(label) for label in labels]
    most_lines = max(map(len, captions))
    width = max(label_width if most_lines else 0, *(cell.width for cell in cells))
    height = max(cell.height for cell in cells)
    step_x, step_y = width + _GAP, height + most_lines * _LINE_HEIGHT + _GAP
    columns = min(columns or math.ceil(math.sqrt(len(cells))), len(cells))
    rows = math.ceil(len(cells) / columns)

    sheet = Image.new("RGB", (columns * step_x + _GAP, rows * step_y + _GAP), _PAPER)
    lettered = cache(_lettered)  # the labels of a sweep repeat their lines
    for index, (cell, lines) in enumerate(zip(cells, captions, strict=True)):
        x, y = _GAP + index % columns * step_x, _GAP + index // columns * step_y
        sheet.paste(cell, (x, y), cell if cell.mode == "RGBA" else None)
        for row, line in enumerate(lines):
            sheet.paste(_INK, (x, y + height + row * _LINE_HEIGHT), lettered(line, width))
    return np.array(sheet)


def _lines(label: str) -> list[str]:
    """Join each accent to its letter, as the font has them."""
    return unicodedata.normalize("NFC", label).splitlines()


def _lettered(line: str, width: int) -> Image.Image:
    """Return the mask of one line of text, cut short if it is wider than `width`."""
    font = label_font()
    if len(line) > width or font.getlength(line) > width:
        line = line[: width // 2]  # no letter is narrower than two pixels
        while line and font.getlength(f"{line}...") > width:
            line = line[:-1]
        line += "..."
    mask = Image.new("L", (width, _LINE_HEIGHT + _GAP))
    ImageDraw.Draw(mask).text((0, 0), line, 255, font)
    return mask
