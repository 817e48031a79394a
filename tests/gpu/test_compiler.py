"""NVRTC needs no GPU, so the kernels are compiled here too."""

import os
import re

import pytest

from lightpass._engine.cuda import compiler, gpu
from lightpass._engine.cuda.emitter import emit


def feature_set(*names):
    header = compiler._sources()[b"scene/features.h"].decode()
    return sum(1 << int(re.search(rf"FEATURE_{name} = 1 << (\d+)", header)[1]) for name in names)


LAYERS, ORDERED = feature_set("LAYERS"), feature_set("ORDERED")
EVERY_FEATURE = feature_set("CUSTOM") - 1 - LAYERS - ORDERED  # those that need no program
BLENDED_PHONG = feature_set("PHONG", "BLENDING", "MULTISAMPLING")
KERNELS = ("draw_faces", "draw_regions", "describe_pixels")


def compiled(name, features, architecture="sm_90"):
    options = compiler.kernel_options(name, features, architecture)
    return compiler.compile_kernel((*options, "--ptxas-options=-v"), emit([]))


def test_python_numbers_features_as_c_does():
    assert feature_set("PHONG") == compiler._PHONG_ALONE
    assert feature_set("MULTISAMPLING", "LAYERS", "ORDERED") == gpu._SCHEDULING_FEATURES


@pytest.mark.parametrize("name", KERNELS)
def test_each_other_kernel_compiles_with_every_feature(name):
    code, _ = compiled(name, EVERY_FEATURE, "sm_75")
    assert code.startswith(b"\x7fELF")


@pytest.mark.parametrize("name", ["draw_regions", "copy_grabs", "copy_depths"])
def test_so_do_those_for_layers(name):
    code, _ = compiled(name, EVERY_FEATURE | LAYERS | ORDERED, "sm_75")
    assert code.startswith(b"\x7fELF")


@pytest.mark.parametrize(
    ("name", "features", "most"),
    [("shade_pixels", EVERY_FEATURE, 256), ("blend_pixels", BLENDED_PHONG, 448)],
)
def test_a_fragment_stays_in_registers(name, features, most, monkeypatch):
    """One index that the compiler cannot fold would move all of its 1,000 bytes to the stack."""
    monkeypatch.setattr(compiler, "_blocks", lambda name, features: 1)  # so that little is spilt
    _, log = compiled(name, features | LAYERS)
    assert int(re.search(r"(\d+) bytes stack frame", log)[1]) <= most


def test_ordered_passes_compile():
    code, _ = compiled("blend_pixels", LAYERS | ORDERED, "sm_75")
    assert code.startswith(b"\x7fELF")


def test_an_unknown_gpu_is_named():
    with pytest.raises(RuntimeError, match="NVRTC cannot compile"):
        compiled("draw_regions", 0, "sm_10")


class TestCache:
    @pytest.fixture
    def compiles(self, monkeypatch, tmp_path):
        def compile_kernel(options, text):
            made.append(options)
            return repr(options).encode(), ""

        made = []
        monkeypatch.setenv("LIGHTPASS_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(compiler, "compile_kernel", compile_kernel)
        return made

    def test_each_variant_is_compiled_once(self, compiles):
        variants = [("a", 1, "", "sm_90", "13"), ("a", 2, "", "sm_90", "13")]
        variants += [("a", 1, "", "sm_86", "13"), ("a", 1, "a program", "sm_90", "13")]
        codes = [compiler.cached_kernel(*variant) for variant in variants * 2]
        assert codes == [repr(options).encode() for options in compiles] * 2

    def test_a_damaged_file_is_compiled_again(self, compiles):
        code = compiler.cached_kernel("a", 1, "", "sm_90", "13")
        (path,) = compiler.cache_folder().iterdir()
        path.write_bytes(path.read_bytes()[:-3])
        assert compiler.cached_kernel("a", 1, "", "sm_90", "13") == code
        assert len(compiles) == 2

    def test_the_oldest_kernels_make_way_and_nothing_else(self, compiles, monkeypatch):
        compiler.cached_kernel("a", 1, "", "sm_90", "13")
        (old,) = compiler.cache_folder().iterdir()
        monkeypatch.setattr(compiler, "_MOST_CACHED_BYTES", old.stat().st_size)
        (notes := old.with_name("notes.txt")).write_text("mine")
        for path in (old, notes):
            os.utime(path, (0, 0))
        compiler.cached_kernel("b", 1, "", "sm_90", "13")
        assert sorted(path.name[0] for path in old.parent.iterdir()) == ["b", "n"]

    def test_a_cache_that_cannot_be_written_is_done_without(self, compiles):
        compiler.cache_folder().write_text("a file is in the way")
        assert compiler.cached_kernel("a", 1, "", "sm_90", "13") == repr(compiles[0]).encode()
