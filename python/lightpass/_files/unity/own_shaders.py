"""The project's own shaders, with the values that its materials give them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ..._scene.cube_maps import capture_cube
from ..._scene.environment import Environment
from ..._scene.lights import Lights
from ..._scene.materials import Material
from ..._scene.object import Object
from ..._scene.scene import Scene
from ..._scene.shader_material import LAST_QUEUE, ShaderMaterial
from ..._scene.shader_source import ShaderSource, as_source
from ..._shader.description import ShaderError
from .primitives import SPHERE, primitive
from .project import Project
from .properties import Properties

_SKY_SIZE, _TRIAL_SIZE = 256, 8


class OwnShaders:
    """Reads each shader once, since its materials share what is compiled."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._sources: dict[Path, ShaderSource] = {}

    def material(self, saved: Properties) -> ShaderMaterial:
        path = self._project.locate(saved.shader, "shader")
        if path.suffix.lower() != ".shader":
            raise ValueError(f"{path.name} is not a .shader file")
        if path not in self._sources:
            self._sources[path] = as_source(path, None, self._project.folder)
        source = self._sources[path]
        values: dict[str, Any] = {}
        data_maps = []
        for name, kind, *_ in source.shader.properties:
            values |= _saved_values(saved, name, kind)
            if kind == "texture" and (image := saved.image(name)) and not image.is_srgb:
                data_maps.append(name)
        queue = min(saved.queue, LAST_QUEUE) if saved.queue >= 0 else None
        return ShaderMaterial(
            source=source, keywords=saved.keywords, queue=queue, data_maps=data_maps, values=values
        )


def failing_materials(scene: Scene) -> dict[int, ShaderError]:
    """Return, by the material's id, the errors that only this scene's lights bring out.

    A shader's variants are compiled when a frame needs them, so a tiny frame is drawn.
    """

    def error_in(objects: Iterable[Object]) -> ShaderError | None:
        try:
            scene.render(objects=objects, camera=None, width=_TRIAL_SIZE, height=_TRIAL_SIZE)
        except ShaderError as error:
            return error
        return None

    users: dict[int, list[Object]] = {}
    for item in scene.objects:
        if isinstance(item.material, ShaderMaterial):
            users.setdefault(id(item.material), []).append(item)
    if not users or error_in(scene.objects) is None:
        return {}
    return {key: error for key, objects in users.items() if (error := error_in(objects))}


def drawn_sky(material: Material, lights: Lights, color_space: str) -> Environment:
    """Return what a skybox shader draws on a sphere around the eye."""
    sphere = primitive(SPHERE)
    dome = sphere.replace(faces=sphere.faces[:, ::-1])

    def seen(uv: float, size: int) -> Any:
        mesh = dome.replace(uvs=np.full((len(dome.vertices), 2), uv))
        scene = Scene(Object(mesh, material, cast_shadows=False), lights, color_space=color_space)
        return capture_cube(scene, (0, 0, 0), size, near=0.01)

    # Unity's own dome has directions for texture coordinates, and a mesh here holds only two.
    if not np.array_equal(seen(0.25, _TRIAL_SIZE), seen(0.75, _TRIAL_SIZE)):
        raise ValueError("its shader takes its direction from TEXCOORD0")
    return Environment(np.nan_to_num(seen(0, _SKY_SIZE), posinf=0))


def _saved_values(saved: Properties, name: str, kind: str) -> dict[str, Any]:
    """What the material has not saved is left to the shader's default."""
    if kind == "float":
        return {name: saved.number(name)} if name in saved.floats else {}
    if kind in ("color", "vector"):
        return {name: saved.vector(name)} if name in saved.colors else {}
    if kind == "cube":
        return {name: saved.textures.cube(saved.reference(name))}
    image = saved.image(name)
    return {name: image and image.texture, f"{name}_ST": saved.tiling(name)}
