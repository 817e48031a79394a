"""Sweeps on a real Dask cluster of two processes, on the loopback interface."""

import importlib
import os
import sys
import threading

import numpy as np
import pytest
import xarray as xr

import lightpass as lp
from support.sweeping import BALL, LIGHTS, contents, one_by_one

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")

SCENE = lp.Scene(BALL, LIGHTS, width=24, height=18)


@pytest.fixture(scope="module")
def client():
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 1}),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def relit():
    """A closure, which travels by value as a notebook's function does."""
    scene = SCENE
    return lambda ambient: scene.replace(ambient=float(ambient))


@pytest.mark.parametrize("outputs", ["color", ["depth", "passes"]])
def test_a_client_changes_nothing(client, outputs):
    arguments = {
        "ambient": np.linspace(0, 1, 15),
        "pixel_light_count": range(7),
        "outputs": outputs,
    }
    expected = lp.sweep(SCENE, **arguments)
    xr.testing.assert_identical(lp.sweep(SCENE, **arguments, client=client), expected)
    plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
    assert "lightpass" not in str(plugins)


def test_every_worker_works_and_gets_the_mesh_once(client, tmp_path):
    def arrive(mesh):
        with (tmp_path / str(os.getpid())).open("a") as log:
            log.write("mesh ")
        return mesh

    class Parcel:
        def __reduce__(self):
            return arrive, (BALL,)

    parcel = Parcel()
    result = lp.sweep(
        lambda ambient: lp.Scene(parcel, ambient=ambient, width=8, height=8),
        ambient=np.linspace(0, 1, 300),
        reduce=lambda _: os.getpid(),
        client=client,
    )
    workers = set(client.run(os.getpid).values())
    assert set(result.values) == workers
    assert [(tmp_path / str(pid)).read_text() for pid in workers] == ["mesh "] * 2


def test_a_task_uses_the_one_thread_that_it_was_given(client):
    def native_threads():
        return distributed.get_worker().monitor.proc.num_threads() - threading.active_count()

    def heavy(step):
        material = lp.PhongMaterial(color_map=np.ones((512, 512, 3)))
        return large.replace(objects=lp.Object(lp.shapes.sphere(1, 400), material))

    def render_again(frame):
        frame.scene.compare_per_pixel()
        return native_threads()

    large = SCENE.replace(width=512, height=512)
    idle = max(
        client.submit(native_threads, workers=worker, pure=False).result()
        for worker in client.nthreads()
    )
    arguments = {"step": range(4), "outputs": ["color"], "reduce": render_again, "client": client}
    assert lp.sweep(heavy, **arguments).max() <= idle
    assert lp.sweep(heavy, **arguments, threads=3).max() > idle


def test_a_store_has_the_same_bytes_and_resumes(client, relit, tmp_path):
    ambient = np.linspace(0, 1, 60)
    lp.sweep(relit, ambient=ambient, store=tmp_path / "here")
    lp.sweep(relit, ambient=ambient, store=tmp_path / "there", client=client)
    assert contents(tmp_path / "there") == contents(tmp_path / "here")

    written = {path: path.stat().st_mtime_ns for path in (tmp_path / "here").rglob("0")}
    images = lp.sweep(relit, ambient=ambient, store=tmp_path / "here", client=client)
    assert {path: path.stat().st_mtime_ns for path in written} == written
    np.testing.assert_array_equal(images, one_by_one(relit, "ambient", ambient))


@pytest.fixture
def batch_bytes(client):
    """Give the workers a sixteenth of their budget, so that small frames fill it."""

    def scale(factor):
        from lightpass._sweep import cluster, job

        job.BATCH_BYTES = int(job.BATCH_BYTES * factor)
        cluster._TASK_BYTES = int(cluster._TASK_BYTES * factor)
        return job.BATCH_BYTES

    yield max(client.run(scale, 1 / 16).values())
    client.run(scale, 16)


def test_a_task_holds_a_bounded_share_after_a_long_run_of_stored_points(
    client, batch_bytes, tmp_path, monkeypatch
):
    from lightpass._sweep import cluster

    def sweep(changed_from):
        blank = lp.Scene(width=128, height=128)
        return lp.sweep(
            lambda step: blank.replace(background=float(step >= changed_from)),
            step=range(500),
            store=tmp_path,
            overwrite=True,
            client=client,
        )

    def recording(future, part):
        events, *rest = outcome(future, part)
        held.append(sum(getattr(event, "nbytes", 0) for event in events))
        return events, *rest

    held, outcome = [], cluster._outcome
    monkeypatch.setattr(cluster, "_outcome", recording)
    sweep(500)
    assert sweep(150)[:, 0, 0, 0].values.tolist() == [0] * 150 + [255] * 350
    assert max(held) < 1.5 * batch_bytes


@pytest.mark.parametrize("keep_going", [False, True])
def test_a_failing_point_is_named_and_finished_work_is_kept(client, relit, keep_going):
    class StubbornError(Exception):
        def __init__(self, needs, two):
            super().__init__(f"{needs} {two}")

    def faulty(ambient):
        if ambient == 0.5:
            raise StubbornError("will not", "unpickle")
        return relit(ambient)

    ambient = np.arange(80) / 80
    with pytest.raises(lp.SweepError, match=r"ambient=0\.5.*will not unpickle") as caught:
        lp.sweep(faulty, ambient=ambient, client=client, keep_going=keep_going)
    assert "in faulty" in caught.value.__cause__.__notes__[0]
    partial = caught.value.partial
    finished = partial.finished.values
    assert finished[:40].all()
    assert not keep_going or finished.sum() == 79
    np.testing.assert_array_equal(
        partial[finished], one_by_one(relit, "ambient", ambient[finished])
    )


def test_a_point_that_kills_its_worker_is_named(client, relit):
    def fatal(ambient):
        return os._exit(1) if ambient == 3 else relit(ambient)

    with pytest.raises(lp.SweepError, match="KilledWorker") as caught:
        lp.sweep(fatal, ambient=range(4), client=client)
    assert {"ambient": 3} in [point for point, _ in caught.value.failures]
    client.wait_for_workers(2)
    assert lp.sweep(relit, ambient=range(4), client=client).shape[0] == 4


def test_client_must_be_a_client():
    with pytest.raises(TypeError, match="client must be of type Client"):
        lp.sweep(SCENE, ambient=[0], client="cluster")


@pytest.mark.parametrize("edit", ["LEVEL = 150", "def count(image): return 0"])
@pytest.mark.parametrize("is_wrapped", [False, True])
def test_results_of_a_workers_outdated_module_are_not_stored(client, tmp_path, edit, is_wrapped):
    pytest.importorskip("zarr")
    name = f"lab_{tmp_path.name}"
    source = "LEVEL = 50\ndef count(image): return (image > LEVEL).sum()"
    (tmp_path / f"{name}.py").write_text(source)
    client.run(lambda: sys.path.append(str(tmp_path)))
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        lab = importlib.import_module(name)

    def run(store):
        reduce = (lambda image: lab.count(image)) if is_wrapped else lab.count
        return lp.sweep(SCENE, ambient=[0, 1], reduce=reduce, client=client, store=store)

    assert run(tmp_path / "first")[1] > 0
    exec(edit, vars(lab))
    with pytest.raises(RuntimeError, match=f"module {name}.*restart"):
        run(tmp_path / "second")
