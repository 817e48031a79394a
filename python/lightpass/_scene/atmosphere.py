"""The light that Unity's procedural sky sends from each direction.

The model is that of O'Neil 2005, "Accurate Atmospheric Scattering" (GPU Gems 2), on a planet of
radius 1, with the constants and the two steps along each ray that Unity takes.
"""

import math
from typing import NamedTuple

import numpy as np

from .._base.algebra import Array, dot, exp, power
from .angles import sin_cos_of_steps

_DEPTH = 0.025  # of the atmosphere
_SCALE_HEIGHT = 0.25  # where the density has fallen to 1/e, as a share of the depth
_EYE_HEIGHT = 1e-4
_RAYLEIGH, _MIE, _SUN_POWER = 0.0025, 0.001, 20.0
_WAVELENGTHS = np.array([0.65, 0.57, 0.475])  # in micrometres
_MIE_ASYMMETRY = 0.99
# Unity works out a sky and a ground colour at the vertices of a mesh, and changes from one to the
# other just below the horizon. The mesh is unpublished: how far its next ring lies below the
# horizon was fitted to a picture that Unity drew.
_CHANGE_DEPTH, _RING_DEPTH = 0.02, 0.052
# Around the horizon only the sun's disc changes quickly, so the rest is interpolated.
_MERIDIANS = 96


class Atmosphere(NamedTuple):
    """Colours are linear, but for `tint`, which is sRGB."""

    toward_sun: tuple[float, ...]
    sun_color: tuple[float, ...]
    sun_size: float
    sun_convergence: float
    thickness: float
    tint: tuple[float, ...]
    ground: tuple[float, ...]
    exposure: float


def panorama(air: Atmosphere, rows: int, columns: int) -> Array:
    """Return the sky as a latitude-longitude image, of an even number of rows."""
    _, height = sin_cos_of_steps(180, rows)
    above, below = np.split(height, 2)
    rays = _directions(np.append(above, 0), _MERIDIANS)
    scattered, sunlight = _sky(air, rays)
    cosine = dot(rays, np.array(air.toward_sun))[..., None]
    sky = scattered * (0.75 + 0.75 * cosine * cosine)  # Rayleigh's phase function
    ground = _ground(air, _directions(np.minimum(below, -_RING_DEPTH), _MERIDIANS))
    to_ring, change = (
        np.minimum(-below / it, 1)[:, None, None] for it in (_RING_DEPTH, _CHANGE_DEPTH)
    )
    # The ground's colour at the horizon is that of the air, without the phase function.
    land = _mix(sky[-1] * (1 - to_ring), _mix(scattered[-1], ground, to_ring), change)
    image = _widened(air.exposure * np.vstack([sky[:-1], land]), columns)
    if air.sun_size:
        disc = _disc(air, _directions(above, columns))
        image[: len(above)] += _widened(sunlight[:-1], columns) * disc[..., None]
    return image


def _sky(air: Atmosphere, rays: Array) -> tuple[Array, Array]:
    """Return the light scattered along rays that rise, and the colour of a sun at their ends."""
    rayleigh, extinction = _coefficients(air)
    up, sun = rays[..., 1], np.array(air.toward_sun)
    step = (np.sqrt(_DEPTH * (2 + _DEPTH) + up * up) - up) / 2
    from_eye = _density(_EYE_HEIGHT) * _optical_depth(up)
    gathered = np.zeros(rays.shape)
    for steps in (0.5, 1.5):
        point = rays * (step * steps)[..., None] + (0, 1 + _EYE_HEIGHT, 0)
        radius = np.sqrt(dot(point, point))
        density = _density(radius - 1)
        to_sun, onward = (_optical_depth(dot(point, way) / radius) for way in (sun, rays))
        passed = _transmittance(from_eye + density * (to_sun - onward), extinction)
        gathered += passed * (density * step / _DEPTH)[..., None]
    color = np.array(air.sun_color)
    color = color / min(max(math.sqrt(dot(color, color)), 0.25), 1)  # a dim sun is still bright
    return (
        gathered * rayleigh * _SUN_POWER,
        15 * np.minimum(gathered * _MIE * _SUN_POWER, 1) * color,
    )


def _ground(air: Atmosphere, rays: Array) -> Array:
    """Return the ground in the sunlight that reaches it, behind a little haze."""
    rayleigh, extinction = _coefficients(air)
    distance = -_EYE_HEIGHT / rays[..., 1]
    reach, eye = rays * distance[..., None], np.array([0, 1 + _EYE_HEIGHT, 0])
    spot, midway = eye + reach, eye + reach / 4
    to_eye, to_sun = (_optical_depth(dot(spot, way)) for way in (-rays, np.array(air.toward_sun)))
    density = _density(np.sqrt(dot(midway, midway)) - 1)
    depth = density * (to_sun + to_eye) - exp(-_EYE_HEIGHT / _SCALE_HEIGHT) * to_eye
    haze = (density * distance / (2 * _DEPTH))[..., None] * (rayleigh + _MIE) * _SUN_POWER
    return np.asarray(_transmittance(depth, extinction) * (haze + air.ground))


def _disc(air: Atmosphere, rays: Array) -> Array:
    """Return Mie's phase function, which Unity narrows into a disc and its glow."""
    g = _MIE_ASYMMETRY
    cosine = power(np.clip(dot(rays, np.array(air.toward_sun)), 0, 1), air.sun_convergence)
    spread = power(1 + g * g - 2 * g * cosine, 10 * float(power(air.sun_size, 0.65)))
    scale = 1.5 * (1 - g * g) / (2 + g * g)
    phase = scale * (1 + cosine * cosine) / spread.clip(1e-4)
    return np.asarray(phase, np.float32)


def _coefficients(air: Atmosphere) -> tuple[Array, Array]:
    """Return Rayleigh scattering and the whole extinction, for red, green and blue."""
    wavelengths = _WAVELENGTHS + 0.3 * (0.5 - np.array(air.tint))
    rayleigh = _RAYLEIGH * power(air.thickness, 2.5) / np.square(np.square(wavelengths))
    return rayleigh, 4 * math.pi * (rayleigh + _MIE)


def _mix(a: Array, b: Array, share: Array) -> Array:
    return np.asarray(a + (b - a) * share)


def _density(height: Array | float) -> Array:
    return exp(-height / (_DEPTH * _SCALE_HEIGHT))


def _optical_depth(cosine: Array) -> Array:
    """O'Neil's fit to the air along a ray out to space, from its angle with the vertical."""
    x = 1 - cosine
    return _SCALE_HEIGHT * exp(-0.00287 + x * (0.459 + x * (3.83 + x * (-6.8 + x * 5.25))))


def _transmittance(depth: Array, extinction: Array) -> Array:
    return exp(-np.clip(depth, 0, 50)[..., None] * extinction)


def _directions(heights: Array, columns: int) -> Array:
    sin, cos = sin_cos_of_steps(360, columns)
    y = heights[:, None]
    radius = np.sqrt(1 - y * y)
    return np.stack(np.broadcast_arrays(radius * sin, y, -radius * cos), axis=-1)


def _widened(image: Array, columns: int) -> Array:
    """Interpolate between the meridians."""
    place = (np.arange(columns) + 0.5) * _MERIDIANS / columns - 0.5
    left = np.floor(place).astype(np.intp)
    west, east = (image.astype(np.float32).take(left + k, axis=1, mode="wrap") for k in (0, 1))
    return _mix(west, east, (place - left).astype(np.float32)[:, None])
