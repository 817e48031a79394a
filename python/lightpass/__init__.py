"""Unity's forward rendering path on the CPU: NumPy in, NumPy out."""

from importlib import import_module
from typing import TYPE_CHECKING

from . import sh, shapes
from ._engine import __version__, info
from ._engine.outputs import TERMS
from ._images.texture import Texture
from ._scene.batch import Batch
from ._scene.camera import Camera
from ._scene.environment import Environment, Gradient
from ._scene.fog import Fog
from ._scene.frame import Frame
from ._scene.lights import LIGHT_DTYPE, directional_light, point_light, spot_light
from ._scene.materials import Material, PhongMaterial, StandardMaterial, UnlitMaterial
from ._scene.mesh import Mesh
from ._scene.object import Object, instances
from ._scene.probes import LightProbes, ReflectionProbe
from ._scene.render import render, render_batch
from ._scene.scene import Scene
from ._scene.sky import ProceduralSky
from ._scene.strokes import Lines, Points
from ._scene.transform import transform

if TYPE_CHECKING:
    from ._bake import bake, load_baked, save_baked
    from ._display.explore import explore
    from ._display.export import contact_sheet, save_gif
    from ._files import load
    from ._inspect.classification import Classification
    from ._inspect.comparison import PerPixelComparison
    from ._inspect.debugger import FrameDebugger
    from ._scene.custom_material import CustomMaterial
    from ._scene.shader_material import ShaderMaterial
    from ._shader.description import ShaderError
    from ._shader.numpy import (
        components,
        cross,
        dot,
        length,
        mix,
        normalize,
        ramp,
        reflect,
        sample,
        saturate,
        smoothstep,
        vector,
    )
    from ._sweep import SweepError, sweep

__all__ = [
    "LIGHT_DTYPE",
    "TERMS",
    "Batch",
    "Camera",
    "Classification",
    "CustomMaterial",
    "Environment",
    "Fog",
    "Frame",
    "FrameDebugger",
    "Gradient",
    "LightProbes",
    "Lines",
    "Material",
    "Mesh",
    "Object",
    "PerPixelComparison",
    "PhongMaterial",
    "Points",
    "ProceduralSky",
    "ReflectionProbe",
    "Scene",
    "ShaderError",
    "ShaderMaterial",
    "StandardMaterial",
    "SweepError",
    "Texture",
    "UnlitMaterial",
    "__version__",
    "bake",
    "components",
    "contact_sheet",
    "cross",
    "directional_light",
    "dot",
    "explore",
    "info",
    "instances",
    "length",
    "load",
    "load_baked",
    "mix",
    "normalize",
    "point_light",
    "ramp",
    "reflect",
    "render",
    "render_batch",
    "sample",
    "saturate",
    "save_baked",
    "save_gif",
    "sh",
    "shapes",
    "smoothstep",
    "spot_light",
    "sweep",
    "transform",
    "vector",
]

_LAZY = {
    name: module
    for module, names in {
        "._bake": "bake load_baked save_baked",
        "._display.explore": "explore",
        "._display.export": "contact_sheet save_gif",
        "._files": "load",
        "._inspect.classification": "Classification",
        "._inspect.comparison": "PerPixelComparison",
        "._inspect.debugger": "FrameDebugger",
        "._scene.custom_material": "CustomMaterial",
        "._scene.shader_material": "ShaderMaterial",
        "._shader.description": "ShaderError",
        "._shader.numpy": (
            "components cross dot length mix normalize ramp reflect sample saturate smoothstep "
            "vector"
        ),
        "._sweep": "SweepError sweep",
    }.items()
    for name in names.split()
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import the larger features on first use."""
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, getattr(import_module(_LAZY[name], __name__), name))
