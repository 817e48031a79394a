"""Sweeps in one process, with their results in memory."""

import enum
import itertools
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import lightpass as lp
from lightpass._sweep import job
from support.sweeping import BALL, LIGHTS, build, one_by_one


def test_a_grid_is_labelled_and_every_frame_is_that_of_render():
    images = lp.sweep(build, shininess=[8, 32, 64], count=range(7))
    assert isinstance(images, xr.DataArray)
    assert images.dims == ("shininess", "count", "row", "column", "channel")
    for shininess, count in itertools.product([8, 32, 64], range(7)):
        frame = images.sel(shininess=shininess, count=count).values
        np.testing.assert_array_equal(frame, build(shininess, count).render(), strict=True)
    assert len(np.unique(images.values.reshape(21, -1), axis=0)) > 15


@pytest.mark.parametrize("threads", [1, 3])
def test_hundreds_of_relightings_and_views_match_single_renders(threads):
    scene = build()

    def relit(x):
        return scene.replace(lights=lp.point_light((x, 1, 2)))

    def moved(x):
        return scene.replace(camera=lp.Camera.look_at((x, 1, 4)))

    places = np.linspace(-3, 3, 700)
    for function in (relit, moved):
        images = lp.sweep(function, x=places, threads=threads)
        np.testing.assert_array_equal(images, one_by_one(function, "x", places))


def test_a_thread_limit_covers_the_callers_functions_and_ends_with_the_sweep():
    before = lp.info()["threads"]
    limits = lp.sweep(build, count=[0], threads=before + 1, reduce=lambda _: lp.info()["threads"])
    assert (limits.item(), lp.info()["threads"]) == (before + 1, before)


def test_each_point_is_built_once_and_in_order():
    seen = []
    lp.sweep(lambda **point: seen.append(point) or build(), a=range(9), b=["x", "y", "z"])
    assert seen == [{"a": a, "b": b} for a in range(9) for b in "xyz"]


def test_a_scene_stands_for_build_and_a_dict_gives_labels():
    cameras = {"front": lp.Camera.look_at((0, 0, 4)), "above": lp.Camera.look_at((0, 4, 1))}
    views = lp.sweep(build(), camera=cameras, pixel_light_count=[0, None])
    expected = build(count=None).render(camera=cameras["above"])
    np.testing.assert_array_equal(views.sel(camera="above", pixel_light_count=None), expected)


class Mood(enum.StrEnum):
    CALM = "calm"
    WILD = "wild"


@pytest.mark.parametrize(
    ("values", "last_label"),
    [
        ([(1, 0, 0), (0, 1, 0)], (0, 1, 0)),
        (np.eye(3), (0, 0, 1)),
        (["aces", None], None),
        ([1, "a"], "a"),
        ([1, 2.5], 2.5),
        ([False, True], True),
        ([2**63 + 1, 2**70], 2**70),
        (list(Mood), Mood.WILD),
        ([abs, build], build),
        ([LIGHTS[:1], LIGHTS[:2]], 1),
        ([None, lp.PhongMaterial(), lp.UnlitMaterial()], 2),
        ([{"a": 1}, {"a": 2}], 1),
        (np.zeros((2, 8, 8)), 1),
    ],
    ids=lambda value: type(value).__name__,
)
def test_any_values_make_an_axis_that_can_be_selected_from(values, last_label):
    given, counter = [], itertools.count()
    result = lp.sweep(
        lambda v: given.append(v) or build(), v=values, reduce=lambda _: next(counter)
    )
    assert result.sel(v=last_label).item() == len(values) - 1
    assert all(a is b or np.array_equal(a, b) for a, b in zip(given, values, strict=True))


@pytest.mark.parametrize("table", [list, iter, pd.DataFrame])
def test_a_list_of_points_is_one_dimension_and_keywords_add_axes(table):
    points = [{"shininess": 8.5, "count": 1}, {"count": 5, "shininess": 64}]
    images = lp.sweep(build, table(points), mesh={"ball": BALL, "cube": lp.shapes.cube()})
    assert images.dims[:2] == ("point", "mesh")
    assert images["count"].values.tolist() == [1, 5]
    for index, point in enumerate(points):
        np.testing.assert_array_equal(images[index].sel(mesh="ball"), build(**point).render())


def test_parameters_may_share_names_with_options_buffers_and_dimensions():
    images = lp.sweep(lambda **_: build(), {"store": [1], "color": [2], "row": [3]})
    assert images.name == "color_"
    assert images.dims == ("store", "color", "row", "row_", "column", "channel")


def test_every_buffer_matches_capture():
    names = ["color", "rgba", "depth", "normal", "uv", "object_id", "terms", "lights"]
    buffers = lp.sweep(build, count=range(7), outputs=names, dtype=np.float32)
    assert isinstance(buffers, xr.Dataset)
    assert buffers["lights"].dims == ("count", "light", "row", "column", "channel")
    for count in range(7):
        for name, buffer in build(count=count).capture(*names, dtype=np.float32).items():
            np.testing.assert_array_equal(buffers[name][count].values, buffer, strict=True)


def test_layered_buffers_are_padded_to_the_deepest_point():
    counts = [1, 0, 6, 2, 2, 3]
    passes = lp.sweep(build, count=counts, outputs="passes").values
    assert passes.shape[1] == 7
    for layers, count in zip(passes, counts, strict=True):
        own = build(count=count).capture("passes")["passes"]
        np.testing.assert_array_equal(layers[: len(own)], own)
        assert not layers[len(own) :].any()


def test_reductions_may_be_numbers_text_and_arrays_of_images_of_any_size():
    def measure(frame):
        color = frame["color"]
        return {
            "mean": color.mean(),
            "width": frame.scene.width,
            "top": color.max((0, 1)),
            "tag": "x",
        }

    result = lp.sweep(build, size=[8, 16, 32], outputs=["color"], reduce=measure)
    assert result["mean"].values.tolist() == [build(size=s).render().mean() for s in (8, 16, 32)]
    assert result.width.values.tolist() == [8, 16, 32]
    assert result.top.shape == (3, 3)
    assert result.tag.values.tolist() == ["x"] * 3


def test_a_first_integer_does_not_truncate_later_fractions():
    results = iter([0, 0.5])
    assert lp.sweep(build, count=[0, 1], reduce=lambda _: next(results)).values.tolist() == [0, 0.5]


def test_a_reduction_keeps_no_images(monkeypatch):
    monkeypatch.setattr(job, "BATCH_BYTES", 1 << 20)
    scene = build(size=256)
    lp.sweep(scene, exposure=[1])  # loads the libraries
    tracemalloc.start()
    corners = lp.sweep(scene, exposure=np.linspace(1, 2, 200), reduce=lambda image: image[0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert corners.shape == (200, 256, 3)
    assert peak < 200 * scene.render().nbytes / 6


@pytest.mark.parametrize(("progress", "shown"), [(True, True), (None, False), (False, False)])
def test_a_short_sweep_shows_a_bar_only_if_asked(capsys, progress, shown):
    lp.sweep(build, count=range(5), progress=progress)
    assert ("5/5" in capsys.readouterr().err) == shown


def test_a_long_sweep_shows_a_bar(capsys, monkeypatch):
    monkeypatch.setattr("lightpass._sweep.driver._BAR_DELAY_SECONDS", 0)
    lp.sweep(build, count=range(5))
    assert "5/5" in capsys.readouterr().err


def test_a_failing_point_is_named_and_finished_work_is_kept():
    values = [*range(1, 21), -1, 30]
    with pytest.raises(lp.SweepError, match="at count=2, shininess=-1: ValueError") as caught:
        lp.sweep(build, count=[2], shininess=values)
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.point == {"count": 2, "shininess": -1}
    assert isinstance(caught.value.__cause__, ValueError)
    assert error.partial.finished.values.tolist() == [[True] * 20 + [False] * 2]
    expected = one_by_one(lambda shininess: build(shininess, 2), "shininess", values[:20])
    np.testing.assert_array_equal(error.partial[0, :20], expected)
    assert not error.partial[0, 20:].any()


def test_keep_going_reports_every_failure_of_build_render_and_reduce():
    def faulty(step):
        if step == 3:  # only the core notices that there is no such cookie
            return build().replace(lights=lp.spot_light(cookie=5))
        return "no scene" if step == 1 else build(count=step)

    def measure(frame):
        return 1 / (frame.scene.pixel_light_count - 5)

    with pytest.raises(lp.SweepError, match="step=1 and at 2 more") as caught:
        lp.sweep(faulty, step=range(7), outputs=["color"], reduce=measure, keep_going=True)
    kinds = {point["step"]: type(error) for point, error in caught.value.failures}
    assert kinds == {1: TypeError, 3: ValueError, 5: ZeroDivisionError}
    expected = [-1 / 5, np.nan, -1 / 3, np.nan, -1, np.nan, 1]
    np.testing.assert_array_equal(caught.value.partial, expected)


def test_a_failure_at_the_first_point_has_no_partial_result():
    with pytest.raises(lp.SweepError, match="unexpected keyword") as caught:
        lp.sweep(build, shinyness=[1])
    assert caught.value.partial is None


def test_images_of_two_sizes_need_a_reduction():
    with pytest.raises(lp.SweepError, match=r"size=16.*reduce must bring") as caught:
        lp.sweep(build, size=[8, 16])
    np.testing.assert_array_equal(caught.value.partial[0], build(size=8).render())


def test_ctrl_c_carries_the_finished_work():
    def interrupted(count):
        if count == 100:
            raise KeyboardInterrupt
        return build(count=count)

    with pytest.raises(KeyboardInterrupt) as caught:
        lp.sweep(interrupted, count=range(200))
    partial = caught.value.partial
    done = int(partial.finished.sum())
    assert 0 < done <= 100
    np.testing.assert_array_equal(partial[:done], one_by_one(build, "count", range(done)))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({}, TypeError, "needs a parameter"),
        ({"count": 3}, TypeError, "needs a parameter to vary"),
        ({"points": "12"}, TypeError, "points must be an ordered list"),
        ({"count": {1, 2}}, TypeError, "count must be an ordered list"),
        ({"count": []}, ValueError, "at least one value"),
        ({"count": itertools.repeat(1)}, ValueError, "at most 10,000,000 values"),
        (dict.fromkeys("abc", range(1000)), ValueError, "at most 100,000,000 points"),
        ({"points": [1]}, TypeError, r"points\[0\] must be a dict"),
        ({"points": [{"a": 1}, {"b": 1}]}, ValueError, "share their parameters"),
        ({"points": [{"a": 1}], "a": [1]}, TypeError, "given both"),
        ({"points": {"../a": [1]}}, ValueError, "identifier"),
        ({"count": [1], "outputs": "colour"}, ValueError, "buffer's name"),
        ({"count": [1], "outputs": None}, TypeError, "outputs must be"),
        ({"count": [1], "dtype": float}, ValueError, "uint8 or float32"),
        ({"count": [1], "reduce": "mean"}, TypeError, "reduce must be a function"),
        ({"count": [1], "threads": 0}, ValueError, "threads"),
        ({"count": [1], "reduce": lambda _: None}, lp.SweepError, "real numbers"),
        ({"count": [1], "reduce": lambda _: {"a/b": 1}}, lp.SweepError, "identifiers"),
        ({"count": [1], "reduce": lambda _: 2**53 + 1}, lp.SweepError, "exact in float64"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        lp.sweep(build, **arguments)


@pytest.mark.parametrize(
    ("module", "option", "extra"),
    [
        ("zarr", "store='s'", "store"),
        ("distributed", "client=1", "cluster"),
    ],
)
def test_a_missing_library_gives_the_install_command(tmp_path, module, option, extra):
    script = (
        f"import sys; sys.modules[{module!r}] = None; import lightpass as lp;"
        f"lp.sweep(lp.Scene(), width=[1], {option})"
    )
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert f'pip install ".[{extra}]"' in run.stderr


def test_what_a_reducer_masks_becomes_nan():
    cameras = [lp.Camera.look_at((0, 0, 5), (0, 0, z)) for z in (0, 9)]

    def nearest(depth):
        seen = np.ma.masked_invalid(depth)
        return {"nearest": seen.min(), "by_column": seen.min(axis=0)}

    found = lp.sweep(build(), camera=cameras, outputs="depth", reduce=nearest)
    np.testing.assert_allclose(found.nearest, [4, np.nan], atol=0.1)
    assert np.isnan(found.by_column[:, 0]).all()


def test_a_position_is_not_mistaken_for_a_number_beside_it():
    images = lp.sweep(build(), ambient=[0, np.ones((8, 16, 3)), 1])
    assert images.ambient.values.tolist() == [0, "#1", 1]


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize("places", [(0, 5e6, 1), (5e6, 0), (0, 1)])
def test_positions_from_near_and_far_cameras_share_a_sweep(places, stored, tmp_path):
    def build(x):
        wall = lp.Object(lp.shapes.quad(2), None, lp.transform((x, 0, 0)))
        return lp.Scene(wall, camera=lp.Camera.look_at((x, 1, 3), (x, 0, 0)), width=5, height=5)

    if stored:
        pytest.importorskip("zarr")
    expected = np.stack([build(x).capture("position")["position"] for x in places])
    for _ in range(1 + stored):  # the second resumes
        store = tmp_path / "store" if stored else None
        found = lp.sweep(build, x=list(places), outputs="position", store=store).values
        np.testing.assert_array_equal(found, expected, strict=True)


def test_a_single_value_goes_to_every_point():
    scene, camera = build(), lp.Camera.look_at((0, 1, 5))
    constants = {"width": 16, "background": "#204060", "camera": camera, "fog": None}
    images = lp.sweep(scene, ambient=[0, 0.2], **constants)
    assert images.dims == ("ambient", "row", "column", "channel")
    np.testing.assert_array_equal(images[1], scene.render(ambient=0.2, **constants))


def test_an_axis_that_holds_none_can_be_plotted():
    figure = pytest.importorskip("matplotlib.figure")
    results = lp.sweep(
        build, shininess=[8, 32], count=[0, 2, None], reduce=lambda image: {"mean": image.mean()}
    )
    axes = figure.Figure().subplots(3)
    (line,) = results["mean"].sel(shininess=8).plot(ax=axes[0])
    assert list(line.get_xdata()) == ["0", "2", "None"]
    assert line.get_ydata()[2] == build(8, None).render().mean()
    results["mean"].plot(ax=axes[1])
    results.plot.scatter(x="count", y="mean", ax=axes[2])
    assert [label.get_text() for label in axes[2].get_xticklabels()] == ["0", "2", "None"]
