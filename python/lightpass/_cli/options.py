"""The commands and their options."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .._engine import __version__
from .._images.color import color_array
from .._images.writer import holds_alpha

_BUFFERS = (
    *("color", "depth", "normal", "albedo", "alpha", "position", "uv", "object_id", "face_id"),
    *("depth_complexity", "overdraw", "fragments", "lights_reaching"),
)
_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp", ".npy")


def read_options(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = _parser()
    options = parser.parse_args(arguments)
    if conflict := _conflict(options):
        parser.error(conflict)
    return options


def _conflict(options: argparse.Namespace) -> str | None:
    for flag in ("transparent", "gizmos"):
        if getattr(options, flag) and options.buffer != "color":
            return f"--{flag} applies only to --buffer color"
    if options.transparent and not holds_alpha(options.output):
        return f"--transparent needs a format with alpha, such as .png, got {options.output.suffix}"
    if "eye" in options and not options.eye and (options.target or options.fov is not None):
        return "--target and --fov need --eye"
    return None


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("lightpass", description="Render 3D models.")
    parser.add_argument("--version", action="version", version=f"lightpass {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    demo = commands.add_parser("demo", help="draw the built-in scene")
    _add_output_options(demo, "demo.png")
    _add_scene_options(demo)

    render = commands.add_parser("render", help="draw a model file")
    render.add_argument(
        "model",
        type=Path,
        metavar="MODEL",
        help="a glTF, GLB, OBJ, PLY or STL file, or a Unity scene, prefab, material or shader",
    )
    _add_model_options(render)
    # Not the model's own stem, which its texture often has.
    _add_output_options(render, "render.png")
    _add_camera_options(render)
    _add_scene_options(render)(
        "--shadows", action="store_true", default=False, help="make every light cast soft shadows"
    )
    return parser


def _add_model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("model").add_argument
    add("--time", type=float, metavar="SECONDS", help="pose its animations at this time")
    add("--animation", type=_name_or_index, metavar="NAME", help="pose only this one; or an index")
    add("--root", type=Path, metavar="FOLDER", help="let it read files under this folder too")
    add("--point-size", type=float, metavar="PIXELS", help="of a point cloud (default: 2)")
    add("--wireframe", action="store_true", help="draw the edges of its triangles over it")


def _add_output_options(parser: argparse.ArgumentParser, default: str) -> None:
    add = parser.add_argument_group("output").add_argument
    add(
        "-o",
        "--output",
        type=_output,
        default=default,
        metavar="FILE",
        help=f"an image, or .npy for raw values (default: {default})",
    )
    add("-s", "--size", type=_size, metavar="WxH", help="in pixels; one number is the longer side")
    add("--buffer", choices=_BUFFERS, default="color", metavar="NAME", help=", ".join(_BUFFERS))
    add("--transparent", action="store_true", help="leave the background clear")
    add("--gizmos", action="store_true", help="draw each light, its number and its range")
    add("--classify", action="store_true", help="print each light's tier for each object")
    add("--threads", type=int, metavar="N", help="the most to render on (default: every core)")
    add("--device", default="cpu", metavar="NAME", help="cpu (the default), cuda or such as cuda:1")
    add("-q", "--quiet", action="store_true", help="do not say what was written")


def _add_camera_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("camera")
    place = group.add_mutually_exclusive_group().add_argument
    point: dict[str, Any] = {"type": float, "nargs": 3, "metavar": ("X", "Y", "Z")}
    place(
        "--view",
        type=float,
        nargs=2,
        metavar=("AZIMUTH", "ELEVATION"),
        help="frame the model from these angles, in degrees; 0 0 faces its front",
    )
    place("--eye", **point, help="put the camera here")
    add = group.add_argument
    add("--target", **point, help="with --eye: what it faces (default: the origin)")
    add("--fov", type=float, metavar="DEGREES", help="with --eye: from top to bottom (default: 45)")
    add(
        "--up", choices=("y", "z"), help="the axis that points up (default: z for STL, otherwise y)"
    )


def _add_scene_options(parser: argparse.ArgumentParser) -> Any:
    """Add the options that set fields of the scene. Those not given are left out."""
    add = parser.add_argument_group("scene", argument_default=argparse.SUPPRESS).add_argument
    add("--samples", type=int, choices=(1, 2, 4, 8), help="for anti-aliasing (default: 4)")
    add(
        "--background",
        type=_color,
        metavar="COLOR",
        help='a CSS colour, such as white or "#204060"',
    )
    add("--exposure", type=float, metavar="FACTOR", help="scale the brightness")
    add(
        "--tone-mapping",
        type=_or_none,
        choices=(None, "reinhard", "aces"),
        metavar="{none,reinhard,aces}",
        help="how bright colours are compressed",
    )
    add(
        "--pixel-light-count",
        type=_count,
        metavar="N",
        help='per-pixel lights for each object, or "all"',
    )
    add("--color-space", choices=("linear", "gamma"), help="(default: linear)")
    return add


def _output(text: str) -> Path:
    if Path(text).suffix.lower() not in _SUFFIXES:
        raise argparse.ArgumentTypeError(f"must end in one of {', '.join(_SUFFIXES)}, got {text!r}")
    return Path(text)


def _size(text: str) -> tuple[int, ...]:
    if not re.fullmatch("[1-9][0-9]{0,8}([xX][1-9][0-9]{0,8})?", text):
        raise argparse.ArgumentTypeError(f"must be like 800x600 or 800, got {text!r}")
    return tuple(map(int, text.lower().split("x")))


def _color(text: str) -> Any:
    try:
        return color_array("it", text)[:3]
    except ValueError:
        raise argparse.ArgumentTypeError(f'must be a name or "#rrggbb", got {text!r}') from None


def _count(text: str) -> int | None:
    if text != "all" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f'must be a whole number or "all", got {text!r}')
    return None if text == "all" else int(text)


def _name_or_index(text: str) -> str | int:
    return int(text) if text.isdecimal() else text


def _or_none(text: str) -> str | None:
    return None if text == "none" else text
