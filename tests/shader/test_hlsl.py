"""HLSL means what its reference says, whether a number is known while compiling or only later."""

import numpy as np
import pytest

from support.hlsl import color_of, in_pass, returning

# Statements that leave a number in `r`, given x = 3.
PROGRAMS = {
    "r = 1 + 2 * x - 8 / 4 / 2": 6,
    "r = 1 << 2 + (int)x & 62 | 1": 33,
    "r = x > 2 == 1 < x": 1,
    "r = x < 2 ? 1 : x < 4 ? 2 : 3": 2,
    "r = 7 / 2 + 7 / (int)x + 1 / 2.": 5.5,
    "r = 10 + -7 % (int)x + (int)-2.9": 7,
    "r = 2 + fmod(-1.5, x - 2)": 1.5,
    "r = 0x10 + 010 + 1e1 + .5f + 1.h + 2u": 37.5,
    "r = 2.0.xx.y + 1.xxx.z + x.rr.g": 6,
    "r = (uint)(2 - (int)x) > 5": 1,
    "r = countbits((uint)x * 5) + !x + !!x + (x && 0) + (x || 0)": 6,
    "int k = x; r = k++ * 10; r += ++k": 35,
    "r = (x += 1, x * 2)": 8,
    "float a, b; a = b = x; r = a + b": 6,
    "float3 v = float4(1, 2, x, 4); v.zx = v.xz; r = dot(v, float3(100, 10, 1))": 321,
    "float4 v = x; v.yzw.y = 5; v[x] = 7; r = dot(v, 1)": 18,
    "float2x2 m = {1, 2, x, 4}; m._m01_m10 = m._21_12; r = mul(m, float2(10, 1)).x": 13,
    "float2x3 m = {1, 2, x, 4, 5, 6}; r = mul(float2(10, 1), m).z + m[1][x - 1]": 42,
    "float3x3 m = {2, 0, 1, 1, x, 0, 0, 1, 4}; r = determinant(m)": 25,
    "vector<float, 2> v = x; matrix<float, 2, 2> m = 2; r = mul(m, v).y": 12,
    "float a[2][2] = {{1, 2}, {3, 4}}; a[x - 2][x - 3] = 9; r = a[1][0] + a[0][x - 2]": 11,
    "struct S { float a; int b[2]; } s = {1, 2, 3}; s.b[x - 2] += 4; r = s.b[1]": 7,
    "struct S { float2 a; float b; } s = {1, x, 5}; r = ((int2)s).y + (float)s": 4,
    "r = 1; { float r = 5; x += r; } r += x": 9,
    "if (x > 1) if (x > 5) r = 1; else r = 2": 2,
    "for (int k = 0; k < 1000; k++) r += x": 3000,
    "for (int k = 0; k < x; k++) for (int n = 0; n <= k; n++) r += 1": 6,
    "for (int k = 0; ; k++) { if (k == x) break; if (k == 1) continue; r += k + 1; } r += k": 7,
    "float a[3] = {1, 2, 4}; for (int k = 0; k < 5; k++) { if (k >= x) break; r += a[k]; }": 7,
    "do r += 1; while (x < 0)": 1,
    "if (x > 5) while (x > 0) x += 1; r = x": 3,
    "for (int k = 0; k < x; k++) { if (k > 1) r += y; y = k; }": 1,
    "for (int k = 0; k < 9; k++) for (int n = 0; n < x; n++) if (k * n == 8) return k + n": 6,
    "while (x--) switch ((int)x) { case 0: continue; case 1: r += 1; default: r += 10; }": 21,
    "switch ((int)x) { case 1: float t = 4; break; case 3: t = 2; r = t; }": 2,
    "[unroll(4)] for (int k = 0; k < 2; k++) [branch] if (x > 0) r += 1": 2,
    "float sample = x, line = 2; r = sample * line": 6,
}


@pytest.mark.parametrize("x", ["3", "_X"], ids=["constant", "uniform"])
@pytest.mark.parametrize("program", PROGRAMS)
def test_statements(program, x):
    function = f"float _X; float f() {{ float x = {x}, y = 0, r = 0; {program}; return r; }}"
    color = color_of(returning("return f() / 4096;", function), _X=3)
    assert color[0] * 4096 == pytest.approx(PROGRAMS[program])


FUNCTIONS = {
    "float f(float a) { return 1; } float f(int a) { return 2; } float f(float2 a) { return 4; }"
    "float g() { return f(1.0) + 10 * f(1) + 100 * f(float3(1, 2, 3)); }": 421,
    "float f(float a); float g() { return f(2); } float f(float a) { return a * _X; }": 6,
    "void f(inout float2 v, out int n) { n = 2; if (_X > 1) { v *= 2; return; } v = 0; }"
    "float g() { float3 v = 1; float n; f(v.zy, n); return dot(v, 1) + n; }": 7,
    "static float total = 1; void f() { total *= 2; }"
    "float g() { for (int k = 0; k < _X; k++) f(); return total; }": 8,
    "float lerp(float a) { return a; } float g() { return lerp(1) + lerp(0, 4, 0.5); }": 3,
    "float Luminance(float3 c) { return 5; } float g() { return Luminance(1); }": 5,
    "cbuffer Values : register(b0) { float _Y = 9; }; float g() { return _X + _Y; }": 3,
    "static const int N = 2; static float a[N * 2]; float g(void) { a[3] = N; return a[_X]; }": 2,
    "#define f 7\n#define SUM(...) dot(float2(__VA_ARGS__), 1)\n"
    "float g() { return SUM(1.0f, f); }": 8,
    '#include "UnityCG.cginc"\nUNITY_DEFINE_INSTANCED_PROP(float, _Y)\n'
    "float g() { return UNITY_ACCESS_INSTANCED_PROP(Props, _X)"
    " + UNITY_ACCESS_INSTANCED_PROP(_X); }": 6,
    "uniform float4 unity_Scale; float g() { return unity_Scale.w + _World2Object[0][0]; }": 2,
    "#ifdef SHADER_STAGE_FRAGMENT\nfloat g() { return 4; }\n#endif": 4,
}


@pytest.mark.parametrize("code", FUNCTIONS, ids=range(len(FUNCTIONS)))
def test_functions_and_globals(code):
    color = color_of(returning("return g() / 4096;", f"float _X;\n{code}"), _X=3)
    assert color[0] * 4096 == pytest.approx(FUNCTIONS[code])


def test_texture_objects():
    code = """Texture2D<float4> _Map; SamplerState sampler_Map;
    float4 frag() : SV_Target {
        return (_Map.Sample(sampler_Map, 0.5) + _Map.SampleLevel(sampler_Map, 0.5, 1)) / 4;
    }"""
    assert color_of(in_pass(code, properties='_Map ("", 2D) = "red" {}')).tolist() == [0.5, 0, 0]


@pytest.mark.parametrize(("switch", "alpha", "red"), [(1, 0.4, 0), (1, 0.6, 1), (0, 0.4, 1)])
def test_alpha_to_mask(switch, alpha, red):
    code = f"float4 frag() : SV_Target {{ return float4(1, 0, 0, {alpha}); }}"
    source = in_pass(code, "AlphaToMask [_On]", '_On ("", Float) = 0')
    assert color_of(source, _On=switch)[0] == red


def test_colour_and_discard_may_read_one_loop():
    code = """float4 frag(float4 pixel : SV_POSITION) : SV_Target {
        float t = pixel.x;
        while (t > 0.2) t = t * 0.25 + t * pixel.y;
        clip(1 - t);
        return float4(lerp(float3(0.5, 0, 0.1), float3(0.2, 0.8, 0.6), t), 1);
    }"""
    t = 0.5 * 0.75**4
    assert color_of(in_pass(code)) == pytest.approx([0.5 - 0.3 * t, 0.8 * t, 0.1 + 0.5 * t])


def test_each_look_up_may_depend_on_the_last():
    code = """sampler2D _Map;
    float4 frag(float4 pixel : SV_POSITION) : SV_Target {
        float2 uv = pixel.xy;
        for (int k = 0; k < 40; k++) uv += tex2D(_Map, uv).xy + ddx(uv) / 64;
        return tex2D(_Map, uv);
    }"""
    assert color_of(in_pass(code, properties='_Map ("", 2D) = "red" {}')).tolist() == [1, 0, 0]


@pytest.mark.parametrize("unpack", ["UnpackNormal(t).xy", "t.xy * 2 - 1", "t.wy * 2 - 1"])
def test_a_normal_map_may_be_unpacked_by_hand(unpack):
    code = f"""sampler2D _Map;
    float4 frag() : SV_Target {{ float4 t = tex2D(_Map, 0.5); return float4({unpack}, 0, 1); }}"""
    source = in_pass(code, properties='_Map ("", 2D) = "bump" {}')
    assert color_of(source, _Map=np.float32([[[0.75, 0.625, 0.9]]])).tolist() == [0.5, 0.25, 0]


def test_a_long_array_that_a_script_would_set():
    body = "float2 sum = 0; for (int k = 0; k < _Count; k += 7) sum += _Points[k]; return sum.xyxy;"
    points = np.random.default_rng(0).random((501, 2)) / 100
    color = color_of(
        returning(body, "float2 _Points[501]; int _Count;"), _Points=points, _Count=501
    )
    assert color[:2] == pytest.approx(points[::7].sum(axis=0), 1e-5)
