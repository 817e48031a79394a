"""What a shader is given: Unity's world, its lights, its properties and its clock."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lightpass as lp
from lightpass._shader import variants
from support.shaders import card, cards, floats, lambert, material, one_pass, text, yard

CASTS = 'Fallback "Diffuse"'
MATTE = lp.PhongMaterial(1, specular=None)
CENTERS = (np.arange(16) + 0.5) / 8 - 1


def shown(fragment, scene=None, **options):
    """Return the image of an expression, on a card or in place of a scene's materials."""
    values = {name: options.pop(name) for name in list(options) if name[0] == "_"}
    properties = options.pop("properties", "")
    surface = material(one_pass(fragment, **options), properties=properties, **values)
    if scene is None:
        return floats(cards(card(surface, size=2)))
    return floats(scene, objects=[item.replace(material=surface) for item in scene.objects])


@pytest.mark.parametrize("options", [{}, {"samples": 4}, {"pixel_light_count": None}])
def test_a_diffuse_shader_gives_the_built_in_picture_in_every_tier(options):
    expected = floats(yard(MATTE, **options))
    image = floats(yard(material(*lambert(), fallback=CASTS), **options))
    assert np.mean(np.abs(image - expected).max(axis=-1) < 1e-3) > 0.999


@pytest.mark.parametrize("pixel_light_count", [0, 1, 4, None])
def test_the_two_pass_shader_of_the_blog_post(assets, pixel_light_count):
    blog = lp.ShaderMaterial(
        assets / "unity/LambertPhoneSimple.shader", _Shininess=20, _AmbientColor="#201828"
    )
    phong = lp.PhongMaterial(shininess=20, ambient_per_pass=True, only_pixel_lights=True)
    scene = yard(phong, pixel_light_count=pixel_light_count, ambient="#201828")
    lights = scene.lights[np.arange(len(scene.lights)) != 2]
    lights["shadows"], lights["falloff"] = "", "linear"
    lights["range"][2:], lights["intensity"] = 3, 0.3
    image = yard(blog).render(pixel_light_count=pixel_light_count, lights=lights)
    difference = np.abs(image.astype(int) - scene.render(lights=lights)).max(axis=-1)
    assert np.mean(difference <= 1) >= 0.999
    with pytest.raises(lp.ShaderError, match=r"(?s)LambertPhoneSimple\.shader.*\d+.*light_dir"):
        yard(blog).render()


def test_shaders_see_z_negated_and_v_up():
    scene = yard(MATTE)
    frame = scene.capture("position", "normal", "uv", "object_id")
    seen = frame["object_id"] >= 0
    for fragment, expected in {
        "i.world, 1": frame["position"] * (1, 1, -1),
        "normalize(i.normal), 1": frame["normal"] * (1, 1, -1),
        "i.uv.x, 1 - i.uv.y, 0, 1": np.pad(frame["uv"], ((0, 0), (0, 0), (0, 1))),
    }.items():
        assert_allclose(shown(fragment, scene)[seen], expected[seen], atol=1e-4)


@pytest.mark.parametrize(
    "camera",
    [
        lp.Camera.look_at((3, 2, 4)),
        lp.Camera.orthographic((3, 2, 4), size=5),
        lp.Camera.from_opencv(
            [[70, 9, 40], [0, 80, 30], [0, 0, 1]], extrinsics=lp.transform((0, 1, 6))
        ),
    ],
)
def test_clip_space_is_the_cameras_own(camera):
    """A vertex that is moved by nothing goes through the matrices and back."""
    scene = yard(MATTE).replace(camera=camera, background=0)
    still = shown("i.screen.xy / i.screen.w * _ScreenParams.xy, 1, 1", scene)
    rows, columns = np.nonzero(still[..., 2])
    assert_allclose(still[rows, columns, :2].T, [columns + 0.5, 71.5 - rows], atol=0.05)
    moved = shown("1, 1, 1, 1", scene, before="v.vertex.xyz += v.normal * _Time.y;")
    assert len(rows) > 300
    assert np.mean(moved[..., 2] != still[..., 2]) < 0.001


def test_derivatives_are_differences_across_a_quad():
    image = shown("ddx(i.world.x * i.world.x), ddy(pow(i.world.y, 3)), fwidth(i.world.x > 0.1), 1")
    assert_allclose(image[0, :, 0], np.diff(CENTERS**2)[::2].repeat(2), atol=1e-6)
    assert_allclose(image[::-1, 0, 1], np.diff(CENTERS**3)[::2].repeat(2), atol=1e-6)
    assert image[0, :, 2].nonzero()[0].tolist() == [8, 9]


def test_loops_run_for_as_long_as_each_pixel_needs():
    collatz = """
        uint n = (uint)i.pos.x + 1; int steps = 0; float sum = 0;
        while (n != 1) {
            n = n % 2 ? 3 * n + 1 : n >> 1; steps++;
            for (uint k = 0; k < n % 5; k++) sum += k * i.world.y;
        }
        return float4(steps, sum, ddy(sum), 1);
    """
    expected = []
    for n in range(1, 17):
        steps = total = 0
        while n != 1:
            n, steps = 3 * n + 1 if n % 2 else n // 2, steps + 1
            total += sum(range(n % 5))
        expected.append((steps, total * CENTERS[-1], total / 8))
    assert_allclose(shown(collatz)[0], expected, atol=1e-4)


def test_a_whole_power_of_properties_reaches_every_vertex():
    scaled = one_pass(
        "i.extra.xxx, 1",
        after="o.extra = pow(_A, _B) * (v.vertex.z + 1);",
        declarations="float _A, _B;",
    )
    grid = card(material(scaled, _A=0.5, _B=3)).replace(mesh=lp.shapes.quad(2, segments=32))
    assert_array_equal(floats(cards(grid)), 0.125)


def test_a_loop_that_never_ends_is_an_error():
    with pytest.raises(ValueError, match="at most 65536 times"):
        shown("float x = i.uv.x; while (x > -1) x += 1; return x;")


def test_a_pixel_is_not_charged_for_its_neighbours_loops():
    turns = """
        float first = fmod(floor(i.uv.x * 16), 2) * 40000, a = 0, b = 0;
        while (a < first) a += 1;
        while (b < 40000 - first) b += 1;
        return float4(a, b, 0, 1);
    """
    assert shown(turns)[0].tolist() == [[0, 40000, 0], [40000, 0, 0]] * 8


def test_textures_have_their_bottom_row_at_v_zero_and_mipmaps():
    image = np.random.default_rng(0).uniform(size=(32, 32, 3)).astype(np.float32)
    halved = image.reshape(16, 2, 16, 2, 3).mean(axis=(1, 3))
    options = {"declarations": "sampler2D _Map; float4 _Map_TexelSize;", "_Map": lp.Texture(image)}
    assert_allclose(shown("tex2D(_Map, i.uv)", **options), halved, atol=1e-3)
    assert_allclose(
        shown("tex2Dlod(_Map, float4(0, 0, 0, 5))", **options)[0, 0], image.mean((0, 1)), atol=1e-3
    )
    corner = shown("tex2Dlod(_Map, float4(_Map_TexelSize.xy / 2, 0, 0))", **options)
    assert_allclose(corner[0, 0], image[-1, 0], atol=1e-4)


def test_colours_are_converted_as_unity_converts_them():
    properties = '_C ("", Color) = (0.5, 1, 2, 0.5) [HDR] _H ("", Color) = (0.5, 1, 2, 1)'
    options = {"properties": properties, "declarations": "float4 _C, _H;"}
    assert_allclose(shown("_C", **options)[0, 0], (0.214041, 1, 2**2.2), rtol=1e-5)
    assert_allclose(shown("_C.aaaa", **options)[0, 0], 0.5)
    assert_allclose(shown("_H", **options)[0, 0], (0.5, 1, 2))
    gamma = cards(card(MATTE), color_space="gamma")
    assert_allclose(shown("_C", gamma, **options)[0, 0], (0.5, 1, 2))
    assert_allclose(shown("_C", gamma, _C="#ff3300", **options)[0, 0], (1, 0.2, 0))


def test_a_script_may_set_arrays_and_matrices():
    options = {"declarations": "float4 _Rows[2]; float4x4 _M;", "_M": np.arange(16).reshape(4, 4)}
    image = shown("_Rows[1].y, _M[1][2], 0, 1", _Rows=[(1, 2, 3, 4), (5, 6, 7, 8)], **options)
    assert image[0, 0].tolist() == [6, 6, 0]


def test_several_arrays_of_unitys_largest_size():
    rows, arrays = np.arange(4092).reshape(1023, 4), "float4 _A[1023], _B[1023]; int _Last;"
    image = shown("_A[_Last] - _B[_Last]", declarations=arrays, _A=3 * rows, _B=rows, _Last=1022)
    assert image[0, 0].tolist() == list(2 * rows[-1, :3])


def test_keywords_come_from_the_material_and_from_toggles():
    body = "float4 c = 0;\n#if RED\nc.r = 1;\n#endif\n#if _GREEN_ON\nc.g = 1;\n#endif\nreturn c;"
    pragmas = "#pragma multi_compile _ RED\n#pragma shader_feature _GREEN_ON"
    plain = material(one_pass(body, pragmas=pragmas), properties='[Toggle] _Green ("", Float) = 0')
    for changes, color in (
        ({}, [0, 0, 0]),
        ({"keywords": ["RED"]}, [1, 0, 0]),
        ({"_Green": True}, [0, 1, 0]),
    ):
        assert floats(cards(card(plain.replace(**changes))))[0, 0].tolist() == color


def test_time_moves_vertices_and_their_shadows():
    rise = "v.vertex.y += _Time.y;"
    caster = one_pass("0, 0, 0, 0", 'Tags { "LightMode" = "ShadowCaster" }', before=rise)
    scene = yard(material(*lambert(before=rise), caster))
    ball, _, floor = scene.objects
    ball, floor = ball.replace(transform=lp.transform((0, 0.7, 0))), floor.replace(material=MATTE)
    risen = ball.replace(material=MATTE, transform=lp.transform((0, 1.2, 0)))
    scene = scene.replace(objects=[ball, floor], lights=scene.lights[:1])
    _, later = np.asarray(
        lp.sweep(lambda time: scene.replace(time=time), time=[0, 0.5], progress=False)
    )
    difference = np.abs(later.astype(int) - scene.render(objects=[risen, floor])).max(axis=-1)
    assert np.mean(difference <= 1) > 0.995


@pytest.mark.parametrize("rotation", [(0, 0, 0), (-20, 30, 10)])
@pytest.mark.parametrize("before", ["", "v.vertex.y += _Time.y;"])
def test_a_quad_is_the_same_with_no_thickness(rotation, before):
    def drawn(thickness):
        pose = lp.transform((0, 0.5, 0), rotation, (1, 2, thickness))
        quad = lp.Object(lp.shapes.quad(), material(*lambert(before=before)), pose)
        return yard(MATTE, time=0.2).render(objects=[quad]).astype(int)

    assert drawn(1).std() > 10
    assert np.mean(np.abs(drawn(0) - drawn(1)).max(axis=-1) <= 1) > 0.998


def test_only_a_caster_pass_casts_and_only_where_it_keeps_its_fragments():
    def shadow(*passes):
        roof = lp.Object(
            lp.shapes.quad((2, 2)),
            material(one_pass("0, 0, 0, 0"), *passes),
            lp.transform((0, 0, 6)),
        )
        sun = lp.directional_light((0, 0, -1), shadows="hard")
        return floats(cards(roof, card(MATTE), lights=sun))[8, [4, 11], 0].tolist()

    state = 'Tags { "LightMode" = "ShadowCaster" }'
    assert shadow() == [1, 1]
    assert shadow(one_pass("0, 0, 0, 0", state)) == [0, 0]
    assert shadow(one_pass("clip(i.uv.x - 0.5); return 0;", state)) == [1, 0]


@pytest.mark.parametrize("blend", ["", "Blend SrcAlpha OneMinusSrcAlpha"])
def test_terms_lights_and_passes_add_up(blend):
    surface = material(
        *lambert(blend, "Blend SrcAlpha One" if blend else "Blend One One", alpha=0.7)
    )
    frame = yard(surface, ambient=0.1).capture("color", *lp.TERMS, "passes", dtype=np.float32)
    assert_allclose(sum(frame[term] for term in lp.TERMS), frame["color"], atol=1e-5)
    assert_allclose(frame["passes"].sum(axis=0) + frame["background"], frame["color"], atol=1e-5)
    assert all(frame[term].max() > 0.001 for term in ("ambient", "main", "add", "vertex", "sh"))


def test_each_light_is_captured_as_on_a_built_in_material():
    lights = yard(MATTE).lights[[0, 2, 3, 4, 5, 6, 7]]  # none is left for SH, which is clamped
    expected = yard(MATTE).capture("lights", lights=lights)["lights"]
    layers = yard(material(*lambert(), fallback=CASTS)).capture("lights", lights=lights)["lights"]
    assert np.mean(np.abs(layers - expected) < 2e-3) > 0.999


def test_without_an_add_pass_lights_go_to_the_vertices():
    tiers = yard(material(lambert()[0])).classify()
    assert tiers.passes.tolist() == [1, 1, 1]


def test_a_changed_property_compiles_nothing(monkeypatch):
    tinted = material(
        one_pass("_C", declarations="float4 _C;"),
        lambert()[1],
        properties='_C ("", Color) = (1, 1, 1)',
    )
    before = floats(yard(tinted))
    monkeypatch.setattr(variants, "Linker", pytest.fail)
    monkeypatch.setattr(variants.Variants, "_compile", pytest.fail)  # nor is a frame drawn twice
    assert_allclose(
        (before - floats(yard(tinted.replace(_C=(1, 0, 1)))))[60, 48], (0, 1, 0), atol=1e-6
    )


def test_a_material_travels_with_its_includes(tmp_path):
    (tmp_path / "tint.cginc").write_text("float4 _C;")
    source = text(
        one_pass("_C", declarations='#include "tint.cginc"'),
        properties='_C ("", Color) = (1, 1, 1)',
    )
    (tmp_path / "a.shader").write_text(source)
    tinted = lp.ShaderMaterial(tmp_path / "a.shader", _C="#ff8000")
    stored = pickle.dumps(tinted)
    (tmp_path / "tint.cginc").unlink()
    lp._scene.shader_source._kept.cache_clear()
    assert pickle.loads(stored) == tinted != tinted.replace(_C=0)
    assert_array_equal(cards(card(pickle.loads(stored))).render()[0, 0], (255, 128, 0))
    assert tinted.properties == {"_C": tinted._C} == {"_C": (1, 128 / 255, 0, 1)}


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"_Colour": 1}, TypeError, "did you mean _Color"),
        ({"_Color": (1, 2)}, ValueError, "_Color must be a grey level"),
        ({"_Color": (255, 128, 0)}, ValueError, "8-bit levels"),
        ({"keywords": [1]}, TypeError, "list of names"),
        ({"queue": -1}, ValueError, "queue"),
        ({"source": 3}, TypeError, "text"),
        ({"source": None}, TypeError, "either the path"),
    ],
)
def test_bad_arguments(arguments, error, message):
    source = text(one_pass("1, 1, 1, 1"), properties='_Color ("", Color) = (1, 1, 1)')
    with pytest.raises(error, match=message):
        lp.ShaderMaterial(**{"source": source} | arguments)


def test_the_debugger_steps_through_a_shaders_passes():
    steps, expected = yard(material(*lambert(), fallback=CASTS)).debug(), yard(MATTE).debug()
    assert list(steps) == list(expected)
    for step in (0, 2, 6, -1):
        assert np.mean(np.abs(steps.image(step).astype(int) - expected.image(step)) <= 1) > 0.999


def test_a_lightmap_and_fog_reach_a_surface_shader():
    diffuse = lp.ShaderMaterial(
        source="""Shader "Diffuse" { SubShader { CGPROGRAM
        #pragma surface surf Lambert
        struct Input { float3 worldPos; };
        void surf(Input IN, inout SurfaceOutput o) { o.Albedo = 1; }
        ENDCG } }"""
    )
    scene = yard(MATTE, fog=lp.Fog(density=0.05))
    floor = scene.objects[2]
    baked = np.random.default_rng(0).random((4, 4, 3))
    floor = floor.replace(mesh=floor.mesh.replace(uvs2=floor.mesh.uvs), lightmap=baked)
    image = floats(scene, objects=floor.replace(material=diffuse))
    assert_allclose(image, floats(scene, objects=floor), atol=0.03)


def test_many_materials_of_one_shader_compile_each_variant_once(monkeypatch):
    tinted = material(one_pass("_Many", declarations="float4 _Many;"))
    compiled, program = [], variants.Linker.program
    monkeypatch.setattr(variants.Linker, "program", lambda *a: compiled.append(a) or program(*a))
    objects = [
        card(tinted.replace(_Many=[k, 0, 0]), z=k / 9, x=x + 1.95) for k, x in enumerate(CENTERS)
    ]
    assert floats(cards(*objects))[8, :, 0].tolist() == list(range(16))
    assert len(compiled) == 1


def test_a_name_without_its_underscore_is_refused():
    declared = '_Color ("Color", Color) = (1, 1, 1, 1)'
    with pytest.raises(TypeError, match="did you mean _Color"):
        material(one_pass("return 1;"), properties=declared, Color="#ff0000")
