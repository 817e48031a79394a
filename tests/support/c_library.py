"""Builds a C file on its own, for tests of what the extension does not expose."""

import ctypes
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def compile_library(folder, source, *flags):
    """Build `source`, a path from the repository's root, into `folder`, and load it."""
    compiler = shlex.split(os.environ.get("CC", "cc"))
    if sys.platform != "linux" or not shutil.which(compiler[0]):
        pytest.skip("needs Linux and a C compiler")
    options = ["-O2", "-ffp-contract=off", "-Wno-psabi", "-shared", "-fPIC", "-Icsrc", *flags]
    subprocess.run([*compiler, *options, source, "-o", folder / "library.so"], check=True, cwd=ROOT)
    return ctypes.CDLL(folder / "library.so")
