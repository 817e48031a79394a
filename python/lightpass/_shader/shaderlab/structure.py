"""Reads a Shader's blocks into sections, each of which inherits from the one around it."""

import re
from collections import ChainMap
from dataclasses import dataclass, field, replace

from ..description import Property, Setting, State
from . import fixed_function, items, render_state
from .items import Cursor, Item, shown
from .properties import read_properties
from .source import Excerpt, File, Place

MAX_PASSES = 64  # of one SubShader; also the most blocks of any kind in another

_CHILDREN = {
    "shader": ("subshader", "category"),
    "category": ("subshader",),
    "subshader": ("pass", "grabpass", "usepass"),
}


@dataclass
class Section:
    """`kind` is a block's keyword in lower case, or "surface" for a program outside any Pass.

    A GrabPass's `name` is its texture's.
    """

    kind: str
    place: Place
    name: str = ""
    tags: ChainMap[str, str] = field(default_factory=ChainMap)  # by names in lower case
    state: State = field(default_factory=State)
    fixed: fixed_function.Settings = field(default_factory=fixed_function.Settings)
    alpha_to_mask: Setting = 0
    includes: list[Excerpt] = field(default_factory=list)
    program: Excerpt | None = None
    children: list[Section] = field(default_factory=list)
    properties: list[Property] = field(default_factory=list)
    fallback: Item | None = None


def read_shader(file: File) -> Section:
    cursor = items.parse(file)
    if not cursor.sees("shader"):
        raise next(iter(cursor), cursor).place.error('a shader must start with Shader "name" {')
    shader = Section("shader", cursor.take("shader").place, cursor.take("STRING").inside)
    _read(shader, cursor.take("BLOCK").open())
    for item in cursor:
        raise item.place.error(f"'{shown(item)}' stands after the end of the Shader")
    return shader


def _read(section: Section, cursor: Cursor) -> None:
    """A section's commands hold for all its children, wherever they stand."""
    children: list[tuple[Item, Item]] = []
    for item in cursor:
        if item.kind == "PROGRAM":
            children += [(item, item)] * _read_code(section, item)
        elif item.key in _CHILDREN.get(section.kind, ()):
            children.append((item, cursor.take("STRING" if item.key == "usepass" else "BLOCK")))
        elif not _read_command(section, item, cursor):
            raise item.place.error(f"'{shown(item)}' cannot stand here")
    if max(len(children), len(section.includes), len(section.fixed.stages)) > MAX_PASSES:
        raise section.place.error(f"this block holds more than the limit of {MAX_PASSES} others")
    for keyword, body in children:
        child = _child(section, keyword, body)
        section.children += child.children if child.kind == "category" else [child]


def _child(parent: Section, keyword: Item, body: Item) -> Section:
    kind = "surface" if keyword.kind == "PROGRAM" else keyword.key
    child = Section(
        kind, keyword.place, "", parent.tags.new_child(), parent.state, replace(parent.fixed)
    )
    child.includes += parent.includes
    child.alpha_to_mask = parent.alpha_to_mask
    if kind == "surface":
        child.program = _code(body)
    elif kind == "usepass":
        child.name = body.inside
    else:
        _read(child, body.open())
    return child


def _read_code(section: Section, item: Item) -> bool:
    """Say whether the code is a surface shader, which makes passes of its own."""
    if item.text.startswith(("CGINCLUDE", "HLSLINCLUDE", "GLSLINCLUDE")):
        section.includes.append(_code(item))
    elif section.kind == "subshader":
        return True
    elif section.kind == "pass" and section.program is None:
        section.program = _code(item)
    else:
        raise item.place.error(f"{shown(item)} cannot stand here")
    return False


def _code(item: Item) -> Excerpt:
    if item.text.startswith("GLSL"):
        raise item.place.lacking("GLSL programs")
    return Excerpt(item.place, re.sub(r"^\w+|END(CG|HLSL|GLSL)$", "", item.text))


def _read_command(section: Section, item: Item, cursor: Cursor) -> bool:
    match item.key:
        case key if key in render_state.COMMANDS:
            section.state = render_state.COMMANDS[key](cursor, section.state)
        case key if key in fixed_function.COMMANDS:
            section.fixed.read(key, cursor)
        case "alphatomask":
            section.alpha_to_mask = render_state.switch(cursor)
        case "tags":
            _read_tags(section, cursor.take("BLOCK").open())
        case "name":
            name = cursor.take("STRING").inside
            section.name = section.name if section.kind == "grabpass" else name
        case _ if item.kind == "STRING" and section.kind == "grabpass":
            section.name = item.inside
        case "properties" if section.kind == "shader":
            section.properties += read_properties(cursor.take("BLOCK").open())
        case "fallback" if section.kind == "shader":
            named = cursor.take("STRING", "off")
            section.fallback = named if named.kind == "STRING" else None
        case "lod":
            cursor.number()
        case "customeditor" | "customeditorforrenderpipeline" | "dependency":
            while cursor.accept("STRING", "="):
                pass
        case "packagerequirements":
            raise item.place.lacking("Unity's packages")
        case _:
            return item.text == ";"
    return True


def _read_tags(section: Section, cursor: Cursor) -> None:
    while cursor:
        name = cursor.take("STRING").inside.lower()
        cursor.take("=")
        section.tags[name] = cursor.take("STRING").inside
        cursor.accept(",", ";")
