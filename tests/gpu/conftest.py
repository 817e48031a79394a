import pytest

from lightpass._engine import outputs
from support.gpus import emulated, has_gpu

# What only a real GPU can show is collected where there is one. The rest runs on both.
collect_ignore = [] if has_gpu() else ["test_hardware.py"]


@pytest.fixture
def emulator():
    with emulated() as name:
        yield name


@pytest.fixture(params=["emulator", "cuda"] if has_gpu() else ["emulator"])
def device(request):
    return "cuda" if request.param == "cuda" else request.getfixturevalue("emulator")


@pytest.fixture
def on_both_devices(device, monkeypatch):
    """Have whatever a test draws drawn on the GPU too, and held to the same bytes."""

    def draw_twice(source, names, dtype, out, threads, _):
        names = list(names)
        with outputs.ThreadLimit(threads):
            expected = draw(source, names, dtype, out, None, "cpu")
            found = draw(source, names, dtype, None, None, device)
        assert [name for name in names if found[name].tobytes() != expected[name].tobytes()] == []
        return expected

    draw = outputs.draw
    monkeypatch.setattr(outputs, "draw", draw_twice)
