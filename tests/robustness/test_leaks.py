"""Memory, threads and reference counts stay flat."""

import contextlib
import gc
import sys

import numpy as np
import psutil
import pytest

import lightpass as lp
from lightpass import _core
from support.processes import run_alone

from .studio import WAYS, baked, call_compiled, pictures, studio

pytestmark = pytest.mark.resources


def check_flat(step, count, watched=()):
    """malloc and Python count exactly what they have handed out, so few steps show a leak.

    Resident memory is for the libraries that have allocators of their own.
    """

    def usage(steps):
        for index in range(steps):
            step(index)
        gc.collect()
        sys._clear_internal_caches()
        process, heap = psutil.Process(), psutil.heap_info()
        memory = heap.heap_used + heap.mmap_used, process.memory_info().rss
        references = sum(map(sys.getrefcount, watched))
        return np.array([*memory, sys.getallocatedblocks(), references, process.num_threads()])

    # A table or a worker's scratch may still grow once. A leak grows in the longer run too.
    before = usage(count // 3)
    for steps in (count, 2 * count):
        after = usage(steps)
        heap, resident, objects, references, threads = after - before
        assert (references, threads) == (0, 0), (references, threads)
        if heap < 32 << 10 and resident < 1 << 20 and objects < 25:
            return
        before = after
    raise AssertionError(f"{heap} bytes, {resident} resident bytes and {objects} objects more")


def draw_frames():
    scene = studio(samples=1).replace(width=8, height=6)
    scene = scene.replace(objects=scene.objects[:3], lights=scene.lights[::3])
    packed = scene._packed()
    watched = [scene, *vars(scene).values(), *packed]
    watched = [value for value in watched if not isinstance(value, int | str | None)]
    check_flat(lambda index: scene.render(threads=1 + index % 3), 4000, watched)


def make_and_drop_scenes():
    check_flat(lambda _: pictures(studio()), 60)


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

    check_flat(step, 2800, [vertices, faces])


def run_out_of_memory():
    def step(index):
        _core.fail_allocation(index % 125)
        with contextlib.suppress(MemoryError):
            WAYS[index % len(WAYS)](studio(call_compiled), call_compiled, 2)
        _core.fail_allocation(-1)

    check_flat(step, 125 * len(WAYS))  # each of these allocations fails once in each way


def bake_again_and_again():
    check_flat(lambda _: baked(), 100)


@pytest.mark.parametrize("loop", [draw_frames, make_and_drop_scenes, be_refused, run_out_of_memory])
def test_nothing_grows(loop):
    run_alone(loop)


@pytest.mark.usefixtures("bake_extra")
def test_nothing_grows_in_a_bake():
    run_alone(bake_again_and_again)
