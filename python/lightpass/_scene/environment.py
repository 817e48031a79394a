"""Light from far away: the forms that a scene's `ambient` and `background` can take."""

import math
import os
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _engine
from .._base import checks
from .._base.value import Value
from .._images.color import Color, ColorLike, as_color, decode_levels, refuse_ambiguous_integers
from .._images.reader import check_size, read_image

SH_SHAPE = (9, 3)


class Gradient(Value):
    """Unity's three-colour ambient: light from above, from the sides and from below."""

    _fields = ("sky", "equator", "ground")
    sky: Color
    equator: Color
    ground: Color

    def __init__(self, sky: ColorLike, equator: ColorLike, ground: ColorLike) -> None:
        self._set(
            sky=as_color("sky", sky),
            equator=as_color("equator", equator),
            ground=as_color("ground", ground),
        )

    def _sh(self, gamma: bool) -> NDArray[np.float64]:
        sky, equator, ground = np.array([getattr(self, n).in_space(gamma) for n in self._fields])
        sh = np.zeros(SH_SHAPE)
        sh[0] = (sky + 4 * equator + ground) / 6
        sh[1] = math.sqrt(2 / 27) * (sky - ground)
        sh[6] = 5 / 192 * (2 * equator - sky - ground)
        sh[8] = 3 * sh[6]
        return sh


class Environment(Value):
    """An image of the light from every direction, for `ambient`, `background` or a probe.

    Parameters
    ----------
    image : a latitude-longitude image file or (H, W, 3) array, with +y at the top, +z in the middle
        and +x a quarter of the way across; or (6, S, S, 3), a cube map's faces as OpenGL has them.
        Floats are linear, and uint8 and uint16 are sRGB. Negative values count as 0.
    intensity : scales the light.
    rotation : turns it about +y, counter-clockwise from above, in degrees.

    Notes
    -----
    For reflections it is filtered with GGX into seven cube map levels, the sharpest of at most 2048
    texels a side. Roughness r reads level 6 r (1.7 - 0.7 r), as in Unity.
    """

    _fields: ClassVar[tuple[str, ...]] = ("image", "intensity", "rotation")
    image: NDArray[Any]
    intensity: float
    rotation: float
    _derived: dict[tuple[str, bool], Any]

    def __init__(
        self,
        image: ArrayLike | str | os.PathLike[str] | Environment,
        *,
        intensity: float = 1.0,
        rotation: float = 0.0,
    ) -> None:
        self._set(
            intensity=checks.number("intensity", intensity, 0),
            rotation=checks.number("rotation", rotation),
        )
        if isinstance(image, Environment):
            self._set(image=image.image, _derived=image._derived)
        else:
            self._set(image=_pixels(image), _derived={})

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some fields changed. An unchanged image is not filtered again."""
        return super().replace(**{"image": self, **changes})

    def _radiance(self, gamma: bool) -> NDArray[np.float32]:
        return decode_levels(self.image, gamma) if self.image.dtype.kind == "u" else self.image

    def _key(self, function: str, gamma: bool) -> tuple[str, bool]:
        return function, gamma and self.image.dtype.kind == "u"

    def _derive(self, function: str, gamma: bool) -> Any:
        """Return what a function of the core makes of the image, calling it only once."""
        key = self._key(function, gamma)
        if key not in self._derived:
            self._derived[key] = getattr(_engine, function)(self._radiance(gamma))
        return self._derived[key]

    def _sh(self, gamma: bool) -> NDArray[np.float64]:
        sh: NDArray[np.float64] = self._derive("project_environment", gamma) * self.intensity
        return _turned(sh, self.rotation) if self.rotation else sh

    def _packed_backdrop(self, gamma: bool) -> tuple[Any, ...]:
        """A background is never blurred, but shares the cube map of its reflections if it can."""
        is_prefiltered = self._key("prefilter_environment", gamma) in self._derived
        cube = self._derive(
            "prefilter_environment" if is_prefiltered else "resample_environment", gamma
        )
        return cube, self.intensity, *_engine.sin_cos(self.rotation)

    def _packed(self, gamma: bool, *, is_seen: bool = True) -> tuple[Any, ...]:
        """Describe this to the core. The cube map is made only if something will look it up."""
        cube = self._derive("prefilter_environment", gamma) if is_seen else None
        return cube, self.intensity, *_engine.sin_cos(self.rotation)


type Ambient = Color | Gradient | Environment | NDArray[np.float64]
type EnvironmentLike = Environment | ArrayLike | str | os.PathLike[str]
type AmbientLike = ColorLike | Gradient | EnvironmentLike


def as_environment(name: str, value: Any) -> Environment:
    return value if isinstance(value, Environment) else checks.converted(name, Environment, value)


def as_ambient(name: str, value: Any) -> Ambient:
    """Read a colour, a gradient, SH coefficients or an environment."""
    if isinstance(value, Color | Gradient):
        return value
    if _is_environment(value):
        return as_environment(name, value)
    if isinstance(value, str) or (array := checks.numeric(name, value)).ndim < 2:
        return as_color(name, value)
    if array.ndim > 2:
        return as_environment(name, array)
    return checks.finite(f"{name}, as SH coefficients,", array, SH_SHAPE)


def as_background(name: str, value: Any) -> Color | Environment:
    if isinstance(value, Color):
        return value
    if _is_environment(value):
        return as_environment(name, value)
    if isinstance(value, Gradient) or (isinstance(value, np.ndarray) and value.ndim > 1):
        raise TypeError(
            f"{name} must be a colour or an Environment, got {checks.describe(value)}; "
            "to show a flat image behind the objects, render with alpha=True and composite"
        )
    return as_color(name, value)


def ambient_sh(ambient: Ambient, gamma: bool) -> NDArray[np.float64]:
    if isinstance(ambient, Color):
        return np.vstack([ambient.in_space(gamma), np.zeros((8, 3))])
    return ambient if isinstance(ambient, np.ndarray) else ambient._sh(gamma)


def _is_environment(value: object) -> bool:
    if isinstance(value, str):
        return "." in value  # a file name, since no colour has a dot
    return isinstance(value, Environment | os.PathLike)


def _turned(sh: NDArray[np.float64], degrees: float) -> NDArray[np.float64]:
    """Turn SH about +y, by putting x cos - z sin for x and x sin + z cos for z."""
    sin, cos = _engine.sin_cos(degrees)
    sin2, cos2 = _engine.sin_cos(2 * degrees)
    one, y, z, x, xy, yz, zz, xz, xx_yy = sh
    # The two squared terms, regrouped as multiples of x² - z² and of 1 - 3y², which stays.
    xx_zz, upright = (xx_yy - 3 * zz) / 2, (xx_yy + zz) / 2
    xx_zz, xz = cos2 * xx_zz + sin2 * xz / 2, cos2 * xz - 2 * sin2 * xx_zz
    x, z = cos * x + sin * z, cos * z - sin * x
    xy, yz = cos * xy + sin * yz, cos * yz - sin * xy
    return np.array([one, y, z, x, xy, yz, (upright - xx_zz) / 2, xz, (3 * upright + xx_zz) / 2])


def _pixels(image: Any) -> NDArray[Any]:
    array = _read(image) if isinstance(image, str | os.PathLike) else image
    array = checks.numeric("image", array)
    is_cube = array.ndim == 4 and len(array) == 6 and array.shape[1] == array.shape[2]
    if not (is_cube or array.ndim == 3) or array.shape[-1] not in (3, 4) or array.size == 0:
        raise ValueError(f"image must have shape (H, W, 3) or (6, S, S, 3), got {array.shape}")
    check_size(array.shape)
    refuse_ambiguous_integers("image", array)
    if array.dtype in (np.uint8, np.uint16):
        return checks.frozen(np.array(array[..., :3], order="C"))
    colors = np.maximum(array[..., :3], 0)
    return checks.finite("image", colors, colors.shape, np.float32)


def _read(path: str | os.PathLike[str]) -> NDArray[Any]:
    pixels = read_image(path)
    height, width, channels = pixels.shape
    # Poles and the horizon must be where they are expected; a cross or a strip would light wrongly.
    if abs(width - 2 * height) > 2:
        raise ValueError(
            f"{path} must be a latitude-longitude image, twice as wide as high, "
            f"got {width}x{height}"
        )
    return pixels if channels > 2 else pixels[..., [0, 0, 0]]
