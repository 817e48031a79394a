"""Material files as materials."""

from typing import Any

from ..._scene.materials import Material, StandardMaterial, UnlitMaterial
from .built_in_shaders import LEGACY_DIFFUSE, SPRITE, STANDARD, built_in_material, color_texture
from .colors import from_srgb
from .documents import Fields, file_id
from .own_shaders import OwnShaders
from .project import Project, built_in, identity, is_built_in
from .properties import Properties
from .textures import Textures

MAGENTA = UnlitMaterial((1.0, 0.0, 1.0))
MAGENTA_PHRASE = "a material, in whose place is magenta"

# The shader of each built-in material: Default-Diffuse, Default-Material and Sprites-Default.
_BUILT_IN = {10302: LEGACY_DIFFUSE, 10303: STANDARD, 10754: SPRITE}
_MOST_PARENTS = 64


class Materials:
    """Makes each material once. What cannot be made is magenta, as in Unity."""

    def __init__(self, project: Project, textures: Textures) -> None:
        self._project, self._textures = project, textures
        self._own_shaders = OwnShaders(project)
        self._known: dict[Any, Material] = {}

    def get(self, reference: Fields | None, main_texture: Fields | None = None) -> Material:
        """`main_texture` takes the place of the material's own, as a sprite's does."""
        reference = reference or {}
        key = (
            reference.get("surface"),
            identity(reference.get("texture") or reference),
            identity(main_texture),
        )
        if key not in self._known:
            self._known[key] = MAGENTA
            with self._project.skipping(MAGENTA_PHRASE):
                self._known[key] = self.make(reference, main_texture)
        return self._known[key]

    def properties(self, reference: Fields) -> Properties:
        chain: list[Properties] = []
        while file_id(reference):
            if len(chain) > _MOST_PARENTS:
                raise ValueError(f"{chain[0].name} is a variant of itself")
            fields = self._fields(reference)
            chain.append(Properties(fields, self._textures, self._project.is_gamma))
            reference = fields.get("m_Parent") or {}
        for parent in chain[1:]:
            chain[0].inherit(parent)
        return chain[0]

    def _fields(self, reference: Fields) -> Fields:
        """A built-in material, and a shader with no material, have the shader's defaults."""
        id = file_id(reference)
        if is_built_in(reference):
            return {"m_Name": f"material {id}", "m_Shader": built_in(_BUILT_IN.get(id, 0))}
        path = self._project.locate(reference, "material")
        if path.suffix.lower() == ".shader":
            return {"m_Shader": reference}
        return self._project.document(path, id, "Material")

    def make(self, reference: Fields, main_texture: Fields | None = None) -> Material:
        is_gamma = self._project.is_gamma
        if surface := reference.get("surface"):
            image = self._textures.image(reference.get("texture"))
            texture = None if isinstance(surface.texture, str) else surface.texture
            texture = color_texture(image, is_gamma) if image else texture
            return StandardMaterial(from_srgb(surface.color, is_gamma), color_map=texture)
        if not file_id(reference):
            raise ValueError("a renderer has an empty slot")
        saved = self.properties(reference)
        if main_texture:
            saved.slots = saved.slots | {"_MainTex": {"m_Texture": main_texture}}
        if is_built_in(saved.shader):
            return built_in_material(saved, self._project.omitted)
        return self._own_shaders.material(saved)
