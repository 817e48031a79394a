"""Unity's texture importer: images and cube maps, with their import settings."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..._base.algebra import Array, power, unit
from ..._images.color import SRGB_TO_LINEAR, decode_srgb
from ..._images.reader import read_image
from ..._images.texture import Texture
from ..._scene.environment import Environment
from .documents import Fields, file_id, integer, number
from .project import Project, identity, is_built_in

_WRAPS = {1: "clamp", 2: "mirror", 3: "mirror"}
_NORMAL_MAP_TYPE, _POINT_FILTER, _NO_ALPHA, _ALPHA_FROM_GREY = 1, 0, 0, 2
# Unpublished, so estimated from a picture that Unity drew: the two levels of Default-Checker.
_CHECKER_ID, _CHECKER_LEVELS = 10305, (255, 246)
# Where +x, -x, +y, -y, +z and -z lie in each layout of rows and columns.
_CUBE_LAYOUTS = {
    (1, 6): [(0, k) for k in range(6)],
    (6, 1): [(k, 0) for k in range(6)],
    (3, 4): [(1, 2), (1, 0), (0, 1), (2, 1), (1, 1), (1, 3)],
    (4, 3): [(1, 2), (1, 0), (0, 1), (2, 1), (1, 1), (3, 1)],
}


class Imported(NamedTuple):
    """A texture of four channels, and whether Unity decodes its colours for a shader."""

    texture: Texture
    is_srgb: bool
    size: tuple[int, int]  # the file's width and height, before any Max Size

    def channel(self, k: int) -> Array:
        """Return (H, W) as a shader would read it."""
        levels = self.texture.image[..., k]
        if self.is_srgb and k < 3:
            return (
                SRGB_TO_LINEAR[levels]
                if levels.dtype == np.uint8
                else decode_srgb(_fractions(levels))
            )
        return _fractions(levels)

    def resized(self, k: int, shape: tuple[int, ...]) -> Array:
        """Return a channel at the size of another image."""
        values = self.channel(k)
        rows, columns = (np.arange(shape[n]) * values.shape[n] // shape[n] for n in (0, 1))
        return np.asarray(values[rows[:, None], columns])

    def holding(self, *channels: Array) -> Texture:
        """Return a texture of other linear values, which is sampled as this one is."""
        return self.texture.replace(
            image=np.stack(np.broadcast_arrays(*channels), -1, dtype=np.float32)
        )

    def holding_data(self, *channels: Array) -> Texture:
        """The same for a map whose bytes are plain fractions, in a quarter of the memory."""
        levels = [np.rint(np.clip(it, 0, 1) * 255).astype(np.uint8) for it in channels]
        return self.texture.replace(image=np.stack(np.broadcast_arrays(*levels), -1))


class Textures:
    """Imports each image once. One that cannot be read is None, which draws as no texture."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._images: dict[object, Imported | None] = {}
        self._cubes: dict[object, Environment | None] = {}

    def image(self, reference: Fields | None) -> Imported | None:
        key = identity(reference)
        if reference and reference.get("fileID") != 0 and key not in self._images:
            self._images[key] = None
            with self._project.skipping("a texture"):
                self._images[key] = self._import(reference)
        return self._images.get(key)

    def cube(self, reference: Fields | None) -> Environment | None:
        key = identity(reference)
        if reference and file_id(reference) and key not in self._cubes:
            self._cubes[key] = None
            with self._project.skipping("a cube map"):
                path = self._locate(reference)
                self._cubes[key] = _environment(_as_rgba(read_image(path, path.name)))
        return self._cubes.get(key)

    def cube_alpha(self, reference: Fields | None) -> Array | None:
        """Return the (6, S, S) alpha of a cube map in Unity's axes. A square fills every face."""
        if image := self.image(reference):
            alpha = image.channel(3)
            faces = _cube_faces(alpha[..., None])
            return np.array([alpha] * 6) if faces is None else faces[..., 0]
        return None

    def _locate(self, reference: Fields) -> Path:
        if is_built_in(reference):
            raise ValueError(f"Unity's built-in texture {file_id(reference)} is unpublished")
        path = self._project.locate(reference, "texture")
        if path.suffix.lower() in (".rendertexture", ".asset", ".cubemap"):
            raise ValueError(f"{path.name} is not an image file")
        return path

    def _import(self, reference: Fields) -> Imported:
        if is_built_in(reference) and file_id(reference) == _CHECKER_ID:
            return Imported(_checker(), not self._project.is_gamma, (64, 64))
        path = self._locate(reference)
        settings = self._project.import_settings(path)
        pixels = read_image(path, path.name)
        size = pixels.shape[1], pixels.shape[0]
        while max(pixels.shape[:2]) > _size_limit(settings):
            pixels = _halved(pixels)
        pixels = _with_alpha_source(_as_rgba(pixels), settings)
        mipmaps, bump = settings.get("mipmaps") or {}, settings.get("bumpmap") or {}
        is_normal_map = integer(settings, "textureType") == _NORMAL_MAP_TYPE
        if is_normal_map and integer(bump, "convertToNormalMap"):
            pixels = _normals_from_heights(pixels, number(bump, "heightScale", 0.25))
        is_color = integer(mipmaps, "sRGBTexture", 1 - integer(mipmaps, "linearTexture"))
        is_srgb = is_color and not (
            is_normal_map or self._project.is_gamma or pixels.dtype.kind == "f"
        )
        return Imported(_sampled(pixels, settings), bool(is_srgb), size)


def cube_from_unity(faces: Array) -> Environment:
    """Take (6, S, S, 3) faces in Unity's axes."""
    mirrored = [face[::-1] if k in (2, 3) else face[:, ::-1] for k, face in enumerate(faces)]
    return Environment(np.array([mirrored[k] for k in (0, 1, 2, 3, 5, 4)]))


def panorama_from_unity(image: Array) -> Environment:
    """Unity has +x in the middle of a latitude-longitude image."""
    return Environment(image, rotation=90)


def _environment(pixels: Array) -> Environment:
    if pixels.dtype == np.uint16:
        pixels = decode_srgb(_fractions(pixels))
    if (faces := _cube_faces(pixels)) is not None:
        return cube_from_unity(faces)
    if len(pixels) == pixels.shape[1]:
        raise ValueError("a picture of a mirrored ball is not read")
    return panorama_from_unity(pixels)


def _cube_faces(pixels: Array) -> Array | None:
    """Cut a strip or a cross into its faces."""
    height, width = pixels.shape[:2]
    for (rows, columns), places in _CUBE_LAYOUTS.items():
        if height * columns == width * rows:
            grid = pixels.reshape(rows, height // rows, columns, width // columns, -1)
            faces = np.array([grid[row, :, column] for row, column in places])
            if rows == 4:
                faces[5] = faces[5, ::-1, ::-1].copy()
            return faces
    return None


@cache
def _checker() -> Texture:
    squares = np.array(_CHECKER_LEVELS, np.uint8)[np.indices((2, 2)).sum(axis=0) % 2]
    return Texture(_as_rgba(squares.repeat(32, axis=0).repeat(32, axis=1)[..., None]))


def _fractions(levels: Array) -> Array:
    return levels if levels.dtype.kind == "f" else levels / np.float32(np.iinfo(levels.dtype).max)


def _opaque(pixels: Array) -> Array:
    full = 1 if pixels.dtype.kind == "f" else np.iinfo(pixels.dtype).max
    return np.full_like(pixels[..., :1], full)


def _as_rgba(pixels: Array) -> Array:
    if pixels.shape[2] in (1, 3):
        pixels = np.concatenate([pixels, _opaque(pixels)], axis=2)
    return pixels[..., [0, 0, 0, 1]] if pixels.shape[2] == 2 else pixels


def _size_limit(settings: Fields) -> int:
    defaults = (
        it
        for it in settings.get("platformSettings") or ()
        if it["buildTarget"] == "DefaultTexturePlatform"
    )
    return max(integer(next(defaults, settings), "maxTextureSize", 2048), 32)


def _halved(pixels: Array) -> Array:
    even = np.pad(pixels, ((0, len(pixels) % 2), (0, pixels.shape[1] % 2), (0, 0)), mode="edge")
    corners = (even[y::2, x::2].astype(np.float32) for y in (0, 1) for x in (0, 1))
    mean = np.asarray(sum(corners)) / 4
    return np.asarray(mean if pixels.dtype.kind == "f" else np.rint(mean), pixels.dtype)


def _with_alpha_source(pixels: Array, settings: Fields) -> Array:
    source = integer(settings, "alphaUsage", 1 + integer(settings, "grayScaleToAlpha"))
    if source not in (_NO_ALPHA, _ALPHA_FROM_GREY):
        return pixels
    grey = pixels[..., :3].mean(axis=2, keepdims=True).astype(pixels.dtype)
    return np.concatenate([pixels[..., :3], grey if source else _opaque(pixels)], axis=2)


def _normals_from_heights(pixels: Array, bumpiness: float) -> Array:
    """Create from Grayscale. Unity's gain is unpublished; this one is a third party's estimate."""
    heights = _fractions(pixels[..., :3]).mean(axis=2)
    gain = sum(heights.shape) * (float(power(10.0, bumpiness)) - 1) / 100
    down, right = (gain * (np.roll(heights, -1, k) - np.roll(heights, 1, k)) for k in (0, 1))
    normals = unit(np.stack([-right, down, np.ones_like(heights)], axis=-1))
    return _as_rgba(np.rint(normals * 127.5 + 127.5).astype(np.uint8))


def _sampled(pixels: Array, settings: Fields) -> Texture:
    sampler = settings.get("textureSettings") or {}
    wrap_u, wrap_v = (
        integer(sampler, key, integer(sampler, "wrapMode")) for key in ("wrapU", "wrapV")
    )
    has_mipmaps = integer(settings.get("mipmaps") or {}, "enableMipMap", 1)
    smooth = "trilinear" if has_mipmaps else "bilinear"
    return Texture(
        pixels,
        filter="nearest" if integer(sampler, "filterMode", 1) == _POINT_FILTER else smooth,
        wrap=(_WRAPS.get(wrap_u, "repeat"), _WRAPS.get(wrap_v, "repeat")),
    )
