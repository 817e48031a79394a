"""Where on a scene's picture each light's marker and lines go."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base.componentwise import cross, dot, norm
from ..._engine.outputs import encode
from ..._scene.angles import sin_cos
from ..._scene.lights import Lights
from ..._scene.scene import Scene
from ..viewpoint import Vectors, Viewpoint

SKY_RADIUS = 0.44  # of the picture's sides: the dome on which directional lights are marked
_ARROW = 0.13  # of its shorter side
_FEWEST_SIDES, _MOST_SIDES = 16, 192  # of a circle; a line is hidden or shown a side at a time
_SIDES_IN_ALL = 3072
MOST_LIGHTS = 256  # more markers would hide each other, and the picture
_LEAST_LEVEL = 0.12  # keeps a pure blue marker light enough for its number to be read
_OFF_LEVEL = 0.25


class Gizmos(NamedTuple):
    """Positions are columns and rows, with pixel centres at whole numbers."""

    colors: NDArray[np.uint8]  # (lights, 3)
    marked: NDArray[np.intp]  # the lights that are in the picture, farthest first
    markers: NDArray[np.float64]  # (marked, 2)
    lines: NDArray[np.float64]  # (N, 2, 2)
    line_lights: NDArray[np.intp]
    is_hidden: NDArray[np.bool_]  # whether a surface is in front of each line


def lay_out(scene: Scene, depth: NDArray[np.float32]) -> Gizmos:
    """Place the gizmos of a scene whose "depth" buffer is given."""
    view, lights = Viewpoint(scene), scene.lights
    is_sun = lights["type"] == "directional"
    directions = view.directions(_unit(lights["direction"].T.astype(float)))
    places = np.where(is_sun, _on_sky(view, directions), view.pixels(_positions(view, lights)))
    is_inside = (places[:2] > -1) & (places[:2] < np.array(view.size)[:, None])
    marked = np.flatnonzero(
        is_inside.all(axis=0) & (is_sun | (places[2] > 0) | view.is_orthographic)
    )
    marked = marked[np.argsort(-places[2, marked], kind="stable")][-MOST_LIGHTS:]

    # A lamp outside the picture may still reach into it.
    outlined = np.sort(marked) if len(lights) > MOST_LIGHTS else np.arange(len(lights))
    with np.errstate(all="ignore"):  # a shape that does not exist is NaN, and is clipped away
        shapes = _shapes(lights[outlined], scene.bounds, view, directions[:, outlined])
        parts = [
            _seen(view, outlined[owners], paths, depth) for owners, paths in shapes if len(owners)
        ]
    parts.append(_arrows(view, outlined[is_sun[outlined]], places, directions))
    lines = (np.concatenate(column) for column in zip(*parts, strict=True))
    return Gizmos(marker_colors(lights), marked, places[:2, marked].T, *lines)


def marker_colors(lights: Lights) -> NDArray[np.uint8]:
    """Return each light's hue at full brightness, or grey for one that is off."""
    colors = np.maximum(lights["color"], 0)
    brightest = colors.max(axis=1, keepdims=True)
    is_on = (brightest > 0) & (lights["intensity"] != 0)[:, None]
    hues = np.maximum(colors / np.where(is_on, brightest, 1), _LEAST_LEVEL)
    return encode(np.where(is_on, hues, _OFF_LEVEL))


def _positions(view: Viewpoint, lights: Lights) -> Vectors:
    return view.points(lights["position"].T)


def _on_sky(view: Viewpoint, directions: Vectors) -> Vectors:
    """Mark a directional light on the side of the picture that it shines from, in front of all."""
    size = np.array(view.size)[:, None]
    places = (size - 1) / 2 - SKY_RADIUS * size * directions[:2]
    return np.vstack([places, np.full(directions.shape[1], -np.inf)])


def _arrows(
    view: Viewpoint, suns: NDArray[np.intp], places: Vectors, directions: Vectors
) -> tuple[NDArray[Any], ...]:
    tails, along = places[:2, suns], _ARROW * min(view.size) * directions[:2, suns]
    tips, aside = tails + along, np.array([along[1], -along[0]]) / 8
    ends = [tails, tips - along / 4 + aside, tips - along / 4 - aside]
    lines = np.concatenate([np.stack([end.T, tips.T], axis=1) for end in ends])
    return lines, np.tile(suns, len(ends)), np.zeros(len(lines), bool)


def _shapes(
    lights: Lights, bounds: Vectors, view: Viewpoint, directions: Vectors
) -> Iterator[tuple[NDArray[np.intp], Vectors]]:
    """Yield some lights, and a path in the view for each: (3, lights, points)."""
    sides = min(max(_SIDES_IN_ALL // max(len(lights), 1), _FEWEST_SIDES), _MOST_SIDES) // 4 * 4
    up = view.directions(view.up)[:, None]
    centers, ranges = _positions(view, lights), view.scale * lights["range"].astype(float)
    low, high = bounds
    ground = min(dot(low, view.up), dot(high, view.up))
    heights = view.scale * np.maximum(dot(lights["position"].T, view.up) - ground, 0)
    lamps = np.flatnonzero(lights["type"] != "directional")
    yield lamps, _line(centers[:, lamps], (centers - up * heights)[:, lamps], sides // 8)

    points = np.flatnonzero(lights["type"] == "point")
    for path in _sphere(view, centers[:, points], ranges[points], up, sides):
        yield points, path

    spots = np.flatnonzero(lights["type"] == "spot")
    across = view.scale * float(norm(high - low)) or 1.0  # stands in for an endless range
    lengths = np.where(np.isfinite(ranges), ranges, across)[spots]
    angles = lights["angle"][spots].astype(float)
    for path in _cone(centers[:, spots], directions[:, spots], lengths, angles, sides):
        yield spots, path


def _sphere(
    view: Viewpoint, centers: Vectors, radii: Vectors, up: Vectors, sides: int
) -> Iterator[Vectors]:
    """Yield its equator, and its outline if the eye is outside it."""
    yield _circle(centers, up, radii, sides)
    if view.is_orthographic:
        yield _circle(centers, np.array([[0.0], [0.0], [1.0]]), radii, sides)
    else:
        share = 1 - radii * radii / dot(centers, centers)
        yield _circle(centers * share, _unit(centers), radii * np.sqrt(share), sides)


def _cone(
    tips: Vectors, axes: Vectors, lengths: Vectors, angles: Vectors, sides: int
) -> Iterator[Vectors]:
    sine, cosine = sin_cos(angles / 2)
    rim = _circle(tips + axes * lengths * cosine, axes, lengths * sine, sides)
    yield rim
    for quarter in range(4):
        yield _line(tips, rim[..., quarter * sides // 4], sides // 4)


def _circle(centers: Vectors, normals: Vectors, radii: Vectors, sides: int) -> Vectors:
    is_upright = abs(normals[1]) > 0.9
    across = _unit(np.array(cross(normals, (is_upright, ~is_upright, 0))))
    along = np.array(cross(normals, across))
    sine, cosine = sin_cos(np.arange(sides + 1) * (360 / sides))
    offsets = across[..., None] * cosine + along[..., None] * sine
    return np.asarray(centers[..., None] + radii[:, None] * offsets)


def _line(starts: Vectors, ends: Vectors, pieces: int) -> Vectors:
    return starts[..., None] + (ends - starts)[..., None] * (np.arange(pieces + 1) / pieces)


def _seen(
    view: Viewpoint, lights: NDArray[np.intp], paths: Vectors, depth: NDArray[np.float32]
) -> tuple[NDArray[Any], ...]:
    """Return the paths' lines that are in the picture, their lights, and which are hidden."""
    *ends, is_left = view.clip(paths[..., :-1].reshape(3, -1), paths[..., 1:].reshape(3, -1))
    starts, stops = (end[:, is_left] for end in ends)
    lines = np.stack([view.pixels(starts)[:2].T, view.pixels(stops)[:2].T], axis=1)
    is_finite = np.isfinite(lines).all(axis=(1, 2))
    columns, rows, depths = view.pixels((starts + stops)[:, is_finite] / 2)
    surfaces = depth[_index(rows, depth.shape[0]), _index(columns, depth.shape[1])]
    owners = lights.repeat(paths.shape[2] - 1)[is_left][is_finite]
    return lines[is_finite].clip(-1, view.size), owners, surfaces < depths


def _index(positions: Vectors, count: int) -> NDArray[np.intp]:
    return np.rint(positions.clip(0, count - 1)).astype(np.intp)


def _unit(vectors: Any) -> Vectors:
    lengths = norm(vectors)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))
