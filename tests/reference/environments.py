"""Latitude-longitude environments in float64: their diffuse SH, and GGX mipmaps by sampling."""

from functools import lru_cache

import numpy as np

from .inputs import dot, unit
from .lighting import sh_basis

CUBE_SIZE = 256
_PIXELS_AT_ONCE = 256  # so that their weights stay in the cache


def directions(width):
    """Return (width / 2, width, 3): where each pixel looks."""
    steps = (np.arange(width) + 0.5) * 2 * np.pi / width
    polar, around = np.meshgrid(steps[: width // 2], steps, indexing="ij")
    ring = np.sin(polar)
    return np.stack([ring * np.sin(around), np.cos(polar), -ring * np.cos(around)], axis=-1)


def cube_directions(size):
    """Return (6, size, size, 3), by table 8.19 of the OpenGL 4.6 specification."""
    s, t = np.meshgrid(*[(2 * np.arange(size) + 1) / size - 1] * 2)
    one = np.ones_like(s)
    faces = [(one, -t, -s), (-one, -t, s), (s, one, t), (s, -one, -t), (s, -t, one), (-s, -t, -one)]
    return unit(np.moveaxis(faces, 1, -1))


def cloudy_sky(width):
    """Return a smooth HDR sky with no symmetry."""
    toward = directions(width)
    waves = np.sin(toward @ [[5, 2, -1], [3, -4, 6], [1, 5, 3]]).prod(axis=-1, keepdims=True)
    glow = np.exp(12 * (dot(toward, unit(np.array([0.4, 0.8, 0.45]))) - 1))
    daylight = (0.3, 0.34, 0.42) + toward[..., 1:2] * (0.05, 0.15, 0.3)
    return daylight * (1 + 0.5 * waves) + glow * (3, 2.6, 2)


def radiance(environment, toward):
    """Look up unit directions bilinearly."""
    image = environment.image
    height, width, _ = image.shape
    x, y, z = np.moveaxis(toward, -1, 0)
    turns = (np.arctan2(x, -z) + np.radians(environment.rotation)) / (2 * np.pi)
    column, row = turns * width - 0.5, np.arccos(y.clip(-1, 1)) / np.pi * height - 0.5
    total = 0
    for i in (np.floor(row), np.floor(row) + 1):
        for j in (np.floor(column), np.floor(column) + 1):
            weight = (1 - abs(row - i)) * (1 - abs(column - j))
            total += (
                weight[..., None] * image[i.astype(int).clip(0, height - 1), j.astype(int) % width]
            )
    return total * environment.intensity


def convolved(environment, toward, lobe):
    """Return means over every pixel, weighted by a function of the cosine to each direction."""
    pixels = directions(environment.image.shape[1]).reshape(-1, 3)
    areas = np.hypot(pixels[:, :1], pixels[:, 2:])
    terms = np.hstack([radiance(environment, pixels) * areas, areas])
    pieces = range(0, len(pixels), _PIXELS_AT_ONCE)
    blocks = (slice(first, first + _PIXELS_AT_ONCE) for first in pieces)
    sums = sum(lobe(toward @ pixels[block].T) @ terms[block] for block in blocks)
    return sums[..., :3] / sums[..., 3:]


def diffuse_sh(environment):
    """Return (9, 3): the least-squares fit to the cosine-weighted mean around many normals."""
    normals = directions(32).reshape(-1, 3)
    small = environment.replace(
        image=radiance(environment, directions(128)), intensity=1, rotation=0
    )
    light = convolved(small, normals, lambda cosine: np.maximum(cosine, 0))
    weights = np.sqrt(np.hypot(normals[:, :1], normals[:, 2:]))
    basis = np.array([sh_basis(normal) for normal in normals])
    return np.linalg.lstsq(basis * weights, light * weights, rcond=None)[0]


def level_roughness(level):
    return np.roots([-0.7 * 6, 1.7 * 6, -level]).min()


@lru_cache(maxsize=4)
def cube_levels(environment, count):
    """Return mipmaps, each (6, S, S, 3). Their few samples suit only a smooth environment."""
    levels = [radiance(environment, cube_directions(CUBE_SIZE))]
    for level in range(1, count):
        normals = cube_directions(CUBE_SIZE >> level)
        levels.append(_ggx_mean(environment, normals, level_roughness(level) ** 2, 2 * 3**level))
    return levels


def _ggx_mean(environment, normals, alpha, samples):
    across = unit(np.cross(normals, (0.31, 0.52, 0.79)))
    along = np.cross(normals, across)
    total = weight = 0
    for k in range(samples):
        u, turn = (k + 0.5) / samples, k * np.pi * (3 - np.sqrt(5))
        tilt = 2 * np.arctan(alpha * np.sqrt(u / (1 - u)))
        if tilt < np.pi / 2:
            sideways = across * np.cos(turn) + along * np.sin(turn)
            toward = normals * np.cos(tilt) + sideways * np.sin(tilt)
            total += radiance(environment, toward) * np.cos(tilt)
            weight += np.cos(tilt)
    return total / weight
