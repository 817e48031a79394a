"""From preprocessed tokens to syntax trees, with Lark.

Each top-level declaration is parsed alone and remembered, so variants and passes share the work.
"""

import re
from collections.abc import Container, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import lark

from ..source import Place, read_built_in
from . import syntax
from .tokens import Token
from .tree_builder import PRECEDENCE, TreeBuilder, flat
from .types import built_in_type

_QUALIFIERS = {
    *("in", "out", "inout", "const", "static", "uniform", "inline", "extern", "volatile"),
    *("precise", "shared", "groupshared", "row_major", "column_major", "snorm", "unorm"),
    *("linear", "centroid", "nointerpolation", "noperspective", "sample"),
    *("point", "line", "triangle", "lineadj", "triangleadj"),
}
_TEMPLATES = re.compile(r"vector|matrix|(RW)?Texture\w+|\w*Buffer|\w+Stream|(In|Out)putPatch")
_KINDS = {"CPP_ID": "NAME", "CPP_INTEGER": "NUMBER", "CPP_STRING": "STRING"}


class Word(NamedTuple):
    """A terminal of the grammar."""

    type: str
    value: str
    place: Place


def parse(tokens: Sequence[Token], types: Container[str]) -> list[syntax.Statement]:
    """Return the top-level declarations. `types` names the structs that exist already."""
    return flat([_parse_one(words) for words in _declarations(_words(tokens, types))])


@cache
def _parser() -> lark.Lark:
    grammar = read_built_in("hlsl/hlsl.lark").text
    return lark.Lark(grammar, parser="lalr", lexer="basic", transformer=TreeBuilder())


@cache
def _terminals() -> dict[str, str]:
    return {
        **dict.fromkeys(PRECEDENCE, "INFIX"),
        **dict.fromkeys("+-", "SIGN"),
        **dict.fromkeys("!~", "PREFIX"),
        **dict.fromkeys(["++", "--"], "STEP"),
        **dict.fromkeys(["+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="], "ASSIGN"),
        **dict.fromkeys(["return", "break", "continue", "discard"], "JUMP"),
        **{terminal.pattern.value: terminal.name for terminal in _parser().terminals},
    }


def _words(tokens: Sequence[Token], types: Container[str]) -> Iterator[Word]:
    """Tell apart what the grammar cannot: a cast, a qualifier, a template's brackets."""
    terminals = _terminals()
    texts = [token.value for token in tokens] + [""] * 8
    own_types = {
        texts[at + (1 if text == "struct" else 2)]
        for at, text in enumerate(texts)
        if text in ("struct", "typedef")
    }
    at, kind = 0, ""
    while at < len(tokens):
        token, text, following = tokens[at], texts[at], texts[at + 1]
        at += 1
        if text == "(" and texts[at + 1] == ")" and kind != "NAME":
            if following in own_types or following in types or built_in_type(following):
                kind, at = "CAST", at + 2
                yield Word(kind, following, token.place)
                continue
        elif following == "<" and _TEMPLATES.fullmatch(text) and ">" in texts[at : at + 7]:
            end = texts.index(">", at)
            if built_in_type(texts[at + 1]) or texts[at + 1] in own_types:
                text, at = _template(text, texts[at + 1 : end : 2]), end + 1
        if text in ("class", "interface", "namespace") and following.isidentifier():
            raise token.place.lacking(f"the keyword {text}")
        kind = terminals.get(text) or _KINDS.get(token.type, "")
        if text in _QUALIFIERS and following.isidentifier():
            kind = "QUALIFIER"
        if not kind:
            raise token.place.error(f"the character {text!r} cannot stand here")
        yield Word(kind, text, token.place)


def _template(name: str, arguments: list[str]) -> str:
    return arguments[0] + "x".join(arguments[1:]) if name in ("vector", "matrix") else name


def _declarations(words: Iterator[Word]) -> Iterator[tuple[Word, ...]]:
    """A function ends with its brace, and all else with a semicolon."""
    taken: list[Word] = []
    depth, ends_with_brace = 0, True
    for word in words:
        taken.append(word)
        text = word.value
        depth += (text in ("(", "{")) - (text in (")", "}"))
        if depth > 0:
            continue
        if text in ("struct", "="):
            ends_with_brace = False
        elif text == ";" or (text == "}" and ends_with_brace):
            yield tuple(taken)
            taken, depth, ends_with_brace = [], 0, True
    if taken:
        yield tuple(taken)


@lru_cache(maxsize=1024)
def _parse_one(words: tuple[Word, ...]) -> Any:
    state: Any = _parser().parse_interactive("").parser_state
    for at, word in enumerate(words):
        try:
            state.feed_token(word)
        except lark.UnexpectedToken as error:
            raise _unexpected(word, words[max(at - 1, 0)], error.expected) from None
    try:
        return state.feed_token(lark.Token("$END", ""), True)
    except lark.UnexpectedToken:
        cause = "the code ends before this declaration does: a ';' or '}' is missing"
        raise words[0].place.error(cause) from None


def _unexpected(word: Word, previous: Word, expected: Container[str]) -> Exception:
    if "SEMICOLON" in expected and word.place != previous.place and previous.value not in "{};":
        return previous.place.error(f"a ';' is missing after '{previous.value}'")
    return word.place.error(f"syntax error: unexpected '{word.value}' after '{previous.value}'")
