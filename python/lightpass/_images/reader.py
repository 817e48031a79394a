"""Image files as arrays: Pillow reads the ordinary formats, and OpenImageIO .hdr and .exr."""

import io
import os
import threading
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from .. import _engine
from .._base import extras

# Pillow hands some other formats, such as EPS, to outside programs. TGA has no signature.
_FORMATS = (
    *("PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF", "DDS", "PPM"),
    *("PSD", "AVIF", "JPEG2000", "QOI", "PCX", "SGI", "TGA"),
)
_HDR_SIGNATURES = {b"#?": ".hdr", b"v/": ".exr"}
_PNG_DEPTH_OFFSET = 24
_pillow_limit_lock = threading.Lock()


def read_image(source: str | os.PathLike[str] | bytes, label: str | None = None) -> NDArray[Any]:
    """Return (H, W, 1 to 4) uint8, uint16 or float32, from a path or from a file's contents.

    The contents decide the format. `label` names the image in errors.
    """
    from pathlib import Path

    with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as stream:
        suffix = _HDR_SIGNATURES.get(stream.read(2))
        try:
            return _read_hdr(source, suffix) if suffix else _read_with_pillow(stream)
        except (OSError, SyntaxError, ValueError, NotImplementedError) as error:
            name = label or ("the image" if isinstance(source, bytes) else os.fspath(source))
            raise ValueError(f"{name} could not be read: {error}") from error


def pillow_pixels(image: Any) -> NDArray[Any]:
    """Return a PIL image as `read_image` would."""
    image.load()  # NumPy would swallow a decoder's error
    if image.mode == "F":
        return np.asarray(image)[..., None]
    if not image.mode.startswith("I"):
        mode = "RGBA" if image.has_transparency_data else "RGB"
        return np.asarray(image if image.mode == mode else image.convert(mode))
    levels = np.asarray(image)[..., None]  # Pillow may hold 16-bit levels in 32 bits
    if levels.min() < 0 or levels.max() > 0xFFFF:
        raise ValueError("integer pixels must lie from 0 to 65535")
    levels = levels.astype(np.uint16)
    key = image.info.get("transparency")
    return levels if key is None else _with_alpha(levels, levels != key)


def check_size(shape: tuple[int, ...]) -> None:
    if max(shape) > _engine.MAX_TEXTURE_SIZE:
        raise ValueError(
            f"image must be at most {_engine.MAX_TEXTURE_SIZE} texels a side, got {shape}"
        )


def _read_with_pillow(stream: IO[bytes]) -> NDArray[Any]:
    stream.seek(_PNG_DEPTH_OFFSET)
    depth = int.from_bytes(stream.read(1))
    image = _opened(stream)
    key = image.info.get("transparency") if image.format == "PNG" else None
    if key is not None and image.mode == "RGB" and depth == 16:
        levels = np.asarray(image.convert("RGB"), np.uint16) << 8 | _low_bytes(stream)
        return _with_alpha(levels, levels != key)
    if key is not None and image.mode in ("1", "L"):
        most = 2**depth - 1  # Pillow stretches pixels to 8 bits, and only of late the key too
        image.info["transparency"] = (key & most) * 255 // most
    return pillow_pixels(image)


def _low_bytes(png: IO[bytes]) -> NDArray[np.uint8]:
    """Pillow keeps the high byte of 16-bit colour. Told the other byte order, it keeps the low."""
    from PIL import PngImagePlugin

    png.seek(0)
    image: Any = PngImagePlugin.PngImageFile(png)
    (tile,) = image.tile
    options = () if isinstance(tile.args, str) else tile.args[1:]
    image.tile = [tile._replace(args=("RGB;16L", *options) if options else "RGB;16L")]
    return np.asarray(image.convert("RGB"))


def _opened(stream: IO[bytes]) -> Any:
    """Return a PIL image within our size limit."""
    from PIL import Image, UnidentifiedImageError

    formats = [name for name in _FORMATS if name in Image.registered_extensions().values()]
    # Pillow's own limit is below ours, and only this global sets it.
    with _pillow_limit_lock:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, _engine.MAX_TEXTURE_SIZE**2
        try:
            image = Image.open(stream, formats=formats)
            check_size((image.height, image.width))
            if limit is not None and image.width * image.height > limit:
                image.load()  # some formats check again
        except UnidentifiedImageError:
            raise ValueError(f"it is damaged, or not {', '.join(formats)}, HDR or EXR") from None
        except Image.DecompressionBombError, Image.DecompressionBombWarning:
            raise ValueError(f"it is over {_engine.MAX_TEXTURE_SIZE} texels a side") from None
        finally:
            Image.MAX_IMAGE_PIXELS = limit
    return image


def _with_alpha(levels: NDArray[Any], differs_from_key: NDArray[np.bool_]) -> NDArray[Any]:
    return np.dstack([levels, differs_from_key.any(axis=2) * np.uint16(0xFFFF)])


def _read_hdr(source: str | os.PathLike[str] | bytes, suffix: str) -> NDArray[Any]:
    import tempfile
    from pathlib import Path

    oiio = extras.require("OpenImageIO", "hdr")
    if isinstance(source, bytes):  # its Python interface only reads files
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "image" + suffix)
            path.write_bytes(source)
            return _read_hdr(path, suffix)
    picture = oiio.ImageBuf(os.fspath(source))
    check_size((picture.spec().height, picture.spec().width))
    if not picture.read(force=True, convert=oiio.FLOAT):
        raise ValueError(picture.geterror())
    if picture.orientation != 1:  # a Radiance file may store its rows in any order
        picture = oiio.ImageBufAlgo.reorient(picture)
    pixels: NDArray[Any] = picture.get_pixels(oiio.FLOAT)
    return pixels[..., _color_channels(picture.spec().channelnames)]


def _color_channels(names: tuple[str, ...]) -> list[int]:
    """Return where red, green and blue are, or else the one grey channel, and then any alpha."""
    colors = [name for name in names if name != "A"] or ["A"]
    if len(colors) > 1:
        colors = ["R", "G", "B"]
    if not set(colors) <= set(names):
        raise ValueError(f"it must have R, G and B channels, or only one, got {names}")
    alpha = ["A"] if "A" in names and "A" not in colors else []
    return [names.index(name) for name in colors + alpha]
