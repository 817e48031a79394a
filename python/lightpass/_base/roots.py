"""Which files a model or a shader may name. It may be a stranger's, so not just any."""

import errno
import os
import re
import unicodedata
from pathlib import Path

from . import checks

# ShapeNet keeps models/model.obj beside images/texture0.jpg.
_SIBLINGS = ("textures", "images", "maps", "materials")


class Root:
    """The files under `folder`, under its siblings of the names above, and under `wider`.

    `wider` is the user's `root=`. Either may be None. Links are resolved before a file is judged.
    `found` collects the resolved path of every file that has been handed out.
    """

    def __init__(self, folder: Path | None, wider: str | os.PathLike[str] | None = None) -> None:
        self._folder = None if folder is None else _resolved(folder)
        self._wider = [] if wider is None else [_checked_folder(wider)]
        self._listings: dict[Path, dict[str, str]] = {}
        self.found: set[Path] = set()

    def widen(self, folder: Path) -> None:
        """Allow everything under `folder` too, such as the project that a scene is part of."""
        self._wider.append(_resolved(folder))

    def find(self, reference: str, folder: Path, what: str = "file") -> Path:
        """Return the file that a file in `folder` calls `reference`, or raise FileNotFoundError.

        Files move between machines, so backslashes separate, letter case is ignored if need be,
        and an absolute path that leads to no file of this root is sought under `folder`.
        """
        name = reference.strip('"').replace("\\", "/")
        parts = [part for part in name.split("/") if part]
        is_absolute = re.match("/|[A-Za-z]:/", name) is not None
        # Two leading slashes name a network share, and even asking after it would connect.
        is_local = not name.startswith("//") and "\0" not in name
        if is_local and self.admit(folder / name):
            return folder / name
        for start in range(len(parts) if is_absolute else 1):
            if (path := self._follow(folder, parts, start)) is not None and self.admit(path):
                return path
        # The message is the same whether or not a file outside exists.
        fault = "is missing"
        if is_local and not self.holds(folder / name):
            fault += ", or outside the folders that may be read, which root= widens"
        raise FileNotFoundError(errno.ENOENT, f"the {what} {reference} {fault}")

    def admit(self, path: Path) -> bool:
        """Say whether `path` is a regular file that may be read, and if so add it to `found`."""
        # Path.is_file raises for a name that is too long.
        if not (os.path.isfile(path) and self.holds(path)):  # noqa: PTH113
            return False
        self.found.add(_resolved(path))
        return True

    def holds(self, path: Path) -> bool:
        """Say whether `path` lies within this root, whether or not it exists."""
        path = _resolved(path)
        if any(map(path.is_relative_to, self._wider)):
            return True
        if self._folder is None or not path.is_relative_to(self._folder.parent):
            return False
        below = path.relative_to(self._folder.parent).parts
        return path.is_relative_to(self._folder) or (
            len(below) > 1 and below[0].lower() in _SIBLINGS
        )

    def _follow(self, folder: Path, parts: list[str], start: int) -> Path | None:
        """Return the entry that parts[start:] lead to, in whatever letter case."""
        for k in range(start, len(parts)):
            name: str | None = parts[k]
            if not os.path.lexists(folder / parts[k]):
                name = self._listing(folder).get(_folded(parts[k]))
            if name is None:
                return None
            folder /= name
        return folder

    def _listing(self, folder: Path) -> dict[str, str]:
        if folder not in self._listings:
            try:
                names = sorted((entry.name for entry in folder.iterdir()), reverse=True)
            except OSError:
                names = []
            self._listings[folder] = {_folded(name): name for name in names}
        return self._listings[folder]


def _checked_folder(root: str | os.PathLike[str]) -> Path:
    if not isinstance(root, str | os.PathLike):
        raise TypeError(f"root must be the path of a folder, got {checks.describe(root)}")
    if not Path(root).is_dir():
        raise NotADirectoryError(errno.ENOTDIR, "root must be a folder", os.fspath(root))
    return _resolved(Path(root))


def _resolved(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises for a loop of links


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
