"""Unity's own shaders, as lightpass's materials."""

from typing import Any, NamedTuple

import numpy as np

from ..._base.algebra import Array
from ..._images.color import decode_srgb
from ..._images.texture import Texture
from ..._scene.materials import Material, PhongMaterial, StandardMaterial, UnlitMaterial
from .colors import BLACK
from .documents import file_id
from .properties import Properties
from .textures import Imported

STANDARD, STANDARD_SPECULAR, LEGACY_DIFFUSE, SPRITE = 46, 45, 7, 10753

_BLENDING = {
    "_ALPHATEST_ON": "cutout",
    "_ALPHABLEND_ON": "fade",
    "_ALPHAPREMULTIPLY_ON": "premultiplied",
}
_UNDRAWN_KEYWORDS = {
    "_DETAIL_MULX2": "detail maps",
    "_PARALLAXMAP": "height maps",
    "_SPECULARHIGHLIGHTS_OFF": "the switch that turns highlights off",
    "_GLOSSYREFLECTIONS_OFF": "the switch that turns reflections off",
}


class _Simple(NamedTuple):
    """Which parts a legacy, mobile or unlit shader has."""

    alpha_mode: str = "opaque"
    lit: bool = True
    bumped: bool = False
    specular: bool = False
    self_lit: bool = False
    tinted: bool = True
    textured: bool = True
    two_sided: bool = False


def _legacy_family(ids: tuple[int, int, int, int], **shared: Any) -> dict[int, _Simple]:
    """Take the ids of Diffuse, Bumped Diffuse, Specular and Bumped Specular."""
    return {id: _Simple(bumped=k % 2 == 1, specular=k >= 2, **shared) for k, id in enumerate(ids)}


_SIMPLE = {
    **_legacy_family((LEGACY_DIFFUSE, 2, 3, 4)),
    **_legacy_family((10, 11, 12, 13), self_lit=True),
    **_legacy_family((30, 31, 32, 33), alpha_mode="fade"),
    **_legacy_family((51, 52, 53, 54), alpha_mode="cutout"),
    10703: _Simple(tinted=False),  # Mobile/Diffuse
    10704: _Simple(tinted=False, bumped=True),
    10705: _Simple(tinted=False, bumped=True, specular=True),
    10708: _Simple(lit=False, tinted=False),  # Mobile/Unlit
    10750: _Simple("fade", lit=False, tinted=False),  # Unlit/Transparent
    10751: _Simple("cutout", lit=False, tinted=False),
    10752: _Simple(lit=False, tinted=False),  # Unlit/Texture
    SPRITE: _Simple("fade", lit=False, two_sided=True),
    10755: _Simple(lit=False, textured=False),  # Unlit/Color
}
# Diffuse stands in for the other shaders. These ones cut out or blend: leaves, and particles.
_STAND_INS = {
    **dict.fromkeys((50, 10511, 10601, 10605, 10606), _Simple("cutout")),
    **dict.fromkeys((34, 35, 36), _Simple("fade")),
    **dict.fromkeys((*range(200, 212), *range(10720, 10724)), _SIMPLE[SPRITE]),
}


def built_in_material(saved: Properties, omitted: set[str]) -> Material:
    id = file_id(saved.shader)
    if id in (STANDARD, STANDARD_SPECULAR):
        omitted |= {what for key, what in _UNDRAWN_KEYWORDS.items() if key in saved.keywords}
        return _standard(saved, is_specular=id == STANDARD_SPECULAR)
    if id not in _SIMPLE:
        omitted.add(f"the built-in shader of {saved.name}, for which a plain one stands")
    return _simple(saved, _SIMPLE.get(id) or _STAND_INS.get(id) or _Simple())


def color_texture(image: Imported, is_gamma: bool) -> Texture:
    """Return a texture for a slot that decodes sRGB."""
    if image.is_srgb or is_gamma:
        return image.texture
    return image.holding(*map(image.channel, range(4)))


def _simple(saved: Properties, shader: _Simple) -> Material:
    main = saved.image("_MainTex") if shader.textured else None
    options: dict[str, Any] = {
        "color": saved.color("_Color") if shader.tinted else 1.0,
        "color_map": main and _tiled(color_texture(main, saved.is_gamma), saved),
        "alpha": _alpha(saved) if shader.tinted else 1.0,
        "alpha_mode": shader.alpha_mode,
        "alpha_cutoff": saved.fraction("_Cutoff", 0.5),
        "double_sided": shader.two_sided,
    }
    if not shader.lit:
        return UnlitMaterial(**options)
    if shader.bumped and (normals := saved.image("_BumpMap")):
        options["normal_map"] = _tiled(
            normals.texture, saved, "_BumpMap" if shader.tinted else "_MainTex"
        )
    if shader.self_lit:
        glow = np.multiply(options["color"].in_space(saved.is_gamma), saved.number("_Emission", 1))
        options |= {"emission": glow, "emission_map": _glow_map(saved, main)}
    return PhongMaterial(
        specular="blinn_phong" if shader.specular else None,
        specular_color=saved.color("_SpecColor", (0.5, 0.5, 0.5, 1)) if shader.tinted else 1.0,
        shininess=128 * saved.fraction("_Shininess", 0.078125),
        **options,
    )


def _glow_map(saved: Properties, main: Imported | None) -> Texture | None:
    """A self-illuminated surface gives off its own colour, times the alpha of a second map."""
    mask = saved.image("_Illum")
    if (larger := main or mask) is None:
        return None
    share = _alpha_of(mask, larger)
    channels = [share * (main.channel(k) if main else 1) for k in range(3)]
    return _tiled(larger.holding(*channels), saved)


def _standard(saved: Properties, is_specular: bool) -> Material:
    """As in Unity, keywords decide what is used, and the albedo's tiling holds for every map."""

    def image(slot: str, keyword: str) -> Imported | None:
        return saved.image(slot) if keyword in saved.keywords else None

    albedo, occlusion = saved.image("_MainTex"), saved.image("_OcclusionMap")
    normals, glow = image("_BumpMap", "_NORMALMAP"), image("_EmissionMap", "_EMISSION")
    slot = "_SpecGlossMap" if is_specular else "_MetallicGlossMap"
    gloss = image(slot, slot.upper())
    polish = albedo if "_SMOOTHNESS_TEXTURE_ALBEDO_CHANNEL_A" in saved.keywords else gloss
    smoothness = (
        saved.fraction("_GlossMapScale", 1) if polish else saved.fraction("_Glossiness", 0.5)
    )
    workflow = _specular_workflow if is_specular else _metallic_workflow
    options: dict[str, Any] = {
        "color_map": albedo and color_texture(albedo, saved.is_gamma),
        "emission_map": glow and color_texture(glow, saved.is_gamma),
        "normal_map": normals and normals.texture,
        "occlusion_map": occlusion and occlusion.holding_data(occlusion.channel(1)),
    } | workflow(saved, gloss, polish, smoothness)
    options |= {name: _tiled(it, saved) for name, it in options.items() if isinstance(it, Texture)}
    return StandardMaterial(
        saved.color("_Color"),
        alpha=_alpha(saved),
        alpha_mode=next((it for key, it in _BLENDING.items() if key in saved.keywords), "opaque"),
        alpha_cutoff=saved.fraction("_Cutoff", 0.5),
        emission=saved.color("_EmissionColor", BLACK) if "_EMISSION" in saved.keywords else 0.0,
        normal_scale=saved.number("_BumpScale", 1),
        occlusion_strength=saved.fraction("_OcclusionStrength", 1),
        **options,
    )


def _metallic_workflow(
    saved: Properties, metal: Imported | None, polish: Imported | None, smoothness: float
) -> dict[str, Any]:
    """`metal` has the metallic value in red, and `polish` the smoothness in alpha."""
    metallic = saved.fraction("_Metallic", 0)
    if not saved.is_gamma:  # the slider is in sRGB
        metallic = float(decode_srgb(metallic))
    if (base := metal or polish) is None:
        return {"metallic": metallic, "smoothness": smoothness}
    roughness = 1 - smoothness * _alpha_of(polish, base)
    packed = base.holding_data(np.zeros(()), roughness, metal.channel(0) if metal else np.ones(()))
    return {
        "metallic": 1.0 if metal else metallic,
        "smoothness": 0.0,
        "metallic_roughness_map": packed,
    }


def _specular_workflow(
    saved: Properties, tint: Imported | None, polish: Imported | None, smoothness: float
) -> dict[str, Any]:
    color = 1.0 if tint else saved.color("_SpecColor", (0.2, 0.2, 0.2, 1))
    texture = tint and color_texture(tint, saved.is_gamma)
    if polish is not tint and (base := tint or polish):
        channels = [tint.channel(k) if tint else np.ones(()) for k in range(3)]
        texture = base.holding(*channels, _alpha_of(polish, base))
    return {"specular_color": color, "specular_map": texture, "smoothness": smoothness}


def _alpha(saved: Properties) -> float:
    return min(max(saved.vector("_Color")[3], 0.0), 1.0)


def _alpha_of(image: Imported | None, like: Imported) -> Array:
    return image.resized(3, like.texture.image.shape) if image else np.ones(())


def _tiled(texture: Texture, saved: Properties, slot: str = "_MainTex") -> Texture:
    """Unity's tiling is for a v that points up."""
    scale_u, scale_v, offset_u, offset_v = tiling = saved.tiling(slot)
    if tiling == [1, 1, 0, 0]:
        return texture
    return texture.replace(transform=[[scale_u, 0, offset_u], [0, scale_v, 1 - scale_v - offset_v]])
