"""ShaderLab's commands that set the render state: Blend, Cull, Stencil and their kin."""

from collections.abc import Callable
from typing import Any

from ..description import (
    BLEND_FACTORS,
    BLEND_OPERATIONS,
    COLOR_MASK_BITS,
    COMPARISONS,
    CULL_MODES,
    STENCIL_OPERATIONS,
    Setting,
    State,
)
from .items import Cursor, shown

_STENCIL_NUMBERS = {
    "ref": "stencil_reference",
    "readmask": "stencil_read_mask",
    "writemask": "stencil_write_mask",
}
_STENCIL_FACE = {
    "comp": "comparison",
    "pass": "on_pass",
    "fail": "on_fail",
    "zfail": "on_depth_fail",
}


def switch(cursor: Cursor) -> Setting:
    if item := cursor.accept("true", "false"):
        return int(item.key == "true")
    return cursor.setting(("Off", "On"))


def _depth_test(cursor: Cursor, state: State) -> State:
    if item := cursor.accept("on", "true", "false"):
        return state._replace(depth_test=0 if item.key == "false" else State().depth_test)
    return state._replace(depth_test=cursor.setting(COMPARISONS))


def _is_for_another_target(cursor: Cursor) -> bool:
    return cursor.sees("NUMBER") and cursor.number() != 0


def _blend(cursor: Cursor, state: State) -> State:
    is_ignored = _is_for_another_target(cursor)
    color: tuple[Setting, Setting] = (1, 0)
    if not cursor.accept("off"):
        color = cursor.setting(BLEND_FACTORS), cursor.setting(BLEND_FACTORS)
    alpha = color
    if cursor.accept(","):
        alpha = cursor.setting(BLEND_FACTORS), cursor.setting(BLEND_FACTORS)
    return state if is_ignored else blending(state, color, alpha)


def blending(state: State, color: tuple[Setting, Setting], alpha: tuple[Setting, Setting]) -> State:
    return state._replace(
        source_color=color[0],
        destination_color=color[1],
        source_alpha=alpha[0],
        destination_alpha=alpha[1],
    )


def _blend_operation(cursor: Cursor, state: State) -> State:
    is_ignored = _is_for_another_target(cursor)
    color = cursor.setting(BLEND_OPERATIONS)
    alpha = cursor.setting(BLEND_OPERATIONS) if cursor.accept(",") else color
    return state if is_ignored else state._replace(color_operation=color, alpha_operation=alpha)


def _color_mask(cursor: Cursor, state: State) -> State:
    mask: Setting
    if item := cursor.accept("WORD"):
        letters = set() if item.key == "off" else set(item.text.upper())
        if not letters <= COLOR_MASK_BITS.keys():
            raise item.place.error("a ColorMask is 0, or some of the letters RGBA")
        mask = sum(COLOR_MASK_BITS[letter] for letter in letters)
    else:
        mask = cursor.setting()
    return state if _is_for_another_target(cursor) else state._replace(color_mask=mask)


def _offset(cursor: Cursor, state: State) -> State:
    factor = cursor.setting()
    cursor.take(",")
    return state._replace(offset_factor=factor, offset_units=cursor.setting())


def _stencil(cursor: Cursor, state: State) -> State:
    block = cursor.take("BLOCK").open()
    for item in block:
        changes: dict[str, Any] = {}
        sides = [side for side in ("front", "back") if item.key.endswith(side)]
        command = item.key.removesuffix("".join(sides))
        if item.key in _STENCIL_NUMBERS:
            changes[_STENCIL_NUMBERS[item.key]] = block.setting()
        elif command in _STENCIL_FACE:
            value = block.setting(COMPARISONS if command == "comp" else STENCIL_OPERATIONS)
            for side in sides or ("front", "back"):
                face = getattr(state, f"stencil_{side}")
                changes[f"stencil_{side}"] = face._replace(**{_STENCIL_FACE[command]: value})
        else:
            raise item.place.error(f"a Stencil has no command '{shown(item)}'")
        state = state._replace(**changes)
    return state


def _only_as(usual: int, feature: str) -> Callable[[Cursor, State], State]:
    def read(cursor: Cursor, state: State) -> State:
        if switch(cursor) != usual:
            raise cursor.place.lacking(feature)
        return state

    return read


COMMANDS: dict[str, Callable[[Cursor, State], State]] = {
    "cull": lambda cursor, state: state._replace(cull=cursor.setting(CULL_MODES)),
    "ztest": _depth_test,
    "zwrite": lambda cursor, state: state._replace(depth_write=switch(cursor)),
    "blend": _blend,
    "blendop": _blend_operation,
    "colormask": _color_mask,
    "offset": _offset,
    "stencil": _stencil,
    "conservative": _only_as(0, "conservative rasterisation"),
    "zclip": _only_as(1, "ZClip Off"),
}
