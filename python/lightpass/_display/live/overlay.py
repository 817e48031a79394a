"""What the browser draws over the picture: gizmos, and a badge on each object."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._images.color import hex_text
from ..._inspect.classification import TIERS
from ..chart import TIER_COLORS
from ..gizmos.layout import lay_out
from .shots import CULLED_COLOR, Shots

_BADGE_COLORS = dict(zip((*TIERS, "culled"), (*TIER_COLORS, CULLED_COLOR), strict=True))
_MOST_BADGES = 16
_GRID = 96  # samples along the picture's longer side, for finding room for badges
_LEAST_SAMPLES = 12
_BADGE_SIZE = np.array([14, 5])  # in samples

NO_GIZMOS: dict[str, Any] = {"lines": b"", "markers": [], "colors": {}, "chosen": None}


def gizmos(shots: Shots, chosen: int | None) -> dict[str, Any]:
    """Each line is six floats: its two ends, its light, and whether it is hidden."""
    found = lay_out(shots.scene, shots.frame["depth"])
    lines = np.column_stack([found.lines.reshape(-1, 4), found.line_lights, found.is_hidden])
    places = zip(found.marked.tolist(), found.markers.tolist(), strict=True)
    lights = np.union1d(found.marked, found.line_lights).tolist()
    return {
        "lines": lines.astype("<f4").tobytes(),
        "markers": [[light, *pixel] for light, pixel in places],
        "colors": {light: hex_text(found.colors[light]) for light in lights},
        "chosen": chosen,
    }


def badges(shots: Shots, light: int) -> list[list[Any]]:
    """Return a column, a row, and the names and colours of a light's tiers, for each badge."""
    stride = max(max(shots.viewpoint.size) // _GRID, 1)
    ids = shots.frame["object_id"][stride // 2 :: stride, stride // 2 :: stride]
    return [
        [
            *(place * stride + stride // 2).tolist(),
            *([name, _BADGE_COLORS[name]] for name in shots.tiers.tier(index, light).split("+")),
        ]
        for index, place in _badge_places(ids)
    ]


def _badge_places(ids: NDArray[np.int32]) -> Iterator[tuple[int, NDArray[np.intp]]]:
    """Yield the largest objects, each with a sample well inside it that no other badge covers."""
    areas = np.bincount(ids[ids >= 0])
    largest = np.argsort(-areas, kind="stable")[:_MOST_BADGES]
    room = _room_around(ids)
    taken = np.empty((0, 2), np.intp)
    for index in largest[areas[largest] >= _LEAST_SAMPLES].tolist():
        rows, columns = np.nonzero(ids == index)
        is_roomiest = room[rows, columns] == room[rows, columns].max()
        places = np.column_stack([columns, rows])[is_roomiest]
        place = places[abs(places - places.mean(axis=0)).sum(axis=1).argmin()]
        if not (abs(taken - place) < _BADGE_SIZE).all(axis=1).any():
            taken = np.vstack([taken, place])
            yield index, place


def _room_around(ids: NDArray[np.int32], most: int = 6) -> NDArray[np.intp]:
    """Count the steps from each sample to another object or the picture's edge."""
    room, padded = np.zeros(ids.shape, np.intp), np.pad(ids, 1, constant_values=-1)
    for _ in range(most):
        inner = padded[1:-1, 1:-1]
        is_inside = (inner == padded[:-2, 1:-1]) & (inner == padded[2:, 1:-1])
        is_inside &= (inner == padded[1:-1, :-2]) & (inner == padded[1:-1, 2:]) & (inner >= 0)
        room += is_inside
        inner[~is_inside] = -1
    return room
