"""`device` in every call that takes it, `out` on the device, and what is refused."""

import concurrent.futures
import os
import sys
import types

import numpy as np
import pytest

import lightpass as lp
from lightpass import _core
from lightpass._cli import main
from lightpass._engine import devices
from lightpass._engine.cuda import gpu
from support.gpus import OnEmulator
from support.platforms import needs_posix

BALL = lp.shapes.sphere(segments=12)
SUN = lp.directional_light((-1, -1, -1))
SCENE = lp.Scene(BALL, SUN, width=20, height=14)


def test_one_call_rendering(device):
    arrays = BALL.vertices, BALL.normals, SUN
    options = {"faces": BALL.faces, "width": 20, "height": 14}
    assert np.array_equal(lp.render(*arrays, **options, device=device), SCENE.render())


def test_a_sweep(device):
    found = lp.sweep(SCENE, exposure=[0.5, 1, 2], device=device)
    assert np.array_equal(found, lp.sweep(SCENE, exposure=[0.5, 1, 2]))


def test_a_sweep_on_a_cluster_draws_on_the_workers_device(device):
    distributed = pytest.importorskip("distributed")
    too_large = SCENE.replace(width=2000, height=2000)
    with distributed.Client(
        processes=False, dashboard_address=None, threads_per_worker=2
    ) as client:
        found = lp.sweep(SCENE, exposure=[0.5, 1, 2], device=device, client=client)
        if device != "cuda":  # only a worker that draws on the emulator can run out of its memory
            _core.set_emulated_memory(0)
            with pytest.raises(lp.SweepError, match="GPU has too little"):
                lp.sweep(too_large, exposure=[1], device=device, client=client)
    assert np.array_equal(found, lp.sweep(SCENE, exposure=[0.5, 1, 2]))


def test_a_store_begun_on_one_device_resumes_on_another(device, tmp_path):
    options = {"exposure": [0.5, 1], "store": tmp_path / "sweep.zarr"}
    first = lp.sweep(SCENE, device=device, **options).values
    assert np.array_equal(lp.sweep(SCENE, **options), first)


def test_the_command_writes_the_same_file(device, assets, tmp_path):
    command = ["render", str(assets / "meshes/koala.obj"), "--shadows", "--size", "96", "-q", "-o"]
    assert main([*command, str(tmp_path / "cpu.png")]) == 0
    assert main([*command, str(tmp_path / "gpu.png"), "--device", device]) == 0
    assert (tmp_path / "gpu.png").read_bytes() == (tmp_path / "cpu.png").read_bytes()


def test_threads_take_turns(device):
    exposures = np.linspace(0.5, 2, 12)
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        images = list(pool.map(lambda e: SCENE.render(exposure=e, device=device), exposures))
    assert np.array_equal(images, [SCENE.render(exposure=e) for e in exposures])


def test_outputs_on_the_device_and_in_numpy_mix(emulator):
    batch = SCENE.vary(camera=lp.Camera.look_at([(0, 0, 4), (3, 0, 0), (0, 2, 2)]))
    expected = batch.capture("color", "depth", "lights", "face_id")
    out = {name: OnEmulator(np.zeros_like(expected[name])) for name in ("color", "lights")}
    out["depth"] = np.zeros_like(expected["depth"])
    frame = batch.capture(*expected, out=out, device=emulator)
    assert all(frame[name] is given for name, given in out.items())
    for name, buffer in frame.items():
        assert np.array_equal(getattr(buffer, "array", buffer), expected[name])


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.zeros((14, 21, 3), np.uint8), r"uint8 array of shape \(14, 20, 3\)"),
        (np.zeros((14, 20, 3), np.float16), "uint8 array of shape .* got an array of float16"),
        (np.zeros((14, 20, 3), np.int32), "uint8 or float32"),
        (np.zeros((14, 40, 3), np.uint8)[:, ::2], "C-contiguous"),
        (np.zeros((20, 14, 3), np.uint8).swapaxes(0, 1), "C-contiguous"),
    ],
)
def test_a_wrong_out_is_refused_untouched(array, message, emulator):
    with pytest.raises(ValueError, match=message):
        SCENE.render(out=OnEmulator(array), device=emulator)
    assert not array.any()


def test_a_notebook_shows_the_buffers_that_are_in_numpy(emulator):
    out = {"color": OnEmulator(np.zeros((14, 20, 3), np.uint8))}
    frame = SCENE.capture("color", "depth", out=out, device=emulator)
    assert frame._repr_mimebundle_() == SCENE.capture("depth")._repr_mimebundle_()


def test_an_out_on_another_device_names_the_one_to_use():
    with pytest.raises(ValueError, match="pass device='cuda:9000'"):
        SCENE.render(out=OnEmulator(np.zeros((14, 20, 3), np.uint8)))


@pytest.mark.parametrize("name", ["gpu", "cuda:", "cuda:-1", "CUDA", "", None, 0, "cpu:0"])
def test_an_unknown_device(name):
    with pytest.raises(ValueError, match="device must be"):
        SCENE.render(device=name)


@pytest.mark.resources
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@needs_posix
def test_a_forked_child_is_refused_but_keeps_its_pictures_and_its_cpu(device):
    scene = lp.Scene(lp.shapes.sphere(), SUN, width=200, height=200)
    image = scene.render(device=device)
    if (child := os.fork()) == 0:
        status = 1
        try:
            with pytest.raises(RuntimeError, match="spawn"):
                scene.render(device=device)
            status = not np.array_equal(image, scene.render())
            del scene, image  # their copies on the GPU are the parent's
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    assert np.array_equal(scene.render(device=device), image)


def fake_driver(start="CUDA_SUCCESS", version=13000):
    def result(name, *values):
        return types.SimpleNamespace(name=name, value=name != "CUDA_SUCCESS"), *values

    def initialise(flags):
        if start is None:
            raise RuntimeError("Failed to dlopen libcuda.so.1")
        return result(start)

    return types.SimpleNamespace(
        CUDA_VERSION=13000,
        cuInit=initialise,
        cuDriverGetVersion=lambda: result("CUDA_SUCCESS", version),
        cuDeviceGetCount=lambda: result("CUDA_SUCCESS", 2),
    )


@pytest.mark.parametrize(
    ("driver", "error", "message"),
    [
        (fake_driver(None), RuntimeError, "driver, which is not installed"),
        (fake_driver("CUDA_ERROR_NO_DEVICE"), RuntimeError, "found no NVIDIA GPU"),
        (fake_driver("CUDA_ERROR_NOT_INITIALIZED"), RuntimeError, "forked"),
        (fake_driver(version=12040), RuntimeError, r"too old.*cuda-bindings\[all\]==12"),
        (fake_driver(version=11080), RuntimeError, "too old.*update the driver$"),
        (fake_driver(), ValueError, "from cuda:0 to cuda:1"),
    ],
)
def test_a_gpu_that_cannot_be_opened_says_why(
    driver, error, message, monkeypatch, capsys, tmp_path
):
    monkeypatch.setattr(gpu, "driver", lambda: driver)
    with pytest.raises(error, match=message):
        SCENE.render(device="cuda:7")
    assert "cuda:7" not in devices._gpus
    assert main(["demo", "--device", "cuda:7", "-o", str(tmp_path / "demo.png")]) == 1
    assert capsys.readouterr().err.startswith("lightpass: error:")


def test_a_missing_extra_is_named(monkeypatch):
    gpu.driver.cache_clear()
    monkeypatch.setitem(sys.modules, "cuda.bindings.driver", None)
    with pytest.raises(ImportError, match=r"\[cuda\]"):
        SCENE.render(device="cuda:7")
