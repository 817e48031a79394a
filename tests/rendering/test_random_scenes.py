"""Seeded random scenes give the same bytes however they are drawn.

In tests/, `python -m rendering.test_random_scenes FIRST LAST` prints a hash for each seed.
"""

import hashlib
import sys

import numpy as np
import pytest

import lightpass as lp
from support.processes import output_of_python
from support.random_scenes import changed_a_little, random_scene, shadowed_room

SEEDS = range(12)


def digest(scene, threads=None):
    frame = scene.capture("rgba", "depth", "face_id", "normal", dtype=np.float32, threads=threads)
    return hashlib.sha256(b"".join(image.tobytes() for image in frame.values())).hexdigest()[:16]


@pytest.mark.parametrize("seed", SEEDS)
def test_threads_and_clustering_change_nothing(seed):
    scene = random_scene(seed)
    assert len({digest(scene, threads) for threads in (1, 7, 2, 1, 7)}) == 1


@pytest.mark.parametrize("seed", SEEDS)
def test_a_batch_equals_its_single_renders(seed):
    rng, scenes = np.random.default_rng(seed), [random_scene(seed)]
    while len(scenes) < 8:
        scenes.append(changed_a_little(scenes[-1], rng))
    singles = [scene.render(dtype=np.float32) for scene in scenes]
    for threads in (2, 3):  # a scene for each thread, then all threads on each scene
        assert np.array_equal(lp.render_batch(scenes, dtype=np.float32, threads=threads), singles)


def assert_parts_sum_to_image(scene):
    image = scene.render(dtype=np.float32)
    terms = scene.capture("terms").values()
    frame = scene.capture(
        "uv", "lights", "passes", "color", "unlit", "background", dtype=np.float32
    )
    assert np.array_equal(frame["color"], image)
    for parts in (
        terms,
        [*frame["passes"], frame["background"]],
        [*frame["lights"], frame["unlit"]],
    ):
        np.testing.assert_allclose(sum(parts), image, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_parts_sum_to_the_image_and_leave_it_alone(seed):
    assert_parts_sum_to_image(random_scene(seed))


def test_they_do_so_when_shadows_are_drawn_in_groups():
    assert_parts_sum_to_image(shadowed_room())


def test_instruction_sets_agree():
    expected = [digest(random_scene(seed)) for seed in SEEDS]
    for isa in lp.info()["available_isas"]:
        found = output_of_python("-m", __name__, str(SEEDS[0]), str(SEEDS[-1]), LIGHTPASS_ISA=isa)
        assert found.split() == expected, isa


if __name__ == "__main__":
    for seed in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
        print(digest(random_scene(seed)))
