"""GameObjects and their components, linked to each other."""

import re
from dataclasses import dataclass, field
from typing import Any

from .documents import Fields, integer

TRANSFORMS = ("Transform", "RectTransform")
_MOST_ARRAY_ITEMS = 1 << 18
_ITEM = re.compile(r"data\[(\d{1,9})\]")


@dataclass(slots=True, eq=False)
class Part:
    """A GameObject or a component. `fields` is shared between copies, and so never edited."""

    kind: str
    fields: Fields
    owner: Part | None = None  # a component's GameObject
    parent: Part | None = None  # a transform's
    is_removed: bool = False

    @property
    def is_enabled(self) -> bool:
        return bool(integer(self.fields, "m_Enabled", 1))

    def override(self, property_path: str, value: Any) -> None:
        """Set what a path such as m_Materials.Array.data[0] names, if this has such a field."""
        keys = property_path.replace(".Array.", ".").split(".", 8)
        if keys[0] in self.fields:
            self.fields = _with(self.fields, keys, value)


@dataclass
class Contents:
    """The parts of a scene, a prefab or a model, and the ids by which other files know them."""

    parts: list[Part] = field(default_factory=list)
    by_id: dict[int, Part] = field(default_factory=dict)

    def copy(self) -> Contents:
        copies: dict[Part | None, Any] = {None: None}
        copies |= {it: Part(it.kind, it.fields, is_removed=it.is_removed) for it in self.parts}
        for part in self.parts:
            copies[part].owner, copies[part].parent = copies[part.owner], copies[part.parent]
        by_id = {id: copies[part] for id, part in self.by_id.items()}
        return Contents([copies[part] for part in self.parts], by_id)


def _with(container: Any, keys: list[str], value: Any) -> Any:
    """Return a copy of nested lists and maps, with one value changed."""
    if not keys:
        return value
    key, rest = keys[0], keys[1:]
    if not isinstance(container, list):
        fields = container if isinstance(container, dict) else {}
        return fields | {key: _with(fields.get(key), rest, value)}
    item = _ITEM.fullmatch(key)
    size = max(len(container), int(item[1]) + 1) if item else integer({key: value}, key)
    if not 0 <= size <= _MOST_ARRAY_ITEMS:
        raise ValueError(f"an override makes an array of {size:,} items")
    # Unity grows an array by repeating its last item.
    items = container[:size] + (container[-1:] or [None]) * (size - len(container))
    if item:
        items[int(item[1])] = _with(items[int(item[1])], rest, value)
    return items
