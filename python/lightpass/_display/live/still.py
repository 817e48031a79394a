"""The picture that stands for a live view in a saved notebook.

A widget's output is saved without its state, and JupyterLab then shows an error in preference to
any picture in that same output. So the still is an output of its own, just before the widget's.
A running view hides it through a CSS variable, and its own style hides a view that is not running.
"""

from typing import Any

from ..._scene.scene import Scene
from .. import markup
from ..bundles import LARGE
from ..views import preview

_HIDE_DEAD_VIEW = markup.Html(
    ".jp-OutputArea-child:has(.lightpass-still) + .jp-OutputArea-child:not(:has(.lightpass-live))"
    "{display:none}"
)


def still_bundle(scene: Scene, has_gizmos: bool, variable: str) -> dict[str, Any]:
    picture = preview(scene, LARGE).render(gizmos=has_gizmos)
    figure = markup.figure(picture, "Run this cell for the live view.")
    still = markup.tag(
        "div", figure, class_="lightpass-still", style=f"display:var({variable},block)"
    )
    return {
        "text/html": markup.output(markup.tag("style", _HIDE_DEAD_VIEW), still),
        "text/plain": repr(scene),
    }
