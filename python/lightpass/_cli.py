"""The `lightpass` command."""

import argparse
import re
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ._base import checks
from ._base.roots import Root
from ._base.writing import replacing
from ._demo import demo_scene
from ._engine import __version__
from ._engine.devices import gpu_named
from ._files import READERS, default_up, load
from ._images.writer import save_image
from ._scene.camera import Camera
from ._scene.mesh import Mesh
from ._scene.object import Object
from ._scene.scene import Scene
from ._scene.strokes import Points

_BUFFERS = (
    *("color", "depth", "normal", "albedo", "alpha", "position", "uv", "object_id", "face_id"),
    *("depth_complexity", "overdraw", "fragments", "lights_reaching"),
)
_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp", ".npy")
_OPAQUE_SUFFIXES = (".jpg", ".jpeg", ".bmp")
_FIELDS = ("samples", "background", "exposure", "tone_mapping", "pixel_light_count", "color_space")
_MODEL_FIELDS = {"samples": 4, "background": "#3b3f46"}
_MODEL_SIDE = 1024
_FAILED, _INTERRUPTED = 1, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. A usage error exits with 2."""
    parser = _parser()
    options = parser.parse_args(arguments)
    if conflict := _conflict(options):
        parser.error(conflict)
    try:
        # Find this out before the slow part.
        if not options.output.parent.is_dir():
            raise ValueError(f"the folder {options.output.parent} does not exist")
        gpu_named(options.device)
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: _report("warning", message)
            _draw(options.make_scene(options), options)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (OSError, ValueError, MemoryError, ImportError, RuntimeError) as error:
        _report("error", _explain(error))
        return _FAILED
    return 0


def _demo_scene(options: argparse.Namespace) -> Scene:
    scene = demo_scene().replace(**_fields(options))
    return _resized(scene, options.size, scene.width)


def _model_scene(options: argparse.Namespace) -> Scene:
    is_unity = READERS.get(options.model.suffix.lower()) == "unity"  # which has its own settings
    fields: dict[str, Any] = ({} if is_unity else _MODEL_FIELDS) | _fields(options)
    up = options.up or default_up(options.model)
    if options.eye is not None:
        target = options.target or [0, 0, 0]
        above = (0, 0, 1) if up == "z" and options.eye[:2] != target[:2] else None
        lens = {} if options.fov is None else {"fov": options.fov}
        fields["camera"] = Camera.look_at(options.eye, target, above, **lens)
    factor = checks.number("exposure", fields.pop("exposure", 1), 0)
    root = Root(options.model.parent, options.root)
    fields |= {"time": options.time, "animation": options.animation, "root": root}
    scene = load(options.model, view=options.view, up=up, **fields)
    if options.output.exists() and any(map(options.output.samefile, {options.model, *root.found})):
        raise ValueError(f"{options.output} is part of the model; give --output another name")
    scene = scene.replace(exposure=scene.exposure * factor)  # the file's lights may have set one
    if options.shadows:
        scene = scene.replace(lights=_with_shadows(scene))
    if options.point_size is not None:
        scene = scene.replace(objects=[_sized(item, options.point_size) for item in scene.objects])
    if options.wireframe:
        scene = scene.replace(objects=[*scene.objects, *_wireframes(scene)])
    return _resized(scene, options.size, _MODEL_SIDE)


def _sized(item: Object, size: float) -> Object:
    is_cloud = isinstance(item.mesh, Points)
    return item.replace(mesh=item.mesh.replace(size=size)) if is_cloud else item


def _wireframes(scene: Scene) -> list[Object]:
    """Instances of a mesh share theirs."""
    meshes = {id(item.mesh): item.mesh for item in scene.objects}
    wires = {key: mesh.wireframe(0.0) for key, mesh in meshes.items() if isinstance(mesh, Mesh)}
    return [
        Object(wires[id(item.mesh)], transform=item.transform)
        for item in scene.objects
        if id(item.mesh) in wires
    ]


def _fields(options: argparse.Namespace) -> dict[str, Any]:
    """Return the fields of the scene that the options set."""
    fields = {name: value for name, value in vars(options).items() if name in _FIELDS}
    if options.size is not None and len(options.size) == 2:
        fields["width"], fields["height"] = options.size
    return fields


def _resized(scene: Scene, size: tuple[int, ...] | None, default: int) -> Scene:
    """Scale the picture's longer side, unless both sides were given."""
    scale = max(size or (default,)) / max(scene.width, scene.height)
    width, height = (max(round(side * scale), 1) for side in (scene.width, scene.height))
    return scene.replace(width=width, height=height)


def _with_shadows(scene: Scene) -> Any:
    lights = scene.lights.copy()
    lights["shadows"] = lights["soft_shadows"] = True
    return lights


def _draw(scene: Scene, options: argparse.Namespace) -> None:
    name = "rgba" if options.transparent else options.buffer
    is_array = options.output.suffix.lower() == ".npy"
    frame = scene.capture(
        name, dtype=np.float32 if is_array else None, threads=options.threads, device=options.device
    )
    if options.gizmos:
        from ._display.gizmos.overlay import add_gizmos

        add_gizmos(frame[name], scene)
    if is_array:
        with replacing(options.output) as file:
            np.save(file, frame[name])
    else:
        save_image(options.output, frame.picture(name))
    image = frame[name]
    has_black = name == "color" and not image[::3, ::3].any(axis=-1).all()
    if (has_black or (image[1:] == image[:-1]).all()) and (reason := scene.why_empty()):
        _report("warning", reason)
    if options.classify:
        print(scene.classify())
    if not options.quiet:
        # A name that is not valid in the terminal's encoding must not fail a finished job.
        encoding = sys.stdout.encoding or "utf-8"
        shown = str(options.output).encode(encoding, "backslashreplace").decode(encoding)
        print(f"Wrote {shown} ({scene.width}x{scene.height})")


def _report(severity: str, message: object) -> None:
    print(f"lightpass: {severity}: {message}", file=sys.stderr)


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror + ("" if error.filename is None else f": {error.filename}")
    return str(error) or "out of memory"


def _conflict(options: argparse.Namespace) -> str | None:
    for flag in ("transparent", "gizmos"):
        if getattr(options, flag) and options.buffer != "color":
            return f"--{flag} applies only to --buffer color"
    if options.transparent and options.output.suffix.lower() in _OPAQUE_SUFFIXES:
        return f"--transparent needs a format with alpha, such as .png, got {options.output.suffix}"
    if "eye" in options and not options.eye and (options.target or options.fov is not None):
        return "--target and --fov need --eye"
    return None


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("lightpass", description="Render 3D models.")
    parser.add_argument("--version", action="version", version=f"lightpass {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    demo = commands.add_parser("demo", help="draw the built-in scene")
    demo.set_defaults(make_scene=_demo_scene)
    _add_output_options(demo, "demo.png")
    _add_scene_options(demo)

    render = commands.add_parser("render", help="draw a model file")
    render.set_defaults(make_scene=_model_scene)
    render.add_argument(
        "model", type=Path, metavar="MODEL", help="a glTF, GLB, OBJ, PLY or STL file"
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
    from PIL import ImageColor

    try:
        return np.array(ImageColor.getrgb(text)[:3]).clip(0, 255).astype(np.uint8)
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
