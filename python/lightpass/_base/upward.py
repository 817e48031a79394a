"""The one way up the layers, for conveniences such as `scene.classify()` and notebook displays.

Each name is imported when it is first used, so no layer needs those above it in order to load.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .._display.bundles import bundle as bundle
    from .._display.gizmos.overlay import draw_with_gizmos as draw_with_gizmos
    from .._display.sheets import notebook_sheets as notebook_sheets
    from .._display.views import frame_picture as frame_picture
    from .._inspect.classification import Classification as Classification
    from .._inspect.comparison import PerPixelComparison as PerPixelComparison
    from .._inspect.debugger import FrameDebugger as FrameDebugger
    from .._inspect.diagnosis import diagnose as diagnose

_MODULES = {
    "bundle": "_display.bundles",
    "draw_with_gizmos": "_display.gizmos.overlay",
    "notebook_sheets": "_display.sheets",
    "frame_picture": "_display.views",
    "Classification": "_inspect.classification",
    "PerPixelComparison": "_inspect.comparison",
    "FrameDebugger": "_inspect.debugger",
    "diagnose": "_inspect.diagnosis",
}


def _find(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    found = getattr(import_module(f"..{_MODULES[name]}", __package__), name)
    return globals().setdefault(name, found)


if not TYPE_CHECKING:
    __getattr__ = _find


class Displayable:
    """Shows itself in a notebook, as plain pictures and HTML that need no kernel to be read."""

    def _repr_mimebundle_(self, **_: Any) -> Any:
        return _find("bundle")(self)
