"""The rows of the comparison: what is drawn, and the multiple of llvmpipe's speed to reach."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import lightpass as lp
from benchmarks import scenes


@dataclass
class Still:
    """One frame of a scene that has been drawn before."""

    scene: lp.Scene
    own_scene: lp.Scene | None = None  # what lightpass draws, if it gets the picture another way
    as_written: bool = False  # OpenGL draws a pass for each light, with no branch to skip one


@dataclass
class Strokes:
    """One frame of unlit points or lines, which have been drawn before."""

    scene: lp.Scene


@dataclass
class Deforming:
    """One frame from new vertices and normals, which come in turn from `poses`."""

    scene: lp.Scene
    poses: list[lp.Mesh]


@dataclass
class Loop:
    """A frame for each of `values`, which replace one field of the scene."""

    scene: lp.Scene
    field: str
    values: list


@dataclass
class Row:
    name: str
    group: str
    target: float
    job: Callable[
        [bool], Still | Strokes | Deforming | Loop
    ]  # takes whether the run is a quick one
    needs_assets: bool = False


def still(name, group, target, scene, **options):
    """Return a row for a function that makes a scene."""
    return Row(name, group, target, lambda quick: Still(scene()), **options)


def _core_rows(build, target, model_file, triangle_count=0):
    def model():
        return scenes.model(Path(os.environ["LIGHTPASS_ASSETS"], model_file), triangle_count)

    synthetic = {
        "gamma": lambda: build().replace(color_space="gamma"),
        "varied1": lambda: scenes.varied(build(), 1),
        "varied2": lambda: scenes.varied(build(), 2),
    }
    if build is not scenes.thumbnail:
        synthetic["4k"] = lambda: build().replace(width=3840, height=2160)
    real = {"model": lambda: build(model()), "shuffled": lambda: build(scenes.shuffled(model()))}
    yield still(build.__name__, "core", target, build)
    for name, scene in (synthetic | real).items():
        yield still(
            f"{build.__name__}/{name}", "variations", target, scene, needs_assets=name in real
        )


def _deforming(triangle_count, size):
    poses = [scenes.blob(triangle_count, phase) for phase in (0, 1, 2)]
    return Deforming(scenes.dense(poses[0]).replace(width=size, height=size), poses)


def _custom_row(build):
    def job(quick):
        return Still(build(), scenes.with_custom_phong(build()))

    return Row(f"custom/{build.__name__}", "custom", 1, job)


def _shader_row(build, target):
    """The two-pass shader of the blog post, against the same passes in GLSL."""

    def job(quick):
        path = Path(os.environ["LIGHTPASS_ASSETS"], "unity/LambertPhoneSimple.shader")
        shader = lp.ShaderMaterial(path, _Shininess=32, _AmbientColor="#000000")
        phong = lp.PhongMaterial(shininess=32, ambient_per_pass=True, only_pixel_lights=True)
        scene = build().replace(ambient=0)  # OpenGL would round it to 8 bits again in every pass
        theirs, ours = (
            scene.replace(objects=[it.replace(material=material) for it in scene.objects])
            for material in (phong, shader)
        )
        return Still(theirs, ours, as_written=True)

    return Row(f"shader/{build.__name__}", "shader", target, job, needs_assets=True)


def _relighting(quick):
    scene, rng = scenes.turntable(), np.random.default_rng(0)
    return Loop(scene, "lights", [scenes.moved_lights(scene, rng) for _ in _angles(quick)])


def _views(quick):
    scene = scenes.turntable()
    return Loop(scene, "camera", [scenes.orbited(scene, angle) for angle in _angles(quick)])


def _angles(quick):
    return np.linspace(0, 360, 100 if quick else 1000, endpoint=False)


_SPOT = "meshes/spot/spot_triangulated.obj"
ROWS = {
    row.name: row
    for row in (
        *_core_rows(scenes.thumbnail, 4, _SPOT),
        *_core_rows(scenes.teaching, 3, _SPOT),
        *_core_rows(scenes.field, 5, _SPOT),
        *_core_rows(scenes.lamps, 12, _SPOT),
        *_core_rows(scenes.dense, 6, "meshes/koala.obj", 1_000_000),
        Row("deforming/4k", "deforming", 3, lambda quick: _deforming(4_000, 128)),
        Row("deforming/4k-512px", "deforming", 3, lambda quick: _deforming(4_000, 512)),
        Row("deforming/1M", "deforming", 3, lambda quick: _deforming(1_000_000, 1024)),
        still("textured", "features", 3, scenes.textured),
        still("image-lit", "features", 3, scenes.image_lit),
        still("shadows", "features", 3, scenes.shadows),
        still("shadows/soft", "features", 3, lambda: scenes.shadows("soft")),
        still("msaa", "features", 3, scenes.multisampled),
        still("transparency", "features", 3, scenes.transparency),
        Row("points/1M", "strokes", 3, lambda quick: Strokes(scenes.point_cloud())),
        Row("lines/1M", "strokes", 3, lambda quick: Strokes(scenes.streamlines())),
        *map(_custom_row, (scenes.teaching, scenes.field, scenes.lamps)),
        *map(_shader_row, (scenes.teaching, scenes.field, scenes.lamps), (2.5, 6, 5), strict=True),
        Row("relighting", "sweeps", 15, _relighting),
        Row("views", "sweeps", 6, _views),
    )
}
