"""Bakes against answers that are known."""

import itertools
import multiprocessing
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import lightpass as lp
from lightpass import _core
from reference import environments
from support import shaders
from support.indirect import (
    BALL,
    COARSE,
    ROOM,
    bake,
    floats,
    floor,
    from_above,
    inside_out,
    matte,
    on_objects,
    plain,
    slab,
)
from support.platforms import needs_posix
from support.processes import output_of_python

pytest.importorskip("embreex")
pytest.importorskip("xatlas")
LIGHTS = {
    "directional": lambda **options: lp.directional_light((0.3, -1, 0.2), (1, 0.5, 0.2), **options),
    "point": lambda **options: lp.point_light((0.2, 1, 0), range=3, falloff="unity", **options),
    "spot": lambda **options: lp.spot_light((0, 2, 0), angle=60, inner_angle=10, **options),
    "cookie": lambda **options: lp.spot_light((0, 2, 0), angle=120, cookie=0, **options),
    "many": lambda **options: lp.point_light([(x, 1, x * x) for x in (-1, 0, 0.5)], **options),
}


@pytest.mark.parametrize("ambient", [1, np.ones((8, 16, 3))], ids=["colour", "environment"])
def test_white_furnace(ambient):
    scene = lp.Scene(lp.Object(BALL, matte()), ambient=ambient, width=64, height=64)
    assert on_objects(bake(scene, **COARSE), "lightmap") == pytest.approx(1, abs=0.01)
    probed = bake(scene, lightmaps=False, light_probes=[(0, 1.2, 0), (2, 0, 0)], samples=256)
    assert on_objects(probed, "light_probe") == pytest.approx(1, abs=0.01)


def test_a_shader_gets_a_lightmap_if_it_reads_one():
    surface = """CGPROGRAM
        #pragma surface surf Lambert
        struct Input { float3 worldPos; };
        void surf(Input i, inout SurfaceOutput o) { o.Albedo = 1; }
    ENDCG"""
    ground = [
        lp.Object(lp.shapes.plane(2), shaders.material(*passes), lp.transform((x, 0, 0)))
        for x, passes in ((0, [surface]), (9, shaders.lambert()))
    ]
    baked = bake(from_above(ground, lp.directional_light(intensity=0.5, bake="baked")), **COARSE)
    assert [item.lightmap is not None for item in baked.objects] == [True, False]
    assert floats(baked, lights=None) == pytest.approx(0.5, abs=0.01)


def test_white_furnace_where_light_must_bounce():
    ring = lp.Object(lp.shapes.torus(1, 0.5, 24, 12), matte(), lp.transform(rotation=(40, 0, 0)))
    baked = bake(lp.Scene(ring, ambient=1, width=64, height=64), **COARSE)
    assert on_objects(baked, "lightmap") == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("bounces", [0, 1, 3, 40])
def test_each_bounce_in_a_glowing_room_adds_a_power_of_the_albedo(bounces):
    albedo = np.array([0.25, 0.5, 0.75])
    scene = from_above(lp.Object(ROOM, matte(albedo, emission=1)), size=1.99)
    baked = bake(scene, bounces=bounces, light_probes=[(0.3, 0, 0)], texels_per_unit=4, samples=256)
    expected = sum(albedo**k for k in range(bounces + 1))
    light = on_objects(baked, "lightmap") / albedo
    assert light.mean(axis=0) == pytest.approx(expected, rel=0.01)
    assert light / expected == pytest.approx(1, abs=0.12)
    assert baked.light_probes.sh[0, 0] == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("material", [matte(0, emission=2), lp.UnlitMaterial(2)])
def test_a_glowing_ball_gives_its_form_factor(material):
    lamp = lp.Object(lp.shapes.sphere(0.5), material, lp.transform((0, 1.5, 0)))
    frame = bake(from_above([floor(), lamp]), **COARSE, samples=256).capture("lightmap", "position")
    distance = np.linalg.norm(frame["position"] - (0, 1.5, 0), axis=-1)
    error = frame["lightmap"][..., 0] / (2 * 0.5**2 * 1.5 / distance**3) - 1
    assert np.abs(error).mean() < 0.02


@pytest.mark.parametrize("rotation", [0, 140])
def test_a_sun_in_the_environment_lights_and_casts_shadows(rotation):
    image = np.full((128, 256, 3), 0.01)
    image[32, 64] = 4000  # 45 degrees up, toward +x
    sky = lp.Environment(image, rotation=rotation, intensity=0.5)
    toward = lp.transform(rotation=(0, rotation, 0))[:3, :3] @ environments.directions(256)[32, 64]
    blocker = lp.Object(BALL, matte(0), lp.transform(2 * toward + (0.5, 0, 0), scale=0.3))
    light = floats(bake(from_above([floor(), blocker], ambient=sky), texels_per_unit=16))
    expected = environments.convolved(sky.replace(rotation=0), np.eye(3)[1], lambda c: c.clip(0))
    assert light[32, 8] == pytest.approx(expected, rel=0.01)
    assert light[32, 48] == pytest.approx(0.005, rel=0.1)


def test_an_open_floor_bakes_the_gradient_that_it_would_be_drawn_with():
    scene = from_above(floor(), ambient=lp.Gradient((0.2, 0.5, 1), 0.3, (0.4, 0.1, 0)))
    assert floats(bake(scene, **COARSE, samples=256)) == pytest.approx(floats(scene), rel=0.01)


@pytest.mark.parametrize("kind", LIGHTS)
@pytest.mark.parametrize("mode", ["realtime", "mixed", "baked"])
def test_a_light_is_counted_once_in_any_mode(kind, mode):
    cookies = [np.linspace(0, 1, 64).reshape(8, 8)]
    scene = from_above(floor(0.8), LIGHTS[kind](bake=mode), ambient=0.1, cookies=cookies)
    baked = bake(scene, texels_per_unit=32, samples=256)
    assert np.abs(floats(baked) - floats(scene)).mean() < 0.005 * floats(scene).mean()
    assert baked.capture("lights")["lights"].any() == (mode != "baked")


@pytest.mark.parametrize("mode", ["mixed", "baked"])
def test_probes_hold_a_lights_bounce_and_only_a_baked_ones_direct_light(mode):
    ball = lp.Object(BALL, matte(), lp.transform((0, 1, 0), scale=0.1), name="ball")
    scene = lp.Scene([floor(0.5, 2000), ball], lp.directional_light(bake=mode))
    baked = bake(scene, lightmaps=False, light_probes=[(0, 1, 0)], dynamic="ball")
    up, down = lp.sh.evaluate(baked.light_probes.sh[0], [(0, 1, 0), (0, -1, 0)])[:, 0]
    direct = mode == "baked"
    assert (up, down) == pytest.approx((float(direct), 0.5 + direct / 17), abs=0.01)
    assert baked.classify().weights[1].sum() == (0 if direct else 1)


def test_a_baked_light_stays_realtime_on_an_object_with_no_baked_light():
    scene = from_above(floor(), LIGHTS["point"](bake="baked"))
    assert np.array_equal(floats(bake(scene, dynamic=0)), floats(scene))


HOLES = lp.Texture(np.uint8([[[255] * 4, [255, 255, 255, 0]]]), filter="nearest")


@pytest.mark.parametrize(
    ("light", "roof", "ground", "expected"),
    [
        ({}, {}, {}, (0, 0)),
        ({"shadows": False}, {}, {}, (1, 1)),
        ({"shadow_strength": 0.25}, {}, {}, (0.75, 0.75)),
        ({"shadows": False, "culling_mask": 1}, {}, {"layer": 3}, (0, 0)),
        ({}, {"cast_shadows": False}, {}, (1, 1)),
        ({}, {}, {"receive_shadows": False}, (1, 1)),
        ({}, {"material": matte(0, alpha=0.5)}, {}, (1, 1)),
        ({}, {"material": matte(0, color_map=HOLES, alpha_mode="cutout")}, {}, (0, 1)),
        ({}, {"material": matte(0, color_map=HOLES, alpha_mode="fade")}, {}, (0, 1)),
        ({}, {"name": "moving"}, {"name": "still"}, (1, 1)),
    ],
)
def test_shadows_follow_the_settings_of_lights_and_objects(light, roof, ground, expected):
    roof = floor(0, transform=lp.transform((0, 1, 0))).replace(**roof)
    sun = lp.directional_light(**{"bake": "baked", "shadows": True} | light)
    baked = bake(from_above([floor(**ground), roof], sun), dynamic=[1] * bool(roof.name), **COARSE)
    assert floats(baked)[32, [16, 48], 0] == pytest.approx(expected, abs=1e-3)


def test_a_solid_object_marked_as_blended_bakes_as_an_opaque_one():
    def lightmaps(mode):
        objects = [floor(), lp.Object(lp.shapes.cube(), matte(0.5, alpha_mode=mode))]
        return [item.lightmap for item in bake(from_above(objects, ambient=1.0), **COARSE).objects]

    assert lightmaps("fade") == lightmaps("opaque") != [None, None]


def test_bounces_take_the_colour_of_textures_and_vertices():
    mesh = lp.shapes.plane(2000)
    mesh = mesh.replace(colors=np.full((4, 3), (1, 0.5, 1)))
    stripes = matte((0.5, 1, 1), color_map=np.array([[(1.0, 1, 0), (1, 0, 1)]]))
    scene = lp.Scene(lp.Object(mesh, stripes), lp.directional_light(bake="mixed"))
    probes = bake(scene, lightmaps=False, light_probes=[(-500, 1, 0), (500, 1, 0)]).light_probes
    below = [lp.sh.evaluate(sh, (0, -1, 0)) for sh in probes.sh]
    assert np.array(below) == pytest.approx(np.array([(0.5, 0.5, 0), (0.5, 0, 1)]), abs=0.01)


@pytest.mark.parametrize("offset", [0, 5000])
def test_no_light_leaks_into_a_closed_room(offset):
    room = lp.Object(ROOM, matte(0.9), lp.transform((offset, 0, 0), (10, 20, 30)))
    sun = lp.directional_light(intensity=100, bake="baked", shadows=True)
    assert not bake(lp.Scene(room, sun, ambient=100), **COARSE).objects[0].lightmap.image.any()


def test_no_dark_seam_where_a_box_stands_on_the_floor():
    box = lp.Object(lp.shapes.cube(0.77), matte(), lp.transform(rotation=(0, 25, 0)))
    scene = from_above([floor(), box], lp.directional_light(bake="baked", shadows=True), width=256)
    light = floats(bake(scene.replace(height=256), bounces=0, **COARSE))
    assert light == pytest.approx(1, abs=0.01)


def test_a_small_window_leaves_no_dark_texels():
    """Few paths find the hole in this black roof, so some texels get far too few."""
    roof = [slab((x, 4, 0), (400, 0.01, 800)) for x in (-200.6, 200.6)]
    roof += [slab((0, 4, z), (800, 0.01, 400)) for z in (-200.6, 200.6)]
    roof = [item.replace(material=lp.UnlitMaterial(0)) for item in roof]
    scene = from_above([floor(size=1), *roof], size=1, ambient=1)
    light = floats(bake(scene, texels_per_unit=64, samples=96))[..., 0]
    x, z = np.meshgrid(*[np.linspace(-0.5, 0.5, 64)] * 2)
    hole = np.linspace(-0.54, 0.54, 10)
    squares = [(x - u) ** 2 + 16 + (z - v) ** 2 for u in hole for v in hole]
    ratio = light / (1.2**2 / np.pi * np.mean(16 / np.square(squares), axis=0))
    assert ratio.mean() == pytest.approx(1, abs=0.02)
    assert ratio.min() > 0.65


def test_thin_shadows_stay_sharp():
    bars = [slab((x, 1, 0), (0.1, 0.01, 3)) for x in np.arange(-1, 1, 0.25)]
    sun = lp.directional_light(bake="baked", shadows=True)
    light = floats(bake(from_above([floor(), *bars], sun), texels_per_unit=32, bounces=0))
    assert light[:, 8::8].max() < 0.05
    assert light[:, 4::8].min() > 0.95


def lit_room():
    ball = lp.Object(BALL, lp.StandardMaterial(0.7), lp.transform((0, -0.5, 0), scale=0.5))
    lamp = lp.point_light((0.5, 0.5, 0.5), bake="baked", shadows=True)
    return from_above([lp.Object(ROOM, matte(0.6, emission=0.1)), ball], lamp)


EVERYTHING = {
    "light_probes": [(0, 0.5, 0), (0.5, 0.5, 0)],
    "reflection_probes": lp.ReflectionProbe((0, 0.3, 0), ROOM.bounds),
    "reflection_size": 16,
    "texels_per_unit": 5,
}


@pytest.mark.usefixtures("fresh_atlases")
def test_a_seed_gives_one_result_on_any_number_of_threads():
    one, three = (bake(lit_room(), threads=n, seed=7, **EVERYTHING) for n in (1, 3))
    assert one == three
    assert one.objects != bake(lit_room(), seed=8, **EVERYTHING).objects


def test_every_instruction_set_bakes_and_draws_the_same_bytes(tmp_path):
    code = (
        "import sys, numpy; from bake.test_baking import EVERYTHING, bake, floats, lit_room;"
        "numpy.save(sys.argv[1], floats(bake(lit_room(), dynamic=1, **EVERYTHING)))"
    )
    expected = floats(bake(lit_room(), dynamic=1, **EVERYTHING))
    for isa in lp.info()["available_isas"]:
        path = tmp_path / f"{isa}.npy"
        output_of_python("-c", code, path, LIGHTPASS_ISA=isa)
        assert np.array_equal(np.load(path), expected)


def test_baking_again_replaces_all_of_the_light():
    dark = [item.replace(material=matte()) for item in bake(lit_room(), **EVERYTHING).objects]
    again = bake(bake(lit_room(), **EVERYTHING).replace(objects=dark, lights=None), **COARSE)
    assert not floats(again).any()
    assert not again.light_probes.sh.any()
    assert not again.reflection_probes[0].environment.image.any()


@needs_posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.usefixtures("fresh_atlases")
def test_a_forked_child_can_bake_again():
    expected = bake(lit_room(), **EVERYTHING)
    time.sleep(1)  # Embree's threads spin for a moment after a build, and may hold a lock then
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(bake, [lit_room()], EVERYTHING).get(timeout=60) == expected


def test_running_out_of_memory_anywhere_raises():
    mesh = lp.shapes.plane(2)
    ground = lp.Object(mesh.replace(uvs2=mesh.uvs), matte(emission=1))
    scene = from_above(ground, LIGHTS["point"](bake="baked"))
    options = {"unwrap": False, "texels_per_unit": 1, "light_probes": [(0, 1, 0)], "threads": 1}
    for successes in itertools.count():
        _core.fail_allocation(successes)
        try:
            baked = bake(scene, samples=32, **options).replace(background=lp.Environment(plain(1)))
            bake(baked.replace(ambient=plain(1)), samples=32, **options).render(width=4, height=4)
        except MemoryError:
            continue
        finally:
            was_reached = _core.fail_allocation(-1) < 0
        if not was_reached:
            break
    assert successes > 20


@pytest.mark.parametrize(
    ("material", "expected"),
    [
        (matte(0, emission=1, double_sided=True), 0),
        (lp.UnlitMaterial(), 0),
        (lp.UnlitMaterial(double_sided=True), 1),
    ],
)
def test_only_an_unlit_surface_gives_light_from_its_back(material, expected):
    dome = lp.Object(lp.shapes.sphere(5, 8), material)
    light = floats(bake(from_above([floor(), dome]), texels_per_unit=2))
    assert light.mean() == pytest.approx(expected, abs=0.01)


def test_a_double_sided_face_that_is_wound_inside_out_is_lit_where_it_shows():
    box = lp.shapes.cube()
    is_top = box.normals[box.faces[:, :1], 1] > 0
    mesh = lp.Mesh(box.vertices, np.where(is_top, box.faces[:, ::-1], box.faces))
    scene = from_above(lp.Object(mesh, matte(double_sided=True)), size=0.99, ambient=0.5)
    assert floats(bake(scene, **COARSE)) == pytest.approx(0.5)


def test_a_double_sided_decal_that_lies_face_down_is_lit_where_it_shows():
    mesh = inside_out(lp.shapes.plane(1))
    decal = lp.Object(mesh, matte(double_sided=True), lp.transform((0, 0.003, 0)))
    scene = from_above([floor(), decal], size=0.99, ambient=0.5)
    assert floats(bake(scene, **COARSE)) == pytest.approx(0.5)


def test_faces_that_a_mesh_holds_twice_bake_once():
    mesh = lp.shapes.plane(2)
    twice = mesh.replace(faces=np.vstack([mesh.faces] * 2), uvs2=mesh.uvs)
    for unwrap in (True, False):
        baked = bake(from_above(lp.Object(twice, matte()), ambient=0.5), unwrap=unwrap, **COARSE)
        assert floats(baked) == pytest.approx(0.5)


def test_odd_scenes_bake():
    flat = lp.Object(lp.Mesh([(0, 0, 0), (1, 1, 1), (2, 2, 2)]))
    squashed = lp.Object(BALL, transform=lp.transform(scale=(1, 0, 0)))
    tiny = lp.Object(BALL, matte(), lp.transform(scale=1e-6))
    for objects in ([], [flat], [squashed], [tiny]):
        baked = bake(lp.Scene(objects, ambient=1), light_probes=[(0, 3, 0)], samples=32)
        assert baked.light_probes.sh[0, 0] == pytest.approx(1, abs=0.01)
    assert on_objects(baked, "lightmap") == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dynamic": "nobody"}, "no object has that name"),
        ({"dynamic": [5]}, "each index in dynamic"),
        ({"texels_per_unit": 1e6}, "lower texels_per_unit"),
        ({"samples": 0}, "samples"),
        ({"light_probes": [1, 2, 3]}, "light_probes must have shape"),
        ({"unwrap": False, "dynamic": 1}, "object 0 has no uvs2"),
        ({"unwrap": False, "dynamic": 0}, r"object 1 \('box'\).*overlap"),
    ],
)
def test_bad_bakes_are_refused(options, message):
    box = lp.shapes.cube()
    scene = lp.Scene([floor(), lp.Object(box.replace(uvs2=box.uvs), name="box")])
    with pytest.raises(ValueError, match=message):
        bake(scene, **options)


def test_rays_tell_the_triangles_of_a_large_scene_apart():
    """Embree takes them in several meshes. From the middle, a probe sees each wall's own glow."""
    glows = np.eye(3)
    places = [((0, 0, -1), 0), ((0, -1, 0), (-90, 0, 0)), ((-1, 0, 0), (0, 90, 0))]

    def probe(segments):
        flat = lp.shapes.plane(2, segments)
        upright = lp.transform(rotation=(90, 0, 0))
        walls = [
            lp.Object(flat, lp.UnlitMaterial(glow), lp.transform(at, np.ones(3) * turn) @ upright)
            for glow, (at, turn) in zip(glows, places, strict=True)
        ]
        return lp.bake(lp.Scene(walls), light_probes=[(0, 0, 0)], progress=False).light_probes.sh

    coarse = probe(1)
    assert coarse[0, 0].min() > 0.1
    np.testing.assert_allclose(probe(160), coarse, atol=0.01)


@needs_posix
@pytest.mark.parametrize(("segments", "stage"), [(250, "unwrapping"), (8, "tracing")])
def test_ctrl_c_stops_a_bake_that_would_take_minutes(segments, stage):
    code = (
        "import signal, lightpass as lp; signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"lp.bake(lp.Scene(lp.shapes.sphere(1, {segments}), ambient=1), samples=65536)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as process:
        try:
            shown = b""
            while stage.encode() not in shown and process.poll() is None:
                shown += process.stderr.read1()
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=30)[1]
        finally:
            process.kill()


def test_a_bake_with_nothing_to_trace_shows_no_bar(capsys):
    lp.bake(lp.Scene([lp.Points([(0, 0, 0)]), lp.Object(lp.shapes.cube(), dynamic=True)]))
    assert capsys.readouterr().err == ""
