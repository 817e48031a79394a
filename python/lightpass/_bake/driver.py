"""The stages of a bake, in order."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from tqdm import tqdm

from .. import _engine
from .._base import checks
from .._engine.threads import thread_count
from .._scene.mesh import Mesh
from .._scene.object import Object
from .._scene.probes import LightProbes, ReflectionProbe, probe_list, probe_positions
from .._scene.scene import Scene
from . import layout
from .capture import capture_probe
from .tracing import Settings, Tracer


def bake(
    scene: Scene,
    *,
    lightmaps: bool = True,
    light_probes: ArrayLike | None = None,
    reflection_probes: Iterable[ReflectionProbe] | ReflectionProbe | None = None,
    dynamic: Iterable[int | str] | int | str | None = None,
    texels_per_unit: float | None = None,
    unwrap: bool = True,
    remove_ringing: bool = False,
    reflection_size: int = 128,
    samples: int = 256,
    bounces: int = 16,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = True,
) -> Scene:
    """Return the scene with its indirect light worked out in advance.

    The light comes from `ambient`, from emissive and unlit surfaces, and from lights whose `bake`
    is "baked" (all of it) or "mixed" (only what has bounced). "realtime" lights add nothing.
    Points and lines take no part, but light probes light them.

    Lightmaps and light probes are path-traced. Reflection probes are then rasterised, from the
    static objects as they look once baked, against `ambient`. On another kind of processor Embree
    may give a ray that meets an edge to the other triangle, and xatlas may cut other charts.

    A light probe on a surface takes the light just off it, and one inside an object that of the
    nearest probe outside. As in Unity, a light's direct part in a probe is scaled by 16/17, so that
    a surface facing it gets exactly its colour.

    Parameters
    ----------
    lightmaps : give one to every lit object that is neither dynamic nor see-through.
    light_probes : (N, 3) positions. None bakes the scene's own probes again, if it has any.
    reflection_probes : `ReflectionProbe`s to capture. None likewise takes the scene's own.
    dynamic : the indices or names of objects that may move. The bake does not see them, and
        marks them `dynamic`. None takes those that are marked so already.
    texels_per_unit : the lightmaps' density. None shares about 30,000 texels among all surfaces,
        gives small objects more than their share, and adds more where a wall divides them.
        It stops at 2048 texels a side.
    unwrap : make new `uvs2`. They are kept if this is False, or if the material's maps use them.
    remove_ringing : blur each light probe until a strong light no longer shows on its far side.
        For one sun that keeps 0.58 of the linear band and 0.19 of the quadratic. A Unity project
        with Remove Ringing on had 0.574 and 0.17; no other light has been compared.
    reflection_size : pixels along a side of a captured cube face.
    samples : paths for each texel. A light probe gets 16 times as many.
    bounces : the most surfaces that light may reflect off on its way; 0 bakes only direct light.
    seed : the same seed gives the same result on any number of threads.
    progress : show a bar.
    """
    checks.instance("scene", scene, Scene)
    settings = Settings(
        samples=checks.integer("samples", samples, 32, 1 << 16),
        bounces=checks.integer("bounces", bounces, 0, 1000),
        seed=checks.integer("seed", seed, 0, 2**32 - 1),
        threads=thread_count(threads) or _engine.info()["threads"],
        adds_detail=texels_per_unit is None,
        removes_ringing=checks.flag("remove_ringing", remove_ringing),
    )
    if texels_per_unit is not None:
        texels_per_unit = checks.positive("texels_per_unit", texels_per_unit)
    reflection_size = checks.integer("reflection_size", reflection_size, 1, 1024)
    if light_probes is None and scene.light_probes is not None:
        light_probes = scene.light_probes.positions
    positions = None if light_probes is None else probe_positions("light_probes", light_probes)
    if reflection_probes is None:
        reflection_probes = scene.reflection_probes
    captures = probe_list("reflection_probes", reflection_probes)
    lightmaps, unwrap = checks.flag("lightmaps", lightmaps), checks.flag("unwrap", unwrap)

    moving = _indices(scene, dynamic)
    objects = {i: _marked(item, i in moving) for i, item in enumerate(scene.objects)}
    surfaces = scene._unlit().classify()
    solid = {
        i: item
        for i, item in objects.items()
        if i not in moving and surfaces._may_be_solid[i] and _has_triangles(item)
    }
    mapped = {
        i: item
        for i, item in solid.items()
        if lightmaps and not surfaces._blends[i] and item.material._reads_lightmap
    }
    has_paths = bool(mapped) or positions is not None
    hidden = not (checks.flag("progress", progress) and has_paths)
    with tqdm(desc="unwrapping", unit="path", unit_scale=True, disable=hidden) as bar:
        layouts = layout.lay_out(mapped, texels_per_unit, unwrap)
        lit, probes = _trace(scene._with_fixed_sun(), solid, layouts, positions, settings, bar)
        objects |= lit
        static = [item for item in objects.values() if not item.dynamic]
        still = scene.replace(objects=static, light_probes=probes, reflection_probes=())
        bar.set_description("capturing")
        captured = [capture_probe(still, probe, reflection_size, threads) for probe in captures]
        bar.set_description("baked")
    return scene.replace(objects=objects.values(), light_probes=probes, reflection_probes=captured)


def _trace(
    scene: Scene,
    solid: dict[int, Object],
    layouts: dict[int, layout.Layout],
    positions: NDArray[np.float64] | None,
    settings: Settings,
    bar: Any,
) -> tuple[dict[int, Object], LightProbes | None]:
    """Return the objects that have a layout with their lightmaps, and the light probes."""
    if not layouts and positions is None:
        return {}, None
    sizes = [size for _, size in layouts.values()]
    bar.reset(settings.path_count(sizes, 0 if positions is None else len(positions)))
    bar.set_description("tracing")
    solid = solid | {
        i: solid[i].replace(mesh=mesh, lightmap=None) for i, (mesh, _) in layouts.items()
    }
    lit = {}
    with Tracer(scene.replace(objects=solid.values()), settings, bar) as tracer:
        for place, (index, item) in enumerate(solid.items()):
            if index in layouts:
                image = tracer.lightmap(place, layouts[index].size, layout.label(index, item))
                lit[index] = item.replace(lightmap=image)
        return lit, None if positions is None else tracer.light_probes(positions)


def _has_triangles(item: Object) -> bool:
    return isinstance(item.mesh, Mesh) and len(item.mesh.faces) > 0


def _marked(item: Object, dynamic: bool) -> Object:
    """Whatever may move loses its lightmap."""
    if dynamic:
        return item.replace(dynamic=True, lightmap=None)
    return item.replace(dynamic=False) if item.dynamic else item


def _indices(scene: Scene, dynamic: Any) -> set[int]:
    if dynamic is None:
        return {index for index, item in enumerate(scene.objects) if item.dynamic}
    names: dict[str, list[int]] = {}
    for index, item in enumerate(scene.objects):
        names.setdefault(item.name, []).append(index)
    indices = set()
    for key in dynamic if np.iterable(dynamic) and not isinstance(dynamic, str) else [dynamic]:
        if not isinstance(key, str):
            indices.add(checks.index("each index in dynamic", key, len(scene.objects)))
        elif key in names:
            indices.update(names[key])
        else:
            raise ValueError(f"dynamic names {key!r}, but no object has that name")
    return indices
