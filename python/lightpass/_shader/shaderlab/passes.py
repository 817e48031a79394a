"""Chooses a shader's SubShader, and gathers the passes that the forward path draws."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from ..description import QUEUES, LightMode, Pass
from .adjustments import with_alpha_to_mask
from .files import Files
from .program import Program
from .source import File, Place, read_built_in, whole
from .structure import MAX_PASSES, Section, read_shader
from .surface import surface_passes

MAX_SHADER_DEPTH = 8  # of UsePass and Fallback

_LIGHT_MODES: dict[str, LightMode] = {
    **{"always": "Always", "vertex": "Always", "srpdefaultunlit": "Always"},
    **{"forwardbase": "ForwardBase", "forwardadd": "ForwardAdd", "shadowcaster": "ShadowCaster"},
}
# Unity's own shaders: those whose caster cuts out, those that have none, and the rest.
_CUTOUT = re.compile(r"(Legacy Shaders/)?Transparent/Cutout/.*")
_NOT_CASTING = re.compile(
    r"(Legacy Shaders/|Mobile/)?(Transparent|Particles|Sprites|UI|Unlit|Skybox)/.*"
)
_CASTING = re.compile(
    r"Standard( \(Specular setup\))?|(Legacy Shaders/|Mobile/)?"
    r"(Reflective/|Self-Illumin/|Lightmapped/)?"
    r"(Bumped |Parallax )?(VertexLit|Diffuse|Specular|Decal)( Detail| Fast)?"
)


def with_subshaders(shader: Section, files: Files) -> Section:
    """A shader that has none is only another name for its fallback."""
    for _ in range(MAX_SHADER_DEPTH):
        if shader.children or not shader.fallback:
            break
        if (file := files.shader(shader.fallback.inside)) is None:
            break
        other = read_shader(file)
        shader = replace(shader, children=other.children, fallback=other.fallback)
    return shader


def chosen_subshader(shader: Section) -> Section:
    """Return the first that is meant for the built-in pipeline."""
    for subshader in shader.children:
        if not subshader.tags.get("renderpipeline"):
            return subshader
    if shader.children:
        raise shader.children[0].place.lacking("shaders for URP or HDRP")
    raise shader.place.error("this shader has no SubShader, and no Fallback within reach")


def queue_of(subshader: Section) -> int:
    written = subshader.tags.get("queue", "Geometry")
    match = re.fullmatch(r"([a-z]*)([-+]?\d{1,5})?", written.lower().replace(" ", ""))
    starts = {"": 0, "opaque": QUEUES["Geometry"]} | {n.lower(): at for n, at in QUEUES.items()}
    if not match or match[1] not in starts:
        raise subshader.place.error(f"the queue '{written}' is none of {', '.join(QUEUES)}")
    return starts[match[1]] + int(match[2] or 0)


class Gatherer:
    """Remembers the passes of the other shaders that UsePass and Fallback name."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._others: dict[str, list[Pass] | None] = {}
        self._depth = 0

    def passes(self, shader: Section) -> list[Pass]:
        subshader = chosen_subshader(shader)
        sections = subshader.children
        if any(_mode(s) == "forwardbase" or s.kind == "surface" for s in sections):
            sections = [section for section in sections if _mode(section) != "vertex"]
        passes = [
            with_alpha_to_mask(each, s.alpha_to_mask)
            for s in sections
            for each in self._passes_of(s)
        ]
        if len(passes) > MAX_PASSES:
            raise subshader.place.error(f"it has more than the limit of {MAX_PASSES} passes")
        if sections and not passes:
            modes = ", ".join(sorted({section.tags["lightmode"] for section in sections}))
            raise subshader.place.lacking(f"passes outside the built-in forward path ({modes})")
        if shader.fallback and not _casters(passes):
            name, place = shader.fallback.inside, shader.fallback.place
            built_in = _built_in(name, self._files)
            passes += _casters((self._other(name, place) or []) if built_in is None else built_in)
        return passes

    def _passes_of(self, section: Section) -> Iterator[Pass]:
        if section.kind == "grabpass":
            yield Pass("Grab", None, name=section.name or "_GrabTexture")
        elif section.kind == "usepass":
            yield from self._used(section)
        elif section.kind == "surface" and section.program:
            excerpts = [*section.includes, section.program]
            yield from surface_passes(excerpts, section.state, self._files)
        elif _mode(section) in _LIGHT_MODES:
            yield _own_pass(section, self._files)

    def _used(self, section: Section) -> list[Pass]:
        shader, _, name = section.name.rpartition("/")
        passes = self._other(shader, section.place)
        passes = _built_in(shader, self._files) if passes is None else passes
        if passes is None:
            cause = f"the shader '{shader}' is not beside this one, nor under root="
            raise section.place.error(cause)
        if found := [each for each in passes if each.name.upper() == name.upper()]:
            return found
        if _built_in(shader, self._files) is not None:
            raise section.place.lacking("passes of Unity's own shaders, except shadow casters")
        raise section.place.error(f"the shader '{shader}' has no forward pass '{name}'")

    def _other(self, name: str, place: Place) -> list[Pass] | None:
        if name not in self._others:
            if self._depth == MAX_SHADER_DEPTH:
                raise place.error(
                    f"shaders use shaders deeper than the limit of {MAX_SHADER_DEPTH}"
                )
            self._depth += 1
            file = self._files.shader(name)
            other = with_subshaders(read_shader(file), self._files) if file else None
            self._others[name] = self.passes(other) if other else None
            self._depth -= 1
        return self._others[name]


def _mode(section: Section) -> str:
    return section.tags.get("lightmode", "always").lower()


def _casters(passes: list[Pass]) -> list[Pass]:
    return [each for each in passes if each.light_mode == "ShadowCaster"][:1]


def _own_pass(section: Section, files: Files) -> Pass:
    mode = _LIGHT_MODES[_mode(section)]
    if section.program:
        program = Program([*section.includes, section.program], section.program.place, mode, files)
    else:
        mode = "ForwardBase" if section.fixed.is_lit and mode == "Always" else mode
        code = whole(File("fixed-function pass", section.fixed.program(), built_in=True))
        program = Program([code], section.place, mode, files)
    flags = section.tags.get("passflags", "").lower().split()
    keywords = program.keywords.declared
    return Pass(
        mode, program.compile, keywords, section.state, section.name, "onlydirectional" in flags
    )


@cache
def _caster_sections() -> list[Section]:
    return read_shader(read_built_in("casters.shader")).children[0].children


def _built_in(name: str, files: Files) -> list[Pass] | None:
    """Of Unity's own shaders, only the shadow casters are here."""
    if _CUTOUT.fullmatch(name) or _CASTING.fullmatch(name):
        return [_own_pass(_caster_sections()[bool(_CUTOUT.fullmatch(name))], files)]
    return [] if _NOT_CASTING.fullmatch(name) else None
