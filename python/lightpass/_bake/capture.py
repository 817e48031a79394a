"""Reflection probes, drawn by the rasteriser."""

from .. import sh
from .._images.color import Color
from .._scene.cube_maps import capture_cube, face_directions
from .._scene.environment import Environment, ambient_sh
from .._scene.probes import ReflectionProbe
from .._scene.scene import Scene


def capture_probe(
    scene: Scene, probe: ReflectionProbe, size: int, threads: int | None
) -> ReflectionProbe:
    """Return the probe with what `scene` looks like from its position."""
    view = scene.replace(samples=4, fog=None, background=_sky(scene))
    near = float((probe.box[1] - probe.box[0]).min()) / 10_000
    return probe.replace(
        environment=capture_cube(view, probe.position, size, near, threads=threads)
    )


def _sky(scene: Scene) -> Color | Environment:
    """Return what a mirror shows where there is no object: the same as without a probe."""
    if scene.reflections is not None:
        return scene.reflections
    if isinstance(scene.ambient, Color | Environment):
        return scene.ambient
    coefficients = ambient_sh(scene.ambient, scene.color_space == "gamma")
    return Environment(sh.evaluate(coefficients, face_directions(32)))
