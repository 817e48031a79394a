"""Paint gizmos into pictures. They are flat triangles that the core draws, as it does a scene."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ..._base.algebra import unit
from ..._engine import outputs
from ..._engine.tensors import is_on_a_gpu
from ..._engine.threads import ThreadLimit
from ..._images.color import decode_levels
from ..._scene.angles import sin_cos
from ..._scene.camera import Camera
from ..._scene.materials import UnlitMaterial
from ..._scene.mesh import Mesh
from ..._scene.object import Object
from ..._scene.scene import Scene
from . import numerals
from .layout import MOST_LIGHTS, Gizmos, lay_out

# Triangles, (N, 3, 2), and the RGBA of each.
type _Shapes = tuple[NDArray[np.float64], NDArray[np.uint8]]

# In pixels, for a picture whose shorter side is _USUAL_SIDE. They grow more slowly than it.
_USUAL_SIDE = 360
_LEAST_SCALE = 0.75
_MARKER_RADIUS, _RIM_RADIUS = 9.0, 10.2
_DIGIT_HEIGHT, _PEN_WIDTH = 8.5, 1.4
_LINE_WIDTH = 1.2

_INK = np.array([20, 22, 28, 255], np.uint8)
_LINE_ALPHA, _HIDDEN_ALPHA, _HALO_ALPHA = 200, 48, 56
_FEW_LIGHTS, _LEAST_STRENGTH = 6, 0.5  # lines are fainter among more lights
_MOST_WITH_HALOS = 24  # more would darken the picture
_DISC = np.transpose(sin_cos(np.arange(25) * 15.0 + 7.5))
_PAINT = UnlitMaterial(alpha_mode="fade", double_sided=True)


def draw_with_gizmos(
    source: Any,
    dtype: DTypeLike | None,
    alpha: bool,
    out: Any,
    threads: int | None,
    device: Any,
) -> NDArray[Any]:
    """Do what `outputs.draw_image` does for a scene or a sequence of them, and add gizmos."""
    if is_on_a_gpu(out):
        raise ValueError("gizmos are drawn on the CPU, so out must be in NumPy, got a GPU's array")
    result = outputs.draw_image(source, dtype, alpha, out, threads, device)
    images = np.asarray(result)
    scenes = [source] if isinstance(source, Scene) else source
    with ThreadLimit(threads):
        for scene, image in zip(scenes, images.reshape(-1, *images.shape[-3:]), strict=True):
            add_gizmos(image, scene)
    return result


def add_gizmos(image: NDArray[Any], scene: Scene) -> None:
    """Blend gizmos over one of a scene's images, in any form that `Scene.render` gives."""
    if not len(scene.lights):
        return
    gizmos = lay_out(scene, scene.capture("depth")["depth"])
    ratio = min(scene.width, scene.height) / _USUAL_SIDE
    scale = max(min(ratio, math.sqrt(ratio)), _LEAST_SCALE)
    shapes = [*_lines(gizmos, scale), *_markers(gizmos, scale)]
    triangles, colors = map(np.concatenate, zip(*shapes, strict=True))
    if len(triangles):
        overlay = _rasterise(triangles, colors, scene.width, scene.height)
        _blend(image, overlay, scene.color_space == "gamma")


def _lines(gizmos: Gizmos, scale: float) -> Iterator[_Shapes]:
    """A dark halo keeps a pale line visible on a lit floor."""
    width = _LINE_WIDTH * scale
    strength = max(min(_FEW_LIGHTS / len(gizmos.colors), 1), _LEAST_STRENGTH)
    if len(gizmos.colors) <= _MOST_WITH_HALOS:
        halos = _strokes(gizmos.lines[~gizmos.is_hidden], width + 1.5 * scale)
        yield _painted(halos, _INK[:3], strength * _HALO_ALPHA)
    alphas = strength * np.where(gizmos.is_hidden, _HIDDEN_ALPHA, _LINE_ALPHA)
    yield _painted(_strokes(gizmos.lines, width), gizmos.colors[gizmos.line_lights], alphas)


def _markers(gizmos: Gizmos, scale: float) -> Iterator[_Shapes]:
    for light, place in zip(gizmos.marked.tolist(), gizmos.markers, strict=True):
        triangles, is_ink = _marker(light, scale)
        yield place + triangles, np.where(is_ink, _INK, np.append(gizmos.colors[light], _INK[3]))


@lru_cache(maxsize=MOST_LIGHTS)
def _marker(number: int, scale: float) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return the triangles of a rim, a disc and a number at the origin, and which are in ink."""
    height, pen = _DIGIT_HEIGHT * scale, _PEN_WIDTH * scale
    stretch = max(len(str(number)) - 1.5, 0) * numerals.ADVANCE * height / 2
    rim, disc = (_pill(radius * scale, stretch) for radius in (_RIM_RADIUS, _MARKER_RADIUS))
    digits = _strokes(height * numerals.strokes(number), pen, pen / 3).reshape(-1, 3, 2)
    is_ink = np.repeat([True, False, True], [len(rim), len(disc), len(digits)])
    return np.concatenate([rim, disc, digits]), is_ink[:, None]


def _painted(shapes: NDArray[np.float64], colors: ArrayLike, alphas: ArrayLike) -> _Shapes:
    """Colour (N, triangles, 3, 2) shapes, all alike or each on its own."""
    rgba = np.empty((shapes.shape[1], len(shapes), 4), np.uint8)
    rgba[..., :3], rgba[..., 3] = colors, alphas
    return shapes.reshape(-1, 3, 2), rgba.swapaxes(0, 1).reshape(-1, 4)


def _strokes(lines: NDArray[np.float64], width: float, cap: float = 0) -> NDArray[np.float64]:
    """Return two triangles for each line, reaching `cap` past its ends."""
    along = unit(lines[:, 1] - lines[:, 0])
    start, end = lines[:, 0] - cap * along, lines[:, 1] + cap * along
    aside = along[:, ::-1] * (width / 2, -width / 2)
    corners = np.stack([start - aside, start + aside, end + aside, end - aside], axis=1)
    return np.asarray(corners[:, [(0, 1, 2), (0, 2, 3)]])


def _pill(radius: float, stretch: float) -> NDArray[np.float64]:
    """Return a disc whose halves are each moved `stretch` sideways."""
    rim = radius * _DISC + np.sign(_DISC) * (stretch, 0)
    return np.stack([0 * rim[1:], rim[:-1], rim[1:]], axis=1)


def _rasterise(
    triangles: NDArray[np.float64], colors: NDArray[np.uint8], width: int, height: int
) -> NDArray[np.uint8]:
    """Draw each triangle over those before it, on a clear background."""
    vertices = np.empty((len(triangles), 3, 3))
    vertices[..., :2] = (triangles - ((width - 1) / 2, (height - 1) / 2)) * (1, -1)
    vertices[..., 2] = (np.arange(len(triangles)) / len(triangles))[:, None]
    mesh = Mesh(vertices.reshape(-1, 3), colors=colors.repeat(3, axis=0))
    camera = Camera.orthographic((0, 0, 2), size=height)
    flat = Scene(Object(mesh, _PAINT), None, camera, width=width, height=height)
    return flat.render(alpha=True, samples=8, color_space="gamma")


def _blend(image: NDArray[Any], overlay: NDArray[np.uint8], gamma: bool) -> None:
    """A channel at a time, since NumPy is slow along short rows."""
    texels, pixels = overlay.view("<u4").ravel(), image.reshape(-1, image.shape[-1])
    covered = np.flatnonzero(texels >= 1 << 24)
    *above, alpha = texels[covered].view(np.uint8).reshape(-1, 4).T
    opacity = share = alpha / np.float32(255)
    is_encoded = image.dtype == np.uint8
    if image.shape[-1] == 4 and is_encoded:  # straight alpha: weigh colours by their cover
        share = opacity / (opacity + pixels[covered, 3] / np.float32(255) * (1 - opacity))
    sources = [(levels, share) for levels in above] + [(np.array(255, np.uint8), opacity)]
    for channel, (levels, weight) in zip(pixels.T, sources, strict=False):
        below = channel[covered].astype(np.float32)
        source = levels if is_encoded else decode_levels(levels, gamma)
        blended = below + (source - below) * weight
        channel[covered] = np.rint(blended) if is_encoded else blended
