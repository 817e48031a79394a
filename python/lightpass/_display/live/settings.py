"""The things in a scene that a control can set, and a scene with such edits."""

import contextlib
from dataclasses import dataclass, field
from typing import Any, Protocol

from ..._engine.outputs import encode
from ..._images.color import color_array, hex_text
from ..._scene.lights import point_light
from ..._scene.scene import Scene
from ..._scene.shader_material import ShaderMaterial


class Setting(Protocol):
    """Its values are plain, as a widget's are: numbers, lists, words and "#rrggbb"."""

    def read(self, scene: Scene) -> Any: ...
    def write(self, scene: Scene, value: Any) -> Scene: ...


@dataclass(frozen=True)
class SceneField:
    name: str

    def read(self, scene: Scene) -> Any:
        return getattr(scene, self.name)

    def write(self, scene: Scene, value: Any) -> Scene:
        return scene.replace(**{self.name: value})


@dataclass(frozen=True)
class PixelLights:
    """`pixel_light_count` as a number, also when it is None."""

    def read(self, scene: Scene) -> int:
        return len(scene.lights) if scene.pixel_light_count is None else scene.pixel_light_count

    def write(self, scene: Scene, value: int) -> Scene:
        return scene.replace(pixel_light_count=value)


@dataclass(frozen=True)
class AllPerPixel:
    def read(self, scene: Scene) -> bool:
        return scene.pixel_light_count is None

    def write(self, scene: Scene, value: bool) -> Scene:
        return scene.replace(pixel_light_count=None if value else PixelLights().read(scene))


@dataclass(frozen=True)
class LightField:
    index: int
    name: str

    def read(self, scene: Scene) -> Any:
        value = scene.lights[self.name][self.index]
        return hex_text(encode(value)) if self.name == "color" else value.tolist()

    def write(self, scene: Scene, value: Any) -> Scene:
        lights = scene.lights.copy()
        light = lights[self.index]
        if self.name == "color":
            painted = point_light(color=value)[0]
            light["color"], light["srgb_color"] = painted["color"], painted["srgb_color"]
        else:
            light[self.name] = value
            light["inner_angle"] = min(light["inner_angle"], light["angle"])
        return scene.replace(lights=lights)


@dataclass(frozen=True)
class IntensityPercent:
    """A light's intensity, against a `full` one."""

    index: int
    full: float

    def read(self, scene: Scene) -> float:
        return round(100 * float(scene.lights["intensity"][self.index]) / self.full, 3)

    def write(self, scene: Scene, value: float) -> Scene:
        return LightField(self.index, "intensity").write(scene, self.full * value / 100)


@dataclass(frozen=True)
class MaterialField:
    """A property of an object's material. As in Unity, every object that shares it changes."""

    index: int
    name: str

    def read(self, scene: Scene) -> Any:
        value = getattr(scene.objects[self.index].material, self.name)
        return list(value) if isinstance(value, tuple) else value

    def write(self, scene: Scene, value: Any) -> Scene:
        old = scene.objects[self.index].material
        new = old.replace(**{self.name: value})
        objects = [it.replace(material=new) if it.material is old else it for it in scene.objects]
        return scene.replace(objects=objects)


@dataclass(frozen=True)
class MaterialColor(MaterialField):
    """A shader's colours are sRGB already, and keep their alpha."""

    def read(self, scene: Scene) -> str:
        is_encoded = isinstance(scene.objects[self.index].material, ShaderMaterial)
        return hex_text(encode(super().read(scene)[:3], gamma=is_encoded))

    def write(self, scene: Scene, value: Any) -> Scene:
        if alpha := super().read(scene)[3:]:
            value = [*(color_array(self.name, value) / 255), *alpha]
        return super().write(scene, value)


@dataclass(frozen=True)
class Draft:
    """A `scene` that is some `edits` away from a `base`."""

    base: Scene
    scene: Scene
    edits: dict[Setting, Any] = field(default_factory=dict)

    def edited(self, setting: Setting, value: Any) -> Draft:
        edits = {other: kept for other, kept in self.edits.items() if other != setting}
        if value != setting.read(self.base):
            edits[setting] = value
        return Draft(self.base, setting.write(self.scene, value), edits)

    def rebased(self, base: Scene) -> Draft:
        """Make the edits again on a new base, except to what it has changed or no longer has."""
        draft = Draft(base, base)
        for setting, value in self.edits.items():
            with contextlib.suppress(LookupError, AttributeError, TypeError, ValueError):
                if setting.read(base) == setting.read(self.base):
                    draft = draft.edited(setting, value)
        return draft
