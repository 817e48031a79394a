"""The second layer of lowering: expressions."""

from functools import lru_cache

from ... import ir
from . import operators, parts, syntax
from .flow import Slot
from .names import Names, located
from .parts import OutOfRange, Part
from .types import Numeric, Type
from .values import Misuse, Value, cast, common_type, convert, select


@lru_cache(maxsize=1024)
def _literal(base: str, value: float) -> Value:
    node = ir.integer(int(value)) if base.endswith("int") else ir.constant(value)
    return Value(Numeric(base), (node,))


class Expressions(Names):
    unrolling = 0  # how many loops around this point are being unrolled

    def call(self, call: syntax.Call) -> Value:
        raise NotImplementedError

    def evaluate(self, expression: syntax.Expression) -> Value:
        depth = self.depth
        try:
            self.descend()
            value = self._evaluate(expression)
            self.spend(1 + (0 if isinstance(expression, syntax.Name) else len(value.scalars)))
            return value
        except Misuse as misuse:
            if self.unrolling and isinstance(misuse, OutOfRange):
                raise
            raise located(misuse, expression) from None
        finally:
            self.depth = depth

    def _evaluate(self, expression: syntax.Expression) -> Value:
        match expression:
            case syntax.Name():
                slot = self.variable(expression.name)
                return Value(slot.type, self.path[slot])
            case syntax.Member() | syntax.Index():
                owner = self.evaluate(expression.owner)
                return self._part(owner.type, expression).read(owner.scalars)
            case syntax.Binary():
                return self._chain(expression)
            case syntax.Number():
                return _literal(expression.base, expression.value)
            case syntax.Call():
                return self.call(expression)
            case syntax.Assign():
                return self._assign(expression)
            case syntax.Unary():
                return operators.unary(expression.operator, self.evaluate(expression.operand))
            case syntax.Conditional():
                return self._conditional(expression)
            case syntax.Cast():
                kind = self.type_of(syntax.Variable(expression.place, "", type=expression.type))
                return cast(self.evaluate(expression.operand), kind)
        raise Misuse("braces may only give a variable its first value")

    def _chain(self, last: syntax.Binary) -> Value:
        """A long sum is not a deep one."""
        links = [last]
        while isinstance(links[-1].left, syntax.Binary):
            links.append(links[-1].left)
        value = self.evaluate(links[-1].left)
        for link in reversed(links):
            value = operators.binary(link.operator, value, self.evaluate(link.right))
            self.spend(len(value.scalars))
        return value

    def _conditional(self, expression: syntax.Conditional) -> Value:
        """HLSL evaluates both sides, and chooses for each component."""
        test, a, b = (self.evaluate(operand) for operand in expression[1:])
        kind: Type = a.type
        if isinstance(kind, Numeric):
            kind = Numeric(common_type([a, b]).base, common_type([test, a, b]).shape)
            tests = convert(test, kind._replace(base="bool")).scalars
        else:
            tests = convert(test, Numeric("bool")).scalars * kind.size
        rows = convert(a, kind).scalars, convert(b, kind).scalars
        return Value(kind, tuple(map(select, tests, *rows, strict=True)))

    def _part(self, owner: Type, expression: syntax.Member | syntax.Index) -> Part:
        if isinstance(expression, syntax.Member):
            return parts.member(owner, expression.name)
        part = parts.element(owner, self.evaluate(expression.position))
        self.spend(part.cost)
        return part

    def reference(self, target: syntax.Expression) -> tuple[Slot, Part]:
        """Return what an assignment or an `out` argument writes to."""
        steps = []
        while not isinstance(target, syntax.Name):
            if isinstance(target, syntax.Unary) and target.operator == "(":
                target = target.operand
            elif isinstance(target, syntax.Member | syntax.Index):
                steps.append(target)
                target = target.owner
            else:
                raise Misuse("only a variable, or a part of one, can be assigned to")
        slot = self.variable(target.name)
        if slot.is_constant:
            raise Misuse(f"'{target.name}' is const, and cannot be assigned to")
        part = parts.fixed(slot.type, range(slot.type.size))
        for step in reversed(steps):
            inner = self._part(part.type, step)
            self.spend(len(part.choices) * inner.cost)
            part = inner.of(part)
        return slot, part

    def store(self, slot: Slot, part: Part, value: Value) -> Value:
        value = convert(value, part.type)
        self.spend(slot.type.size // 64)
        self.path.variables[slot] = part.written(self.path[slot], value)
        return value

    def _assign(self, assignment: syntax.Assign) -> Value:
        value = self.evaluate(assignment.value)
        slot, part = self.reference(assignment.target)
        if not assignment.operator:
            return self.store(slot, part, value)
        old = part.read(self.path[slot])
        new = self.store(slot, part, operators.binary(assignment.operator, old, value))
        return old if assignment.gives_old else new
