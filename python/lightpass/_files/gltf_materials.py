"""glTF materials, textures and samplers."""

import math
from typing import Any

import numpy as np

from .. import _engine
from .._base.algebra import Array
from .._images.color import SRGB_TO_LINEAR
from .._images.texture import Texture
from .._scene.materials import Material, StandardMaterial, UnlitMaterial
from .channels import ALPHA, are_placed_alike, as_bytes, channel, has_alpha, merge, with_alpha
from .gltf_document import Document, Json, extension, lookup
from .model import Model, without_maps

ALPHA_MODES = {"OPAQUE": "opaque", "MASK": "cutout", "BLEND": "fade"}
SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"
TRANSMISSION = "KHR_materials_transmission"
_WRAPS = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
_NEAREST, _LINEAR = 9728, 9729


def read_material(
    document: Document, source: Json, model: Model
) -> tuple[Material, tuple[int, ...]]:
    """Return a material, and the TEXCOORD sets that it expects in a mesh's `uvs` and `uvs2`."""
    references = {slot: r for slot, r in _references(source).items() if r}
    maps, uv_sets = _maps(document, references, model)
    lost = [slot for slot in references if slot not in maps and slot != "transmission"]
    transmission_map = maps.pop("transmission", None)
    if _has(source, SPECULAR_GLOSSINESS):
        factor = extension(source, SPECULAR_GLOSSINESS).get("diffuseFactor")
    else:
        factor = source.get("pbrMetallicRoughness", {}).get("baseColorFactor")
    *color, alpha = np.array([*(factor or (1, 1, 1)), 1][:4], float).clip(0)
    surface: dict[str, Any] = maps | {
        "color": color,
        "alpha": min(alpha, 1),
        "alpha_mode": lookup(ALPHA_MODES, {"alphaMode": "OPAQUE"} | source, "alphaMode"),
        "alpha_cutoff": source.get("alphaCutoff", 0.5),
        "double_sided": source.get("doubleSided", False),
    }
    if _has(source, "KHR_materials_unlit"):
        return UnlitMaterial(**surface), uv_sets
    if "normal_map" in maps:
        surface |= {
            "normal_scale": source["normalTexture"].get("scale", 1),
            "normal_scaling": "gltf",
        }
    strength = extension(source, "KHR_materials_emissive_strength").get("emissiveStrength", 1)
    material: Material = StandardMaterial(
        emission=np.array(source.get("emissiveFactor", (0, 0, 0)), float) * strength,
        occlusion_strength=_fraction(source.get("occlusionTexture") or {}, "strength"),
        **_finish(source),
        **surface,
    )
    material = without_maps(material, lost)
    if share := _fraction(extension(source, TRANSMISSION), "transmissionFactor", 0):
        material = _as_glass(material, share, transmission_map)
    return material, uv_sets


def _has(source: Json, name: str) -> bool:
    return name in source.get("extensions", {})


def _fraction(owner: Json, key: str, default: float = 1) -> float:
    return float(min(max(owner.get(key, default), 0), 1))


def _references(source: Json) -> dict[str, Json | None]:
    """Return the texture reference for each of a material's maps."""
    if _has(source, SPECULAR_GLOSSINESS):
        pbr = extension(source, SPECULAR_GLOSSINESS)
        keys = {"color_map": "diffuseTexture", "specular_map": "specularGlossinessTexture"}
    else:
        pbr = source.get("pbrMetallicRoughness", {})
        keys = {
            "color_map": "baseColorTexture",
            "metallic_roughness_map": "metallicRoughnessTexture",
        }
    if _has(source, "KHR_materials_unlit"):
        return {"color_map": pbr.get(keys["color_map"])}
    return {slot: pbr.get(key) for slot, key in keys.items()} | {
        "normal_map": source.get("normalTexture"),
        "emission_map": source.get("emissiveTexture"),
        "occlusion_map": source.get("occlusionTexture"),
        "transmission": extension(source, TRANSMISSION).get("transmissionTexture"),
    }


def _finish(source: Json) -> dict[str, Any]:
    if _has(source, SPECULAR_GLOSSINESS):
        pbr = extension(source, SPECULAR_GLOSSINESS)
        specular = np.array(pbr.get("specularFactor", (1, 1, 1)), float).clip(0, 1)
        return {"specular_color": specular, "smoothness": _fraction(pbr, "glossinessFactor")}
    pbr = source.get("pbrMetallicRoughness", {})
    return {
        "metallic": _fraction(pbr, "metallicFactor"),
        "smoothness": 1 - _fraction(pbr, "roughnessFactor"),
    }


def _as_glass(material: Material, share: float, shares: Texture | None) -> Material:
    """Let through as much as tinted glass would. Blending cannot tint what is behind, so the light
    that the tint would absorb shows the surface's own colour instead."""
    colors, mode = material.color_map, material.alpha_mode
    if colors and shares and not are_placed_alike(colors, shares):
        share, shares = share * channel(shares, 0).mean() / 255, None
    tint, coverage = np.minimum(material.color, 1), 1.0 if mode == "opaque" else material.alpha
    # Highlights stay on clear glass, but must not in the holes of a cutout.
    changes: dict[str, Any] = {"alpha_mode": "fade" if mode == "cutout" else "premultiplied"}
    if (placing := colors or shares) is None:
        coverage = coverage >= material.alpha_cutoff if mode == "cutout" else coverage
        return material.replace(**changes, alpha=coverage * (1 - share * tint.mean()))

    planes: list[Array | None] = [None, None, None, None, channel(shares, 0) if shares else None]
    if colors:
        planes[:3] = (channel(colors, k) for k in range(3))
        planes[3] = channel(colors, ALPHA) if has_alpha(colors) and mode != "opaque" else None
    *rgb, alpha, levels = np.moveaxis(merge(planes), 2, 0)
    covered: Array = alpha * np.float32(coverage / 255)
    covered = covered >= material.alpha_cutoff if mode == "cutout" else covered
    clear = sum(
        SRGB_TO_LINEAR[plane] * np.float32(k / 3) for plane, k in zip(rgb, tint, strict=True)
    )
    opacity = as_bytes(covered * (1 - clear * levels * np.float32(share / 255)))
    color_map = placing.replace(image=with_alpha(colors, opacity))
    return material.replace(**changes, alpha=1, color_map=color_map)


def _maps(
    document: Document, references: dict[str, Json], model: Model
) -> tuple[dict[str, Any], tuple[int, ...]]:
    wanted = {
        slot: int((reference | extension(reference, "KHR_texture_transform")).get("texCoord", 0))
        for slot, reference in references.items()
    }
    uv_sets = (
        (0, 1) if set(wanted.values()) <= {0, 1} else tuple(dict.fromkeys(wanted.values()))[:2]
    )
    maps = {}
    for slot, reference in references.items():
        if wanted[slot] not in uv_sets:
            model.omitted.add("textures on a material's third UV set")
            continue
        with model.detail("a texture"):
            maps[slot] = _texture(document, reference, uv_sets.index(wanted[slot]))
    return maps, uv_sets


def _texture(document: Document, reference: Json, uv_set: int) -> Texture:
    texture = document.item("textures", reference["index"])
    image = (extension(texture, "EXT_texture_webp") | texture).get("source")
    if image is None:
        raise ValueError(f"textures[{reference['index']}] has no image in a format that is read")
    sampler = {"wrapS": 10497, "wrapT": 10497}
    if "sampler" in texture:
        sampler |= document.item("samplers", texture["sampler"])
    # A texture has one filter. Blocky magnification is the choice that shows most.
    if sampler.get("magFilter") == _NEAREST:
        filter = "nearest"
    else:
        filter = "bilinear" if sampler.get("minFilter") in (_NEAREST, _LINEAR) else "trilinear"
    return Texture(
        document.image(image),
        filter=filter,
        wrap=(lookup(_WRAPS, sampler, "wrapS"), lookup(_WRAPS, sampler, "wrapT")),
        uv_set=uv_set,
        transform=_uv_transform(extension(reference, "KHR_texture_transform")),
    )


def _uv_transform(source: Json) -> list[list[float]] | None:
    if not source:
        return None
    (u, v), (scale_u, scale_v) = source.get("offset", (0, 0)), source.get("scale", (1, 1))
    sin, cos = _engine.sin_cos(math.degrees(source.get("rotation", 0)))
    return [[cos * scale_u, sin * scale_v, u], [-sin * scale_u, cos * scale_v, v]]
