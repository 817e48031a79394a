"""Measure lightpass against its absolute limits of time and memory.

Each check runs in a fresh process. The exit status is 1 if a figure is past its limit.
"""

import argparse
import itertools
import os
import subprocess
import sys
import time
import tracemalloc
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

import lightpass as lp
from benchmarks import memory, scenes, timing
from benchmarks.worker import in_fresh_process
from reference import environments

_TIMED_IMPORT = """
import time, numpy
start = time.perf_counter()
import lightpass
print(time.perf_counter() - start)
"""


@dataclass
class Figure:
    label: str
    value: float
    unit: str
    limit: float
    is_floor: bool = False

    @property
    def holds(self):
        return self.value >= self.limit if self.is_floor else self.value < self.limit

    def __str__(self):
        limit = f"{'at least' if self.is_floor else 'under'} {self.limit:g}"
        verdict = "ok" if self.holds else "MISSED"
        return f"{self.label:<62}{self.value:10.2f} {self.unit:<6}{limit:<15}{verdict}"


def tiny_frame():
    def relight(scene, lights):
        scene.replace(lights=next(lights)).render()

    for name, mesh in (("a cube", lp.shapes.cube()), ("4k triangles", None)):
        scene, rng = scenes.teaching(mesh).replace(width=32, height=32), np.random.default_rng(0)
        lights = itertools.cycle([scenes.moved_lights(scene, rng) for _ in range(100)])
        (seconds,) = timing.medians_in_turn([partial(relight, scene, lights)], 0.5)
        yield Figure(f"replace and render at 32x32, {name}", 1e6 * seconds, "us", 50)


def import_time():
    runs = [float(subprocess.check_output([sys.executable, "-c", _TIMED_IMPORT])) for _ in range(7)]
    yield Figure("import, beyond NumPy's", 1000 * np.median(runs), "ms", 50)


def crowd():
    (seconds,) = timing.medians_in_turn([scenes.crowd().render], 1)
    yield Figure("10,000 objects under 1,000 lights", 1000 * seconds, "ms", 100)
    few, many = (memory.measured(_crowd_memory, count) for count in (1_000, 4_000))
    label = f"  {few / 1e6:.0f} MB; with 4,000 lights, each new object-light pair"
    yield Figure(label, 8 * (many - few) / (10_000 * 3_000), "bits", 1)


def _crowd_memory(light_count):
    return memory.peak_growth(scenes.crowd(10_000, light_count).render)


def demotion():
    scene, counts = scenes.lamps(), (None, 4, 2, 0)
    draws = [scene.replace(pixel_light_count=count).render for count in counts]
    times = dict(zip(counts, 1000 * timing.medians_in_turn(draws, 0.5), strict=True))
    for more, fewer in itertools.pairwise(counts):
        label = f"lamps, pixel_light_count {more} to {fewer}: from {times[more]:.2f} ms"
        yield Figure(label, times[fewer], "ms", round(times[more], 2))


def custom():
    """Lambert and Phong as a CustomMaterial, against the same as a PhongMaterial."""
    for build in (scenes.thumbnail, scenes.teaching, scenes.field, scenes.lamps):
        for name, scene in ((build.__name__, build()), ("  varied", scenes.varied(build(), 3))):
            draws = [scenes.with_custom_phong(scene).render, scene.render]
            traced, built_in = 1000 * timing.medians_in_turn(draws, 0.5)
            label = f"{name}, custom against built-in: {traced:.2f} and {built_in:.2f} ms"
            yield Figure(label, traced / built_in, "x", 2)


def triangles():
    draws = [scenes.dense(scenes.blob(count)).render for count in (1_000_000, 10_000_000)]
    few, many = 1000 * timing.medians_in_turn(draws, 1)
    del draws
    yield Figure(f"10M triangles against 1M: {many:.1f} and {few:.1f} ms", many / few, "x", 12)
    label = "  memory a triangle, the mesh's copy of its inputs included"
    yield Figure(label, memory.measured(_bytes_per_triangle), "bytes", 100)


def _bytes_per_triangle():
    inputs = scenes.blob(10_000_000)

    def draw_from_arrays():
        scene = scenes.dense(lp.Mesh(inputs.vertices, inputs.faces, inputs.normals))
        for _ in range(timing.WARM_UP_FRAMES):
            scene.render()

    return memory.peak_growth(draw_from_arrays) / len(inputs.faces)


def light_layers():
    scene, rng = scenes.crowd(100, 1).replace(width=16, height=16), np.random.default_rng(0)
    lights = (lp.point_light(rng.uniform(-5, 5, (count, 3))) for count in (100, 1000))
    draws = [partial(scene.replace(lights=some).capture, "lights") for some in lights]
    few, many = 1000 * timing.medians_in_turn(draws, 0.5)
    label = f'capture("lights"), 1,000 against 100: {many:.1f} and {few:.1f} ms'
    yield Figure(label, many / few, "x", 12)


def steady_frame():
    for build in (scenes.field, scenes.dense, scenes.shadows, scenes.transparency):
        allocated = memory.measured(_allocated_by_a_frame, build)
        yield Figure(f"allocated by a steady frame of {build.__name__}", allocated, "bytes", 4096)


def _allocated_by_a_frame(build):
    """Count the core's pages and Python's objects, when the output is the caller's."""
    scene = build()
    draw = partial(scene.render, out=scene.render())
    for _ in range(4 * timing.WARM_UP_FRAMES):
        draw()
    in_pages = np.median([memory.newly_touched(draw) for _ in range(9)])
    tracemalloc.start()
    draw()
    return in_pages + tracemalloc.get_traced_memory()[1]


def threads():
    """The limit is 10x on 16 cores, and in proportion on fewer."""
    cores = min(lp.info()["threads"], 16)
    for build in (scenes.teaching, scenes.field, scenes.lamps, scenes.dense):
        scene = build()
        draws = [partial(scene.render, threads=count) for count in (1, cores)]
        one, many = 1000 * timing.medians_in_turn(draws, 0.5)
        label = f"{build.__name__}, 1 thread against {cores}: {one:.2f} and {many:.2f} ms"
        yield Figure(label, one / many, "x", 10 * cores / 16, is_floor=True)


def environment():
    image = environments.cloudy_sky(1024).astype(np.float32)
    scene = scenes.image_lit().replace(width=8, height=8, background=0)
    (seconds,) = timing.medians_in_turn([lambda: scene.render(ambient=image)], 1)
    yield Figure("a 1k environment's SH and prefilter", 1000 * seconds, "ms", 300)
    small = environments.cloudy_sky(32).astype(np.float32)
    (seconds,) = timing.medians_in_turn([lambda: scene.render(ambient=small)], 1)
    yield Figure("a 16x32 environment's SH and prefilter", 1000 * seconds, "ms", 5)


def probe_grid():
    def seconds_each(side):
        grid = np.indices((side,) * 3).reshape(3, -1).T
        sh = np.zeros((len(grid), 9, 3))
        (seconds,) = timing.medians_in_turn([lambda: lp.LightProbes(grid, sh).at((0, 0, 0))], 1)
        return seconds / len(grid)

    small, large = seconds_each(16), seconds_each(46)
    yield Figure("a light probe in a grid of 46 a side, against 16", large / small, "x", 1.5)


def piled_points():
    def seconds_each(count):
        points = lp.Points(np.random.default_rng(0).uniform(-0.01, 0.01, (count, 3)))
        mist = lp.Object(points, lp.UnlitMaterial(alpha=0.01))
        scene = lp.Scene(mist, camera=lp.Camera.look_at((0.1, 0.1, 1)), width=256, height=256)
        return timing.medians_in_turn([scene.render], 1)[0] / count

    small, large = seconds_each(100_000), seconds_each(1_000_000)
    yield Figure("a blended point in a pile of a million, against 100k", large / small, "x", 1.5)


def baking():
    """This one needs the assets."""
    if "LIGHTPASS_ASSETS" in os.environ:
        scene = lp.load(Path(os.environ["LIGHTPASS_ASSETS"], "cornell/CornellBox-Original.obj"))
        start = time.perf_counter()
        lp.bake(scene.replace(lights=None, ambient=0), progress=False)
        yield Figure("baking the Cornell box", time.perf_counter() - start, "s", 10)


CHECKS = {
    check.__name__: check
    for check in (
        tiny_frame,
        import_time,
        crowd,
        demotion,
        custom,
        triangles,
        light_layers,
        steady_frame,
        threads,
        environment,
        probe_grid,
        piled_points,
        baking,
    )
}


def figures_of(name):
    return list(CHECKS[name]())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", help=f"any of {', '.join(CHECKS)} (default: all)")
    names = parser.parse_args().checks or CHECKS
    if unknown := set(names) - CHECKS.keys():
        parser.error(f"no check is named {min(unknown)!r}")
    figures = []
    for name in names:
        for figure in in_fresh_process({}, figures_of, name):
            print(figure, flush=True)
            figures.append(figure)
    return int(not all(figure.holds for figure in figures))


if __name__ == "__main__":
    sys.exit(main())
