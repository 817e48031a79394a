"""A lighting function as data: traced once, then compared, pickled and compiled without it."""

from collections.abc import Callable
from typing import Any, cast

from ... import _engine
from ..._base import checks
from ..._base.value import Value
from .. import compiler, ir
from ..nodes import ONE, Node, walk, with_sources
from ..steps import Step, Steps, as_nodes
from . import subjects
from .lookups import TextureParameter
from .parameters import FLAG, TEXTURE
from .traced import Traced, lift

type Kinds = tuple[tuple[str, int], ...]

type Varyings = tuple[tuple[str, tuple[int, ...]], ...]

# What each role's function is called with, before its parameters. The vertex's is traced first.
SUBJECTS = {
    "vertex": ("vertex",),
    "lighting": ("surface", "light"),
    "base": ("surface", "indirect"),
    "alpha_function": ("surface",),
}
_RESULTS = {
    "vertex": ((3,), "a position of 3 components, or a dict"),
    "alpha_function": ((1,), "a number or a condition"),
}


class Formula(Value):
    """The arithmetic of a traced function. Give it to `CustomMaterial` in the function's place.

    Parameters
    ----------
    role : "lighting", "base", "vertex" or "alpha_function".
    steps : (operation, earlier steps that it reads, detail), for single numbers.
    color : the steps that give red, green and blue; or the position, or the alpha.
    kinds : each parameter's name and kind.
    varyings : the name and steps of all else that a vertex function gives.
    is_condition : whether it gives true or false.
    """

    _fields = ("role", "steps", "color", "kinds", "varyings", "is_condition")
    role: str
    steps: tuple[Step, ...]
    color: tuple[int, ...]
    kinds: Kinds
    varyings: Varyings
    is_condition: bool
    _name = "function"  # only for display

    def __init__(
        self,
        role: str,
        steps: tuple[Step, ...],
        color: tuple[int, ...],
        kinds: Kinds,
        varyings: Varyings = (),
        is_condition: bool = False,
    ) -> None:
        self._set(role=role, steps=steps, color=color, kinds=kinds)
        self._set(varyings=varyings, is_condition=is_condition, _compiled=None)

    def _program(self, vertex: Formula | None = None) -> compiler.Program | None:
        """Compile this, with the vertex function's varyings. None if it would do nothing."""
        compiled = vars(self)["_compiled"]
        if compiled is None or compiled[0] is not vertex:
            self._set(_compiled=(compiled := (vertex, self._compile(vertex))))
        return cast("compiler.Program | None", compiled[1])

    def _compile(self, vertex: Formula | None) -> compiler.Program | None:
        results = [Node("step", detail=place) for place in self.color]
        if any(step[0] == "varying" for step in self.steps):
            own = as_nodes(self.steps)
            results = walk([own[place] for place in self.color], _varyings_of(vertex))
        role, outputs, traits = self.role, compiler.Outputs(results), 0
        if role == "alpha_function":
            role, outputs = "alpha", compiler.Outputs(alpha=results[0])
        elif role == "vertex":
            normal = [Node("step", detail=p) for p in dict(self.varyings).get("normal", ())]
            if not results and not normal:
                return None
            position = results or subjects.attribute("position", 3).parts
            role, outputs = "position", compiler.Outputs([*position, ONE], normal=normal)
            traits = _engine.TRAIT_BENDS_NORMALS if normal else 0
        try:
            return compiler.compile_program(role, outputs, traits, self.steps)
        except compiler.LimitError as error:
            advice = "shorten its loops, or tabulate part of it for lp.ramp or lp.sample"
            raise ValueError(f"a lighting function {error}; {advice}") from None

    def __reduce__(self) -> tuple[Any, ...]:
        return *super().__reduce__(), {"_name": self._name}

    def __repr__(self) -> str:
        return f"<traced {self._name}>"


def _varyings_of(vertex: Formula | None) -> Callable[[Node, list[Node]], Node]:
    made, places = (as_nodes(vertex.steps), dict(vertex.varyings)) if vertex else ([], {})

    def substitute(node: Node, sources: list[Node]) -> Node:
        if node.operation != "varying":
            return with_sources(node, sources)
        name, component = node.detail
        if component >= len(places.get(name, ())):
            raise ValueError(f"the vertex function no longer gives all of surface.{name}")
        return ir.interpolate(made[places[name][component]])

    return substitute


def _parameter(name: str, kind: int) -> Traced | TextureParameter:
    if kind == TEXTURE:
        return TextureParameter(name)
    return Traced((Node("parameter", detail=(name, k)) for k in range(kind or 1)), kind == FLAG)


def _checked(name: str, role: str, result: Any) -> tuple[Node, ...]:
    sizes, wanted = _RESULTS.get(role, ((1, 3), "a colour of 3 components or a grey level"))
    if result is None or len(parts := lift(result).parts) not in sizes:
        raise ValueError(f"{name} must return {wanted}, got {checks.describe(result)}")
    return parts * (sizes[-1] // len(parts))


def trace(
    role: str, function: Callable[..., Any], kinds: Kinds, vertex: Formula | None = None
) -> Formula:
    """Call the function once and return what it did."""
    name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
    sizes = {each: len(places) for each, places in vertex.varyings} if vertex else {}
    given = subjects.of_role(role, sizes)
    result = function(*given, **{name: _parameter(name, kind) for name, kind in kinds})
    steps, others = Steps(), {}
    if role == "vertex" and isinstance(result, dict):
        others = {key: lift(value).parts for key, value in result.items() if key != "position"}
        subjects.check_varyings(name, {key: len(parts) for key, parts in others.items()})
        parts = _checked(name, role, result["position"]) if "position" in result else ()
    else:
        parts = _checked(name, role, result)
    places = tuple(steps.include(parts))
    varyings = tuple((key, tuple(steps.include(parts))) for key, parts in others.items())
    is_condition = role == "alpha_function" and lift(result).is_bool
    formula = Formula(role, tuple(steps.items), places, kinds, varyings, is_condition)
    formula._set(_name=name)
    return formula
