"""Texture look-ups: Cg's `tex2D` and its kin, and the methods of `Texture2D` and `TextureCube`."""

import re
from collections.abc import Sequence

from ... import ir
from ...ir import Node
from ..source import lacking
from .types import Opaque, vector
from .values import Misuse, Value, convert, floats, usable

FUNCTION = re.compile(r"tex(1D|2D|3D|CUBE)(|lod|bias|proj|grad)")
_INLINE_STATE = re.compile(r"(?=.*(point|linear))(?=.*(clamp|repeat|mirror))", re.IGNORECASE)
_METHODS = {"Sample": 0, "SampleLevel": 1, "SampleBias": 1, "SampleGrad": 2}  # further arguments


def _row(value: Value, size: int) -> Sequence[Node]:
    return convert(value, vector("float", size)).scalars


def _texture(value: Value) -> tuple[str, int]:
    """Return a texture's name and its number of coordinates."""
    kind = usable(value.type)
    if not isinstance(kind, Opaque) or kind.kind == "state":
        raise Misuse(f"a texture is needed here, not a {kind}")
    return value.scalars[0].detail, 3 if kind.kind == "CUBE" else 2


def function(name: str, arguments: Sequence[Value]) -> Value:
    match = FUNCTION.fullmatch(name)
    assert match
    shape, how = match.groups()
    if shape == "3D":
        raise Misuse(lacking(f"3D textures ({name})"))
    if len(arguments) not in {"": (2, 4), "grad": (4,)}.get(how, (2,)):
        raise Misuse(f"{name} does not take {len(arguments)} arguments")
    texture, size = _texture(arguments[0])
    if (size == 3) != (shape == "CUBE"):
        raise Misuse(f"{name} cannot read a {arguments[0].type}")
    if how in ("", "grad"):
        rows = [_row(value, size) for value in arguments[1:]]
        gradients = (rows[1], rows[2]) if rows[1:] else None
        return floats(ir.sample(texture, rows[0], gradients=gradients))
    is_short = how == "proj" and arguments[1].type.size == 3  # as Cg allows
    *place, last = _row(arguments[1], 3 if is_short else 4)
    if how == "proj":
        return floats(ir.sample(texture, [ir.apply("divide", x, last) for x in place[:size]]))
    if how == "lod":
        return floats(ir.sample(texture, place[:size], level=last))
    return floats(ir.sample(texture, place[:size], bias=last))


def method(owner: Value, name: str, arguments: Sequence[Value]) -> Value:
    texture, size = _texture(owner)
    if name not in _METHODS:
        raise Misuse(lacking(f"the method {name} of a texture"))
    if len(arguments) != 2 + _METHODS[name]:
        raise Misuse(lacking(f"{name} with {len(arguments)} arguments"))
    state, coordinates, *more = arguments
    if not (isinstance(state.type, Opaque) and state.type.kind == "state"):
        raise Misuse(f"{name} needs a SamplerState, not a {state.type}")
    if _INLINE_STATE.match(state.scalars[0].detail):
        raise Misuse(lacking(f"inline sampler states ({state.scalars[0].detail})"))
    place = _row(coordinates, size)
    if name == "SampleLevel":
        return floats(ir.sample(texture, place, level=_row(more[0], 1)[0]))
    if name == "SampleBias":
        return floats(ir.sample(texture, place, bias=_row(more[0], 1)[0]))
    gradients = (_row(more[0], size), _row(more[1], size)) if more else None
    return floats(ir.sample(texture, place, gradients=gradients))
