"""Each of the core's allocations fails in turn."""

import contextlib

import numpy as np
import pytest

import lightpass as lp
from lightpass import _core
from support.allocations import fail_each_allocation
from support.processes import run_alone

from .studio import WAYS, call_compiled, mirrored, studio


def fail_first_draw():
    """Later draws reuse some memory, so only a new process makes these allocations."""
    scene = lp.Scene(background=1.0, width=2, height=2)
    for successes in np.repeat(range(40), 3):
        _core.fail_allocation(successes)
        with contextlib.suppress(MemoryError):
            assert (scene.render() == 255).all()
    _core.fail_allocation(-1)
    assert (scene.render() == 255).all()


@pytest.mark.resources
def test_the_first_draw_of_a_process():
    run_alone(fail_first_draw)


def test_making_a_scene():
    assert fail_each_allocation(lambda: lambda: [studio(call_compiled).render()]) > 20


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("way", WAYS)
def test_drawing_a_new_scene(way, threads):
    def prepare():
        scene = studio(call_compiled).replace(width=70, height=70)
        return lambda: way(scene, call_compiled, threads)

    assert fail_each_allocation(prepare) > 20


def test_clustering_a_mesh():
    def prepare():
        scene = lp.Scene(lp.shapes.sphere(segments=64), lp.directional_light(), width=32, height=32)
        return lambda: [scene.render() for _ in range(6)]

    assert fail_each_allocation(prepare) > 20


def test_more_blended_layers_than_are_held_at_once():
    vertices = np.tile([(-9.0, -2, 0), (9, -2, 0), (0, 9, 0)], (4000, 1))
    vertices[:, 2] = np.random.default_rng(0).random(len(vertices))
    mist = lp.Object(lp.Mesh(vertices), lp.UnlitMaterial(alpha=0.001))
    scene = lp.Scene(mist, camera=lp.Camera.orthographic((0, 0, 5)), width=4, height=4, samples=8)
    assert fail_each_allocation(lambda: lambda: [scene.render(threads=1)]) > 20


def test_more_shadow_maps_than_are_held_at_once():
    positions = np.random.default_rng(0).uniform(1, 3, (70, 3))
    lights = lp.point_light(positions, intensity=0.02, shadows=True, shadow_resolution=32)
    objects = [lp.shapes.plane(3), lp.shapes.cube()]
    scene = lp.Scene(objects, lights, width=16, height=16, pixel_light_count=None)
    assert fail_each_allocation(lambda: lambda: [scene.render()]) > 70


def test_filtering_an_environment():
    assert fail_each_allocation(lambda: mirrored) > 20


def test_finding_creases():
    cube = lp.shapes.cube()
    arrays = cube.vertices.tobytes(), cube.faces.tobytes(), b""
    assert fail_each_allocation(lambda: lambda: _core.crease_normals(*arrays)) > 0


def test_smoothing_normals_and_tangents():
    def work():
        cube = lp.shapes.cube()
        return lambda: cube.replace(vertices=cube.vertices * 2)._with_tangents(None).tangents

    assert fail_each_allocation(work) > 0
