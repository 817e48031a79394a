"""Where a test's baselines lie.

A file is called `<test>[@<call>][.<buffer>].<png or npz>`. Each part is the user's own text if
every file system keeps that apart from other texts, and otherwise ends in `~` and a hash.
"""

import hashlib
import re
from pathlib import Path

import pytest

SUFFIXES = (".png", ".npz")

_WINDOWS_DEVICE = r"(?:con|prn|aux|nul|com\d|lpt\d)$"
_PLAIN_TEST = rf"(?!{_WINDOWS_DEVICE})[a-z0-9_]+(\[[a-z0-9_.,=+-]*\])?"
_PLAIN_WORD = r"[a-z_][a-z0-9_-]*"  # no leading digit: those number the unnamed calls
_LONGEST_TEST, _LONGEST_WORD, _HASH_LENGTH = 80, 32, 12


def folder_for(test_file: Path, config: pytest.Config) -> Path:
    return root_in(test_file.parent, config) / test_file.stem


def root_in(directory: Path, config: pytest.Config) -> Path:
    return directory / str(config.getini("image_baselines"))


def stem_for(item: pytest.Item) -> str:
    # Not the node id, to which xdist may add a group.
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    return _spelled("::".join([*classes, item.name]), _PLAIN_TEST, _LONGEST_TEST)


def word(text: str) -> str:
    """Spell the name of a call or a buffer."""
    return _spelled(text, _PLAIN_WORD, _LONGEST_WORD)


def baselines_by_stem(folder: Path) -> dict[str, list[Path]]:
    """Return the baselines in a test file's folder, under the stem of the test that owns each."""
    found: dict[str, list[Path]] = {}
    for path in folder.glob("*"):
        if path.suffix in SUFFIXES and (stem := re.match(r"[^@.\[]+(\[.*\])?", path.name)):
            found.setdefault(stem[0], []).append(path)
    return found


def _spelled(text: str, plain: str, longest: int) -> str:
    if len(text) <= longest and re.fullmatch(plain, text):
        return text
    digest = hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:_HASH_LENGTH]
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", text)[: longest - _HASH_LENGTH - 1].strip("-")
    return f"{readable}~{digest}"
