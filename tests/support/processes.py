"""Other processes, for tests that change or count what a process has."""

import faulthandler
import multiprocessing
import os
import subprocess
import sys

_PATIENCE = 900  # seconds; only a failing test waits this long

# Where processes are forked from a server, it imports these once for all of them.
multiprocessing.set_forkserver_preload(["lightpass", "psutil", "pytest", "xarray", "zarr"])


def _call(function, arguments):
    faulthandler.enable()
    function(*arguments)


def exit_code_of(function, *arguments):
    """Call a function in a process that has drawn nothing yet. A hang fails the test."""
    process = multiprocessing.Process(target=_call, args=(function, arguments))
    process.start()
    try:
        process.join(_PATIENCE)
        assert process.exitcode is not None, f"{function.__name__} hangs"
        return process.exitcode
    finally:
        process.kill()


def run_alone(function, *arguments):
    """A hang or a crash fails the test, and so does any exception."""
    assert exit_code_of(function, *arguments) == 0


def output_of_python(*arguments, **variables):
    """Run a new interpreter, with these added to its environment. It can import the tests."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | variables
    command = [sys.executable, "-X", "faulthandler", *arguments]
    return subprocess.check_output(command, env=environment, text=True, timeout=_PATIENCE)
