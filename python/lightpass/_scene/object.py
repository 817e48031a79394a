"""Meshes placed in a scene."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _engine
from .._base import checks
from .._base.algebra import map_points
from .._base.value import Value
from .._images.texture import Texture, TextureLike, as_texture
from .geometry import Geometry
from .materials import Material, PhongMaterial

_IDENTITY = checks.frozen(np.eye(4))
_DEFAULT_MATERIAL = PhongMaterial()


class Object(Value):
    """A mesh with a material and a place. Lights are classified for each object on its own.

    Parameters
    ----------
    mesh : a `Mesh`, `Points` or `Lines`.
    material : None is a white `PhongMaterial`.
    transform : (4, 4) from the mesh's space to the world. Mirroring keeps front faces in front.
    layer : 0 to 31; a light reaches the layers in its `culling_mask`.
    name : shown in tables and charts.
    cast_shadows, receive_shadows : a blended material casts only where it is fully opaque,
        and points and lines cast none.
    lightmap : baked diffuse light, looked up through the mesh's `uvs2`.
    dynamic : whether it may move once the scene is baked. A bake does not see it.
    """

    _fields = (
        *("mesh", "material", "transform", "layer", "name"),
        *("cast_shadows", "receive_shadows", "lightmap", "dynamic"),
    )
    mesh: Geometry
    material: Material
    transform: NDArray[np.float64]
    layer: int
    name: str
    cast_shadows: bool
    receive_shadows: bool
    lightmap: Texture | None
    dynamic: bool
    _original: Object | None = None  # of an instance, which differs from it only in transform

    def __init__(
        self,
        mesh: Geometry,
        material: Material | None = None,
        transform: ArrayLike | None = None,
        *,
        layer: int = 0,
        name: str = "",
        cast_shadows: bool = True,
        receive_shadows: bool = True,
        lightmap: TextureLike | None = None,
        dynamic: bool = False,
    ) -> None:
        if not isinstance(mesh, Geometry):
            raise TypeError(
                f"mesh must be of type Mesh, Points or Lines, got {checks.describe(mesh)}"
            )
        if material is None:
            material = _DEFAULT_MATERIAL
        baked = as_texture("lightmap", lightmap)
        if baked is not None and baked is not lightmap:
            baked = baked.replace(filter="bilinear", wrap="clamp")
        self._set(
            mesh=mesh,
            material=checks.instance("material", material, Material),
            transform=_IDENTITY if transform is None else checks.affine("transform", transform),
            layer=checks.integer("layer", layer, 0, 31),
            name=checks.instance("name", name, str),
            cast_shadows=checks.flag("cast_shadows", cast_shadows),
            receive_shadows=checks.flag("receive_shadows", receive_shadows),
            lightmap=baked if baked is None or baked.uv_set == 1 else baked.replace(uv_set=1),
            dynamic=checks.flag("dynamic", dynamic),
        )
        uv_sets = self.material._uv_sets() | ({} if baked is None else {"lightmap": 1})
        for slot, uv_set in uv_sets.items():
            if getattr(mesh, uvs := ("uvs", "uvs2")[uv_set]) is None:
                raise ValueError(f"{slot} needs a mesh with {uvs}, got one without")

    @property
    def _casts_shadows(self) -> bool:
        return self.cast_shadows and self.mesh._topology == "triangles"

    @property
    def _is_unlit(self) -> bool:
        lacks_normals = self.material._needs_normals and self.mesh.normals is None
        return lacks_normals or self.material._is_unlit

    def _look(self, gamma: bool) -> tuple[Any, ...]:
        """Describe all but the transform, as `read_look` in csrc/binding/objects.c expects."""
        material = self.material
        mesh = self.mesh._drawn(gamma, material._reads_tangents, vars(material).get("normal_map"))
        return (
            ("mesh", mesh._handle),
            ("mesh_origin", mesh._origin),
            ("material", material._handle(gamma, has_normals=mesh.normals is not None)),
            ("layer", self.layer),
            ("cast_shadows", self.cast_shadows),
            ("receive_shadows", self.receive_shadows),
            ("lightmap", self.lightmap and self.lightmap._sampler(srgb=not gamma)),
        )


def instances(
    mesh: Geometry, material: Material | None, poses: ArrayLike, **options: Any
) -> list[Object]:
    """Return an `Object` for each of the (K, 4, 4) `poses`, far sooner than one by one.

    `options` are the other parameters of `Object`, and apply to all.
    """
    original = Object(mesh, material, **options)
    shared = vars(original) | {"_original": original}
    matrices = checks.affine("poses", poses, (-1,))
    copies = [object.__new__(Object) for _ in range(len(matrices))]
    for copy, matrix in zip(copies, matrices, strict=True):
        copy.__dict__.update(shared, transform=matrix)
    return copies


class Objects(tuple[Object, ...]):
    """A scene's objects. Scenes that share this tuple share what the core has derived from it."""

    @cached_property
    def _linear_handle(self) -> object:
        return self._new_handle(False)

    @cached_property
    def _gamma_handle(self) -> object:
        return self._new_handle(True)

    def _new_handle(self, gamma: bool) -> object:
        looks, previous = [], None
        look: tuple[Any, ...] = ()
        for item in self:
            if (original := item._original or item) is not previous:
                previous, look = original, original._look(gamma)
            looks.append(look)
        return _engine.objects(tuple(looks), tuple([item.transform for item in self]))

    @cached_property
    def _reflects(self) -> bool:
        return any(item.material._reflects for item in self)

    @cached_property
    def corners(self) -> NDArray[np.float64]:
        """(objects, 8, 3): the corners of each mesh's box, in world space."""
        boxes = np.reshape([item.mesh.bounds for item in self], (-1, 2, 3))
        matrices = np.reshape([item.transform for item in self], (-1, 1, 4, 4))
        local = boxes[:, np.indices((2, 2, 2)).reshape(3, 8).T, np.arange(3)]
        return checks.frozen(map_points(matrices, local))

    def __reduce__(self) -> tuple[Any, ...]:
        return Objects, (tuple(self),)


def as_objects(name: str, value: Any) -> Objects:
    """Read Objects or Meshes: one, or any iterable of them."""
    if isinstance(value, Objects):
        return value
    items = value if np.iterable(value) and not isinstance(value, str) else [value]
    return Objects([it if type(it) is Object else _as_object(name, it) for it in items])


def _as_object(name: str, value: Any) -> Object:
    if isinstance(getattr(value, "objects", None), Objects):
        raise TypeError(f"{name} cannot hold a Scene; give its .objects")
    if isinstance(value, Geometry):
        return Object(value)
    return checks.instance(f"each of {name}", value, Object)
