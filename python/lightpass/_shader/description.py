"""A shader as a front end hands it over: properties, passes and render state, in Unity's terms."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .nodes import ZERO, Node

# The members of Unity's enums, in the order of their numbers, which materials store.
BLEND_FACTORS = (
    *("Zero", "One", "DstColor", "SrcColor", "OneMinusDstColor", "SrcAlpha"),
    *("OneMinusSrcColor", "DstAlpha", "OneMinusDstAlpha", "SrcAlphaSaturate", "OneMinusSrcAlpha"),
)
BLEND_OPERATIONS = ("Add", "Sub", "RevSub", "Min", "Max")
COMPARISONS = ("Off", "Never", "Less", "Equal", "LEqual", "Greater", "NotEqual", "GEqual", "Always")
CULL_MODES = ("Off", "Front", "Back")
STENCIL_OPERATIONS = (
    *("Keep", "Zero", "Replace", "IncrSat", "DecrSat", "Invert", "IncrWrap", "DecrWrap"),
)
COLOR_MASK_BITS = {"R": 8, "G": 4, "B": 2, "A": 1}
QUEUES = {
    "Background": 1000,
    "Geometry": 2000,
    "AlphaTest": 2450,
    "Transparent": 3000,
    "Overlay": 4000,
}

# A number, or the name of the property that holds it, as in `Cull [_Cull]`.
type Setting = float | str
type LightMode = Literal["Always", "ForwardBase", "ForwardAdd", "ShadowCaster", "Grab"]


class ShaderError(ValueError):
    """A shader cannot be compiled, or needs a feature that lightpass lacks."""

    __module__ = "lightpass"


class Property(NamedTuple):
    """`default` is a float, four floats, or the name of a plain texture, such as "white"."""

    name: str
    kind: Literal["float", "color", "vector", "texture", "cube"]
    default: float | tuple[float, ...] | str
    label: str = ""
    attributes: tuple[str, ...] = ()  # without brackets: "HDR", "Gamma", "Normal", "Toggle(X)"
    range: tuple[float, float] | None = None

    @property
    def is_normal_map(self) -> bool:
        return self.default == "bump" or "Normal" in self.attributes


class StencilFace(NamedTuple):
    comparison: Setting = COMPARISONS.index("Always")
    on_pass: Setting = 0
    on_fail: Setting = 0
    on_depth_fail: Setting = 0


class State(NamedTuple):
    """A pass's fixed-function state. The defaults are Unity's."""

    cull: Setting = CULL_MODES.index("Back")
    depth_test: Setting = COMPARISONS.index("LEqual")
    depth_write: Setting = 1
    offset_factor: Setting = 0
    offset_units: Setting = 0
    color_mask: Setting = 15
    source_color: Setting = 1
    destination_color: Setting = 0
    color_operation: Setting = 0
    source_alpha: Setting = 1
    destination_alpha: Setting = 0
    alpha_operation: Setting = 0
    stencil_reference: Setting = 0
    stencil_read_mask: Setting = 255
    stencil_write_mask: Setting = 255
    stencil_front: StencilFace = StencilFace()
    stencil_back: StencilFace = StencilFace()


class Variant(NamedTuple):
    """A pass's two programs, as one graph."""

    position: Sequence[Node]  # in clip space, at a vertex
    color: Sequence[Node]  # RGBA, at a fragment
    discard: Node = ZERO


@dataclass(frozen=True, eq=False)
class Pass:
    """One pass of a shader.

    `compile` takes the keywords that are on, and may raise `ShaderError`. It is asked once for each
    set, and only about those in `keywords`. A "Grab" pass has none, and `name` is its texture's.
    """

    light_mode: LightMode
    compile: Callable[[frozenset[str]], Variant] | None = field(repr=False)
    keywords: frozenset[str] = field(default=frozenset(), repr=False)
    state: State = field(default=State(), repr=False)
    name: str = ""
    only_directional: bool = field(default=False, repr=False)


@dataclass(frozen=True, eq=False)
class Shader:
    """The subshader that is drawn, with the shadow caster of its fallback if it has none.

    `words` holds every name in its programs, so that a mistyped parameter can be told from a
    uniform that is no property.
    """

    name: str
    properties: Sequence[Property]
    passes: Sequence[Pass]
    queue: int = QUEUES["Geometry"]
    tags: Mapping[str, str] = field(default_factory=dict)
    words: frozenset[str] = frozenset()
