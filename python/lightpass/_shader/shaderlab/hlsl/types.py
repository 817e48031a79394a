"""HLSL's types. A value of any of them is a flat row of scalars."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

BASES = ("bool", "int", "uint", "float")  # in the order of promotion


class Numeric(NamedTuple):
    """A scalar, a vector or a matrix, row by row. Every precision is float32, as on desktops."""

    base: str
    shape: tuple[int, ...] = ()

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __str__(self) -> str:
        return self.base + "x".join(map(str, self.shape))


class Opaque(NamedTuple):
    """A texture ("2D" or "CUBE"), a "state" of a sampler, or a feature that lightpass lacks."""

    name: str
    kind: str

    @property
    def size(self) -> int:
        return 1

    def __str__(self) -> str:
        return self.name


class Aggregate:
    """`parts` is `size`, but counts an empty struct as one."""

    def __init__(self, members: Sequence[Type], count: int = 1) -> None:
        inner = [member for member in members if isinstance(member, Aggregate)]
        self.size: int = count * sum(member.size for member in members)
        self.parts: int = max(self.size + count * sum(m.parts - m.size for m in inner), 1)
        self.depth: int = 1 + max((member.depth for member in inner), default=0)


class Array(Aggregate):
    def __init__(self, element: Type, length: int) -> None:
        super().__init__([element], length)
        self.element = element
        self.length = length

    def __str__(self) -> str:
        return f"{self.element}[{self.length}]"


class Field(NamedTuple):
    type: Type
    offset: int
    semantic: str | None
    qualifiers: frozenset[str]


class Record(Aggregate):
    """A struct, which equals only itself."""

    def __init__(self, name: str, fields: dict[str, Field]) -> None:
        super().__init__([field.type for field in fields.values()])
        self.name = name
        self.fields = fields

    def __str__(self) -> str:
        return self.name


Type = Numeric | Opaque | Array | Record

VOID = Record("void", {})
BOOL, INT, FLOAT = Numeric("bool"), Numeric("int"), Numeric("float")

_NUMERIC = re.compile(
    r"(bool|int|uint|float|half|fixed|double|dword|min1[026](?:float|u?int))(?:([1-4])(?:x([1-4]))?)?"
)
_OPAQUE = (
    (r"(sampler2D|Texture2D)(_half|_float)?|sampler1D|sampler|texture", "2D"),
    (r"(samplerCUBE|TextureCube)(_half|_float)?", "CUBE"),
    (r"SamplerState", "state"),
    (r"(sampler3D|Texture3D)(_half|_float)?", "3D textures"),
    (r"(Texture|sampler)\w+Array|Texture2DMS", "texture arrays"),
    (r"SamplerComparisonState", "comparison samplers"),
    (r"(RW|Append|Consume)?(Structured|ByteAddress)?Buffer|RWTexture\w+", "buffers"),
    (r"(Point|Line|Triangle)Stream", "geometry stages"),
    (r"(In|Out)putPatch", "tessellation stages"),
)


@lru_cache(maxsize=4096)
def built_in_type(name: str) -> Type | None:
    if match := _NUMERIC.fullmatch({"vector": "float4", "matrix": "float4x4"}.get(name, name)):
        written = match[1].replace("dword", "uint")
        base = next((base for base in ("uint", "int", "bool") if written.endswith(base)), "float")
        return Numeric(base, tuple(int(side) for side in match.groups()[1:] if side))
    for pattern, kind in _OPAQUE:
        if re.fullmatch(pattern, name):
            return Opaque(name, kind)
    return VOID if name == "void" else None


def vector(base: str, size: int) -> Numeric:
    return Numeric(base, (size,) if size > 1 else ())


def bases_of(kind: Type) -> Iterator[str]:
    """Yield the base of each scalar in turn; "" for a texture."""
    if isinstance(kind, Numeric):
        yield from [kind.base] * kind.size
    elif isinstance(kind, Array):
        yield from list(bases_of(kind.element)) * kind.length
    elif isinstance(kind, Record):
        for field in kind.fields.values():
            yield from bases_of(field.type)
    else:
        yield ""
