"""Unity's default sky."""

from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base import checks
from .._base.algebra import Array, dot, power, unit
from .._base.value import Value
from .._images.color import Color, ColorLike, as_color
from .atmosphere import Atmosphere, panorama
from .environment import Environment
from .lights import LIGHT_DTYPE, Lights

# The light of a new Unity scene, with z negated.
DEFAULT_SUN_DIRECTION = (-0.3213938, -0.7660444, -0.5566704)
DEFAULT_SUN_COLOR = "#fff4d6"
# Rows and columns. Only what is looked at has to resolve the sun's disc.
_LIGHTING_SIZE, _BACKDROP_SIZE = (384, 384), (768, 1536)


class ProceduralSky(Environment):
    """Unity's Skybox/Procedural: an `Environment` of air, a sun and ground, with Unity's defaults.

    As in Unity, the sun's disc shows in the `background` but adds no `ambient` and no reflection,
    since the directional light does that.

    Parameters
    ----------
    sun_direction : the way that sunlight travels. None follows the direction and the colour of a
        scene's brightest directional light, or else takes Unity's default sun.
    sun_color : of the disc.
    sun_size, sun_convergence : 0 to 1, and 1 to 10: a size of 0 draws no disc.
    thickness : of the atmosphere, 0 to 5. More is redder.
    tint, ground : the colours of the air and of what is below the horizon.
    exposure : the sky's brightness, apart from the disc.
    intensity : scales all of it.
    """

    _fields = (
        *("sun_direction", "sun_color", "sun_size", "sun_convergence"),
        *("thickness", "tint", "ground", "exposure", "intensity"),
    )
    sun_direction: checks.Vector | None
    sun_color: Color
    sun_size: float
    sun_convergence: float
    thickness: float
    tint: Color
    ground: Color
    exposure: float

    def __init__(
        self,
        sun_direction: ArrayLike | None = None,
        *,
        sun_color: ColorLike = DEFAULT_SUN_COLOR,
        sun_size: float = 0.04,
        sun_convergence: float = 5.0,
        thickness: float = 1.0,
        tint: ColorLike = 0.214041,
        ground: ColorLike = (0.112186, 0.099896, 0.095225),
        exposure: float = 1.3,
        intensity: float = 1.0,
    ) -> None:
        direction = None if sun_direction is None else checks.vector("sun_direction", sun_direction)
        if direction is not None and not unit(np.array(direction)).any():
            raise ValueError("sun_direction must not be zero")
        self._set(
            sun_direction=direction,
            sun_color=as_color("sun_color", sun_color),
            sun_size=checks.number("sun_size", sun_size, 0, 1),
            sun_convergence=checks.number("sun_convergence", sun_convergence, 1, 10),
            thickness=checks.number("thickness", thickness, 0, 5),
            tint=as_color("tint", tint),
            ground=as_color("ground", ground),
            exposure=checks.number("exposure", exposure, 0, 1e6),
            intensity=checks.number("intensity", intensity, 0),
            rotation=0.0,
        )

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some fields changed."""
        return Value.replace(self, **changes)

    @property
    def image(self) -> NDArray[Any]:  # type: ignore[override]
        """The sky without the sun's disc, as a latitude-longitude image."""
        return self._radiance(gamma=False)

    @property
    def _derived(self) -> dict[tuple[str, bool], Any]:  # type: ignore[override]
        return self._lighting(gamma=False)._derived

    def _under(self, lights: Lights) -> ProceduralSky:
        """Return this sky with the sun of some lights."""
        return _under_suns(self, lights[lights["type"] == "directional"].tobytes())

    def _radiance(self, gamma: bool) -> NDArray[np.float32]:
        return self._lighting(gamma).image

    def _derive(self, function: str, gamma: bool) -> Any:
        return self._lighting(gamma)._derive(function, gamma)

    def _lighting(self, gamma: bool) -> Environment:
        return _drawn(_atmosphere(self, gamma)._replace(sun_size=0), _LIGHTING_SIZE, gamma)

    def _packed_backdrop(self, gamma: bool) -> tuple[Any, ...]:
        backdrop = _drawn(_atmosphere(self, gamma), _BACKDROP_SIZE, gamma)
        return backdrop.replace(intensity=self.intensity)._packed_backdrop(gamma)


def brightest_sun(lights: Lights) -> Lights:
    """Return one light, or none if none is directional."""
    suns: Lights = lights[lights["type"] == "directional"]
    brightness = dot(suns["color"], np.array([0.3, 0.59, 0.11])) * suns["intensity"]
    brightest: Lights = suns[np.argsort(-brightness, kind="stable")[:1]]
    return brightest


# Every frame asks these again.
@lru_cache(maxsize=4)
def _under_suns(sky: ProceduralSky, rows: bytes) -> ProceduralSky:
    if not len(sun := brightest_sun(np.frombuffer(rows, LIGHT_DTYPE))):
        return sky.replace(sun_direction=DEFAULT_SUN_DIRECTION)
    return sky.replace(
        sun_direction=sun["direction"][0], sun_color=sun["color"][0] * sun["intensity"][0]
    )


@lru_cache(maxsize=4)
def _atmosphere(sky: ProceduralSky, gamma: bool) -> Atmosphere:
    # In a gamma project, Unity takes the colours as written and squares the ground's.
    tint, ground, sun = np.maximum([sky.tint, sky.ground, sky.sun_color], 0)
    toward_sun = -unit(np.array(sky.sun_direction or DEFAULT_SUN_DIRECTION))
    return Atmosphere(
        tuple(toward_sun.tolist()),
        tuple((_encoded(sun) if gamma else sun).tolist()),
        sky.sun_size,
        sky.sun_convergence,
        sky.thickness,
        tuple(np.minimum(_encoded(tint) if gamma else power(tint, 1 / 2.2), 1).tolist()),
        tuple((np.square(_encoded(ground)) if gamma else ground).tolist()),
        sky.exposure,
    )


@lru_cache(maxsize=4)
def _drawn(air: Atmosphere, size: tuple[int, int], gamma: bool) -> Environment:
    image = np.minimum(panorama(air, *size), checks.MAX_MAGNITUDE / 2)
    return Environment(np.sqrt(image) if gamma else image)


def _encoded(linear: Array) -> Array:
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * power(linear, 1 / 2.4) - 0.055)
