"""Model files as scenes. A reader gives a `Model`; `staging` adds what the file leaves out."""

import importlib
import os
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from .._base import checks
from .._base.roots import Root
from .._scene.scene import Scene

if TYPE_CHECKING:
    import trimesh

    from .model import Model, Request

# Suffix: the module whose `read` handles it. Each is imported on first use.
READERS = {".glb": "gltf", ".gltf": "gltf", ".obj": "obj", ".ply": "ply", ".stl": "stl"}
READERS |= dict.fromkeys((".unity", ".prefab", ".mat", ".shader"), "unity")

# An alias is not evaluated, so `inspect.signature(load)` works without trimesh.
type Source = str | os.PathLike[str] | trimesh.parent.Geometry

__all__ = ["load"]


def load(
    source: Source,
    *,
    view: ArrayLike | None = None,
    up: str | None = None,
    time: float | None = None,
    animation: str | int | None = None,
    root: str | os.PathLike[str] | Root | None = None,
    **fields: Any,
) -> Scene:
    """Return a model as a Scene, framed and lit if it has no camera or light of its own.

    One warning names whatever the model holds that is not drawn.

    Parameters
    ----------
    source : the path of a glTF, GLB, OBJ, PLY or STL file, or of a Unity scene, prefab, material
        or shader; or a trimesh mesh, point cloud, path or scene.
    view : (azimuth, elevation) in degrees to frame the model from, in place of its own camera.
        (0, 0) faces its front; a positive azimuth moves the eye to the right.
    up : "y" or "z", the axis that points up in the picture. None is "z" for STL, otherwise "y".
        The model's coordinates are never changed.
    time : the second at which to pose a glTF file's animations, which is also the scene's `time`.
        None is the resting pose.
    animation : the name or index of the one to pose. None poses all that do not conflict.
    root : a folder under which the model may also read. Otherwise it reads only under its own, and
        under those beside it that are named textures, images, maps or materials.
    fields : any fields of `Scene`. Default lights follow a `camera` that is given here.
    """
    from .model import Request
    from .sides import settle_sides
    from .staging import stage

    # Refuse a bad argument before the slow part.
    Scene().replace(**fields)
    checks.choice("up", up, (None, "y", "z"))
    angles = None if view is None else checks.finite("view", view, (2,)).tolist()
    if angles is not None and "camera" in fields:
        raise TypeError("load() takes view or camera, got both")
    if animation is not None and not isinstance(animation, str):
        animation = checks.integer("animation", animation, 0, sys.maxsize)
    if time is not None or animation is not None:
        time = fields["time"] = checks.number("time", 0 if time is None else time, -1e9, 1e9)

    if isinstance(source, str | os.PathLike):
        label, path = os.fspath(source), Path(source)
        # The command line brings a Root of its own, to learn which files were read.
        reach = root if isinstance(root, Root) else Root(path.parent, root)
        model = _read_file(path, Request(reach, fields, time=time, animation=animation))
    else:
        label, model = "the trimesh object", _read_trimesh(source)
    if model.finish is None:
        if not model.objects:
            omitted = "; ".join(sorted(model.omitted))
            raise ValueError(
                f"{label} holds no triangles, lines or points, or is truncated"
                + (omitted and f" (not drawn: {omitted})")
            )
        model.objects = settle_sides(model.objects)
    scene = stage(model, angles, up or default_up(label), fields)
    if omitted := "; ".join(sorted(model.omitted)):  # finishing may have added to it
        warnings.warn(f"{label}: not drawn: {omitted}", stacklevel=2)
    return scene


def default_up(path: str | Path) -> str:
    """STL files come from CAD and 3D printing, where z points up."""
    return "z" if Path(path).suffix.lower() == ".stl" else "y"


def _read_file(path: Path, request: Request) -> Model:
    if (reader := READERS.get(path.suffix.lower())) is None:
        raise ValueError(
            f"{path}: the suffix must be one of {', '.join(READERS)}, got {path.suffix!r}"
        )
    try:
        model: Model = importlib.import_module(f".{reader}", __name__).read(path, request)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    return model


def _read_trimesh(source: Any) -> Model:
    # Whoever holds a trimesh object has imported trimesh already.
    library = sys.modules.get("trimesh")
    if library is None or not isinstance(source, library.parent.Geometry):
        raise TypeError(
            "source must be a path, or a trimesh mesh, point cloud, path or scene, "
            f"got {checks.describe(source)}"
        )
    from . import from_trimesh

    return from_trimesh.convert(source)
