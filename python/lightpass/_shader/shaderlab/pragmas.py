"""A program's #pragma lines, which Unity reads before the preprocessor runs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from .source import Excerpt, Place, without_comments

_LIGHTS = "DIRECTIONAL POINT SPOT POINT_COOKIE DIRECTIONAL_COOKIE"
# What each shortcut stands for, as far as lightpass ever turns it on.
_SHORTCUTS = {
    "fwdbase": [
        "DIRECTIONAL",
        "_ LIGHTPROBE_SH",
        "_ LIGHTMAP_ON",
        "_ SHADOWS_SCREEN",
        "_ VERTEXLIGHT_ON",
    ],
    "fwdbasealpha": ["DIRECTIONAL", "_ LIGHTPROBE_SH", "_ LIGHTMAP_ON", "_ VERTEXLIGHT_ON"],
    "fwdadd": [_LIGHTS],
    "fwdadd_fullshadows": [_LIGHTS, "_ SHADOWS_SCREEN SHADOWS_DEPTH SHADOWS_CUBE"],
    "lightpass": [_LIGHTS, "_ SHADOWS_SCREEN SHADOWS_DEPTH SHADOWS_CUBE"],
    "shadowcaster": ["SHADOWS_DEPTH"],
    "fog": ["_ FOG_LINEAR FOG_EXP FOG_EXP2"],
}
_OMISSIONS = {
    "nolightmap": ["LIGHTMAP_ON"],
    "novertexlight": ["VERTEXLIGHT_ON"],
    "noshadow": ["SHADOWS_SCREEN", "SHADOWS_DEPTH", "SHADOWS_CUBE"],
}
_ABSENT = {
    "geometry": "geometry stages",
    "hull": "tessellation stages",
    "domain": "tessellation stages",
    "raytracing": "ray-tracing shaders",
}
_CHOICE = re.compile(r"(multi_compile|shader_feature|dynamic_branch)(_local)?(_vertex|_fragment)?")


class Pragma(NamedTuple):
    place: Place
    name: str
    arguments: Sequence[str]


def read_pragmas(excerpts: Iterable[Excerpt]) -> Iterator[Pragma]:
    for (file, first), text in excerpts:
        for number, line in enumerate(without_comments(text).split("\n"), first):
            if match := re.match(r"\s*#\s*pragma\s+(\w+)(.*)", line):
                if match[1] in _ABSENT:
                    raise Place(file, number).lacking(_ABSENT[match[1]])
                arguments = re.findall(
                    r"[\w.:]+", re.sub(r"(?<!\s)\s*:\s*", ":", match[2]), re.ASCII
                )
                yield Pragma(Place(file, number), match[1], arguments)


class Keywords:
    """A program's sets of keywords. A variant has one of each set, where "_" stands for none."""

    def __init__(self, pragmas: Iterable[Pragma]) -> None:
        sets: list[Sequence[str]] = []
        skipped: set[str] = set()
        for _, name, arguments in pragmas:
            if _CHOICE.fullmatch(name) and arguments:
                is_optional = len(arguments) == 1 and not name.startswith("multi_compile")
                sets.append(["_", *arguments] if is_optional else arguments)
            elif name.startswith("multi_compile_"):
                sets += [line.split() for line in _SHORTCUTS.get(name[14:], ())]
                skipped.update(word for option in arguments for word in _OMISSIONS.get(option, ()))
            elif name == "skip_variants":
                skipped.update(arguments)
        self._sets = [[word for word in each if word not in skipped] or ["_"] for each in sets]
        self.declared = frozenset(word for each in self._sets for word in each if _is_real(word))

    def chosen(self, enabled: frozenset[str]) -> list[str]:
        """Return each set's first keyword that is on, or else its very first."""
        words = (next((w for w in each if w in enabled), each[0]) for each in self._sets)
        return [word for word in words if _is_real(word)]


def _is_real(word: str) -> bool:
    return bool(word.strip("_")) and word.isidentifier()
