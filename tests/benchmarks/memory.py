"""Measuring memory as Linux sees it, which includes what C allocates."""

import re
import resource
from pathlib import Path

from benchmarks.worker import in_fresh_process

# With these glibc hands back whatever is freed, so no allocation can hide in memory already held.
_EAGER_ALLOCATOR = {
    "MALLOC_MMAP_THRESHOLD_": "4096",
    "MALLOC_TRIM_THRESHOLD_": "0",
    "MALLOC_TOP_PAD_": "0",
}


def measured(function, *arguments):
    """Call a function that uses the gauges below, in a process where they can be trusted."""
    return in_fresh_process(_EAGER_ALLOCATOR, function, *arguments)


def peak_growth(call):
    """Return the most bytes by which resident memory grew during the call."""
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _peak_bytes()
    call()
    return _peak_bytes() - before


def newly_touched(call):
    """Return the bytes in the pages that the call was first to use, even if it freed them."""
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    call()
    return (resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before) * resource.getpagesize()


def _peak_bytes():
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
