"""What a reader finds in a file."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from .._base.roots import Root
from .._images.reader import read_image
from .._images.texture import Texture
from .._scene.camera import Camera
from .._scene.geometry import Geometry
from .._scene.lights import Lights
from .._scene.materials import Material, StandardMaterial
from .._scene.object import Object
from .._scene.scene import Scene

# Stands for no range at all, until the size of the scene is known.
UNLIMITED_RANGE = 2.0**39
# What reading raises for a damaged file, or for JSON with a value of the wrong type.
FAULTS = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)
# Rounding leaves such alphas on solid models.
_NEARLY_OPAQUE = 250


@dataclass(frozen=True)
class Request:
    """What a reader is asked for. `fields` are the user's fields of `Scene`."""

    root: Root
    fields: dict[str, Any] = field(default_factory=dict)
    split_groups: bool = False  # an OBJ file's parts follow `g` rather than `o`
    time: float | None = None
    animation: str | int | None = None
    _images: dict[Path | bytes, Texture | str] = field(default_factory=dict)

    def image(self, source: Path | bytes, label: str) -> Texture:
        """Return an image, decoded once however many materials use it, even if it is damaged."""
        key = source.resolve() if isinstance(source, Path) else source
        if key not in self._images:
            try:
                self._images[key] = Texture(read_image(source, label))
            except (ValueError, ImportError) as error:
                self._images[key] = str(error)
        if isinstance(image := self._images[key], str):
            raise ValueError(image)
        return image


@dataclass
class Model:
    """A file's contents, and in `omitted` the names of those that are not drawn.

    `sources` holds an OBJ file's group and material names for each object. A file that says how it
    is lit has a `finish`, which completes a scene that has its objects, camera and size.
    """

    objects: list[Object] = field(default_factory=list)
    lights: list[Lights] = field(default_factory=list)
    camera: Camera | None = None
    aspect: float | None = None
    omitted: set[str] = field(default_factory=set)
    sources: list[tuple[str, str]] = field(default_factory=list)
    finish: Callable[[Scene], Scene] | None = None

    @contextmanager
    def detail(self, what: str) -> Iterator[None]:
        """Read something that the model can do without. If that fails, name it and go on."""
        try:
            yield
        except FileNotFoundError as error:
            self.omitted.add(str(error.strerror))
        except (*FAULTS, OSError) as error:
            self.omitted.add(f"{what} ({explain(error)})")

    def place(
        self, mesh: Geometry, material: Material, transform: ArrayLike | None, name: str
    ) -> None:
        """Add an object, less any texture for which its mesh has no UVs."""
        unmapped = [
            slot
            for slot, texture in material._textures().items()
            if (mesh.uvs, mesh.uvs2)[texture.uv_set] is None
        ]
        if unmapped:
            self.omitted.add("textures on meshes without UVs")
            material = without_maps(material, unmapped)
        printable = name.encode(errors="replace").decode()
        self.objects.append(Object(mesh, material, transform, name=printable))

    def place_plainly(self, mesh: Geometry | None, name: str) -> None:
        """Add something that has no material, unless nothing of it could be read."""
        if mesh is not None:
            self.place(mesh, plain_material(mesh), None, name)


def explain(error: Exception) -> str:
    return f"the property {error} is missing" if isinstance(error, KeyError) else str(error)


def without_maps(material: Material, slots: list[str]) -> Material:
    """Take maps away, with the factors that would make all of a surface glow or mirror."""
    factors = {
        "emission_map": "emission",
        "metallic_roughness_map": "metallic",
        "specular_map": "specular_color",
    }
    changes: dict[str, Any] = {factors[slot]: 0.0 for slot in slots if slot in factors}
    return material.replace(**dict.fromkeys(slots), **changes) if slots else material


def plain_material(mesh: Geometry) -> Material:
    """Return satin plastic for a mesh without a material: grey, unless the mesh has colours."""
    if (colors := mesh.face_colors if mesh.colors is None else mesh.colors) is None:
        return _grey_plastic()
    # Some writers fill the alpha column with zeros, which is not meant to hide the model.
    alpha = colors[:, 3] * (1 if colors.dtype.kind == "u" else 255)
    mode = "fade" if alpha.any() and alpha.min() < _NEARLY_OPAQUE else "opaque"
    return StandardMaterial(smoothness=0.35, alpha_mode=mode, double_sided=True)


@functools.cache
def _grey_plastic() -> Material:
    return StandardMaterial(0.5, smoothness=0.5, double_sided=True)
