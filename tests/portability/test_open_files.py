"""Windows will not replace a file that is open. Elsewhere, these tests imitate its refusal."""

import os
import sys
import threading
from contextlib import ExitStack

import numpy as np
import pytest

import lightpass as lp
from lightpass._base import writing


@pytest.fixture
def hold_open(monkeypatch):
    """Give a function that holds files open for some seconds."""
    held, replace = [], os.replace

    def replace_as_windows_does(source, target):
        if any(file.name == str(target) and not file.closed for file in held):
            error = PermissionError(13, "Access is denied", str(source), None, str(target))
            error.winerror = 5
            raise error
        replace(source, target)

    def hold(paths, seconds):
        held.extend(files.enter_context(path.open("rb")) for path in paths)
        timer = threading.Timer(seconds, lambda: [file.close() for file in held])
        files.callback(timer.cancel)
        timer.start()

    if sys.platform != "win32":
        monkeypatch.setattr(os, "replace", replace_as_windows_does)
    with ExitStack() as files:
        yield hold


def sweep(store, brightness, **options):
    def build(level):
        return lp.Scene(background=level * brightness, width=4, height=4)

    return lp.sweep(build, level=[0.5, 1], store=store, **options).values


def chunks_of(store):
    return [path for path in (store / "color" / "c").rglob("*") if path.is_file()]


def test_a_sweep_waits_for_a_reader_of_its_chunks(tmp_path, hold_open):
    dim = sweep(store := tmp_path / "sweep.zarr", 0.25)
    hold_open(chunks_of(store), 1)  # Zarr itself waits for 0.3 s
    bright = sweep(store, 1, overwrite=True)
    assert (bright > dim).all()


def test_a_reader_that_stays_gets_an_error_that_names_the_chunk(tmp_path, hold_open, monkeypatch):
    sweep(store := tmp_path / "sweep.zarr", 0.25)
    monkeypatch.setattr(writing, "_PATIENCE_SECONDS", 0)
    hold_open(chunks_of(store), 60)
    with pytest.raises(PermissionError, match="close the program that has it open") as caught:
        sweep(store, 1, overwrite=True)
    assert caught.value.filename in map(str, chunks_of(store))


def test_saving_waits_for_a_viewer(tmp_path, hold_open):
    (path := tmp_path / "picture.png").write_bytes(b"old")
    hold_open([path], 0.1)
    lp.contact_sheet(np.zeros((1, 8, 8, 3), np.uint8), path)
    assert path.read_bytes().startswith(b"\x89PNG")
