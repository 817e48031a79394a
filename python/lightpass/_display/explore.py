"""The way in to the live view, which loads the widget libraries."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .._base import checks, extras
from .._scene.scene import Scene

if TYPE_CHECKING:
    from .live.explorer import Explorer

# An alias is not evaluated, so `inspect.signature(explore)` works without the widget libraries.
type LiveView = Explorer


def explore(
    scene: Scene | Callable[..., Scene], view: str = "color", **parameters: Any
) -> LiveView:
    """Return a live view for a notebook: drag a lamp, and watch objects change tier.

    Its `scene` attribute follows the controls, and may be assigned.

    Parameters
    ----------
    scene : a scene, or a function that builds one from the `parameters`.
    view : what shows first: "color", "tiers", "draw_calls", a term such as "add" or "sh", a buffer
        such as "add_passes" or "depth", or "error" against all lights per-pixel.
    parameters : a control for each argument of the function, or for each of some fields of the
        scene. `(low, high)` or `(low, high, step)` is a slider, a list or dict is a menu, and a
        bool is a checkbox. An ipywidget is used as it is, and anything else is a constant.

    Examples
    --------
    >>> lp.explore(build, shininess=(1, 100), specular=["phong", "blinn_phong"])
    """
    if not callable(scene) and not isinstance(scene, Scene):
        raise TypeError(
            "scene must be of type Scene, or a function that returns one, "
            f"got {checks.describe(scene)}"
        )
    extras.require("anywidget", "notebook")
    from .live.explorer import Explorer

    return Explorer(scene, view, parameters)
