"""The Environment tab of Unity's Lighting window: sky, ambient light, reflections and fog."""

from typing import Any

import numpy as np

from ..._base.algebra import Array
from ..._images.color import decode_srgb
from ..._scene.environment import Environment, Gradient
from ..._scene.fog import Fog
from ..._scene.lights import Lights
from ..._scene.sky import ProceduralSky
from .colors import stored_color
from .documents import Fields, file_id, integer, number
from .materials import Materials
from .own_shaders import drawn_sky
from .project import Project, built_in, is_built_in
from .properties import Properties
from .textures import Textures, cube_from_unity, panorama_from_unity

DEFAULT_SKYBOX = built_in(10304)
CLEAR_COLOR = (49 / 255, 77 / 255, 121 / 255, 0.0)
CLEARS_TO_SKYBOX = 1
DARKNESS = Environment(np.zeros((1, 2, 3)))

_CUBEMAP, _SIX_SIDED, _PROCEDURAL, _PANORAMIC, _MOBILE = 103, 104, 106, 108, 10700
SKYBOX_SHADERS = (_CUBEMAP, _SIX_SIDED, _PROCEDURAL, _PANORAMIC, _MOBILE)
_SIDES = ("_LeftTex", "_RightTex", "_UpTex", "_DownTex", "_FrontTex", "_BackTex")
_FROM_SKYBOX, _GRADIENT = 0, 1
_CUSTOM_REFLECTION = 1
_FOG_MODES = {1: "linear", 2: "exp", 3: "exp2"}
_GREY = (0.5, 0.5, 0.5, 1.0)
_AMBIENT_COLORS = {
    "m_AmbientSkyColor": (0.212, 0.227, 0.259, 1.0),
    "m_AmbientEquatorColor": (0.114, 0.125, 0.133, 1.0),
    "m_AmbientGroundColor": (0.047, 0.043, 0.035, 1.0),
}


def skybox(
    reference: Fields | None, sun: Lights, project: Project, materials: Materials
) -> Environment | None:
    """`sun` holds the light that the sky follows, if there is one."""
    if not reference or not file_id(reference):
        return None
    if is_built_in(reference):
        return ProceduralSky(**_sun_keywords(sun))
    with project.skipping("the skybox"):
        saved = materials.properties(reference)
        if not is_built_in(saved.shader) or file_id(saved.shader) not in SKYBOX_SHADERS:
            return drawn_sky(materials.make(reference), sun, project.color_space)
        return _procedural(saved, sun) if file_id(saved.shader) == _PROCEDURAL else _pictured(saved)
    return None


def ambient(settings: Fields, sky: Environment | None, is_gamma: bool) -> Any:
    if "m_AmbientLight" in settings:  # Unity 4's only kind
        return stored_color(settings, "m_AmbientLight", _GREY, is_gamma)
    mode = integer(settings, "m_AmbientMode")
    if mode == _FROM_SKYBOX and sky is not None:
        return scaled(sky, number(settings, "m_AmbientIntensity", 1), is_gamma)
    colors = [stored_color(settings, *entry, is_gamma) for entry in _AMBIENT_COLORS.items()]
    return Gradient(*colors) if mode == _GRADIENT else colors[0]


def reflections(
    settings: Fields, sky: Environment | None, textures: Textures, is_gamma: bool
) -> Environment | None:
    if integer(settings, "m_DefaultReflectionMode") == _CUSTOM_REFLECTION:
        sky = textures.cube(settings.get("m_CustomReflection")) or DARKNESS
    return sky and scaled(sky, number(settings, "m_ReflectionIntensity", 1), is_gamma)


def fog(settings: Fields, is_gamma: bool) -> Fog | None:
    if not integer(settings, "m_Fog"):
        return None
    start = number(settings, "m_LinearFogStart")
    return Fog(
        stored_color(settings, "m_FogColor", _GREY, is_gamma),
        _FOG_MODES.get(integer(settings, "m_FogMode"), "exp2"),
        density=max(number(settings, "m_FogDensity", 0.01), 0),
        start=start,
        end=max(number(settings, "m_LinearFogEnd", 300), start + 1e-3),
    )


def scaled(sky: Environment, intensity: float, is_gamma: bool) -> Environment:
    """Unity's multipliers are in sRGB."""
    factor = max(intensity, 0) if is_gamma else float(decode_srgb(intensity))
    return sky.replace(intensity=sky.intensity * factor)


def _sun_keywords(sun: Lights) -> dict[str, Any]:
    """With no directional light, Unity puts the sky's sun on the horizon and draws no disc."""
    if not len(sun):
        return {"sun_direction": (0, 0, -1), "sun_color": 0.0}
    return {
        "sun_direction": sun["direction"][0],
        "sun_color": sun["color"][0] * sun["intensity"][0],
    }


def _procedural(saved: Properties, sun: Lights) -> ProceduralSky:
    def linear(name: str, default: tuple[float, ...]) -> Array:
        return decode_srgb(saved.vector(name, default)[:3])

    return ProceduralSky(
        sun_size=saved.fraction("_SunSize", 0.04) if saved.number("_SunDisk", 2) else 0,
        sun_convergence=min(max(saved.number("_SunSizeConvergence", 5), 1), 10),
        thickness=min(max(saved.number("_AtmosphereThickness", 1), 0), 5),
        tint=linear("_SkyTint", _GREY),
        ground=linear("_GroundColor", (0.369, 0.349, 0.341, 1)),
        exposure=saved.number("_Exposure", 1.3),
        **_sun_keywords(sun),
    )


def _pictured(saved: Properties) -> Environment | None:
    shader, sky = file_id(saved.shader), None
    if shader == _CUBEMAP:
        sky = saved.textures.cube(saved.reference("_Tex"))
    elif shader == _PANORAMIC:
        image = saved.image("_MainTex")
        sky = image and panorama_from_unity(np.stack([image.channel(k) for k in range(3)], -1))
    elif all(sides := [saved.image(slot) for slot in _SIDES]):
        size = max(len(side.texture.image) for side in sides if side)
        faces = [[side.resized(k, (size, size)) for k in range(3)] for side in sides if side]
        sky = cube_from_unity(np.moveaxis(np.array(faces), 1, -1))
    if sky is None or shader == _MOBILE:
        return sky
    # A tint of half grey changes nothing.
    half = 0.5 if saved.is_gamma else float(decode_srgb(0.5))
    tint = np.array(saved.color("_Tint", _GREY).in_space(saved.is_gamma)) / half
    if np.ptp(tint):
        sky, tint = sky.replace(image=sky._radiance(saved.is_gamma) * tint), np.ones(3)
    sky = sky.replace(intensity=tint[0], rotation=sky.rotation + saved.number("_Rotation"))
    return scaled(sky, saved.number("_Exposure", 1), saved.is_gamma)
