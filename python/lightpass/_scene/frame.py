"""The result of `Scene.capture`."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base import checks, upward
from .._base.upward import Displayable
from .._engine import outputs
from .._engine.threads import ThreadLimit
from . import vertex_values

if TYPE_CHECKING:
    from .batch import Batch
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
    Lobes, which sum to it with "emission" and "background"
        "diffuse" and "specular", of built-in materials; "unsplit", of custom and shader materials.
    Passes, which sum to it with "background"
        "passes", (most passes of any object, H, W, 3): an object's base pass, then its add passes.
    Costs, counted over Unity's draws in its order; "costs" asks for the first four
        "depth_complexity", the faces over the pixel; "overdraw", those that a base pass shades;
        "fragments", shaded in all passes; "lights_reaching" the surfaces seen there, summed over
        them; and "pass_fragments", (most passes of any object, H, W). `totals` sums them.

    From `Batch.capture`, each buffer has N first, and `batch` holds the scenes.
    """

    def __init__(
        self, buffers: dict[str, NDArray[Any]], scene: Scene, batch: Batch | None = None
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

    @property
    def totals(self) -> dict[str, Any]:
        """Each captured cost, summed over the image: a number, or one for each frame and pass."""
        names = [name for name in self if name in outputs.COSTS]
        if not names:
            raise ValueError(f'totals needs costs, as from capture("costs"); got {self!r}')
        sums = {name: self[name].sum((-2, -1)) for name in names}
        return {name: total if total.ndim else int(total) for name, total in sums.items()}

    def interpolate(
        self,
        values: ArrayLike | Sequence[ArrayLike | None] | Mapping[int, ArrayLike],
        *,
        background: float = 0.0,
        threads: int | None = None,
    ) -> NDArray[Any]:
        """Carry values from the vertices to the pixels, perspective-correct: (H, W, C).

        A pixel shows the surface that "depth" does. The result is float32 if that holds the
        values' type, and otherwise float64. It reads "object_id", "face_id" and "barycentrics",
        and draws any of them that were not captured.

        Parameters
        ----------
        values : (V, C), or (V,) for an (H, W) result; in a batch, also (N, V, C). A list or a dict
            gives each object its own, or None. One array serves all objects if each has V
            vertices, and otherwise holds their rows one after another.
        background : the result where there is no surface, or one without values.
        """
        if (fill := checks.numeric("background", background)).ndim:
            raise TypeError(f"background must be one number, got {checks.describe(background)}")
        with ThreadLimit(threads):
            return vertex_values.interpolate(self._labels, self.scene.objects, values, float(fill))

    @cached_property
    def _labels(self) -> dict[str, NDArray[Any]]:
        wanted = vertex_values.LABELS
        held = {name: self[name] for name in wanted if isinstance(self.get(name), np.ndarray)}
        missing = [name for name in wanted if name not in held]
        source = self.scene if self.batch is None else self.batch
        return held | dict(source.capture(*missing)) if missing else held

    def __repr__(self) -> str:
        count = "" if self.batch is None else f"{len(self.batch):,} of "
        return f"<Frame {count}{self.scene.width}x{self.scene.height}: {', '.join(self)}>"
