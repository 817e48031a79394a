"""Turns each rule of hlsl.lark into its node, as Lark matches it."""

import re
from typing import Any

import lark

from . import syntax

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
PRECEDENCE = {name: level for level, names in enumerate(_LEVELS) for name in names.split()}

_INTEGER = re.compile(r"(0x[0-9a-f]{1,16}|0[0-7]{0,21}|[1-9][0-9]{0,19})(l?u?l?)")
_FLOAT = re.compile(r"((?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?)[fhlx]?")

type Parts = list[Any]


def _nodes(parts: Parts) -> tuple[Any, ...]:
    """Leave out punctuation, which some rules keep for its place."""
    return tuple(part for part in parts if isinstance(part[0], tuple))


def flat(statements: Parts) -> Parts:
    nested = (s.statements if isinstance(s, syntax.Block) else [s] for s in statements)
    return [statement for group in nested for statement in group]


def _typed(variable: syntax.Variable, written: tuple[str, frozenset[str]]) -> syntax.Variable:
    return variable._replace(type=written[0], qualifiers=written[1])


def _infix(operator: Any, left: syntax.Expression, right: syntax.Expression) -> syntax.Binary:
    """The grammar reads operators from left to right; one that binds tighter sinks."""
    if isinstance(left, syntax.Binary) and PRECEDENCE[left.operator] < PRECEDENCE[operator.value]:
        return left._replace(right=_infix(operator, left.right, right))
    return syntax.Binary(operator.place, operator.value, left, right)


def _step(operator: Any, target: syntax.Expression, gives_old: bool) -> syntax.Assign:
    one = syntax.Number(operator.place, "int", 1)
    return syntax.Assign(operator.place, operator.value[0], target, one, gives_old)


class TreeBuilder(lark.Transformer[Any, Any]):
    # Declarations

    def attributed(self, parts: Parts) -> Any:
        return parts[1]  # [unroll], [branch] and their kin are only hints

    def variables(self, parts: Parts) -> syntax.Block:
        written, declarators = parts
        typed = tuple(_typed(declarator, written) for declarator in declarators)
        return syntax.Block(typed[0].place, typed, is_scope=False)

    def struct(self, parts: Parts) -> syntax.Block:
        name, members, *instances = parts
        for member in members:
            if not isinstance(member, syntax.Variable):
                raise member.place.lacking("functions or types inside a struct")
        variables = [v._replace(type=name.value) for group in instances for v in group]
        struct = syntax.Struct(name.place, name.value, tuple(members))
        return syntax.Block(name.place, (struct, *variables), is_scope=False)

    def typedef(self, parts: Parts) -> syntax.Typedef:
        return syntax.Typedef(parts[1].place, _typed(parts[1], parts[0]))

    def buffer(self, parts: Parts) -> syntax.Block:
        return syntax.Block(parts[0].place, tuple(parts[2]), is_scope=False)

    def members(self, parts: Parts) -> Parts:
        return flat(parts)

    def function(self, parts: Parts) -> syntax.Function:
        written, name, parameters, suffixes, body = parts
        result = _typed(syntax.Variable(name.place, name.value, *suffixes), written)
        return syntax.Function(name.place, result, parameters, body if body.is_scope else None)

    def void(self, parts: Parts) -> tuple[()]:
        if parts[0].value != "void":
            raise parts[0].place.error("a parameter needs a type and a name")
        return ()

    def parameter(self, parts: Parts) -> syntax.Variable:
        return _typed(parts[1], parts[0])

    def type(self, parts: Parts) -> tuple[str, frozenset[str]]:
        return parts[-1].value, frozenset(part.value for part in parts[:-1])

    def declarator(self, parts: Parts) -> syntax.Variable:
        name, suffixes, *initial = parts
        return syntax.Variable(name.place, name.value, *suffixes, *initial)

    def suffixes(self, parts: Parts) -> tuple[tuple[Any, ...], str | None]:
        semantics = [part for part in parts if isinstance(part, str) and part]
        return tuple(p for p in parts if not isinstance(p, str)), next(iter(semantics), None)

    def semantic(self, parts: Parts) -> str:
        return str(parts[0].value.upper()) if len(parts) == 1 else ""  # register(t0) is no matter

    def braces(self, parts: Parts) -> syntax.Braces:
        return syntax.Braces(parts[0].place, _nodes(parts))

    def optional(self, parts: Parts) -> Any:
        return parts[0] if parts else None

    def arguments(self, parts: Parts) -> tuple[Any, ...]:
        return tuple(parts)

    dimension = optional
    parameters = declarators = arguments

    # Statements

    def empty(self, parts: Parts) -> syntax.Block:
        return syntax.Block(parts[0].place, (), is_scope=False)

    def block(self, parts: Parts) -> syntax.Block:
        return syntax.Block(parts[0].place, tuple(parts[1:-1]))

    def evaluate(self, parts: Parts) -> syntax.Evaluate:
        return syntax.Evaluate(parts[0].place, parts[0])

    def jump(self, parts: Parts) -> syntax.Jump:
        return syntax.Jump(parts[0].place, parts[0].value, *parts[1:])

    def branch(self, parts: Parts) -> syntax.Branch:
        return syntax.Branch(parts[0].place, *parts)

    def for_loop(self, parts: Parts) -> syntax.Loop:
        keyword, _, start, condition, _, step, _, body = parts
        return syntax.Loop(keyword.place, condition, body, start, step)

    def while_loop(self, parts: Parts) -> syntax.Loop:
        return syntax.Loop(parts[0].place, parts[2], parts[4])

    def do_loop(self, parts: Parts) -> syntax.Loop:
        return syntax.Loop(parts[0].place, parts[4], parts[1], tests_first=False)

    def switch(self, parts: Parts) -> syntax.Switch:
        return syntax.Switch(parts[0].place, *parts)

    def label(self, parts: Parts) -> syntax.Label:
        return syntax.Label(parts[0].place, parts[1] if len(parts) == 3 else None)

    # Expressions

    def comma(self, parts: Parts) -> syntax.Binary:
        return syntax.Binary(parts[0].place, ",", *parts)

    def assign(self, parts: Parts) -> syntax.Assign:
        return syntax.Assign(parts[0].place, "", *parts)

    def update(self, parts: Parts) -> syntax.Assign:
        target, operator, value = parts
        return syntax.Assign(operator.place, operator.value[:-1], target, value)

    def conditional(self, parts: Parts) -> syntax.Conditional:
        return syntax.Conditional(parts[0].place, *parts)

    def infix(self, parts: Parts) -> syntax.Binary:
        return _infix(parts[1], parts[0], parts[2])

    def prefix(self, parts: Parts) -> syntax.Unary:
        return syntax.Unary(parts[0].place, parts[0].value, parts[1])

    def group(self, parts: Parts) -> syntax.Unary:
        return syntax.Unary(parts[0].place, "(", parts[0])

    def step_before(self, parts: Parts) -> syntax.Assign:
        return _step(parts[0], parts[1], gives_old=False)

    def step_after(self, parts: Parts) -> syntax.Assign:
        return _step(parts[1], parts[0], gives_old=True)

    def cast(self, parts: Parts) -> syntax.Cast:
        return syntax.Cast(parts[0].place, parts[0].value, parts[1])

    def name(self, parts: Parts) -> syntax.Name | syntax.Number:
        _, text, place = parts[0]
        if text in ("true", "false"):
            return syntax.Number(place, "bool", text == "true")
        return syntax.Name(place, text)

    def number(self, parts: Parts) -> syntax.Number:
        _, text, place = parts[0]
        if match := _INTEGER.fullmatch(text.lower()):
            digits, suffix = match.groups()
            value = int(digits, 16 if "x" in digits else 8 if digits[0] == "0" else 10)
            if value >> 32:
                return syntax.Number(place, "float", value)
            return syntax.Number(place, "uint" if "u" in suffix or value >> 31 else "int", value)
        if match := _FLOAT.fullmatch(text.lower()):
            return syntax.Number(place, "float", float(match[1]))
        raise place.error(f"'{text}' is not a number")

    def string(self, parts: Parts) -> syntax.Name:
        return syntax.Name(parts[0].place, parts[0].value)  # only attributes have strings

    def call(self, parts: Parts) -> syntax.Call:
        return syntax.Call(parts[0].place, parts[0].value, parts[1])

    def method(self, parts: Parts) -> syntax.Call:
        return syntax.Call(parts[1].place, parts[1].value, parts[2], parts[0])

    def member(self, parts: Parts) -> syntax.Member:
        return syntax.Member(parts[1].place, parts[0], parts[1].value)

    def index(self, parts: Parts) -> syntax.Index:
        return syntax.Index(parts[0].place, *parts)
