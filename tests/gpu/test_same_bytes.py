"""The GPU gives the CPU's bytes."""

import json

import numpy as np
import pytest

import lightpass as lp
from gpu.helpers import EVERY_BUFFER, SEEDS, assert_same, varied_everything
from rendering import test_reproducibility as hashed
from support.gpus import CRAMPED, emulated
from support.random_scenes import changed_a_little, random_scene, shadowed_room


@pytest.mark.parametrize("build", hashed.SCENES)
def test_the_committed_hashes_hold(build, device):
    committed = json.loads(hashed.HASHES.read_text())
    assert hashed.digest(build(), device=device) == committed[build.__name__]


@pytest.mark.parametrize("seed", SEEDS)
def test_every_buffer_of_a_random_scene(seed, device):
    scene = random_scene(seed)
    assert_same(scene, device, *EVERY_BUFFER, dtype=np.float32)
    assert_same(scene, device, "color", "rgba", exposure=1.3, tone_mapping="reinhard")


@pytest.mark.parametrize("seed", SEEDS)
def test_what_the_cpu_skips_for_a_whole_batch_adds_nothing(seed, device):
    """A GPU takes each pixel alone, so it never culls a term or trusts a patch's corners."""
    rng = np.random.default_rng(seed)
    material = lp.PhongMaterial(
        shininess=np.exp(rng.uniform(0, 8)),
        diffuse=("lambert", "lambert", "half_lambert")[seed % 3],
        specular=("phong", "blinn_phong")[seed % 2],
        double_sided=seed % 4 == 0,
    )
    ball = lp.shapes.sphere(segments=(8, 32, 128)[seed % 3])
    objects = [lp.Object(mesh, material) for mesh in (ball, lp.shapes.plane(10 ** (1 + seed % 4)))]
    lights = [
        lp.point_light(rng.uniform(-3, 3, (9, 3)), range=rng.uniform(1, 8, 9)),
        lp.directional_light(rng.normal(size=(3, 3))),
    ]
    camera = lp.Camera.look_at((rng.uniform(-2, 2), np.exp(rng.uniform(-3, 1.5)), 2.5))
    scene = lp.Scene(objects, lights, camera, width=128, height=96, pixel_light_count=None)
    assert_same(scene, device, "color", "specular", dtype=np.float32)


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_layered_buffers(seed, device):
    assert_same(random_scene(seed), device, "lights", "passes", width=31, height=23)


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_scenes_that_differ_in_anything_in_one_batch(seed, device):
    rng, scenes = np.random.default_rng(seed), [random_scene(seed).replace(width=37, height=29)]
    while len(scenes) < 8:
        scenes.append(changed_a_little(scenes[-1], rng))
    expected = lp.render_batch(scenes, dtype=np.float32)
    for threads in (1, 3):
        found = lp.render_batch(scenes, dtype=np.float32, device=device, threads=threads)
        assert found.tobytes() == expected.tobytes()


@pytest.mark.parametrize("field", ["camera", "lights", "transforms", "vertices"])
def test_a_batch_of_arrays(field, device):
    scene, arrays = varied_everything()
    assert_same(scene.vary(**{field: arrays[field]}), device, "color", "depth", "object_id")


def test_a_batch_of_shapes_with_face_colors(device):
    scene, arrays = varied_everything()
    ground, ball, *others = scene.objects
    colors = np.random.default_rng(2).random((len(ball.mesh.faces), 3))
    ball = ball.replace(mesh=ball.mesh.replace(face_colors=colors))
    batch = scene.replace(objects=[ground, ball, *others]).vary(vertices=arrays["vertices"])
    assert_same(batch, device, "color", "normal")


def test_small_pieces_and_full_queues_change_nothing():
    scene, arrays = varied_everything()
    with emulated(CRAMPED) as device:
        assert_same(scene.vary(**arrays), device, "color", "lights", "face_id", dtype=np.float32)


def test_shadows_in_several_groups(device):
    scene = shadowed_room()
    assert_same(scene, device, "rgba", "lights", "add", dtype=np.float32)
    scenes = [scene, scene.replace(pixel_light_count=2), scene.replace(lights=None), scene]
    assert np.array_equal(lp.render_batch(scenes, device=device), lp.render_batch(scenes))


def test_light_probes_and_ambient_harmonics(device):
    scene = hashed.tiers().replace(width=60, height=40)
    rng = np.random.default_rng(2)
    assert_same(scene, device, "color", dtype=np.float32, ambient=lp.Gradient(0.5, 0.2, 0.1))
    probes = lp.LightProbes(rng.uniform(-5, 5, (12, 3)), rng.uniform(0, 0.3, (12, 9, 3)))
    assert_same(scene, device, "color", "light_probe", dtype=np.float32, light_probes=probes)


def test_of_faces_at_one_depth_the_first_wins(device):
    quad = lp.shapes.quad(2)
    twice = quad.replace(faces=np.vstack([quad.faces, quad.faces]))
    scene = lp.Scene(
        [twice, twice], camera=lp.Camera.orthographic((0, 0, 3), size=1), width=9, height=9
    )
    frame = scene.capture("object_id", "face_id", device=device)
    assert set(frame["object_id"].flat) == {0}
    assert set(frame["face_id"].flat) == {0, 1}


@pytest.mark.parametrize("size", [(1, 1), (1, 300), (257, 3)])
def test_odd_sizes_and_empty_scenes(size, device):
    for scene in (hashed.tiers(), lp.Scene(background=0.3), lp.Scene(lp.Mesh(np.empty((0, 3))))):
        assert_same(scene, device, "color", "depth", width=size[0], height=size[1])


def test_many_objects(device):
    places = np.random.default_rng(3).uniform(-4, 4, (1500, 3))
    objects = lp.instances(lp.shapes.cube(0.2), lp.PhongMaterial(), lp.transform(places))
    scene = lp.Scene(objects, hashed.many_lights(), width=80, height=60)
    assert_same(scene, device, "color", "object_id", "add_passes", threads=3)
