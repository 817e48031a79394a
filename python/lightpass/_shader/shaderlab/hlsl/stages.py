"""Joins a vertex function and a fragment function, by their semantics, into one graph."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ... import ir
from ...description import Variant
from ...ir import Node
from ..source import lacking
from . import syntax
from .calls import DISCARDED, is_output
from .flow import Path
from .names import located
from .statements import Lowering
from .types import Numeric, Record, Type, bases_of, vector
from .values import Misuse, Value, convert, floats, rebase, usable, zero

_ATTRIBUTES = {
    "POSITION0": ("position", 3),
    "NORMAL0": ("normal", 3),
    "TANGENT0": ("tangent", 4),
    "COLOR0": ("color", 4),
    "TEXCOORD0": ("uv", 2),
    **{f"TEXCOORD{k}": ("uv2", 2) for k in range(1, 8)},
}
_SYNONYMS = {"SV_POSITION": "POSITION", "SV_TARGET": "COLOR", "SV_DEPTH": "DEPTH", "FACE": "VFACE"}
_PADDING = (ir.ZERO, ir.ZERO, ir.ZERO, ir.ONE)


class Port(NamedTuple):
    """One input or output of a stage. Without a semantic, a struct's member goes by its name."""

    semantic: str
    type: Type
    qualifiers: frozenset[str]


class Stage(NamedTuple):
    lowering: Lowering
    function: syntax.Function


def link(first: Stage, second: Stage) -> Variant:
    vertex, (lowering, fragment) = first.function, second
    varyings = _run_stage(*first, _vertex_input)
    if "POSITION0" not in varyings:
        raise vertex.place.error(f"{vertex.result.name} gives no SV_POSITION")
    position = _padded(varyings["POSITION0"][1])
    lowering.in_fragment = True
    results = _run_stage(lowering, fragment, lambda p: _fragment_input(p, varyings, position))
    for semantic in results.keys() - {"COLOR0"}:
        if semantic.startswith(("DEPTH", "SV_")):
            raise fragment.place.lacking(f"a fragment's own depth or coverage ({semantic[:-1]})")
    color = results.get("COLOR0") or results.get("")
    return Variant(position, _padded(color[1]) if color else _PADDING, lowering.path[DISCARDED][0])


def _run_stage(
    lowering: Lowering, function: syntax.Function, read: Callable[[Port], Value]
) -> dict[str, tuple[Port, Value]]:
    lowering.path = Path(ir.ONE, {})
    try:
        kinds = lowering.types_of(function)[1]
        arguments = [
            zero(kind)
            if parameter.qualifiers & {"out", "in"} == {"out"}
            else Value(kind, tuple(x for p in _ports(parameter, kind) for x in read(p).scalars))
            for parameter, kind in zip(function.parameters, kinds, strict=True)
        ]
        result, finals = lowering.inline(function, arguments)
        outputs = [(p, v) for p, v in zip(function.parameters, finals, strict=True) if is_output(p)]
        return {
            port.semantic: (port, part)
            for variable, value in [(function.result._replace(name=""), result), *outputs]
            for port, part in _split(variable, value)
        }
    except Misuse as misuse:
        raise located(misuse, function) from None


def _ports(variable: syntax.Variable, kind: Type) -> Iterator[Port]:
    name = "" if isinstance(kind, Record) else variable.name
    return _members(name, variable.semantic, kind, variable.qualifiers)


def _members(
    name: str, semantic: str | None, kind: Type, qualifiers: frozenset[str]
) -> Iterator[Port]:
    if isinstance(kind, Record):
        for member, field in kind.fields.items():
            yield from _members(f"{name}.{member}", field.semantic, field.type, field.qualifiers)
        return
    if semantic and (match := re.fullmatch(r"(.*?)(\d{0,4})", semantic)):
        name = _SYNONYMS.get(match[1], match[1]) + str(int(match[2] or 0))
    yield Port(name, usable(kind), qualifiers)


def _split(variable: syntax.Variable, value: Value) -> Iterator[tuple[Port, Value]]:
    start = 0
    for port in _ports(variable, value.type):
        yield port, Value(port.type, value.scalars[start : start + port.type.size])
        start += port.type.size


def _padded(value: Value) -> Sequence[Node]:
    if not isinstance(value.type, Numeric) or len(value.type.shape) > 1:
        raise Misuse(f"a position or a colour cannot be a {value.type}")
    scalars = convert(value, vector("float", value.type.size)).scalars
    return (*scalars, *_PADDING[len(scalars) :])


def _fitted(scalars: Sequence[Node], kind: Type) -> Value:
    return convert(floats([*scalars, *_PADDING[len(scalars) :]]), kind)


def _vertex_input(port: Port) -> Value:
    if port.semantic == "SV_INSTANCEID0":
        return zero(port.type)
    if port.semantic not in _ATTRIBUTES:
        if not port.semantic[-1:].isdigit() or not port.semantic.isupper():
            raise Misuse(f"the input '{port.semantic.lstrip('.')}' needs a semantic")
        raise Misuse(lacking(f"the vertex input {port.semantic.removesuffix('0')}"))
    name, size = _ATTRIBUTES[port.semantic]
    return _fitted([ir.attribute(name, k) for k in range(size)], port.type)


def _fragment_input(
    port: Port, varyings: dict[str, tuple[Port, Value]], position: Sequence[Node]
) -> Value:
    if port.semantic in ("POSITION0", "VPOS0", "WPOS0"):
        z, w = (ir.interpolate(x) for x in position[2:])
        half = ir.constant(0.5)
        depth = ir.apply("add", ir.apply("multiply", ir.apply("divide", z, w), half), half)
        return _fitted([ir.fragment("pixel", 0), ir.fragment("pixel", 1), depth, w], port.type)
    if port.semantic == "VFACE0":
        return convert(floats([ir.fragment("facing")]), port.type)
    if port.semantic == "SV_ISFRONTFACE0":
        return convert(floats([ir.apply("less", ir.ZERO, ir.fragment("facing"))]), port.type)
    if port.semantic not in varyings:
        if port.semantic.startswith("SV_") and port.semantic != "SV_INSTANCEID0":
            raise Misuse(lacking(f"the fragment input {port.semantic.removesuffix('0')}"))
        return zero(port.type)
    source, value = varyings[port.semantic]
    qualifiers = port.qualifiers | source.qualifiers
    scalars = [
        rebase(_varying(x, old, qualifiers, position[3]), old, new)
        for x, old, new in zip(
            value.scalars, bases_of(value.type), bases_of(port.type), strict=False
        )
    ]
    return Value(port.type, (*scalars, *zero(port.type).scalars[len(scalars) :]))


def _varying(scalar: Node, base: str, qualifiers: frozenset[str], w: Node) -> Node:
    if not base:
        raise Misuse("a sampler cannot pass from vertices to fragments")
    if base != "float" or "nointerpolation" in qualifiers:
        return ir.interpolate(scalar, flat=True)
    if "noperspective" in qualifiers:
        scaled = ir.interpolate(ir.apply("multiply", scalar, w))
        return ir.apply("divide", scaled, ir.interpolate(w))
    return ir.interpolate(scalar)
