"""Which of a material's properties get a control, and of what kind."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ... import _engine
from ..._images.color import Color
from ..._scene.custom_material import CustomMaterial
from ..._scene.materials import Material, PhongMaterial
from ..._scene.shader_material import ShaderMaterial
from ..._scene.shader_properties import drawers_of
from ..._shader.description import Property

_ENDS = {
    "shininess": (1.0, 256.0),
    "normal_scale": (0.0, 2.0),
    **dict.fromkeys(
        ("alpha", "alpha_cutoff", "metallic", "smoothness", "occlusion_strength"), (0.0, 1.0)
    ),
}
_WORDS = {"diffuse": PhongMaterial._DIFFUSE, "specular": _engine.ENUMS["HIGHLIGHTS"]}
_CLOCKS = frozenset(("_Time", "_SinTime", "_CosTime"))


class Offer(NamedTuple):
    """`kind` is "number", "vector", "color", "flag" or "choice"."""

    name: str
    label: str
    kind: str
    ends: tuple[float, float] | None = None  # of a number, if it has any
    choices: tuple[tuple[str, Any], ...] = ()
    size: int = 1


def offers(material: Material) -> list[Offer]:
    if isinstance(material, ShaderMaterial):
        declared = material.source.shader.properties
        return [offer for each in declared for offer in _of_shader(material, each)]
    names = (name for name in material._fields if _matters(material, name))
    found = (offer for name in names for offer in _of_field(material, name))
    return sorted(found, key=lambda offer: offer.kind == "flag")


def reads_time(material: Material) -> bool:
    if isinstance(material, ShaderMaterial):
        return not _CLOCKS.isdisjoint(material.source.shader.words)
    return isinstance(material, CustomMaterial) and any(
        operation == "uniform" and detail[0] in _CLOCKS
        for formula in material._formulas().values()
        for operation, _, detail in formula.steps
    )


def _matters(material: Material, name: str) -> bool:
    fields = vars(material)
    return {
        "alpha_cutoff": material.blend_mode == "cutout",
        "normal_scale": fields.get("normal_map") is not None,
        "occlusion_strength": fields.get("occlusion_map") is not None,
        "metallic": fields.get("specular_color") is None,
    }.get(name, True)


def _of_field(material: Material, name: str) -> Iterator[Offer]:
    label, value = name.replace("_", " ").capitalize(), getattr(material, name)
    if isinstance(material, PhongMaterial) and name in _WORDS:
        yield Offer(name, label, "choice", choices=tuple((str(w), w) for w in _WORDS[name]))
    elif isinstance(value, Color):
        yield Offer(name, label, "color")
    elif isinstance(value, bool):
        yield Offer(name, label, "flag")
    elif isinstance(value, float):
        yield Offer(name, label, "number", _ENDS.get(name))
    elif type(value) is tuple:
        yield Offer(name, label, "vector", size=len(value))


def _of_shader(material: ShaderMaterial, declared: Property) -> Iterator[Offer]:
    """Follow Unity's inspector."""
    name, label = declared.name, declared.label or declared.name
    drawers = drawers_of(declared)
    if "HideInInspector" in drawers or declared.kind in ("texture", "cube"):
        return
    if declared.kind != "float":
        yield Offer(name, label, declared.kind, size=len(getattr(material, name)))
    elif drawers.keys() & {"Toggle", "ToggleOff", "MaterialToggle"}:
        yield Offer(name, label, "flag")
    elif getattr(material, name) in range(len(words := drawers.get("KeywordEnum", []))):
        yield Offer(name, label, "choice", choices=tuple((w, k) for k, w in enumerate(words)))
    else:
        yield Offer(name, label, "number", declared.range)
