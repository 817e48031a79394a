"""Labels for objects and lights, as plain text."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .._scene.scene import Scene

_LONGEST_NAME = 40


def object_label(scene: Scene, index: int) -> str:
    """Return an object's index and name, short and on one line."""
    name = scene.objects[index].name
    if len(name) > _LONGEST_NAME:
        name = f"{name[: _LONGEST_NAME - 3]}..."
    printable = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in name)
    return f"{index} {printable}".strip()


def light_label(scene: Scene, index: int) -> str:
    return f"{index} {scene.lights['type'][index]}"
