"""From steps to the program that csrc/scene/program.h describes, by way of the one optimiser."""

import struct
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from .. import _engine
from . import core
from .assembly import Assembly
from .factoring import factor
from .fusion import fuse
from .gathering import gather
from .loops import without_dead_state
from .nodes import ONE, ZERO, Node
from .steps import Step, Steps, count_uses
from .transposition import transpose

_LOBE_SLOTS = 4


class LimitError(ValueError):
    """A program is larger than the core can hold."""


class Values(Protocol):
    """A material's parameters, as one colour space sees them."""

    def number(self, operation: str, detail: Any) -> float: ...
    def texture(self, detail: Any, is_cube: bool) -> tuple[Any, ...]: ...


class Outputs(NamedTuple):
    """The fields of `Results`. `color` is the position in a program of that role."""

    color: Sequence[Node] = (ZERO, ZERO, ZERO)
    alpha: Node = ONE
    kept: Node = ONE
    steady: Sequence[Node] = (ZERO, ZERO, ZERO)
    normal: Sequence[Node] | None = None  # of a moved vertex


class Program(NamedTuple):
    """Code that waits for the values of its parameters."""

    role: str
    code: bytes
    setup_count: int
    results: bytes
    lobe_count: int
    constants: tuple[Step, ...]
    samplers: tuple[Any, ...]
    cubes: tuple[Any, ...]
    traits: int
    reflects: bool

    def handle(self, values: Values) -> object:
        return _engine.program(
            core.ROLES.index(self.role),
            self.code,
            self.setup_count,
            self.results,
            self.lobe_count,
            self.traits,
            b"".join(_packed(step, values) for step in self.constants),
            tuple(values.texture(detail, is_cube=False) for detail in self.samplers),
            tuple(values.texture(detail, is_cube=True) for detail in self.cubes),
        )


def _packed(constant: Step, values: Values) -> bytes:
    operation, _, detail = constant
    if operation == "integer":
        return struct.pack("=i", detail)
    number = float.fromhex(detail) if operation == "constant" else values.number(operation, detail)
    return struct.pack("f", number)


def compile_program(
    role: str, outputs: Outputs, traits: int = 0, known: Sequence[Step] = ()
) -> Program:
    """Optimise and assemble, or raise `LimitError`. "step" nodes are places among `known`."""
    steps, results, lobe_count = _optimised(role, outputs, Steps(known))
    assembly = Assembly(steps, results, hoists=True)
    if assembly.register_count > _engine.MAX_REGISTERS:  # hoisted values hold their registers
        assembly = Assembly(steps, results, hoists=False)
    _check_limit("instructions", assembly.instruction_count, _engine.MAX_INSTRUCTIONS)
    _check_limit("numbers at once", assembly.register_count, _engine.MAX_REGISTERS)
    _check_limit("constants", len(assembly.constants), _engine.MAX_CONSTANTS)
    _check_limit("textures", len(assembly.samplers), _engine.MAX_SAMPLERS)
    _check_limit("cube maps", len(assembly.cubes), _engine.MAX_CUBES)
    return Program(
        role,
        assembly.code(),
        assembly.setup_count,
        struct.pack(f"={len(results)}H", *assembly.results()),
        lobe_count,
        tuple(assembly.constants),
        tuple(assembly.samplers),
        tuple(assembly.cubes),
        traits,
        any(steps[place][0] == "sample_reflection" for place in count_uses(steps, results)),
    )


def _optimised(role: str, outputs: Outputs, table: Steps) -> tuple[list[Step], list[int], int]:
    """Return steps, the places of the `Results`, and the number of lobes."""
    others = table.include([*outputs.color, outputs.alpha, outputs.kept, *outputs.steady])
    lobes, others = others[: len(outputs.color)], others[len(outputs.color) :]
    if role == "position":
        lobes += table.include([*(outputs.normal or [ZERO] * 3), ZERO])
    steps = without_dead_state(table.items, lobes + others)
    if role != "position":
        steps, places = transpose(steps, lobes + others, finds_direction=role == "pass")
        if role == "pass":
            steps, places = gather(steps, places)
        others = places[3:]
        steps, lobes = factor(steps, places[:3], others)
    lobe_count = len(lobes) // _LOBE_SLOTS - 1
    steps = fuse(steps, lobes + others)
    return steps, lobes + lobes[-_LOBE_SLOTS:] * (2 - lobe_count) + others, lobe_count


def _check_limit(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise LimitError(f"may need at most {limit:,} {what}, but this needs {count:,}")
