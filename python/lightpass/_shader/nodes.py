"""Expressions for single numbers, in the operations that the core has.

Truth is 1 or 0. Negation is moved outward as expressions are built, where it usually cancels or
turns an addition into a subtraction.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


class Node:
    """An operation on other nodes. `detail` says which input, constant or texture it is."""

    __slots__ = ("detail", "operation", "sources")

    def __init__(self, operation: str, *sources: Node, detail: Any = None) -> None:
        self.operation = operation
        self.sources = sources
        self.detail = detail


def walk[T](
    roots: Sequence[Node], visit: Callable[[Node, list[T]], T], known: dict[Node, T] | None = None
) -> list[T]:
    """Call `visit(node, what it gave for the sources)` once for each node that is not `known`.

    A graph can be far deeper than Python's stack, so this does not recurse.
    """
    known = {} if known is None else known
    pending = list(reversed(roots))
    while pending:
        node = pending[-1]
        if node in known:
            pending.pop()
        elif missing := [source for source in node.sources if source not in known]:
            pending += reversed(missing)
        else:
            known[pending.pop()] = visit(node, [known[source] for source in node.sources])
    return [known[node] for node in roots]


def with_sources(node: Node, sources: Sequence[Node]) -> Node:
    is_same = tuple(sources) == node.sources
    return node if is_same else Node(node.operation, *sources, detail=node.detail)


def constant(value: float) -> Node:
    """Return a float32 constant, kept as text so that NaN and -0 compare as they should."""
    with np.errstate(over="ignore"):
        return Node("constant", detail=float(np.float32(value)).hex())


def integer(value: int) -> Node:
    """Return a constant of 32 bits. It reads as signed, whichever way it was meant."""
    return Node("integer", detail=(value + 2**31) % 2**32 - 2**31)


def value_of(node: Node) -> float | None:
    """Return a constant's float or int, or None for any other node."""
    if node.operation == "integer":
        return int(node.detail)
    return float.fromhex(node.detail) if node.operation == "constant" else None


def same(a: Node, b: Node) -> bool:
    """Say whether two nodes are plainly one value."""
    return a is b or (
        a.operation == b.operation and a.sources == b.sources and a.detail == b.detail
    )


ZERO, ONE = constant(0), constant(1)


def _is_negated(node: Node) -> bool:
    return node.operation == "negative"


def negative(a: Node) -> Node:
    return a.sources[0] if _is_negated(a) else Node("negative", a)


def add(a: Node, b: Node) -> Node:
    if value_of(a) == 0:  # how sums start
        return b
    if _is_negated(b):
        return Node("subtract", a, negative(b))
    return Node("subtract", b, negative(a)) if _is_negated(a) else Node("add", a, b)


def subtract(a: Node, b: Node) -> Node:
    return add(a, negative(b)) if _is_negated(b) else Node("subtract", a, b)


def _product(operation: str, a: Node, b: Node) -> Node:
    if _is_negated(a):
        return negative(_product(operation, negative(a), b))
    if _is_negated(b):
        return negative(_product(operation, a, negative(b)))
    return a if value_of(b) == 1 else Node(operation, a, b)


def multiply(a: Node, b: Node) -> Node:
    return b if value_of(a) == 1 else _product("multiply", a, b)


def divide(a: Node, b: Node) -> Node:
    return _product("divide", a, b)


def total(terms: Sequence[Node]) -> Node:
    """Return a sum, as one instruction if it is a dot product."""
    if all(map(_is_negated, terms)):
        return negative(total([negative(term) for term in terms]))
    if len(terms) == 3 and all(term.operation == "multiply" for term in terms):
        return Node("dot", *(source for term in terms for source in term.sources))
    return reduce(add, terms)


def power(base: Node, exponent: Node) -> Node:
    """Small whole exponents become multiplications, which are quicker and more exact."""
    value = value_of(exponent)
    if value == 0.5:
        return Node("sqrt", base)
    if value is None or not float(value).is_integer() or abs(value) > 8:
        return Node("power", base, exponent)
    result = ONE
    for bit in f"{abs(int(value)):b}":
        result = multiply(result, result)
        if bit == "1":
            result = multiply(result, base)
    return divide(ONE, result) if value < 0 else result
