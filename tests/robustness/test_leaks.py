"""Memory, threads and reference counts stay flat."""

import contextlib
import gc
import sys

import numpy as np
import psutil
import pytest

import lightpass as lp
from lightpass import _core

from .processes import run_alone
from .studio import WAYS, baked, call, pictures, studio

pytestmark = pytest.mark.resources


def check_flat(step, count, watched=()):
    """Over 100,000 steps, the smallest block that malloc can lose would come to 3 MB."""

    def usage(steps):
        for index in range(steps):
            step(index)
        gc.collect()
        sys._clear_internal_caches()
        process = psutil.Process()
        references = sum(map(sys.getrefcount, watched))
        return np.array(
            [process.memory_info().rss, sys.getallocatedblocks(), references, process.num_threads()]
        )

    before = usage(count // 4)
    memory, blocks, references, threads = usage(count) - before
    assert memory < 1 << 20, memory
    assert blocks < 50, blocks
    assert (references, threads) == (0, 0), (references, threads)


def draw_frames():
    scene = studio(samples=1).replace(width=8, height=6)
    scene = scene.replace(objects=scene.objects[:3], lights=scene.lights[::3])
    packed = scene._packed()
    watched = [scene, *vars(scene).values(), *packed]
    watched = [value for value in watched if not isinstance(value, int | str | None)]
    check_flat(lambda index: scene.render(threads=1 + index % 3), 100_000, watched)


def make_and_drop_scenes():
    check_flat(lambda _: pictures(studio()), 1000)


def be_refused():
    vertices, faces, scene = np.eye(3), np.array([[0, 1, 3]]), studio()
    mistakes = [
        lambda: lp.Mesh(vertices, faces),
        lambda: lp.Mesh(vertices * np.nan),
        lambda: lp.Mesh(vertices, faces + 0.5),
        lambda: lp.point_light(falloff="cubic"),
        lambda: scene.render(cookies=()),
        lambda: _core.material((("model", 99),)),
        lambda: _core.objects(((),), (None,)),
    ]

    def step(index):
        with contextlib.suppress(TypeError, ValueError):
            mistakes[index % len(mistakes)]()
            raise AssertionError(index)

    check_flat(step, 70_000, [vertices, faces])


def run_out_of_memory():
    def step(index):
        _core.fail_allocation(index % 125)
        with contextlib.suppress(MemoryError):
            WAYS[index % len(WAYS)](studio(), call, 2)
        _core.fail_allocation(-1)

    check_flat(step, 1000)


def bake_again_and_again():
    check_flat(lambda _: baked(), 100)


@pytest.mark.parametrize("loop", [draw_frames, make_and_drop_scenes, be_refused, run_out_of_memory])
def test_nothing_grows(loop):
    run_alone(loop)


@pytest.mark.usefixtures("bake_extra")
def test_nothing_grows_in_a_bake():
    run_alone(bake_again_and_again)
