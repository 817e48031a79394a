"""What a material file stores."""

from typing import Any

from ..._images.color import Color
from .colors import WHITE, stored_color
from .documents import Fields, integer, number, numbers
from .textures import Imported, Textures


class Properties:
    """A material keeps the values of every shader that it has had. Any may be missing."""

    def __init__(self, fields: Fields, textures: Textures, is_gamma: bool) -> None:
        saved = fields.get("m_SavedProperties") or {}
        self.name = str(fields.get("m_Name") or "")
        self.shader: Fields = fields.get("m_Shader") or {}
        self.queue = integer(fields, "m_CustomRenderQueue", -1)
        self.floats = _by_name(saved.get("m_Floats")) | _by_name(saved.get("m_Ints"))
        self.colors = _by_name(saved.get("m_Colors"))
        self.slots = _by_name(saved.get("m_TexEnvs"))
        keywords = fields.get("m_ValidKeywords") or fields.get("m_ShaderKeywords") or ()
        self.keywords = {
            str(it) for it in (keywords.split() if isinstance(keywords, str) else keywords)
        }
        self.textures, self.is_gamma = textures, is_gamma

    def inherit(self, parent: Properties) -> None:
        """A variant stores only what differs from its parent."""
        self.floats, self.colors = parent.floats | self.floats, parent.colors | self.colors
        self.slots = parent.slots | self.slots

    def number(self, name: str, default: float = 0.0) -> float:
        return number(self.floats, name, default)

    def fraction(self, name: str, default: float) -> float:
        return min(max(self.number(name, default), 0.0), 1.0)

    def vector(self, name: str, default: tuple[float, ...] = WHITE) -> list[float]:
        return numbers(self.colors, name, "rgba", default)

    def color(self, name: str, default: tuple[float, ...] = WHITE) -> Color:
        return stored_color(self.colors, name, default, self.is_gamma)

    def reference(self, slot: str) -> Fields | None:
        return (self.slots.get(slot) or {}).get("m_Texture")

    def image(self, slot: str) -> Imported | None:
        return self.textures.image(self.reference(slot))

    def tiling(self, slot: str) -> list[float]:
        """Return the scale of u and v, and then their offset."""
        fields = self.slots.get(slot) or {}
        return numbers(fields, "m_Scale", "xy", (1, 1)) + numbers(fields, "m_Offset", "xy", (0, 0))


def _by_name(entries: list[Any] | Fields | None) -> Fields:
    """Read a list of one-key maps or, from before Unity 5.6, of pairs."""
    if not isinstance(entries, list):
        return entries or {}
    named: Fields = {}
    for entry in entries:
        named |= {entry["first"]["name"]: entry["second"]} if "first" in entry else entry
    return named
