"""Baked light as a NumPy .npz file of plain arrays."""

import os
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks
from .._base.writing import replacing
from .._images.texture import Texture
from .._scene.environment import Environment
from .._scene.mesh import Mesh
from .._scene.object import Object
from .._scene.probes import LightProbes, ReflectionProbe
from .._scene.scene import Scene
from .geometry import Arrays, checked_object, geometry_arrays, unwrapped_mesh

VERSION = 2
_VERSION_KEY = "lightpass_baked_version"
_LIGHT_FIELDS = ("position", "direction", "color", "intensity", "range", "angle")


def save_baked(path: str | os.PathLike[str], scene: Scene) -> None:
    """Write a scene's lightmaps, light probes and reflection probes to an .npz file.

    It holds these arrays, and no pickles. Objects are counted without points and lines.

        lightpass_baked_version             2
        object_count, baked_light_count,    what the scene must match
            color_space
        baked_lights                        each one's position, direction, colour, intensity,
                                            range and angle, which must match too
        object_meshes, object_transforms    each object's mesh number (-1 if dynamic) and matrix
        mesh/<number>/vertices, faces       the meshes that were baked
        lightmap/<object>/image, filter,    the fields of its `Texture`
            wrap, uv_set, transform
        lightmap/<object>/faces, uvs2       its triangles, in order, over vertices split at seams
        light_probes/positions, sh          the fields of `LightProbes`
        reflection_probe_count
        reflection_probe/<index>/position,  the fields of a `ReflectionProbe` and its `Environment`
            box, box_projection, importance,
            image, intensity, rotation

    Format 1 has no meshes or matrices. It holds lightmap/<object>/landmarks, up to 64 corners in
    world space, and only those are checked. Its faces are a model's before the loader mends their
    sides, and `load_baked` carries the lightmap over. Of a binary PLY file with mixed polygons, it
    lacks most of each one with over four corners, which then takes one texel's light.
    """
    scene = _meshes_alone(checks.instance("scene", scene, Scene))
    arrays: dict[str, Any] = {
        _VERSION_KEY: VERSION,
        "object_count": len(scene.objects),
        "reflection_probe_count": len(scene.reflection_probes),
        "color_space": scene.color_space,
        "baked_light_count": len(_baked_lights(scene)),
        "baked_lights": _baked_lights(scene),
        **geometry_arrays(scene.objects),
    }
    for index, item in enumerate(scene.objects):
        if item.lightmap is not None:
            arrays |= _prefixed(f"lightmap/{index}", _lightmap_arrays(item, item.lightmap))
    if scene.light_probes is not None and scene.light_probes.sh is not None:
        arrays |= _prefixed("light_probes", scene.light_probes._arguments())
    for index, probe in enumerate(scene.reflection_probes):
        fields = probe._arguments()
        environment = fields.pop("environment")
        fields |= {name: getattr(environment, name) for name in Environment._fields}
        arrays |= _prefixed(f"reflection_probe/{index}", fields)
    with replacing(path) as file:
        np.savez(file, **arrays)


def load_baked(path: str | os.PathLike[str], scene: Scene) -> Scene:
    """Return `scene` with the light that `save_baked` wrote for it.

    The scene must have the same objects, in the same order. Only those that were `dynamic` may have
    moved or changed shape, and only lights that are not "baked" may have changed.
    """
    checks.instance("scene", scene, Scene)
    try:
        with zipfile.ZipFile(path) as archive:
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name))
                for name in archive.namelist()
            }
        if _VERSION_KEY not in arrays:
            raise ValueError("it was not written by save_baked")
        if (version := arrays[_VERSION_KEY].item()) not in range(1, VERSION + 1):
            raise ValueError(f"it has format version {version}, which needs a newer lightpass")
        baked = _applied(arrays, _meshes_alone(scene))
    except KeyError as error:
        raise ValueError(f"{path} cannot be loaded: it lacks the array {error}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, IndexError, TypeError, ValueError) as error:
        raise ValueError(f"{path} cannot be loaded: {error}") from None
    lit = iter(baked.objects)
    return baked.replace(
        objects=[next(lit) if isinstance(item.mesh, Mesh) else item for item in scene.objects]
    )


def _meshes_alone(scene: Scene) -> Scene:
    """A bake does not see points and lines, so they may come and go."""
    return scene.replace(objects=[item for item in scene.objects if isinstance(item.mesh, Mesh)])


def _prefixed(prefix: str, arrays: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{prefix}/{name}": value for name, value in arrays.items()}


def _baked_lights(scene: Scene) -> NDArray[np.float64]:
    lights = scene.lights[scene.lights["bake"] == "baked"]
    return np.column_stack([lights[name] for name in _LIGHT_FIELDS])


def _lightmap_arrays(item: Object, lightmap: Texture) -> dict[str, Any]:
    sampler = {name: value for name, value in lightmap._arguments().items() if value is not None}
    return sampler | {"faces": item.mesh.faces, "uvs2": item.mesh.uvs2}


def _applied(arrays: Arrays, scene: Scene) -> Scene:
    # With other modes, a light would be drawn on top of its own baked light, or not at all.
    expected = {
        "object_count": len(scene.objects),
        "color_space": scene.color_space,
        "baked_light_count": len(_baked_lights(scene)),
    }
    for name, value in expected.items():
        if (stored := arrays[name].item()) != value:
            what = name.replace("_", " ")
            raise ValueError(f"its {what} is {stored!r}, and the scene's is {value!r}")
    if "baked_lights" in arrays and not np.allclose(arrays["baked_lights"], _baked_lights(scene)):
        raise ValueError('a light with bake="baked" has moved or changed since it was baked')
    light_probes = None
    if "light_probes/sh" in arrays:
        light_probes = LightProbes(arrays["light_probes/positions"], arrays["light_probes/sh"])
    probe_count = arrays["reflection_probe_count"].item()
    return scene.replace(
        objects=[_lightmapped(arrays, index, item) for index, item in enumerate(scene.objects)],
        light_probes=light_probes,
        reflection_probes=[_reflection_probe(arrays, index) for index in range(probe_count)],
    )


def _lightmapped(arrays: Arrays, index: int, item: Object) -> Object:
    item, prefix = checked_object(arrays, index, item), f"lightmap/{index}/"
    if prefix + "image" not in arrays:
        return item if item.lightmap is None else item.replace(lightmap=None)
    lightmap = Texture(
        arrays[prefix + "image"],
        filter=arrays[prefix + "filter"].item(),
        wrap=arrays[prefix + "wrap"].tolist(),
        transform=arrays.get(prefix + "transform"),
    )
    return item.replace(mesh=unwrapped_mesh(arrays, index, item), lightmap=lightmap)


def _reflection_probe(arrays: Arrays, index: int) -> ReflectionProbe:
    def field(name: str) -> Any:
        return arrays[f"reflection_probe/{index}/{name}"][()]

    return ReflectionProbe(
        field("position"),
        field("box"),
        Environment(field("image"), intensity=field("intensity"), rotation=field("rotation")),
        box_projection=field("box_projection"),
        importance=field("importance"),
    )
