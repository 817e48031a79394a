"""`render(gizmos=True)`, against the geometry of spheres and cones."""

import hashlib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import lightpass as lp
from lightpass._cli import main
from lightpass._demo import demo_scene
from lightpass._display.gizmos.layout import lay_out
from support.gpus import OnEmulator

SIZE = {"width": 161, "height": 121}
MIDDLE = np.array([80, 60])
FLAT = lp.Camera.orthographic((0, 0, 9), size=12.1)  # ten pixels to the unit
FOCAL_100 = lp.Camera.from_opencv([[100, 0, 80], [0, 100, 60], [0, 0, 1]])


def gizmos_of(lights, camera, objects=()):
    scene = lp.Scene(objects, lights, camera, **SIZE)
    return lay_out(scene, scene.capture("depth")["depth"])


def distances(lines):
    return np.linalg.norm(lines.reshape(-1, 2) - MIDDLE, axis=1)


def stage():
    lights = [
        lp.directional_light((1, -2, -1), intensity=0.3),
        lp.point_light([(-2, 1, 1), (2, 1, 0)], ["#ff9a3c", "#3cc8ff"], range=2),
        lp.spot_light((0, 3, 0), angle=50, range=3.5),
    ]
    objects = [lp.shapes.plane(6), lp.shapes.cube()]
    return lp.Scene(objects, lights, lp.Camera.look_at((1, 5, 9)), **SIZE)


def test_a_marker_has_its_lights_place_and_hue_and_a_ring_at_its_range():
    lamp = lp.point_light((-2, 0, 0), (0.5, 0.25, 0.25), range=4)
    image = lp.Scene([], lamp, FLAT, **SIZE).render(gizmos=True)
    assert_array_equal(image[60, 65], (255, 188, 188))
    assert_array_equal(np.flatnonzero(image[:45, 60, 0] > 100), [20])
    assert not image[:, 103:].any()


def test_a_range_is_outlined_where_rays_graze_its_sphere():
    lines = gizmos_of(lp.point_light((0, 0, 13), range=5), FOCAL_100).lines
    outline = lines[(abs(lines[..., 1] - 60) > 1e-6).all(axis=1)]  # the equator is edge-on
    assert len(outline) > 100
    assert_allclose(distances(outline), 100 * 5 / 12)


def test_a_cone_ends_at_its_range():
    spot = lp.spot_light((0, 0, 4), (0, 0, -1), angle=60, range=8)
    assert distances(gizmos_of(spot, FLAT).lines).max() == pytest.approx(40)


def test_a_sun_is_marked_on_the_side_that_it_shines_from():
    gizmos = gizmos_of(lp.directional_light([(0, -1, 0), (-1, 0, 0)]), FLAT)
    assert_array_equal(np.sign(gizmos.markers - MIDDLE), [(0, -1), (1, 0)])


def test_lines_behind_a_surface_are_hidden():
    wall = lp.Object(lp.shapes.quad(20), transform=lp.transform((10, 0, 5)))
    gizmos = gizmos_of(lp.point_light((0, 0, 0), range=3), FLAT, wall)
    columns = gizmos.lines[..., 0].mean(axis=1)
    assert gizmos.is_hidden[columns > 81].all()
    assert not gizmos.is_hidden[columns < 79].any()


def test_a_lamp_behind_the_eye_has_no_marker_but_its_range_reaches_in():
    gizmos = gizmos_of(lp.point_light((0, 1, -1), range=6), FOCAL_100)
    assert not len(gizmos.marked)
    assert gizmos.lines[..., 1].min() == pytest.approx(60 + 100 / 5)


def test_every_number_looks_different_and_only_the_nearest_lights_are_marked():
    lamps = lp.point_light([(99, 0, 0)] * 12, range=0.1)
    rows = np.tile(lamps, (12, 1))
    rows["position"][range(12), range(12)] = 0
    images = lp.Scene([], None, FLAT, width=24, height=24).vary(lights=rows).render(gizmos=True)
    assert len(np.unique(images, axis=0)) == 12
    crowd = lp.point_light(np.linspace((0, 0, 1), (0, 0, 9), 5000))
    assert_array_equal(gizmos_of(crowd, FOCAL_100).marked, np.arange(256)[::-1])


def test_the_bytes_are_the_same_everywhere():
    for threads in (1, 3):
        image = stage().render(gizmos=True, threads=threads)
        assert hashlib.sha256(image).hexdigest()[:16] == "75e482cef17876de"


def test_every_form_of_image_takes_them():
    scene = stage().replace(color_space="gamma", ambient=0.1)
    image, out = scene.render(gizmos=True), np.empty((121, 161, 3), np.uint8)
    assert scene.render(gizmos=True, out=out) is out
    assert_array_equal(out, image)
    floats = scene.render(gizmos=True, dtype=np.float32, alpha=True)
    straight = scene.render(gizmos=True, alpha=True) / 255
    is_plain = (scene.render(dtype=np.float32) <= 1).all(axis=-1)
    assert_allclose(255 * floats[is_plain, :3], image[is_plain], atol=1.1)
    assert_allclose(straight[..., 3], floats[..., 3], atol=0.003)
    assert_allclose(255 * straight[..., :3] * straight[..., 3:], image, atol=1.6)


def test_batches_draw_what_their_scenes_do():
    batch = stage().vary(camera=lp.Camera.look_at([(1, 5, 9), (-4, 2, 3)]))
    expected = [scene.render(gizmos=True) for scene in batch]
    assert_array_equal(batch.render(gizmos=True), expected)
    assert_array_equal(lp.render_batch(list(batch), gizmos=True), expected)
    assert batch[:0].render(gizmos=True).shape == (0, 121, 161, 3)


def test_the_command_line_draws_them(tmp_path):
    assert main(["demo", "--gizmos", "-q", "-s", "64x36", "-o", str(tmp_path / "a.png")]) == 0
    expected = demo_scene().render(gizmos=True, width=64, height=36)
    assert_array_equal(Image.open(tmp_path / "a.png"), expected)


@pytest.mark.parametrize("camera", [FLAT, FOCAL_100, lp.Camera.look_at((0, 1e-3, 0))])
def test_extreme_lights_draw_without_a_warning(camera):
    places = [(0, 0, 0), (0, 0, 1e-30), (1e9, 0, 1), (0, 0, 1e9)]
    lights = [lp.point_light(places, 0, range=np.inf), lp.point_light(places, range=1e9)]
    lights.append(lp.spot_light(places, angle=179, range=[np.inf, 1e-6, 1e9, 1]))
    with np.errstate(all="raise", under="ignore"):
        image = lp.Scene([], lights, camera, width=9, height=1).render(gizmos=True, dtype="f4")
    assert np.isfinite(image).all()


def test_an_array_on_a_gpu_is_refused():
    with pytest.raises(ValueError, match="gizmos are drawn on the CPU"):
        stage().render(gizmos=True, out=OnEmulator(np.zeros((121, 161, 3), np.uint8)))


def test_a_scene_without_lights_is_unchanged_and_the_option_is_checked():
    scene = stage().replace(lights=None, ambient=0.5)
    assert_array_equal(scene.render(gizmos=True), scene.render())
    with pytest.raises(TypeError, match="gizmos must be"):
        scene.render(gizmos="yes")
