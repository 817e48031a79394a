import re

import numpy as np
import pytest

import lightpass as lp
from support import shaders
from support.showroom import VARIANTS, showroom

QUAD = lp.shapes.quad()
SCENE = lp.Scene(
    QUAD, lp.directional_light((0, 0, -1)), lp.Camera.look_at((0, 0, 5)), width=32, height=32
)


def quad_of(material):
    return {"objects": lp.Object(QUAD, material)}


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"objects": []}, "no triangles"),
        ({"camera": lp.Camera.look_at((0, 0, 5), (0, 0, 9))}, "behind the camera"),
        ({"camera": lp.Camera.orthographic((0, 0, 5), (0, 0, 9))}, "behind the camera"),
        ({"camera": lp.Camera.look_at((0, 0, 5), far=3)}, "depths 5 to 5, outside .* and 3"),
        ({"camera": lp.Camera.look_at((0, 0, 5), near=6)}, "depths 5 to 5, outside .* 6 and inf"),
        ({"camera": lp.Camera.look_at((9, 0, 5), (9, 0, 0))}, r"outside the view.*\(0, 0, 0\)"),
        ({"camera": lp.Camera.look_at((0, 0, -5))}, "Only back faces"),
        ({"objects": lp.shapes.cube(20)}, "Only back faces"),
        ({"objects": lp.shapes.quad(1e-4)}, "too small"),
        (quad_of(lp.PhongMaterial(alpha=0)), "fully transparent"),
        (quad_of(lp.PhongMaterial(alpha=0.1, alpha_mode="cutout")), "cut out"),
        ({"lights": None}, "no lights and no ambient"),
        ({"lights": None, "background": 1}, "no lights and no ambient"),
        ({"lights": None} | quad_of(lp.PhongMaterial(alpha=0.5)), "no lights and no ambient"),
        ({"lights": lp.point_light((0, 0, 5), range=2)}, "No light reaches.*: out of range"),
        ({"lights": lp.directional_light((0, 0, -1), culling_mask=2)}, "culling mask"),
        ({"lights": lp.directional_light((0, 0, 1))}, "face away from the lights"),
        (quad_of(lp.PhongMaterial(1e-5, specular=None)), "too dim for 8 bits: at most 1e-05"),
        ({"exposure": 0}, "exposure is 0"),
        (quad_of(lp.UnlitMaterial(0)), "black, and so is the background"),
        ({"background": 1} | quad_of(lp.UnlitMaterial(1)), "colour of the background"),
        ({"background": 0.25, "fog": lp.Fog(0.25, density=9)}, "fog hides"),
        ({"fog": lp.Fog(0, density=9)}, "fog hides"),
    ],
)
def test_the_cause_is_named(changes, cause, samples):
    assert re.search(cause, SCENE.why_empty(samples=samples, **changes))


def test_a_pose_in_the_wrong_convention_is_behind_the_camera():
    K, opencv_pose = [[50, 0, 16], [0, 50, 16], [0, 0, 1]], lp.transform((0, 0, 5), (180, 0, 0))
    assert SCENE.why_empty(camera=lp.Camera.from_opencv(K, opencv_pose)) is None
    assert "Camera.from_opencv" in SCENE.why_empty(camera=lp.Camera(opencv_pose, K=K))


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_good_picture_has_no_cause(variant):
    assert showroom(**VARIANTS[variant]).why_empty() is None


def test_flat_pictures_that_are_meant_have_no_cause():
    wall = lp.Object(lp.shapes.quad(99), lp.UnlitMaterial(0.5))
    assert SCENE.why_empty(objects=wall) is None
    assert SCENE.why_empty(background=1, **quad_of(lp.UnlitMaterial(0))) is None


def test_a_skybox_does_not_hide_the_cause():
    sky = lp.Environment(np.random.default_rng(0).random((8, 16, 3)))
    assert "no lights and no ambient" in SCENE.why_empty(lights=None, background=sky)
    assert SCENE.why_empty(lights=None, background=sky, ambient=sky) is None


def test_a_shader_that_draws_nothing_has_a_cause():
    def cause(fragment, state="", **changes):
        material = shaders.material(shaders.one_pass(fragment, state))
        return SCENE.why_empty(**quad_of(material), **changes)

    assert "discarded by its material" in cause("discard; return 1;")
    assert "Every surface is black" in cause("0, 0, 0, 1")
    assert "culled" in cause("return 1;", "Cull Front")
    assert "Only back faces" in cause("return 1;", camera=lp.Camera.look_at((0, 0, -5)))
    assert cause("return 0.5;", "Blend One One") is None
