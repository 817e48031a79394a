"""Custom and shader materials give the CPU's bytes, from the CUDA text that is written for them.

The emulator takes a program's steps itself, unless a test has the host's compiler build its text.
"""

import re

import numpy as np
import pytest

import lightpass as lp
from gpu.helpers import EVERY_BUFFER, SEEDS, assert_same, varied_everything
from lightpass._engine.cuda import compiler, gpu
from lightpass._shader import core
from rendering import test_reproducibility as hashed
from shader import test_custom_shading, test_custom_stages, test_shader_material
from support import shaders
from support.allocations import fail_each_allocation
from support.custom_models import toon
from support.gpus import CRAMPED, HostCompiler, emulated
from support.random_programs import random_program_scene, stock_shader
from support.shader_stage import ripples

SMALL = {"width": 40, "height": 30}


def tinted(**values):
    passes = (each.replace("float4(c", "float4(_Tint * c") for each in shaders.lambert())
    passes = (each.replace("struct v2f", "float _Tint; struct v2f") for each in passes)
    return shaders.material(*passes, properties='_Tint ("", Float) = 1', **values)


def wearing(scene, *materials):
    dressed = [
        item.replace(material=materials[k % len(materials)]) for k, item in enumerate(scene.objects)
    ]
    return scene.replace(objects=dressed)


@pytest.fixture
def host_compiler(tmp_path):
    return HostCompiler(tmp_path)


@pytest.fixture
def from_text(host_compiler):
    with emulated(load=host_compiler) as name:
        yield name


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_every_buffer_of_a_random_scene(seed, device):
    scene = random_program_scene(seed).replace(**SMALL)
    assert_same(scene, device, *EVERY_BUFFER, dtype=np.float32)


@pytest.mark.parametrize(
    "test",
    [
        test_custom_shading.test_a_light_that_gives_nan_adds_nothing_and_infinity_stays_finite,
        test_custom_stages.test_a_light_has_a_position_a_range_and_a_type,
        test_custom_stages.test_a_surface_mirrors_the_environment_as_the_standard_material_does,
        test_shader_material.test_loops_run_for_as_long_as_each_pixel_needs,
        test_shader_material.test_each_light_is_captured_as_on_a_built_in_material,
        test_shader_material.test_a_lightmap_and_fog_reach_a_surface_shader,
    ],
)
def test_what_the_cpu_is_tested_on(test, on_both_devices):
    test()


@pytest.mark.parametrize("field", ["camera", "lights", "transforms", "vertices"])
def test_a_batch_of_arrays(field, device):
    def swollen(vertex):
        return vertex.position + vertex.normal * np.sin(9 * vertex.world_position.y) / 9

    scene, arrays = varied_everything(3)
    scene = wearing(scene, tinted(), lp.CustomMaterial(toon, vertex=swollen, bands=3))
    assert_same(scene.vary(**{field: arrays[field]}), device, "color", dtype=np.float32)


def test_scenes_with_other_programs_and_variants_in_one_batch():
    yard = shaders.yard(tinted(), **SMALL)
    scenes = [yard, yard.replace(fog=lp.Fog(density=0.1)), yard.replace(pixel_light_count=None)]
    scenes += [wearing(yard, lp.PhongMaterial()), wearing(yard, lp.CustomMaterial(toon, bands=2))]
    with emulated(CRAMPED) as device:
        found = lp.render_batch(scenes * 2, dtype=np.float32, device=device, threads=2)
    assert found.tobytes() == lp.render_batch(scenes * 2, dtype=np.float32).tobytes()


@pytest.mark.parametrize("stage", ["fragment", "vertex"])
def test_a_loop_that_never_ends_is_an_error_that_leaves_the_gpu_usable(stage, device):
    loop = "float x = {}; while (x > -9) x += 1;"
    endless = (
        shaders.one_pass(f"{loop.format('i.uv.x')} return x;")
        if stage == "fragment"
        else shaders.one_pass("i.extra", after=f"{loop.format('v.vertex.x')} o.extra = x;")
    )
    with pytest.raises(ValueError, match="at most 65536 times"):
        shaders.cards(shaders.card(shaders.material(endless))).render(device=device)
    assert_same(shaders.cards(shaders.card(lp.UnlitMaterial(0.5))), device, "color")


class TestText:
    def test_it_gives_the_cpus_bytes_for_every_operation(self, from_text, host_compiler):
        names = "Intrinsics", "Integers", "Textures", "Surface"
        scenes = [hashed.custom(), wearing(hashed.shadows(), *map(stock_shader, names))]
        for scene in scenes:
            assert_same(scene.replace(**SMALL), from_text, "color", dtype=np.float32)
        text = "".join(text for _, _, text in host_compiler.kernels)
        assert len(set(re.findall(r"OP_\w+", text))) > 0.7 * len(core.OPERATIONS)

    @pytest.mark.parametrize("seed", [4])
    def test_and_for_a_random_scene(self, seed, from_text):
        scene = random_program_scene(seed).replace(**SMALL)
        assert_same(scene, from_text, "color", dtype=np.float32)

    def test_new_values_and_views_compile_nothing(self, from_text, host_compiler):
        def mapped(surface, light, image, power):
            return lp.sample(image, surface.uv) * light.attenuation**power

        custom = lp.CustomMaterial(mapped, image=ripples(4), power=2)
        yard = wearing(shaders.yard(custom, **SMALL), custom, tinted(_Tint=0.5))
        assert_same(yard, from_text, "color")
        changed = wearing(yard, custom.replace(image=ripples(8), power=0.3), tinted(_Tint=2))
        close_up = yard.replace(camera=lp.Camera.look_at((-0.8, 3, 0.1), (-0.8, 0, 0), fov=5))
        for scene in (changed, close_up.replace(time=3)):
            assert_same(scene, from_text, "color")
        assert len(host_compiler.kernels) == 1

    def test_a_kernel_holds_only_the_programs_that_it_runs(self, from_text, host_compiler):
        wall = shaders.material(shaders.one_pass("sin(i.uv), 0, 1"))
        veil = shaders.material(
            shaders.one_pass("exp2(i.uv), 0, 1", "Blend One One"), queue="Overlay"
        )
        assert_same(shaders.cards(shaders.card(wall), shaders.card(veil, z=1)), from_text, "color")
        held = {
            name: ("OP_SIN" in text, "OP_EXP2" in text) for name, _, text in host_compiler.kernels
        }
        assert held == {"shade_pixels": (True, False), "blend_pixels": (False, True)}

    def test_only_so_many_kernels_stay_loaded(self, from_text, host_compiler, monkeypatch):
        monkeypatch.setattr(gpu, "_MOST_LOADED", 1)
        first, second = (
            shaders.cards(shaders.card(shaders.material(shaders.one_pass(f"i.uv.{parts}, 0, 1"))))
            for parts in ("xy", "yx")
        )
        for scene in (first, first, second, first):
            assert_same(scene, from_text, "color")
        assert (len(host_compiler.kernels), len(host_compiler.unloaded)) == (3, 2)

    def test_nvrtc_keeps_a_fragment_in_registers(self, from_text, host_compiler):
        """One pointer to a thread's own values would move all 10,000 bytes to the stack."""
        looped = shaders.one_pass(
            "ddx(i.extra.x), tex2D(_Map, i.uv).r, pow(i.uv.x, _Time.x), i.extra.y",
            after="for (o.extra = v.vertex; o.extra.x < 3; o.extra += 0.5);",
            declarations="sampler2D _Map;",
        )
        custom = lp.CustomMaterial(toon, lambda surface, indirect: surface.tangent, bands=3)
        materials = shaders.material(looped, _Map=ripples(4)), tinted(), custom
        scene = shaders.yard(custom, **SMALL).replace(lights=lp.point_light((0, 3, 2)))
        wearing(scene, *materials).render(device=from_text)
        ((name, features, text),) = host_compiler.kernels
        options = compiler.kernel_options(name, features, "sm_90")
        _, log = compiler.compile_kernel((*options, "--ptxas-options=-v"), text)
        assert int(re.search(r"(\d+) bytes stack frame", log)[1]) <= 256


def test_every_allocation_may_fail(emulator):
    def prepare():
        scene = shaders.yard(tinted(), width=12, height=9).replace(lights=lp.point_light((0, 3, 2)))
        scene = wearing(scene, tinted(), lp.CustomMaterial(toon, bands=2))
        return lambda: [scene.render(device=emulator, threads=1)]

    assert fail_each_allocation(prepare) > 20
