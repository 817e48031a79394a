"""The benchmark commands run. Their times are not judged here."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.platforms import needs_linux

pytestmark = needs_linux


def run(script, *arguments):
    command = [sys.executable, Path(__file__).parents[1] / "benchmarks" / script, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.usefixtures("llvmpipe")
def test_both_renderers_draw_the_same_picture(tmp_path):
    figures = tmp_path / "figures.json"
    result = run("compare.py", "thumbnail", "deforming/4k", "--quick", "--json", figures)
    assert result.returncode == 0, result.stdout + result.stderr
    (table,) = json.loads(figures.read_text())
    assert [row["row"] for row in table["rows"]] == ["thumbnail", "deforming/4k"]
    assert all(row["ratio"] > 0 and row["same_pixels"] > 0.99 for row in table["rows"])


def test_lightpass_alone_gives_one_checksum_for_any_thread_count():
    result = run("compare.py", "thumbnail", "--alone", "--seconds", "0", "--threads", "1,3")
    one, three = (line for line in result.stdout.splitlines() if line.startswith("thumbnail"))
    assert one.split()[-1] == three.split()[-1]


def test_an_unknown_row_is_refused():
    assert "no row matches 'thumbnale'" in run("compare.py", "thumbnale").stderr


def test_limits_are_reported():
    result = run("limits.py", "tiny_frame")
    assert not result.stderr
    assert result.stdout.count("replace and render at 32x32") == 2
