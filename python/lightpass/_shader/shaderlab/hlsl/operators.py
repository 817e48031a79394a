"""HLSL's unary and binary operators."""

from functools import partial

from ... import ir
from ...ir import Node
from .values import (
    INTEGER_ZERO,
    Misuse,
    Value,
    common_type,
    each,
    logical_and,
    logical_not,
    logical_or,
)

# Each operator's operation on floats, ints and uints.
_OPERATIONS = {
    "+": ("add", "int_add", "int_add"),
    "-": ("subtract", "int_subtract", "int_subtract"),
    "*": ("multiply", "int_multiply", "int_multiply"),
    "/": ("divide", "int_divide", "uint_divide"),
    "<": ("less", "int_less", "uint_less"),
    "==": ("equal", "int_equal", "int_equal"),
    "&": ("", "bit_and", "bit_and"),
    "|": ("", "bit_or", "bit_or"),
    "^": ("", "bit_xor", "bit_xor"),
    "<<": ("", "shift_left", "shift_left"),
    ">>": ("", "shift_right", "uint_shift_right"),
}
_COLUMNS = {"float": 0, "int": 1, "uint": 2}
_COMPARISONS = ("<", ">", "<=", ">=", "==", "!=")


def on_scalars(operator: str, base: str, a: Node, b: Node) -> Node:
    match operator:
        case ">" | ">=":
            return on_scalars(operator.replace(">", "<"), base, b, a)
        case "<=" if base == "float":
            return ir.apply("less_equal", a, b)
        case "<=":
            return logical_not(on_scalars("<", base, b, a))
        case "!=":
            return logical_not(on_scalars("==", base, a, b))
        case "%":  # with the sign of `a`
            times = on_scalars("/", base, a, b)
            whole = ir.apply("trunc", times) if base == "float" else times
            return on_scalars("-", base, a, on_scalars("*", base, whole, b))
    if not (operation := _OPERATIONS[operator][_COLUMNS[base]]):
        raise Misuse(f"the operator {operator} needs integers, not floats")
    return ir.apply(operation, a, b)


def binary(operator: str, a: Value, b: Value) -> Value:
    if operator == ",":
        return b
    if operator in ("&&", "||"):  # which, in HLSL, always evaluate both sides
        kind = common_type([a, b])._replace(base="bool")
        return each(logical_and if operator == "&&" else logical_or, kind, a, b)
    kind = common_type([a, b], at_least="int")
    if operator in ("<<", ">>") and a.numeric.base == "int" and kind.base == "uint":
        kind = kind._replace(base="int")
    gives = "bool" if operator in _COMPARISONS else ""
    return each(partial(on_scalars, operator, kind.base), kind, a, b, gives=gives)


def unary(operator: str, a: Value) -> Value:
    if operator in "(+":
        return a
    if operator == "!":
        return each(logical_not, a.numeric._replace(base="bool"), a)
    kind = common_type([a], at_least="int")
    if operator == "~":
        return each(partial(on_scalars, "^", kind.base, ir.integer(-1)), kind, a)
    if kind.base == "float":
        return each(partial(ir.apply, "negative"), kind, a)
    return each(partial(on_scalars, "-", kind.base, INTEGER_ZERO), kind, a)
