"""The widgets that have a side of their own in the browser.

What a drag changes is always a trait with an absolute value. The widget protocol keeps one update
in flight and merges the rest, so however slow a frame is, the next is of the newest state. Those
traits are not echoed, since an old value would pull the drag back.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets  # type: ignore[import-untyped]
import traitlets

from ..markup import Html
from .orbit import HOME

_TABLE_WINDOW = 40  # rows


def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


class Viewport(anywidget.AnyWidget):
    """The picture and its gizmos. A click sends {"light": index} or {"pixel": [column, row]}."""

    _esm, _css = _source("viewport.js"), _source("live.css")
    picture = traitlets.Bytes().tag(sync=True)
    overlay = traitlets.Dict().tag(sync=True)  # see overlay.py
    still = traitlets.Unicode().tag(sync=True)  # see still.py
    pitch_limits = traitlets.List(traitlets.Float()).tag(sync=True)
    pose = traitlets.List(traitlets.Float(), list(HOME)).tag(sync=True, echo_update=False)
    # "grip" is [a number for this drag, the light, whether it is upright]; "pixel" is where it is.
    drag = traitlets.Dict().tag(sync=True, echo_update=False)
    is_moving = traitlets.Bool().tag(sync=True, echo_update=False)


class NumberField(anywidget.AnyWidget, ipywidgets.ValueWidget):  # type: ignore[misc]
    """A slider beside a box, or for a list a row of boxes.

    Unlike ipywidgets' sliders it never rounds what it is given and sends that back as an edit, and
    a number that is typed may lie past its ends.
    """

    _esm = _source("number_field.js")
    value = traitlets.Any(0).tag(sync=True, echo_update=False)
    description = traitlets.Unicode().tag(sync=True)
    min = traitlets.Float(0).tag(sync=True)
    max = traitlets.Float(1).tag(sync=True)
    step = traitlets.Float(None, allow_none=True).tag(sync=True)
    is_clock = traitlets.Bool().tag(sync=True)  # it has a button to run in real time


class Menu(ipywidgets.Dropdown):  # type: ignore[misc]
    """A dropdown of (label, value) pairs. It does not go blank on a choice whose value is None."""

    @traitlets.observe("value")
    def _propagate_value(self, change: Any) -> None:
        if change.new is None:
            self.index = [value is None for _, value in self.options].index(True)
        else:
            super()._propagate_value(change)


class Table(anywidget.AnyWidget):
    """A table of any length, of which only the rows near those in sight are made and sent.

    A click chooses a row. In a column that has a `data-light` it also sends {"light": index}.
    """

    _esm = _source("table.js")
    contents = traitlets.Dict().tag(sync=True)
    first = traitlets.Int().tag(sync=True, echo_update=False)
    chosen = traitlets.Int(None, allow_none=True).tag(sync=True, echo_update=False)

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self.fill(Html(), 0, lambda _: [])
        self.observe(lambda _: self._send_rows(), "first")

    def fill(self, header: Html, count: int, rows: Callable[[range], list[Html]]) -> None:
        self._header, self._count, self._rows = header, count, rows
        self._send_rows()

    def _send_rows(self) -> None:
        first = max(min(self.first, self._count - _TABLE_WINDOW), 0)
        rows = self._rows(range(first, min(first + _TABLE_WINDOW, self._count)))
        self.contents = {"header": self._header, "count": self._count, "first": first, "rows": rows}
