"""Diffuse and specular light, captured apart."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lightpass as lp
from support.showroom import VARIANTS, showroom, under_a_sky

PARTS = ("diffuse", "specular", "unsplit", "emission", "background")
WALL = lp.Mesh([(-9, -9, 0), (9, -9, 0), (0, 9, 0)])


def head_on(material, **fields):
    """One pixel, where the normal, the light and the view all agree."""
    camera, sun = lp.Camera.look_at((0, 0, 2)), lp.directional_light((0, 0, -1))
    return lp.Scene(lp.Object(WALL, material), sun, camera, width=1, height=1, **fields)


def assert_parts_sum(scene):
    frame = scene.capture(*PARTS)
    assert_allclose(sum(frame.values()), scene.render(dtype=np.float32), rtol=1e-5, atol=3e-6)
    return frame


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_parts_sum_to_the_image(variant):
    frame = assert_parts_sum(showroom(**VARIANTS[variant]))
    assert frame["diffuse"].any()
    assert frame["specular"].any()


def test_reflections_are_specular_and_baked_light_is_diffuse():
    scene = under_a_sky(probes=True).replace(lights=None)
    frame, terms = assert_parts_sum(scene), scene.capture("terms")
    assert terms["reflection"].any()
    assert_allclose(frame["specular"] + frame["unsplit"], terms["reflection"], atol=1e-6)


def test_phong_splits_as_its_formula_does():
    material = lp.PhongMaterial((0.5, 0.25, 0.125), specular_color=(0.1, 0.2, 0.3), emission=0.5)
    frame = head_on(material, ambient=0.25).capture(*PARTS)
    assert_allclose(frame["diffuse"][0, 0], np.array([0.5, 0.25, 0.125]) * 1.25, rtol=1e-5)
    assert_allclose(frame["specular"][0, 0], (0.1, 0.2, 0.3), rtol=1e-3)


@pytest.mark.parametrize("metallic", [0, 0.5, 1])
def test_standard_splits_as_unitys_brdf_does(metallic):
    albedo, alpha = np.array([0.8, 0.4, 0.2]), 0.5**2
    frame = head_on(lp.StandardMaterial(albedo, metallic=metallic, smoothness=0.5)).capture(*PARTS)
    reflectance = 0.04 + (albedo - 0.04) * metallic
    assert_allclose(frame["diffuse"][0, 0], albedo * 0.96 * (1 - metallic), rtol=1e-4, atol=1e-7)
    assert_allclose(frame["specular"][0, 0], reflectance / (4 * alpha**2), rtol=1e-3)


def matte(surface, light):
    return lp.saturate(lp.dot(surface.normal, light.direction)) * light.color * light.attenuation


SURFACE_SHADER = """Shader "Matte" { SubShader { CGPROGRAM
#pragma surface surf Lambert
struct Input { float3 worldPos; };
void surf(Input i, inout SurfaceOutput o) { o.Albedo = 1; o.Emission = 0.5; }
ENDCG } }"""


@pytest.mark.parametrize("is_shader", [False, True])
def test_a_program_keeps_its_light_unsplit_and_is_never_left_out_in_silence(is_shader):
    material = lp.ShaderMaterial(source=SURFACE_SHADER) if is_shader else lp.CustomMaterial(matte)
    scene = head_on(material, ambient=0.25)
    frame = assert_parts_sum(scene)
    assert_allclose(frame["unsplit"], 1.25, rtol=1e-5)
    assert not frame["diffuse"].any()
    assert not frame["specular"].any()
    with pytest.raises(ValueError, match="also capture 'unsplit'"):
        scene.capture("diffuse")
    with pytest.raises(ValueError, match="also capture 'unsplit'"):
        scene.vary(lights=scene.lights[None]).capture("specular")
