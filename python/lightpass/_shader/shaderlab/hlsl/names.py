"""The first layer of lowering: scopes, types, variables, and the limits on the work."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ... import ir
from ..source import lacking
from . import library, syntax
from .flow import Path, Slot
from .types import BOOL, INT, Array, Field, Record, Type, bases_of, built_in_type
from .values import Misuse, Value, assemble, convert, rebase, texture, usable, zero

MAX_NESTING = 160  # of statements, expressions and calls together
MAX_STEPS = 250_000  # numbers worked out for one variant, with calls inlined and loops unrolled
MAX_TYPE_SIZE = 16_384
MAX_TYPE_DEPTH = 16

type Meaning = Slot | Type

# Unity sets these, and reading zeros in their place would draw a wrong picture.
_ABSENT = {
    **dict.fromkeys(
        ("unity_LightPosition", "unity_LightAtten", "unity_SpotDirection"),
        "the lights of the vertex-lit path",
    ),
    **dict.fromkeys(("unity_WorldToShadow", "unity_World2Shadow"), "reading shadow maps by hand"),
    "_CameraDepthNormalsTexture": "the camera's texture of depth and normals",
    "_DitherMaskLOD": "dithered shadows",
}


@dataclass
class Frame:
    """One call of a function. Built-in code cannot see the shader's own names."""

    function: syntax.Function | None
    is_built_in: bool
    result: Slot = field(default_factory=lambda: Slot(BOOL))
    scopes: list[dict[str, Meaning]] = field(default_factory=list)
    # The paths that have left by each jump that may stand here.
    exits: dict[str, list[Path]] = field(default_factory=dict)


class Names:
    """Globals are worked out when they are first named, so what is not used costs nothing."""

    def __init__(self, declarations: Sequence[syntax.Statement], macros: Mapping[str, str]) -> None:
        self.macros = macros
        self.path = Path(ir.ONE, {})
        self.frames = [Frame(None, is_built_in=False)]
        self.steps = self.depth = 0
        self._declared: dict[str, list[syntax.Statement]] = {}
        self._globals: dict[tuple[str, bool], Slot | Type | None] = {}
        for declaration in declarations:
            self._declared.setdefault(name_of(declaration), []).append(declaration)

    def evaluate(self, expression: syntax.Expression) -> Value:
        raise NotImplementedError

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise Misuse(f"with its calls inlined, the shader is past {MAX_STEPS:,} operations")

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Misuse(f"the code nests deeper than the limit of {MAX_NESTING}")

    def functions(self, name: str, only_built_in: bool = False) -> list[syntax.Function]:
        own = [] if only_built_in else self._declared.get(name, [])
        found = [
            *own,
            *([] if library.is_hidden(name, self.macros) else library.declarations(name)),
        ]
        return [each for each in found if isinstance(each, syntax.Function) and each.body]

    def find(self, name: str) -> Meaning | None:
        for scope in reversed(self.frame.scopes):
            if name in scope:
                return scope[name]
        if name in _ABSENT:
            raise Misuse(lacking(f"{_ABSENT[name]} ({name})"))
        key = name, self.frame.is_built_in or name not in self._declared
        if key[1] and library.is_hidden(name, self.macros):
            return None
        if key not in self._globals:
            self._globals[key] = None  # so that it cannot be made of itself
            try:
                self._globals[key] = self._global(*key)
            except Misuse:
                del self._globals[key]
                raise
        return self._globals[key]

    def variable(self, name: str) -> Slot:
        if not isinstance(slot := self.find(name), Slot):
            raise self.undeclared(name)
        return slot

    def undeclared(self, name: str, others: Iterable[str] = ()) -> Misuse:
        known = [*others, *self._declared, *(n for scope in self.frame.scopes for n in scope)]
        close = difflib.get_close_matches(name[:64], set(known[:2000]) - {name}, 1, 0.85)
        return Misuse(f"'{name}' is not declared" + "".join(f"; is it '{n}'?" for n in close))

    def named_type(self, name: str) -> Type | None:
        found = built_in_type(name) or self.find(name)
        return found if isinstance(found, Type) else None

    def type_of(self, variable: syntax.Variable, size: int = 0) -> Type:
        """`size` is that of the initial value, which an empty dimension follows."""
        kind = self.named_type(variable.type)
        if kind is None:
            raise Misuse(f"there is no type '{variable.type}'")
        for dimension in reversed(variable.dimensions):
            length: float | None = size // max(kind.size, 1)
            if dimension is not None:
                length = ir.value_of(convert(self.evaluate(dimension), INT).scalars[0])
            if length is None or length < 1:
                raise Misuse(f"the length of '{variable.name}' must be a constant above 0")
            kind = _limited(Array(kind, int(length)))
        return kind

    def record(self, struct: syntax.Struct) -> Type:
        fields, offset = {}, 0
        for member in struct.members:
            if member.name in fields:
                raise member.place.error(f"{struct.name} already has a member '{member.name}'")
            kind = self.type_of(member)
            fields[member.name] = Field(kind, offset, member.semantic, member.qualifiers)
            offset += kind.size
        return _limited(Record(struct.name, fields))

    def initial_value(self, variable: syntax.Variable) -> Value:
        if variable.initial is None:
            value = zero(self.type_of(variable))
        elif isinstance(variable.initial, syntax.Braces):
            parts = [self.evaluate(item) for item in _leaves(variable.initial)]
            value = assemble(self.type_of(variable, sum(part.type.size for part in parts)), parts)
        else:
            value = self.evaluate(variable.initial)
            value = convert(value, self.type_of(variable, value.type.size))
        self.spend(value.type.size)
        return value

    def _global(self, name: str, is_built_in: bool) -> Slot | Type | None:
        found = library.declarations(name) if is_built_in else self._declared[name]
        declaration = next((d for d in found if not isinstance(d, syntax.Function)), None)
        if declaration is None:
            return None
        path, self.path = self.path, Path(ir.ONE, {})
        self.frames.append(Frame(None, is_built_in))
        depth = self.depth
        try:
            self.descend()
            return self._define(declaration)
        except Misuse as misuse:
            raise located(misuse, declaration) from None
        finally:
            self.frames.pop()
            self.path, self.depth = path, depth

    def _define(self, declaration: syntax.Statement) -> Slot | Type:
        if isinstance(declaration, syntax.Struct):
            return self.record(declaration)
        if isinstance(declaration, syntax.Typedef):
            return self.type_of(declaration.alias)
        assert isinstance(declaration, syntax.Variable)
        is_constant = "const" in declaration.qualifiers
        if "static" in declaration.qualifiers or (is_constant and declaration.initial):
            value = self.initial_value(declaration)
        else:
            value = self._uniform(declaration)
        return Slot(value.type, value.scalars, is_constant, id(declaration))

    def _uniform(self, variable: syntax.Variable) -> Value:
        """As in Unity, a uniform's initial value is ignored."""
        kind = usable(self.initial_value(variable).type)
        for twin in library.declarations(variable.name):
            if isinstance(twin, syntax.Variable) and twin.initial:  # a name of Unity 5.3 or before
                self.frame.is_built_in = True
                return convert(self.initial_value(twin), kind)
        scalars = (
            rebase(ir.uniform(variable.name, k), "float", base) if base else texture(variable.name)
            for k, base in enumerate(bases_of(kind))
        )
        return Value(kind, tuple(scalars))


def located(misuse: Misuse, node: syntax.Statement | syntax.Expression) -> Exception:
    """A mistake that shows in built-in code is left for the shader's line that led there."""
    return misuse if node.place.file.built_in else node.place.error(str(misuse))


def name_of(declaration: syntax.Statement) -> str:
    if isinstance(declaration, syntax.Function):
        return declaration.result.name
    if isinstance(declaration, syntax.Typedef):
        return declaration.alias.name
    assert isinstance(declaration, syntax.Variable | syntax.Struct)
    return declaration.name


def _limited(kind: Array | Record) -> Type:
    if kind.parts > MAX_TYPE_SIZE:
        raise Misuse(f"a {kind} holds more than the limit of {MAX_TYPE_SIZE:,} numbers")
    if kind.depth > MAX_TYPE_DEPTH:
        raise Misuse(f"structs and arrays nest deeper than the limit of {MAX_TYPE_DEPTH}")
    return kind


def _leaves(braces: syntax.Braces) -> Iterable[syntax.Expression]:
    pending: list[syntax.Expression] = [braces]
    while pending:
        if isinstance(item := pending.pop(), syntax.Braces):
            pending += reversed(item.items)
        else:
            yield item
