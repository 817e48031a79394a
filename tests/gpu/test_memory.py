"""What stays on the GPU, for how long, and what happens when it is full."""

import gc

import numpy as np
import pytest

import lightpass as lp
from lightpass import _core
from lightpass._engine.cuda import pinned
from support.allocations import fail_each_allocation
from support.gpus import ALL_MEMORY, CRAMPED, OnEmulator, emulated

SUN = lp.directional_light((-1, -1, -1), shadows=True, shadow_resolution=32)


def bytes_in_use():
    gc.collect()
    return _core.set_emulated_memory(ALL_MEMORY)


def new_scene(texels=256):
    image = np.random.default_rng(texels).random((texels, texels, 3))
    ball = lp.Object(lp.shapes.sphere(segments=16), lp.PhongMaterial(color_map=image))
    return lp.Scene(ball, SUN, width=24, height=24)


def test_values_are_uploaded_once_and_freed_when_they_die(emulator):
    def under_a_sky():
        return new_scene().replace(background=lp.Environment(np.ones((4, 8, 3))))

    for _ in range(2):  # two staging buffers take turns, and both are kept
        under_a_sky().render(device=emulator)
    before, scene = bytes_in_use(), under_a_sky()
    scene.render(device=emulator)
    held = bytes_in_use()
    assert held - before > 256 * 256 * 16
    scene.render(device=emulator, camera=lp.Camera.look_at((0, 0, 5)))
    assert bytes_in_use() == held
    del scene
    assert bytes_in_use() == before


def test_a_batch_larger_than_the_memory_runs_in_pieces():
    scenes = [new_scene(128 + k).replace(width=100, height=100) for k in range(12)]
    with emulated(CRAMPED) as device:
        new_scene().render(device=device, width=100, height=100)
        _core.set_emulated_memory(bytes_in_use() + 1_200_000)  # three of the textures
        assert np.array_equal(lp.render_batch(scenes, device=device), lp.render_batch(scenes))
        assert np.array_equal(scenes[0].render(device=device), scenes[0].render())


def test_a_frame_that_cannot_fit_leaves_the_gpu_usable(emulator):
    scene = new_scene()
    _core.set_emulated_memory(bytes_in_use() + 4_000_000)
    with pytest.raises(MemoryError, match="GPU has too little"):
        scene.render(device=emulator, width=2000, height=2000)
    assert np.array_equal(scene.render(device=emulator), scene.render())


def test_every_allocation_may_fail(emulator):
    def prepare():
        scene = new_scene(4)
        return lambda: [*scene.capture("color", "depth", device=emulator, threads=1).values()]

    assert fail_each_allocation(prepare) > 20


def test_so_may_those_of_costs_that_are_wanted_on_the_gpu(emulator):
    scene = new_scene(4)

    def work():
        counts = OnEmulator(np.zeros((24, 24), np.int32))
        scene.capture("overdraw", out={"overdraw": counts}, device=emulator, threads=1)
        return [counts.array]

    assert fail_each_allocation(lambda: work) > 10


class Pins(dict):
    def pool(self):
        return pinned.PinnedPool(self)

    def pin(self, address, size):
        self[address] = size
        return True

    def unpin(self, address):
        del self[address]

    def finish_copies(self):
        pass


def test_a_pinned_block_is_reused_only_once_every_view_has_died():
    pool = Pins().pool()
    image = pool.empty((300, 300, 3), np.uint8)
    address, corner = image.ctypes.data, image[:2, :2].view(np.int8)
    del image
    other = pool.empty((300, 300, 3), np.uint8)
    assert other.ctypes.data != address
    del corner
    again = pool.empty((150, 150, 3), np.float32)
    assert (again.ctypes.data, again.shape, again.flags.carray) == (address, (150, 150, 3), True)


def test_pinned_memory_is_bounded_however_many_results_are_kept(monkeypatch):
    monkeypatch.setattr(pinned, "_MOST_PINNED", 1 << 20)
    monkeypatch.setattr(pinned, "_MOST_SPARE", 1 << 19)
    pins = Pins()
    pool = pins.pool()
    kept = [pool.empty((1 << 18,), np.uint8) for _ in range(9)]
    assert sum(pins.values()) == 1 << 20
    kept.clear()
    assert sum(pins.values()) == 1 << 19
    large = pool.empty((1 << 20,), np.uint8)
    assert pins == {large.ctypes.data: 1 << 20}
