"""Ctrl-C stops long work within 0.2 s.

A timer keeps sending signals, and their handler notes when Python gets to run it. The clock is the
main thread's CPU time, so a busy machine does not fail these tests.
"""

import gc
import signal
import time
from functools import partial

import numpy as np
import pytest

import lightpass as lp
from lightpass import _core
from support.platforms import needs_posix
from support.shaders import material, one_pass

from .studio import fingerprint, pictures, studio

pytestmark = [pytest.mark.resources, needs_posix]

RNG = np.random.default_rng(0)
FRONT = lp.Camera.orthographic((0, 0, 3), size=1)


@pytest.fixture(autouse=True)
def _apart_from_other_tests():
    """Hypothesis leaves a collector callback, in which Python would discard a KeyboardInterrupt.
    And the time to collect over all that other tests have made is not the work's."""
    callbacks, gc.callbacks[:] = gc.callbacks.copy(), []
    gc.collect()
    gc.freeze()
    yield
    gc.callbacks[:] = callbacks


def longest_wait(work, patience=0.4):
    """Return the longest that a signal waited, and whether Ctrl-C then cut the work short."""
    moments, raised = [time.thread_time()], []

    def handler(*_):
        moments.append(time.thread_time())
        if moments[-1] - moments[0] > patience and not raised:
            raised.append(True)
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGALRM, handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.005, 0.005)
        work()
        was_stopped = False
    except KeyboardInterrupt:
        was_stopped = True
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        moments.append(time.thread_time())
        signal.signal(signal.SIGALRM, previous)
    assert was_stopped == bool(raised)
    return np.diff(moments).max(), was_stopped


def wall(material=None, lights=None, layers=1, **fields):
    """Layers of one object that fill the image."""
    quad = lp.shapes.quad(4)
    mesh = quad.replace(faces=np.tile(quad.faces, (layers, 1)))
    fields = {"pixel_light_count": None, "width": 1024, "height": 1024} | fields
    return lp.Scene(lp.Object(mesh, material), lights, FRONT, **fields)


def lamps(count, **options):
    return lp.point_light(
        RNG.uniform((-1, -1, 1), 2, (count, 3)), color=np.full(3, 1 / count), **options
    )


def long_formula(surface, light):
    value = lp.dot(surface.normal, light.direction)
    for _ in range(500):
        value = np.sin(value) ** 1.1
    return value


def soup(count):
    centers = RNG.random((count, 1, 3), np.float32)
    return (centers + 0.01 * np.eye(3, dtype=np.float32)).reshape(-1, 3)


def panes():
    pane = lp.Object(lp.shapes.quad(4), lp.PhongMaterial(alpha=0.01))
    return wall(lights=lamps(40)).replace(objects=[pane] * 20_000)


LONG_LOOP = "float x = i.uv.x; for (int k = 0; k < 60000 + x; k++) x = sin(x); return x;"
GLASS = lp.StandardMaterial(alpha=0.01)
LEAVES = lp.UnlitMaterial(color_map=np.zeros((4, 4, 4)), alpha_mode="cutout")
SLOW_SCENES = {
    "per-pixel lights": lambda: wall(lp.StandardMaterial(), lamps(100_000)),
    "a long formula": lambda: wall(lp.CustomMaterial(long_formula), lamps(200)),
    "a shader's loop": lambda: wall(material(one_pass(LONG_LOOP))),
    "blended objects": panes,
    "blended faces": lambda: wall(GLASS, lamps(3), 20_000, samples=8),
    "blended faces under many lights": lambda: wall(GLASS, lamps(5000), 1000),
    "cut-out faces": lambda: wall(LEAVES, None, 50_000, samples=8),
    "opaque faces": lambda: wall(None, None, 300_000, samples=8),
    "shadow maps": lambda: wall(lights=lamps(3000, shadows=True), layers=50),
    "classifying": lambda: wall(lights=lamps(50_000), pixel_light_count=4).replace(
        objects=[lp.Object(lp.shapes.quad(0.01))] * 50_000
    ),
}


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", SLOW_SCENES)
def test_a_render_stops(name, threads):
    def stops_in_time():
        wait, was_stopped = longest_wait(partial(SLOW_SCENES[name]().render, threads=threads))
        assert was_stopped
        return wait < 0.2

    expected = fingerprint(pictures(studio()))
    # A virtual machine's own pauses count as CPU time. A slow stage would be slow both times.
    assert stops_in_time() or stops_in_time()
    assert fingerprint(pictures(studio())) == expected


@pytest.mark.parametrize("threads", [1, 2])
def test_a_batch_stops(threads):
    scenes = [wall(lights=lamps(300), width=32, height=32)] * 20_000
    wait, was_stopped = longest_wait(lambda: lp.render_batch(scenes, threads=threads))
    assert was_stopped
    assert wait < 0.2


def test_a_batch_of_arrays_stops():
    cameras = lp.Camera.look_at(RNG.uniform(1, 2, (20_000, 3)))
    batch = wall(lights=lamps(300), width=32, height=32).vary(camera=cameras)
    wait, was_stopped = longest_wait(batch.render)
    assert was_stopped
    assert wait < 0.2


def importing_a_mesh():
    vertices = RNG.random((3_000_000, 3))
    faces = RNG.integers(0, len(vertices), (8_000_000, 3), np.int32)
    return lambda: lp.Mesh(vertices, faces)


def clustering_a_mesh():
    scene = lp.Scene(lp.Mesh(soup(2_000_000)), width=64, height=64)
    return lambda: [scene.render() for _ in range(6)]


def finding_creases():
    vertices = RNG.random((1_000_000, 3), np.float32).tobytes()
    faces = RNG.integers(0, 1_000_000, (2_000_000, 3), np.int32).tobytes()
    return lambda: _core.crease_normals(vertices, faces, b"")


def building_mipmaps():
    return wall(lp.UnlitMaterial(color_map=np.zeros((6000, 6000), np.uint8))).render


def filtering_an_environment():
    return wall(lp.StandardMaterial(), ambient=np.ones((1024, 2048, 3), np.float32)).render


def handing_triangles_to_embree():
    pytest.importorskip("embreex")
    scene = lp.Scene(lp.shapes.sphere(segments=600), ambient=1)
    bake = partial(lp.bake, lightmaps=False, light_probes=[(0, 2, 0)], progress=False)
    bake(lp.Scene(lp.shapes.cube()))  # so that no import is timed
    return lambda: bake(scene)


@pytest.mark.parametrize(
    "prepare",
    [
        importing_a_mesh,
        clustering_a_mesh,
        finding_creases,
        building_mipmaps,
        filtering_an_environment,
        handing_triangles_to_embree,
    ],
)
def test_no_stage_of_preparation_keeps_a_signal_waiting(prepare):
    wait, _ = longest_wait(prepare(), patience=1.5)
    assert wait < 0.2


def test_a_signal_handler_may_itself_render():
    small, slow, seen = studio(), wall(lights=lamps(600)), set()
    expected = slow.render().tobytes()

    def handler(*_):
        seen.add(small.render().tobytes())
        signal.setitimer(signal.ITIMER_REAL, 0.02)

    previous = signal.signal(signal.SIGALRM, handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.005)
        found = slow.render(threads=2).tobytes()
    finally:
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert found == expected
    assert seen == {small.render().tobytes()}
