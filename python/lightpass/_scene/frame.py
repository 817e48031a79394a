"""The result of `Scene.capture`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._base import upward
from .._base.upward import Displayable

if TYPE_CHECKING:
    from .scene import Scene


class Frame(Mapping[str, NDArray[Any]], Displayable):
    """Buffers by name, all from one rasterisation of `scene`.

    Images
        "color" and "rgba", as `Scene.render` gives them; "alpha", the share of the pixel covered.
    Geometry, of the nearest surface that is at least half opaque at the pixel's centre
        "depth" (inf on the background); "object_id" and "face_id" (-1 there); and, 0 there,
        "normal" and "position" in world space, "barycentrics", "uv", "albedo" and "add_passes".
        "position" is float64 if the camera is over 10,000 units from the origin.
    Terms, which sum to the float image; "terms" asks for all of them
        "background" (with fog), "emission", "ambient", "light_probe", "lightmap", "reflection",
        "main", "add", "vertex" and "sh".
    Lights, which also sum to it
        "lights", (lights, H, W, 3), and "unlit", the sum of the terms that no light gives.
    Passes, which sum to it with "background"
        "passes", (most passes of any object, H, W, 3): an object's base pass, then its add passes.

    From `Batch.capture`, each buffer has N first, and `batch` holds the scenes.
    """

    def __init__(
        self, buffers: dict[str, NDArray[Any]], scene: Scene, batch: Sequence[Scene] | None = None
    ) -> None:
        self._buffers = buffers
        self.scene = scene
        self.batch = batch

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._buffers:
            raise KeyError(f"{name!r} was not captured; this frame holds {', '.join(self)}")
        return self._buffers[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._buffers)

    def __len__(self) -> int:
        return len(self._buffers)

    def picture(self, name: str) -> NDArray[np.uint8]:
        """Return a buffer as uint8 colours to look at, as the frame's contact sheet shows it."""
        return upward.frame_picture(self, name)

    def __repr__(self) -> str:
        count = "" if self.batch is None else f"{len(self.batch):,} of "
        return f"<Frame {count}{self.scene.width}x{self.scene.height}: {', '.join(self)}>"
