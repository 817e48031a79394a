"""What the viewport shows: a picture for each choice of Show."""

import io
import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..._engine.outputs import COUNTS, UNLIT_TERMS
from ..._images.color import color_array
from ..._images.dilation import dilated
from ..._inspect import diagnosis
from ..._inspect.classification import Classification, in_tier
from ..._inspect.debugger import FrameDebugger
from ..._inspect.labels import light_label
from ..._scene.scene import Scene
from ..bundles import LARGE
from ..chart import TIER_COLORS
from ..pictures import Picture, heat_map, to_picture
from ..viewpoint import Viewpoint
from ..views import buffer_picture, preview

VIEWS = {
    "color": "Image",
    "tiers": "Tiers of the light",
    "draw_calls": "Frame debugger",
    "main": "Base pass: main light",
    "vertex": "Base pass: vertex lights",
    "sh": "Base pass: SH lights",
    "add": "Add passes",
    "add_passes": "Count of add passes",
    "overdraw": "Overdraw",
    "fragments": "Fragments shaded",
    "lights_reaching": "Lights that reach",
    "error": "Error against all per-pixel",
    **{
        name: name.replace("_", " ").capitalize()
        for name in ("diffuse", "specular", *UNLIT_TERMS, "albedo", "normal", "depth", "object_id")
    },
}
CULLED_COLOR = "#9aa0a8"

_HINT = "Drag a lamp or click an object. Drag to orbit, Shift-drag to pan."
_OUTLINE, _MAP_OUTLINE = (255, 255, 255), (255, 128, 0)
_MAP_SIDE = 512
_STRIPE_PERIOD = 12  # pixels, which the two tiers of a shared light divide between them
_SHADES = np.linspace(0.45, 1, 32)
_PALETTE = color_array("the palette", (*TIER_COLORS, CULLED_COLOR, "#20232a"))
_SHADED_PALETTE = np.array([c * shade for c in _PALETTE for shade in _SHADES]).round().astype("u1")
_CULLED, _BACKGROUND = len(TIER_COLORS), len(TIER_COLORS) + 1


class Shot(NamedTuple):
    picture: Picture
    caption: str
    is_from_camera: bool = True


class Shots:
    """The pictures of one scene, at the viewport's size. What they share is made once."""

    def __init__(self, scene: Scene) -> None:
        self.source = scene
        self.scene = preview(scene, LARGE)
        self.viewpoint = Viewpoint(self.scene)
        self.frame = self.scene.capture(*diagnosis.BUFFERS, "depth", "object_id")

    @cached_property
    def tiers(self) -> Classification:
        return self.scene.classify()

    @cached_property
    def debugger(self) -> FrameDebugger:
        return FrameDebugger(self.scene)

    def of_view(self, view: str, light: int | None, outlined: int | None) -> Shot:
        """Return any view but the frame debugger's."""
        shot = self._plain(view, light)
        if outlined is None:
            return shot
        return shot._replace(picture=_outline(shot.picture, self.frame["object_id"] == outlined))

    def of_step(self, step: int, only: bool) -> Shot:
        """Negative steps are the calls into shadow maps."""
        debugger = self.debugger
        if step < 0:
            shadows = debugger.shadows
            depth, own = shadows.depth(step, only=only), shadows.depth(step, only=True)
            fewer = (slice(None, None, math.ceil(max(depth.shape) / _MAP_SIDE)),) * 2
            picture = _outline(to_picture("depth", depth[fewer]), own[fewer] < np.inf, _MAP_OUTLINE)
            return Shot(picture, shadows[step].label, is_from_camera=False)
        item = self.scene.objects[debugger[step].object_index]
        covered = self.scene.capture("alpha", objects=item, camera=debugger.scene.camera)["alpha"]
        return Shot(_outline(debugger.image(step, only=only), covered > 0), debugger[step].label)

    def _plain(self, view: str, light: int | None) -> Shot:
        if view == "error":
            comparison = self.scene.compare_per_pixel()
            return Shot(heat_map(comparison.error), comparison._summary())
        if view == "tiers" and light is not None:
            caption = (
                f"Light {light_label(self.scene, light)}. Stripes mark two tiers that share it."
            )
            return Shot(self._tier_picture(light), caption)
        if view in ("color", "tiers", "draw_calls"):
            return Shot(self.frame["color"], diagnosis.why_empty(self.frame) or _HINT)
        buffer = self.frame[view] if view in self.frame else self.scene.capture(view)[view]
        scale = f"From 0 (black) to {buffer.max()}." if view in COUNTS else ""
        return Shot(buffer_picture(view, buffer, self.scene), scale)

    def _tier_picture(self, light: int) -> Picture:
        ids = self.frame["object_id"]
        stripes = np.vstack([_stripes(self.tiers, light), np.full(_STRIPE_PERIOD, _BACKGROUND)])
        rows, columns = np.ogrid[: ids.shape[0], : ids.shape[1]]
        tiers = stripes.ravel()[ids * _STRIPE_PERIOD + (rows + columns) % _STRIPE_PERIOD]
        toward_light = (self.viewpoint.up - self.viewpoint.axes[2]) / 2
        facing = self.scene.capture("normal")["normal"] @ toward_light.astype(np.float32)
        shades = ((0.6 + facing / 2).clip(0, 1) * (len(_SHADES) - 1)).astype(np.intp)
        shades[1:, 1:][(ids[1:, 1:] != ids[:-1, 1:]) | (ids[1:, 1:] != ids[1:, :-1])] = 0
        return np.asarray(_SHADED_PALETTE.take(tiers * len(_SHADES) + shades, axis=0))


def encoded(picture: Picture, is_fleeting: bool) -> bytes:
    """A JPEG is made ten times sooner than a PNG, and passes unnoticed during a drag."""
    file = io.BytesIO()
    options = {"quality": 90, "subsampling": 0} if is_fleeting else {"compress_level": 1}
    Image.fromarray(picture).save(file, "JPEG" if is_fleeting else "PNG", **options)
    return file.getvalue()


def _stripes(tiers: Classification, light: int) -> NDArray[np.intp]:
    """(objects, period): a light's upper tier for its share of the stripe, and then its lower."""
    shares = tiers.weights[:, light]
    is_used = in_tier(shares, tiers.pass_index[:, light])
    upper, lower = is_used.argmax(axis=1), _CULLED - 1 - is_used[:, ::-1].argmax(axis=1)
    widths = np.take_along_axis(shares, upper[:, None], axis=1) * _STRIPE_PERIOD
    is_upper = np.arange(_STRIPE_PERIOD) < widths.clip(1, _STRIPE_PERIOD - 1)
    stripes = np.where(is_upper, upper[:, None], lower[:, None])
    return np.where(is_used.any(axis=1, keepdims=True), stripes, _CULLED)


def _outline(
    picture: Picture, mask: NDArray[np.bool_], color: tuple[int, ...] = _OUTLINE
) -> Picture:
    """Draw a line just outside a mask, with a dark one beyond it for pale backgrounds."""
    rim = dilated(mask)
    outlined = picture.copy()
    pixels = outlined.reshape(-1, 3)
    pixels[np.flatnonzero(dilated(rim) & ~rim)] //= 2
    pixels[np.flatnonzero(rim & ~mask)] = color
    return outlined
