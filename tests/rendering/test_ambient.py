"""Ambient light as a colour, a gradient, SH or an environment; the skybox; the SH helpers."""

import functools
import pickle

import numpy as np
import pytest

import lightpass as lp
from reference import environments, inputs
from reference.samples import still_life
from support.indirect import BALL, MIRROR, ORIGIN, floats, matte, mirrored_toward, plain

UP, DOWN = (0, 1, 0), (0, -1, 0)
SKY = lp.Environment(environments.cloudy_sky(256))
# Each direction has its own colour, so any turn or reflection shows.
COMPASS = {
    "latitude-longitude": environments.directions(256) / 2 + 0.5,
    "cube": environments.cube_directions(48) / 2 + 0.5,
}


def ball(material, **fields):
    camera = lp.Camera.look_at((1.5, 1, 2.5))
    return lp.Scene(lp.Object(BALL, material), camera=camera, width=96, height=96, **fields)


@functools.cache
def enlarged(width):
    small = lp.Environment(environments.cloudy_sky(width))
    return lp.Environment(environments.radiance(small, environments.directions(256)))


def test_a_flat_colour_has_the_coefficients_that_unity_reports():
    sh = lp.sh.project(inputs.decode_srgb(np.array(0.05)))
    assert sh[0] == pytest.approx(0.00393593963, rel=1e-6)
    assert not sh[1:].any()


def test_a_directional_light_has_unitys_coefficients():
    sh = lp.sh.add_directional_light(0, UP)
    expected = [0.470588, 0.941176, 0, 0, 0, 0, -0.147059, 0, -0.441176]
    assert sh[:, 0] == pytest.approx(expected, abs=1e-6)
    assert lp.sh.evaluate(sh, [UP, (3, 0, 0), DOWN])[:, 1] == pytest.approx([2, 3 / 17, 2 / 17])


def test_a_gradient_has_unitys_weights():
    sh = lp.sh.project(lp.Gradient(*np.eye(3)))
    assert lp.sh.evaluate(sh, UP) == pytest.approx([0.543, 0.458, -0.001], abs=1e-3)


@pytest.mark.parametrize("material", [matte(), lp.StandardMaterial(smoothness=0)])
@pytest.mark.parametrize(
    "ambient",
    [lp.Gradient(1, 1, 1), np.ones((1, 1, 3)), np.ones((37, 75, 3)), np.ones((6, 5, 5, 3))],
    ids=["gradient", "one pixel", "odd size", "cube"],
)
def test_white_furnace(ambient, material):
    expected = floats(ball(material, ambient=1, background=1))
    assert floats(ball(material, ambient=ambient, background=1)) == pytest.approx(
        expected, abs=1e-3
    )


@pytest.mark.parametrize("rotation", [0, 37, -110])
def test_projection_is_the_cosine_weighted_integral(rotation):
    sky = SKY.replace(rotation=rotation, intensity=1.5)
    assert lp.sh.project(sky) == pytest.approx(environments.diffuse_sh(sky), abs=4e-3)


def test_a_sun_of_one_pixel_keeps_its_power():
    image = np.zeros((256, 512, 3))
    image[70, 301] = 1e5
    toward = environments.directions(512)[70, 301]
    light = 1e5 * (np.pi / 256) ** 2 * np.hypot(toward[0], toward[2]) / np.pi
    expected = lp.sh.add_directional_light(0, toward, intensity=light * 17 / 32)
    assert lp.sh.project(image) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("material", [matte(0.96), lp.StandardMaterial()])
def test_the_ambient_term_is_the_sh_at_the_normal(material):
    sh = lp.sh.project(SKY)
    frame = ball(material, ambient=sh).capture("ambient", "normal", "object_id")
    seen = frame["object_id"] == 0
    expected = 0.96 * lp.sh.evaluate(sh, frame["normal"][seen])
    assert frame["ambient"][seen] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("layout", COMPASS)
@pytest.mark.parametrize("target", [*np.eye(3), *-np.eye(3), (1, 1, 1)], ids=str)
def test_the_skybox_shows_each_direction(layout, target):
    camera = lp.Camera.look_at((5, 5, 5), np.add(target, 5), fov=100)
    scene = lp.Scene(camera=camera, background=lp.Environment(COMPASS[layout]), width=67, height=45)
    toward = inputs.unit(camera.unproject(np.ones((45, 67))) - 5)
    assert floats(scene) == pytest.approx(toward / 2 + 0.5, abs=8e-3)


def test_an_orthographic_skybox_is_what_lies_ahead():
    camera = lp.Camera.orthographic((0, 0, 0), (1, 0, 0))
    scene = lp.Scene(camera=camera, background=lp.Environment(COMPASS["cube"]), width=9, height=9)
    assert floats(scene) == pytest.approx(np.full((9, 9, 3), (1, 0.5, 0.5)), abs=1e-3)


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize("fields", [{}, {"fog": lp.Fog()}, {"tone_mapping": "aces", "exposure": 2}])
def test_a_plain_skybox_acts_as_a_plain_background(samples, dtype, fields):
    scene = still_life(samples=samples, **fields)
    glass = lp.Object(BALL, matte(alpha=0.4), lp.transform((0.5, 2.2, 0)))
    scene = scene.replace(objects=[*scene.objects, glass], background=(0.25, 0.5, 0.125))
    sky = scene.replace(background=lp.Environment(plain(scene.background)))
    for alpha in (False, True):
        expected = scene.render(dtype=dtype, alpha=alpha)
        np.testing.assert_allclose(sky.render(dtype=dtype, alpha=alpha), expected, atol=1e-6)


@pytest.mark.parametrize("layout", COMPASS)
def test_a_mirror_ball_shows_the_environment_the_right_way_round(layout):
    scene = ball(MIRROR, ambient=COMPASS[layout])
    frame = scene.capture("reflection", "position", "normal", "object_id")
    seen = frame["object_id"] == 0
    expected = mirrored_toward(scene, frame) / 2 + 0.5
    assert frame["reflection"][seen] == pytest.approx(expected[seen], abs=8e-3)


@pytest.mark.parametrize("samples", [2, 4, 8])
def test_with_msaa_the_top_of_a_mirror_ball_shows_no_speck_of_the_ground(samples):
    sky = lp.Environment(np.repeat(environments.directions(128)[..., 1:2] > 0, 3, axis=2) * 1.0)
    ball = lp.Object(lp.shapes.sphere(1, 32), MIRROR)
    scene = lp.Scene(ball, None, lp.Camera.look_at((0, 0.2, 4), fov=35), width=64, height=64)
    assert floats(scene.replace(ambient=sky, background=1.0, samples=samples))[:24].min() > 0.95


def test_rotation_turns_the_environment_as_it_would_an_object():
    turned = lp.Environment(COMPASS["cube"], rotation=90)
    came_from = lp.transform(rotation=(0, 90, 0))[:3, :3].T @ (0, 0, -1)
    image = floats(lp.Scene(camera=ORIGIN, background=turned, width=1, height=1))
    assert image[0, 0] == pytest.approx(came_from / 2 + 0.5, abs=2e-3)


@pytest.mark.parametrize("width", [8, 32, 64])
@pytest.mark.parametrize("level", range(1, 7))
def test_a_small_image_is_filtered_as_its_enlargement_is(level, width):
    small = lp.Environment(environments.cloudy_sky(width))
    material = MIRROR.replace(smoothness=1 - min(environments.level_roughness(level), 1))
    coarse, fine = (floats(ball(material, ambient=sky)) for sky in (small, enlarged(width)))
    assert np.abs(coarse - fine).sum() < 0.015 * fine.sum()


@pytest.mark.parametrize("level", range(2, 7))
def test_each_level_is_the_ggx_integral_even_with_a_sun(level):
    image = environments.cloudy_sky(512)
    image[90, 200] = 5000
    roughness = min(environments.level_roughness(level), 1)
    alpha = roughness**2
    scene = ball(MIRROR.replace(smoothness=1 - roughness), ambient=image).replace(
        width=16, height=16
    )
    frame = scene.capture("reflection", "position", "normal", "object_id")
    seen = frame["object_id"] == 0

    def lobe(cosine):
        return np.maximum(cosine, 0) / ((1 + cosine) / 2 * (alpha**2 - 1) + 1) ** 2

    expected = environments.convolved(scene.ambient, mirrored_toward(scene, frame)[seen], lobe)
    brdf = scene.capture("reflection", ambient=1)["reflection"][seen]
    error = np.abs(frame["reflection"][seen] / brdf / expected - 1)
    assert error.mean() < 0.015
    assert error.max() < 0.1


@pytest.mark.parametrize("smoothness", [1, 0.8, 0.5, 0.1])
@pytest.mark.parametrize("edge", [(1, 1, 0.3), (-1, 0.2, 1), (0.6, -1, -1), (1, 1, 1)], ids=str)
def test_reflections_have_no_seams(smoothness, edge):
    noise = np.random.default_rng(0).uniform(0, 4, (6, 8, 8, 3)) * np.arange(1, 7).reshape(
        6, 1, 1, 1
    )
    mirror = lp.Object(lp.shapes.quad(10), MIRROR.replace(smoothness=smoothness, double_sided=True))
    camera = lp.Camera.look_at(np.multiply(edge, (-1, -1, 1)), fov=0.002)
    image = floats(lp.Scene(mirror, camera=camera, ambient=noise, width=8, height=8))
    assert np.ptp(image, axis=(0, 1)).max() < 0.01 * image.mean()


@pytest.mark.parametrize("smoothness", [1, 0.7, 0.4])
def test_opengl_draws_the_same_picture(llvmpipe, smoothness):
    from reference import opengl

    material = lp.StandardMaterial((0.9, 0.7, 0.5), metallic=0.6, smoothness=smoothness)
    sky = SKY.replace(rotation=50, intensity=0.6)
    scene = still_life(material, ambient=sky, background=sky, pixel_light_count=1)
    expected = inputs.to_uint8(scene, opengl.render(llvmpipe, scene))
    assert np.mean(np.abs(scene.render().astype(int) - expected).max(axis=-1) <= 2) > 0.99


def test_the_terms_sum_to_the_image():
    scene = still_life(lp.StandardMaterial(0.7), ambient=SKY, background=SKY, samples=4)
    terms = scene.capture("terms")
    assert all(terms[name].max() > 0.01 for name in ("background", "ambient", "reflection"))
    np.testing.assert_allclose(sum(terms.values()), floats(scene), atol=1e-5)


def test_a_batch_may_change_the_environment():
    scenes = [ball(MIRROR, ambient=sky, background=sky) for sky in (SKY, SKY.replace(rotation=9))]
    scenes.append(ball(MIRROR, ambient=0.5))
    assert np.array_equal(lp.render_batch(scenes), [scene.render() for scene in scenes])


@pytest.mark.parametrize("color_space", ["linear", "gamma"])
def test_bytes_are_srgb_as_in_any_colour(color_space):
    color = np.uint8([200, 100, 50])
    expected = floats(ball(lp.StandardMaterial(), ambient=color, color_space=color_space))
    for ambient in (np.full((4, 8, 3), color), lp.Gradient(color, color, color)):
        scene = ball(lp.StandardMaterial(), ambient=ambient, color_space=color_space)
        assert floats(scene) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("ambient", [SKY, lp.Gradient(1, "#804020", 0), np.ones((9, 3))])
def test_scenes_pickle_and_compare(ambient):
    scene = ball(MIRROR, ambient=ambient, background=SKY)
    copy = pickle.loads(pickle.dumps(scene))
    assert copy == scene != scene.replace(ambient=1)
    assert np.array_equal(copy.render(), scene.render())


@pytest.mark.parametrize(
    ("ambient", "message"),
    [
        (np.ones((3, 9)), r"SH coefficients.*\(9, 3\)"),
        (np.ones((4, 8, 2)), r"ambient: image must have shape \(H, W, 3\)"),
        (np.ones((0, 8, 3)), "must have shape"),
        (np.ones((5, 4, 4, 3)), "must have shape"),
        (np.full((4, 8, 3), np.nan), "finite"),
        (np.full((4, 8, 3), np.inf), "finite"),
        (np.broadcast_to(1.0, (20_000, 40_000, 3)), "at most 16384"),
    ],
)
def test_bad_ambients_are_refused(ambient, message):
    with pytest.raises(ValueError, match=message):
        lp.Scene(ambient=ambient)
