"""Typed values made of IR nodes, and HLSL's conversions between them."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ... import ir
from ...ir import Node
from ..source import lacking
from .types import BASES, Array, Numeric, Opaque, Record, Type, bases_of, vector

INTEGER_ZERO = ir.integer(0)


class Misuse(Exception):
    """A mistake whose place is not known yet. It becomes a ShaderError on its way up."""


class Value(NamedTuple):
    type: Type
    scalars: tuple[Node, ...]

    @property
    def numeric(self) -> Numeric:
        if not isinstance(self.type, Numeric):
            raise Misuse(f"a number is needed here, not a {self.type}")
        return self.type


def floats(scalars: Iterable[Node]) -> Value:
    row = tuple(scalars)
    return Value(vector("float", len(row)), row)


def texture(name: str) -> Node:
    """Return the one scalar of a sampler. Look-ups take its name, so it never reaches the IR."""
    return Node("texture", detail=name)


def zero(kind: Type) -> Value:
    zeros = {"int": INTEGER_ZERO, "uint": INTEGER_ZERO, "": texture("")}
    return Value(kind, tuple(zeros.get(base, ir.ZERO) for base in bases_of(kind)))


def logical_not(truth: Node) -> Node:
    return ir.apply("equal", truth, ir.ZERO)


def logical_and(a: Node, b: Node) -> Node:
    return ir.apply("multiply", a, b)


def logical_or(a: Node, b: Node) -> Node:
    if (known := ir.value_of(a)) is not None:
        return a if known else b
    return logical_or(b, a) if ir.value_of(b) is not None else ir.apply("fmax", a, b)


def select(condition: Node, chosen: Node, otherwise: Node) -> Node:
    if chosen is otherwise:
        return chosen
    if chosen.operation == "texture" and ir.value_of(condition) is None:
        if chosen.detail and otherwise.detail and chosen.detail != otherwise.detail:
            raise Misuse("a sampler cannot be chosen while the shader runs")
        return chosen if chosen.detail else otherwise
    return ir.select(condition, chosen, otherwise)


def rebase(scalar: Node, old: str, new: str) -> Node:
    if old == new or (old, new) in (("bool", "float"), ("int", "uint"), ("uint", "int")):
        return scalar
    if not (old and new):
        raise Misuse("a sampler and a number cannot stand for each other")
    if new == "bool":
        if old == "float":
            return logical_not(logical_not(scalar))
        return logical_not(ir.apply("int_equal", scalar, INTEGER_ZERO))
    return ir.apply(f"from_{old}" if new == "float" else f"to_{new}", scalar)


def _kept(old: tuple[int, ...], new: Numeric) -> Sequence[int] | None:
    """Return which scalars of one shape make another: all, one repeated, or the first few."""
    size = Numeric("", old).size
    if size == 1:
        return [0] * new.size
    if len(old) == len(new.shape) == 2:
        rows, columns = new.shape
        fits = rows <= old[0] and columns <= old[1]
        return [r * old[1] + c for r in range(rows) for c in range(columns)] if fits else None
    is_cut = new.size == 1 or (len(old) == len(new.shape) and new.size < size)
    return range(new.size) if is_cut or new.size == size else None


def convert(value: Value, kind: Type) -> Value:
    """Convert as an assignment does."""
    old = value.type
    if old == kind:
        return value
    if isinstance(old, Numeric) and isinstance(kind, Numeric):
        if (kept := _kept(old.shape, kind)) is not None:
            scalars = {k: rebase(value.scalars[k], old.base, kind.base) for k in set(kept)}
            return Value(kind, tuple(scalars[k] for k in kept))
    elif conversion_cost(old, kind) is not None:
        return cast(value, kind)
    raise Misuse(f"a {old} cannot be converted to a {kind}")


def cast(value: Value, kind: Type) -> Value:
    """Convert as `(kind) value` does, which also fills and flattens structs and arrays."""
    if isinstance(value.type, Numeric) and isinstance(kind, Numeric):
        return convert(value, kind)
    if len(value.scalars) == 1 and isinstance(value.type, Numeric):
        if ir.value_of(value.scalars[0]) == 0:
            return zero(kind)
        return assemble(kind, [value] * kind.size)
    if len(value.scalars) < kind.size:
        raise Misuse(f"a {value.type} cannot be converted to a {kind}")
    bases = bases_of(value.type), bases_of(kind)  # a smaller type takes the first scalars
    return Value(kind, tuple(map(rebase, value.scalars, *bases, strict=False)))


def assemble(kind: Type, parts: Sequence[Value]) -> Value:
    """Fill a type with the scalars of some values, as constructors and braces do."""
    scalars = [scalar for part in parts for scalar in part.scalars]
    if len(scalars) != kind.size:
        raise Misuse(f"a {kind} needs {kind.size} numbers, but here are {len(scalars)}")
    bases = [base for part in parts for base in bases_of(part.type)]
    return Value(kind, tuple(map(rebase, scalars, bases, bases_of(kind), strict=True)))


def conversion_cost(old: Type, new: Type) -> int | None:
    """Rank an argument for overloading: its own type, another base, repeated, then cut short."""
    if old == new:
        return 0
    if isinstance(old, Numeric) and isinstance(new, Numeric):
        if _kept(old.shape, new) is None:
            return None
        step = BASES.index(new.base) - BASES.index(old.base)
        reshaping = (
            0 if old.size == new.size else 10 if old.size == 1 else 100 + old.size - new.size
        )
        return (2 if step > 0 else 3 if step else 0) + reshaping + (old.shape != new.shape)
    if isinstance(old, Opaque) and isinstance(new, Opaque):
        return 0 if old.kind == new.kind else None
    if isinstance(old, Array) and isinstance(new, Array):
        return conversion_cost(old.element, new.element) if old.size == new.size else None
    if isinstance(old, Record) and isinstance(new, Record):  # a shader's copy of a built-in struct
        return 1 if old.name == new.name and old.size == new.size else None
    return None


def common_type(values: Sequence[Value], at_least: str = "bool") -> Numeric:
    """Return the type in which an operation works: the widest base and the smallest shape."""
    kinds = [value.numeric for value in values]
    base = max([at_least, *(kind.base for kind in kinds)], key=BASES.index)
    shapes = [kind.shape for kind in kinds if kind.size > 1]
    if len({len(shape) for shape in shapes}) > 1:
        return Numeric(base, min(shapes, key=len))
    return Numeric(base, tuple(min(sides) for sides in zip(*shapes, strict=True)))


def each(operation: Callable[..., Node], kind: Numeric, *values: Value, gives: str = "") -> Value:
    """Convert values to one type and apply an operation to each component."""
    rows = [convert(value, kind).scalars for value in values]
    result = Numeric(gives, kind.shape) if gives else kind
    return Value(result, tuple(map(operation, *rows, strict=True)))


def usable(kind: Type) -> Type:
    if isinstance(kind, Opaque) and kind.kind not in ("2D", "CUBE", "state"):
        raise Misuse(lacking(f"{kind.kind} ({kind})"))
    return kind
