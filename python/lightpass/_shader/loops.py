"""Finds what belongs in each loop of a graph. All else is hoisted out of it."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .steps import Step, count_uses

NO_LOOPS: frozenset[int] = frozenset()


class Loop(NamedTuple):
    """The places that a "loop" step reads."""

    enter: int
    again: int
    carried: tuple[int, ...]
    following: tuple[int, ...]

    @classmethod
    def of(cls, sources: tuple[int, ...]) -> Loop:
        middle = len(sources) // 2 + 1
        return cls(sources[0], sources[1], sources[2:middle], sources[middle:])


def open_loops(operation: str, detail: Any, of_sources: Iterable[frozenset[int]]) -> frozenset[int]:
    """Return the numbers of the loops from one trip of which to the next a value may change."""
    found = NO_LOOPS.union(*of_sources)
    if operation == "carried":
        return found | {detail[0]}
    return found - {detail} if operation == "loop" else found


def without_dead_state(steps: Sequence[Step], results: Sequence[int]) -> list[Step]:
    """Return the steps in their places, with each loop carrying only what some result needs."""
    # A loop that was rewritten leaves a dead twin, which shares its state.
    loops = {p: Loop.of(steps[p][1]) for p in count_uses(steps, results) if steps[p][0] == "loop"}
    following = {
        old: new
        for loop in loops.values()
        for old, new in zip(loop.carried, loop.following, strict=True)
    }
    needed: set[int] = set()
    pending = list(results) if loops else []
    while pending:
        if (place := pending.pop()) in needed:
            continue
        needed.add(place)
        operation, sources, _ = steps[place]
        pending += sources[:2] if operation == "loop" else sources
        if operation == "result":
            pending.append(carried_by(steps, place))
        elif operation == "carried":
            pending.append(following[place])
    pruned = list(steps)
    for place, loop in loops.items():
        live = [old for old in loop.carried if old in needed]
        sources = loop.enter, loop.again, *live, *(following[old] for old in live)
        pruned[place] = "loop", sources, steps[place][2]
    return pruned


def carried_by(steps: Sequence[Step], result: int) -> int:
    """Return the place of the state whose last value a "result" step is."""
    _, (loop,), (index, _) = steps[result]
    return next(old for old in Loop.of(steps[loop][1]).carried if steps[old][2][1] == index)


def members(steps: Sequence[Step], needed: Iterable[int]) -> dict[int | None, list[int]]:
    """Return the places in each loop, by its number, and under None those that are in none."""
    found: dict[int | None, list[int]] = {None: []}
    loops: dict[int, frozenset[int]] = {}
    for place in needed:
        operation, sources, detail = steps[place]
        loops[place] = open_loops(operation, detail, (loops[source] for source in sources))
        found.setdefault(max(loops[place], default=None), []).append(place)
    return found
