"""Lays steps out as the interpreter's instructions, and gives each value a slot."""

import heapq
import itertools
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

from . import core, loops
from .steps import Step, Varies, count_uses, variation

_INSTRUCTION = struct.Struct("=BBH6H4H")  # operation, stage, argument, sources, targets
_CONSTANTS = ("constant", "integer", "color", "parameter", "width")
_NO_WORK = (*_CONSTANTS, "input", "channel", "carried", "result")
_TEXTURE_SAMPLES = ("sample", "sample_map", "sample_gradients")
_FOUR_TARGETS = (
    *_TEXTURE_SAMPLES,
    *("sample_cube", "sample_screen", "sample_reflection", "load_attribute"),
)


class _Instruction(NamedTuple):
    """Sources and targets are places or, below 0, values that only the instructions know."""

    operation: str
    sources: Sequence[int]
    targets: Sequence[int]
    at_vertices: bool
    argument: int = 0


class Assembly:
    """With `hoists`, what all lights share goes first, as the setup."""

    def __init__(self, steps: Sequence[Step], results: Sequence[int], hoists: bool) -> None:
        self.constants: list[Step] = []
        self.samplers: dict[Any, int] = {}
        self.cubes: dict[Any, int] = {}
        self.register_count = 0
        self._steps, self._varies = steps, variation(steps)
        self._temporaries = itertools.count(-1, -1)
        self._code: list[_Instruction] = []
        self._slots: dict[int, int] = {}

        needed = sorted(count_uses(steps, results))
        self._channels = {
            steps[p][1] + (steps[p][2],): p for p in needed if steps[p][0] == "channel"
        }
        self._aliases = {p: loops.carried_by(steps, p) for p in needed if steps[p][0] == "result"}
        self._members = loops.members(steps, needed)
        self._place_leaves(needed)
        outermost = self._members[None]
        is_shared = [hoists and not self._varies[place] & Varies.BY_LIGHT for place in outermost]
        self._lay_out(list(itertools.compress(outermost, is_shared)))
        self.setup_count = len(self._code)
        self._lay_out([p for p, shared in zip(outermost, is_shared, strict=True) if not shared])
        self.instruction_count = len(self._code)
        self._results = [self._aliases.get(place, place) for place in results]
        self._allocate()

    def code(self) -> bytes:
        def slots(values: Sequence[int], count: int) -> list[int]:
            return [self._slots[value] for value in values] + [0] * (count - len(values))

        return b"".join(
            _INSTRUCTION.pack(
                core.OPERATIONS[each.operation],
                each.at_vertices,
                each.argument,
                *slots(each.sources, 6),
                *slots(each.targets, 4),
            )
            for each in self._code
        )

    def results(self) -> list[int]:
        return [self._slots[place] for place in self._results]

    def _place_leaves(self, needed: list[int]) -> None:
        for place in needed:
            operation, _, detail = self._steps[place]
            if operation == "input":
                self._slots[place] = core.INPUTS[detail]
            elif operation in _CONSTANTS:
                self._slots[place] = core.FIRST_CONSTANT + len(self.constants)
                self.constants.append(self._steps[place])

    def _lay_out(self, places: Sequence[int], in_vertex_loop: bool = False) -> None:
        for place in places:
            operation, sources, detail = self._steps[place]
            at_vertices = in_vertex_loop or bool(self._varies[place] & Varies.BY_VERTEX)
            if operation == "loop":
                self._lay_out_loop(loops.Loop.of(sources), detail, at_vertices)
            elif operation not in _NO_WORK:
                argument = self._argument(operation, detail)
                self._add(operation, sources, self._targets(place), at_vertices, argument)

    def _lay_out_loop(self, loop: loops.Loop, number: int, at_vertices: bool) -> None:
        """A lane that has left the loop keeps its state while the others go on."""

        def assign(target: int, operation: str, *sources: int) -> int:
            self._add(operation, sources, [target], at_vertices)
            return target

        def snapshot(value: int) -> int:
            is_overwritten = value in loop.carried
            return assign(next(self._temporaries), "copy", value) if is_overwritten else value

        active = assign(next(self._temporaries), "copy", loop.enter)
        for old in loop.carried:
            assign(old, "copy", *self._steps[old][1])
        top = len(self._code)
        self._lay_out(self._members.get(number, ()), at_vertices)
        again, *following = map(snapshot, (loop.again, *loop.following))
        for old, new in zip(loop.carried, following, strict=True):
            assign(old, "select", active, new, old)
        assign(active, "select", active, again, active)
        self._add("repeat", [active], [], at_vertices, top)

    def _add(self, operation: str, sources: Sequence[int], *rest: Any) -> None:
        values = [self._aliases.get(source, source) for source in sources]
        self._code.append(_Instruction(operation, values, *rest))

    def _targets(self, place: int) -> list[int]:
        if self._steps[place][0] not in _FOUR_TARGETS:
            return [place]
        return [self._channels.get((place, k), next(self._temporaries)) for k in range(4)]

    def _argument(self, operation: str, detail: Any) -> int:
        if operation in _TEXTURE_SAMPLES:
            return self.samplers.setdefault(detail, len(self.samplers))
        if operation == "sample_cube":
            return self.cubes.setdefault(detail, len(self.cubes))
        if operation == "uniform":
            return core.UNIFORMS[detail]
        if operation == "load_attribute":
            return core.ATTRIBUTES.index(detail)
        return int(detail) if operation == "interpolate" else 0

    def _lifetimes(self) -> dict[int, int]:
        """Return the last instruction that needs each value. A loop needs it throughout."""
        code, end = self._code, len(self._code)
        ends = {each.argument: k for k, each in enumerate(code) if each.operation == "repeat"}
        spans = [(self.setup_count, end)]  # those that an instruction lies in, outermost first
        born: dict[int, int] = {}
        last: dict[int, int] = {}
        for k, each in enumerate(code):
            spans = [span for span in spans if span[1] >= k] + ([(k, ends[k])] if k in ends else [])
            for value in each.sources:
                if value in born:
                    until = next((b for a, b in spans if born[value] < a <= k), k)
                    last[value] = max(last[value], until)
            for value in each.targets:
                born.setdefault(value, k)
                last.setdefault(value, k + 1)
        return last | {value: end for value in self._results if value in last}

    def _allocate(self) -> None:
        """Reuse a register as soon as its value has been read."""
        expiring: dict[int, list[int]] = {}
        for value, last in self._lifetimes().items():
            expiring.setdefault(last, []).append(value)
        free: list[int] = []
        for k, each in enumerate(self._code):
            for value in expiring.get(k, ()):
                heapq.heappush(free, self._slots[value])
            for value in each.targets:
                if value in self._slots:
                    continue
                if not free:
                    free.append(core.FIRST_REGISTER + self.register_count)
                    self.register_count += 1
                self._slots[value] = heapq.heappop(free)
