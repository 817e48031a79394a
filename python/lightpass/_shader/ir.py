"""The shader IR: a pure, typed graph of single numbers, and the functions that build it.

A value is a float or a 32-bit integer; truth is the float 1 or 0. There is no control flow but
`select` and `loop`, and no effect: a front end turns branches into selects, and `discard` into one
more result. One graph holds both stages of a pass, which `interpolate` joins.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import Literal

from . import folding, nodes
from .nodes import ONE, ZERO, Node, constant, integer, value_of

__all__ = ["ONE", "ZERO", "Node", "constant", "integer", "value_of"]

type Type = Literal["f", "i"]

# Each operation's sources and result. csrc/shade/operations.h says what it does.
SIGNATURES = {
    name: signature
    for signature, names in {
        "f>f": "negative absolute saturate floor ceil rint trunc fraction "
        "sqrt inverse_sqrt exp2 log2 sin cos ddx ddy",
        "ff>f": "add subtract multiply divide power arctan2 less less_equal equal "
        "minimum maximum fmin fmax",
        "ffff>f": "disney_diffuse ggx_specular",
        "ii>i": "int_add int_subtract int_multiply int_divide uint_divide "
        "bit_and bit_or bit_xor shift_left shift_right uint_shift_right",
        "ii>f": "int_less uint_less int_equal",
        "f>i": "to_int to_uint as_int",
        "i>f": "from_int from_uint as_float",
    }.items()
    for name in names.split()
}

_SIMPLIFIED: dict[str, Callable[..., Node]] = {
    "negative": nodes.negative,
    "add": nodes.add,
    "subtract": nodes.subtract,
    "multiply": nodes.multiply,
    "divide": nodes.divide,
    "power": nodes.power,
}
_loop_numbers = itertools.count(step=4)  # inner loops' are higher; quads.py uses the low bits


def type_of(node: Node) -> Type:
    if node.operation in ("select", "carried", "result", "flat"):
        return "i" if node.detail[-1] == "i" else "f"
    is_integer = node.operation == "integer" or SIGNATURES.get(node.operation, "").endswith("i")
    return "i" if is_integer else "f"


def apply(operation: str, *sources: Node) -> Node:
    """Return one of the `SIGNATURES`, or a constant if that is known exactly."""
    given, wanted = "".join(map(type_of, sources)), SIGNATURES[operation][:-2]
    if given != wanted:
        raise TypeError(f"{operation} takes values of the types {wanted!r}, got {given!r}")
    if (known := folding.fold(operation, sources)) is not None:
        return known
    if operation == "as_int" and sources[0].operation == "as_float":
        return sources[0].sources[0]
    if operation in _SIMPLIFIED:
        return _SIMPLIFIED[operation](*sources)
    return Node(operation, *sources)


def dot(a: Sequence[Node], b: Sequence[Node]) -> Node:
    """Return a sum of products in the fewest instructions."""
    products = [apply("multiply", x, y) for x, y in zip(a, b, strict=True)]
    varying = [term for term in products if value_of(term) is None]
    known = [term for term in products if value_of(term) is not None]
    result = nodes.total(varying[:3]) if varying else ZERO
    for term in (*varying[3:], *known):
        result = apply("add", result, term)
    return result


def select(condition: Node, chosen: Node, otherwise: Node) -> Node:
    """Return `chosen` where the float `condition` is not 0. The two are of one type."""
    if type_of(condition) != "f" or type_of(chosen) != type_of(otherwise):
        raise TypeError("select takes a float, and two values of one type")
    if (known := value_of(condition)) is not None:
        return chosen if known else otherwise
    if nodes.same(chosen, otherwise):
        return chosen
    return Node("select", condition, chosen, otherwise, detail=type_of(chosen))


def loop(
    enter: Node,
    initial: Sequence[Node],
    body: Callable[[list[Node]], tuple[Node, Sequence[Node]]],
) -> list[Node]:
    """Return the final state of `if enter: do again, state = body(state) while again`.

    `body` is called once. What it builds from the state leaves the loop only in the state.
    """
    if value_of(enter) == 0:
        return list(initial)
    number = next(_loop_numbers)
    carried = [
        Node("carried", first, detail=(number, k, type_of(first)))
        for k, first in enumerate(initial)
    ]
    again, following = body(list(carried))
    if list(map(type_of, following)) != list(map(type_of, initial)):
        raise TypeError("a loop's state must keep its types")
    whole = Node("loop", enter, again, *carried, *following, detail=number)
    return [
        initial[k] if following[k] is old else Node("result", whole, detail=(k, type_of(old)))
        for k, old in enumerate(carried)
    ]


def uniform(name: str, component: int = 0) -> Node:
    """Return one float of a built-in variable or a parameter. Matrices count row by row."""
    return Node("parameter", detail=(name, component))


def attribute(name: str, component: int) -> Node:
    """Return a vertex's "position", "normal", "tangent", "color", "uv" or "uv2"."""
    return Node("attribute", detail=(name, component))


def interpolate(at_vertices: Node, *, flat: bool = False) -> Node:
    """Return a vertex program's result as fragments see it. An integer is always flat."""
    if at_vertices.operation in ("constant", "integer", "parameter"):
        return at_vertices
    if flat or type_of(at_vertices) == "i":
        return Node("flat", at_vertices, detail=type_of(at_vertices))
    return Node("interpolate", at_vertices, detail=0)


def fragment(name: str, component: int = 0) -> Node:
    """Return what the core knows of a fragment: an input of csrc/scene/program.h."""
    return Node("input", detail=(name, component))


def sample(
    texture: str,
    place: Sequence[Node],
    *,
    level: Node | None = None,
    bias: Node = ZERO,
    gradients: tuple[Sequence[Node], Sequence[Node]] | None = None,
) -> list[Node]:
    """Return the RGBA of a named texture at 2 coordinates, or of a cube map along 3.

    The mipmap level is `level`, or else follows `gradients`, which default to those of `place`.
    """
    if len(place) == 3:
        return channels(Node("sample_cube", *place, level or bias, detail=texture))
    if level is not None:
        return channels(Node("sample_level", *place, level, detail=texture))
    across, down = gradients or [[apply(axis, x) for x in place] for axis in ("ddx", "ddy")]
    scale = ONE if value_of(bias) == 0 else apply("exp2", bias)
    steps = (apply("multiply", step, scale) for step in (*across, *down))
    return channels(Node("sample_gradients", *place, *steps, detail=texture))


def channels(texel: Node) -> list[Node]:
    return [Node("channel", texel, detail=channel) for channel in range(4)]
