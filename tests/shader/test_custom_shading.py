"""CustomMaterial in the forward path: its inputs, culling, tiers, shadows and captures."""

import numpy as np
import pytest

import lightpass as lp
from benchmarks import scenes
from benchmarks.scenes import phong, with_custom_phong
from support.custom_models import ball_scene, inputs_of, shaded, toon

NOISE = np.random.default_rng(0).integers(0, 256, (64, 64, 4), np.uint8)


def small(scene, **changes):
    return scene.replace(width=240, height=135, **changes)


def with_materials(scene, **changes):
    objects = [it.replace(material=it.material.replace(**changes)) for it in scene.objects]
    return scene.replace(objects=objects)


def with_cookies():
    spot = lp.spot_light((0, 5, 2), (0, -1, -0.4), angle=70, cookie=0)
    return small(scenes.teaching(), lights=[spot, lp.directional_light(cookie=0)], cookies=[NOISE])


def with_indirect_light():
    scene = small(scenes.teaching(), ambient=NOISE[:8, :16, :3] / 255, pixel_light_count=0)
    ball, floor = scene.objects
    floor = floor.replace(
        mesh=floor.mesh.replace(uvs2=floor.mesh.uvs), lightmap=NOISE[:4, :4] / 255
    )
    return with_materials(scene.replace(objects=[ball, floor]), occlusion_map=NOISE)


PHONG_SCENES = {
    "teaching": lambda: small(scenes.teaching()),
    "field": lambda: small(scenes.field()),
    "lamps": lambda: small(scenes.lamps()),
    "varied": lambda: small(scenes.varied(scenes.teaching(), 1)),
    "tiers": lambda: small(scenes.field(), pixel_light_count=2),
    "shadows": lambda: small(scenes.shadows("soft")),
    "msaa": lambda: small(scenes.teaching(), samples=4),
    "fog": lambda: small(scenes.teaching(), fog=lp.Fog()),
    "fade": lambda: small(scenes.transparency()),
    "premultiplied": lambda: with_materials(
        small(scenes.transparency()), alpha_mode="premultiplied"
    ),
    "cutout": lambda: with_materials(
        small(scenes.teaching()), color_map=NOISE[:8, :8], alpha_mode="cutout", double_sided=True
    ),
    "maps": lambda: with_materials(
        small(scenes.teaching()),
        **dict.fromkeys(("color_map", "emission_map", "normal_map", "occlusion_map"), NOISE),
    ),
    "cookies": with_cookies,
    "indirect": with_indirect_light,
}


@pytest.mark.parametrize("name", PHONG_SCENES)
def test_lambert_and_phong_match_the_built_in_material(name):
    scene = PHONG_SCENES[name]()
    expected = scene.render(dtype=np.float32)
    assert expected.std() > 0.02
    np.testing.assert_allclose(with_custom_phong(scene).render(dtype=np.float32), expected, 0, 1e-4)


def test_captures_match_the_built_in_material():
    scene = with_materials(small(scenes.lamps(), pixel_light_count=2), emission=0.1)
    names = ("terms", "lights", "passes", "add_passes", "albedo", "normal")
    expected, found = scene.capture(*names), with_custom_phong(scene).capture(*names)
    for name in expected:
        np.testing.assert_allclose(found[name], expected[name], 0, 1e-4, err_msg=name)


def test_the_inputs_are_what_the_geometry_says():
    scene = ball_scene()
    surface, light = inputs_of(scene)
    frame = scene.capture("position", "normal", "uv", "albedo")
    to_light = scene.lights["position"][0] - frame["position"]
    pairs = [
        *((getattr(surface, name), frame[name]) for name in ("position", "normal", "uv")),
        (surface.color, frame["albedo"]),
        (surface.view_direction, lp.normalize(scene.camera.position - frame["position"])),
        (light.direction, lp.normalize(to_light)),
        (light.attenuation, 1 - lp.length(to_light) / 6),
        (light.color, np.broadcast_to(1.2 * np.array([0.9, 0.7, 0.4]), light.color.shape)),
    ]
    for found, expected in pairs:
        np.testing.assert_allclose(found, expected, atol=2e-6)


@pytest.mark.parametrize("given", ["uvs", "tangents", "nothing"])
def test_the_tangent_frame_is_orthonormal_and_runs_along_u(given):
    scene = ball_scene()
    ball = lp.shapes.sphere()
    east = lp.normalize(lp.cross((0, 1, 0), ball.normals))
    mesh = {
        "uvs": ball,
        "tangents": ball.replace(tangents=lp.vector(east, 1)),
        "nothing": ball.replace(uvs=None),
    }[given]
    scene = scene.replace(objects=lp.Object(mesh), camera=lp.Camera.look_at((0, 0, 1.5)))
    normal, tangent, bitangent = (
        shaded(scene, lambda s, light, name=name: getattr(s, name))
        for name in ("normal", "tangent", "bitangent")
    )
    np.testing.assert_allclose(lp.length(tangent), 1, atol=1e-6)
    np.testing.assert_allclose(lp.dot(tangent, normal), 0, atol=1e-6)
    np.testing.assert_allclose(bitangent, lp.cross(normal, tangent), atol=1e-6)
    assert lp.dot(tangent, lp.normalize(lp.cross((0, 1, 0), normal))).min() > 0.99


def scattered_lamps():
    rng = np.random.default_rng(3)
    places = rng.uniform((-5, 0.2, -5), (5, 2, 5), (24, 3))
    falloff = ["linear", "unity", "inverse_square"] * 4
    points = lp.point_light(places[:12], range=rng.uniform(1, 3, 12), falloff=falloff)
    aims, cone = rng.normal((0, -1, 0), 0.5, (12, 3)), {"angle": 70, "range": 4}
    spots = [
        lp.spot_light(places[12:18], aims[:6], falloff=falloff[:6], **cone),
        lp.spot_light(places[18:], aims[6:], inner_angle=40, **cone),
    ]
    return small(scenes.teaching(), lights=[points, *spots], ambient=0, background=0)


def test_a_function_that_ignores_attenuation_counts_exactly_the_lights_in_reach():
    scene = scattered_lamps()
    frame = scene.capture("position", "object_id")
    offsets = frame["position"][..., None, :] - scene.lights["position"]
    to_range = scene.lights["range"] - lp.length(offsets)[..., 0]
    cosines = lp.dot(lp.normalize(offsets), lp.normalize(scene.lights["direction"]))[..., 0]
    to_cone = np.where(scene.lights["type"] == "spot", cosines - np.cos(np.radians(35)), 1)
    margin = np.minimum(to_range, to_cone)
    clear = (frame["object_id"] >= 0) & (abs(margin) > 1e-4).all(axis=-1)

    counts = shaded(scene, lambda surface, light: 1)[..., 0]
    assert counts.max() >= 4
    np.testing.assert_array_equal(counts[clear], (margin > 0).sum(axis=-1)[clear])


@pytest.mark.parametrize("shadows", [False, "soft"])
def test_tiles_and_culling_never_change_a_pixel(shadows):
    """A light that lies outside a batch is culled; splitting the floor changes every batch."""
    scene = scattered_lamps()
    lights = scene.lights.copy()
    lights["shadows"] = lights["soft_shadows"] = bool(shadows)
    lights["shadow_resolution"] = 64
    ball, floor = scene.objects
    whole = lp.shapes.plane(12, segments=12)
    diagonal = [0, 0, len(whole.vertices) - 1]  # keeps the bounds, and so the order of the lights
    parts = (whole.replace(faces=[*whole.faces[k::37], diagonal]) for k in range(37))
    pieces = [floor.replace(mesh=part) for part in parts]

    def heedless(surface, light):
        return lp.vector(light.direction.xy + 2, light.attenuation + 1)

    joined = scene.replace(objects=[ball, floor.replace(mesh=whole)], lights=lights)
    split = joined.replace(objects=[ball, *pieces])
    np.testing.assert_array_equal(shaded(split, heedless), shaded(joined, heedless))


def test_the_function_is_run_in_shadow_and_facing_away():
    scene = small(scenes.teaching(), lights=lp.directional_light(shadows=True), ambient=0)
    frame = scene.capture("object_id", "position")
    image = shaded(scene, lambda surface, light: (1, light.attenuation, 0))
    under_ball = (frame["object_id"] == 1) & (lp.length(frame["position"])[..., 0] < 0.8)
    assert (image[frame["object_id"] >= 0, 0] == 1).all()
    assert under_ball.any()
    assert (image[under_ball, 1] == 0).all()


def test_a_light_shared_between_tiers_is_weighted_after_the_function():
    lights = lp.point_light([(0, 0, 3), (1, 0, 3), (2, 0, 3)], range=20)
    scene = ball_scene(size=4).replace(lights=lights, pixel_light_count=2)
    shares = scene.classify().weights[0, :, 1]
    assert 0 < shares[1] < 1
    image = shaded(scene, lambda surface, light: light.color**2, lambda surface, indirect: 0)
    np.testing.assert_allclose(image, shares.sum(), 1e-6)


def test_the_base_function_replaces_indirect_light_and_keeps_emission():
    scene = ball_scene().replace(ambient=(0.1, 0.2, 0.3))
    surface, light = inputs_of(scene.replace(ambient=0))

    def rim(surface, indirect):
        return np.sqrt(indirect) + (1 - lp.dot(surface.normal, surface.view_direction)) ** 2

    expected = toon(surface, light, 1) + rim(surface, np.array(scene.ambient)) + 0.25
    np.testing.assert_allclose(
        shaded(scene, toon, rim, bands=1, emission=0.25), expected, atol=1e-6
    )


def test_terms_and_passes_add_up_under_any_base_function():
    material = lp.CustomMaterial(phong, lambda s, indirect: np.sqrt(abs(indirect)) + 0.1)
    scene = small(scenes.field(), pixel_light_count=1, background=0)
    scene = scene.replace(objects=[it.replace(material=material) for it in scene.objects])
    frame = scene.capture("color", "terms", "unlit", "lights", "passes", dtype=np.float32)
    assert min(frame[name].max() for name in ("emission", "ambient", "vertex", "sh")) > 0.01
    np.testing.assert_array_equal(frame["color"], scene.render(dtype=np.float32))
    np.testing.assert_allclose(sum(frame[term] for term in lp.TERMS), frame["color"], atol=1e-5)
    np.testing.assert_allclose(frame["unlit"] + frame["lights"].sum(0), frame["color"], atol=1e-5)
    np.testing.assert_allclose(frame["passes"].sum(0), frame["color"], atol=1e-5)


def test_a_term_of_a_base_function_is_the_same_when_it_is_captured_alone():
    lamps = lp.point_light([(1, 1, 2), (-1, 1, 2)], render_mode="not_important")
    material = lp.CustomMaterial(toon, lambda surface, indirect: np.sqrt(indirect), bands=3)
    scene = ball_scene(material).replace(lights=lamps, ambient=0.1)
    assert np.array_equal(scene.capture("ambient")["ambient"], scene.capture("terms")["ambient"])


def test_the_plain_base_function_changes_no_term():
    scene = with_indirect_light()
    written_out = with_materials(
        with_custom_phong(scene), base=lambda s, indirect: s.color * indirect
    )
    expected, found = scene.capture("terms", "lights"), written_out.capture("terms", "lights")
    assert min(expected[name].max() for name in ("ambient", "lightmap", "vertex")) > 0.01
    for name in expected:
        np.testing.assert_allclose(found[name], expected[name], 0, 1e-5, err_msg=name)


def test_a_light_that_gives_nan_adds_nothing_and_infinity_stays_finite():
    lights = lp.directional_light([(0, 0, -1), (0, 0, 1)])
    scene = ball_scene(size=4).replace(lights=lights)
    image = shaded(scene, lambda s, light: (np.sqrt(light.direction.z), 1 / (s.uv.x * 0), 0))
    np.testing.assert_allclose(image, np.broadcast_to((1, 1e30, 0), image.shape), 1e-6)


@pytest.mark.parametrize("uv_set", [0, 1])
def test_sampling_at_the_surface_uv_is_filtered_like_a_map(uv_set):
    texture = lp.Texture(NOISE, uv_set=uv_set, transform=[(9, 0, 0), (0, 7, 0)])
    scene = ball_scene()
    mesh = scene.objects[0].mesh
    scene = scene.replace(objects=lp.Object(mesh.replace(uvs2=mesh.uvs[:, ::-1], colors=None)))
    as_map = shaded(scene, lambda surface, light: surface.color, color_map=texture)
    np.testing.assert_array_equal(shaded(scene, lambda s, light: lp.sample(texture, s.uv)), as_map)
