"""pcpp, with limits, errors that are raised, and includes that the caller finds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import pcpp  # type: ignore[import-untyped]

from ..source import Excerpt, File, Place
from .tokens import Token, lines_of

MAX_INCLUDE_DEPTH = 32
MAX_MACRO_DEPTH = 64
MAX_DIRECTIVE_TOKENS = 8192
MAX_TOKENS = 500_000  # read or made for one variant, each step of a macro's expansion included

_NEED_ARGUMENTS = {"define", "undef", "if", "ifdef", "ifndef", "elif", "include", "pragma"}

type FindInclude = Callable[[str, Place], Excerpt]


class Preprocessor(pcpp.Preprocessor):  # type: ignore[misc]
    """Macros last from one `run` to the next."""

    def __init__(self, find_include: FindInclude, definitions: Iterable[str]) -> None:
        super().__init__()
        self.auto_pragma_once_enabled = self.expand_filemacro = False
        self.evaluator: Any = self._checking_shifts(self.evaluator)
        self.macros.clear()
        self._find_include = find_include
        self._tokens_left = MAX_TOKENS
        self._expanding: list[list[Token]] = []
        for definition in definitions:
            self.define(definition)

    def run(self, excerpt: Excerpt) -> list[Token]:
        self._place = excerpt.place
        try:
            return [token for token in self.parsegen("", excerpt) if token.type != "CPP_WS"]
        except IndexError, AttributeError, TypeError:  # how pcpp meets half a directive
            raise self._place.error("this directive or macro is malformed") from None

    def definitions(self) -> dict[str, str]:
        return {name: "".join(t.value for t in macro.value) for name, macro in self.macros.items()}

    def tokenize(self, text: str) -> list[Token]:
        return next(lines_of(Excerpt(Place(File("keywords", text), 1), text)))[:-1]

    def group_lines(self, _: str, excerpt: Excerpt) -> Iterator[list[Token]]:
        for line in lines_of(excerpt):
            self._place = line[0].place
            self.source = excerpt.place.file  # which `#pragma once` records
            self._spend(len(line), line[0])
            yield line

    def include(self, tokens: list[Token], line: list[Token]) -> Iterator[Token]:
        place = line[0].place
        name = "".join(token.value for token in tokens)
        if len(name) < 3 or name[0] + name[-1] not in ('""', "<>"):
            raise place.error("#include needs a file's name in quotes")
        if self.include_depth > MAX_INCLUDE_DEPTH:
            raise place.error(f"includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}")
        excerpt = self._find_include(name[1:-1], place)
        if excerpt.place.file not in self.include_once:
            self._spend(len(excerpt.text) // 16 + 16, line[0])  # comments take time too
            yield from self.parsegen("", excerpt)

    def expand_macros(self, tokens: list[Token], expanding_from: Sequence[str] = ()) -> Any:
        if not tokens:
            return tokens
        first = tokens[0]
        if len(self._expanding) > MAX_MACRO_DEPTH:
            raise first.place.error(f"macros nest deeper than the limit of {MAX_MACRO_DEPTH}")
        moved = len(self._expanding[-1]) if self._expanding else 0  # to make room for these
        self._spend(len(tokens) + moved // 2048, first)
        self._expanding.append(tokens)
        tokens = super().expand_macros(tokens, list(expanding_from))
        self._expanding.pop()
        return tokens

    def macro_expand_args(self, macro: Any, arguments: list[list[Token]]) -> Any:
        """Count what a call will make, before it is made."""
        size = sum(len(token.value) for argument in arguments for token in argument)
        self._spend((len(macro.patch) + len(macro.str_patch)) * (size // 8 + 1), macro)
        return super().macro_expand_args(macro, arguments)

    def collect_args(self, tokens: list[Token], ignore_errors: bool = False) -> Any:
        self._spend(len(tokens) // 256, tokens[0])  # pcpp has just copied them all
        return super().collect_args(tokens, False)

    @staticmethod
    def _checking_shifts(evaluate: Callable[..., Any]) -> Callable[..., Any]:
        """pcpp shifts Python's integers, which would grow to fill the memory."""

        def checked(tokens: list[Token], **options: Any) -> Any:
            words = [token.value for token in tokens if token.type != "CPP_WS"] + ["", ""]
            for at, word in enumerate(words):
                if word == "<<" and (
                    not (words[at + 1].isdigit() and int(words[at + 1]) < 64)
                    or words[at + 2] in ("*", "+", "-")
                ):
                    raise ValueError("a shift must be by a number below 64")
            return evaluate(tokens, **options)

        return checked

    def _spend(self, count: int, where: Any) -> None:
        self._tokens_left -= count
        if self._tokens_left < 0:
            cause = f"macros and includes grow past the limit of {MAX_TOKENS:,} tokens"
            raise Place(where.source, where.lineno).error(cause)

    def on_error(self, file: File | str, line: int, message: str) -> None:
        if message.startswith("Could not evaluate"):
            message = "this condition is not an expression of whole numbers"
        place = Place(file, line) if isinstance(file, File) else self._place
        raise place.error(message[0].lower() + message[1:].strip())

    def on_directive_handle(self, directive: Token, arguments: list[Token], *_: Any) -> bool:
        if directive.value == "include_with_pragmas":
            raise directive.place.lacking("#include_with_pragmas")
        if len(arguments) > MAX_DIRECTIVE_TOKENS:
            cause = f"this directive is past the limit of {MAX_DIRECTIVE_TOKENS:,} tokens"
            raise directive.place.error(cause)
        if not arguments and directive.value in _NEED_ARGUMENTS:
            raise directive.place.error(f"something must follow #{directive.value}")
        return True

    def on_directive_unknown(self, directive: Token, arguments: list[Token], *_: Any) -> bool:
        if directive.value == "error":
            raise directive.place.error("#error " + "".join(token.value for token in arguments))
        if directive.value not in ("pragma", "line", "warning"):
            raise directive.place.error(f"there is no directive #{directive.value}")
        return True
