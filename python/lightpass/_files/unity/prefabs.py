"""Scenes and prefabs, with the prefabs in them replaced by their overridden parts."""

from pathlib import Path

from .documents import Document, Fields, file_id, read_documents
from .models import Models
from .parts import TRANSFORMS, Contents, Part
from .project import Project, anchored

MAX_PARTS = 4_000_000
MAX_PREFAB_DEPTH = 64

_INSTANCES = ("PrefabInstance", "Prefab")
_ID_BITS = (1 << 63) - 1


class Prefabs:
    """Reads each file once."""

    def __init__(self, project: Project, models: Models) -> None:
        self._project, self._models = project, models
        self._known: dict[str, Contents | None] = {}
        self._open: list[Path] = []
        self._part_count = 0

    def read(self, path: Path) -> Contents:
        return self._assemble(path, list(read_documents(path)))

    def _assemble(self, path: Path, documents: list[Document]) -> Contents:
        self._open.append(path.resolve())
        contents = Contents()
        for document in documents:
            if not document.is_stripped and document.kind not in _INSTANCES:
                part = Part(document.kind, _with_anchors(document.fields, path))
                contents.parts.append(contents.by_id.setdefault(document.id, part))
        own = list(contents.parts)
        instances = self._instances(path, documents)
        _adopt(contents, instances, documents, is_prefab=len(self._open) > 1)
        contents.by_id.pop(0, None)  # which stands for nothing
        for part in own:
            part.owner = contents.by_id.get(file_id(part.fields.get("m_GameObject")))
            part.parent = contents.by_id.get(file_id(part.fields.get("m_Father")))
        for document in (it for it in documents if it.id in instances):
            parent = file_id(document.fields["m_Modification"].get("m_TransformParent"))
            for part in instances[document.id].parts:
                if part.kind in TRANSFORMS and part.parent is None:
                    part.parent = contents.by_id.get(parent)
        for part in own:
            if part.kind == "LODGroup" and part.is_enabled:
                _keep_finest_level(part.fields, contents)
        self._open.pop()
        return contents

    def _instances(self, path: Path, documents: list[Document]) -> dict[int, Contents]:
        # Unity 4 wrote an instance's objects out in full.
        written = {
            file_id(it.fields.get("m_PrefabInternal")) for it in documents if not it.is_stripped
        }
        instances = {}
        for id, kind, _, fields in documents:
            source = fields.get("m_SourcePrefab") or fields.get("m_ParentPrefab")
            if kind not in _INSTANCES or not source or not file_id(source) or id in written:
                continue
            if (prefab := self._source(source)) is not None:
                self._part_count += len(prefab.parts)
                if self._part_count > MAX_PARTS:
                    raise ValueError(
                        f"its prefabs make more than {MAX_PARTS:,} objects and components"
                    )
                instances[id] = prefab.copy()
                _modify(instances[id], fields["m_Modification"], path)
        return instances

    def _source(self, reference: Fields) -> Contents | None:
        guid = reference["guid"]
        if guid not in self._known:
            self._known[guid] = self._read_source(reference)
        return self._known[guid]

    def _read_source(self, reference: Fields) -> Contents | None:
        documents = None
        with self._project.skipping("a prefab"):
            path = self._project.locate(reference, "prefab")
            if path.suffix.lower() != ".prefab":
                return self._models.contents(path)
            documents = list(read_documents(path))
        if documents is None:
            return None
        if path.resolve() in self._open:
            cycle = [*self._open[self._open.index(path.resolve()) :], path]
            raise ValueError(f"a prefab contains itself: {' > '.join(it.name for it in cycle)}")
        if len(self._open) > MAX_PREFAB_DEPTH:
            raise ValueError(f"prefabs are nested more than {MAX_PREFAB_DEPTH} deep")
        return self._assemble(path, documents)


def _with_anchors(fields: Fields, path: Path) -> Fields:
    """Keep the meshes and materials that a file holds itself in reach of the files that use it."""
    if "m_Mesh" in fields:
        fields["m_Mesh"] = anchored(fields["m_Mesh"], path)
    if "m_Materials" in fields:
        fields["m_Materials"] = [anchored(item, path) for item in fields["m_Materials"] or ()]
    return fields


def _modify(instance: Contents, modification: Fields, path: Path) -> None:
    for change in modification.get("m_Modifications") or ():
        if part := instance.by_id.get(file_id(change["target"])):
            value, reference = change.get("value"), change.get("objectReference")
            if value is None and change["propertyPath"] != "m_Name":
                value = anchored(reference, path)
            part.override(change["propertyPath"], value)
    for key in ("m_RemovedComponents", "m_RemovedGameObjects"):
        for reference in modification.get(key) or ():
            if part := instance.by_id.get(file_id(reference)):
                part.is_removed = True


def _adopt(
    contents: Contents, instances: dict[int, Contents], documents: list[Document], is_prefab: bool
) -> None:
    """Add the instances' parts, under the ids that this file and those around it use for them."""
    for id, instance in instances.items():
        contents.parts += instance.parts
        for inner, part in instance.by_id.items() if is_prefab else ():
            contents.by_id.setdefault((id ^ inner) & _ID_BITS, part)
    for id, kind, _, fields in (it for it in documents if it.is_stripped):
        holder = instances.get(
            file_id(fields.get("m_PrefabInstance") or fields.get("m_PrefabInternal"))
        )
        source = fields.get("m_CorrespondingSourceObject") or fields.get("m_PrefabParentObject")
        found = holder and holder.by_id.get(file_id(source))
        # What hangs from a part that is gone goes with it.
        contents.by_id[id] = found or Part(kind, {}, is_removed=True)
        if not found:
            contents.parts.append(contents.by_id[id])


def _keep_finest_level(group: Fields, contents: Contents) -> None:
    levels = [
        {file_id(item["renderer"]) for item in level.get("renderers") or ()}
        for level in group.get("m_LODs") or ()
    ]
    for id in set().union(*levels[1:]) - set().union(*levels[:1]):
        if renderer := contents.by_id.get(id):
            renderer.is_removed = True
