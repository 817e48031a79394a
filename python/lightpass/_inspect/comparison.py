"""What the vertex and SH tiers cost in accuracy, and save in draw calls."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._base.upward import Displayable

if TYPE_CHECKING:
    from .._scene.scene import Scene


class PerPixelComparison(Displayable):
    """A scene beside the same scene with every light per-pixel, Not Important ones included.

    Attributes
    ----------
    image, reference : (H, W, 3), the scene as it is, and with every light per-pixel.
    error : (H, W), the largest difference of any channel, in the images' type.
    draw_calls, reference_draw_calls : the passes that Unity would draw for each.
    """

    def __init__(self, scene: Scene, dtype: DTypeLike | None, threads: int | None) -> None:
        lights = scene.lights.copy()
        lights["render_mode"][lights["render_mode"] == "not_important"] = "auto"
        per_pixel = scene.replace(lights=lights, pixel_light_count=None)

        self.scene = scene
        self.image = scene.render(dtype=dtype, threads=threads)
        self.reference = per_pixel.render(dtype=dtype, threads=threads)
        # Subtracting the smaller from the larger cannot wrap in uint8.
        spread = np.maximum(self.image, self.reference) - np.minimum(self.image, self.reference)
        self.error: NDArray[Any] = np.maximum.reduce(np.moveaxis(spread, -1, 0).copy())
        self.draw_calls = scene.classify().draw_calls
        self.reference_draw_calls = per_pixel.classify().draw_calls

    @property
    def draw_calls_saved(self) -> int:
        """How many fewer passes the scene takes than the reference."""
        return self.reference_draw_calls - self.draw_calls

    @property
    def max_error(self) -> float:
        """The worst pixel of `error`."""
        return float(self.error.max())

    @property
    def mean_error(self) -> float:
        """The mean of `error` over the whole image, background included."""
        return float(self.error.mean(dtype=np.float64))

    @cached_property
    def mean_object_error(self) -> float:
        """The mean of `error` where objects show, which does not shrink with their size."""
        errors = self.error[self.scene.capture("alpha")["alpha"] > 0]
        return float(errors.mean(dtype=np.float64)) if errors.size else 0.0

    def _summary(self) -> str:
        unit = " of 255" if self.error.dtype == np.uint8 else ""
        return (
            f"{self.draw_calls_saved:,} of {self.reference_draw_calls:,} draw calls saved; "
            f"mean error {self.mean_error:.3g} with the background, "
            f"{self.mean_object_error:.3g} without; worst {self.max_error:.3g}{unit}"
        )

    def __repr__(self) -> str:
        return f"<PerPixelComparison: {self._summary()}>"
