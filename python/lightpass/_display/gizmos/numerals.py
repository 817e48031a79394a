"""Digits as pen strokes, so that a number is the same on every machine and needs no font."""

import numpy as np
from numpy.typing import NDArray

# Each pair of figures is a point: x from 0 to 6, and y from 0 at the top to 9.
_PATHS = (
    "30 11 03 06 18 39 58 66 63 51 30",
    "12 40 49",
    "02 11 30 51 62 54 09 69",
    "01 30 51 52 34 55 67 58 39 08",
    "59 50 07 77",
    "60 10 04 33 54 66 58 39 08",
    "50 31 13 06 18 39 58 66 54 33 14 06",
    "00 60 29",
    "34 13 11 30 51 53 34 15 07 18 39 58 67 55 34",
    "19 38 56 63 51 30 11 03 15 36 55 63",
)
_POINTS = [np.array([[*map(int, point)] for point in path.split()], float) for path in _PATHS]
_STROKES = [np.stack([points[:-1], points[1:]], axis=1) for points in _POINTS]
_MIDDLE, _UNITS = (3, 4.5), (10.5, 9)

ADVANCE = 0.85  # from one digit to the next, in heights


def strokes(number: int) -> NDArray[np.float64]:
    """Return (N, 2, 2): lines that write a number one unit high, centred on the origin."""
    digits = [int(digit) for digit in str(number)]
    return np.concatenate(
        [
            (_STROKES[digit] - _MIDDLE) / _UNITS + (ADVANCE * (place - (len(digits) - 1) / 2), 0)
            for place, digit in enumerate(digits)
        ]
    )
