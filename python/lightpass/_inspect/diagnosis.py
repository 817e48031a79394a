"""Find out why a frame is empty, by lifting one restriction at a time and rendering again."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._base.algebra import area_vectors, dot
from .._scene.materials import UnlitMaterial
from .._scene.mesh import Mesh
from .._scene.twins import have_twins
from .classification import REASONS

if TYPE_CHECKING:
    from .._scene.frame import Frame
    from .._scene.scene import Scene

# The buffers that `why_empty` reads.
BUFFERS = ("color", "alpha")


def diagnose(scene: Scene, changes: dict[str, Any]) -> str | None:
    """Do what `Scene.why_empty` does."""
    return why_empty(scene.capture(*BUFFERS, **changes))


def why_empty(frame: Frame) -> str | None:
    """Return the cause if the frame shows no surface, or only black ones; otherwise None."""
    scene, color, alpha = frame.scene, frame["color"], frame["alpha"]
    if not alpha.any():
        if not np.array_equal(color, scene.render(objects=(), camera=scene.active_camera)):
            return None  # an additive surface shows, though it covers nothing
        return _why_nothing_is_drawn(scene._unlit().replace(camera=scene.active_camera))
    # The best covered pixels have the least of the background in them.
    surfaces = alpha == alpha.max()
    if not (color[..., 0] | color[..., 1] | color[..., 2])[surfaces].any():
        return _why_black(scene, surfaces, stands_out=bool(color.any()))
    if (color.ravel()[3:] != color.ravel()[:-3]).any():
        return None
    if scene.fog is not None and not np.array_equal(color, scene.render(fog=None)):
        return "The fog hides every surface."
    if np.array_equal(color, scene.render(objects=())):
        return "Every surface has the colour of the background."
    return None


def _why_nothing_is_drawn(scene: Scene) -> str:
    if not any(len(item.mesh.faces) for item in scene.objects):
        return "The scene has no triangles, lines or points."

    camera = scene.active_camera
    scene = scene.replace(camera=camera.replace(near=min(camera.near, 0), far=np.inf))
    frame = scene.capture("alpha", "depth")
    if frame["alpha"].any():
        depths = frame["depth"][np.isfinite(frame["depth"])]
        span = f" at depths {depths.min():.4g} to {depths.max():.4g}," if depths.size else ""
        return (
            f"The surfaces in view lie{span} outside the camera's near and far distances, "
            f"{camera.near:.4g} and {camera.far:.4g}."
        )

    def shows_if_opaque(shows_backs: bool) -> bool:
        paints = {sides: UnlitMaterial(double_sided=sides) for sides in (False, True)}
        objects = [
            item.replace(material=paints[shows_backs or item.material.double_sided])
            for item in scene.objects
        ]
        return bool(scene.capture("alpha", objects=objects)["alpha"].any())

    if (reason := _why_out_of_view(scene)) is not None:
        return reason
    if shows_if_opaque(shows_backs=False):
        if any(item.material._has_own_coverage for item in scene.objects):
            return "Every surface in view adds nothing, or is culled or discarded by its material."
        return "Every surface in view is fully transparent, or cut out by its alpha."
    if shows_if_opaque(shows_backs=True):
        return (
            "Only back faces are in view. Front faces are counter-clockwise: reverse them with "
            "faces[:, ::-1], move the camera outside, or set double_sided=True."
        )
    return (
        "Nothing covers a pixel's centre: the surfaces are too small, seen edge-on, "
        "or just outside the view."
    )


def _why_out_of_view(scene: Scene) -> str | None:
    camera = scene.active_camera
    depths = camera.project(scene.objects.corners, scene.width, scene.height)[..., 2]
    if (depths <= 0).all():
        return (
            "Everything is behind the camera. Turn it round or, if its pose is OpenCV's, "
            "use Camera.from_opencv."
        )
    if scene.classify().in_view.any():
        return None
    center = scene.bounds.mean(axis=0)
    where = ", ".join(f"{coordinate:.4g}" for coordinate in center)
    return f"Everything is outside the view. The objects are centred on ({where})."


def _why_black(scene: Scene, surfaces: NDArray[np.bool_], stands_out: bool) -> str | None:
    frame = scene.capture("color", "albedo", "object_id", dtype=np.float32, fog=None)
    if scene.exposure == 0:
        return "The exposure is 0."
    if frame["color"][surfaces].any():
        if scene.fog is not None and scene.render(fog=None)[surfaces].any():
            return "The fog hides every surface."
        return f"The light is too dim for 8 bits: at most {frame['color'][surfaces].max():.2g}."

    ids = frame["object_id"][surfaces]
    # Surfaces less than half opaque have neither ids nor albedo.
    shown = np.unique(ids[ids >= 0]) if ids.max() >= 0 else np.arange(len(scene.objects))
    unlit = all(scene.objects[index]._is_unlit for index in shown)
    if unlit or (ids.max() >= 0 and not frame["albedo"].any()):
        return None if stands_out else "Every surface is black, and so is the background."
    if not len(scene.lights):
        return "No light reaches the surfaces: the scene has no lights and no ambient."
    for index in shown:
        mesh = scene.objects[index].mesh
        if isinstance(mesh, Mesh) and (fault := _fault_of_normals(mesh)) is not None:
            return f"No light reaches the surfaces: the normals of object {index} {fault}."
    tiers = scene.classify()
    if not tiers.weights[shown].any():
        causes = "; ".join(REASONS[code] for code in np.unique(tiers._reason_codes[shown]))
        return f"No light reaches the surfaces: {causes}."
    return (
        "No light reaches the surfaces: they face away from the lights, or lie in shadow or out "
        "of range. A light's direction is the way that it travels."
    )


def _fault_of_normals(mesh: Mesh) -> str | None:
    """Say what is wrong, if on much of the mesh the normals do not point out of the front."""
    areas = area_vectors(mesh.vertices, mesh.faces)
    sizes = np.sqrt(dot(areas, areas))
    if sizes[dot(areas, mesh.normals[mesh.faces].sum(axis=1)) < 0].sum() <= sizes.sum() / 3:
        return None
    if sizes[have_twins(mesh.vertices, mesh.faces)].sum() > sizes.sum() / 2:
        return (
            "serve faces that come twice, back to back, and so oppose half of them. "
            "Keep only the faces that agree with them, and set double_sided=True"
        )
    return (
        "oppose the winding of its faces, which must be counter-clockwise from the front. "
        "Reverse the faces with faces[:, ::-1], or negate the normals"
    )
