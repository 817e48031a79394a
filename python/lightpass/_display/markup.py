"""Pieces of HTML. Text is escaped here and nowhere else.

Styles are inline, and there are no scripts, because Jupyter strips everything else from a
notebook that it does not trust.
"""

import base64
import html
from collections.abc import Iterable

from .pictures import Picture, png_bytes


class Html(str):
    """Markup, as opposed to text that has yet to be escaped."""


def tag(name: str, /, *children: str, **attributes: str) -> Html:
    """Return an element. Children that are not `Html`, and all attributes, are escaped."""
    pairs = (f' {key.rstrip("_")}="{html.escape(value)}"' for key, value in attributes.items())
    inner = "".join(c if isinstance(c, Html) else html.escape(c) for c in children)
    closing = "" if name in ("img", "input") else f"{inner}</{name}>"
    return Html(f"<{name}{''.join(pairs)}>{closing}")


def output(*children: str) -> str:
    """Wrap one output. The classes stop MathJax from typesetting names with dollar signs."""
    return str(tag("div", *children, class_="tex2jax_ignore mathjax_ignore"))


def image(picture: Picture, description: str) -> Html:
    source = "data:image/png;base64," + base64.b64encode(png_bytes(picture)).decode()
    return tag("img", src=source, alt=description)


def figure(picture: Picture, caption: str) -> Html:
    width = max(picture.shape[1], 160)
    return tag(
        "div",
        image(picture, caption),
        tag("div", caption, style="font-size:12px;line-height:1.3"),
        style=f"display:inline-block;vertical-align:top;margin:0 6px 8px 0;width:{width}px",
    )


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> Html:
    def row(cell: str, texts: Iterable[str]) -> Html:
        return tag("tr", *(tag(cell, text, style="text-align:left") for text in texts))

    body = (row("td", texts) for texts in rows)
    return tag("table", tag("thead", row("th", header)), tag("tbody", *body))
