"""A shader's variants: each is compiled when a frame first needs it, for all of its materials."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from .. import _engine
from . import draws
from .compiler import LimitError, Program, Values
from .description import CULL_MODES, Pass, Shader, ShaderError, State, Variant
from .linking import DEPTH_TEXTURE, ONE_SIDED, Geometry, Linker, screen_number

_GAMMA = "UNITY_COLORSPACE_GAMMA"
_CULL_BACK = CULL_MODES.index("Back")
_LIGHT_KEYWORDS = frozenset(("DIRECTIONAL", "DIRECTIONAL_COOKIE", "POINT", "POINT_COOKIE", "SPOT"))
# A pass's geometry is taken from one variant, since it is needed before the lights are ranked.
_PLAINEST = frozenset(("DIRECTIONAL", "LIGHTPROBE_SH"))
_PLAINEST_CASTER = frozenset(("SHADOWS_DEPTH",))

Keywords = frozenset[str]


class PassFacts(NamedTuple):
    geometry: Geometry = Geometry(None, None, False)
    sources: frozenset[str] = frozenset()


class Variants:
    """What has been compiled of one shader. It holds no material's values."""

    def __init__(self, shader: Shader) -> None:
        if len(shader.passes) > _engine.MAX_PASSES:
            raise ShaderError(
                f"a shader may have at most {_engine.MAX_PASSES} passes, "
                f"but {shader.name} has {len(shader.passes)}"
            )
        self.shader = shader
        grabs = (each.name for each in shader.passes if each.light_mode == "Grab")
        self._screens = frozenset((DEPTH_TEXTURE, *grabs))
        self._graphs: dict[tuple[int, Keywords], Variant] = {}
        self._facts: dict[tuple[int, Keywords, bool], PassFacts] = {}
        self._programs: dict[tuple[int, Keywords], Program] = {}
        self._wanted: dict[tuple[int, Keywords], dict[int, Program]] = {}  # by the core's keys

    def facts(self, index: int, keywords: Keywords, state: State) -> PassFacts:
        each = self.shader.passes[index]
        if each.light_mode in ("Grab", "ForwardAdd"):
            return PassFacts()
        is_caster = each.light_mode == "ShadowCaster"
        keywords = self._known(each, keywords | (_PLAINEST_CASTER if is_caster else _PLAINEST))
        fades = draws.fades(state) and not is_caster
        if (key := (index, keywords, fades)) not in self._facts:
            with self._linker(index, keywords) as linker:
                self._facts[key] = PassFacts(linker.geometry(fades), linker.sources())
        return self._facts[key]

    def handle(
        self, keywords: Keywords, states: Sequence[State], queue: int, values: Values, gamma: bool
    ) -> object:
        """Return the core's shader for one material, with the variants that others have needed."""
        facts = [self.facts(index, keywords, state) for index, state in enumerate(states)]
        keywords |= {_GAMMA} if gamma else set()
        keywords |= {ONE_SIDED} if all(state.cull == _CULL_BACK for state in states) else set()
        listed = [
            self._draw(index, keywords, state, facts[index].geometry, values)
            for index, state in enumerate(states)
        ]
        is_guess = any(each.geometry.needs_light for each in facts)
        return _engine.shader(
            queue,
            is_guess or draws.needs_order(listed, queue),
            any(DEPTH_TEXTURE in each.sources for each in facts),
            draws.packed(listed),
            partial(self._compile, keywords, values),
        )

    def _draw(
        self, index: int, keywords: Keywords, state: State, geometry: Geometry, values: Values
    ) -> draws.Draw:
        each = self.shader.passes[index]
        known = self._wanted.get((index, keywords), {}).copy()
        return draws.Draw(
            "ForwardBase" if each.light_mode == "Always" else each.light_mode,
            state,
            geometry.position and geometry.position.handle(values),
            geometry.alpha and geometry.alpha.handle(values),
            screen_number(each.name) if each.light_mode == "Grab" else 0,
            tuple((key, program.handle(values)) for key, program in known.items()),
        )

    def _compile(
        self, own: Keywords, values: Values, index: int, key: int, lighting: Iterable[str]
    ) -> object:
        """The core calls this for a variant that it lacks."""
        each = self.shader.passes[index]
        keywords = self._known(each, own.union(lighting))
        if (index, keywords) not in self._programs:
            with self._linker(index, keywords) as linker:
                self._programs[index, keywords] = linker.program(each.light_mode == "ForwardAdd")
        program = self._wanted.setdefault((index, own), {})[key] = self._programs[index, keywords]
        return program.handle(values)

    @staticmethod
    def _known(each: Pass, keywords: Keywords) -> Keywords:
        """Return those that make a difference to the front end or to the linker."""
        return keywords & (each.keywords | _LIGHT_KEYWORDS | {_GAMMA, ONE_SIDED})

    @contextmanager
    def _linker(self, index: int, keywords: Keywords) -> Iterator[Linker]:
        each = self.shader.passes[index]
        declared = keywords & (each.keywords | {_GAMMA})
        if (index, declared) not in self._graphs:
            assert each.compile is not None
            self._graphs[index, declared] = each.compile(declared)
        try:
            yield Linker(self._graphs[index, declared], keywords, self._screens)
        except LimitError as error:
            where = f"{self.shader.name}, pass {index + 1} ({each.light_mode})"
            raise ShaderError(f"{where}: a pass {error}") from None
