"""Writes programs out as CUDA text: a line for each instruction, calling csrc/device/steps.h.

The text holds no constant and no texture, so materials that differ only in those share a kernel.
"""

import struct
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from ... import _core


def _sizes(listing: str) -> list[tuple[str, int]]:
    return [(name, int(size)) for name, size in (entry.split(":") for entry in listing.split())]


# These follow csrc/scene/program.h.
_OPERATIONS, _INPUTS = map(_sizes, _core.program_names()[:2])
_FIRST_FETCH = _OPERATIONS.index(("sample", 2))
_FIRST_REGISTER = sum(size for _, size in _INPUTS)
_FIRST_CONSTANT = _FIRST_REGISTER + _core.MAX_REGISTERS
_INSTRUCTION = struct.Struct("=BBH6H4H")
_STEADY_RESULTS = 3  # the last, which the setup finds

_PARAMETERS = "Interpreter *vm, Fragments *f"


class Program(NamedTuple):
    """What a kernel needs of a program, as csrc/binding/gpu.c describes it."""

    site: str
    fingerprint: int
    code: bytes
    setup_count: int
    results: bytes

    @property
    def name(self) -> str:
        return f"{self.site.lower()}_{self.fingerprint:016x}"


class _Instruction(NamedTuple):
    operation: str
    at_vertices: bool
    argument: int
    sources: tuple[int, ...]
    targets: tuple[int, ...]


def emit(programs: Iterable[Program]) -> str:
    """Return the text of `run_program`, which runs whichever of them the interpreter is set to."""
    programs = sorted(programs)
    lines = [line for program in programs for line in _Functions(program).lines()]
    lines.append(f"INLINE void run_program({_PARAMETERS}, Site site, bool is_setup) {{")
    for site, group in groupby(programs, attrgetter("site")):
        *others, last = group
        labels = [*(f"case {each.fingerprint:#x}ull" for each in others), "default"]
        lines.append(f"    if (site == {site}) switch (vm->program->fingerprint) {{")
        lines += (
            f"    {label}: if (is_setup) set_up_{each.name}(vm, f); "
            f"else light_{each.name}(vm, f); break;"
            for label, each in zip(labels, (*others, last), strict=True)
        )
        lines.append("    }")
    return "\n".join([*lines, "}", ""])


def _decoded(code: bytes) -> Iterator[_Instruction]:
    for number, stage, argument, *slots in _INSTRUCTION.iter_unpack(code):
        operation, source_count = _OPERATIONS[number]
        target_count = 4 if number >= _FIRST_FETCH else operation != "repeat"
        sources, targets = slots[:source_count], slots[6 : 6 + target_count]
        yield _Instruction(operation, bool(stage), argument, tuple(sources), tuple(targets))


class _Functions:
    """A program's setup, and its code for one light.

    Register k is the variable `rk` or, while it holds a value of the vertex stage, `ck`.
    """

    def __init__(self, program: Program) -> None:
        self._program = program
        self._code = list(_decoded(program.code))
        self._jumps = {each.argument for each in self._code if each.operation == "repeat"}
        self._variables: dict[int, str] = {}  # of the registers that are written so far
        self._declared: set[str] = set()

    def lines(self) -> list[str]:
        count = self._program.setup_count
        results = list(enumerate(memoryview(self._program.results).cast("H")))
        results, steady = results[:-_STEADY_RESULTS], results[-_STEADY_RESULTS:]
        setup = [*self._statements(range(count)), *self._stores(steady)]
        light = []
        for place, slot in enumerate(self._kept(slot for _, slot in results)):
            setup.append(f"vm->registers[{place}] = {self._corners(slot)};")
            name = self._variables[slot]
            light.append(f"{name} = vm->registers[{place}]{'.at[0]' * (name[0] == 'r')};")
        light += [*self._statements(range(count, len(self._code))), *self._stores(results)]
        return [*self._function("set_up", setup), *self._function("light", light)]

    def _function(self, part: str, body: list[str]) -> Iterator[str]:
        yield f"INLINE void {part}_{self._program.name}({_PARAMETERS}) {{"
        yield "    const float *constants = vm->program->constants;"
        yield "    Trips trips = {0}; vfloat4 fetched; Corners4 fetched_at_corners;"
        for kind, letter in (("vfloat", "r"), ("Corners", "c")):
            if names := sorted(name for name in self._declared if name[0] == letter):
                yield f"    {kind} {', '.join(names)};"
        yield from (f"    {line}" for line in body)
        yield "}"

    def _kept(self, results: Iterable[int]) -> list[int]:
        """Return the registers in which a light's code finds what the setup has left."""
        read: set[int] = set(results)
        for each in reversed(self._code[self._program.setup_count :]):
            read.difference_update(each.targets)
            read.update(each.sources)
        return sorted(read & self._variables.keys())

    def _stores(self, results: Iterable[tuple[int, int]]) -> Iterator[str]:
        for place, slot in results:
            if slot in self._variables or not _FIRST_REGISTER <= slot < _FIRST_CONSTANT:
                yield f"vm->results[{place}] = {self._number(slot)};"

    def _statements(self, places: range) -> Iterator[str]:
        for place in places:
            if place in self._jumps:
                yield f"trip_{place}:;"
            yield self._statement(self._code[place])

    def _statement(self, each: _Instruction) -> str:
        read = self._corners if each.at_vertices else self._number
        sources, suffix = ", ".join(map(read, each.sources)), "_at_corners" * each.at_vertices
        packed = f"({'Corner' * each.at_vertices}Sources){{{(sources and f'{{{sources}}}') or 0}}}"
        constant = f"OP_{each.operation.upper()}"
        if each.operation == "repeat":
            return f"if (repeats{suffix}(vm, {sources}, &trips)) goto trip_{each.argument};"
        if len(each.targets) == 4:
            channels = (
                f"{self._target(slot, each.at_vertices)} = fetched{suffix}.{channel};"
                for slot, channel in zip(each.targets, "xyzw", strict=True)
            )
            call = f"fetch{suffix}(vm, f, {constant}, {each.argument}, {packed})"
            return f"fetched{suffix} = {call}; {' '.join(channels)}"
        match each:
            case ("uniform", _, index, _, _):
                value = f"uniform(vm, {index})"
            case ("interpolate", _, neighbour, (source,), _):
                value = f"interpolate_corners(vm, {self._corners(source)}, {neighbour})"
            case ("flat", _, _, _, _):
                value = sources
            case ("power", False, _, (_, exponent), _) if exponent >= _FIRST_CONSTANT:
                value = f"raise_to_constant({sources})"
            case _:
                value = f"apply{suffix}({constant}, {packed})"
        is_corners = each.at_vertices and each.operation != "uniform"
        return f"{self._target(each.targets[0], is_corners)} = {value};"

    def _target(self, slot: int, is_corners: bool) -> str:
        name = self._variables[slot] = f"{'c' if is_corners else 'r'}{slot - _FIRST_REGISTER}"
        self._declared.add(name)
        return name

    def _number(self, slot: int) -> str:
        if slot < _FIRST_REGISTER:
            return f"vm->slots[{slot}].value"
        if slot >= _FIRST_CONSTANT:
            return f"constants[{slot - _FIRST_CONSTANT}]"
        name = self._variables[slot]
        return name if name[0] == "r" else f"{name}.at[0]"

    def _corners(self, slot: int) -> str:
        name = self._variables.get(slot, "r")
        return name if name[0] == "c" else f"at_all_corners({self._number(slot)})"
