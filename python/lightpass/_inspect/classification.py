"""The result of `Scene.classify`."""

from collections.abc import Iterable, Iterator
from itertools import compress, islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .. import _engine
from .._base.counting import plural
from .._base.upward import Displayable
from .labels import light_label, object_label

if TYPE_CHECKING:
    from .._scene.scene import Scene

TIERS = ("base", "add", "vertex", "sh")
_ADD = TIERS.index("add")

# Why the last add pass has almost none of its light.
_FAINT_CAUSES = {
    "faint_tied": "tied with the next light",
    "faint_shadowed_sun": "the shadowed sun above it ranks 16 times as bright",
    "faint_slight_lead": "it leads the next light by too little",
}
_EXPLANATIONS = {
    "unlit": "the material is unlit",
    "off": "intensity is 0",
    "masked": "the culling mask leaves out the object's layer",
    "baked": "already in the object's lightmap or light probes",
    "out_of_range": "out of range",
    "outside_cone": "outside the spot's cone",
    "main": "brightest directional light",
    "important": "marked Important",
    "within_count": "within the pixel light count",
    "last_pixel": "last pixel light, shared with the tier below",
    **{
        name: f"last pixel light, but its add pass has almost no share: {cause}"
        for name, cause in _FAINT_CAUSES.items()
    },
    "beyond_count": "beyond the pixel light count",
    "not_important": "marked Not Important",
    "last_vertex": "last vertex light, shared with SH",
    "beyond_vertex": "beyond the four vertex lights",
    "directional_sh": "a directional light that is not per-pixel goes to SH",
    "only_pixel_lights": "not per-pixel, and the object takes only pixel lights",
}
REASONS = tuple(_EXPLANATIONS[name] for name in _engine.ENUMS["REASONS"])  # by code
_CAUSES = tuple(_FAINT_CAUSES.get(name) for name in _engine.ENUMS["REASONS"])
COLUMNS = ("object", "light", "tier", "share", "importance", "reason")
PRINTED_ROWS = 60


class Classification(Displayable):
    """How each light is drawn on each object. It prints as a table; a notebook adds a chart.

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
        draw_rank: NDArray[np.int32],
        solidity: NDArray[np.uint8],
    ) -> None:
        self.scene = scene
        self.weights = weights
        self.importance = importance
        self.pass_index = pass_index
        self.in_view = draw_rank >= 0
        self._draw_rank = draw_rank
        self._may_be_solid, self._blends = solidity > 0, solidity < 2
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
        return np.asarray(np.array(REASONS, object)[self._reason_codes])

    @property
    def in_tier(self) -> NDArray[np.bool_]:
        """(objects, lights, 4): where a light is drawn. An add pass counts even with no share."""
        return in_tier(self.weights, self.pass_index)

    @property
    def faint(self) -> NDArray[np.bool_]:
        """(objects, lights): the add passes that cost a draw call for under 5% of their light."""
        return np.asarray(np.array(_CAUSES, bool)[self._reason_codes])

    def tier(self, object_index: int | str, light_index: int) -> str:
        """Name a light's place on an object, such as "add", "add+vertex" or "culled".

        A name stands for the first object that has it.
        """
        if isinstance(object_index, str):
            names = [item.name for item in self.scene.objects]
            if object_index not in names:
                raise ValueError(f"no object is named {object_index!r}")
            object_index = names.index(object_index)
        at = object_index, light_index
        return tier_name(in_tier(self.weights[at], self.pass_index[at]))

    def _pass_note(self, object_index: int, light_index: int) -> str:
        """Return what to add to the label of a light's pass: why it is `faint`, or nothing."""
        cause = _CAUSES[self._reason_codes[object_index, light_index]]
        share = self.weights[object_index, light_index, _ADD]
        return f" (share {share:.2g}: {cause})" if cause else ""

    def to_dataframe(self) -> Any:
        """Return a pandas DataFrame with a row for each object and light, indexed by both."""
        import pandas

        objects, lights = self.importance.shape
        shares = self.weights.reshape(-1, len(TIERS))
        # Each set of tiers is a number, with a bit for each tier.
        tier_sets = np.packbits(self.in_tier, axis=2, bitorder="little").ravel()
        set_names = [tier_name(n >> np.arange(len(TIERS)) & 1) for n in range(2 ** len(TIERS))]
        index = pandas.MultiIndex.from_product(
            [range(objects), range(lights)], names=("object", "light")
        )
        categorical = pandas.Categorical
        columns = {
            "name": categorical([item.name for item in self.scene.objects]).repeat(lights),
            "type": categorical(self.scene.lights["type"])[index.codes[1]],
            "tier": categorical.from_codes(tier_sets, set_names).remove_unused_categories(),
            **dict(zip(TIERS, shares.T, strict=True)),
            "importance": self.importance.ravel(),
            "pass_index": self.pass_index.ravel(),
            "in_view": self.in_view.repeat(lights),
            "reason": categorical.from_codes(self._reason_codes.ravel(), REASONS),
        }
        return pandas.DataFrame(columns, index)

    def _rows(self) -> Iterator[tuple[str, ...]]:
        for index in range(len(self.scene.objects)):
            for light in range(len(self.scene.lights)):
                shares = self.weights[index, light]
                shown = in_tier(shares, self.pass_index[index, light])
                yield (
                    object_label(self.scene, index),
                    light_label(self.scene, light),
                    self.tier(index, light),
                    "/".join(f"{share:.3g}" for share in shares[shown]),
                    f"{self.importance[index, light]:.4g}",
                    REASONS[self._reason_codes[index, light]],
                )

    def __repr__(self) -> str:
        return self._table(PRINTED_ROWS)

    def _table(self, most_rows: int | None) -> str:
        rows = [COLUMNS, *islice(self._rows(), most_rows)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]
        if left_out := self.importance.size - len(rows[1:]):
            lines.append(f"... and {left_out:,} more rows")
        total = plural(self.draw_calls, "draw call")
        if faint := int(self.faint[self.in_view].sum()):
            total += f", {faint:,} of them with almost no share"
        return "\n".join([*lines, total])


def in_tier(weights: NDArray[Any], pass_index: Any) -> NDArray[np.bool_]:
    members = weights > 0
    members[..., _ADD] = pass_index > 0
    return members


def tier_name(members: Iterable[Any]) -> str:
    return "+".join(compress(TIERS, members)) or "culled"
