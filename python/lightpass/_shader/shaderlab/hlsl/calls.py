"""The third layer of lowering: calls, which are all inlined."""

from collections.abc import Sequence

from ... import ir
from ..source import lacking
from . import flow, library, lookups, operators, syntax
from .expressions import Expressions
from .flow import Path, Slot
from .intrinsics import CORE_INTRINSICS, INTRINSICS
from .names import Frame, located
from .types import BOOL, FLOAT, VOID, Numeric, Type, vector
from .values import Misuse, Value, assemble, conversion_cost, convert, logical_or, zero

NOTHING = Value(VOID, ())
DISCARDED = Slot(BOOL, (ir.ZERO,))

# Macros through which a shader gives built-in code a function of its own, and their defaults.
_HOOKS = {"UNITY_BRDF_PBS": "BRDF1_Unity_PBS", "UNITY_SETUP_BRDF_INPUT": "SpecularSetup"}
_RESHAPING = 10  # from this cost on, an overload loses to an intrinsic of the same name


class Calls(Expressions):
    in_fragment = False
    enclosing: tuple[ir.Node, ...] = ()  # the conditions of the callers' paths

    def run_body(self, body: syntax.Block) -> Path | None:
        raise NotImplementedError

    def call(self, call: syntax.Call) -> Value:
        name = call.name
        if self.frame.is_built_in and name in ("DEFINED", "IN_FRAGMENT"):
            asked = [each.name for each in call.arguments if isinstance(each, syntax.Name)]
            holds = any(n in self.macros for n in asked) if asked else self.in_fragment
            return Value(BOOL, (ir.ONE if holds else ir.ZERO,))
        arguments = [self.evaluate(argument) for argument in call.arguments]
        if call.owner is not None:
            return lookups.method(self.evaluate(call.owner), name, arguments)
        if _is_old_projection(call, arguments):
            name, arguments = "UnityObjectToClipPos", arguments[1:]
        candidates = self.functions(name, self.frame.is_built_in)
        if name in _HOOKS:
            name = self.macros.get(name, _HOOKS[name])
            candidates = self.functions(name)
        function, cost = self._best(candidates, arguments)
        is_intrinsic = name in INTRINSICS and INTRINSICS[name][0] == len(arguments)
        if function and not (is_intrinsic and (cost >= _RESHAPING or self._is_running(function))):
            return self._call_function(function, call, arguments)
        if candidates and not is_intrinsic:
            given = ", ".join(str(argument.type) for argument in arguments)
            wanted = " or ".join(_signature(candidate) for candidate in candidates[:4])
            raise Misuse(f"{name} takes {wanted}, not ({given})")
        return self._call_intrinsic(call, arguments)

    def _call_intrinsic(self, call: syntax.Call, arguments: list[Value]) -> Value:
        name = call.name
        known = INTRINSICS.get(name) or (self.frame.is_built_in and CORE_INTRINSICS.get(name))
        count = known[0] if known else {"clip": 1, "sincos": 3, "modf": 2}.get(name)
        if count is not None and count != len(arguments):
            raise Misuse(f"{name} takes {count} arguments, not {len(arguments)}")
        if known:
            return known[1](*arguments)
        if count is not None:
            return self._call_with_effect(call, arguments[0])
        if lookups.FUNCTION.fullmatch(name):
            return self._from_light_table(arguments) or lookups.function(name, arguments)
        if (kind := self.named_type(name)) is None:
            raise self.undeclared(name, [*INTRINSICS, *library.names()])
        if len(arguments) == 1 and isinstance(kind, Numeric):  # Cg allows float3(x)
            return convert(arguments[0], kind)
        return assemble(kind, arguments)

    def _from_light_table(self, arguments: list[Value]) -> Value | None:
        """The core has Unity's light textures only at the fragment's own place in them."""
        table = (
            arguments[0].scalars[0].detail if len(arguments) > 1 and arguments[0].scalars else ""
        )
        if table not in ("_LightTexture0", "_LightTextureB0", "_ShadowMapTexture"):
            return None
        if table == "_LightTextureB0" or (table == "_LightTexture0" and "POINT" in self.macros):
            u = convert(arguments[1], FLOAT)
            if not self.in_fragment or u.scalars[0].operation != "dot":
                return self.inline(self.functions("UnityFalloff", True)[0], [u])[0]
        elif not self.in_fragment:
            raise Misuse(lacking("cones, cookies or shadows in a vertex program"))
        return None

    def _call_with_effect(self, call: syntax.Call, x: Value) -> Value:
        if call.name == "clip":
            self.discard(INTRINSICS["any"][1](operators.binary("<", x, zero(FLOAT))).scalars[0])
            return NOTHING
        names = ("sin", "cos") if call.name == "sincos" else ("trunc",)
        results = [INTRINSICS[name][1](x) for name in names]
        for target, result in zip(call.arguments[1:], results, strict=True):
            self.store(*self.reference(target), result)
        return operators.binary("-", x, results[0]) if call.name == "modf" else NOTHING

    def discard(self, condition: ir.Node) -> None:
        if not self.in_fragment:
            raise Misuse("only a fragment can be discarded")
        self.path.variables[DISCARDED] = (logical_or(self.path[DISCARDED][0], condition),)

    def _is_running(self, function: syntax.Function) -> bool:
        return any(frame.function is function for frame in self.frames)

    def types_of(self, function: syntax.Function) -> tuple[Type, list[Type]]:
        """Return the types of a function's result and of its parameters."""
        self.frames.append(_frame(function))
        try:
            return self.type_of(function.result), [self.type_of(p) for p in function.parameters]
        except Misuse as misuse:
            raise located(misuse, function) from None
        finally:
            self.frames.pop()

    def _best(
        self, candidates: Sequence[syntax.Function], arguments: Sequence[Value]
    ) -> tuple[syntax.Function | None, int]:
        best, least = None, 0
        for function in candidates:
            self.spend(1 + len(function.parameters))
            rest = function.parameters[len(arguments) :]
            if len(arguments) > len(function.parameters) or not all(p.initial for p in rest):
                continue
            kinds = self.types_of(function)[1]
            costs = [conversion_cost(a.type, k) for a, k in zip(arguments, kinds, strict=False)]
            total = sum(cost for cost in costs if cost)
            if None not in costs and (best is None or total < least):
                best, least = function, total
        return best, least

    def _call_function(
        self, function: syntax.Function, call: syntax.Call, arguments: Sequence[Value]
    ) -> Value:
        result, finals = self.inline(function, arguments)
        for parameter, target, value in zip(
            function.parameters, call.arguments, finals, strict=False
        ):
            if is_output(parameter):
                self.store(*self.reference(target), value)
        return result

    def inline(
        self, function: syntax.Function, arguments: Sequence[Value]
    ) -> tuple[Value, list[Value]]:
        """Return a call's result, and what its parameters end as."""
        if self._is_running(function):
            raise Misuse(f"{function.result.name} calls itself, which HLSL does not allow")
        assert function.body
        result_type, kinds = self.types_of(function)
        frame, condition, enclosing = _frame(function), self.path.condition, self.enclosing
        frame.result = Slot(result_type, origin=id(function))
        self.frames.append(frame)
        self.enclosing += (condition,)
        self.path.condition = ir.ONE
        try:
            slots = self._bind(function, kinds, arguments)
            end = self.run_body(function.body)
        finally:
            self.frames.pop()
            self.enclosing = enclosing
        if result_type is not VOID and not frame.exits["return"]:
            raise function.place.error(f"{function.result.name} must return a {result_type}")
        self.path = self.join([*frame.exits["return"], end]) or self.path
        self.path.condition = condition
        result, *finals = (Value(s.type, self.path.variables.pop(s)) for s in slots)
        return result, finals

    def _bind(
        self, function: syntax.Function, kinds: Sequence[Type], arguments: Sequence[Value]
    ) -> list[Slot]:
        slots = [self.frame.result]
        self.path.variables[slots[0]] = zero(slots[0].type).scalars
        self.spend(slots[0].type.size)
        for k, (parameter, kind) in enumerate(zip(function.parameters, kinds, strict=True)):
            value = arguments[k] if k < len(arguments) else self.initial_value(parameter)
            slots.append(Slot(kind, origin=id(parameter)))
            self.path.variables[slots[-1]] = convert(value, kind).scalars
            self.frame.scopes[0][parameter.name] = slots[-1]
            self.spend(kind.size // 4)
        return slots

    def join(self, paths: Sequence[Path | None]) -> Path | None:
        for path in [path for path in paths if path][1:]:
            self.spend(sum(map(len, path.variables.values())) // 32)
        return flow.join(paths)


def is_output(parameter: syntax.Variable) -> bool:
    return not parameter.qualifiers.isdisjoint(("out", "inout"))


def _frame(function: syntax.Function) -> Frame:
    is_built_in = any(function is f for f in library.declarations(function.result.name))
    return Frame(function, is_built_in, scopes=[{}], exits={"return": []})


def _signature(function: syntax.Function) -> str:
    return f"({', '.join(parameter.type for parameter in function.parameters)})"


def _is_old_projection(call: syntax.Call, arguments: Sequence[Value]) -> bool:
    """Unity rewrites `mul(UNITY_MATRIX_MVP, v)` when it imports a shader."""
    if call.name != "mul" or len(arguments) != 2 or arguments[1].type != vector("float", 4):
        return False
    matrix = call.arguments[0]
    return isinstance(matrix, syntax.Name) and matrix.name == "UNITY_MATRIX_MVP"
