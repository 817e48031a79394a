"""Decides from a shader's state how the core must draw it, and describes its passes to the core."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from . import core
from .description import (
    BLEND_FACTORS,
    BLEND_OPERATIONS,
    COMPARISONS,
    CULL_MODES,
    STENCIL_OPERATIONS,
    Setting,
    ShaderError,
    State,
    StencilFace,
)

LAST_OPAQUE_QUEUE = 2500
_ZERO, _ONE, _SOURCE_ALPHA, _ONE_MINUS_SOURCE_ALPHA = (
    BLEND_FACTORS.index(name) for name in ("Zero", "One", "SrcAlpha", "OneMinusSrcAlpha")
)
_LESS, _EQUAL, _LESS_OR_EQUAL = (COMPARISONS.index(name) for name in ("Less", "Equal", "LEqual"))
_RGB = 14

# How many values each setting has. Any other is a byte, or an offset.
_COUNTS = {
    "cull": len(CULL_MODES),
    "color_mask": 16,
    **dict.fromkeys(("depth_test", "comparison"), len(COMPARISONS)),
    **dict.fromkeys(("color_operation", "alpha_operation"), len(BLEND_OPERATIONS)),
    **dict.fromkeys(("on_pass", "on_fail", "on_depth_fail"), len(STENCIL_OPERATIONS)),
    **dict.fromkeys(
        ("source_color", "destination_color", "source_alpha", "destination_alpha"),
        len(BLEND_FACTORS),
    ),
}


def resolved(state: State, number_of: Callable[[str], float]) -> State:
    """Return a state with the values of the properties that it names."""

    def resolve(field: str, setting: Setting | StencilFace) -> Any:
        if isinstance(setting, StencilFace):
            return StencilFace(*map(resolve, setting._fields, setting, strict=True))
        value = number_of(setting) if isinstance(setting, str) else setting
        if field.startswith("offset"):
            return min(max(value, -1e9), 1e9)
        if not 0 <= value < (count := _COUNTS.get(field, 256)):
            name = field.replace("_", " ")
            raise ShaderError(f"{setting} sets the {name}, so it must be from 0 to {count - 1}")
        return int(value)

    return State(*map(resolve, state._fields, state, strict=True))


def fades(state: State) -> bool:
    """Say whether a pass's alpha is its opacity."""
    return state.source_color == _SOURCE_ALPHA or state.destination_color == _ONE_MINUS_SOURCE_ALPHA


def _is_plain(state: State, destination: int) -> bool:
    """Say whether a pass only replaces, or only adds to, the colour where its depth passes."""
    blend = state.source_color, state.destination_color, state.color_operation
    stencils = (state.stencil_front, state.stencil_back)
    return (
        blend == (_ONE, destination, 0)
        and int(state.color_mask) & _RGB == _RGB
        and state.offset_factor == state.offset_units == 0
        and all(face[1:] == (0, 0, 0) and int(face.comparison) % 8 == 0 for face in stencils)
    )


class Draw(NamedTuple):
    """A pass, with its resolved state and the handles of its programs."""

    kind: str
    state: State
    position: object = None
    alpha: object = None
    screen: int = 0
    variants: tuple[tuple[int, object], ...] = ()


def needs_order(draws: Sequence[Draw], queue: int) -> bool:
    """Say whether shading only the nearest fragment, once, could give another picture."""
    seen = [draw for draw in draws if draw.kind != "ShadowCaster"]
    if not seen or seen[0].kind != "ForwardBase" or queue > LAST_OPAQUE_QUEUE:
        return True
    base = seen[0].state
    is_opaque = base.depth_write and base.depth_test in (_LESS, _LESS_OR_EQUAL)
    return not (is_opaque and _is_plain(base, _ZERO)) or not all(
        draw.kind == "ForwardAdd"
        and _is_plain(draw.state, _ONE)
        and draw.state.cull == base.cull
        and draw.state.depth_test in (_EQUAL, _LESS_OR_EQUAL)
        for draw in seen[1:]
    )


def packed(draws: Sequence[Draw]) -> tuple[Any, ...]:
    """Describe passes as `read_pass` in csrc/binding/shader.c expects."""
    has_depth = any(draw.kind == "ForwardBase" and draw.state.depth_write for draw in draws)
    return tuple(
        (
            core.PASS_KINDS.index(draw.kind),
            (*draw.state[:6], draw.state[6:9], draw.state[9:12], *draw.state[12:]),
            draw.position,
            draw.alpha,
            draw.screen,
            _is_plain(draw.state, _ONE) and (has_depth or not draw.state.depth_write),
            draw.variants,
        )
        for draw in draws
    )
