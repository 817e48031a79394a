"""A stored sweep that gains, drops or reorders the values of its axes."""

import itertools

import numpy as np
import pytest
import xarray as xr

import lightpass as lp
from lightpass._sweep import driver
from support.sweeping import build, contents

zarr = pytest.importorskip("zarr")
store = pytest.importorskip("lightpass._sweep.store")


@pytest.fixture
def stored(tmp_path, rendered, monkeypatch):
    """Sweeps into one store, checks the result against memory, and counts the points drawn."""
    monkeypatch.setattr(driver, "_MOST_SPOT_CHECKS", 0)

    def sweep(*points, **options):
        rendered.clear()
        result = lp.sweep(build, *points, store=tmp_path / "store", **options)
        drawn = len(rendered)
        xr.testing.assert_identical(result, lp.sweep(build, *points, **options))
        return drawn

    return sweep


@pytest.mark.parametrize("options", [{}, {"reduce": np.mean}, {"outputs": "lights"}])
def test_only_new_points_are_drawn(stored, options):
    assert stored(shininess=[8, 32], count=[1, 3], **options) == 4
    assert stored(shininess=[8, 16.5, 32], count=[0, 1, 3, None], **options) == 8
    assert stored(shininess=[32, 8], count=[3], **options) == 0
    assert stored(shininess=[8, 8], count=[5, 1], **options) == 3


def test_a_list_of_points_grows(stored):
    points = [{"count": 1, "shininess": 8}, {"count": 2, "shininess": 8}]
    assert stored(points) == 2
    assert stored([{"count": 1, "shininess": 9}, *points]) == 1


def test_xarray_reads_a_grown_store_by_its_labels(stored, tmp_path):
    stored(count=[1, 3])
    stored(count=[0, 1, 2])
    images = xr.open_zarr(tmp_path / "store", consolidated=False)["color"]
    assert images["count"].values.tolist() == [1, 3, 0, 2]
    for count in range(4):
        np.testing.assert_array_equal(images.sel(count=count), build(count=count).render())


@pytest.mark.usefixtures("lazy")
def test_results_are_read_on_demand_before_and_after(tmp_path):
    early = lp.sweep(build, shininess=[8, 32], count=[1, 3], store=tmp_path / "store")
    late = lp.sweep(build, shininess=[4, 32], count=[3, 2, 1], store=tmp_path / "store")
    np.testing.assert_array_equal(early[0, 1], build(8, 3).render())
    np.testing.assert_array_equal(late[1, ::2], [build(32, 3).render(), build(32, 1).render()])
    np.testing.assert_array_equal(late[0, 1, 9], build(4, 2).render()[9])


def test_new_points_that_all_fail_leave_the_store_as_it_was(tmp_path):
    lp.sweep(build, shininess=[8], store=tmp_path / "store")
    before = contents(tmp_path / "store")
    with pytest.raises(lp.SweepError) as caught:
        lp.sweep(build, shininess=[-1, 8], store=tmp_path / "store")
    assert caught.value.partial.any(("row", "column", "channel")).values.tolist() == [False, True]
    assert contents(tmp_path / "store") == before


@pytest.mark.parametrize("survived", range(3))
def test_growth_that_is_cut_short_loses_nothing(stored, monkeypatch, survived):
    stored(count=[1, 3])
    steps = itertools.count()

    def fatal(function):
        def call(*arguments):
            if next(steps) >= survived:
                raise SystemExit
            return function(*arguments)

        return call

    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(store, "_write_coords", fatal(store._write_coords))
        patch.setattr(zarr.Array, "resize", fatal(zarr.Array.resize))
        stored(count=[None, 1, 3])
    assert stored(count=[1, 3]) == 0
    assert stored(count=[None, 1, 3]) == 1
