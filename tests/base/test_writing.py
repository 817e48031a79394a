"""No write costs the file that was there."""

import os
import re
import stat
from pathlib import Path

import numpy as np
import pytest

import lightpass as lp
from lightpass._base.writing import replacing
from lightpass._cli import main
from pytest_lightpass import files as baselines
from support.platforms import needs_posix

STACK = np.zeros((2, 8, 8, 3), np.uint8)
WRITERS = {
    "sheet.png": lambda path: lp.contact_sheet(STACK, path),
    "scene.png": lambda path: lp.Scene(width=8, height=8).save(path),
    "film.gif": lambda path: lp.save_gif(STACK, path),
    "light.npz": lambda path: lp.save_baked(path, lp.Scene()),
    "baseline.png": lambda path: baselines.write(path, STACK[0]),
    "demo.png": lambda path: main(["demo", "-q", "-s", "8", "-o", str(path)]),
}


@needs_posix
@pytest.mark.parametrize("name", WRITERS)
def test_a_writer_follows_a_link_keeps_the_mode_and_never_writes_in_place(tmp_path, name):
    real, link = tmp_path / "real", tmp_path / name
    real.write_bytes(b"old")
    real.chmod(0o640)
    link.symlink_to(real)
    with real.open("rb") as reader:
        WRITERS[name](link)
        assert reader.read() == b"old"
    assert link.is_symlink()
    assert len(real.read_bytes()) > 20
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    assert set(tmp_path.iterdir()) == {real, link}


def test_an_interrupted_write_leaves_only_the_earlier_file(tmp_path):
    def write_half():
        with replacing(path) as file:
            file.write(b"half")
            raise KeyboardInterrupt

    (path := tmp_path / "a").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert [entry.read_bytes() for entry in tmp_path.iterdir()] == [b"old"]


def test_a_sheet_that_its_format_cannot_hold_leaves_the_earlier_one(tmp_path):
    (path := tmp_path / "sheet.webp").write_bytes(b"old")
    with pytest.raises((OSError, ValueError)):
        lp.contact_sheet(np.zeros((1, 1, 16384, 3), np.uint8), path)
    assert path.read_bytes() == b"old"


def test_errors_name_the_file_and_not_its_draft(tmp_path):
    with pytest.raises(FileNotFoundError, match=re.escape("sheet.png")):
        lp.contact_sheet(STACK, tmp_path / "nowhere" / "sheet.png")
    with pytest.raises(ValueError, match=re.escape("sheet.txt")):
        lp.contact_sheet(STACK, tmp_path / "sheet.txt")


def test_a_read_only_file_stays(tmp_path, monkeypatch):
    (path := tmp_path / "sheet.png").write_bytes(b"old")
    monkeypatch.setattr(os, "access", lambda *_: False)  # an administrator may write to any file
    with pytest.raises(PermissionError):
        lp.contact_sheet(STACK, path)
    assert path.read_bytes() == b"old"


@needs_posix
def test_a_new_file_has_the_usual_mode_and_a_pipe_stays_a_pipe(tmp_path):
    (tmp_path / "usual").touch()
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    for name in ("new", "pipe"):
        with replacing(tmp_path / name) as file:
            file.write(b"bytes")
    assert os.read(reader, 9) == b"bytes"
    os.close(reader)
    assert Path(tmp_path, "new").stat().st_mode == Path(tmp_path, "usual").stat().st_mode
