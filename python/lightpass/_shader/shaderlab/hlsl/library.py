"""The built-in includes.

Only their directives go through the preprocessor. Their code asks for keywords with `DEFINED(X)`,
so it is the same for every variant: a declaration is parsed once, when a shader first names it.
"""

import re
from collections.abc import Container
from functools import cache
from pathlib import Path

from ..source import Excerpt, File, Place, read_built_in
from . import parser, syntax
from .tokens import lines_of

_FOLDER = Path(__file__).parents[1] / "include"
_STANDARD = "UnityStandardCore.cginc"
_DIRECTIVE = re.compile(r"^[ ]*#(?:.*\\\n)*.*", re.MULTILINE)
# A declaration starts in the first column, and runs to the next one.
_DECLARATION = re.compile(r"^[a-zA-Z][\w ]* (\w+) ?[(\[{;=].*(?:\n[ }].*|\n(?=\n ))*", re.MULTILINE)

# Unity's other includes, by the one that holds what the forward path needs of them.
_MERGED = {
    "HLSLSupport": ["UnityShaderUtilities"],
    "UnityCG": ["UnityUI", "UnityMetaPass", "UnityGBuffer"],
    "AutoLight": ["UnityShadowLibrary"],
    "UnityGlobalIllumination": ["UnityLightingCommon", "UnityImageBasedLighting"],
    "UnityStandardCore": ["UnityStandardCoreForward", "UnityStandardInput", "UnityStandardShadow"],
    "UnityStandardUtils": ["UnityStandardConfig"],
}


@cache
def _files() -> dict[str, File]:
    names = sorted(path.name for path in _FOLDER.iterdir())
    files = {name.lower(): read_built_in(f"include/{name}") for name in names}
    for holder, others in _MERGED.items():
        files |= {f"{other}.cginc".lower(): files[f"{holder}.cginc".lower()] for other in others}
    return files


@cache
def _directives(file: File) -> Excerpt:
    lines, line_count = [], 0
    for match in _DIRECTIVE.finditer(file.text):
        line = file.text.count("\n", 0, match.start())
        lines.append("\n" * (line - line_count) + match.group())
        line_count = line + match.group().count("\n")
    return Excerpt(Place(file, 1), "".join(lines))


def include(name: str) -> Excerpt | None:
    file = _files().get(name.lower())
    return _directives(file) if file else None


@cache
def _index() -> dict[str, list[Excerpt]]:
    index: dict[str, list[Excerpt]] = {}
    for file in dict.fromkeys(_files().values()):
        for match in _DECLARATION.finditer(file.text):
            place = Place(file, file.text.count("\n", 0, match.start()) + 1)
            index.setdefault(match[1], []).append(Excerpt(place, match.group()))
    return index


@cache
def struct_names() -> frozenset[str]:
    return frozenset(name for name, found in _index().items() if found[0].text.startswith("struct"))


def names() -> list[str]:
    return list(_index())


def is_hidden(name: str, macros: Container[str]) -> bool:
    """A shader may use most names without their include, but not the Standard shader's."""
    is_standards = name in _index() and _index()[name][0].place.file.name == _STANDARD
    return is_standards and "UNITY_STANDARD_CORE_INCLUDED" not in macros


def declarations(name: str) -> list[syntax.Statement]:
    return _parsed(name) if name in _index() else []


@cache
def _parsed(name: str) -> list[syntax.Statement]:
    tokens = [
        token
        for excerpt in _index()[name]
        for line in lines_of(excerpt)
        for token in line
        if token.type != "CPP_WS"
    ]
    return parser.parse(tokens, struct_names())
