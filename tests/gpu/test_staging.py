"""Passes with state of their own, moved vertices, grabs and depth textures give the CPU's bytes."""

import functools

import numpy as np
import pytest

import lightpass as lp
from gpu.helpers import EVERY_BUFFER, SEEDS, assert_same
from lightpass._scene.render import capture_batch
from support.allocations import fail_each_allocation
from support.gpus import CRAMPED, emulated
from support.random_scenes import pick, random_scene, shadowed_room
from support.shader_stage import SHADERS, stage
from support.shaders import card, cards, lambert, material, one_pass, yard

SMALL = {"width": 47, "height": 35}
MATTE = lp.PhongMaterial()
# For each property of State.shader: how many values it has, and how often it is changed.
STATE = {"_Source": (11, 0.5), "_Destination": (11, 0.5), "_Operation": (5, 0.3), "_Cull": (3, 0.6)}
STATE |= {"_ZTest": (9, 0.4), "_ZWrite": (2, 1), "_Mask": (16, 0.3), "_Ref": (3, 1)}
STATE |= {"_Comp": (9, 0.3), "_Pass": (8, 0.5), "_ZFail": (8, 0.3)}


@functools.cache
def shader(name):
    return lp.ShaderMaterial(SHADERS / f"{name}.shader")


@functools.cache
def lit(add_state):
    passes = lambert(
        "Cull Off Stencil { Pass IncrSat }", f"Cull Off {add_state}", alpha="0.1 + atten / 2"
    )
    return material(*passes, queue="Geometry-1", fallback='Fallback "Diffuse"')


@functools.cache
def lens(name):
    texture = name.strip('"') or "_GrabTexture"
    lookup = f"tex2D({texture}, 1.2 * i.screen.xy / i.screen.w - 0.1).gbr * 0.8, 1"
    passes = f"GrabPass {{ {name} }}", one_pass(lookup, declarations=f"sampler2D {texture};")
    return material(*passes, queue="Transparent")


def small_yard(material):
    scene = yard(material, **SMALL)
    lights = scene.lights.copy()
    lights["shadow_resolution"] = 64
    return scene.replace(lights=lights)


def random_state(rng):
    values = {name: rng.integers(count) for name, (count, p) in STATE.items() if rng.random() < p}
    return shader("State").replace(**values, _Offset=pick(rng, 0, 0, -30, 1, 300))


def random_ordered_scene(seed):
    rng, scene = np.random.default_rng([seed, 2]), random_scene(seed)
    others = shader("Glass"), shader("Outline"), lens('"_Seen"'), lit("Blend One One")
    others += (lit("Blend SrcAlpha OneMinusSrcAlpha"),)

    def dressed(item):
        chosen = pick(rng, item.material, random_state(rng), pick(rng, *others))
        return item.replace(material=chosen)

    objects = [dressed(item) for item in scene.objects * 2]  # so that many depths are tied
    return scene.replace(objects=objects, time=rng.random())


@pytest.mark.parametrize("seed", SEEDS[: max(4, len(SEEDS) // 3)])
def test_every_buffer_of_a_random_scene(seed, device):
    scene = random_ordered_scene(seed).replace(**SMALL)
    assert_same(scene, device, *EVERY_BUFFER, dtype=np.float32)
    assert_same(scene, device, "rgba", exposure=1.3)


@pytest.mark.parametrize("name", ["Glass", "Outline", "State"])
def test_the_stock_shaders(name, device):
    scene = stage([shader(name)] * 3 + [MATTE], samples=4, time=1.7, **SMALL)
    assert_same(scene, device, "rgba", "depth", "object_id", dtype=np.float32)


def test_an_add_pass_is_drawn_for_each_light_in_turn(device):
    scene = small_yard(lit("Blend SrcAlpha OneMinusSrcAlpha"))
    assert_same(scene, device, "color", "passes", "add_passes", dtype=np.float32)


def test_a_pass_may_discard_by_the_depth_texture(device):
    gap = "LinearEyeDepth(tex2Dproj(_CameraDepthTexture, i.screen).r) - i.screen.w"
    fragment = f"clip(1 - ({gap})); return 1;"
    foam = material(one_pass(fragment, declarations="sampler2D _CameraDepthTexture;"))
    scene = stage([foam, foam, foam, MATTE], **SMALL)
    assert 0 < np.sum(scene.capture("object_id")["object_id"] == 0) < 150
    assert_same(scene, device, "color", "object_id")


def test_grabs_with_shadows_in_several_groups(device):
    scene = shadowed_room()
    scene = scene.replace(objects=[*scene.objects, lp.Object(lp.shapes.sphere(), lens(""))])
    assert_same(scene, device, "rgba", dtype=np.float32)


def mixed_batch():
    """Its frames differ in how many grabs they take, in their samples, and in being staged."""
    plain, seen, other = lens(""), lens('"_Seen"'), lens('"_Other"')
    worn = [[plain] * 3, [seen, other, seen], [MATTE] * 3, [shader("Outline")] * 3]
    worn += [[shader("Glass"), MATTE, seen], [plain, MATTE, MATTE]]
    return [stage([*each, MATTE], samples=1 + k % 2, **SMALL) for k, each in enumerate(worn)]


@pytest.mark.parametrize("threads", [1, 3])
def test_a_batch_of_unlike_frames(threads, device):
    scenes = mixed_batch()
    found = lp.render_batch(scenes, dtype=np.float32, device=device, threads=threads)
    assert found.tobytes() == lp.render_batch(scenes, dtype=np.float32).tobytes()


def test_parts_of_its_frames_keep_their_own_grabs(device):
    room = shadowed_room().replace(**SMALL)
    scenes = [*mixed_batch(), room.replace(objects=[*room.objects, card(lens(""), 1, size=1)])]
    found, expected = (capture_batch(scenes, ["emission"], device=d) for d in (device, "cpu"))
    assert found["emission"].tobytes() == expected["emission"].tobytes()


def test_each_frame_has_its_own_shadows_when_only_time_changes(device):
    blinds = lp.CustomMaterial(
        lambda surface, light: light.color * light.attenuation,
        alpha=lambda surface: np.sin(9 * surface.position.y + surface.time) > 0,
    )
    scene = small_yard(blinds)
    scenes = [scene.replace(time=time) for time in range(3)]
    assert np.array_equal(lp.render_batch(scenes, device=device), lp.render_batch(scenes))


def test_lists_that_overflow_between_grabs():
    over = material(
        one_pass("i.uv, 0, 0.1", "Blend SrcAlpha OneMinusSrcAlpha"), queue="Transparent"
    )
    worn = [*[over] * 20, lens("")] * 2 + [lp.UnlitMaterial(alpha=0.1)] * 20
    scene = cards(*(card(each, z=k / 20) for k, each in enumerate(worn)), width=32, height=32)
    with emulated(CRAMPED) as device:
        assert_same(scene, device, "rgba", dtype=np.float32)


def test_every_allocation_may_fail(emulator):
    worn = shader("Glass"), shader("Outline"), lp.UnlitMaterial(alpha=0.5), MATTE
    scene = stage(worn, width=9, height=7)
    scene.render()  # compiles the shaders

    def prepare():
        return lambda: [*scene.capture("color", "depth", device=emulator, threads=1).values()]

    assert fail_each_allocation(prepare) > 40
