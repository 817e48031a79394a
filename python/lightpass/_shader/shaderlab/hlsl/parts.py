"""Which scalars of a value a member, a swizzle or an index means, for reading and for writing."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ... import ir
from ...ir import Node
from .types import INT, Array, Numeric, Record, Type, vector
from .values import INTEGER_ZERO, Misuse, Value, convert, logical_and, select, usable


class Part(NamedTuple):
    """Each choice is a condition and its scalars' positions. Only a varying index gives several."""

    type: Type
    choices: Sequence[tuple[Node, Sequence[int]]]
    selector: Node | None = None  # which choice holds, where one number says so

    def of(self, outer: Part) -> Part:
        """Return this part of `outer` as a part of what holds `outer`."""
        choices = [
            (logical_and(first, second), [positions[k] for k in inner])
            for first, positions in outer.choices
            for second, inner in self.choices
        ]
        return Part(self.type, choices)

    @property
    def cost(self) -> int:
        return len(self.choices) * max(self.type.size, 1)

    def read(self, scalars: Sequence[Node]) -> Value:
        """An index that is out of range reads some element."""
        if self.selector is not None:
            rows = [[scalars[k] for k in positions] for _, positions in self.choices]
            return Value(self.type, tuple(_by_bits(self.selector, rows)))
        row = [scalars[k] for k in self.choices[-1][1]]
        for condition, positions in self.choices[:-1]:
            row = [select(condition, scalars[k], x) for k, x in zip(positions, row, strict=True)]
        return Value(self.type, tuple(row))

    def written(self, scalars: Sequence[Node], value: Value) -> tuple[Node, ...]:
        row = list(scalars)
        for condition, positions in self.choices:
            for k, scalar in zip(positions, value.scalars, strict=True):
                row[k] = scalar if condition is ir.ONE else select(condition, scalar, row[k])
        return tuple(row)


def _by_bits(index: Node, rows: list[list[Node]]) -> list[Node]:
    """Halve the rows by each bit in turn. A test for each row would take a register for each."""
    for bit in range((len(rows) - 1).bit_length()):
        is_even = ir.apply(
            "int_equal", ir.apply("bit_and", index, ir.integer(1 << bit)), INTEGER_ZERO
        )
        pairs = zip(rows[::2], [*rows[1::2], rows[-1]], strict=False)
        rows = [[select(is_even, a, b) for a, b in zip(*pair, strict=True)] for pair in pairs]
    return rows[0]


def fixed(kind: Type, positions: Sequence[int]) -> Part:
    return Part(kind, [(ir.ONE, positions)])


def member(owner: Type, name: str) -> Part:
    if isinstance(owner, Record) and name in owner.fields:
        kind, offset, *_ = owner.fields[name]
        return fixed(kind, range(offset, offset + kind.size))
    if isinstance(owner, Numeric) and 0 < len(positions := _swizzle(owner, name)) <= 4:
        return fixed(vector(owner.base, len(positions)), positions)
    raise Misuse(f"a {usable(owner)} has no member '{name}'")


def _swizzle(owner: Numeric, name: str) -> list[int]:
    if len(owner.shape) < 2:
        for letters in ("xyzw", "rgba"):
            if not name.strip(letters[: owner.size]):
                return [letters.index(letter) for letter in name]
        return []
    rows, columns = owner.shape
    if not re.fullmatch(r"(_m[0-3][0-3])+|(_[1-4][1-4])+", name):
        return []
    first = 0 if "m" in name else 1
    cells = [(int(r) - first, int(c) - first) for r, c in re.findall(r"(\d)(\d)", name)]
    fits = all(r < rows and c < columns for r, c in cells)
    return [r * columns + c for r, c in cells] if fits else []


def element(owner: Type, index: Value) -> Part:
    kind: Type
    if isinstance(owner, Array):
        kind, count = owner.element, owner.length
    elif isinstance(owner, Numeric):
        kind, count = Numeric(owner.base, owner.shape[1:]), (*owner.shape, 1)[0]
    else:
        raise Misuse(f"a {usable(owner)} cannot be indexed")

    def positions(k: int) -> range:
        return range(k * kind.size, (k + 1) * kind.size)

    (which,) = convert(index, INT).scalars
    if (known := ir.value_of(which)) is None:
        tests = (ir.apply("int_equal", which, ir.integer(k)) for k in range(count))
        return Part(kind, [(test, positions(k)) for k, test in enumerate(tests)], which)
    if not 0 <= known < count:
        raise OutOfRange(f"the index {known} is outside a {owner}")
    return fixed(kind, positions(int(known)))


class OutOfRange(Misuse):
    """In a loop that is being unrolled, this may yet be an index that is never used."""
