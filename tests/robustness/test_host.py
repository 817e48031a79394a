"""What the core takes from the process around it: its cores, and not its floating-point mode."""

import ctypes
import os
import platform

import numpy as np
import pytest

import lightpass as lp
from support.c_library import compile_library
from support.platforms import needs_linux
from support.processes import run_alone

from .studio import LENSES, fingerprint, pictures, studio

pytestmark = [needs_linux, pytest.mark.resources]

UNLIMITED = 2**31 - 1


def follow_affinity():
    cores = os.sched_getaffinity(0)
    before = lp.info()["threads"]
    assert 1 <= before <= len(cores)
    os.sched_setaffinity(0, [min(cores)])
    assert lp.info()["threads"] == 1
    os.sched_setaffinity(0, cores)
    assert lp.info()["threads"] == before


def test_the_default_thread_count_follows_affinity():
    run_alone(follow_affinity)


@pytest.fixture(scope="module")
def cgroup_core_quota(tmp_path_factory):
    library = compile_library(tmp_path_factory.mktemp("cgroup"), "csrc/platform/cgroup.c")
    return library.cgroup_core_quota


def version_1(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": quota, f"{folder}/cpu.cfs_period_us": "100000"}


CGROUPS = {
    "no quota": ("0::/", {"cpu.max": "max 100000"}, UNLIMITED),
    "a container": ("0::/", {"cpu.max": "400000 100000"}, 4),
    "a part of a core counts": ("0::/", {"cpu.max": "150000 100000"}, 2),
    "less than one core": ("0::/", {"cpu.max": "1000 100000"}, 1),
    "a tighter parent": ("0::/a/b", {"a/cpu.max": "2000 1000", "a/b/cpu.max": "8000 1000"}, 2),
    "a tighter child": ("0::/a/b", {"a/cpu.max": "8000 1000", "a/b/cpu.max": "3000 1000"}, 3),
    "a sibling's quota": ("0::/a", {"b/cpu.max": "1000 1000"}, UNLIMITED),
    "a colon in a name": ("0::/pod:cri:1", {"pod:cri:1/cpu.max": "5000 1000"}, 5),
    "a long path": ("0::" + "/group" * 120, {"group/" * 120 + "cpu.max": "2000 1000"}, 2),
    "version 1": ("5:memory:/a\n4:cpu,cpuacct:/a", version_1("cpu,cpuacct/a", "300000"), 3),
    "version 1, reordered": ("4:cpuacct,cpu:/a", version_1("cpu,cpuacct/a", "300000"), 3),
    "version 1, the other way": ("4:cpu,cpuacct:/a", version_1("cpuacct,cpu/a", "300000"), 3),
    "version 1, by a link": ("4:cpuset,cpu,cpuacct:/a", version_1("cpu/a", "300000"), 3),
    "version 1, cpuset's group": ("5:cpuset:/b\n4:cpu:/a", version_1("cpu/b", "1000"), UNLIMITED),
    "version 1, no quota": ("4:cpu:/", version_1("cpu", "-1"), UNLIMITED),
    "version 1, the host's path": ("4:cpu:/docker/f00", version_1("cpu", "200000"), 2),
    "nonsense": ("what\n0::/", {"cpu.max": "100000 0"}, UNLIMITED),
    "more cores than an int holds": ("0::/", {"cpu.max": "4294967296000 1000"}, UNLIMITED),
    "no cgroups": (None, {}, UNLIMITED),
}


@pytest.mark.parametrize(("membership", "files", "cores"), CGROUPS.values(), ids=CGROUPS)
def test_container_quotas(cgroup_core_quota, tmp_path, membership, files, cores):
    for name, text in (files | ({"membership": membership} if membership else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert cgroup_core_quota(bytes(tmp_path / "membership"), bytes(tmp_path)) == cores


# Which 32-bit word of fenv_t is the control register, and the bits of each mode in it.
FLOAT_MODES = {
    "x86_64": (7, {"flush to zero": 0x8040, "upward": 0x4000, "toward zero": 0x6000}),
    "aarch64": (0, {"flush to zero": 1 << 24, "upward": 1 << 22, "toward zero": 3 << 22}),
}


def draw_in_mode(mode):
    def scenes():
        faint = lp.point_light((0, 0, 2), 1e-20, 1e-20)  # its light is subnormal
        return [*(studio(lens=lens) for lens in LENSES), lp.Scene(lp.shapes.quad(), faint)]

    def draw(scenes, threads):
        drawn = [pictures(scene.replace(width=99), threads=threads) for scene in scenes]
        # The float64 arrays are projections, through cameras that NumPy makes in the caller's mode.
        return [fingerprint(it for it in arrays if it.dtype != np.float64) for arrays in drawn]

    def sums():
        return (np.float32([1, 1, 1e-40]) + np.float32([1e-9, -1e-9, 1e-40])).tobytes()

    expected, undrawn, usual_sums = draw(scenes(), 1), scenes(), sums()
    word, bits = FLOAT_MODES[platform.machine()]
    libm, state = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 16)()
    libm.fegetenv(state)
    state[word] |= bits[mode]
    libm.fesetenv(state)
    assert [a == b for a, b in zip(draw(undrawn, 4), expected, strict=True)] == [True] * 5
    assert sums() != usual_sums  # the mode took hold, and the caller still has it


@pytest.mark.parametrize("mode", ["flush to zero", "upward", "toward zero"])
def test_a_callers_floating_point_mode_changes_nothing(mode):
    run_alone(draw_in_mode, mode)
