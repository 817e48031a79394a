"""Unity's forward rendering path on the CPU: NumPy in, NumPy out."""

from importlib import import_module
from typing import TYPE_CHECKING

from . import sh, shapes
from ._camera import Camera
from ._classification import Classification
from ._comparison import PerPixelComparison
from ._debugger import FrameDebugger
from ._environment import Environment, Gradient
from ._explore import explore
from ._fog import Fog
from ._frame import Frame
from ._info import __version__, info
from ._lights import LIGHT_DTYPE, directional_light, point_light, spot_light
from ._materials import Material, PhongMaterial, StandardMaterial, UnlitMaterial
from ._mesh import Mesh
from ._object import Object
from ._outputs import TERMS
from ._probes import LightProbes, ReflectionProbe
from ._render import render, render_batch
from ._scene import Scene
from ._texture import Texture
from ._transform import transform

if TYPE_CHECKING:
    from ._bake import bake, load_baked, save_baked
    from ._custom import (
        CustomMaterial,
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
    from ._loading import load
    from ._sweep import SweepError, contact_sheet, save_gif, sweep

__all__ = [
    "LIGHT_DTYPE",
    "TERMS",
    "Camera",
    "Classification",
    "CustomMaterial",
    "Environment",
    "Fog",
    "Frame",
    "FrameDebugger",
    "Gradient",
    "LightProbes",
    "Material",
    "Mesh",
    "Object",
    "PerPixelComparison",
    "PhongMaterial",
    "ReflectionProbe",
    "Scene",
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


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import the larger features on first use."""
        for package in ("_loading", "_sweep", "_custom", "_bake") if name in __all__ else ():
            if name in (module := import_module(f".{package}", __name__)).__all__:
                return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
