"""The way in to the live view, which loads the widget libraries."""

from typing import TYPE_CHECKING

from .._base import checks, extras
from .._scene.scene import Scene

if TYPE_CHECKING:
    from .explorer import Explorer


def explore(scene: Scene, view: str = "color") -> Explorer:
    """Return a live view for a notebook. Its `scene` attribute follows the controls.

    Drag to orbit and scroll to zoom; set the pixel light count and each light's mode and
    intensity. `view` is what shows first: "color", a term such as "add" or "sh", a buffer such as
    "add_passes" or "depth", "error" against all lights per-pixel, or "draw_calls" to step through.
    """
    checks.instance("scene", scene, Scene)
    extras.require("anywidget", "notebook")
    from .explorer import Explorer

    return Explorer(scene, view)
