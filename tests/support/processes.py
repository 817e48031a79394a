"""Runs a function in a new interpreter, for tests that change or count what a process has."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def run_alone(function, *arguments):
    """A hang or a crash fails the test, and so does any exception."""
    name = function.__name__
    code = f"from {function.__module__} import {name}; {name}(*{arguments!r})"
    paths = [str(Path(__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    variables = {"PYTHONPATH": os.pathsep.join(paths), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-X", "faulthandler", "-c", code]
    subprocess.run(command, env=os.environ | variables, check=True, timeout=900)
