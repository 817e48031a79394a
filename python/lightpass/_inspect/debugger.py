"""Step through a frame's draw calls, as Unity's Frame Debugger does.

The core fuses all passes, so there is no half-drawn target to read. The target after a draw call
is instead the objects drawn so far, less the add passes that the last of them has yet to get.
A step costs a few renders and a few images of memory, however many passes the frame has.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._base import checks
from .._base.counting import plural
from .._base.upward import Displayable
from .._engine import outputs
from .._scene.lights import Lights
from .._scene.materials import Material, PhongMaterial, StandardMaterial, SurfaceOptions
from .._scene.object import Object
from .classification import TIERS, Classification
from .labels import light_label, object_label
from .shadow_calls import ShadowCalls
from .steps import checked_step

if TYPE_CHECKING:
    from .._scene.scene import Scene

_AMBIENT_TERMS = ("ambient", "light_probe", "lightmap")
_SOLID = 1 - 2**-12  # the least opacity at which a blended surface casts a shadow


class DrawCall(NamedTuple):
    """One pass of one object. `light_index` is None for a base pass with no main light."""

    object_index: int
    pass_index: int
    light_index: int | None
    label: str


class FrameDebugger(Displayable):
    """A frame's draw calls in Unity's order: index it for a `DrawCall`, or ask for an `image`.

    Opaque objects come first, near to far, then cut-outs, then blended objects far to near.
    Each has its base pass and then its add passes, most important light first. Blended
    surfaces composite by depth, as in `Scene.render`, so a later one may slip behind an earlier.
    The calls that fill shadow maps come before all these, and are in `shadows`.
    """

    def __init__(self, scene: Scene) -> None:
        self.scene = scene._with_fixed_sun().replace(camera=scene.active_camera)
        self.classification = self.scene.classify()
        ranks = self.classification._draw_rank
        self._order = np.argsort(ranks)[np.count_nonzero(ranks < 0) :]
        self._first_steps = np.cumsum([0, *self.classification.passes[self._order]])

    def __len__(self) -> int:
        return int(self._first_steps[-1])

    def __iter__(self) -> Iterator[DrawCall]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, step: int) -> DrawCall:
        position, pass_index = self._locate(step)
        index = int(self._order[position])
        lights = np.flatnonzero(self.classification.pass_index[index] == pass_index).tolist()
        light = lights[0] if lights else None
        name = f"add pass {pass_index}" if pass_index else "base pass"
        source = "no main light" if light is None else f"light {light_label(self.scene, light)}"
        note = "" if light is None else self.classification._pass_note(index, light)
        label = f"object {object_label(self.scene, index)}: {name}, {source}{note}"
        return DrawCall(index, pass_index, light, label)

    @cached_property
    def shadows(self) -> ShadowCalls:
        """The draw calls into shadow maps, with each map after each."""
        return ShadowCalls(self.scene)

    def image(
        self, step: int, *, only: bool = False, dtype: DTypeLike | None = None
    ) -> NDArray[Any]:
        """Return the target after draw call `step`, (H, W, 3); `dtype` is as in `Scene.render`.

        With `only`, return the light that this one call adds, on black.
        """
        _, dtype = outputs.layout("color", self.scene, dtype)
        position, pass_index = self._locate(step)
        is_alone = checks.flag("only", only)
        image = self._target(position, pass_index, is_alone)
        if is_alone and pass_index:
            image -= self._target(position, pass_index - 1, is_alone)
        return image if dtype == np.float32 else self.scene._encode(image)

    def _target(self, position: int, pass_index: int, is_alone: bool) -> NDArray[np.float32]:
        """Return the image after one object's pass. If it `is_alone`, all else is black."""
        index = int(self._order[position])
        waiting = set(self._order[position + 1 :].tolist())
        lights = self._lights_after(index, pass_index)
        drawn = [i for i in range(len(self.scene.objects)) if i not in waiting]
        image = self._draw(index, lights, drawn, (), is_alone)

        # Shadow maps come before every pass, so objects that are not drawn yet still cast. They
        # can be put back wherever they hide nothing, which is every pixel that will stay.
        casters = [other for other in sorted(waiting) if self._casts_shadows(other)]
        if casters:
            shadowed = self._draw(index, lights, drawn, casters, is_alone)
            image = np.where(self._covered_by(casters, drawn), image, shadowed)
        return image

    def _first_step(self, index: int) -> int:
        """Return the step of an object's base pass."""
        return int(self._first_steps[self.classification._draw_rank[index]])

    def _locate(self, step: int) -> tuple[int, int]:
        """Return a step's place in the order of objects, and its pass."""
        step = checked_step(step, len(self), "draw call")
        position = int(np.searchsorted(self._first_steps, step, "right")) - 1
        return position, step - int(self._first_steps[position])

    def _lights_after(self, index: int, pass_index: int) -> Lights:
        """Return lights that give an object just its add passes after `pass_index`."""
        later = self.classification.pass_index[index] > pass_index
        lights: Lights = self.scene.lights[later]
        shares = self.classification.weights[index, later, TIERS.index("add")]
        lights["intensity"] *= shares
        lights["render_mode"] = "important"
        return lights

    def _draw(
        self,
        index: int,
        later_lights: Lights,
        drawn: list[int],
        casters: Sequence[int],
        is_alone: bool,
    ) -> NDArray[np.float32]:
        """Render the `drawn` objects and the `casters`, leaving `later_lights` off `index`."""
        shadows = [self._solid_parts[i] for i in casters]
        others = self._black if is_alone else self.scene.objects
        objects = [self.scene.objects[i] if i == index else others[i] for i in drawn]
        unwanted = ("background",) if is_alone else ()
        frame = self.scene.capture("color", *unwanted, dtype=np.float32, objects=objects + shadows)
        image = frame["color"] - frame["background"] if is_alone else frame["color"]
        if len(later_lights):
            # Without the main light, a directional light of an add pass would take its place.
            main = self.scene.lights[self.classification.pass_index[index] == 0]
            main["render_mode"] = "important"
            quirk = getattr(self.scene.objects[index].material, "ambient_per_pass", False)
            repeated = _AMBIENT_TERMS if quirk else ()
            lights = np.concatenate([main, later_lights])
            lights["culling_mask"] &= ~np.uint32(1 << self._spare_layer)
            objects = [
                part
                for i, item in zip(drawn, objects, strict=True)
                for part in ([item] if i == index or is_alone else self._unlit(i))
            ]
            later = self.scene.capture("add", *repeated, objects=objects + shadows, lights=lights)
            image -= later["add"]
            for term in repeated:  # all but the base pass's share
                image -= later[term] * (len(later_lights) / (len(later_lights) + 1))
        return image

    def _unlit(self, index: int) -> list[Object]:
        """Return what hides and shadows as an object does, but takes no light from `_draw`."""
        item = self.scene.objects[index]
        material = item.material
        is_glass = isinstance(material, StandardMaterial) and material.blend_mode == "premultiplied"
        if not (is_glass or material._has_own_coverage):
            return [self._black[index]]
        # Only its own material covers as it does, and off the lights' layers that casts no shadow.
        shadow = [self._solid_parts[index]] if self._casts_shadows(index) else []
        return [*shadow, item.replace(layer=self._spare_layer)]

    def _covered_by(self, casters: list[int], drawn: list[int]) -> NDArray[np.bool_]:
        """(H, W, 1): where any sample shows a solid part of one of the `casters`."""
        objects = [self._black[i] for i in drawn] + [self._glowing_parts[i] for i in casters]
        frame = self.scene.capture("emission", objects=objects, lights=None, fog=None)
        return frame["emission"][..., :1] > 0

    def _casts_shadows(self, index: int) -> bool:
        solid = self.classification._may_be_solid[index]
        return bool(self._has_shadows and solid and self.scene.objects[index]._casts_shadows)

    @cached_property
    def _spare_layer(self) -> int:
        return int(np.bincount([item.layer for item in self.scene.objects], minlength=32).argmin())

    @cached_property
    def _has_shadows(self) -> bool:
        return bool(self.scene.lights["shadows"].any())

    @cached_property
    def _black(self) -> list[Object]:
        return _silhouettes(self.classification, emission=0, keeps_blending=True)

    @cached_property
    def _solid_parts(self) -> list[Object]:
        return _silhouettes(self.classification, emission=0, keeps_blending=False)

    @cached_property
    def _glowing_parts(self) -> list[Object]:
        return _silhouettes(self.classification, emission=1, keeps_blending=False)

    def __repr__(self) -> str:
        return f"<FrameDebugger of {plural(len(self), 'draw call')}>"


def _silhouettes(tiers: Classification, emission: float, keeps_blending: bool) -> list[Object]:
    """Return the objects with their coverage and shadows, but reflecting no light.

    Without `keeps_blending`, blended surfaces are cut away but for where they are solid.
    """
    made: dict[tuple[Any, ...], PhongMaterial] = {}

    def black(material: Material, blends: bool) -> PhongMaterial:
        options = {name: getattr(material, name) for name in SurfaceOptions.__annotations__}
        if "color_map" not in material._uv_sets():  # a shader's may be on a mesh without UVs
            options["color_map"] = None
        if not blends and material.blend_mode != "cutout":
            options["alpha_mode"] = "opaque"
        elif blends and not keeps_blending:
            options |= {"alpha_mode": "cutout", "alpha_cutoff": _SOLID}
        key = tuple((options | {"color_map": id(material.color_map)}).values())
        if key not in made:
            made[key] = PhongMaterial(0, specular=None, emission=emission, **options)
        return made[key]

    pairs = zip(tiers.scene.objects, tiers._blends, strict=True)
    return [item.replace(material=black(item.material, blends)) for item, blends in pairs]
