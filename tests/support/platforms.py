"""Marks for the tests that only some operating systems can run."""

import os
import sys

import pytest

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")

# Windows makes symbolic links only for an administrator.
needs_posix = pytest.mark.skipif(
    os.name != "posix", reason="needs POSIX's links, pipes, modes, signals or fork"
)
