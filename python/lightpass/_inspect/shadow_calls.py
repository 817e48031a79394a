"""The draw calls that fill a frame's shadow maps."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _engine
from .._base import checks
from .._base.counting import plural
from .labels import light_label, object_label
from .steps import checked_step

if TYPE_CHECKING:
    from .._scene.scene import Scene

_NO_MAP = -1


class ShadowCall(NamedTuple):
    """One object, drawn into one of a light's shadow maps, which count from 0."""

    object_index: int
    light_index: int
    map_index: int
    label: str


class ShadowCalls:
    """A frame's shadow passes in order: index it for a `ShadowCall`, or ask for a `depth` map.

    A light has maps only if it is per-pixel on something in view. It has one for each side of a
    cube that holds a caster, and finer ones where they sharpen the shadow.
    """

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        calls, _ = _engine.shadow_report(scene._packed(), _NO_MAP, 0, 0)
        self._objects, self._lights, self._maps = calls.T
        _, self._map_ranks = np.unique(self._maps, return_inverse=True)  # empty maps are skipped

    def __len__(self) -> int:
        return len(self._maps)

    def __iter__(self) -> Iterator[ShadowCall]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, step: int) -> ShadowCall:
        step = checked_step(step, len(self), "shadow call")
        index, light = int(self._objects[step]), int(self._lights[step])
        first = np.searchsorted(self._lights, light)
        number = int(self._map_ranks[step] - self._map_ranks[first])
        label = (
            f"object {object_label(self._scene, index)}: "
            f"shadow map {number}, light {light_label(self._scene, light)}"
        )
        return ShadowCall(index, light, number, label)

    def depth(self, step: int, *, only: bool = False) -> NDArray[np.float32]:
        """Return a call's map after it, or with `only` that call's object alone.

        Each texel is a distance along the map's axis, or inf where nothing is drawn. A directional
        light measures from the middle of the scene.
        """
        step = checked_step(step, len(self), "shadow call")
        last = int(self._objects[step])
        first = last if checks.flag("only", only) else 0
        return _engine.shadow_report(self._scene._packed(), int(self._maps[step]), first, last)[1]

    @property
    def _finishing_steps(self) -> list[int]:
        """The last call into each map."""
        return np.flatnonzero(np.diff(self._maps, append=_NO_MAP)).tolist()

    def __repr__(self) -> str:
        maps = plural(len(self._finishing_steps), "shadow map")
        return f"<{plural(len(self), 'draw call')} into {maps}>"
