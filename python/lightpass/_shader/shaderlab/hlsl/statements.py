"""The last layer of lowering: statements. Each says whether control can pass its end."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce

from ... import ir
from ...ir import Node
from . import flow, operators, syntax
from .calls import Calls
from .flow import Path, Slot
from .names import located, name_of
from .parts import OutOfRange
from .types import BOOL, VOID
from .values import Misuse, convert, logical_and, logical_not, logical_or, zero

MAX_LOOP_DEPTH = 8

# Past either, a loop with constant bounds stays a loop.
_UNROLLED_TRIPS = 64
_UNROLLED_STEPS = 3000


class Lowering(Calls):
    """Runs HLSL on IR nodes in place of numbers."""

    def __init__(self, declarations: Sequence[syntax.Statement], macros: Mapping[str, str]) -> None:
        super().__init__(declarations, macros)
        self._loop_depth = 0
        self._carried: dict[int, set[int]] = {}  # for each true loop, the origins that it changes

    def run_body(self, body: syntax.Block) -> Path | None:
        return self.path if self.run(body) else None

    def run(self, statement: syntax.Statement) -> bool:
        depth = self.depth
        try:
            self.descend()
            self.spend(1)
            return self._run(statement)
        except Misuse as misuse:
            if self.unrolling and isinstance(misuse, OutOfRange):
                raise
            raise located(misuse, statement) from None
        finally:
            self.depth = depth

    def _run(self, statement: syntax.Statement) -> bool:
        match statement:
            case syntax.Evaluate():
                self.evaluate(statement.expression)
            case syntax.Block(is_scope=False):
                return all(map(self.run, statement.statements))
            case syntax.Block():
                with self._scope():
                    return all(map(self.run, statement.statements))
            case syntax.Jump():
                return self._jump(statement)
            case syntax.Branch():
                return self._branch(statement)
            case syntax.Loop():
                return self._loop(statement)
            case syntax.Switch():
                return self._switch(statement)
            case syntax.Label():
                raise Misuse("a case must stand directly in a switch")
            case _:
                self._declare(statement)
        return True

    @contextmanager
    def _scope(self) -> Iterator[None]:
        scopes = self.frame.scopes
        scopes.append({})
        try:
            yield
        finally:
            for meaning in scopes.pop().values():
                if isinstance(meaning, Slot):
                    self.path.variables.pop(meaning, None)

    @contextmanager
    def _catching(self, *jumps: str) -> Iterator[list[list[Path]]]:
        """Collect the paths that leave by some kinds of jump."""
        frame, outer = self.frame, self.frame.exits
        frame.exits = outer | {jump: [] for jump in jumps}
        try:
            yield [frame.exits[jump] for jump in jumps]
        finally:
            frame.exits = outer

    def _continue_on(self, path: Path | None) -> bool:
        self.path = path or Path(ir.ZERO, dict(self.path.variables))
        return path is not None

    def _fork(self, path: Path, condition: Node) -> Path:
        self.spend(len(path.variables) // 16)
        return path.where(condition)

    def _test(self, condition: syntax.Expression | None) -> Node:
        return convert(self.evaluate(condition), BOOL).scalars[0] if condition else ir.ONE

    def _declare(self, declaration: syntax.Statement) -> None:
        scope, name = self.frame.scopes[-1], name_of(declaration)
        if isinstance(declaration, syntax.Struct):
            scope[name] = self.record(declaration)
        elif isinstance(declaration, syntax.Typedef):
            scope[name] = self.type_of(declaration.alias)
        elif isinstance(declaration, syntax.Variable):
            value = self.initial_value(declaration)
            slot = Slot(value.type, None, "const" in declaration.qualifiers, id(declaration))
            scope[name], self.path.variables[slot] = slot, value.scalars

    def _jump(self, jump: syntax.Jump) -> bool:
        if jump.kind == "discard":  # The fragment runs on, for its neighbours' derivatives.
            self.discard(ir.ONE)
            return True
        if jump.kind not in self.frame.exits:
            raise Misuse(f"'{jump.kind}' stands outside a loop")
        result = self.frame.result
        if jump.value is not None:
            value = convert(self.evaluate(jump.value), result.type)
            self.path.variables[result] = value.scalars
        elif jump.kind == "return" and result.type is not VOID:
            raise Misuse(f"a {result.type} must be returned")
        self.frame.exits[jump.kind].append(self.path)
        return self._continue_on(None)

    def _branch(self, branch: syntax.Branch) -> bool:
        test = self._test(branch.condition)
        if (known := ir.value_of(test)) is not None:
            taken = branch.if_true if known else branch.if_false
            return taken is None or self._run_scoped(taken)
        before, ends, is_whole = self.path, [], True
        for side, condition in ((branch.if_true, test), (branch.if_false, logical_not(test))):
            self.path = self._fork(before, condition)
            entered = self.path.condition
            if side is None or self._run_scoped(side):
                ends.append(self.path)
            is_whole &= self.path.condition is entered
        if len(ends) < 2:
            return self._continue_on(self.join(ends))
        self.spend(sum(len(ends[0][slot]) for slot in ends[0].differences(ends[1])))
        self.path = flow.choose(test, *ends)
        if is_whole:
            self.path.condition = before.condition
        return True

    def _run_scoped(self, statement: syntax.Statement) -> bool:
        if isinstance(statement, syntax.Block) and not statement.is_scope:
            statement = statement._replace(is_scope=True)
        return self.run(statement)

    def _switch(self, switch: syntax.Switch) -> bool:
        selector, statements = self.evaluate(switch.selector), switch.body.statements
        labels = [label for label in statements if isinstance(label, syntax.Label)]
        tests = {
            id(label): operators.binary("==", selector, self.evaluate(label.value)).scalars[0]
            for label in labels
            if label.value
        }
        unmatched = logical_not(reduce(logical_or, tests.values(), ir.ZERO))
        before, is_live = self.path, False
        with self._catching("break") as (breaks,), self._scope():
            for statement in statements:
                if isinstance(statement, syntax.Label):
                    entering = self._fork(before, tests.get(id(statement), unmatched))
                    for slot in self.frame.scopes[-1].values():  # declared under an earlier case
                        if isinstance(slot, Slot):
                            entering.variables[slot] = zero(slot.type).scalars
                    falling = self.path if is_live else None
                    is_live = self._continue_on(self.join([entering, falling]))
                elif is_live:
                    is_live = self.run(statement)
                elif isinstance(statement, syntax.Block) and not statement.is_scope:
                    self.run(statement)  # its variables are also the later cases'
            skipping = None if len(tests) < len(labels) else before.where(unmatched)
            return self._continue_on(self.join([*breaks, skipping, self.path if is_live else None]))

    def _loop(self, loop: syntax.Loop) -> bool:
        if self._loop_depth == MAX_LOOP_DEPTH:
            raise Misuse(f"loops nest deeper than the limit of {MAX_LOOP_DEPTH}")
        self._loop_depth += 1
        try:
            return self._enter(loop)
        finally:
            self._loop_depth -= 1

    def _enter(self, loop: syntax.Loop) -> bool:
        if loop.start is not None:  # As with Direct3D's compiler, its variables outlive the loop.
            self.run(loop.start)
        enter = self._test(loop.condition) if loop.tests_first else ir.ONE
        if ir.value_of(enter) == 0:
            return True
        before = self.path
        if id(loop) not in self._carried and (is_live := self._unroll(loop, enter)) is not None:
            return is_live
        changed = self._carried.setdefault(id(loop), set())
        changed.update(slot.origin for slot in before.differences(self.path))
        return self._repeat(loop, before, enter, changed)

    def _trip(self, loop: syntax.Loop) -> Node | None:
        """Run the body and the step. Return the next test, or None if no path gets that far."""
        with self._catching("continue") as (continues,):
            is_live = self._run_scoped(loop.body)
        if not self._continue_on(self.join([*continues, self.path if is_live else None])):
            return None
        if loop.step is not None:
            self.evaluate(loop.step)
        return self._test(loop.condition)

    def _unroll(self, loop: syntax.Loop, enter: Node) -> bool | None:
        """Return None if the number of trips varies or is large, and leave a path to discard."""
        before, steps = self.path, self.steps
        self.path = self._fork(before, ir.ONE)
        test: Node | None = enter
        self.unrolling += 1
        try:
            with self._catching("break", "return") as (breaks, returns):
                for _ in range(_UNROLLED_TRIPS + 1):
                    if test is None or ir.value_of(test) == 0:
                        break
                    is_large = self.steps - steps > _UNROLLED_STEPS
                    if ir.value_of(test) is None or breaks or returns or is_large:
                        return None
                    test = self._trip(loop)
                else:
                    return None
        except OutOfRange:
            return None
        finally:
            self.unrolling -= 1
        self.frame.exits["return"] += returns
        is_live = self._continue_on(self.join([*breaks, self.path if test else None]))
        if not returns:
            self.path.condition = before.condition
        return is_live

    def _repeat(self, loop: syntax.Loop, before: Path, enter: Node, changed: set[int]) -> bool:
        """Make a true loop. What it must carry is found by trying, until nothing else changes."""
        returned = Slot(BOOL, (ir.ZERO,), origin=id(loop))
        carried: list[Slot] = [returned]
        carried += [slot for slot in before.variables if slot.origin in changed]
        missed: list[Slot] = []

        def body(state: list[Node]) -> tuple[Node, list[Node]]:
            start = Path(ir.ONE, before.variables | _rows(carried, state, before))
            self.path = self._fork(start, ir.ONE)
            with self._catching("break", "return") as (breaks, returns):
                test = self._trip(loop)
            again = logical_and(self.path.condition, test) if test else ir.ZERO
            for path in returns:
                path.variables[returned] = (ir.ONE,)
            end = self.join([*breaks, *returns, self.path if test else None]) or start
            missed[:] = [slot for slot in start.differences(end) if slot not in carried]
            return again, _state(carried, end)

        enter = reduce(logical_and, self.enclosing, logical_and(before.condition, enter))
        enclosing, self.enclosing = self.enclosing, ()
        while True:
            self.spend(len(initial := _state(carried, before)))
            final = ir.loop(enter, initial, body)
            if not missed:
                break
            carried += missed
            changed.update(slot.origin for slot in missed)
        self.enclosing = enclosing
        self.path = Path(before.condition, before.variables | _rows(carried, final, before))
        (has_returned,) = self.path.variables.pop(returned)
        if ir.value_of(has_returned) != 0:
            self.frame.exits["return"].append(self.path.where(has_returned))
            self.path = self.path.where(logical_not(has_returned))
        return True


def _state(slots: Sequence[Slot], path: Path) -> list[Node]:
    return [node for slot in slots for node in path[slot] if node.operation != "texture"]


def _rows(slots: Sequence[Slot], state: Sequence[Node], like: Path) -> dict[Slot, flow.Row]:
    nodes = iter(state)
    return {
        slot: tuple(old if old.operation == "texture" else next(nodes) for old in like[slot])
        for slot in slots
    }
