"""What the comparisons of a GPU with the CPU share. LIGHTPASS_GPU_SEEDS counts the scenes."""

import os

import numpy as np

import lightpass as lp
from rendering import test_reproducibility as hashed

SEEDS = range(int(os.environ.get("LIGHTPASS_GPU_SEEDS", 12)))
EVERY_BUFFER = (*hashed.GEOMETRY, "color", "rgba", "alpha", "add_passes", "terms", "unlit")
EVERY_BUFFER += ("diffuse", "specular", "unsplit", "costs")


def assert_same(source, device, *names, **options):
    expected = source.capture(*names, **options)
    found = source.capture(*names, device=device, **options)
    assert [name for name in expected if found[name].tobytes() != expected[name].tobytes()] == []


def varied_everything(count=7):
    scene = hashed.shadows().replace(width=45, height=33)
    rng = np.random.default_rng(1)
    lights = np.tile(scene.lights, (count, 1))
    lights["intensity"] *= rng.uniform(0.5, 1, lights.shape)
    poses = np.tile([item.transform for item in scene.objects], (count, 1, 1, 1))
    poses[:, 1:, :3, 3] += rng.normal(size=(count, len(scene.objects) - 1, 3)) / 3
    ball = scene.objects[1].mesh.vertices
    return scene, {
        "camera": lp.Camera.look_at(rng.normal((1, 3, 7), size=(count, 3))),
        "lights": lights,
        "transforms": poses,
        "vertices": {1: ball * rng.uniform(0.7, 1.2, (count, 1, 3))},
    }
