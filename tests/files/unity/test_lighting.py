"""Lights, the quality level, the surroundings and probes."""

import numpy as np
import pytest

import lightpass as lp
from support.unity_project import (
    CUBE,
    DEFAULT_SKYBOX,
    PLANE,
    QUAD,
    SPHERE,
    built_in,
    rgba,
    xyz,
)

SPOT, SUN, POINT = range(3)
STATIC = 2**32 - 1
SIDES = np.uint8(
    [(255, 0, 0), (0, 255, 255), (0, 255, 0), (255, 0, 255), (0, 0, 255), (255, 255, 0)]
)


def test_a_lights_settings_carry_over(project, scene, load):
    project.quality(pixelLightCount=2, shadows=1, antiAliasing=8)
    settings = {"m_Range": 7, "m_SpotAngle": 50, "m_RenderMode": 2, "m_Lightmapping": 1}
    shadows = {"m_Type": 2, "m_Strength": 0.5}
    scene.light(
        SPOT, (1, 2, 3), (50, -30), m_Shadows=shadows, m_CullingMask={"m_Bits": 5}, **settings
    )
    loaded = load()
    (light,) = loaded.lights
    assert np.allclose(light["position"], (1, 2, -3))
    assert np.allclose(light["direction"], (-0.32139, -0.76604, -0.55667), atol=1e-5)
    names = ["range", "angle", "render_mode", "bake", "falloff", "culling_mask", "shadow_strength"]
    assert light[names].item() == (7, 50, "not_important", "mixed", "unity", 5, 0.5)
    assert (light["shadows"], light["soft_shadows"]) == (True, False)
    assert (loaded.pixel_light_count, loaded.samples) == (2, 8)


@pytest.mark.parametrize(
    ("space", "linear_intensity", "expected"),
    [(0, 0, 1.5), (0, 1, 1.5), (1, 0, 1.5**2.2), (1, 1, 0.64212)],
)
def test_intensity_is_unitys(project, scene, load, space, linear_intensity, expected):
    project.settings("ProjectSettings", m_ActiveColorSpace=space)
    project.settings("GraphicsSettings", m_LightsUseLinearIntensity=linear_intensity)
    scene.shape("Wall", QUAD, built_in(10302))
    scene.camera()
    scene.light(m_Color=rgba(0.5, 0.5, 0.5), m_Intensity=3)
    assert np.allclose(load().render(dtype=np.float32)[16, 16], expected, rtol=1e-4)


def test_lights_rank_by_their_colour_as_authored(project, scene, load):
    project.quality(pixelLightCount=1)
    scene.shape("Box")
    for color in ((1, 0, 0), (0.5, 0.5, 0.5)):
        scene.light(POINT, (0, 2, 0), m_Color=rgba(*color))
    tiers = load(blend_lights=False).classify()
    assert (tiers.tier(0, 0), tiers.tier(0, 1)) == ("vertex", "add")


def test_a_suns_shadow_width_is_seven_of_unitys_texels(project, scene, load):
    """In this view, Unity gives its 512-texel map a sphere of radius sqrt(7114.548)."""
    project.quality(shadows=2, shadowCascades=1, shadowDistance=150, shadowResolution=2)
    scene.camera(**{"field of view": 45})
    scene.light(m_Shadows={"m_Type": 2})
    width = load(width=200, height=150).lights["shadow_width"]
    assert np.isclose(width, 7 * 2 * np.sqrt(7114.548) / 512, rtol=0.01)


@pytest.mark.parametrize(("roll", "lit"), [(0, (0, 1)), (90, (0, 0))])
@pytest.mark.parametrize("kind", [SPOT, SUN, POINT])
def test_a_cookie_is_its_alpha_and_turns_with_its_light(project, scene, load, kind, roll, lit):
    pixels = np.zeros((16, 16, 4), np.uint8)
    pixels[:8, 8:, 3] = 255
    cookie = project.write("Cookie.png", pixels)
    scene.shape("Wall", QUAD, built_in(10302), at=(5, 0, 0))
    scene.camera((5, 0, -3), orthographic=1, **{"orthographic size": 0.5})
    scene.light(kind, (5, 0, -1), (0, 0, roll), m_Cookie=cookie, m_SpotAngle=90, m_CookieSize=2)
    quarters = load().render()[8::16, 8::16, 0]
    assert np.argwhere(quarters > 50).tolist() == [list(lit)]


def test_ambient_and_fog(scene, load):
    colors = {"m_AmbientSkyColor": rgba(1, 0, 0), "m_AmbientEquatorColor": rgba(0, 1, 0)}
    fog = {"m_Fog": 1, "m_FogMode": 1, "m_FogColor": rgba(1, 1, 1), "m_LinearFogEnd": 40}
    scene.lighting(m_AmbientMode=1, m_AmbientGroundColor=rgba(0, 0, 1), **colors, **fog)
    loaded = load()
    assert loaded.ambient == lp.Gradient(*np.eye(3))
    assert loaded.fog == lp.Fog(1, "linear", end=40)


def test_the_default_sky_follows_the_sun_and_is_reflected_under_any_ambient(scene, load):
    scene.lighting(m_SkyboxMaterial=DEFAULT_SKYBOX)
    scene.light(turn=(90, 0))
    loaded = load()
    assert loaded.background.sun_direction is None
    assert np.allclose(loaded.lights["direction"], (0, -1, 0), atol=1e-6)
    assert (loaded.ambient, loaded.reflections) == ((0, 0, 0), loaded.background)


@pytest.mark.parametrize("shader", ["strip", "six sided", "panoramic"])
def test_a_pictured_sky_lies_as_in_unity(project, scene, load, shader):
    faces = SIDES[:, None, None].repeat(8, axis=1).repeat(8, axis=2)
    if shader == "strip":
        sky = project.material("Sky", 103, _Tex=project.write("Sky.png", np.hstack(faces)))
    elif shader == "six sided":
        slots = ("_LeftTex", "_RightTex", "_UpTex", "_DownTex", "_FrontTex", "_BackTex")
        sides = {
            it: project.write(f"{it}.png", face) for it, face in zip(slots, faces, strict=True)
        }
        sky = project.material("Sky", 104, **sides)
    else:  # +x is in the middle, with +z to its left
        around = np.roll(np.hstack(faces[[1, 4, 0, 5]]), -4, axis=1)
        sky = project.material("Sky", 108, _MainTex=project.write("Sky.png", around))
    scene.lighting(m_SkyboxMaterial=sky)
    loaded = load()
    for side, target in ((0, (1, 0, 0)), (1, (-1, 0, 0)), (4, (0, 0, -1)), (5, (0, 0, 1))):
        view = lp.Camera.look_at((0, 0, 0), target)
        assert np.array_equal(loaded.render(camera=view)[16, 16], SIDES[side])


@pytest.mark.parametrize(
    ("mode", "flags", "is_seen"), [(1, 0, True), (0, 0, False), (0, STATIC, True)]
)
def test_a_reflection_probe_sees_what_unitys_would(project, scene, load, mode, flags, is_seen):
    red, mirror = (
        project.material("Red", 10755, _Color=(1, 0, 0)),
        project.material("Mirror", _Metallic=1, _Glossiness=1),
    )
    scene.shape("Mirror", QUAD, mirror)
    scene.shape(
        "Behind the eye", CUBE, red, at=(0, 0, -5), scale=(3, 3, 1), m_StaticEditorFlags=flags
    )
    scene.node(
        "Probe",
        ReflectionProbe={"m_Mode": mode, "m_Resolution": 16, "m_BackGroundColor": rgba(0, 0, 0)},
    )
    scene.camera()
    assert load().render()[16, 16].tolist() == [255 * is_seen, 0, 0]


def test_static_flags_baked_lights_and_probe_groups_make_a_bake(scene, load):
    pytest.importorskip("embreex")
    scene.shape("Floor", PLANE, built_in(10302), m_StaticEditorFlags=STATIC)
    scene.shape("Ball", SPHERE, built_in(10302), at=(0, 1, 0))
    scene.light(turn=(90, 0), m_Lightmapping=2)
    scene.node(
        "Probes", (0, 1, 2), LightProbeGroup={"m_SourcePositions": [xyz(1, 0, 0), xyz(-1, 0, 0)]}
    )
    scene.camera((0, 4, 0), (90, 0))
    loaded = load()
    assert loaded.light_probes.positions.tolist() == [[-1, 1, -2], [1, 1, -2]]
    baked = lp.bake(loaded, texels_per_unit=1, samples=32, progress=False)
    assert [it.lightmap is not None for it in baked.objects] == [True, False]
    assert baked.classify().tier(1, 0) != loaded.classify().tier(1, 0) == "base"
    for image in (loaded.render(), baked.render()):
        assert min(image[16, 16, 0], image[2, 2, 0]) > 240


def test_the_users_fields_win(scene, load):
    scene.light(m_Shadows={"m_Type": 2})
    loaded = load(lights=[], ambient=0.25, samples=4, pixel_light_count=None)
    assert (len(loaded.lights), loaded.ambient[0], loaded.samples) == (0, 0.25, 4)
    assert loaded.pixel_light_count is None


def test_a_plain_material_may_be_the_skybox(project, scene, load):
    scene.lighting(m_SkyboxMaterial=project.material("Solid", 10755, _Color=(1, 0.6, 0)))
    assert load().render()[16, 16].tolist() == [255, 153, 0]


def test_unity_4s_ambient_light(scene, load):
    scene.add("RenderSettings", m_AmbientLight=rgba(1, 0, 0))
    assert tuple(load().ambient) == (1, 0, 0)
