"""The project around a file: its assets by GUID, and its settings."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from ..model import Model, Request
from .documents import (
    Document,
    Fields,
    file_id,
    integer,
    read_documents,
    read_import_settings,
    refuse_lfs_pointer,
)

_BUILT_IN_GUIDS = ("0000000000000000e000000000000000", "0000000000000000f000000000000000")
_ASSET_FOLDERS = ("Assets", "Packages", "Library/PackageCache")
_GUID = re.compile(rb"guid: *([0-9a-f]{32})")
_PIPELINES = {"universal": "URP", "lightweight": "URP", "high-definition": "HDRP"}


def built_in(id: int) -> Fields:
    return {"fileID": id, "guid": _BUILT_IN_GUIDS[0]}


def is_built_in(reference: Fields) -> bool:
    return reference.get("guid") in _BUILT_IN_GUIDS


def identity(reference: Fields | None) -> tuple[object, int]:
    """Return what is equal for references to one object."""
    return reference and (reference.get("guid") or reference.get("path")), file_id(reference)


def anchored(reference: Fields | None, path: Path) -> Fields | None:
    """Return a reference found in the file `path`, in a form that holds in any other."""
    if reference and "guid" not in reference and file_id(reference):
        return reference | {"path": path}
    return reference


class Project:
    """As Unity does, loading goes on without an asset that fails within `skipping`."""

    def __init__(self, opened: Path, request: Request, model: Model) -> None:
        self.folder = _project_folder(opened)
        self.request, self.omitted, self.skipping = request, model.omitted, model.detail
        request.root.widen(self.folder)
        self._documents: dict[Path, dict[int, Document]] = {}
        self._import_settings: dict[Path, Fields] = {}
        self.graphics = self._settings("GraphicsSettings")
        self.quality = _current_level(self._settings("QualitySettings"))
        self._refuse_scriptable_pipeline()
        is_linear = integer(self._settings("ProjectSettings"), "m_ActiveColorSpace", 1) == 1
        self.color_space = request.fields.get("color_space", "linear" if is_linear else "gamma")
        self.is_gamma = self.color_space == "gamma"

    def locate(self, reference: Fields, what: str) -> Path:
        """Return the file that holds what `reference` names."""
        # Only `anchored` makes a Path, so no file can name one.
        path = reference["path"] if "path" in reference else self._paths.get(reference.get("guid"))
        if not isinstance(path, Path):
            raise ValueError(f"no {what} in the project has the GUID {reference.get('guid')}")
        if "path" not in reference and not self.request.root.admit(path):
            raise ValueError(f"{path.name} is missing, or outside the project")
        refuse_lfs_pointer(path)
        return path

    def named(self, name: str, near: Path) -> Fields | None:
        """Return a reference to the asset with this file name that is nearest to `near`."""
        found = self._guids_by_name.get(name.casefold())
        if not found:
            return None
        return {"guid": max(found, key=lambda g: len(os.path.commonpath([self._paths[g], near])))}

    def document(self, path: Path, id: int, kind: str) -> Fields:
        """Return an object of a text file: the one with this id, or else the first of its kind."""
        if path not in self._documents:
            assets = (it for it in read_documents(path) if "m_GameObject" not in it.fields)
            self._documents[path] = {it.id: it for it in assets}
        documents = self._documents[path]
        for document in [documents[id]] if id in documents else documents.values():
            if document.kind == kind:
                return document.fields
        raise ValueError(f"{path.name} holds no {kind}")

    def import_settings(self, asset: Path) -> Fields:
        if asset not in self._import_settings:
            has_meta = self.request.root.admit(asset.with_name(asset.name + ".meta"))
            self._import_settings[asset] = read_import_settings(asset) if has_meta else {}
        return self._import_settings[asset]

    @cached_property
    def _paths(self) -> dict[object, Path]:
        has_assets = (self.folder / "Assets").is_dir()
        package = [self.folder, self.folder / "Samples~"]
        tops = [self.folder / name for name in _ASSET_FOLDERS] if has_assets else package
        paths: dict[object, Path] = {}
        for meta in (meta for top in tops for meta in self._meta_files(top)):
            with meta.open("rb") as file:
                if found := _GUID.search(file.read(256).replace(b"\0", b"")):
                    paths.setdefault(found[1].decode(), meta.with_suffix(""))
        return paths

    @cached_property
    def _guids_by_name(self) -> dict[str, list[object]]:
        guids: dict[str, list[object]] = {}
        for guid, path in self._paths.items():
            guids.setdefault(path.name.casefold(), []).append(guid)
        return guids

    def _meta_files(self, top: Path) -> Iterator[Path]:
        for folder, folders, names in os.walk(top) if self.request.root.holds(top) else ():
            # Unity passes over these folders too.
            folders[:] = sorted(name for name in folders if name[0] != "." and name[-1] != "~")
            for path in (Path(folder, name) for name in sorted(names) if name.endswith(".meta")):
                if path.is_file() and (not path.is_symlink() or self.request.root.holds(path)):
                    yield path

    def _settings(self, name: str) -> Fields:
        path = self.folder / "ProjectSettings" / f"{name}.asset"
        if self.request.root.admit(path):
            with self.skipping("the project's settings, for which Unity's defaults stand"):
                return next(read_documents(path)).fields
        return {}

    def _refuse_scriptable_pipeline(self) -> None:
        assets = (
            self.graphics.get("m_CustomRenderPipeline"),
            self.quality.get("customRenderPipeline"),
        )
        if not any(map(file_id, assets)):
            return
        manifest = self.folder / "Packages" / "manifest.json"
        packages = manifest.read_text("latin-1") if self.request.root.admit(manifest) else ""
        names = [name for key, name in _PIPELINES.items() if f"render-pipelines.{key}" in packages]
        raise ValueError(
            f"the project uses {names[0] if names else 'URP, HDRP or another scriptable pipeline'}"
            ", and lightpass draws only the Built-in Render Pipeline"
        )


def _project_folder(path: Path) -> Path:
    """Return the folder that holds Assets or, with no project around, the top of the package."""
    folders = Path(os.path.abspath(path)).parents  # noqa: PTH100
    inside = [it.parent for it in folders if it.name in ("Assets", "Packages")]
    whole = [it for it in inside if (it / "ProjectSettings").is_dir()]
    if projects := whole or [it for it in inside if (it / "Assets").is_dir()]:
        return projects[0]
    if package := next((it for it in folders if _is_asset(it / "package.json")), None):
        return package
    return [folders[0], *takewhile(_is_asset, folders)][-1]


def _is_asset(path: Path) -> bool:
    return os.path.isfile(f"{path}.meta")  # noqa: PTH113


def _current_level(quality: Fields) -> Fields:
    levels: list[Fields] = quality.get("m_QualitySettings") or [{}]
    return levels[min(max(integer(quality, "m_CurrentQuality"), 0), len(levels) - 1)]
