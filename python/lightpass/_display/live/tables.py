"""The rows of the live view's three tables."""

import numpy as np
from numpy.typing import NDArray

from ..._images.color import hex_text
from ..._inspect.classification import REASONS, Classification
from ..._inspect.debugger import FrameDebugger
from ..._inspect.labels import object_label
from ..._scene.scene import Scene
from ..chart import pass_counts, tier_cells
from ..gizmos.layout import marker_colors
from ..markup import Html, tag
from .widgets import Table

_CHART_PAGE = 24  # lights


def fill_chart(table: Table, tiers: Classification, chosen: int | None) -> None:
    """Give each object a row. Of many lights, show the page that holds the chosen one."""
    scene, first = tiers.scene, (chosen or 0) // _CHART_PAGE * _CHART_PAGE
    lights = range(len(scene.lights))[first : first + _CHART_PAGE]
    chips = _chips(scene, list(lights), chosen)
    heads = (
        tag("th", chip, **{"data-light": str(k)}) for k, chip in zip(lights, chips, strict=True)
    )

    def rows(objects: range) -> list[Html]:
        cells, passes = tier_cells(tiers, objects, lights), pass_counts(tiers, objects)
        return [
            tag(
                "tr",
                _name(scene, index),
                tag("td", count, class_="is-number"),
                Html("".join(row)),
                tag("td"),
            )
            for index, row, count in zip(objects, cells, passes, strict=True)
        ]

    header = _header("Object", "Passes", *heads, tag("th", class_="is-prose"))
    table.fill(header, len(scene.objects), rows)


def ranked_lights(tiers: Classification, index: int) -> NDArray[np.intp]:
    """Return an object's lights in the order of its passes, then of its lower tiers."""
    shares, passes = tiers.weights[index], tiers.pass_index[index]
    highest = np.where(shares.any(axis=1), (shares > 0).argmax(axis=1), shares.shape[1])
    places = np.where(passes < 0, len(passes) + highest, passes)
    return np.asarray(np.lexsort((-tiers.importance[index], places)))


def fill_reasons(table: Table, tiers: Classification, index: int, ranked: list[int]) -> None:
    def rows(places: range) -> list[Html]:
        lights = ranked[places.start : places.stop]
        chips, (cells,) = _chips(tiers.scene, lights), tier_cells(tiers, [index], lights)
        return [
            tag(
                "tr",
                tag("td", chip),
                cell,
                tag("td", tiers.tier(index, light)),
                tag("td", f"{tiers.importance[index, light]:.3g}", class_="is-number"),
                tag("td", REASONS[tiers._reason_codes[index, light]], class_="is-prose is-faint"),
            )
            for light, chip, cell in zip(lights, chips, cells, strict=True)
        ]

    table.fill(_header("Light", "", "Tier", "Importance", "Reason"), len(ranked), rows)


def fill_calls(table: Table, debugger: FrameDebugger) -> None:
    """List the calls into shadow maps, with negative steps, and then the camera's."""
    scene, shadows = debugger.scene, debugger.shadows

    def row(step: int) -> Html:
        call = shadows[step] if step < 0 else debugger[step]
        light = [] if call.light_index is None else _chips(scene, [call.light_index])
        what = call.label.removeprefix(f"object {object_label(scene, call.object_index)}: ")
        return tag(
            "tr",
            tag("td", str(step), class_="is-number is-faint"),
            _name(scene, call.object_index),
            tag("td", *light),
            tag("td", what, class_="is-prose is-faint" if step < 0 else "is-prose"),
        )

    header, count = _header("", "Object", "Light", "Pass"), len(shadows) + len(debugger)
    table.fill(header, count, lambda places: [row(place - len(shadows)) for place in places])


def _header(*cells: str) -> Html:
    return tag("tr", *(cell if isinstance(cell, Html) else tag("th", cell) for cell in cells))


def _name(scene: Scene, index: int) -> Html:
    return tag("td", object_label(scene, index), class_="is-name")


def _chips(scene: Scene, lights: list[int], chosen: int | None = None) -> list[Html]:
    """Return lights' numbers as their markers show them."""
    return [
        tag(
            "span",
            str(light),
            class_="lightpass-chip is-chosen" if light == chosen else "lightpass-chip",
            style=f"background:{hex_text(color)}",
        )
        for light, color in zip(lights, marker_colors(scene.lights[lights]), strict=True)
    ]
