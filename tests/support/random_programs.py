"""Seeded random custom and shader materials, and scenes that wear them."""

import functools

import numpy as np

import lightpass as lp
from support import shaders
from support.random_scenes import pick, random_scene
from support.shader_stage import SHADERS, ripples

_NUMPY = """
    {}+{} {}-{} {}*{} {}/{} np.minimum({},{}) np.maximum({},{}) np.arctan2({},{}) abs({})**{}
    {}**3 {}**k np.sin({}) np.cos({}) np.exp2({}) np.log2({}) np.sqrt({}) np.floor({}) np.ceil({})
    np.rint({}) lp.saturate({}) np.where({}<{},{},{}) lp.sample(MAP,({},{})).y lp.ramp(RAMP,{}).x
""".split()  # noqa: SIM905
_HLSL = """
    {}+{} {}-{} {}*{} {}/{} min({},{}) max({},{}) atan2({},{}) pow(abs({}),{}) pow({},_K) sin({})
    cos({}) exp2({}) log2({}) rsqrt({}) frac({}) trunc({}) saturate({}) {}<={}?{}:{} halved({})
    float(int({}*9)%5) float((uint({}*99)*2654435761u)>>27)/32 tex2Dlod(_Map,float4({},{},0,1)).g
    texCUBElod(_Cube,float4({},{},1,2)).r
""".split()  # noqa: SIM905
_IN_FRAGMENTS = ("ddx({})", "fwidth({})", "tex2D(_Map,float2({},{})).r")
_DECLARATIONS = """
    float _K; sampler2D _Map; samplerCUBE _Cube;
    float halved(float x) { for (int k = 0; k < 9 && abs(x) > 0.1; k++) x /= 2; return x; }
"""
_PROPERTIES = '_K ("", Float) = 1 _Map ("", 2D) = "" {} _Cube ("", Cube) = "" {}'


@functools.cache
def _sky():
    return lp.Environment(np.random.default_rng(0).random((8, 16, 3)))


def formula(rng, forms, leaves, depth=3):
    if depth == 0:
        return pick(rng, *leaves)
    form = pick(rng, *forms)
    parts = [formula(rng, forms, leaves, rng.integers(depth)) for _ in range(form.count("{}"))]
    return f"({form.format(*parts)})"


def _function(arguments, body):
    names = {"np": np, "lp": lp, "MAP": ripples(8), "RAMP": [0.1, 0.9, 0.4]}
    return eval(f"lambda {arguments}, k: {body}", names)


def random_custom(rng, is_staged):
    def number(*leaves):
        return formula(rng, _NUMPY, leaves)

    surface = ["s.position.x", "s.normal.y", "s.uv.x", "s.view_direction.z", "s.tangent.x"]
    surface += ["s.color.z", "lp.sample(MAP,s.uv).x", "s.bitangent.y"]
    light = ["lp.dot(s.normal,l.direction)", "l.attenuation", "l.color.x"] * 2
    lighting = f"s.color * l.color * l.attenuation * {number(*surface, *light)}"
    functions = {"lighting": _function("s, l", f"{lighting} + {number(*light)} / 20")}
    if rng.random() < 0.5:
        functions["base"] = _function("s, i", f"np.sqrt(i) * {number(*surface, 'i.x')}")
    if is_staged and rng.random() < 0.6:
        wave = f"np.sin({number('v.position.y', 'v.uv.x', 'v.time', 'v.world_position.x')})"
        moved = f"{{'position': v.position + v.normal * {wave} / 9, 'wave': {wave}}}"
        functions["vertex"] = _function("v", moved)
        surface += ["s.wave"] * 4
    if is_staged and rng.random() < 0.6:
        condition = pick(rng, "", "> 0")
        functions["alpha"] = _function("s", f"np.sin(9 * {number(*surface)}) {condition}")
    options = {"cull": pick(rng, "back", "off"), "color_map": pick(rng, None, ripples(8))}
    return lp.CustomMaterial(**functions, **options, color=rng.random(3), k=pick(rng, 2, 2.5, 7))


def random_shader(rng, is_staged):
    def at_vertex():
        leaves = "v.vertex.x", "v.normal.y", "v.texcoord.x", "v.color.r", "_Time.y", "_K"
        return formula(rng, _HLSL, leaves)

    def at_fragment(*more):
        leaves = "i.world.x", "i.normal.y", "i.uv.x", "i.extra.w", "i.pos.y / 9", "i.screen.w"
        return formula(rng, (*_HLSL, *_IN_FRAGMENTS), (*leaves, *more))

    moves = is_staged and rng.random() < 0.6
    before = f"v.vertex.xyz += v.normal * sin({at_vertex()}) / 9;" * moves
    clip = f"clip(sin(9 * {at_fragment()}) + 0.5);" * (is_staged and rng.random() < 0.6)
    passes = []
    for each in shaders.lambert(base_state=pick(rng, "", "Cull Off"), before=before):
        tint = at_fragment("atten", "c.r", "unity_AmbientSky.g")
        each = each.replace("struct v2f", f"{_DECLARATIONS} struct v2f")
        each = each.replace("o.extra = 0;", f"o.extra = float4(0, 0, 0, {at_vertex()});")
        passes.append(each.replace("return float4(c", f"{clip} c *= {tint}; return float4(c"))
    values = {"_K": pick(rng, 2, 2.5, 7), "_Map": ripples(8), "_Cube": _sky()}
    return shaders.material(
        *passes, properties=_PROPERTIES, fallback='Fallback "Diffuse"', **values
    )


@functools.cache
def stock_shader(name):
    maps = {
        "Surface": {"_MainTex": ripples(), "_BumpMap": ripples(16), "_Metallic": 0.4},
        "Forward": {"_BumpMap": ripples(16)},
        "Textures": {"_MainTex": ripples(), "_Cube": _sky()},
        "RayMarch": {"_Steps": 12},
    }
    return lp.ShaderMaterial(SHADERS / f"{name}.shader", **maps.get(name, {}))


def random_program_scene(seed, is_staged=True):
    """Return a random scene in which most objects have one of two or three programs.

    Staged ones also move vertices, discard, and blend.
    """
    rng, scene = np.random.default_rng([seed, 1]), random_scene(seed)
    stock = ["Surface", "Forward", "Textures", "Integers", "Intrinsics", "RayMarch"]
    stock += ["Derivatives", "Outline", "Glass"] * is_staged
    materials = [random_custom(rng, is_staged), random_shader(rng, is_staged)]
    if rng.random() < 0.4:
        materials.append(stock_shader(pick(rng, *stock)))

    def dressed(item):
        own = item.material if is_staged else item.material.replace(alpha_mode="cutout")
        has_uvs = getattr(item.mesh, "uvs", None) is not None  # which a custom material's maps need
        return item.replace(material=pick(rng, own, *materials[not has_uvs :] * 2))

    return scene.replace(
        objects=[dressed(item) for item in scene.objects],
        ambient=pick(rng, 0.05, lp.Gradient(0.3, 0.1, 0.05), _sky()),
        color_space=pick(rng, "linear", "linear", "gamma"),
        time=rng.random(),
    )
