"""Sprites, as rectangles with a part of their texture."""

from pathlib import Path

import numpy as np

from ..._images.color import decode_srgb
from ..._scene.mesh import Mesh
from .colors import WHITE
from .documents import Fields, file_id, integer, number, numbers
from .meshes import mesh_from_unity
from .project import Project
from .textures import Imported

_SHEET = 2
_CORNERS = np.array([(0.0, 0.0), (0.0, 1.0), (1.0, 1.0), (1.0, 0.0)])
# By Unity's SpriteAlignment. Past these comes a pivot of the user's own.
_PIVOTS = ((0.5, 0.5), (0, 1), (0.5, 1), (1, 1), (0, 0.5), (1, 0.5), (0, 0), (0.5, 0), (1, 0))


def sprite_mesh(renderer: Fields, image: Imported, path: Path, project: Project) -> Mesh:
    """The renderer's colour is in the vertices. A sliced or tiled sprite is stretched."""
    settings = project.import_settings(path)
    sprite = settings
    if integer(settings, "spriteMode") == _SHEET:
        sprite = _in_sheet(settings, file_id(renderer["m_Sprite"]))
    rect = sprite.get("rect") or {"width": image.size[0], "height": image.size[1]}
    start, size = (
        np.array([number(rect, key) for key in it]) for it in ("xy", ("width", "height"))
    )
    uvs = (start + _CORNERS * size) / image.size
    if integer(renderer, "m_DrawMode"):
        size = np.array(numbers(renderer, "m_Size", "xy", (1, 1)))
    else:
        size = size / max(number(settings, "spritePixelsToUnits", 100), 1e-3)
    flips = [-1 if integer(renderer, key) else 1 for key in ("m_FlipX", "m_FlipY")]
    vertices = np.pad((_CORNERS - _pivot(sprite)) * size * flips, ((0, 0), (0, 1)))
    color = np.array(numbers(renderer, "m_Color", "rgba", WHITE))
    if not project.is_gamma:
        color[:3] = decode_srgb(color[:3])
    faces = np.array([(0, 1, 2), (0, 2, 3)])
    return mesh_from_unity(vertices, faces, uvs=uvs, colors=np.tile(color, (4, 1)))


def _in_sheet(settings: Fields, id: int) -> Fields:
    """Before Unity 2019, a table gave the name for a sprite's id."""
    names = {int(key): name for key, name in (settings.get("fileIDToRecycleName") or {}).items()}
    for sprite in settings["spriteSheet"]["sprites"]:
        if integer(sprite, "internalID") == id or sprite["name"] == names.get(id):
            return dict(sprite)
    raise ValueError(f"its sheet holds no sprite with the id {id}")


def _pivot(sprite: Fields) -> tuple[float, ...]:
    alignment = integer(sprite, "alignment")
    if alignment < len(_PIVOTS):
        return _PIVOTS[alignment]
    return tuple(numbers(sprite, "pivot" if "pivot" in sprite else "spritePivot", "xy", (0.5, 0.5)))
