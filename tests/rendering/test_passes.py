"""The image split by term, by light and by pass, and compared with all lights per-pixel."""

import time

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lightpass as lp
from support.showroom import VARIANTS, showroom, under_a_sky


@pytest.fixture(params=VARIANTS)
def scene(request):
    return showroom(**VARIANTS[request.param])


def assert_is_the_image(total, scene):
    assert_allclose(total, scene.render(dtype=np.float32), rtol=1e-5, atol=2e-6)


def test_terms_sum_to_the_image(scene):
    frame = scene.capture("terms")
    assert tuple(frame) == lp.TERMS
    assert_is_the_image(sum(frame.values()), scene)
    assert all(frame[term].any() for term in ("background", "emission", "ambient", "main", "add"))


def test_lights_and_unlit_sum_to_the_image(scene):
    frame = scene.capture("lights", "unlit")
    assert frame["lights"].shape == (len(scene.lights), scene.height, scene.width, 3)
    assert_is_the_image(frame["lights"].sum(axis=0) + frame["unlit"], scene)


def test_passes_and_background_sum_to_the_image(scene):
    frame = scene.capture("passes", "background")
    assert len(frame["passes"]) == 4
    assert all(layer.any() for layer in frame["passes"])
    assert_is_the_image(frame["passes"].sum(axis=0) + frame["background"], scene)


@pytest.mark.parametrize(("probes", "source"), [(False, "ambient"), (True, "light_probe")])
def test_all_three_splits_hold_with_indirect_light(probes, source):
    scene = under_a_sky(probes=probes)
    frame = scene.capture("terms", "lights", "unlit", "passes")
    assert all(frame[term].any() for term in (source, "lightmap", "reflection"))
    assert_is_the_image(sum(frame[term] for term in lp.TERMS), scene)
    assert_is_the_image(frame["lights"].sum(axis=0) + frame["unlit"], scene)
    assert_is_the_image(frame["passes"].sum(axis=0) + frame["background"], scene)


def test_splitting_leaves_the_image_alone(scene):
    frame = scene.capture("color", "terms", "lights", "passes", dtype=np.float32)
    assert_array_equal(frame["color"], scene.render(dtype=np.float32))


def test_add_passes_counts_those_of_the_visible_object(scene):
    lights = scene.lights.copy()
    lights["range"] = 1.9  # so that the objects differ
    frame = scene.capture("add_passes", "object_id", lights=lights, pixel_light_count=None)
    counts = np.append(frame.scene.classify().passes - 1, 0)
    assert len(set(counts)) > 2
    assert_array_equal(frame["add_passes"], counts[frame["object_id"]])


def test_each_light_is_the_image_of_that_light_alone():
    scene = showroom(shadows=True, pixel_light_count=None)
    for light, layer in zip(scene.lights, scene.capture("lights")["lights"], strict=True):
        alone = scene.capture("color", "unlit", lights=light, dtype=np.float32)
        assert_allclose(layer, alone["color"] - alone["unlit"], atol=2e-6)


def wall(lights, **fields):
    material = lp.PhongMaterial(0.5, specular=None, emission=(0, 0, 0.125))
    camera = lp.Camera.orthographic((0, 0, 1), size=1)
    item = lp.Object(lp.shapes.quad(2), material)
    return lp.Scene(item, lights, camera, width=8, height=8, blend_lights=False, **fields)


def test_terms_have_their_analytic_values():
    modes = ["auto", "important", "not_important"]
    lights = lp.directional_light((0, 0, -1), intensity=[1, 0.5, 0.25], render_mode=modes)
    frame = wall(lights, ambient=0.125).capture("terms", "passes", "add_passes")
    expected = {"emission": (0, 0, 0.125), "ambient": 0.0625, "main": 0.5, "add": 0.25, "sh": 0.125}
    for term in lp.TERMS:
        assert_allclose(frame[term][4, 4], expected.get(term, 0), atol=1e-6, err_msg=term)
    assert_allclose(frame["passes"][:, 4, 4, 0], [0.0625 + 0.5 + 0.125, 0.25], atol=1e-6)
    assert (frame["add_passes"] == 1).all()


def test_comparison_finds_the_light_that_sh_leaks_sideways():
    # At right angles a per-pixel light gives nothing, and an SH light 3/34 of its peak.
    scene = wall(lp.directional_light((0, -1, 0), render_mode="not_important"))
    comparison = scene.compare_per_pixel(dtype=np.float32)
    assert_allclose(comparison.error, np.full((8, 8), 0.5 * 3 / 34), rtol=1e-5)
    assert comparison.max_error == pytest.approx(comparison.mean_error)


def test_comparison_counts_the_draw_calls_saved():
    scene = showroom()
    comparison = scene.compare_per_pixel(pixel_light_count=1)
    assert (comparison.draw_calls, comparison.reference_draw_calls) == (3 * 2, 3 * 10)
    assert comparison.draw_calls_saved == 24
    assert "24 of 30 draw calls saved" in repr(comparison)
    images = [scene.render(pixel_light_count=count).astype(int) for count in (1, None)]
    assert_array_equal(comparison.error, abs(images[0] - images[1]).max(axis=2))
    assert comparison.max_error > 0


def test_a_per_pixel_scene_has_no_error_and_saves_nothing():
    comparison = showroom(pixel_light_count=None).compare_per_pixel()
    assert (comparison.max_error, comparison.draw_calls_saved) == (0, 0)


@pytest.mark.parametrize(("name", "count"), [("lights", 4), ("lights", None), ("passes", None)])
def test_layers_take_time_in_proportion_to_the_lights(name, count):
    rng = np.random.default_rng(0)
    boxes = lp.instances(lp.shapes.cube(), None, lp.transform(rng.normal(size=(40, 3))))

    def seconds(lights):
        lamps = lp.point_light(rng.normal(size=(lights, 3)))
        scene = lp.Scene(boxes, lamps, pixel_light_count=count, width=4, height=4)
        start = time.process_time()
        scene.capture(name, threads=1)
        return time.process_time() - start

    few, many = (min(seconds(lights) for _ in range(3)) for lights in (100, 1600))
    assert many < 3 * 16 * few


def test_the_mean_error_is_given_with_and_without_the_background():
    lights = lp.point_light([(2, 2, 2), (-2, 1, 2), (0, -2, 2)])
    scene = lp.Scene(lp.shapes.sphere(), lights, pixel_light_count=0, width=48, height=32)
    comparison = scene.compare_per_pixel()
    covered = (scene.capture("object_id")["object_id"] >= 0).mean()
    assert 0 < comparison.mean_error == pytest.approx(comparison.mean_object_error * covered)
    assert "with the background" in repr(comparison)
