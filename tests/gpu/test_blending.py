"""Blended materials give the CPU's bytes, however little memory their fragments may take."""

import numpy as np
import pytest

import lightpass as lp
from gpu.helpers import assert_same, varied_everything
from lightpass import _core
from rendering import test_transparency as cases
from support.gpus import ALL_MEMORY, CRAMPED, emulated
from support.random_scenes import shadowed_room

TANGLES = {
    **{f"{samples} samples": {"samples": samples} for samples in (1, 2, 4, 8)},
    "orthographic": {"camera": lp.Camera.orthographic((3, 1, 4), size=2.4)},
    "clipped": {"camera": lp.Camera.look_at((0.2, 0.3, 1.2), near=0.3, far=1.5), "samples": 4},
}


def pile(count, **fields):
    """Return faces that cross each other, each of them over the whole image."""
    rng = np.random.default_rng(count)
    vertices = np.tile([(-9.0, -2, 0), (9, -2, 0), (0, 9, 0)], (count, 1))
    vertices[:, 2] = rng.uniform(-3, 3, len(vertices))
    mesh = lp.Mesh(vertices, colors=rng.random((len(vertices), 3)))
    return lp.Scene(lp.Object(mesh, lp.UnlitMaterial(alpha=3 / count)), **cases.FRONT | fields)


def with_glass(scene):
    ball = lp.Object(lp.shapes.sphere(segments=12), lp.PhongMaterial(alpha=0.6, double_sided=True))
    return scene.replace(objects=[*scene.objects, ball])


@pytest.mark.parametrize("fields", TANGLES.values(), ids=TANGLES)
def test_faces_that_cross(fields, device):
    scene = cases.tangle(1, has_vertex_alpha=True, **fields)
    scene = scene.replace(lights=lp.directional_light((-1, -2, -3), shadows=True))
    assert_same(scene, device, "color", "rgba", "depth", "face_id", dtype=np.float32)


@pytest.mark.usefixtures("on_both_devices")
class TestSolidSurfaces(cases.TestSolidSurfaces):
    pass


@pytest.mark.usefixtures("on_both_devices")
class TestStraightAlpha(cases.TestStraightAlpha):
    pass


@pytest.mark.usefixtures("on_both_devices")
def test_ties_and_labels():
    cases.TestOrder().test_at_one_depth_a_later_surface_lies_on_top_and_any_on_an_opaque_one()
    cases.TestLabels().test_exactly_half_is_enough()
    cases.TestLabels().test_standard_glass_counts_what_it_reflects("gamma")


def test_shadows_in_several_groups(device):
    scene = with_glass(shadowed_room())
    assert_same(scene, device, "rgba", "add")
    scenes = [scene, scene.replace(pixel_light_count=2), shadowed_room(), scene]
    assert np.array_equal(lp.render_batch(scenes, device=device), lp.render_batch(scenes))


def test_a_batch_of_arrays(device):
    scene, arrays = varied_everything()
    batch = with_glass(scene).vary(camera=arrays["camera"], vertices=arrays["vertices"])
    assert_same(batch, device, "color", "object_id")


def test_a_deep_pile(device):
    assert_same(pile(300, width=12, height=9, samples=2), device, "rgba", dtype=np.float32)


@pytest.mark.parametrize(("count", "size"), [(20, 20), (2000, 8), (14_000, 2)])
def test_lists_that_overflow_are_taken_by_frames_rows_and_pixels(count, size):
    scenes = [pile(count + k, width=size, height=size) for k in range(2)]
    with emulated(CRAMPED) as device:
        found = lp.render_batch(scenes, dtype=np.float32, device=device)
    assert found.tobytes() == lp.render_batch(scenes, dtype=np.float32).tobytes()


def test_memory_does_not_grow_with_the_number_of_layers():
    scene = pile(400)  # whose fragments would take 5 MB
    with emulated(CRAMPED) as device:
        pile(20).render(device=device)
        _core.set_emulated_memory(_core.set_emulated_memory(ALL_MEMORY) + 400_000)
        assert_same(scene, device, "color", "face_id")
