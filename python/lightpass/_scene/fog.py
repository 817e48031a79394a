"""Distance fog."""

from typing import Any

from .. import _engine
from .._base import checks
from .._base.value import Value
from .._images.color import Color, ColorLike, as_color

_MODES = tuple(filter(None, _engine.ENUMS["FOG_MODES"]))


class Fog(Value):
    """Blends surfaces toward `color` with their depth z. The background is left alone.

    The share of the surface that remains is (end - z) / (end - start) for "linear",
    exp(-density z) for "exp", and exp(-(density z)²) for "exp2".
    """

    _fields = ("color", "mode", "density", "start", "end")
    color: Color
    mode: str
    density: float
    start: float
    end: float

    def __init__(
        self,
        color: ColorLike = (0.5, 0.5, 0.5),
        mode: str = "exp2",
        *,
        density: float = 0.01,
        start: float = 0.0,
        end: float = 300.0,
    ) -> None:
        self._set(
            color=as_color("color", color),
            mode=checks.choice("mode", mode, _MODES),
            density=checks.number("density", density, 0),
            start=checks.number("start", start),
            end=checks.number("end", end),
        )
        if self.end <= self.start:
            raise ValueError(f"end must be beyond start ({self.start}), got {self.end}")

    def _packed(self, gamma: bool) -> tuple[Any, ...]:
        return tuple((self._arguments() | {"color": self.color.in_space(gamma)}).items())
