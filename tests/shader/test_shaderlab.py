"""What is read from ShaderLab's blocks, and from the files that a shader names."""

import codecs

import pytest

from lightpass._shader import ir
from lightpass._shader.description import Property, ShaderError, State, StencilFace
from support.hlsl import compiled, in_pass, read, returning
from support.platforms import needs_posix

WHITE = "float4 frag() : SV_Target { return 1; }"


def red_of(variants):
    return ir.value_of(variants[0].color[0])


def test_properties():
    properties = """
        [HDR] [Header(Main, colour)] _Color ("Tint", COLOR) = (1, .5, -2e-1)
        _Gloss("Gloss", range( - 1, 8.)) = 0.5f
        _Wind ("風", Vector) = (1, 2, 3, 4); _Count ("", Int) = 3
        [NoScaleOffset] _Map ("Map", 2D) = "bump" { TexGen EyeLinear }
        _Sky ("Sky", CUBE) = "_Skybox" {}"""
    assert read(in_pass(WHITE, properties=properties)).properties == [
        Property("_Color", "color", (1, 0.5, -0.2, 1), "Tint", ("HDR", "Header(Main, colour)")),
        Property("_Gloss", "float", 0.5, "Gloss", range=(-1, 8)),
        Property("_Wind", "vector", (1, 2, 3, 4), "風"),
        Property("_Count", "float", 3),
        Property("_Map", "texture", "bump", "Map", ("NoScaleOffset",)),
        Property("_Sky", "cube", "gray", "Sky"),
    ]


STATES = {
    "cull off zwrite Off ZTEST greater": State(cull=0, depth_write=0, depth_test=5),
    "Cull [_Side] ZTest On Offset -1, [_Units]": State(
        cull="_Side", offset_factor=-1, offset_units="_Units"
    ),
    "Blend SrcAlpha OneMinusSrcAlpha": State(
        source_color=5, destination_color=10, source_alpha=5, destination_alpha=10
    ),
    "Blend DstColor [_To], Zero One BlendOp RevSub, Max": State(
        source_color=2, destination_color="_To", source_alpha=0, destination_alpha=1
    )._replace(color_operation=2, alpha_operation=4),
    "Blend One One Blend Off Blend 1 One One AlphaToMask Off": State(),
    "ColorMask RB": State(color_mask=10),
    "ColorMask 0": State(color_mask=0),
    "Stencil { Ref 3 ReadMask 1 Comp Equal PassBack IncrWrap ZFail Invert }": State(
        stencil_reference=3,
        stencil_read_mask=1,
        stencil_front=StencilFace(3, 0, 0, 5),
        stencil_back=StencilFace(3, 6, 0, 5),
    ),
}


@pytest.mark.parametrize("commands", STATES)
def test_render_state(commands):
    assert read(in_pass(WHITE, commands)).passes[0].state == STATES[commands]


def test_passes_inherit_and_other_paths_are_left_out():
    shader = read("""Shader "Layers" { Category { Cull Front Tags { "Queue" = "Transparent - 5" }
        SubShader { Tags { "RenderPipeline" = "UniversalPipeline" } Pass { } }
        SubShader {
            Pass { Name "A" }
            Pass { Tags { "LightMode" = "Deferred" } }
            GrabPass { "_Behind" Name "BASE" }
            Pass { Name "B" Cull Off
                   Tags { "LightMode" = "ForwardBase" "PassFlags" = "OnlyDirectional" } }
            ZWrite Off
        } } Fallback "VertexLit" CustomEditor "Inspector" }""")
    assert shader.queue == 2995
    assert [(p.name, p.light_mode, p.state.cull, p.state.depth_write) for p in shader.passes] == [
        ("A", "Always", 1, 0),
        ("_Behind", "Grab", 2, 1),
        ("B", "ForwardBase", 0, 0),
        ("ShadowCaster", "ShadowCaster", 2, 1),
    ]
    assert shader.passes[2].only_directional


@pytest.mark.parametrize(
    ("fallback", "discards"),
    [
        ('"Standard"', [False]),
        ('"Transparent/Cutout/Diffuse"', [True]),
        ('"Transparent/Diffuse"', []),
    ],
)
def test_a_fallback_brings_its_shadow_caster(fallback, discards):
    casters = compiled(f'Shader "" {{ SubShader {{ Pass {{ }} }} Fallback {fallback} }}')[1:]
    assert [ir.value_of(each.discard) is None for each in casters] == discards


def test_a_variant_has_one_keyword_of_each_set():
    code = """#pragma multi_compile A B
    #pragma shader_feature C // or D
    #pragma multi_compile_fwdbase nolightmap
    #pragma skip_variants SHADOWS_SCREEN
    float4 frag() : SV_Target { return 0
    #ifdef A
        + 1
    #endif
    #ifdef C
        + 2
    #endif
    ; }"""
    (only,) = read(in_pass(code)).passes
    assert only.keywords == {"A", "B", "C", "DIRECTIONAL", "LIGHTPROBE_SH", "VERTEXLIGHT_ON"}
    assert [red_of([only.compile(frozenset(on))]) for on in ("", "B", "BC")] == [1, 0, 2]


def write(folder, **files):
    for name, text in files.items():
        path = folder / name.replace("__", "/").replace("_", ".")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def including(name):
    return returning("return RED;", f'#include "{name}"')


def test_includes_count_from_the_file_that_names_them_and_travel_with_the_shader(tmp_path):
    write(
        tmp_path,
        lib__a_cginc='#pragma once\n#include "b.cginc"\n#include "../lib/a.cginc"',
        lib__b_cginc='#include "UnityCG.cginc"\n#define RED 0.25',
    )
    files = {}
    assert red_of(compiled(including(r"Lib\A.cginc"), tmp_path, files=files)) == 0.25
    assert red_of(compiled(including(r"Lib\A.cginc"), files=files)) == 0.25


def test_a_file_beside_the_shader_replaces_a_built_in_include(tmp_path):
    write(tmp_path, Lighting_cginc="#define RED 0.5")
    assert red_of(compiled(including("Lighting.cginc"), tmp_path)) == 0.5


@pytest.mark.parametrize("name", ["../Shared/a.cginc", "Assets/Shared/a.cginc"])
def test_an_include_outside_the_folder_needs_a_root(tmp_path, name):
    write(tmp_path, Assets__Shared__a_cginc="#define RED 1", Assets__Toon__b_cginc="")
    with pytest.raises(ShaderError, match=r"line 2: the include .* which root= widens"):
        compiled(including(name), tmp_path / "Assets/Toon")
    assert red_of(compiled(including(name), tmp_path / "Assets/Toon", tmp_path)) == 1


@needs_posix
def test_a_link_does_not_lead_out_of_the_root(tmp_path):
    write(tmp_path, secret_txt="#define RED 1", inside__b_cginc="")
    (tmp_path / "inside/a.cginc").symlink_to(tmp_path / "secret.txt")
    files = {}
    with pytest.raises(ShaderError, match="is missing"):
        compiled(including("a.cginc"), tmp_path / "inside", files=files)
    assert files == {}


def test_use_pass_finds_a_shader_by_its_name(tmp_path):
    other = (
        including("a.cginc").replace('"Test"', '"My/Toon"').replace("Pass {", 'Pass { Name "Ink"')
    )
    write(tmp_path, far__Toon_shader=other, far__a_cginc="#define RED 0.75", near__b_cginc="")
    source, files = 'Shader "" { SubShader { UsePass "My/Toon/INK" } }', {}
    assert red_of(compiled(source, tmp_path / "near", tmp_path, files)) == 0.75
    assert red_of(compiled(source, files=files)) == 0.75
    with pytest.raises(ShaderError, match="'My/Toon' is not beside this one, nor under root="):
        read(source, tmp_path / "near")


COMMENTED = returning("return HALF; // 表示\n/* 光照 */", "#define HALF \\\n 0.5 // 能")
SAVED = {
    "crlf": COMMENTED.replace("\n", "\r\n").encode(),
    "cr": COMMENTED.replace("\n", "\r").encode(),
    "byte-order mark": codecs.BOM_UTF8 + COMMENTED.encode(),
    "no-break spaces": COMMENTED.replace(" ", "\xa0").encode(),
    **{name: COMMENTED.encode(name) for name in ("utf-16", "gbk", "shift_jis", "big5")},
}


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_how_a_file_was_saved_makes_no_difference(data):
    assert red_of(compiled(data)) == 0.5
