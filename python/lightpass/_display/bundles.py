"""What each kind of result puts in a notebook cell. Every output has a bounded size."""

import math
from collections.abc import Iterator
from functools import singledispatch
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.counting import plural
from .._engine.outputs import LAYERED
from .._engine.tensors import is_on_a_gpu
from .._inspect import diagnosis
from .._inspect.classification import COLUMNS, PRINTED_ROWS, Classification
from .._inspect.comparison import PerPixelComparison
from .._inspect.debugger import FrameDebugger
from .._inspect.labels import light_label
from .._scene.batch import Batch
from .._scene.frame import Frame
from .._scene.scene import Scene
from . import markup
from .chart import tier_chart
from .grid import picture_grid, room_for
from .pictures import Picture, heat_map, png_bytes, shrink, to_picture
from .views import buffer_picture, preview, scale_label, total_label

# The longest side, in pixels, of a picture on its own, of one in a row, and of one in a grid.
LARGE, _MEDIUM, _SMALL = 768, 288, 176
_SHEET_COLUMNS = 5
_MOST_LAYERS = 10  # of each buffer that has several
_MOST_STEPS = 15

type Bundle = dict[str, Any]


@singledispatch
def bundle(value: object) -> Bundle:
    """Return a `Displayable`'s contents by MIME type. IPython adds its `repr` as plain text."""
    raise NotImplementedError(type(value))


@bundle.register
def scene_bundle(scene: Scene) -> Bundle:
    frame = preview(scene, LARGE).capture(*diagnosis.BUFFERS)
    # Something too small for the preview may still show at full size.
    cause = diagnosis.why_empty(frame)
    return _picture_bundle(frame["color"], cause and scene.why_empty())


@bundle.register
def batch_bundle(batch: Batch) -> Bundle:
    if not batch:
        return {}
    frames = _spread(len(batch))
    pictures = [preview(batch[frame], _SMALL).render() for frame in frames]
    labels = [f"[{frame}]" for frame in frames]
    return _picture_bundle(picture_grid(pictures, labels, columns=_SHEET_COLUMNS), None)


@bundle.register
def frame_bundle(frame: Frame) -> Bundle:
    if frame.batch is not None:  # its first frame stands for all
        return bundle(Frame({n: frame[n][0] for n in frame}, frame.batch[0])) if frame.batch else {}
    stacks = {name: _stack(name, given) for name, given in frame.items() if not is_on_a_gpu(given)}
    labels = [label for name in stacks for label in _labels(frame, name)]
    if not labels:
        return {}
    longest = LARGE if len(labels) == 1 else _MEDIUM if len(labels) <= 3 else _SMALL
    # Skipping most pixels of a large buffer first keeps this quick.
    stride = math.ceil(max(frame.scene.width, frame.scene.height) / (2 * longest))
    pictures = [
        picture
        for name, stack in stacks.items()
        for picture in buffer_picture(name, stack[:, ::stride, ::stride], frame.scene)
    ]
    sheet = picture_grid(
        pictures, labels, columns=_SHEET_COLUMNS, cell_size=longest, label_width=room_for(labels)
    )
    blank = all((picture == picture[0, 0]).all() for picture in pictures[:1])
    return _picture_bundle(sheet, frame.scene.why_empty() if blank else None)


@bundle.register
def classification_bundle(tiers: Classification) -> Bundle:
    rows = list(islice(tiers._rows(), PRINTED_ROWS))
    title = "Reasons"
    if len(rows) < tiers.importance.size:
        title += f" (the first {len(rows)} of {tiers.importance.size:,}; to_dataframe() has all)"
    reasons = markup.tag(
        "details", markup.tag("summary", title), markup.table(COLUMNS, rows), open=""
    )
    return {"text/html": markup.output(tier_chart(tiers), reasons)}


@bundle.register
def debugger_bundle(debugger: FrameDebugger) -> Bundle:
    small = FrameDebugger(preview(debugger.scene, _SMALL))
    steps = _spread(len(small))
    title = plural(len(small), "draw call")
    if len(steps) < len(small):
        title += f', {len(steps)} shown; lp.explore(scene, "draw_calls") steps through all'
    figures = (markup.figure(small.image(k), f"[{k}] {small[k].label}") for k in steps)
    return {"text/html": markup.output(*_shadow_maps(small), markup.tag("p", title), *figures)}


def _shadow_maps(debugger: FrameDebugger) -> Iterator[markup.Html]:
    shadows = debugger.shadows
    steps = shadows._finishing_steps
    if steps:
        title = f"{plural(len(shadows), 'draw call')} into {plural(len(steps), 'shadow map')}"
        yield markup.tag("p", title + (f", {_SHEET_COLUMNS} shown" * (len(steps) > _SHEET_COLUMNS)))
    for step in steps[:_SHEET_COLUMNS]:
        call, picture = shadows[step], to_picture("depth", shadows.depth(step))
        caption = f"light {light_label(debugger.scene, call.light_index)}, map {call.map_index}"
        yield markup.figure(shrink(picture, _SMALL), caption)


@bundle.register
def comparison_bundle(comparison: PerPixelComparison) -> Bundle:
    def image(color: NDArray[Any]) -> Picture:
        return buffer_picture("color", color, comparison.scene)

    panels = (
        (image(comparison.image), f"As classified: {plural(comparison.draw_calls, 'draw call')}"),
        (image(comparison.reference), f"All per-pixel: {comparison.reference_draw_calls:,}"),
        (heat_map(comparison.error), f"Error, from 0 (black) to {comparison.max_error:.3g}"),
    )
    figures = (markup.figure(shrink(picture, _MEDIUM), caption) for picture, caption in panels)
    return {"text/html": markup.output(markup.tag("p", comparison._summary()), *figures)}


def _spread(count: int) -> list[int]:
    """Return a few evenly spaced indices, ending with the last."""
    return [round(k) for k in np.linspace(count - 1, 0, min(count, _MOST_STEPS))[::-1]]


def _picture_bundle(picture: Picture, cause: str | None) -> Bundle:
    contents: Bundle = {"image/png": png_bytes(picture)}
    if cause is not None:
        contents["text/html"] = markup.output(markup.figure(picture, cause))
    return contents


def _stack(name: str, buffer: Any) -> NDArray[Any]:
    """Return the images that a frame's sheet shows of one buffer. They share a scale."""
    return np.asarray(buffer)[:_MOST_LAYERS] if name in LAYERED else np.asarray(buffer)[None]


def _labels(frame: Frame, name: str) -> Iterator[str]:
    """Yield a label for each image of that stack."""
    stack = _stack(name, frame[name])
    scale, hidden = (
        scale_label(name, stack),
        len(frame[name]) - len(stack) if name in LAYERED else 0,
    )
    for index, image in enumerate(stack):
        if name == "lights":
            label = f"light {light_label(frame.scene, index)}"
        elif name in LAYERED:
            label = f"add pass {index}" if index else "base pass"
        else:
            label = name
        if hidden and index == len(stack) - 1:
            label += f" (+{hidden:,} more)"
        yield label + scale + total_label(name, image)
