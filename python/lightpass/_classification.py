"""The result of `Scene.classify`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ._scene import Scene

TIERS = ("base", "add", "vertex", "sh")

# In the order of Reason in csrc/lights/classify.h.
REASONS = (
    "the material is unlit",
    "intensity is below 0.001",
    "the culling mask leaves out the object's layer",
    "already in the object's lightmap or light probes",
    "out of range",
    "outside the spot's cone",
    "brightest directional light",
    "marked Important",
    "within the pixel light count",
    "last pixel light, shared with the tier below",
    "beyond the pixel light count",
    "marked Not Important",
    "last vertex light, shared with SH",
    "beyond the four vertex lights",
    "a directional light that is not per-pixel goes to SH",
    "not per-pixel, and the object takes only pixel lights",
)
_PRINTED_ROWS = 60


class Classification:
    """How each light is drawn on each object. It prints as a table.

    Attributes
    ----------
    weights : (objects, lights, 4), a light's share in the base, add, vertex and SH tiers.
    importance : (objects, lights), what lights rank by within a render mode; 0 if culled.
    pass_index : (objects, lights); 0 for the base pass, k for the k-th add pass, otherwise -1.
    in_view : (objects,), whether the object's bounds touch the camera's view.
    """

    def __init__(
        self,
        scene: Scene,
        weights: NDArray[np.float32],
        importance: NDArray[np.float32],
        pass_index: NDArray[np.int32],
        reason_codes: NDArray[np.uint8],
        in_view: NDArray[np.bool_],
    ) -> None:
        self.scene = scene
        self.weights = weights
        self.importance = importance
        self.pass_index = pass_index
        self.in_view = in_view
        self._reason_codes = reason_codes

    @property
    def passes(self) -> NDArray[np.int64]:
        """(objects,): one base pass plus the add passes, or 0 for an object out of view."""
        return np.where(self.in_view, 1 + (self.pass_index > 0).sum(axis=1), 0)

    @property
    def draw_calls(self) -> int:
        """The number of passes that Unity would draw."""
        return int(self.passes.sum())

    @property
    def reasons(self) -> NDArray[np.object_]:
        """(objects, lights): why each light is where it is, in words."""
        return np.array(REASONS, object)[self._reason_codes]

    def tier(self, object_index: int, light_index: int) -> str:
        """Name a light's place on an object, such as "add", "add+vertex" or "culled"."""
        shares = self.weights[object_index, light_index]
        return "+".join(name for name, share in zip(TIERS, shares, strict=True) if share) or "culled"

    def _rows(self) -> Iterator[tuple[Any, ...]]:
        for index, item in enumerate(self.scene.objects):
            for light, kind in enumerate(self.scene.lights["type"]):
                shares = self.weights[index, light]
                yield (
                    f"{index} {item.name}".strip(),
                    f"{light} {kind}",
                    self.tier(index, light),
                    "/".join(f"{share:.3g}" for share in shares[shares > 0]),
                    f"{self.importance[index, light]:.4g}",
                    REASONS[self._reason_codes[index, light]],
                )

    def __repr__(self) -> str:
        header = ("object", "light", "tier", "share", "importance", "reason")
        rows = [header, *islice(self._rows(), _PRINTED_ROWS)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        if self.importance.size > _PRINTED_ROWS:
            lines.append(f"... and {self.importance.size - _PRINTED_ROWS:,} more rows")
        return "\n".join([*lines, f"{self.draw_calls} draw calls"])
