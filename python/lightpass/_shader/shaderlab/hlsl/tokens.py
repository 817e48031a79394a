"""Cuts text into the tokens that pcpp works on. Its own lexer splits `1.5f` into four."""

import re
from collections.abc import Iterator
from functools import cache

from pcpp.parser import default_lexer  # type: ignore[import-untyped]

from ..source import Excerpt, File, Place

_PATTERN = re.compile(
    r"""(?P<CPP_ID>[A-Za-z_][A-Za-z_0-9]*)
      | (?P<CPP_WS>\n|(?:[^\S\n]|\\[ \t]*\n|//[^\n]*|/\*.*?(?:\*/|\Z))+)
      | (?P<CPP_INTEGER>\.?[0-9](?:(?<![0-9][xX])[eE][+-]|[0-9A-Za-z_]|\.(?![xrgyzw]))*)
      | (?P<CPP_STRING>"[^"\n]*")
      | <<= | >>= | [-+*/%&|^<>=!]= | \+\+ | -- | && | \|\| | << | >> | \#\# | .""",
    re.VERBOSE | re.DOTALL,
)


class Token:
    """The attributes are pcpp's."""

    __slots__ = ("expanded_from", "lexer", "lexpos", "lineno", "source", "type", "value")

    def __init__(self, kind: str, value: str, source: File, line: int) -> None:
        self.type = kind
        self.value = value
        self.source = source
        self.lineno = line
        self.expanded_from: list[str] = []

    def __copy__(self) -> Token:
        twin = Token(self.type, self.value, self.source, self.lineno)
        twin.expanded_from += self.expanded_from
        return twin

    @property
    def place(self) -> Place:
        return Place(self.source, self.lineno)


@cache
def _kind_of_symbol(symbol: str) -> str:
    lexer = default_lexer()
    lexer.input(symbol)
    return str(lexer.token().type)


def lines_of(excerpt: Excerpt) -> Iterator[list[Token]]:
    """Yield each logical line. Comments and continuations become single spaces."""
    file, number = excerpt.place
    line: list[Token] = []
    for match in _PATTERN.finditer(excerpt.text):
        kind, text = match.lastgroup, match.group()
        if text == "\n":
            if line:
                yield [*line, Token("CPP_WS", text, file, number)]
            line = []
            number += 1
        elif kind == "CPP_WS":
            if line:
                line.append(Token(kind, " ", file, number))
            number += text.count("\n")
        else:
            kind = kind or (_kind_of_symbol(text) if text.isascii() else "STRAY")
            line.append(Token(kind, text, file, number))
    if line:
        yield [*line, Token("CPP_WS", "\n", file, number)]
