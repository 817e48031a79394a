"""A pass's code, and how one variant of it is compiled."""

import re
from collections.abc import Iterable, Sequence

from ..description import LightMode, Variant
from .files import Files
from .hlsl import library, parser, syntax
from .hlsl.preprocessor import Preprocessor
from .hlsl.stages import Stage, link
from .hlsl.statements import Lowering
from .hlsl.values import Misuse
from .pragmas import Keywords, Pragma, read_pragmas
from .source import Excerpt, File, Place, whole

_PRELUDE = whole(File("prelude", '#include "HLSLSupport.cginc"', built_in=True))


class Unit:
    """The code of one variant, to which more may be added."""

    def __init__(self, files: Files, definitions: Iterable[str]) -> None:
        self._preprocessor = Preprocessor(files.include, definitions)
        self._types = set(library.struct_names())
        self.declarations: list[syntax.Statement] = []
        self.words: set[str] = set()
        self.add([_PRELUDE])

    def add(self, excerpts: Iterable[Excerpt]) -> None:
        tokens = [token for excerpt in excerpts for token in self._preprocessor.run(excerpt)]
        self.words.update(token.value for token in tokens)
        self.declarations += parser.parse(tokens, self._types)
        self._types.update(d.name for d in self.declarations if isinstance(d, syntax.Struct))

    def stage(self, name: str, place: Place) -> Stage:
        lowering = Lowering(self.declarations, self._preprocessor.definitions())
        if not (found := lowering.functions(name)):
            raise place.error(f"there is no function '{name}'")
        return Stage(lowering, found[0])


class Program:
    """Vertex and fragment functions. `place` takes the blame for mistakes in built-in code."""

    def __init__(
        self, excerpts: Sequence[Excerpt], place: Place, light_mode: LightMode, files: Files
    ) -> None:
        self.excerpts = excerpts
        self.place = place
        self.light_mode = light_mode
        self.files = files
        self.pragmas = list(read_pragmas(excerpts))
        self.keywords = Keywords(self.pragmas)

    def pragma(self, name: str) -> Pragma | None:
        return next((p for p in reversed(self.pragmas) if p.name == name and p.arguments), None)

    def compile(self, enabled: frozenset[str]) -> Variant:
        try:
            return link(*self.entry_points(self._definitions(enabled)))
        except Misuse as misuse:
            raise self.place.error(str(misuse)) from None

    def entry_points(self, definitions: list[str]) -> tuple[Stage, Stage]:
        vertex = fragment = self._unit([*definitions, "SHADER_STAGE_VERTEX 1"])
        if not self.files.words.isdisjoint(("SHADER_STAGE_VERTEX", "SHADER_STAGE_FRAGMENT")):
            fragment = self._unit([*definitions, "SHADER_STAGE_FRAGMENT 1"])
        return self._entry(vertex, "vertex"), self._entry(fragment, "fragment")

    def _unit(self, definitions: list[str]) -> Unit:
        unit = Unit(self.files, definitions)
        unit.add(self.excerpts)
        return unit

    def _entry(self, unit: Unit, stage: str) -> Stage:
        if (pragma := self.pragma(stage)) is None:
            raise self.place.error(f"this program has no #pragma {stage}")
        return unit.stage(pragma.arguments[0], pragma.place)

    def _definitions(self, enabled: frozenset[str]) -> list[str]:
        names = self.keywords.chosen(enabled) + sorted(enabled & {"UNITY_COLORSPACE_GAMMA"})
        if self.light_mode != "Always":
            names.append(f"UNITY_PASS_{self.light_mode.upper()}")
        target = self.pragma("target")
        level = target and re.fullmatch(r"(\d)\.?(\d?)", target.arguments[0])
        model = f"{level[1]}{level[2] or 0}" if level else "30" if target else "25"
        return [f"SHADER_TARGET {model}", *(f"{name} 1" for name in names)]
