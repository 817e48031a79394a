"""The files that a shader names: its includes, and other shaders.

All are read while the shader is, into a dictionary that travels with the material. A variant that
is compiled later, or on another machine, touches no disk.
"""

import itertools
import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from ..._base.roots import Root
from .hlsl import library
from .source import MAX_FILE_SIZE, Excerpt, File, Place, decode, whole, without_comments

MAX_FILES = 256
MAX_SEARCHED_SHADERS = 4096

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include\w*[ \t]*["<]([^">\n]+)', re.MULTILINE)
_SHADER_NAME = re.compile(r'\s*shader\s*"([^"\n]*)"', re.IGNORECASE)
_PIPELINES = re.compile(r"render-pipelines|RenderPipeline|LWRP|HDRP")
# Unity's includes for what lightpass has no counterpart of.
_ABSENT = {
    r"Tessellation": "tessellation stages",
    r"Terrain\w+|SpeedTree\w+|UnityBuiltin\dxTreeLibrary": "Unity's terrain and tree includes",
    r"UnityDeferredLibrary": "deferred shading",
    r"UnityStandardParticle\w+": "Unity's particle includes",
    r"UnityCustomRenderTexture": "custom render textures",
    r"UnitySprites": "sprites",
}


class Files:
    """Names are relative to the shader's folder, and separated by slashes."""

    def __init__(
        self, main: File, folder: Path | None, root: Path | None, stored: dict[str, bytes]
    ):
        self._root, self._wider, self._folder = Root(folder, root), root, folder or root
        self._stored = stored
        self._main = main
        self._folders = {main: self._folder}
        self._opened: dict[str, File] = {}
        self._faults: dict[str, str] = {}
        self.words: set[str] = set()
        self._follow(main)

    def include(self, reference: str, place: Place) -> Excerpt:
        """As in Unity, a file beside the shader takes the place of a built-in one."""
        key = self._key(reference, place.file)
        if not place.file.built_in and key in self._opened:
            return whole(self._opened[key])
        if built_in := library.include(reference):
            return built_in
        if _PIPELINES.search(reference):
            raise place.lacking(f"the includes of URP and HDRP ({reference})")
        for pattern, feature in _ABSENT.items():
            if re.fullmatch(rf"({pattern})\.cginc", reference):
                raise place.lacking(f"{feature} ({reference})")
        raise place.error(self._faults.get(key, f"the include {reference} is missing"))

    def shader(self, name: str) -> File | None:
        """Return the shader of a name: one beside the main one, or anywhere under `root`."""
        names = (name, f"Legacy Shaders/{name}")  # as Unity 5 renamed its own
        for key in [key for key in self._stored if key.lower().endswith(".shader")]:
            if _declared_name(decode(key, self._stored[key])) in names:
                return self._follow(self._open(key, None))
        for path in itertools.islice(self._shader_paths(), MAX_SEARCHED_SHADERS):
            if self._root.admit(path) and _declared_name(decode("", _head(path, 8192))) in names:
                key = Path(os.path.relpath(path, self._folder)).as_posix()
                return self._follow(self._open(key, path))
        return None

    def _shader_paths(self) -> Iterator[Path]:
        if self._folder is not None:
            yield from sorted(self._folder.glob("*.shader"))
        if self._wider is not None:
            yield from sorted(self._wider.rglob("*.shader"))

    def _key(self, reference: str, holder: File) -> str:
        name = reference.replace("\\", "/")
        if holder is self._main or name.startswith(("Assets/", "Packages/")):
            return posixpath.normpath(name)
        return posixpath.normpath(posixpath.join(posixpath.dirname(holder.name), name))

    def _follow(self, first: File) -> File:
        """Open what a file includes, whatever `#if` it stands under, and so on."""
        pending = [first]
        while pending:
            holder = pending.pop()
            text = without_comments(holder.text)
            self.words.update(re.findall(r"\w+", text))
            for reference in dict.fromkeys(_INCLUDE.findall(text)):
                key = self._key(reference, holder)
                if key in self._opened or key in self._faults:
                    continue
                if len(self._opened) + len(self._faults) >= MAX_FILES:
                    cause = f"the shader includes more than the limit of {MAX_FILES} files"
                    raise Place(holder, 1).error(cause)
                try:
                    path = None if key in self._stored else self._find(reference, holder)
                    pending.append(self._open(key, path))
                except OSError as error:
                    self._faults[key] = error.strerror or str(error)
        return first

    def _find(self, reference: str, holder: File) -> Path:
        folder = self._folders.get(holder)
        if folder is None:
            raise FileNotFoundError(0, f"the include {reference} needs a root= to be found in")
        top = re.match(r"(Assets|Packages)[/\\]", reference)
        if top and not (folder / top[1]).is_dir():  # which counts from the project's folder
            above = (each.parent for each in (folder, *folder.parents) if each.name == "Assets")
            folder = next(above, self._wider or folder)
        return self._root.find(reference, folder, "include")

    def _open(self, key: str, path: Path | None) -> File:
        if key not in self._opened:
            data = self._stored[key] if path is None else _head(path, MAX_FILE_SIZE + 1)
            file = self._opened[key] = decode(key, data)
            self._stored[key], self._folders[file] = data, path and path.parent
        return self._opened[key]


def _head(path: Path, size: int) -> bytes:
    with path.open("rb") as stream:
        return stream.read(size)


def _declared_name(file: File) -> str | None:
    match = _SHADER_NAME.match(without_comments(file.text))
    return match and match[1].strip()
