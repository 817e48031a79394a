"""Indirect light that differs from place to place."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _engine
from .._base import checks
from .._base.value import Value
from .environment import SH_SHAPE, Environment, EnvironmentLike, as_environment
from .probe_cells import probe_cells

MAX_LIGHT_PROBES = 1 << 18


class LightProbes(Value):
    """Diffuse light at scattered points. It replaces `ambient` on objects without a lightmap.

    Each object takes the light at the centre of its bounds, interpolated over the Delaunay
    tetrahedra of the positions. Outside them it takes the light at the nearest point inside.

    Parameters
    ----------
    positions : (N, 3); they may all lie in a plane or a line. Those that fill a grid, at any angle
        and spacing, are prepared in time proportional to their number.
    sh : (N, 9, 3), as in `lightpass.sh`. None has no effect until `bake` fills it in.
    """

    _fields = ("positions", "sh")
    positions: NDArray[np.float64]
    sh: NDArray[np.float32] | None

    def __init__(self, positions: ArrayLike, sh: ArrayLike | None = None) -> None:
        points = probe_positions("positions", positions)
        shape = (len(points), *SH_SHAPE)
        self._set(
            positions=points, sh=None if sh is None else checks.finite("sh", sh, shape, np.float32)
        )

    def at(self, points: ArrayLike) -> NDArray[np.float32]:
        """Return the SH, (..., 9, 3), that objects centred on `points`, (..., 3), would get."""
        if self.sh is None:
            raise ValueError("these probes hold no light yet; lightpass.bake fills them")
        array = checks.numeric("points", points)
        checked = checks.finite("points", array, (*array.shape[:-1], 3))
        sh = _engine.interpolate_probes(self._handle, checked.reshape(-1, 3))
        return sh.reshape(*array.shape[:-1], *SH_SHAPE)

    @cached_property
    def _handle(self) -> object:
        if self.sh is None:
            return None
        return _engine.light_probes(self.positions, self.sh, probe_cells(self.positions))


class ReflectionProbe(Value):
    """What `StandardMaterial`s reflect, in place of `ambient`, on objects that overlap a box.

    An object blends the two probes of highest importance, and then of largest overlap. Where
    one box lies inside the other, the inner probe takes the part of the object that it covers.

    Parameters
    ----------
    position : where the environment was seen from.
    box : (2, 3), its lowest and highest corner.
    environment : an `Environment`, or what one is made from. None leaves it for `bake` to capture.
    box_projection : place what is seen on the walls of the box, not infinitely far away.
    importance : a higher one takes precedence where boxes overlap.
    """

    _fields = ("position", "box", "environment", "box_projection", "importance")
    position: checks.Vector
    box: NDArray[np.float64]
    environment: Environment | None
    box_projection: bool
    importance: int

    def __init__(
        self,
        position: ArrayLike,
        box: ArrayLike,
        environment: EnvironmentLike | None = None,
        *,
        box_projection: bool = True,
        importance: int = 1,
    ) -> None:
        self._set(
            position=checks.vector("position", position),
            box=checks.finite("box", box, (2, 3)),
            environment=None if environment is None else as_environment("environment", environment),
            box_projection=checks.flag("box_projection", box_projection),
            importance=checks.integer("importance", importance, 0, 2**31 - 1),
        )
        if not (self.box[0] < self.box[1]).all():
            raise ValueError(
                f"box must be a lowest, then a highest corner, got {self.box.tolist()}"
            )

    def _packed(self, gamma: bool) -> tuple[Any, ...]:
        assert self.environment is not None
        environment = self.environment._packed(gamma)
        return environment, self.position, *self.box.tolist(), self.importance, self.box_projection


def probe_positions(name: str, value: Any) -> NDArray[np.float64]:
    positions = checks.numeric(name, value)
    if positions.ndim == 2 and not 1 <= len(positions) <= MAX_LIGHT_PROBES:
        raise ValueError(f"{name} must hold 1 to {MAX_LIGHT_PROBES} points, got {len(positions)}")
    return checks.finite(name, positions, (-1, 3))


def probe_list(name: str, value: Any) -> tuple[ReflectionProbe, ...]:
    """Read one reflection probe, or any iterable of them."""
    items = value if np.iterable(value) else [value]
    return tuple(checks.instance(f"each of {name}", item, ReflectionProbe) for item in items)


def as_reflection_probes(name: str, value: Any) -> tuple[ReflectionProbe, ...]:
    probes = probe_list(name, value)
    if any(probe.environment is None for probe in probes):
        raise ValueError(f"each of {name} needs an environment; lightpass.bake captures them")
    return probes
