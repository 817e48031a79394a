"""CustomMaterial as a value: its parameters, its errors, and when it traces."""

import copy
import functools
import math
import os
import pickle
import types

import numpy as np
import pytest

import lightpass as lp
from benchmarks.scenes import phong
from support.custom_models import ball_scene, shaded, toon

GAIN = 1.0


def pixel(material, **changes):
    return ball_scene(material, size=1).render(dtype=np.float32, **changes)[0, 0].tolist()


def flat(surface, light, tint):
    return tint


def test_parameters_are_fields():
    material = lp.CustomMaterial(toon, color="#ff8000", bands=3, double_sided=True)
    assert material.bands == 3
    assert material.replace(bands=4) == lp.CustomMaterial(
        toon, color="#ff8000", bands=4, double_sided=True
    )
    assert material.replace(bands=4) != material != material.replace(alpha=0.5)
    assert material != lp.CustomMaterial(phong) != lp.PhongMaterial()
    assert len({material, material.replace(bands=3.0), copy.deepcopy(material)}) == 1
    assert "lighting=<traced toon>" in repr(material)
    assert "bands=3" in repr(material)
    with pytest.raises(AttributeError, match="immutable"):
        material.bands = 5


def test_functions_compare_by_what_they_compute():
    halved = lp.CustomMaterial(lambda surface, light: surface.color * 0.5)
    assert halved == lp.CustomMaterial(lambda s, _: (s.color * 0.5, s.uv + 1)[0])
    assert halved != lp.CustomMaterial(lambda s, _: s.color * 0.25)


def test_it_pickles_without_its_function():
    texture = lp.Texture(np.random.default_rng(0).random((4, 4, 3)))
    material = lp.CustomMaterial(
        lambda surface, light, bands: toon(surface, light, bands) * lp.sample(texture, surface.uv),
        lambda surface, indirect, glow="#203040": indirect + glow,
        bands=3,
    )
    restored = pickle.loads(pickle.dumps(material))
    assert restored == material
    assert repr(restored) == repr(material)
    assert pixel(restored.replace(bands=7)) == pixel(material.replace(bands=7)) != pixel(material)


def test_each_function_takes_the_parameters_that_it_names():
    material = lp.CustomMaterial(
        lambda surface, light, a, b=2: a * b,
        lambda surface, indirect, *, b, **others: b + others["c"],
        a=3, b=5, c=7,
    )  # fmt: skip
    assert pixel(material) == [27] * 3


def test_defaults_are_parameters_where_they_can_be():
    def shade(surface, light, gain=2, mode="double", extra=None):
        return gain * (2 if mode == "double" and extra is None else 1)

    assert pixel(lp.CustomMaterial(shade).replace(gain=3)) == [6] * 3
    assert pixel(lp.CustomMaterial(functools.partial(shade, mode="single"))) == [2] * 3


def test_a_partial_fixes_a_number_so_that_python_can_use_it():
    def octaves(surface, light, count):
        return sum(0.5**k for k in range(count))

    assert pixel(lp.CustomMaterial(functools.partial(octaves, count=3))) == [1.75] * 3
    with pytest.raises(TypeError, match=r"functools\.partial"):
        lp.CustomMaterial(octaves, count=3)


def test_replacing_a_function_keeps_only_the_parameters_still_wanted():
    material = lp.CustomMaterial(toon, lambda s, i, glow: glow, bands=3, glow=1, color=0.5)
    assert material.replace(base=None) == lp.CustomMaterial(toon, bands=3, color=0.5)
    assert pixel(material.replace(lighting=flat, tint=2)) == [3] * 3


@pytest.mark.parametrize(
    "function",
    [
        flat,
        lambda s, light, tint: s.color / s.color * "#ff8000",
        lambda s, light, tint: lp.mix("#000000", "#ff8000", light.attenuation > 0),
        lambda s, light, tint: lp.ramp([0, tint, "#000000"], 0.5),
        lambda s, light, tint: lp.ramp(["#000000", "#ff8000"], 1 + light.attenuation),
    ],
)
def test_colours_follow_the_colour_space(function):
    material = lp.CustomMaterial(function, tint="#ff8000")
    assert pixel(material) == pytest.approx([1, 0.21586, 0], abs=1e-5)
    assert pixel(material, color_space="gamma") == pytest.approx([1, 128 / 255, 0], abs=1e-5)


def test_a_parameter_keeps_its_kind():
    assert pixel(lp.CustomMaterial(flat, tint=(1, 2, 3)).replace(tint=4)) == [4] * 3
    with pytest.raises(ValueError, match=r"tint must be a number.*pass the function again"):
        lp.CustomMaterial(flat, tint=1).replace(tint=(1, 2, 3))
    assert pixel(lp.CustomMaterial(flat, tint=1).replace(lighting=flat, tint=(1, 2, 3))) == [
        1,
        2,
        3,
    ]


def test_flags_are_conditions():
    material = lp.CustomMaterial(lambda s, light, on: np.where(on & (s.color.r > 0), 2, 3), on=True)
    assert (pixel(material), pixel(material.replace(on=False))) == ([2] * 3, [3] * 3)


def test_values_are_copied():
    tint = np.array([1.0, 2, 3])
    given, captured = lp.CustomMaterial(flat, tint=tint), lp.CustomMaterial(lambda s, light: tint)
    tint[:] = 0
    assert pixel(given) == pixel(captured) == [1, 2, 3]


def test_a_sweep_that_replaces_parameters_traces_once():
    calls = []

    def counted(surface, light, bands):
        calls.append(None)
        return toon(surface, light, bands)

    material = lp.CustomMaterial(counted, bands=2)

    def build(bands):
        return ball_scene(material.replace(bands=bands), size=16)

    images = lp.sweep(build, bands=[1, 2, 3.5, 8])
    material.replace(bands=9, color=0.5)
    assert len(calls) == 1
    assert len({image.tobytes() for image in images.values}) == 4
    np.testing.assert_array_equal(images.sel(bands=8), build(8).render())


def test_a_stored_sweep_notices_a_change_to_the_function_alone(tmp_path):
    def stored(gain):
        material = lp.CustomMaterial(lambda surface, light, tint: gain * tint, tint=0)

        def build(tint):
            return ball_scene(material.replace(tint=tint), size=1)

        options = {"store": tmp_path / "sweep.zarr", "overwrite": gain != 1}
        images = lp.sweep(build, tint=[1, 2], dtype=np.float32, **options)
        return images.values[:, 0, 0, 0].tolist()

    pytest.importorskip("zarr")
    assert [stored(gain) for gain in (1, 1, 3)] == [[1, 2], [1, 2], [3, 6]]


def helper():
    return GAIN


def test_a_trace_is_never_stale(monkeypatch):
    number, array, table = 1.0, np.ones(3), {"gain": [1.0]}
    settings, module = types.SimpleNamespace(gain=1.0), types.ModuleType("settings")
    module.gain = 1.0

    class Model:
        gain = 1.0

        def __call__(self, surface, light):
            return (
                self.gain
                * helper()
                * number
                * array
                * table["gain"][0]
                * settings.gain
                * module.gain
            )

    model, seen = Model(), []

    def look():
        seen.append(pixel(lp.CustomMaterial(model))[0])

    look()
    number = 2.0
    look()
    array[0] = 2
    look()
    table["gain"][0] = 2.0
    look()
    for owner in (settings, module, Model):
        owner.gain = 2.0
        look()
    model.gain = 4.0
    look()
    monkeypatch.setitem(globals(), "GAIN", 2.0)
    look()
    assert seen == [2**k for k in range(9)]


def test_a_function_that_uses_the_state_it_changes_is_traced_again():
    gains, calls, count = iter([1, 2, 3]), [], 0

    def numbered(surface, light):
        nonlocal count
        count += 1
        return count

    def logged(surface, light):
        calls.append(None)
        return len(calls)

    for function in (lambda surface, light: next(gains), numbered, logged):
        assert [pixel(lp.CustomMaterial(function))[0] for _ in range(3)] == [1, 2, 3]


def test_each_new_material_sees_files_and_generators_afresh(monkeypatch, tmp_path):
    path, rng = str(tmp_path / "gain.npy"), np.random.default_rng(0)
    functions = [
        lambda s, light: float(os.getenv("GAIN")),
        lambda s, light: np.load(path),
        lambda s, light: globals()["GAIN"],
        lambda s, light: rng.uniform(),
    ]
    found = []
    for gain in (2.0, 3.0):
        monkeypatch.setenv("GAIN", str(gain))
        monkeypatch.setitem(globals(), "GAIN", gain)
        np.save(path, gain)
        found.append([pixel(lp.CustomMaterial(function))[0] for function in functions])
    assert (found[0][:3], found[1][:3]) == ([2] * 3, [3] * 3)
    assert found[0][3] != found[1][3]


def assign(surface):
    color = surface.color
    color[0] = 1


@pytest.mark.parametrize(
    ("function", "error", "advice"),
    [
        (lambda s: 1 if s.normal.y > 0 else 0, TypeError, r"np\.where\(condition, a, b\)"),
        (lambda s: max(s.normal.y, 0), TypeError, r"np\.maximum"),
        (lambda s: 0 < s.normal.y < 1, TypeError, r"\(a < x\) & \(x < b\)"),
        (lambda s: math.cos(s.normal.y), TypeError, r"np\.cos for math\.cos"),
        (lambda s: np.array([s.uv.x, s.uv.y, 0]), TypeError, r"lp\.vector"),
        (lambda s: np.arange(3.0)[s.uv.x], TypeError, r"lp\.ramp"),
        (lambda s: np.einsum("i,i", s.normal, s.normal), TypeError, r"einsum.*lp\.dot"),
        (lambda s: np.sort(s.normal), TypeError, r"sort cannot be used.*lp\.ramp"),
        (lambda s: np.arcsinh(s.normal), TypeError, "arcsinh cannot be used"),
        (lambda s: np.add.reduce(s.normal), TypeError, r"add\.reduce cannot be used"),
        (lambda s: np.sqrt(s.normal, where=True), TypeError, "takes no keywords"),
        (lambda s: np.sum(s.normal, -1, initial=1), TypeError, r"np\.sum cannot take initial="),
        (lambda s: s.normal.max(axis=-1, where=True), TypeError, r"np\.max cannot take where="),
        (lambda s: np.mean(s.normal, -1, float), TypeError, r"np\.mean cannot take these"),
        (lambda s: s.uv.x ^ 2, TypeError, r"a \*\* b"),
        (assign, TypeError, r"np\.where"),
        (lambda s: np.max(s.normal.y, 0), ValueError, r"np\.maximum\(a, b\)"),
        (lambda s: s.uv.x / s.uv.x.max(), ValueError, "sees one pixel"),
        (lambda s: s.uv * s.normal, ValueError, "2 and 3 components"),
        (lambda s: s.color * np.ones((4, 3)), ValueError, r"lp\.sample"),
        (lambda s: lp.sample(np.ones((2, 2)), s.normal), ValueError, "uv must have 2 components"),
        (lambda s: lp.sample("wood.png", s.uv), TypeError, r"lp\.Texture\(path\)"),
        (lambda s: s.uv, ValueError, "must return a colour"),
        (lambda s: None, ValueError, "must return a colour"),
        (lambda s: s.albedo, AttributeError, "it has position, normal"),
        (lambda s: s.uv.z, AttributeError, "vector of 2"),
    ],
)
def test_errors_say_what_to_write_instead(function, error, advice):
    with pytest.raises(error, match=advice):
        lp.CustomMaterial(lambda surface, light: function(surface))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"lighting": toon}, TypeError, "needs a value for bands"),
        ({"lighting": toon, "bands": 3, "band": 2}, TypeError, "band is neither.*take bands"),
        ({"lighting": toon, "bands": "three"}, TypeError, r"bands must be.*functools\.partial"),
        ({"lighting": toon, "bands": np.nan}, ValueError, "bands must be from"),
        ({"lighting": toon, "bands": []}, ValueError, "bands"),
        ({"lighting": flat, "tint": np.eye(3)}, TypeError, r"lp\.ramp\(tint, t\)"),
        ({"lighting": lambda s, light, alpha: 1, "alpha": 0.3}, TypeError, "rename.*alpha"),
        ({"lighting": lambda surface: 1}, TypeError, r"function of \(surface, light"),
        ({"lighting": (1, 0, 0)}, TypeError, "lighting must be a function"),
        ({"lighting": phong, "base": lambda s, i, shininess=2: i}, TypeError, "share shininess"),
        ({"lighting": phong, "base": lp.CustomMaterial(phong).lighting}, ValueError, "as lighting"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        lp.CustomMaterial(**arguments)


def test_coordinates_that_the_mesh_lacks_are_refused():
    bare = lp.Mesh(np.eye(3))
    with pytest.raises(ValueError, match=r"surface\.uv needs a mesh with uvs"):
        lp.Object(bare, lp.CustomMaterial(lambda s, light: s.uv.x))
    by_angle = lp.CustomMaterial(lambda s, light, t: lp.sample(t, s.normal.xy), t=np.ones((2, 2)))
    assert lp.Object(bare, by_angle).material is by_angle


def test_long_functions_run_up_to_a_limit():
    def iterated(count):
        return lambda s, light: functools.reduce(lambda x, _: np.cos(x), range(count), s.uv.x)

    assert shaded(ball_scene(size=1), iterated(8000))[0, 0, 0] == pytest.approx(0.739085)
    with pytest.raises(ValueError, match="at most 32,768 instructions"):
        lp.CustomMaterial(iterated(33_000))


def test_annotations_may_name_what_only_a_type_checker_imports():
    def annotated(surface: Surface, light, tint):  # noqa: F821
        return tint

    assert lp.CustomMaterial(annotated, tint=0.5) == lp.CustomMaterial(flat, tint=0.5)
