"""Sweeps that stream to a Zarr store."""

import itertools
import json
import os
import shutil
import signal
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import lightpass as lp
from lightpass._sweep import job
from support.processes import exit_code_of
from support.sweeping import BALL, LIGHTS, build, contents, one_by_one

zarr = pytest.importorskip("zarr")

TESTS = Path(__file__).parents[1]


@pytest.fixture
def store(tmp_path):
    return tmp_path / "sweep.zarr"


def describe(image):
    return {"mean": image.mean(), "lit": image.any(), "text": f"é{image.max()}", "row": image[9]}


@pytest.mark.parametrize(
    "arguments",
    [
        {"shininess": [8, 32.5], "count": [0, None, 3]},
        {"points": [{"count": 1}, {"count": 5}], "mesh": {"ball": BALL}, "outputs": "depth"},
        {"count": [1, 0, 6, 2], "outputs": ["passes", "lights", "object_id"]},
        {"count": range(5), "reduce": describe},
        {"count": range(5), "reduce": np.mean, "dtype": np.float32},
    ],
)
def test_a_stored_sweep_equals_one_in_memory_and_is_not_rendered_again(store, rendered, arguments):
    expected = lp.sweep(build, **arguments)
    xr.testing.assert_identical(lp.sweep(build, **arguments, store=store), expected)
    before, rendered[:] = contents(store), []
    xr.testing.assert_identical(lp.sweep(build, **arguments, store=store), expected)
    assert len(rendered) <= 3  # the spot check
    assert contents(store) == before


def test_xarray_opens_a_store_and_it_records_its_format(store):
    images = lp.sweep(build, shininess=[8, 32], mesh={"ball": BALL}, store=store)
    opened = xr.open_zarr(store, consolidated=False)
    assert opened.attrs["lightpass_sweep"]["format"] == 1
    assert opened.fingerprint.all()
    np.testing.assert_array_equal(opened.color.sel(shininess=32, mesh="ball"), images[1, 0])


def test_a_store_of_format_1_opens(store):
    """The fixture was written once, by version 0.1.0, and is never to be written again."""
    shutil.copytree(TESTS / "formats" / "sweep-1.zarr", store)
    grid = {
        "pixel_light_count": [None],
        "ambient": [(0, 0.25, 1 / 3)],
        "exposure": [1.0],
        "background": {"red": (1, 0, 0), "blue": (0, 0, 1)},
    }
    expected = np.broadcast_to([[[[255, 0, 0]]], [[[0, 0, 255]]]], (1, 1, 1, 2, 2, 3, 3))
    np.testing.assert_array_equal(xr.open_zarr(store, consolidated=False).color, expected)
    # A later release may draw differently, and so asks before it replaces the frames.
    options = {"outputs": ["color", "depth"], "store": store, "overwrite": True}
    result = lp.sweep(lp.Scene(width=3, height=2), grid, **options)
    np.testing.assert_array_equal(result.color, expected)
    assert np.isinf(result.depth).all()


def test_a_large_result_is_read_on_demand(store, lazy):
    arguments = {"shininess": [2, 8, 32], "count": range(4)}
    images, expected = lp.sweep(build, **arguments, store=store), lp.sweep(build, **arguments)
    assert not images.variable._in_memory
    for key in [(), (1, 2), (1, 2, 9, 12, 0), ([2, 0], slice(None, None, -2)), (..., 0)]:
        xr.testing.assert_identical(images[key], expected[key])
    np.testing.assert_array_equal(lp.contact_sheet(images), lp.contact_sheet(expected))


def test_memory_is_bounded(store):
    scene = lp.Scene(width=1024, height=1024)
    lp.sweep(scene, background=[0], store=store.with_name("loads-the-libraries"))
    tracemalloc.start()
    images = lp.sweep(scene, background=np.linspace(0, 1, 200), store=store)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert images.nbytes == 600 << 20
    assert peak < 4 * job.BATCH_BYTES
    assert images[-1].values.min() == 255


def sweep_and_die(store, move, count):
    """Die, as by kill -9, between writing a file and moving that into place."""

    def die_at_move(event, _):
        if event in ("os.rename", "os.link") and next(moves) == move:
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

    moves, sys.dont_write_bytecode = itertools.count(1), True
    sys.addaudithook(die_at_move)
    resume(store, count, overwrite=count != 4)


def run_killed(store, move, count):
    assert exit_code_of(sweep_and_die, store, move, count) not in (0, 1)


def resume(store, count, **options):
    return lp.sweep(
        lambda shininess: build(shininess, count, 256),
        shininess=range(1, 41),
        store=store,
        **options,
    )


@pytest.mark.parametrize("move", [1, 3, 6, 8, 10, 14])
def test_a_killed_sweep_resumes_to_the_same_bytes(store, rendered, move):
    whole = store.with_name("whole.zarr")
    expected = resume(whole, 4)
    run_killed(store, move, 4)
    rendered.clear()
    xr.testing.assert_identical(resume(store, 4), expected)
    assert contents(store) == contents(whole)
    assert move < 14 or len(rendered) < 40


@pytest.mark.parametrize("move", [1, 2, 3, 6])
def test_a_sweep_killed_while_replacing_frames_leaves_none_under_the_old_fingerprint(store, move):
    expected = resume(store, 4)
    run_killed(store, move, 0)
    xr.testing.assert_identical(resume(store, 4, overwrite=True), expected)


def nudged_ball():
    vertices = BALL.vertices.copy()
    vertices[len(vertices) // 2] *= 1.5
    return BALL.replace(vertices=vertices)


@pytest.mark.parametrize(
    "change",
    [
        {"objects": lp.Object(nudged_ball())},
        {"objects": lp.Object(BALL, lp.PhongMaterial(color_map=np.eye(4)))},
        {"lights": LIGHTS[1:]},
        {"camera": lp.Camera.look_at((0, 0, 5))},
        {"ambient": 0.1},
        {"background": lp.Environment(np.ones((2, 4, 3)))},
        {"light_probes": lp.LightProbes([(0, 0, 0)], np.ones((1, 9, 3)))},
        {"reflection_probes": [lp.ReflectionProbe((0, 0, 0), BALL.bounds, np.ones((2, 4, 3)))]},
    ],
    ids=lambda change: next(iter(change)),
)
def test_only_changed_points_are_rendered_again(store, rendered, change):
    if "light_probes" in change:
        pytest.importorskip("scipy")

    def changed(count):
        return build(count=count).replace(**change if count in (2, 3, 7) else {})

    lp.sweep(build, count=range(9), store=store)
    rendered.clear()
    images = lp.sweep(changed, count=range(9), store=store, overwrite=True)
    assert [scene.pixel_light_count for scene in rendered[5:]] == [2, 3, 7]  # after the spot check
    np.testing.assert_array_equal(images, one_by_one(changed, "count", range(9)))


def test_a_changed_reducer_is_applied_even_where_the_spot_check_agrees(store):
    def sweep(least):
        def level(image):
            return min(image.min(), least)

        return lp.sweep(
            build(), ambient=[0], background=[0, 1], reduce=level, store=store, overwrite=True
        )

    scene_min = build().render(background=1).min()
    assert sweep(-1).values.tolist() == [[-1, -1]]
    assert sweep(300).values.tolist() == [[0, scene_min]]


def test_a_file_that_the_reducer_reads_is_covered_by_the_spot_check(store, tmp_path):
    def measure(image):
        return int((tmp_path / "offset").read_text())

    (tmp_path / "offset").write_text("1")
    lp.sweep(build, count=range(3), reduce=measure, store=store)
    (tmp_path / "offset").write_text("2")
    before = contents(store)
    with pytest.raises(FileExistsError, match="count=1 differs"):
        lp.sweep(build, count=range(3), reduce=measure, store=store)
    assert contents(store) == before
    with pytest.warns(UserWarning, match="starts afresh"):
        result = lp.sweep(build, count=range(3), reduce=measure, store=store, overwrite=True)
    assert (result == 2).all()


@pytest.mark.parametrize(
    "changed",
    [np.s_[:3], np.s_[3:], np.s_[:, 0], np.s_[:, -1], np.s_[::2], np.s_[1::2]],
    ids=["first half", "second half", "first column", "last column", "even rows", "odd rows"],
)
def test_the_spot_check_notices_a_change_to_part_of_a_grid(store, tmp_path, changed):
    def measure(frame):
        return np.load(tmp_path / "table.npy")[frame.scene.width - 1, frame.scene.height - 1]

    grid = {"width": range(1, 7), "height": range(1, 5), "outputs": ["depth"]}
    np.save(tmp_path / "table.npy", table := np.zeros((6, 4)))
    lp.sweep(build(), **grid, reduce=measure, store=store)
    table[changed] = 1
    np.save(tmp_path / "table.npy", table)
    with pytest.raises(FileExistsError, match="differs from what that point gives now"):
        lp.sweep(build(), **grid, reduce=measure, store=store)


def test_a_reducer_that_cannot_be_fingerprinted_is_never_trusted(store):
    for scale in (1, 2):
        values = (scale * n for n in itertools.count())
        with pytest.warns(UserWarning, match="refers to a generator") as caught:
            result = lp.sweep(
                build, count=[0, 1], reduce=lambda _, v=values: next(v), store=store, overwrite=True
            )
        assert caught[0].filename == __file__
        assert np.diff(result).item() == scale


def test_another_version_renders_again(store, rendered, monkeypatch):
    lp.sweep(build, count=range(5), store=store)
    monkeypatch.setattr(job, "__version__", "99")
    rendered.clear()
    lp.sweep(build, count=range(5), store=store, overwrite=True)
    assert len(rendered) == 3 + 5


def test_an_earlier_result_refuses_to_read_replaced_frames(store, lazy):
    earlier = lp.sweep(build, count=range(3), store=store)
    lp.sweep(
        lambda count: build(2 if count else 32, count), count=range(3), store=store, overwrite=True
    )
    np.testing.assert_array_equal(earlier[0], build(count=0).render())
    with pytest.raises(RuntimeError, match="later sweep has replaced"):
        earlier[1].load()


def test_a_failure_keeps_finished_points_and_hides_stale_ones(store, rendered):
    def changed(count, broken=True):
        return build(-1 if broken and count == 6 else 2, count)

    lp.sweep(build, count=range(9), store=store)
    with pytest.raises(lp.SweepError, match="count=6") as caught:
        lp.sweep(changed, count=range(9), store=store, overwrite=True)
    assert not caught.value.partial[6:].any()
    rendered.clear()
    images = lp.sweep(
        lambda count: changed(count, False), count=range(9), store=store, overwrite=True
    )
    assert [scene.pixel_light_count for scene in rendered[5:]] == [6, 7, 8]  # after the spot check
    np.testing.assert_array_equal(images[:6], caught.value.partial[:6])


def test_ctrl_c_keeps_finished_points(store):
    def interrupted(count):
        if count == 100:
            raise KeyboardInterrupt
        return build(count=count)

    with pytest.raises(KeyboardInterrupt) as caught:
        lp.sweep(interrupted, count=range(200), store=store)
    stored = xr.open_zarr(store, consolidated=False).fingerprint.values != 0
    np.testing.assert_array_equal(stored, caught.value.partial.finished)


def test_a_lost_layer_is_rendered_again(store):
    arguments = {"shininess": [8, 32], "count": [4], "outputs": "lights", "store": store}
    expected = lp.sweep(build, **arguments).compute()
    shutil.rmtree(store / "lights" / "c" / "0" / "0" / "1")
    xr.testing.assert_identical(lp.sweep(build, **arguments), expected)


def test_chunks_that_a_copy_has_lost_are_rendered_again(store):
    expected = resume(store, 4)
    shutil.rmtree(store / "color" / "c" / "2")
    xr.testing.assert_identical(resume(store, 4), expected)


@pytest.mark.parametrize(
    "arguments",
    [
        {"count": [2, 3]},
        {"count": [0, 1, 2], "size": 16},
        {"count": [0, 1], "shininess": [32]},
        {"shininess": [0, 1]},
        {"count": [0, 1], "outputs": "depth"},
        {"count": [0, 1], "dtype": np.float32},
        {"count": [0, 1], "reduce": np.mean},
    ],
)
def test_the_store_of_another_sweep_is_left_alone(store, arguments):
    lp.sweep(build, count=[0, 1], store=store)
    before = contents(store)
    with pytest.raises(FileExistsError, match="another path"):
        lp.sweep(build, **arguments, store=store)
    assert contents(store) == before


def test_another_experiment_is_refused_before_it_fills_any_gap(store):
    def gappy(count):
        return build(-1 if count in (1, 4) else 32, count)

    with pytest.raises(lp.SweepError):
        lp.sweep(gappy, count=range(9), store=store, keep_going=True)
    before = contents(store)
    with pytest.raises(FileExistsError, match=r"7 finished points.*count=8.*overwrite=True"):
        lp.sweep(lambda count: build(2 if count == 8 else 32, count), count=range(9), store=store)
    assert contents(store) == before
    images = lp.sweep(build, count=range(9), store=store)
    np.testing.assert_array_equal(images, one_by_one(build, "count", range(9)))


@pytest.mark.parametrize("chunk", ["0", "2"])
def test_a_half_copied_chunk_is_named_and_costs_only_its_points(store, rendered, chunk):
    expected = resume(store, 4)
    folder = store / "color" / "c" / chunk
    os.truncate(folder / "0" / "0" / "0", 20)
    with pytest.raises(OSError, match="is damaged; delete it") as caught:
        resume(store, 4)
    assert str(caught.value).startswith(f"{folder} ")
    shutil.rmtree(folder)
    rendered.clear()
    xr.testing.assert_identical(resume(store, 4), expected)
    assert len(rendered) < 8 + 9  # the spot check, and one chunk


def test_another_reducer_is_refused(store):
    lp.sweep(build, count=[0, 1], reduce=np.mean, store=store)
    before = contents(store)
    with pytest.raises(FileExistsError, match="another scene, reducer"):
        lp.sweep(build, count=[0, 1], reduce=np.std, store=store)
    assert contents(store) == before


def test_a_name_and_a_list_of_that_name_share_a_store(store):
    images = lp.sweep(build, count=[0, 1], store=store)
    assert lp.sweep(build, count=[0, 1], outputs=["color"], store=store).color.equals(images)


def test_a_store_that_has_lost_an_array_says_so(store):
    lp.sweep(build, count=[0, 1], store=store)
    shutil.rmtree(store / "color")
    with pytest.raises(FileExistsError, match="has lost its color"):
        lp.sweep(build, count=[0, 1], store=store)


def write_notes(path):
    path.mkdir()
    (path / "notes.txt").write_text("mine")


def write_group(path, version):
    zarr.open_group(path, zarr_format=version).create_array("color", data=np.ones(3))


@pytest.mark.parametrize(
    "write",
    [
        lambda path: path.write_text("mine"),
        write_notes,
        lambda path: write_group(path, 2),
        lambda path: write_group(path, 3),
    ],
    ids=["file", "folder", "zarr2", "zarr3"],
)
def test_other_files_are_left_alone(store, write):
    write(store)
    before = sorted(store.parent.rglob("*")), contents(store.parent)
    with pytest.raises(FileExistsError, match="not a sweep's store"):
        lp.sweep(build, count=[0], store=store)
    assert (sorted(store.parent.rglob("*")), contents(store.parent)) == before


def test_a_newer_format_is_left_alone(store):
    lp.sweep(build, count=[0], store=store)
    metadata = json.loads((store / "zarr.json").read_text())
    metadata["attributes"]["lightpass_sweep"]["format"] = 2
    (store / "zarr.json").write_text(json.dumps(metadata))
    before = contents(store)
    with pytest.raises(ValueError, match="has format 2"):
        lp.sweep(build, count=[0], store=store)
    assert contents(store) == before


def test_a_second_writer_is_refused(store):
    calls = itertools.count()

    def intruding(count):
        if next(calls) in (0, 5):  # before the store has its arrays, and after
            with pytest.raises(BlockingIOError, match="another sweep is writing"):
                lp.sweep(build, count=range(9), store=store)
        return build(count=count)

    images = lp.sweep(intruding, count=range(9), store=store)
    np.testing.assert_array_equal(images, one_by_one(build, "count", range(9)))


@pytest.mark.parametrize(
    ("path", "error"), [({}, TypeError), ("", ValueError), ("memory://a", ValueError)]
)
def test_a_store_must_be_a_path(path, error):
    with pytest.raises(error, match="store must be"):
        lp.sweep(build, count=[0], store=path)


@pytest.mark.parametrize("options", [{"reduce": describe}, {"outputs": ["color", "passes"]}])
def test_scattered_gaps_are_filled_without_a_write_for_each(store, monkeypatch, options):
    def flaky(shininess, count):
        if (shininess + count) % 2:
            raise ValueError
        return build(shininess, count)

    grid = {"shininess": range(1, 61), "count": range(7), **options}
    with pytest.raises(lp.SweepError):
        lp.sweep(flaky, **grid, store=store, keep_going=True)
    writes, write = [], zarr.Array.__setitem__
    monkeypatch.setattr(zarr.Array, "__setitem__", lambda *a: writes.append(write(*a)))
    monkeypatch.setattr("lightpass._sweep.store._FLUSH_SECONDS", 1000)
    xr.testing.assert_identical(lp.sweep(build, **grid, store=store), lp.sweep(build, **grid))
    assert len(writes) < 60


def test_an_earlier_result_does_not_read_a_deleted_chunk_as_black(store, lazy):
    images = lp.sweep(build, count=range(3), size=[600], store=store)
    (store / "color/c/1/0/0/0/0").unlink()
    assert images[[0, 2]].values.any()
    with pytest.raises(OSError, match="is missing"):
        images[1].load()
