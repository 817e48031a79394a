"""Which files a model or a shader may name."""

import os
from pathlib import Path

import pytest

from lightpass._base.roots import Root
from support.platforms import needs_posix

INSIDE = ["models/a.png", "models/deep/er/b.png", "Images/c.png", "TEXTURES/wood/d.png"]
OUTSIDE = ["e.png", "models2/f.png", "private/g.png", "private/images/h.png", "maps"]


@pytest.fixture
def folder(tmp_path):
    for name in INSIDE + OUTSIDE:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    return tmp_path / "models"


@pytest.mark.parametrize("name", INSIDE)
def test_a_file_within_is_found_however_it_is_spelt(folder, name):
    root = Root(folder)
    for reference in (f"../{name}", f"..\\{name.swapcase()}", str(folder.parent / name)):
        assert root.find(reference, folder).read_text() == name
    assert root.found == {(folder.parent / name).resolve()}


@pytest.mark.parametrize("name", OUTSIDE)
def test_any_other_file_is_missing_until_the_root_is_widened(folder, name):
    for reference in (f"../{name}", f"deep/../../{name.upper()}", str(folder.parent / name)):
        with pytest.raises(FileNotFoundError, match="root="):
            Root(folder).find(reference, folder)
        assert Root(folder, folder.parent).find(reference, folder).read_text() == name


def test_the_message_does_not_tell_whether_a_file_outside_exists(folder):
    def message():
        with pytest.raises(FileNotFoundError) as caught:
            Root(folder).find("../e.png", folder)
        return str(caught.value)

    before = message()
    (folder.parent / "e.png").unlink()
    assert message() == before


def test_a_path_from_another_machine_is_sought_below_the_folder(folder):
    assert Root(folder).find(r"C:\Users\x\Deep\er\b.png", folder) == folder / "deep/er/b.png"


@needs_posix
def test_links_count_where_they_lead_and_only_regular_files_count(folder):
    (folder / "out.png").symlink_to("../e.png")
    (folder / "in.png").symlink_to("a.png")
    (folder / "loop").symlink_to("loop")
    (folder.parent / "materials").symlink_to("private")
    os.mkfifo(folder / "pipe")
    assert Root(folder).find("in.png", folder).read_text() == "models/a.png"
    for reference in ("out.png", "../materials/g.png", "loop", "pipe", "deep", "", "\0", "x" * 999):
        with pytest.raises(FileNotFoundError):
            Root(folder).find(reference, folder)


def test_without_a_folder_nothing_may_be_read(folder):
    assert not Root(None).admit(folder / "a.png")
    assert Root(None, folder).admit(folder / "a.png")


def test_root_must_be_a_folder(folder):
    with pytest.raises(NotADirectoryError, match="root must be"):
        Root(Path(), folder / "a.png")
    with pytest.raises(TypeError, match="root must be"):
        Root(Path(), 3)
