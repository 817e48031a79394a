"""A shader's text, places in it, and the errors that show them."""

import codecs
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..description import ShaderError

MAX_FILE_SIZE = 1 << 20
_SHOWN_CHARACTERS = 200


@dataclass(frozen=True)
class File:
    """`name` is relative to the shader's own folder. `built_in` text is lightpass's own."""

    name: str
    text: str = field(repr=False)
    built_in: bool = False


class Place(NamedTuple):
    file: File
    line: int

    def error(self, cause: str) -> ShaderError:
        shown = self.file.text.split("\n")[: self.line][-1].strip()[:_SHOWN_CHARACTERS]
        shown = "".join(letter if letter.isprintable() else " " for letter in shown)
        return ShaderError(f"{self.file.name}, line {self.line}: {cause}\n    {shown}")

    def lacking(self, feature: str) -> ShaderError:
        return self.error(lacking(feature))


class Excerpt(NamedTuple):
    """Text that starts at a place, such as what stands between CGPROGRAM and ENDCG."""

    place: Place
    text: str


def lacking(feature: str) -> str:
    return f"lightpass does not support {feature}"


def whole(file: File) -> Excerpt:
    return Excerpt(Place(file, 1), file.text)


def decode(name: str, data: str | bytes) -> File:
    """Code is ASCII, so bytes that are not UTF-8 can only spoil a comment or a label."""
    if len(data) > MAX_FILE_SIZE:
        raise ShaderError(f"{name} is longer than the limit of {MAX_FILE_SIZE:,} bytes")
    if isinstance(data, bytes):
        is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        data = data.decode("utf-16" if is_wide else "utf-8", "replace")
    return File(name, re.sub(r"\r{0,2}\n|\r", "\n", data.replace("\ufeff", "")))


@cache
def read_built_in(name: str) -> File:
    return File(Path(name).name, (Path(__file__).parent / name).read_text("utf-8"), built_in=True)


def without_comments(text: str) -> str:
    """Keep the lines where they are."""

    def blank(match: re.Match[str]) -> str:
        return match[0] if match[0].startswith('"') else " " + "\n" * match[0].count("\n")

    return re.sub(r'"[^"\n]*"|//[^\n]*|/\*.*?(?:\*/|\Z)', blank, text, flags=re.DOTALL)
