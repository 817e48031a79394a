"""Python threads, the core's own threads, and other processes."""

import multiprocessing
import os
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import psutil
import pytest

import lightpass as lp
from support.platforms import needs_linux
from support.processes import output_of_python, run_alone

from .studio import LENSES, fingerprint, pictures, studio


def busy_scene(lens="perspective"):
    """Large enough for every stage to be shared, and for a mesh to be clustered on the way."""
    scene = studio(lens=lens)
    ball = lp.Object(lp.shapes.sphere(0.5, 160), transform=lp.transform((-1, 0.5, 0)))
    return scene.replace(objects=[*scene.objects, ball], width=160, height=130)


def draw(scene, threads=3):
    return scene.render(dtype=np.float32, threads=threads).tobytes()


@pytest.mark.parametrize("lens", LENSES)
def test_any_number_of_workers_gives_one_picture(lens):
    found = {fingerprint(pictures(busy_scene(lens), threads=n)) for n in (1, 2, 5, 16)}
    assert len(found) == 1


def test_workers_share_a_batch_of_small_images():
    scenes = [studio(lens=lens) for lens in LENSES] * 8
    assert np.array_equal(lp.render_batch(scenes, threads=4), lp.render_batch(scenes, threads=1))


def test_eight_python_threads_draw_one_new_scene():
    scene, start = busy_scene(), threading.Barrier(8)

    def work(threads):
        start.wait()
        return {draw(scene, threads) for _ in range(6)}

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(1, 9))) == [{draw(busy_scene(), 1)}] * 8


def count_threads():
    count = psutil.Process().num_threads
    before = count()
    ball = lp.shapes.sphere(segments=8)
    places = np.random.default_rng(0).uniform(-30, 30, (2000, 1, 1, 3))
    vertices = (ball.vertices[ball.faces] + places).reshape(-1, 3)
    texture = lp.PhongMaterial(color_map=np.zeros((1024, 1024, 3), np.uint8))
    sky, metal = np.ones((64, 128, 3)), lp.StandardMaterial()
    lp.render(vertices, None, lp.point_light(range=100, shadows=True), threads=1)
    lp.Scene(lp.Object(ball, texture)).render(threads=1)
    lp.Scene(lp.Object(ball, metal), ambient=sky).capture("color", "depth", threads=1)
    lp.render_batch([lp.Scene(lp.Object(ball, texture.replace(emission_map=sky)))] * 9, threads=1)
    assert count() == before
    for _ in range(20):
        lp.Scene(ball).render(threads=5)
    assert count() == before + 4


@pytest.mark.resources
def test_one_thread_starts_none_and_five_start_four():
    run_alone(count_threads)


def fork_and_draw(while_drawing):
    scene, stop = busy_scene(), threading.Event()
    expected, wrong = draw(scene), []

    def keep_drawing():
        while while_drawing and not stop.is_set():
            wrong.extend({draw(scene), draw(busy_scene())} - {expected})

    other = threading.Thread(target=keep_drawing)
    other.start()
    try:
        for _ in range(25):
            if (child := os.fork()) == 0:
                is_right = draw(scene) == expected and psutil.Process().num_threads() >= 3
                os._exit(not is_right)
            assert draw(scene) == expected
            assert os.waitpid(child, 0)[1] == 0
    finally:
        stop.set()
        other.join()
    assert not wrong


@needs_linux
@pytest.mark.resources
@pytest.mark.parametrize("while_drawing", [False, True])
def test_a_forked_child_draws_with_threads_of_its_own(while_drawing):
    run_alone(fork_and_draw, while_drawing)


@pytest.mark.resources
def test_spawned_processes_draw_a_pickled_scene():
    scene = busy_scene()
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert set(pool.map(draw, [scene] * 3)) == {draw(scene)}


@pytest.mark.resources
@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_joblib(backend):
    """Loky hands large arrays over as read-only memory maps."""
    joblib = pytest.importorskip("joblib")
    scene = busy_scene()
    parallel = joblib.Parallel(2, backend, max_nbytes=100)
    assert set(parallel(joblib.delayed(draw)(scene) for _ in range(3))) == {draw(scene)}


def exit_while_drawing():
    scene, has_drawn = busy_scene(), threading.Event()

    def keep_drawing():
        while draw(scene):
            has_drawn.set()

    threading.Thread(target=keep_drawing, daemon=True).start()
    has_drawn.wait()


@pytest.mark.resources
def test_python_can_exit_while_a_daemon_thread_draws():
    output_of_python("-c", f"from {__name__} import *; exit_while_drawing()")
