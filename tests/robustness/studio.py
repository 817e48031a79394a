"""One tiny scene that uses every feature, and so every entry point of the core.

Each call of the public API goes through `make`, which a test may replace to spoil arguments.
"""

import functools

import numpy as np

import lightpass as lp
from lightpass import _engine

BUFFERS = ("rgba", "depth", "normal", "position", "barycentrics", "uv", "albedo", "add_passes")
IDS = ("object_id", "face_id")

_BALL = lp.shapes.sphere(0.8, 8)
_NOISE = np.random.default_rng(0)
_IMAGE = _NOISE.integers(0, 256, (5, 7, 4), np.uint8)
_FLOAT_IMAGE = _NOISE.random((4, 3, 3))
_COLORS = _NOISE.random((len(_BALL.vertices), 4))
_TANGENTS = np.hstack([_BALL.normals[:, ::-1], np.ones((len(_BALL.vertices), 1))])
_CUBE = _NOISE.random((6, 2, 2, 3))
_SKY = lp.Environment(_FLOAT_IMAGE)  # shared, since filtering takes longer than all the rest
_SH = _NOISE.uniform(0, 0.1, (9, 3))
_POSITIONS = _NOISE.uniform((-2, 0, -2), 2, (7, 3))
_COMPILED = {}


_LENS = """Shader "Lens" {
Properties { _Map ("", 2D) = "white" {} _Sky ("", Cube) = "" {} _Bulge ("", Float) = 0 }
SubShader { Tags { "Queue" = "Transparent" } GrabPass {} Pass {
Blend SrcAlpha OneMinusSrcAlpha Offset -1, -1 Stencil { Pass IncrSat }
CGPROGRAM
#pragma vertex vert
#pragma fragment frag
sampler2D _Map, _GrabTexture, _CameraDepthTexture; samplerCUBE _Sky; float _Bulge;
float4 vert(float4 p : POSITION, out float3 at : TEXCOORD0) : SV_POSITION {
    at = p.xyz; return UnityObjectToClipPos(p * (1 + _Bulge * _Time.y));
}
float4 frag(float3 at : TEXCOORD0) : SV_Target {
    return tex2D(_Map, at.xy) * tex2D(_GrabTexture, at.yz) + texCUBE(_Sky, at)
        * tex2D(_CameraDepthTexture, at.xz).r;
}
ENDCG } } }"""

_LEAF = """Shader "Leaf" { Properties { _Map ("", 2D) = "white" {} _Cutoff ("", Float) = 0 }
SubShader { Cull Off CGPROGRAM
#pragma surface surf Lambert alphatest:_Cutoff addshadow
sampler2D _Map; struct Input { float2 uv_Map; };
void surf(Input IN, inout SurfaceOutput o) { o.Albedo = o.Alpha = tex2D(_Map, IN.uv_Map).a; }
ENDCG } }"""


def call(function, **arguments):
    return function(**arguments)


def call_compiled(function, **arguments):
    """Reuse the programs of the first material of each kind. The core is still given them anew."""
    made = function(**arguments | _COMPILED.get(function, {}))
    if function is lp.CustomMaterial:
        _COMPILED[function] = {"lighting": made.lighting, "base": made.base}
    elif function is lp.ShaderMaterial:
        _COMPILED[function] = {"source": made.source}
    return made


def glaze(surface, light, bands, pattern):
    facing = lp.saturate(lp.dot(surface.normal, light.direction))
    tint = lp.sample(pattern, surface.uv / facing)[:3]
    return tint * light.color * light.attenuation * np.ceil(facing * bands) ** 1.5 / bands


def tinted(surface, indirect):
    return indirect * np.exp(-lp.length(surface.position))


@functools.cache
def staged_materials():
    """Return a lit shader, and a custom material with every stage. Both are slow to make."""
    cloth = lp.CustomMaterial(
        lambda surface, light: light.color * light.attenuation,
        vertex=lambda vertex, swell: vertex.position + vertex.normal * swell,
        alpha=lambda surface: surface.uv.x,
        alpha_mode="fade",
        swell=0.0,
    )
    return lp.ShaderMaterial(source=_LEAF), cloth


def materials(make):
    texture = make(
        lp.Texture, image=_IMAGE, filter="trilinear", wrap="mirror", transform=np.eye(2, 3)
    )
    data = make(lp.Texture, image=_FLOAT_IMAGE, filter="bilinear", wrap="repeat", uv_set=1)
    return [
        make(
            lp.StandardMaterial,
            color=(0.8, 0.7, 0.6),
            metallic=0.3,
            smoothness=0.6,
            color_map=texture,
            normal_map=data,
            normal_scale=1.0,
            occlusion_map=_IMAGE,
            occlusion_strength=0.5,
            metallic_roughness_map=data,
        ),
        make(
            lp.PhongMaterial,
            color_map=texture,
            emission=(0.1, 0, 0),
            specular_color=0.5,
            shininess=20.0,
            specular="blinn_phong",
            diffuse="half_lambert",
            alpha_mode="cutout",
            alpha_cutoff=0.4,
            double_sided=True,
        ),
        make(lp.CustomMaterial, lighting=glaze, base=tinted, bands=3.0, pattern=texture),
        make(lp.PhongMaterial, color="#80c0ff", alpha=0.5, emission_map=texture),
        make(lp.UnlitMaterial, color=(1, 0.5, 0, 0.5), alpha_mode="premultiplied"),
    ]


def objects(make):
    ball = make(
        lp.Mesh,
        vertices=_BALL.vertices,
        faces=_BALL.faces,
        normals=_BALL.normals,
        uvs=_BALL.uvs,
        uvs2=_BALL.uvs,
        colors=_COLORS,
        tangents=_TANGENTS,
    )
    corners = np.array([(-9, -1, 9), (9, -1, 9), (0, -1, -9.0)])
    floor = make(lp.Mesh, vertices=corners, uvs=corners[:, ::2], uvs2=corners[:, ::2])
    turned = make(lp.transform, position=(0.9, 0.2, 0.5), rotation=(10, 20, 30), scale=(1, -1, 0.5))
    first, *others = materials(make)
    return [
        make(lp.Object, mesh=floor, material=first, layer=3, name="floor", cast_shadows=False),
        make(lp.Object, mesh=ball, material=first, transform=np.eye(4), lightmap=_FLOAT_IMAGE),
        *(
            make(
                lp.Object,
                mesh=ball,
                material=material,
                transform=turned @ lp.transform((-0.8 * k, 0, k)),
            )
            for k, material in enumerate(others)
        ),
    ]


def strokes(make):
    places = np.vstack([_POSITIONS[:6], [(0, 0, 6)]])  # the last is behind the camera
    looks = {"vertices": places, "colors": _COLORS[:7], "normals": _POSITIONS}
    pairs, beside = np.array([(0, 1), (1, 6), (3, 3)]), np.array([2, 4, 5])
    lines = make(lp.Lines, segments=pairs, beside=beside, width=1.5, **looks)
    return [
        make(lp.Points, size=2.0, **looks | {"vertices": _POSITIONS}),
        make(lp.shapes.quad().wireframe, colors=(1.0, 0, 0), width=1.0),
        lp.Object(lines, lp.PhongMaterial(alpha=0.5)),
    ]


def lights(make):
    shadows = {"shadow_resolution": 32, "shadow_strength": 0.9}
    return np.concatenate(
        [
            make(
                lp.directional_light,
                direction=(-0.4, -0.8, -0.4),
                color="#fff0e0",
                shadows="soft",
                shadow_width=0.3,
                cookie=0,
                cookie_size=3.0,
                **shadows,
            ),
            make(
                lp.spot_light,
                position=(2, 3, 2),
                direction=(-1, -1.5, -1),
                angle=60.0,
                inner_angle=20.0,
                range=12.0,
                render_mode="important",
                shadows=True,
                cookie=0,
                **shadows,
            ),
            make(lp.point_light, position=(-1, 2, 1), intensity=3.0, shadows=True, **shadows),
            make(
                lp.point_light,
                position=_POSITIONS,
                color=_COLORS[:7, :3],
                intensity=np.linspace(0.1, 0.4, 7),
                range=6.0,
                falloff=np.resize(["linear", "unity", "inverse_square"], 7),
                culling_mask=0xFF,
            ),
        ]
    )


def camera(make, lens):
    eye = {"eye": (0.5, 1.5, 4), "target": (0, 0, 0), "up": (0, 1, 0), "near": 0.1, "far": 50.0}
    if lens == "perspective":
        return make(lp.Camera.look_at, fov=50.0, **eye)
    if lens == "orthographic":
        return make(lp.Camera.orthographic, size=4.0, **eye)
    if lens == "opencv":
        pose = lp.transform((0, 0, 4), (160, 0, 0))
        K = np.array([[20, 0.5, 11], [0, 21, 9], [0, 0, 1]])
        return make(lp.Camera.from_opencv, K=K, extrinsics=pose, near=0.1, far=50.0)
    return None


LENSES = ("perspective", "orthographic", "opencv", "framing")


def surroundings(make, lens):
    """Each lens also stands for one kind of indirect light."""
    if lens == "perspective":
        sky = make(lp.Environment, image=_SKY, intensity=0.5, rotation=30.0)
        box = np.array([(-1, -2, -3), (3, 2, 0.5)])
        probe = make(lp.ReflectionProbe, position=(0, 1, 0), box=box, environment=_SKY)
        return {"ambient": sky, "background": sky, "reflection_probes": [probe]}
    if lens == "orthographic":
        ambient = make(lp.Gradient, sky=(0.1, 0.1, 0.3), equator=0.1, ground="#302010")
    else:
        ambient = _SH if lens == "opencv" else (0.05, 0.05, 0.1)
    return {"ambient": ambient, "background": "#203040"}


def studio(make=call, lens="perspective", samples=2):
    return make(
        lp.Scene,
        objects=[*objects(make), *strokes(make)],
        lights=lights(make),
        camera=camera(make, lens),
        width=23,
        height=18,
        pixel_light_count=3,
        blend_lights=True,
        color_space="linear",
        samples=samples,
        fog=make(lp.Fog, color=0.5, mode="exp", density=0.05, start=0.0, end=20.0),
        exposure=1.2,
        tone_mapping="aces",
        cookies=[_IMAGE],
        **surroundings(make, lens),
    )


def pictures(scene, make=call, threads=2):
    """Return arrays from every way of drawing a scene."""
    return [array for way in WAYS for array in way(scene, make, threads)]


def rendered(scene, make, threads):
    return [make(scene.render, dtype=np.float32, alpha=True, threads=threads)]


def captured(scene, make, threads):
    frame = scene.capture(*BUFFERS, *IDS, "sh", "specular", "unsplit", threads=threads)
    by_object = [item.mesh.vertices for item in scene.objects]
    carried = make(frame.interpolate, values=by_object, background=1.0, threads=threads)
    return [*frame.values(), carried]


def inspected(scene, make, threads):
    return [
        *scene.capture("costs", threads=threads).values(),
        scene.classify().weights,
        *_engine.shadow_report(scene._packed(), 0, 0, len(scene.objects)),
    ]


def listed(scene, make, threads):
    out = np.empty((2, scene.height, scene.width, 3), np.uint8)
    scenes = [scene, scene.replace(exposure=2)]
    return [make(lp.render_batch, scenes=scenes, out=out, threads=threads)]


def through_shader(scene, make, threads, device="cpu"):
    """Return arrays from a staged frame, with every kind of pass and every texture that it has."""
    lens = make(lp.ShaderMaterial, source=_LENS, queue=3000, _Map=_IMAGE, _Sky=_SKY, _Bulge=0.1)
    leaf, cloth = staged_materials()
    worn = lens, make(leaf.replace, _Map=_IMAGE, _Cutoff=0.5), make(cloth.replace, swell=0.2)
    objects = [*scene.objects[:1], *(lp.Object(_BALL, material) for material in worn)]
    lights = scene.lights[1::4]  # a spot with a shadow and a cookie, and two lamps
    scene = make(scene.replace, objects=objects, lights=lights, width=7, height=5, time=1.0)
    names = "rgba", "emission", "object_id", "overdraw"
    return scene.capture(*names, threads=threads, device=device).values()


def varied(scene, make, threads):
    """Return arrays from two small batches, which between them vary all that can vary."""
    scene = scene.replace(width=5, height=4, samples=1, camera=None)
    poses = make(lp.transform, position=_POSITIONS[:2, None], rotation=(0, 0, 0.6, 0.8), scale=1.0)
    ball = _BALL.replace(face_colors=_BALL.faces / len(_BALL.vertices))
    copies = make(lp.instances, mesh=ball, material=None, poses=poses[:, 0])
    cameras = make(lp.Camera.look_at, eye=_POSITIONS[:2] + 3, fov=np.array([40.0, 50.0]))
    batches = [
        make(scene.vary, camera=cameras, lights=np.stack([scene.lights[-2:]] * 2)),
        make(
            scene.replace(objects=copies).vary,
            transforms=poses.repeat(2, axis=1),
            vertices={1: np.stack([_BALL.vertices, _BALL.vertices * 2])},
        ),
    ]
    first, second = (batch.capture("depth", "main", threads=threads) for batch in batches)
    points = make(cameras.unproject, depth=first["depth"])
    seen = make(cameras.project, points=_POSITIONS, width=5, height=4)
    return [first.picture("main"), second["depth"], points, seen]


WAYS = (rendered, captured, inspected, listed, varied, through_shader)


def mirrored(make=call, image=_CUBE):
    """Return a picture of a newly filtered environment."""
    sky = make(lp.Environment, image=image)
    ball = lp.Object(_BALL, lp.StandardMaterial(metallic=1))
    scene = lp.Scene(ball, ambient=sky, background=lp.Environment(sky.image), width=9, height=9)
    return [scene.render(dtype=np.float32)]


def baked(make=call):
    """Return arrays from the smallest bake that has every stage. It needs the bake extra."""
    quad = lp.shapes.quad(2)
    wall = make(lp.Mesh, vertices=quad.vertices, faces=quad.faces, uvs=quad.uvs, uvs2=quad.uvs)
    placed = make(lp.transform, position=(0, -1, 1), rotation=(-90, 0, 0), scale=1.0)
    lamp = make(lp.point_light, position=(0, 0, 1), range=5.0, shadows=True, bake="baked")
    floor = lp.Object(wall, lp.StandardMaterial(color_map=_IMAGE, alpha_mode="cutout"), placed)
    sky = make(lp.Environment, image=_FLOAT_IMAGE)
    scene = make(
        lp.bake,
        scene=lp.Scene([wall, floor], lamp, ambient=sky, width=12, height=12),
        light_probes=_POSITIONS[:5],
        unwrap=False,
        texels_per_unit=2.0,
        samples=32,
        bounces=2,
        seed=1,
        threads=1,
        progress=False,
    )
    drawn = scene.render(objects=[*scene.objects, _BALL], dtype=np.float32)
    probes = scene.light_probes
    return [drawn, _SH if probes is None else make(probes.at, points=_POSITIONS)]


def fingerprint(arrays):
    return b"".join(array.tobytes() for array in arrays)
