"""A material or a shader on a ball, as Unity's Inspector shows it."""

from pathlib import Path

from .documents import Fields, file_id
from .parts import Contents, Part
from .primitives import SPHERE
from .project import Project, built_in, is_built_in
from .surroundings import SKYBOX_SHADERS

_DEFAULT_MATERIAL, _MAIN_MATERIAL_ID = 10303, 2100000


def preview(path: Path, project: Project) -> Contents:
    """A skybox material is shown around a plain ball."""
    material: Fields = {"path": path, "fileID": _MAIN_MATERIAL_ID}
    settings = []
    if path.suffix.lower() == ".mat":
        shader = project.document(path, _MAIN_MATERIAL_ID, "Material").get("m_Shader") or {}
        if is_built_in(shader) and file_id(shader) in SKYBOX_SHADERS:
            settings = [Part("RenderSettings", {"m_SkyboxMaterial": material})]
            material = built_in(_DEFAULT_MATERIAL)
    ball = Part("GameObject", {"m_Name": path.stem})
    components: dict[str, Fields] = {
        "Transform": {},
        "MeshFilter": {"m_Mesh": built_in(SPHERE)},
        "MeshRenderer": {"m_Materials": [material]},
    }
    return Contents([ball, *(Part(kind, it, ball) for kind, it in components.items()), *settings])
