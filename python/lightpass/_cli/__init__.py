"""The `lightpass` command."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._base import checks
from .._base.roots import Root
from .._base.writing import replacing
from .._demo import demo_scene
from .._engine.devices import gpu_named
from .._files import READERS, default_up, load
from .._images.writer import save_image
from .._scene.camera import Camera
from .._scene.mesh import Mesh
from .._scene.object import Object
from .._scene.scene import Scene
from .._scene.strokes import Points
from .options import read_options

_FIELDS = ("samples", "background", "exposure", "tone_mapping", "pixel_light_count", "color_space")
_MODEL_FIELDS = {"samples": 4, "background": "#3b3f46"}
_MODEL_SIDE = 1024
_FAILED, _INTERRUPTED = 1, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. A usage error exits with 2."""
    options = read_options(arguments)
    try:
        # Find this out before the slow part.
        if not options.output.parent.is_dir():
            raise ValueError(f"the folder {options.output.parent} does not exist")
        gpu_named(options.device)
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: _report("warning", message)
            _draw(_model_scene(options) if "model" in options else _demo_scene(options), options)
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
        from .._display.gizmos.overlay import add_gizmos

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
        print(scene.classify()._table(most_rows=None))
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
