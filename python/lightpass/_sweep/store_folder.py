"""Decide whether a folder belongs to a sweep, and hold it against other writers."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .._base import checks, extras

type Header = dict[str, Any]

FORMAT = 1
HEADER = "lightpass_sweep"  # the root attribute that marks a store and describes its sweep
ADVICE = "give this sweep another path, or delete that one"

# Zarr warns of a stray file in a group, but not of one in an array.
_LOCK = Path("fingerprint", "writer.lock")
_TEMPORARY = f"*.{'[0-9a-f]' * 32}.partial"  # Zarr writes these, then renames them


def store_path(store: Any) -> Path:
    if not isinstance(store, str | os.PathLike):
        raise TypeError(f"store must be the path of a folder, got {checks.describe(store)}")
    if "://" in str(store) or not str(store):
        raise ValueError(f"store must be a path on a local or mounted file system, got {store!r}")
    return Path(store).expanduser().resolve()


@contextmanager
def claimed(path: Path, identity: Header) -> Iterator[Header | None]:
    """Lock the store of the sweep with this `identity`, and give its header: None if it is new."""
    filelock = extras.require("filelock", "store")
    _own_header(path, identity)  # not even the lock may be written to a stranger's folder
    (path / _LOCK).parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(path / _LOCK)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise BlockingIOError(f"another sweep is writing to the store {path}") from None
    try:
        header = _own_header(path, identity)
        for leftover in path.rglob(_TEMPORARY):
            leftover.unlink()
        yield header
    finally:
        lock.release()


def _own_header(path: Path, identity: Header) -> Header | None:
    if _is_vacant(path):
        return None
    try:
        header: Header = json.loads((path / "zarr.json").read_bytes())["attributes"][HEADER]
        version = header["format"]
    except FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError:
        raise FileExistsError(
            f"{path} exists and is not a sweep's store; give this sweep another path"
        ) from None
    if version != FORMAT:
        raise ValueError(
            f"the store {path} has format {version}; this lightpass reads format {FORMAT}"
        )
    for what, essence in (("parameters", _names), ("outputs", dict)):
        if essence(header.get(what, ())) != essence(identity[what]):
            raise FileExistsError(f"the store {path} holds a sweep with other {what}; {ADVICE}")
    return header


def _names(parameters: Any) -> Any:
    """Keep each parameter's name and dimension: its labels may differ from sweep to sweep."""
    return [entry[:2] for entry in parameters]


def _is_vacant(path: Path) -> bool:
    """Say whether `path` holds at most what a sweep writes before its header."""
    if not path.is_dir():
        return not path.exists()
    own = (path / _LOCK, path / _LOCK.parent)
    return all(entry in own or entry.match(f"zarr{_TEMPORARY[1:]}") for entry in path.rglob("*"))
