"""Puts the pieces of a Unity scene together."""

from typing import Any

import numpy as np

from ..._images.texture import Texture
from ..._scene.environment import Environment
from ..._scene.lights import Lights, directional_light
from ..._scene.object import Object
from ..._scene.scene import Scene
from ..._scene.sky import DEFAULT_SUN_COLOR, DEFAULT_SUN_DIRECTION, ProceduralSky, brightest_sun
from ..model import Model
from . import cameras, probes, surroundings
from .colors import stored_color
from .documents import Fields, file_id, integer, layer_mask
from .hierarchy import active_components
from .lights import LightReader, is_drawn
from .materials import MAGENTA, MAGENTA_PHRASE, Materials
from .models import Models
from .own_shaders import failing_materials
from .parts import Contents
from .project import Project
from .renderers import Drawn, Renderers
from .shadows import with_shadow_widths
from .textures import Textures

_GAME_VIEW_ASPECT = 16 / 9
_UNDRAWN = {
    "MonoBehaviour": "scripts",
    "Animator": "animation",
    "Animation": "animation",
    "ParticleSystem": "particles",
    "VisualEffect": "particles",
    "Terrain": "terrain",
    "Canvas": "UI",
    "TextMesh": "text",
    "GUIText": "text",
    "SpriteMask": "sprite masks",
    "TilemapRenderer": "tilemaps",
    "LineRenderer": "lines",
    "TrailRenderer": "trails",
    "BillboardRenderer": "billboards",
    "Projector": "projectors",
    "LensFlare": "lens flares",
    "Halo": "halos",
    "Cloth": "cloth",
    "VideoPlayer": "video",
    "LightProbeProxyVolume": "light probe proxy volumes",
}


class SceneReader:
    """Fills a `Model`. What has no render settings of its own, as a prefab, gets a new scene's."""

    def __init__(self, project: Project, models: Models, contents: Contents) -> None:
        self._project, self._contents = project, contents
        self._textures = Textures(project)
        self._materials = Materials(project, self._textures)
        self._components = active_components(contents)
        self._settings = self._part("RenderSettings")
        if not self._settings:  # a prefab's camera, such as a player's, looks away from it
            self._components["Camera"] = []
        self._camera = cameras.main_camera(self._components["Camera"])
        renderers = Renderers(project, models, self._materials, self._textures)
        self._drawn = renderers.draw(self._components)
        self._light_components = list(filter(is_drawn, self._components["Light"]))

    def fill(self, model: Model) -> None:
        mask = layer_mask(self._camera.fields if self._camera else {})
        model.objects = [item for item, _ in self._drawn if mask >> item.layer & 1]
        if self._camera:
            given = self._project.request.fields
            is_sized = "width" in given and "height" in given
            model.aspect = given["width"] / given["height"] if is_sized else _GAME_VIEW_ASPECT
            model.camera = cameras.as_camera(self._camera, model.aspect)
        self._name_omissions(model.omitted)

    def _part(self, kind: str) -> Fields:
        return next((part.fields for part in self._contents.parts if part.kind == kind), {})

    def _name_omissions(self, omitted: set[str]) -> None:
        omitted |= {what for kind, what in _UNDRAWN.items() if self._components[kind]}
        if len(self._light_components) < len(self._components["Light"]):
            omitted.add("area lights")
        if len(self._components["Camera"]) > 1:
            omitted.add("the views of other cameras")
        if self._camera:
            omitted |= cameras.omissions(self._camera.fields)
        is_baked = file_id(self._part("LightmapSettings").get("m_LightingDataAsset"))
        if is_baked and not all(item.dynamic for item, _ in self._drawn):
            omitted.add("Unity's baked lighting, which lightpass.bake makes anew")

    def finish(self, scene: Scene) -> Scene:
        """Add the lighting. It needs the final camera and size. The user's fields win."""
        given = self._project.request.fields
        lights, cookies = self._lights()
        skybox = self._settings.get("m_SkyboxMaterial", surroundings.DEFAULT_SKYBOX)
        sky = self._skybox(skybox, lights)
        own = self._surroundings(sky) | {
            "lights": lights,
            "cookies": cookies,
            "background": self._background(sky, lights),
            "color_space": self._project.color_space,
            "pixel_light_count": max(integer(self._project.quality, "pixelLightCount", 4), 0),
            "samples": self._samples(),
            "light_probes": probes.light_probes(self._components["LightProbeGroup"]),
        }
        scene = self._without_failing_shaders(scene.replace(**own | given))
        if "reflection_probes" not in given:
            stage = probes.Stage(scene, self._drawn, sky, self._with_shadows)
            placed = self._components["ReflectionProbe"]
            captured = [probes.reflection_probe(it, stage, self._textures) for it in placed]
            scene = scene.replace(reflection_probes=filter(None, captured))
        return self._with_shadows(scene)

    def _without_failing_shaders(self, scene: Scene) -> Scene:
        if not (errors := failing_materials(scene)):
            return scene
        self._project.omitted.update(f"{MAGENTA_PHRASE} ({error})" for error in errors.values())

        def mended(item: Object) -> Object:
            return item.replace(material=MAGENTA) if id(item.material) in errors else item

        self._drawn = [Drawn(mended(item), node) for item, node in self._drawn]
        return scene.replace(objects=map(mended, scene.objects))

    def _lights(self) -> tuple[Lights, list[Texture]]:
        reader = LightReader(self._project, self._textures)
        lights = reader.read(self._light_components)
        if not (self._settings or len(brightest_sun(lights))):
            sun = directional_light(DEFAULT_SUN_DIRECTION, DEFAULT_SUN_COLOR, shadows="soft")
            lights = np.concatenate([lights, sun])
        return lights, reader.cookies

    def _with_shadows(self, view: Scene, distance: float | None = None) -> Scene:
        if not self._light_components or "lights" in self._project.request.fields:
            return view
        settings = [it.fields.get("m_Shadows") or {} for it in self._light_components]
        settings += [{}] * (len(view.lights) - len(settings))  # a prefab's added sun
        quality = self._project.quality | ({} if distance is None else {"shadowDistance": distance})
        return with_shadow_widths(view, settings, quality)

    def _sun(self, lights: Lights) -> Lights:
        """Return the Sun Source, or else the brightest directional light, or no light."""
        chosen = self._contents.by_id.get(file_id(self._settings.get("m_Sun")))
        for k, light in enumerate(self._light_components):
            if chosen and light.fields is chosen.fields and lights["type"][k] == "directional":
                return lights[k : k + 1]
        return brightest_sun(lights)

    def _surroundings(self, sky: Environment | None) -> dict[str, Any]:
        settings, is_gamma = self._settings, self._project.is_gamma
        ambient = surroundings.ambient(settings, sky, is_gamma)
        reflections = surroundings.reflections(settings, sky, self._textures, is_gamma)
        return {
            "ambient": ambient,
            "reflections": None if reflections == ambient else reflections,
            "fog": surroundings.fog(settings, is_gamma),
        }

    def _skybox(self, reference: Fields | None, lights: Lights) -> Environment | None:
        sun = self._sun(lights)
        sky = surroundings.skybox(reference, sun, self._project, self._materials)
        is_brightest = len(sun) and np.array_equal(sun, brightest_sun(lights))
        # Such a sky goes on following the scene's lights.
        if is_brightest and isinstance(sky, ProceduralSky):
            return sky.replace(sun_direction=None)
        return sky

    def _background(self, sky: Environment | None, lights: Lights) -> Any:
        fields = self._camera.fields if self._camera else {}
        if self._camera and (own := self._camera.node.component("Skybox")):
            sky = self._skybox(own.get("m_CustomSkybox"), lights) or sky
        if sky is not None and integer(fields, "m_ClearFlags", 1) == surroundings.CLEARS_TO_SKYBOX:
            return sky
        return stored_color(
            fields, "m_BackGroundColor", surroundings.CLEAR_COLOR, self._project.is_gamma
        )

    def _samples(self) -> int:
        samples = integer(self._project.quality, "antiAliasing", 2)
        is_allowed = not self._camera or integer(self._camera.fields, "m_AllowMSAA", 1)
        return samples if is_allowed and samples in (2, 4, 8) else 1
