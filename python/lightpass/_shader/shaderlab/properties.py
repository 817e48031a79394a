"""ShaderLab's Properties block."""

from collections.abc import Iterator

from ..description import Property
from .items import Cursor

# The kinds that lightpass lacks are refused where a program reads one.
_TEXTURES = ("2D", "Cube", "Rect", "Any", "3D", "2DArray", "CubeArray")
_TYPES = ("Float", "Int", "Integer", "Range", "Color", "Vector", *_TEXTURES)


def read_properties(cursor: Cursor) -> Iterator[Property]:
    while cursor:
        if cursor.accept(";", ","):
            continue
        attributes = []
        while attribute := cursor.accept("BRACKETS"):
            attributes.append(attribute.inside)
        name = cursor.take("WORD").text
        cursor.take("(")
        label = cursor.take("STRING").inside
        cursor.take(",")
        yield _typed(cursor, Property(name, "float", 0.0, label, tuple(attributes)))


def _typed(cursor: Cursor, named: Property) -> Property:
    """Read the type and the default."""
    written = _TYPES[cursor.choice(_TYPES)]
    if written == "Range":
        if len(ends := cursor.numbers()) != 2:
            raise cursor.place.error("a Range has two ends")
        named = named._replace(range=(ends[0], ends[1]))
    cursor.take(")")
    cursor.take("=")
    if written in ("Color", "Vector"):
        if len(numbers := cursor.numbers()) not in (3, 4):
            raise cursor.place.error(f"a {written} has three or four numbers")
        kind = "color" if written == "Color" else "vector"
        return named._replace(kind=kind, default=(*numbers, 1.0)[:4])  # type: ignore[arg-type]
    if written in _TEXTURES:
        default = cursor.take("STRING").inside.lower()
        cursor.accept("BLOCK")  # options that Unity 5 dropped
        return named._replace(
            kind="cube" if written == "Cube" else "texture",
            default=default if default in ("white", "black", "red", "bump") else "gray",
        )
    return named._replace(default=cursor.number())
