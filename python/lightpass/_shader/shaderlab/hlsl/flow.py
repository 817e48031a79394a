"""Control flow without jumps: each path has its own variables, and joining paths selects."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ... import ir
from ...ir import Node
from .types import Type
from .values import logical_and, logical_or, select

type Row = tuple[Node, ...]


@dataclass(eq=False)
class Slot:
    """A variable. Only one that outlives every path, such as a global, has an `initial` value.

    `origin` is the same for the slots that one declaration makes, each time that it runs.
    """

    type: Type
    initial: Row | None = None
    is_constant: bool = False
    origin: int = 0


@dataclass
class Path:
    """The variables, where `condition` holds. It counts from the start of a function or a trip."""

    condition: Node
    variables: dict[Slot, Row]

    def __getitem__(self, slot: Slot) -> Row:
        row = self.variables.get(slot, slot.initial)
        assert row is not None
        return row

    def where(self, condition: Node) -> Path:
        return Path(logical_and(self.condition, condition), dict(self.variables))

    def differences(self, other: Path) -> list[Slot]:
        """Return the variables that both have, with different values."""
        return [
            slot
            for slot in self.variables | other.variables
            if slot.initial is not None or (slot in self.variables and slot in other.variables)
            if self[slot] is not other[slot]
        ]


def choose(condition: Node, chosen: Path, otherwise: Path) -> Path:
    variables = otherwise.variables | chosen.variables
    for slot in chosen.differences(otherwise):
        variables[slot] = tuple(
            map(partial(select, condition), chosen[slot], otherwise[slot], strict=True)
        )
    return Path(logical_or(chosen.condition, otherwise.condition), variables)


def join(paths: Sequence[Path | None]) -> Path | None:
    """Join paths whose conditions exclude each other. None is a path that is never taken."""
    taken = [path for path in paths if path and ir.value_of(path.condition) != 0]
    joined = taken.pop() if taken else None
    while taken and joined:
        path = taken.pop()
        joined = choose(path.condition, path, joined)
    return joined
