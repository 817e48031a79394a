"""The words and numbers of files that are text."""

import io
import json
import math
import re

import numpy as np

from .._base.algebra import Array


def decode_text(data: bytes) -> str:
    """Return text with "\\n" line ends and no byte-order mark. Stray bytes stay distinct."""
    return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), "surrogateescape").read()


def with_decimal_points(text: str) -> str:
    """Mend the numbers of an exporter that follows its user's locale. Other commas separate."""
    return re.sub(r",(?<=\d,)(?=\d)", ".", text).replace(",", " ")


def numbers(text: str) -> Array:
    """Return a number for each word: NaN for one that is none, such as Windows' -1.#IND."""
    try:
        return np.array(text.split(), np.float64)
    except ValueError:
        return np.array([_number(word) for word in text.split()])


def _number(word: str) -> float:
    try:
        return float(word.rstrip(",").replace(",", "."))
    except ValueError:
        return math.nan
