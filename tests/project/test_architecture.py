"""The shape of the code: what may include or import what."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

CSRC = Path(__file__).parents[2] / "csrc"
LAYERS = (
    "binding",
    "cuda",
    "device",
    "bake",
    "frame",
    "materials",
    "lights",
    "raster",
    "shade",
    "scene",
    "platform",
)


def includes(layer):
    return [
        (path.name, header)
        for path in (CSRC / layer).glob("*.[ch]")
        for header in re.findall(r'^\s*#\s*include\s*([<"].+[>"])', path.read_text("utf-8"), re.M)
    ]


def test_every_c_file_is_in_a_layer():
    assert {path.parent for path in CSRC.rglob("*.[ch]")} == {CSRC / layer for layer in LAYERS}


@pytest.mark.parametrize("layer", LAYERS)
def test_includes_point_down(layer):
    allowed = tuple(f'"{name}/' for name in LAYERS[LAYERS.index(layer) :])
    own = [(name, header) for name, header in includes(layer) if header.startswith('"')]
    assert own
    assert [(name, header) for name, header in own if not header.startswith(allowed)] == []


def layers_that_include(pattern):
    return {name for name in LAYERS for _, header in includes(name) if re.search(pattern, header)}


def test_only_the_binding_knows_python():
    assert layers_that_include(r"Python\.h|numpy/") == {"binding"}


def test_only_the_platform_knows_the_processor_and_the_system():
    assert layers_that_include(r"intrin\.h|arm_neon|pthread|<windows|unistd|<sys/") == {"platform"}


def test_importing_lightpass_loads_no_library_but_numpy():
    code = (
        "import sys, numpy; before = set(sys.modules); import lightpass; "
        "print(*{name.partition('.')[0] for name in sys.modules.keys() - before})"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    loaded = {name for name in loaded if not name.startswith("_sysconfigdata")}
    assert loaded - sys.stdlib_module_names - {"numpy"} == {"lightpass"}
