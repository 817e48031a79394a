"""A GrabPass sees the whole image, whichever part of it is being drawn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lightpass as lp
from support.shaders import card, cards, floats, material, one_pass

BALL = lp.shapes.sphere(0.8, segments=12)


def squaring(name=""):
    """Return a shader that shows the square of what lies behind it, which is no sum of parts."""
    texture = name.strip('"') or "_GrabTexture"
    square = f"float3 c = tex2D({texture}, i.screen.xy).rgb; return float4(c * c, 1);"
    passes = f"GrabPass {{ {name} }}", one_pass(square, declarations=f"sampler2D {texture};")
    return material(*passes, queue="Transparent")


def lit_ball(lamps, **options):
    places = np.random.default_rng(0).uniform((-2, -2, 1), 2, (lamps, 3))
    lights = lp.point_light(places, 1.5 / lamps, shadows=True, shadow_resolution=32)
    return cards(BALL, lights=lights, ambient=0.2, background=0.5, **options)


def behind(scene, *lenses):
    layers = (card(lens, z=1 + k) for k, lens in enumerate(lenses))
    return scene.replace(objects=[*scene.objects, *layers])


@pytest.mark.parametrize("samples", [1, 4])
def test_each_split_sums_to_the_image(samples):
    scene = lit_ball(3, pixel_light_count=2, samples=samples)
    lenses = squaring(), squaring('"_Seen"'), squaring()
    scene = scene.replace(
        objects=[BALL, *(card(m, 1 + k, 2.3 - k / 2) for k, m in enumerate(lenses))]
    )
    frame = scene.capture("rgba", "terms", "color", "lights", "unlit", "passes", dtype=np.float32)
    assert_array_equal(frame["color"], floats(scene))
    assert_array_equal(frame["rgba"], floats(scene, alpha=True))
    assert_allclose(sum(frame[term] for term in lp.TERMS), frame["color"], atol=1e-5)
    assert_allclose(frame["lights"].sum(0) + frame["unlit"], frame["color"], atol=1e-5)
    assert_allclose(frame["passes"].sum(0) + frame["background"], frame["color"], atol=1e-5)


def test_what_is_seen_through_one_counts_as_emission():
    scene = lit_ball(2)
    emission = behind(scene, squaring()).capture("emission")["emission"]
    assert_allclose(emission, floats(scene) ** 2, atol=1e-5)


def test_it_sees_more_shadowed_lights_than_one_pass_can_hold():
    scene = lit_ball(50, pixel_light_count=None)
    assert_allclose(floats(behind(scene, squaring(), squaring())), floats(scene) ** 4, atol=1e-4)
