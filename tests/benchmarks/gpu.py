"""lightpass on a GPU, beside OpenGL on the same card and lightpass on the CPU. It needs torch.

python tests/benchmarks/gpu.py [--seconds S] [--no-opengl] [ROW ...]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

import lightpass as lp
from benchmarks import scenes, timing
from benchmarks.rows import ROWS, Still, Strokes
from support.shader_stage import SHADERS


def gamma(scene):
    return scene.replace(color_space="gamma")


def views(scene, count):
    """Return a function that makes a batch of views around a scene, so that its cost is timed."""
    center, turn = scene.bounds.mean(axis=0), np.linspace(0, 360, count, endpoint=False)
    turns = lp.transform(rotation=np.outer(turn, (0, 1, 0)))[:, :3, :3]
    eyes = center + turns @ (scene.camera.position - center)
    return lambda: scene.vary(camera=lp.Camera.look_at(eyes, center))


def still(scene):
    return lambda: scene


def row_scene(name):
    job = ROWS[name].job(False)
    return still(job.own_scene or job.scene)


def instances(count=20_000):
    places = np.random.default_rng(0).uniform((-5, 0, -5), (5, 2, 2), (count, 3))
    boxes = lp.instances(lp.shapes.cube(0.05), lp.PhongMaterial(), lp.transform(places))
    return still(scenes.teaching().replace(objects=boxes))


def wearing(shader):
    """The teaching scene, with one of the tests' shaders on its ball."""
    scene, material = scenes.teaching(), lp.ShaderMaterial(SHADERS / f"{shader}.shader")
    ball, floor = scene.objects
    return still(scene.replace(objects=[ball.replace(material=material), floor]))


def deforming(count=1024):
    scene = scenes.dense(scenes.blob(4_000)).replace(width=128, height=128)
    shapes = (
        scene.objects[0].mesh.vertices * np.linspace(0.8, 1.1, count, dtype="f4")[:, None, None]
    )
    return lambda: scene.vary(vertices={0: shapes})


# Name: (what makes the maker of a scene or batch, target on the GPU, target into NumPy).
GPU_ROWS = {
    "views/4k": (lambda: views(gamma(scenes.thumbnail()), 4096), 6, 12),
    "views/100k": (lambda: views(gamma(scenes.turntable()), 1024), 8, 14),
    "teaching": (lambda: still(gamma(scenes.teaching())), 0.2, 0.45),
    "field": (lambda: still(gamma(scenes.field())), 0.3, 0.6),
    "lamps": (lambda: still(gamma(scenes.lamps())), 0.4, 0.7),
    "dense": (lambda: still(gamma(scenes.dense())), 0.2, 0.45),
    **{
        name: (lambda name=name: row_scene(name), None, None)
        for name in (
            *("textured", "image-lit", "shadows", "shadows/soft", "msaa", "thumbnail"),
            *("teaching/varied2", "field/4k", "field/model", "dense/model", "dense/shuffled"),
            *("transparency", "points/1M", "lines/1M"),
        )
    },
    **{
        f"{kind}/{name}": (lambda row=f"{kind}/{name}": row_scene(row), None, None)
        for kind in ("shader", "custom")
        for name in ("teaching", "field", "lamps")
    },
    "teaching/srgb": (lambda: row_scene("teaching"), None, None),
    "transparency/msaa": (lambda: still(scenes.transparency().replace(samples=4)), None, None),
    "views/glass": (
        lambda: views(scenes.transparency().replace(width=128, height=128), 1024),
        None,
        None,
    ),
    "staged/outline": (lambda: wearing("Outline"), None, None),
    "staged/blend": (lambda: wearing("State"), None, None),
    "staged/grab": (lambda: wearing("Glass"), None, None),
    "crowd": (lambda: still(scenes.crowd()), None, None),
    "instances": (instances, None, None),
    "deforming": (deforming, None, None),
}
_WITHOUT_OPENGL = ("crowd", "instances", "deforming", "views/glass", "staged")
FIRST_FRAMES = {
    "teaching": scenes.teaching,
    "every_feature": scenes.every_feature,
    "shader/teaching": lambda: row_scene("shader/teaching")(),
    "custom/teaching": lambda: row_scene("custom/teaching")(),
}
_FIRST_FRAME = """
import sys, time
sys.path.insert(0, {tests!r})
from benchmarks import gpu
scene = gpu.FIRST_FRAMES[{scene!r}]()
scene.render()
start = time.perf_counter()
scene.render(device="cuda")
print(time.perf_counter() - start)
"""


def median_ms(call, seconds):
    for _ in range(timing.WARM_UP_FRAMES):
        call()
    return 1000 * statistics.median(timing.samples(call, seconds))


def time_lightpass(make, seconds):
    import torch

    expected = make().render()
    out = torch.empty(expected.shape, dtype=torch.uint8, device="cuda")
    assert np.array_equal(make().render(device="cuda"), expected)
    assert np.array_equal(make().render(device="cuda", out=out).cpu(), expected)
    calls = {"device": "cuda", "out": out}, {"device": "cuda"}, {"out": expected}
    return [
        median_ms(lambda options=options: make().render(**options), seconds) for options in calls
    ]


def time_opengl(opengl, name, source, seconds):
    """Return its time into NumPy, and the share of pixels within 3 levels of ours."""
    from benchmarks.gl_views import Atlas

    if isinstance(source, lp.Batch):
        draw = Atlas(opengl.context, source).read
    elif name.startswith(("shader/", "custom/")):  # OpenGL has a scene of its own
        draw, _ = opengl.prepare(ROWS[name].job(False))
    else:
        job = Still if isinstance(source.objects[0].mesh, lp.Mesh) else Strokes
        draw, _ = opengl.prepare(job(source))
    ours = source.render()
    gaps = abs(draw()[..., :3].reshape(ours.shape).astype(np.int16) - ours).max(axis=-1)
    return median_ms(draw, seconds), (gaps <= 3).mean()


def first_frames(scene):
    """Return the seconds that a new process takes with an empty cache, and then with a full one."""
    code = _FIRST_FRAME.format(tests=str(Path(__file__).parents[1]), scene=scene)
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"LIGHTPASS_CACHE": cache, "CUDA_CACHE_DISABLE": "1"}
        command = [sys.executable, "-c", code]
        return [float(subprocess.check_output(command, env=environment)) for _ in range(2)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=[*GPU_ROWS, "first"], metavar="ROW")
    parser.add_argument("--seconds", type=float, default=0.3, help="for each timing")
    parser.add_argument("--no-opengl", action="store_true")
    options = parser.parse_args()
    opengl = None
    if not options.no_opengl:
        from benchmarks.contenders import OpenGL

        opengl = OpenGL(use_gpu=True)
        print(opengl.description)
    print("ms a call          on GPU (target)  NumPy (target)      CPU   OpenGL  ratio  agree")
    for name in (name for name in options.rows if name != "first"):
        build, *targets = GPU_ROWS[name]
        make = build()
        *times, cpu = time_lightpass(make, options.seconds)
        cells = [
            f"{t:8.3f} {f'({goal})' if goal else '':7}"
            for t, goal in zip(times, targets, strict=True)
        ]
        line = f"{name:17}{''.join(cells)}{cpu:8.2f}"
        if opengl and not name.startswith(_WITHOUT_OPENGL):
            peer, agreement = time_opengl(opengl, name, make(), options.seconds)
            line += f" {peer:8.2f} {peer / times[1]:5.1f}x {agreement:6.1%}"
        print(line, flush=True)
    if "first" in options.rows:
        for name in FIRST_FRAMES:
            print("First frame, {}: {:.2f} s, cached {:.2f} s".format(name, *first_frames(name)))


if __name__ == "__main__":
    main()
