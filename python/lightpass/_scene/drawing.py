"""The choice that every `render` makes."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from .._base import checks, upward
from .._engine import outputs


def image_drawer(gizmos: bool) -> Callable[..., NDArray[Any]]:
    """Return `outputs.draw_image`, or its like that adds gizmos."""
    if gizmos is not False and checks.flag("gizmos", gizmos):
        return upward.draw_with_gizmos
    return outputs.draw_image
