"""How much of a light arrives: falloff, spot cones and spherical harmonics."""

import numpy as np

from .inputs import SPOT_PROFILE, dot, saturate, unit
from .tiers import SH


def falloff(light, distance, per_pixel):
    """Return what is left of a point or spot light at a distance."""
    u = (distance / light.range) ** 2
    if light.falloff == "linear":
        return saturate(1 - distance / light.range)
    if light.falloff == "inverse_square":
        return saturate(1 - u**2) / distance**2
    return (saturate((1 - u) / 0.36) if per_pixel else 1) / (1 + 25 * u)


def gltf_cone(spot):
    """Return the scale and offset that take the cosine to 0 at the outer angle, 1 at the inner."""
    scale = 1 / max(np.cos(spot.inner_half_angle) - np.cos(spot.half_angle), 0.001)
    return scale, -np.cos(spot.half_angle) * scale


def cone(spot, toward_light):
    cosine = -dot(toward_light, spot.direction)
    if spot.inner_half_angle is not None:
        scale, offset = gltf_cone(spot)
        return saturate(cosine * scale + offset) ** 2
    radius = np.tan(np.arccos(saturate(cosine))) / np.tan(spot.half_angle)
    return np.interp(radius, np.linspace(0, 1, len(SPOT_PROFILE)), SPOT_PROFILE)


def sh_basis(direction):
    """Return Unity's nine polynomials, along the last axis."""
    x, y, z = np.moveaxis(direction, -1, 0)
    terms = [np.ones_like(x), y, z, x, x * y, y * z, 3 * z * z - 1, x * z, x * x - y * y]
    return np.stack(terms, axis=-1)


def sh_coefficients(lights, tiers, center):
    """Return (9, 3): the SH tier's lights, each a lobe of peak 1 as seen from `center`."""
    lobe = np.array([16, 32, 32, 32, 60, 60, 5, 60, 15]) / 68
    coefficients = np.zeros((9, 3))
    for index, share in tiers.shares(SH):
        light = lights[index]
        toward, strength = -light.direction, share
        if light.kind != "directional":
            offset = light.position - center
            toward = unit(offset) if offset.any() else np.array([0.0, 1, 0])
            strength *= falloff(light, np.sqrt(dot(offset, offset)), per_pixel=False)
        coefficients += np.outer(lobe * sh_basis(toward), strength * light.color)
    return coefficients
