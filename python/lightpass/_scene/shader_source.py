"""A shader's text as a value. It carries its includes, so it needs no disk once it is read."""

import os
from functools import lru_cache
from pathlib import Path

from .._base import checks
from .._base.value import Value
from .._shader import shaderlab
from .._shader.description import Shader
from .._shader.shaderlab.source import MAX_FILE_SIZE
from .._shader.variants import Variants

type _Files = tuple[tuple[str, bytes], ...]
type PathLike = str | os.PathLike[str]


class ShaderSource(Value):
    """What a `ShaderMaterial` has read. Give it as `source` to share the compiled variants.

    Parameters
    ----------
    name : the file's, for messages.
    text : its bytes.
    files : the name and bytes of each file that it includes.
    """

    _fields = ("name", "text", "files")
    name: str
    text: bytes
    files: _Files
    _variants: Variants

    def __init__(self, name: str, text: bytes, files: _Files, shader: Shader | None = None) -> None:
        kept = _kept(name, text, files)
        if not kept:
            kept.append(Variants(shader or shaderlab.read(text, name, None, None, dict(files))))
        self._set(name=name, text=text, files=files, _variants=kept[0])

    @property
    def shader(self) -> Shader:
        """Its `name`, `tags`, `queue`, `passes` and the declarations of its `properties`."""
        return self._variants.shader

    def __repr__(self) -> str:
        return f"<source of {self.shader.name!r}>"


@lru_cache(maxsize=64)
def _kept(name: str, text: bytes, files: _Files) -> list[Variants]:
    """Return where the variants of a text are kept, so that reading it again compiles nothing."""
    return []


def as_source(path: PathLike | None, source: object, root: PathLike | None) -> ShaderSource:
    if (path is None) == (source is None):
        raise TypeError("a ShaderMaterial needs either the path of a .shader file or source=")
    if isinstance(source, ShaderSource):
        return source
    if root is not None and not isinstance(root, str | os.PathLike):
        raise TypeError(f"root must be the path of a folder, got {checks.describe(root)}")
    name, folder = "<source>", None
    if path is not None:
        source, name, folder = _contents(path), Path(path).name, Path(path).parent
    elif isinstance(source, str):
        source = source.encode(errors="replace")
    if not isinstance(source, bytes):
        raise TypeError(f"source must be a shader's text, got {checks.describe(source)}")
    files: dict[str, bytes] = {}
    shader = shaderlab.read(source, name, folder, None if root is None else Path(root), files)
    return ShaderSource(name, source, tuple(sorted(files.items())), shader)


def _contents(path: object) -> bytes:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be that of a .shader file, got {checks.describe(path)}")
    if isinstance(path, str) and "{" in path and not os.path.exists(path):  # noqa: PTH110
        raise ValueError("that looks like a shader's text, not a path; pass it as source=")
    with Path(path).open("rb") as file:
        return file.read(MAX_FILE_SIZE + 1)
