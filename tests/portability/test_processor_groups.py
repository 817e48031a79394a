"""Windows machines of more than 64 processors, which Wine cannot imitate. windows.h does."""

import ctypes
from collections import Counter

import pytest

from support.c_library import compile_library


@pytest.fixture
def machine(tmp_path):
    def start(sizes, home=0, process=0, system=0):
        flags = ["-D_WIN32", "-Itests/portability"]
        library = compile_library(tmp_path, "csrc/platform/system_windows.c", *flags)
        (ctypes.c_uint32 * 4).in_dll(library, "group_sizes")[: len(sizes)] = sizes
        ctypes.c_uint16.in_dll(library, "group_count").value = len(sizes)
        ctypes.c_uint16.in_dll(library, "home_group").value = home
        ctypes.c_uint64.in_dll(library, "process_mask").value = process
        ctypes.c_uint64.in_dll(library, "system_mask").value = system
        return library

    return start


def start_threads(library, count):
    """Return each thread's group, and its mask if it was moved."""
    moved_to = (ctypes.c_uint64 * 2).in_dll(library, "moved_to")
    places = []
    for _ in range(count):
        library.system_start_thread(None)
        places.append((moved_to[1] & 0xFFFF, moved_to[0]))
    return places


@pytest.mark.parametrize("mask", [0, 2**48 - 1], ids=["in several groups", "in one so far"])
def test_threads_fill_the_callers_group_and_then_the_others(machine, mask):
    library = machine([64, 48, 16], home=1, process=mask, system=mask)
    assert library.system_core_count() == 128
    places = start_threads(library, 127)
    assert places[:47] == [(1, 0)] * 47
    assert Counter(places[47:]) == {(2, 2**16 - 1): 16, (0, 2**64 - 1): 64}
    assert start_threads(library, 1) == [(1, 0)]


def test_a_confined_process_stays_so(machine):
    library = machine([64, 64], process=0b1101, system=2**64 - 1)
    assert library.system_core_count() == 3
    assert set(start_threads(library, 100)) == {(0, 0)}
