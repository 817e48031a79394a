"""What setup.py asks of a compiler on other platforms. CI also builds for them, with a real one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.platforms import needs_linux

pytestmark = needs_linux

ROOT = Path(__file__).parents[2]
RECORDER = """echo "$@" >>"$0.log"; for last; do :; done; echo "twelve bytes" >"$last" """


def build(folder, **variables):
    pytest.importorskip("setuptools")
    places = ["--build-lib", folder / "lib", "--build-temp", folder / "objects"]
    command = [sys.executable, "setup.py", "--quiet", "build_ext", *places]
    return subprocess.run(
        command, cwd=ROOT, env=os.environ | variables, capture_output=True, text=True
    )


def test_apples_compiler_builds_each_architectures_kernels(tmp_path):
    (tmp_path / "cc").write_text(RECORDER, "utf-8")
    platform = "macosx-10.15-universal2"
    built = build(tmp_path, CC=f"sh {tmp_path / 'cc'}", _PYTHON_HOST_PLATFORM=platform)
    assert built.returncode == 0, built.stderr
    commands = [line.split() for line in (tmp_path / "cc.log").read_text("utf-8").splitlines()]
    sets = {
        (words[words.index("-arch") + 1], word.removeprefix("-DISA_NAME="))
        for words in commands
        for word in words
        if word.startswith("-DISA_NAME=")
    }
    intel = {("x86_64", name) for name in ("generic", "avx2", "avx512")}
    assert sets == {*intel, ("arm64", "generic"), ("arm64", "neon")}
    assert max(len(" ".join(words)) for words in commands) < 30000  # Windows' limit is 32,767


@pytest.mark.parametrize(
    ("variables", "advice"),
    [
        ({"CC": "no-such-compiler"}, "install GCC or Clang"),
        ({"_PYTHON_HOST_PLATFORM": "win32"}, "64-bit Python"),
    ],
)
def test_a_failure_says_what_to_install(tmp_path, variables, advice):
    built = build(tmp_path, **variables)
    assert built.returncode == 1
    assert advice in built.stderr
    assert "Traceback" not in built.stderr
