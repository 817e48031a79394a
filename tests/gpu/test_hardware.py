"""What the emulator cannot show. These are collected only where there is a GPU."""

import gc
import re
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import lightpass as lp
from benchmarks import scenes
from gpu.test_blending import pile

torch = pytest.importorskip("torch")

SCENE = scenes.teaching().replace(width=640, height=360)


def free_bytes():
    gc.collect()
    return torch.cuda.mem_get_info()[0]


@pytest.mark.parametrize("dtype", [torch.uint8, torch.float32])
def test_a_torch_tensor_is_filled_in_place(dtype):
    out = torch.zeros((360, 640, 3), dtype=dtype, device="cuda")
    assert SCENE.render(out=out, device=out.device) is out
    found = out.cpu().numpy()
    assert found.tobytes() == SCENE.render(dtype=found.dtype).tobytes()


def test_so_is_a_cupy_array_and_a_slice_of_one():
    cupy = pytest.importorskip("cupy")
    out = cupy.zeros((3, 360, 640), np.float32)
    SCENE.capture("depth", out={"depth": out[1]}, device="cuda")
    assert np.array_equal(out[1].get(), SCENE.capture("depth")["depth"])
    assert not out[::2].any()


def test_costs_reach_a_torch_tensor_and_are_summed_there():
    out = torch.zeros((360, 640), dtype=torch.int32, device="cuda")
    frame = SCENE.capture("color", "fragments", out={"fragments": out}, device="cuda")
    expected = SCENE.capture("fragments")
    assert np.array_equal(out.cpu().numpy(), expected["fragments"])
    assert frame.totals == expected.totals


@pytest.mark.parametrize("own_stream", [False, True])
def test_out_is_ordered_against_the_callers_stream(own_stream):
    expected = SCENE.render(device="cuda")
    with torch.cuda.stream(torch.cuda.Stream() if own_stream else None):
        out = torch.zeros(expected.shape, dtype=torch.uint8, device="cuda")
        torch.cuda._sleep(400_000_000)  # a fifth of a second
        out.fill_(7)
        before = out.clone()
        SCENE.render(out=out, device="cuda")
        after = out.clone()
    torch.cuda.synchronize()
    assert (before == 7).all()
    assert np.array_equal(after.cpu(), expected)
    assert np.array_equal(out.cpu(), expected)


def test_a_result_that_torch_has_yet_to_copy_is_not_drawn_over():
    expected, other = SCENE.render(), SCENE.replace(background=1.0)
    for _ in range(3):
        image = torch.from_numpy(SCENE.render(device="cuda"))
        torch.cuda._sleep(200_000_000)
        copy = image.to("cuda", non_blocking=True)
        del image
        other.render(device="cuda")
        assert np.array_equal(copy.cpu(), expected)


def test_the_manuals_example_runs():
    page = (Path(__file__).parents[2] / "docs/gpu.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"```py\n(.*?)```", page, re.DOTALL)[1], names)
    assert np.array_equal(names["images"][-1].cpu(), names["batch"][-1].render())


def test_worker_processes_each_open_the_gpu():
    distributed = pytest.importorskip("distributed")
    axis = np.linspace(0.5, 2, 40)
    with distributed.Client(n_workers=2, threads_per_worker=2, dashboard_address=None) as client:
        found = lp.sweep(SCENE, exposure=axis, device="cuda", client=client)
    assert np.array_equal(found, lp.sweep(SCENE, exposure=axis))


def test_a_texture_is_freed_with_its_value():
    SCENE.render(device="cuda")
    material = lp.UnlitMaterial(color_map=np.ones((4096, 4096, 3), np.uint8))
    scene = lp.Scene(lp.Object(lp.shapes.quad(), material))
    scene.render(device="cuda")
    held = free_bytes()
    del scene, material
    assert free_bytes() - held >= 4096 * 4096 * 8


def test_a_full_gpu_is_reported_and_then_usable():
    expected = SCENE.render(device="cuda")
    hog = torch.empty(free_bytes() - (200 << 20), dtype=torch.uint8, device="cuda")
    with pytest.raises(MemoryError, match="GPU"):
        SCENE.render(device="cuda", width=8000, height=8000)
    del hog
    torch.cuda.empty_cache()
    assert np.array_equal(SCENE.render(device="cuda"), expected)


@pytest.mark.resources
def test_ctrl_c_stops_a_kernel_that_would_run_for_seconds():
    lights = lp.point_light(np.random.default_rng(0).uniform(1, 3, (100_000, 3)), range=50)
    expected = SCENE.render(device="cuda")
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    start = time.perf_counter()
    with pytest.raises(KeyboardInterrupt):
        SCENE.render(device="cuda", lights=lights, width=8000, height=8000)
    assert time.perf_counter() - start < 2
    assert np.array_equal(SCENE.render(device="cuda"), expected)


@pytest.mark.resources
def test_ctrl_c_stops_a_deep_pile_of_layers():
    expected = pile(30).render(device="cuda")
    scene = pile(100_000, width=1000, height=1000)
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    start = time.perf_counter()
    with pytest.raises(KeyboardInterrupt):
        scene.render(device="cuda")
    assert time.perf_counter() - start < 2
    assert np.array_equal(pile(30).render(device="cuda"), expected)
