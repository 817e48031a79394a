"""The procedural sky, against numbers that Unity stores in its scenes."""

import pickle

import numpy as np
import pytest

import lightpass as lp
from lightpass._base import algebra


def toward(direction):
    return lp.Scene(camera=lp.Camera.look_at((0, 0, 0), direction, fov=20), width=65, height=65)


@pytest.mark.parametrize(
    ("direction", "stored"),
    [
        (None, (0.18028378, 0.22571412, 0.30692285)),
        ((0, 0, -1), (0.12731749, 0.13414757, 0.1210787)),
    ],
    ids=["a new scene", "no sun"],
)
def test_the_ambient_light_is_unitys(direction, stored):
    assert np.allclose(lp.sh.project(lp.ProceduralSky(direction))[0], stored, rtol=0.01)


def test_the_disc_shows_only_in_the_background():
    sky, view = lp.ProceduralSky((-1, -1, 0)), toward((1, 1, 0))
    image = view.render(background=sky, dtype=np.float32)
    assert image[32, 32].min() > 5 > 1 > image[0, 0].max()
    assert sky.image.max() < 2
    assert np.array_equal(lp.sh.project(sky), lp.sh.project(sky.replace(sun_size=0.5)))


def test_a_sky_without_a_sun_follows_the_brightest_directional_light():
    lights = [lp.point_light(intensity=9), lp.directional_light(-np.eye(3), intensity=(1, 3, 2))]
    noon = lp.Scene(lp.shapes.cube(), lights, ambient=lp.ProceduralSky(), width=8, height=8)
    dusk = noon.replace(lights=noon.lights[[0, 1, 1, 1]])

    def ambient(source, **changes):
        return source.capture("ambient", **changes)["ambient"]

    fixed = [ambient(noon, ambient=lp.ProceduralSky(way)) for way in ((0, -1, 0), (-1, 0, 0))]
    assert not np.array_equal(*fixed)
    assert np.array_equal([ambient(noon), ambient(pickle.loads(pickle.dumps(dusk)))], fixed)
    assert np.array_equal(ambient(noon.vary(lights=[noon.lights, dusk.lights])), fixed)


def test_reflections_may_differ_from_the_ambient_light():
    mirror = lp.Object(lp.shapes.quad(), lp.StandardMaterial(metallic=1, smoothness=1))
    scene = lp.Scene(mirror, ambient=1.0, reflections=np.full((2, 4, 3), 0.25), width=9, height=9)
    assert np.allclose(scene.render(dtype=np.float32)[4, 4], 0.25, atol=1e-3)


@pytest.mark.parametrize(
    "settings",
    [{"thickness": 5, "tint": 1.0}, {"thickness": 0, "sun_size": 1}, {"sun_direction": (0, 1, 0)}],
)
def test_extreme_settings_stay_finite(settings):
    assert np.isfinite(lp.sh.project(lp.ProceduralSky(**settings))).all()


def test_the_portable_exponential_and_power_are_accurate():
    x = np.linspace(-50, 50, 1001)
    assert np.allclose(algebra.exp(x), np.exp(x), rtol=1e-11, atol=0)
    assert np.allclose(algebra.power(np.abs(x), 2.4), np.abs(x) ** 2.4, rtol=1e-11, atol=0)


def test_a_background_is_not_blurred_and_looks_the_same(monkeypatch):
    image = np.random.default_rng(0).random((8, 16, 3))
    mirrored = lp.Environment(image)
    mirrored._packed(gamma=False)
    monkeypatch.delattr(lp._engine, "prefilter_environment")
    plain = lp.Scene(background=lp.Environment(image), width=16, height=16)
    assert np.ptp(plain.render()) > 0
    assert np.array_equal(plain.render(), plain.render(background=mirrored))
