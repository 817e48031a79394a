"""One committed hash for each scene, whatever the threads, instruction set or compiler.

Run this file as a script to print the hashes; `--update` rewrites hashes.json. The scenes use only
arithmetic that IEEE 754 defines exactly, so that their inputs are the same everywhere too.
"""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import lightpass as lp

HASHES = Path(__file__).with_name("hashes.json")
THREAD_COUNTS = (1, 2, 7)
GEOMETRY = ("depth", "normal", "position", "barycentrics", "uv", "albedo", "object_id", "face_id")


def noise(*shape):
    """Return fractions that look random, from a linear congruence."""
    index = np.arange(1, np.prod(shape) + 1, dtype=np.int64).reshape(shape)
    return (index * index * 7919 + index * 104729) % 10007 / 10007


def image(height, width, channels):
    return (256 * noise(height, width, channels)).astype(np.uint8)


def stage(materials, lights, **fields):
    """A floor that crosses the near plane, and shapes that are turned, stretched and mirrored."""
    ball = lp.shapes.sphere(segments=40)
    placed = [
        (lp.shapes.plane(60, segments=3), lp.transform()),
        (ball, lp.transform((0, 1, 0))),
        (lp.shapes.torus(), lp.transform((2.2, 0.9, 0.4), (40, 20, 0), 0.8)),
        (lp.shapes.cube(1.3), lp.transform((-2, 0.65, 1), (0, 30, 0), (-1, 1, 0.7))),
        (ball.replace(colors=noise(len(ball.vertices), 4)), lp.transform((0.6, 0.5, 2), scale=0.5)),
    ]
    objects = [
        lp.Object(mesh, materials[index % len(materials)], matrix)
        for index, (mesh, matrix) in enumerate(placed)
    ]
    camera = lp.Camera.look_at((1, 3, 7), (0, 0.6, 0))
    settings = {"camera": camera, "ambient": 0.05, "background": (0.1, 0.15, 0.2)}
    return lp.Scene(objects, lights, **(settings | {"width": 203, "height": 141} | fields))


def many_lights(count=37):
    positions = (noise(count, 3) - (0.5, -0.1, 0.5)) * (10, 3, 10)
    falloffs = np.resize(["linear", "unity", "inverse_square"], count)
    return [
        lp.directional_light([(-0.4, -0.8, -0.45), (1, -0.3, 0)], intensity=(0.4, 0.05)),
        lp.point_light(positions, noise(count + 1, 3)[1:], 0.3, range=6, falloff=falloffs),
        lp.spot_light((3, 5, 3), (-0.5, -1, -0.6), angle=50, render_mode="important"),
        lp.spot_light((-3, 4, 2), (0.5, -1, -0.4), angle=60, inner_angle=30),
    ]


def shadowed_lights():
    return [
        lp.directional_light((-0.4, -0.8, -0.45), intensity=0.5, shadows="soft"),
        lp.point_light((-1, 2.5, 2), "#40ff80", shadows=True, shadow_resolution=128),
        lp.spot_light((3, 5, 3), (-0.5, -1, -0.6), angle=50, shadows=True, shadow_strength=0.8),
    ]


PHONGS = [
    lp.PhongMaterial(0.6, specular_color=0.3, shininess=7.3),
    lp.PhongMaterial("#cc4433", specular="blinn_phong", shininess=64),
    lp.PhongMaterial((0.2, 0.5, 0.9), diffuse="half_lambert", double_sided=True),
    lp.PhongMaterial(ambient_per_pass=True, only_pixel_lights=True, emission=(0, 0.1, 0)),
]


def tiers():
    return stage(PHONGS, many_lights())


def all_per_pixel():
    camera = lp.Camera.orthographic((3, 4, 8), size=6)
    return stage(PHONGS, many_lights(), pixel_light_count=None, color_space="gamma", camera=camera)


def textured():
    color = lp.Texture(image(37, 64, 3), transform=[[3, 1, 0.2], [0, 4, 0]])
    bumps = lp.Texture(0.35 + 0.3 * noise(16, 16, 3), wrap="mirror")
    materials = [
        lp.StandardMaterial(color_map=color, normal_map=bumps, occlusion_map=image(8, 8, 1)),
        lp.StandardMaterial(metallic=1, smoothness=0.2, metallic_roughness_map=image(9, 5, 3)),
        lp.PhongMaterial(color_map=color.replace(filter="nearest"), emission_map=bumps),
        lp.UnlitMaterial(color_map=color.replace(filter="bilinear", wrap="clamp")),
    ]
    lights = np.concatenate(many_lights(9))
    lights["cookie"][[1, 2, -2]] = 0
    return stage(materials, lights, cookies=[image(6, 6, 4)], tone_mapping="aces", exposure=1.5)


def shadows():
    leaves = lp.PhongMaterial(color_map=image(8, 8, 4), alpha_mode="cutout", double_sided=True)
    return stage([lp.StandardMaterial(0.7), leaves, PHONGS[1]], shadowed_lights(), samples=2)


def outdoors():
    lights = np.concatenate(shadowed_lights())
    lights["soft_shadows"], lights["shadow_width"], lights["srgb_intensity"] = True, 0.2, True
    polished = lp.StandardMaterial(
        0.3, specular_color=0.8, smoothness=0.5, specular_map=image(8, 8, 4)
    )
    return stage([lp.StandardMaterial(0.7), polished], lights, ambient=lp.ProceduralSky())


def blended():
    materials = [
        PHONGS[0],
        lp.StandardMaterial((0.3, 0.6, 0.9), alpha=0.4, alpha_mode="premultiplied"),
        lp.PhongMaterial((0.9, 0.5, 0.1), alpha=0.5, double_sided=True),
        PHONGS[1],
    ]
    return stage(materials, many_lights(9), samples=4, fog=lp.Fog(density=0.06))


def foggy():
    return stage(PHONGS, many_lights(9), samples=4, fog=lp.Fog(density=0.06))


def indirect():
    """An environment, its skybox, two reflection probes and a lightmap."""
    sky = lp.Environment(4 * noise(12, 24, 3), intensity=0.3, rotation=25)
    rough = lp.StandardMaterial(metallic=0.7, smoothness=0, metallic_roughness_map=image(9, 5, 3))
    materials = [rough, lp.StandardMaterial(metallic=1, smoothness=1), PHONGS[0]]
    boxes = [[(-9, -1, -1), (-0.3, 4, 9)], [(-1, 0.1, -9), (0.05, 4, 1)]]
    probes = [lp.ReflectionProbe((0, 1, 0), box, noise(6, 7, 7, 3)) for box in boxes]
    scene = stage(materials, many_lights(3), ambient=sky, background=sky, reflection_probes=probes)
    *others, last = scene.objects
    mapped = last.replace(mesh=last.mesh.replace(uvs2=last.mesh.uvs), lightmap=noise(9, 9, 3))
    return scene.replace(objects=[*others, mapped], samples=2)


def dense():
    """Triangles smaller than a pixel, in no order."""
    ball = lp.shapes.sphere(segments=300)
    mesh = ball.replace(faces=ball.faces[np.argsort(noise(len(ball.faces)), kind="stable")])
    return lp.Scene(mesh, many_lights(5), width=160, height=120, samples=8)


def strokes():
    """Points and lines that are lit, unlit, cut out, blended, clipped and laid over meshes."""
    scene = stage(PHONGS, [*many_lights(9), shadowed_lights()[2]], samples=2)
    floor, ball, torus, *_ = scene.objects
    places, colors = (noise(300, 3) - (0.5, 0, 0.5)) * (9, 3, 16), noise(301, 4)[1:]
    ring = lp.Points(1.2 * torus.mesh.vertices[::9], normals=torus.mesh.normals[::9], size=2.5)
    lit = lp.Lines(places[:20], width=4, normals=places[20:40])
    added = [
        floor.replace(mesh=floor.mesh.wireframe("#000000")),
        ball.replace(mesh=ball.mesh.wireframe((0.1, 0.9, 0.3), 0.5)),
        torus.replace(mesh=ring, material=lp.StandardMaterial(double_sided=True)),
        lp.Object(lit, PHONGS[1]),
        lp.Object(lp.Points(places, colors, size=3), lp.PhongMaterial(alpha_mode="cutout")),
        lp.Object(lp.Lines.through(places[40:50], colors[:10], 6), lp.UnlitMaterial(alpha=0.8)),
    ]
    return scene.replace(objects=[*scene.objects, *added], fog=lp.Fog(density=0.03))


def custom():
    """Every operation of a traced program, with NaN, infinity and huge arguments among them."""
    pattern = lp.Texture(image(9, 7, 4), wrap="mirror")

    def wild(surface, light, power=5.5):
        x, y, z = lp.cross(surface.tangent, light.direction) / surface.normal
        curves = np.sin(1e9 * x) + np.cos(y) + np.arctan2(np.log(x), z) + np.exp(40 * y) ** -0.1
        steps = np.where(x <= y, np.floor(z), np.ceil(x)) - np.rint(y) * (x == z) + np.fmin(x, y)
        return lp.vector(np.tanh(curves), np.sin(steps), z**power) / 9 + lp.sample(pattern, (x, y))

    def glossy(surface, light, shininess):
        mirrored = lp.reflect(-light.direction, surface.normal)
        highlight = np.maximum(lp.dot(mirrored, surface.view_direction), 0) ** shininess
        diffuse = lp.ramp([0.0, 0.8, 1], lp.dot(surface.normal, light.direction))
        return (surface.color * diffuse + highlight) * light.color * light.attenuation

    def base(surface, indirect):
        stripes = abs(lp.normalize(surface.position - surface.bitangent)) % 0.2
        return np.sqrt(indirect) * lp.sample(pattern, surface.uv) + stripes

    materials = [
        lp.CustomMaterial(glossy, base, shininess=17.5),
        lp.CustomMaterial(wild),
        lp.CustomMaterial(glossy, shininess=21, alpha=0.6, alpha_mode="premultiplied"),
    ]
    return stage(materials, [*many_lights(9), shadowed_lights()[2]], samples=2)


SHADER = """Shader "Hashed" {{
SubShader {{ Tags {{ "Queue" = "{queue}" }} {first}
CGPROGRAM
#pragma surface surf Standard vertex:vert addshadow fullforwardshadows {options}
sampler2D _Map, _GrabTexture, _CameraDepthTexture;
struct Input {{ float2 uv_Map; float3 worldPos; float4 screenPos; }};
void vert(inout appdata_full v) {{ v.vertex.xyz += v.normal * sin(v.vertex.y * 5 + _Time.y) / 20; }}
void surf(Input IN, inout SurfaceOutputStandard o) {{
    uint seed = asuint(floor(IN.worldPos.x * 3)) * 2654435761u;
    for (uint k = 0; k < seed % 7; k++) seed = seed / 3 ^ seed << 5;
    o.Albedo = tex2D(_Map, IN.uv_Map * 3).rgb * (seed >> 24) / 255 + fwidth(IN.worldPos.y);
    o.Smoothness = o.Alpha = 0.6;
    {more}
}}
ENDCG }} }}"""


def shaders():
    """Loops, integers, derivatives and moved vertices, in the visibility buffer and in order."""
    seen = "o.Emission = tex2Dproj(_GrabTexture, IN.screenPos).bgr / 3;"
    seen += "o.Alpha = tex2Dproj(_CameraDepthTexture, IN.screenPos).r;"
    texts = [
        SHADER.format(queue="Geometry", first="", options="", more="clip(o.Albedo.g - 0.1);"),
        SHADER.format(queue="Transparent", first="GrabPass {}", options="alpha:fade", more=seen),
    ]
    materials = [
        lp.ShaderMaterial(source=text, _Map=lp.Texture(image(16, 16, 3))) for text in texts
    ]
    lights = [*many_lights(9)[:2], shadowed_lights()[2]]
    return stage([*materials, PHONGS[1]], lights, samples=2, time=1.5, width=101, height=71)


SCENES = [tiers, all_per_pixel, textured, shadows, blended, foggy, indirect, dense, custom, shaders]
SCENES += [outdoors, strokes]


def digest(scene, **options):
    frame = scene.capture("color", "alpha", *GEOMETRY, "vertex", "sh", **options)
    floats = scene.render(dtype=np.float32, alpha=True, **options)
    return hashlib.sha256(b"".join(a.tobytes() for a in (*frame.values(), floats))).hexdigest()[:16]


def digest_of_captures(scenes, threads):
    """One hash for the costs, the lobes and interpolation, which `digest` leaves out."""
    found = hashlib.sha256()
    for scene in (scenes[name] for name in ("tiers", "textured", "blended", "shaders", "strokes")):
        names = ("costs", "diffuse", "specular", "unsplit")
        frame = scene.capture(*names, width=70, height=40, threads=threads)
        values = [item.mesh.vertices for item in scene.objects]
        for array in (*frame.values(), frame.interpolate(values, threads=threads)):
            found.update(array)
    return found.hexdigest()[:16]


def all_hashes():
    """Each scene is drawn six times, so both before and after its meshes are clustered."""
    scenes = {build.__name__: build() for build in SCENES}
    return {
        name: [digest(scene, threads=n) for n in THREAD_COUNTS] for name, scene in scenes.items()
    } | {"captures": [digest_of_captures(scenes, n) for n in THREAD_COUNTS]}


def test_every_instruction_set_and_thread_count_gives_the_committed_hashes():
    committed = json.loads(HASHES.read_text())
    expected = {name: [value] * len(THREAD_COUNTS) for name, value in committed.items()}
    for isa in lp.info()["available_isas"]:
        environment = os.environ | {"LIGHTPASS_ISA": isa}
        report = json.loads(subprocess.check_output([sys.executable, __file__], env=environment))
        assert report == {"isa": isa, "hashes": expected}


if __name__ == "__main__":
    hashes = all_hashes()
    print(json.dumps({"isa": lp.info()["isa"], "hashes": hashes}))
    if "--update" in sys.argv:
        HASHES.write_text(json.dumps({n: found[0] for n, found in hashes.items()}, indent=2) + "\n")
