import tracemalloc
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lightpass as lp
from support import shaders
from support.showroom import VARIANTS, ring_of_lights, showroom, teaching_material, under_a_sky


def float_images(debugger):
    return np.array([debugger.image(step, dtype=np.float32) for step in range(len(debugger))])


def test_objects_are_drawn_by_queue_and_then_by_distance():
    def card(z, **options):
        material = lp.UnlitMaterial(**options)
        return lp.Object(lp.shapes.quad(), material, lp.transform((0, 0, z)))

    cards = [card(-1, alpha=0.5), card(-4, alpha=0.5), card(0, alpha_mode="cutout")]
    cards += [card(-3), card(-2), card(9)]
    debugger = lp.Scene(cards, camera=lp.Camera.look_at((0, 0, 5))).debug()
    assert [call.object_index for call in debugger] == [4, 3, 2, 1, 0]
    assert debugger[0] == (4, 0, None, "object 4: base pass, no main light")


def test_each_object_has_its_base_pass_and_then_its_lights_by_importance():
    scene = showroom()
    debugger, tiers = scene.debug(), scene.classify()
    assert len(debugger) == tiers.draw_calls == 12
    calls = list(debugger)[:4]
    ranked = 1 + np.argsort(-tiers.importance[1, 1:], kind="stable")
    assert [call[:3] for call in calls] == [(1, k, i) for k, i in enumerate([0, *ranked[:3]])]
    assert calls[0].label == "object 1 ball: base pass, light 0 directional"


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_last_step_is_the_image(variant):
    scene = showroom(**VARIANTS[variant])
    assert_array_equal(scene.debug().image(-1, dtype=np.float32), scene.render(dtype=np.float32))
    assert_array_equal(scene.debug().image(-1), scene.render())


@pytest.mark.parametrize("tone_mapping", [None, "reinhard", "aces"])
def test_steps_are_exposed_and_tone_mapped_as_the_image_is(tone_mapping):
    scene = showroom(exposure=2.5, tone_mapping=tone_mapping, camera=None, width=101, height=67)
    assert_array_equal(scene.debug().image(-1), scene.render())


def wrapped(surface, light):
    facing = lp.dot(surface.normal, light.direction) / 2 + 0.5
    return surface.color * light.color * light.attenuation * facing


OPAQUE_SCENES = {
    **{
        name: partial(showroom, **VARIANTS[name])
        for name in ("plain", "gamma", "teaching shader", "fog", "standard", "shadows")
    },
    "custom": partial(
        showroom, lambda color, **more: lp.CustomMaterial(wrapped, color=color, **more)
    ),
    "sky": under_a_sky,
    "teaching shader under a sky": partial(under_a_sky, teaching_material),
    "teaching shader with probes": partial(under_a_sky, teaching_material, probes=True),
}


@pytest.mark.parametrize("name", OPAQUE_SCENES)
def test_steps_add_up_the_captured_passes(name):
    scene = OPAQUE_SCENES[name]()
    frame = scene.capture("passes", "background", "object_id")
    expected = frame["passes"].cumsum(axis=0) + frame["background"]
    debugger = scene.debug()
    for call, image in zip(debugger, float_images(debugger), strict=True):
        shown = frame["object_id"] == call.object_index
        assert_allclose(image[shown], expected[call.pass_index][shown], atol=1e-5)


def test_a_directional_add_pass_does_not_take_the_main_lights_place():
    lights = lp.directional_light([(0, -1, 0), (0, -1, -1), (1, -1, 0)], intensity=[1, 0.5, 0.3])
    scene = showroom(**VARIANTS["teaching shader"], lights=lights)
    scene = scene.replace(objects=scene.objects[1], background=0)
    passes = scene.capture("passes")["passes"]
    assert_allclose(float_images(scene.debug()), passes.cumsum(axis=0), atol=1e-5)


def test_multisampled_edges_gain_each_pass_by_their_coverage():
    scene = showroom(samples=4)
    scene = scene.replace(objects=scene.objects[2])
    frame = scene.capture("passes", "background")
    expected = frame["passes"].cumsum(axis=0) + frame["background"]
    assert_allclose(float_images(scene.debug()), expected, atol=1e-5)


@pytest.mark.parametrize("options", [{}, {"samples": 4, "shadows": True}])
def test_nothing_shows_of_an_object_before_its_base_pass(options):
    scene = showroom(**options)
    outside = scene.capture("alpha", objects=scene.objects[1])["alpha"] == 0
    first = scene.debug().image(0, dtype=np.float32)
    assert_allclose(first[outside] - scene.background, 0, atol=1e-6)


def test_a_surface_shows_until_a_later_one_covers_it():
    scene = showroom()
    debugger = scene.debug()
    assert [call.object_index for call in debugger][::4] == [1, 0, 2]
    assert_array_equal(debugger.image(7), scene.render(objects=scene.objects[:2]))


def test_blended_objects_follow_unitys_blend_equations():
    lights = lp.directional_light((0, 0, -1), intensity=[0.5, 0.25])
    materials = [
        lp.PhongMaterial((1, 0, 0), specular=None, alpha=0.5),
        lp.PhongMaterial((0, 1, 0), specular=None, alpha=0.25),
        lp.PhongMaterial((0, 0, 1), specular=None),
    ]
    quad = lp.shapes.quad(4)
    cards = [lp.Object(quad, m, lp.transform((0, 0, -z))) for z, m in enumerate(materials)]
    scene = lp.Scene(cards, lights, lp.Camera.orthographic((0, 0, 1)), width=4, height=4)

    target, expected = np.zeros(3), []
    for material in reversed(materials):
        source = material.alpha * np.array(material.color)
        expected.append(target := 0.5 * source + (1 - material.alpha) * target)
        expected.append(target := 0.25 * source + target)
    assert_allclose(float_images(scene.debug())[:, 1, 2], expected, atol=1e-6)


def test_an_orthographic_camera_orders_objects_by_depth():
    wide = lp.Object(lp.shapes.quad(20), lp.UnlitMaterial(alpha=0.4), lp.transform((9, 0, 1)))
    small = lp.Object(lp.shapes.quad(), wide.material)
    for camera, order in ((lp.Camera.orthographic, [1, 0]), (lp.Camera.look_at, [0, 1])):
        debugger = lp.Scene([wide, small], camera=camera((0, 0, 5))).debug()
        assert [call.object_index for call in debugger] == order


def test_a_later_pane_gains_its_passes_behind_earlier_glass():
    lights = lp.directional_light((0, 0, -1), intensity=[0.5, 0.25])
    glass = lp.StandardMaterial(metallic=0.5, alpha=0.2, alpha_mode="premultiplied")
    front = lp.Object(lp.shapes.quad(20), glass, lp.transform((9, 0, 1)))
    back = lp.Object(lp.shapes.quad(4), lp.PhongMaterial(1, specular=None, alpha=0.5))
    scene = lp.Scene([front, back], lights, lp.Camera.look_at((0, 0, 5)), width=3, height=3)
    assert scene.debug()[0].object_index == 0
    clarity = 1 - scene.capture("alpha", objects=front)["alpha"][1, 1]
    steps = float_images(scene.debug())[1:, 1, 1, 0]
    assert_allclose(np.diff(steps)[1], 0.25 * 0.5 * clarity, atol=1e-6)
    assert steps[-1] == scene.render(dtype=np.float32)[1, 1, 0]


@pytest.mark.parametrize("mode", ["fade", "premultiplied"])
def test_the_solid_part_of_a_blended_object_casts_before_it_is_drawn(mode):
    half_solid = np.ones((8, 8, 4), np.float32)
    half_solid[:, 4:, 3] = 0.5
    material = lp.StandardMaterial(color_map=half_solid, alpha_mode=mode)
    awning = lp.Object(lp.shapes.quad(2), material, lp.transform((2, 0, 1)))
    wall = lp.Object(lp.shapes.quad(4), lp.PhongMaterial(1, specular=None))
    sun = lp.directional_light((-2, 0, -1), shadows=True)
    scene = lp.Scene([wall, awning], sun, lp.Camera.orthographic((0, 0, 5), size=4), width=16)
    first, last = float_images(scene.replace(height=16).debug())[:, 8, [6, 10], 0]
    assert_allclose(first, (0, 5**-0.5), atol=1e-3)
    assert_allclose(first, last, atol=1e-3)


def test_memory_does_not_grow_with_the_number_of_passes():
    debugger = showroom(lights=ring_of_lights(200), pixel_light_count=None).debug()
    assert len(debugger) == 3 * 201
    debugger.image(0)
    tracemalloc.start()
    for step in (1, 300, 500):
        debugger.image(step)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 15 * debugger.image(0, dtype=np.float32).nbytes


def test_bad_steps_are_refused():
    debugger = showroom().debug()
    with pytest.raises(IndexError, match="step 12 is outside this frame's 12 draw calls"):
        debugger.image(12)
    with pytest.raises(TypeError, match="step must be an integer"):
        debugger.image(1.5)
    with pytest.raises(ValueError, match="dtype must be uint8 or float32"):
        debugger.image(0, dtype=np.float64)
    assert list(lp.Scene().debug()) == []


@pytest.mark.parametrize("name", ["plain", "teaching shader", "fog", "shadows", "custom"])
def test_one_call_alone_is_its_captured_pass_on_black(name):
    scene = OPAQUE_SCENES[name]()
    frame, debugger = scene.capture("passes", "object_id"), scene.debug()
    for step in (0, 1, 8, 11):
        call, image = debugger[step], debugger.image(step, only=True, dtype=np.float32)
        shown = frame["object_id"] == call.object_index
        assert_allclose(image[shown], frame["passes"][call.pass_index][shown], atol=1e-5)
        beside = scene.capture("alpha", objects=scene.objects[call.object_index])["alpha"] == 0
        assert_allclose(image[beside], 0, atol=1e-5)


@pytest.mark.parametrize(
    ("material", "expected"),
    [
        (lp.UnlitMaterial(0.8, alpha=0.25), 0.2),
        (lp.CustomMaterial(wrapped, color=0, emission=0.1, cull="off"), 0.1),
        (lp.CustomMaterial(wrapped, color=0, emission=0.1, alpha=0.3, blending="One One"), 0.1),
    ],
)
@pytest.mark.parametrize("behind", [[], [lp.Object(lp.shapes.quad(9), lp.UnlitMaterial(0.5))]])
def test_a_base_pass_alone_leaves_out_what_is_behind_it(material, expected, behind):
    card = lp.Object(lp.shapes.quad(1), material, lp.transform((0, 0, 1)))
    camera = lp.Camera.orthographic((0, 0, 5), size=3)
    debugger = lp.Scene([card, *behind], None, camera, background=0.5, width=3, height=3).debug()
    step = [call.object_index for call in debugger].index(0)
    image = debugger.image(step, only=True, dtype=np.float32)[..., 0]
    assert_allclose(image, np.pad([[expected]], 1), atol=1e-6)


def two_awnings(light, material=None):
    """Squares at heights 1 and 2 over a floor, the lower being the wider."""
    awnings = [
        lp.Object(lp.shapes.plane(size), material, lp.transform((0, height, 0)), name="awning")
        for size, height in ((1.2, 1), (0.8, 2))
    ]
    return lp.Scene([lp.shapes.plane(4), *awnings], light, width=32, height=32)


def depths_in(image):
    return np.unique(image[np.isfinite(image)].round(3)).tolist()


def test_shadow_calls_fill_a_map_with_distances_from_the_light():
    spot = lp.spot_light((0, 9, 0), angle=40, range=20, shadows=True, shadow_resolution=64)
    shadows = two_awnings([lp.point_light((0, 5, 0)), spot]).debug().shadows
    assert list(shadows) == [
        (index, 1, 0, f"object {index} awning: shadow map 0, light 1 spot") for index in (1, 2)
    ]
    assert [depths_in(shadows.depth(step)) for step in (0, 1)] == [[8], [7, 8]]
    alone, lower = (np.isfinite(shadows.depth(step, only=True)).sum() for step in (1, 0))
    assert alone / lower == pytest.approx((0.8 / 7) ** 2 / (1.2 / 8) ** 2, rel=0.1)


def test_a_shadow_map_holds_moved_vertices():
    raised = lp.CustomMaterial(wrapped, vertex=lambda vertex: vertex.position + np.array([0, 3, 0]))
    spot = lp.spot_light((0, 9, 0), angle=40, range=20, shadows=True, shadow_resolution=64)
    shadows = two_awnings(spot, raised).debug().shadows
    assert {call.object_index for call in shadows} == {1, 2}
    assert {d for step in range(len(shadows)) for d in depths_in(shadows.depth(step))} == {4, 5}


def test_only_per_pixel_lights_have_shadow_calls():
    scene = two_awnings(lp.point_light((3, 5, 0), shadows=True, shadow_resolution=64))
    assert len(scene.debug().shadows) >= 2
    assert not scene.debug(pixel_light_count=0).shadows
    sun = two_awnings(lp.directional_light(shadows=True)).debug().shadows
    assert depths_in(sun.depth(-1)) == [-1, 0]  # from the middle of the scene
    with pytest.raises(IndexError, match="step 2 is outside this frame's 2 shadow calls"):
        sun.depth(2)


def test_a_textured_shader_needs_no_uvs():
    declared = '_MainTex ("", 2D) = "white" {}'
    white = shaders.material(shaders.one_pass("return 1;"), properties=declared, _MainTex=[[0.5]])
    scene = shaders.cards(lp.Object(lp.shapes.quad(4).replace(uvs=None), white))
    assert_array_equal(scene.debug().image(0, only=True), scene.render())
