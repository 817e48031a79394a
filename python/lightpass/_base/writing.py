"""The one way in which a file is written."""

import errno
import os
import stat
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

_IN_USE = (5, 32)  # Windows' ERROR_ACCESS_DENIED and ERROR_SHARING_VIOLATION
_PATIENCE_SECONDS = 10.0


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Give a draft to write, which takes the place of `path` at one stroke if the block succeeds.

    As with `open`, a link is followed, and an earlier file keeps its mode or, if read-only, stays.
    """
    path = Path(path)
    old = path.stat() if path.exists() else None
    if old is not None and not stat.S_ISREG(old.st_mode):  # a pipe or a device holds nothing
        with path.open("wb") as stream:
            yield stream
        return
    if old is not None and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))

    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with _create(draft, old) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())  # or a power cut could keep the new name without the bytes
        outwait_readers(partial(draft.replace, target))
    except OSError as error:
        if error.filename == str(draft):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def outwait_readers(write: Callable[[], object]) -> None:
    """Call `write` until it succeeds, since Windows will not replace a file that is open."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            write()
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
            if time.monotonic() > deadline:
                advice = "Cannot replace this file; close the program that has it open"
                name = error.filename2 or error.filename
                raise PermissionError(errno.EACCES, advice, name) from error
        time.sleep(0.02)


@contextmanager
def _create(draft: Path, old: os.stat_result | None) -> Iterator[BinaryIO]:
    """Open a new file that at no moment is readable by more users than the old one."""
    mode = 0o666 if old is None else 0o600
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        if old is not None:
            # Only an administrator may set the owner, and some file systems have no modes.
            for owner in ((-1, old.st_gid), (old.st_uid, -1)) if hasattr(os, "chown") else ():
                with suppress(OSError):
                    os.chown(draft, *owner)
            with suppress(OSError):
                draft.chmod(stat.S_IMODE(old.st_mode))
        yield file
