"""A ShaderLab file as nested blocks of words, and a cursor that reads them."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import lark

from ..description import Setting
from .source import File, Place, read_built_in

MAX_WORDS = 65_536  # and other tokens, outside the programs


class Item(NamedTuple):
    """`kind` is a terminal of shaderlab.lark, or "BLOCK", which has `contents`."""

    kind: str
    text: str
    place: Place
    contents: Sequence[Any] = ()

    @property
    def key(self) -> str:
        return self.text.lower()  # ShaderLab ignores case

    @property
    def inside(self) -> str:
        """Return what stands in the quotes or brackets."""
        return self.text[1:-1].strip()

    def open(self) -> Cursor:
        return Cursor(self.contents, self.place)


_DESCRIPTIONS = {
    "WORD": "a name",
    "NUMBER": "a number",
    "STRING": "text in quotes",
    "BRACKETS": "a [property]",
    "BLOCK": "a '{'",
}


class Cursor:
    """`place` is that of the item last taken."""

    def __init__(self, parts: Sequence[Any], place: Place) -> None:
        self._pending = [_item(part, place.file) for part in reversed(parts)]
        self.place = place

    def __bool__(self) -> bool:
        return bool(self._pending)

    def __iter__(self) -> Iterator[Item]:
        while self._pending:
            self.place = self._pending[-1].place
            yield self._pending.pop()

    def sees(self, *wanted: str) -> bool:
        """Say whether the next item is of one of some kinds, or has one of some texts."""
        return bool(self) and not {self._pending[-1].kind, self._pending[-1].key}.isdisjoint(wanted)

    def accept(self, *wanted: str) -> Item | None:
        return next(iter(self)) if self.sees(*wanted) else None

    def take(self, *wanted: str) -> Item:
        if item := self.accept(*wanted):
            return item
        needed = " or ".join(_DESCRIPTIONS.get(each, f"'{each}'") for each in wanted)
        if not self:
            raise self.place.error(f"{needed} must follow")
        raise self._pending[-1].place.error(f"expected {needed}, not '{shown(self._pending[-1])}'")

    def number(self) -> float:
        sign = -1 if self.accept("-") else 1
        return sign * float(self.take("NUMBER").key.removesuffix("f"))

    def numbers(self) -> tuple[float, ...]:
        """Read `(1, 2, 3)`."""
        self.take("(")
        numbers = [self.number()]
        while self.take(",", ")").text == ",":
            numbers.append(self.number())
        return tuple(numbers)

    def setting(self, names: Sequence[str] = ()) -> Setting:
        """Read a number, a [property], or one of some names, which stands for its position."""
        if item := self.accept("BRACKETS"):
            return item.inside
        if self.sees("NUMBER", "-") or not names:
            return self.number()
        return self.choice(names)

    def choice(self, names: Sequence[str]) -> int:
        keys, item = [name.lower() for name in names], self.take("WORD")
        if item.key not in keys:
            raise item.place.error(f"'{shown(item)}' is none of {', '.join(names)}")
        return keys.index(item.key)


def shown(item: Item) -> str:
    return item.text.split(maxsplit=1)[0][:40]


def parse(file: File) -> Cursor:
    parser: Any = _parser().parse_interactive(file.text)
    try:
        for count, token in enumerate(parser.iter_parse()):
            if count == MAX_WORDS:
                raise Place(file, token.line).error(f"it is past the limit of {MAX_WORDS:,} words")
            if token.type == "PROGRAM" and not token.endswith(("ENDCG", "ENDHLSL", "ENDGLSL")):
                raise Place(file, token.line or 1).error("this program has no ENDCG")
        return Cursor(parser.feed_eof().children, Place(file, 1))
    except lark.UnexpectedToken as error:
        if error.token.type == "$END":
            raise Place(file, file.text.rstrip().count("\n") + 1).error(
                "a '}' is missing"
            ) from None
        raise Place(file, error.token.line or 1).error("this '}' closes nothing") from None


@cache
def _parser() -> lark.Lark:
    return lark.Lark(read_built_in("shaderlab.lark").text, parser="lalr", lexer="basic")


def _item(part: Any, file: File) -> Item:
    if isinstance(part, lark.Tree):
        children: list[Any] = part.children
        return Item("BLOCK", "{", Place(file, children[0].line), children[1:-1])
    return Item(part.type, part.value, Place(file, part.line))
