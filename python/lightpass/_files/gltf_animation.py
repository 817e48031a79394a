"""The pose that a glTF file's animations give its nodes at one time."""

from typing import Any

import numpy as np

from .._base.algebra import Array, dot, unit
from .gltf_document import Document, Json, pick
from .model import Model

_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}
_PATHS = (*_WIDTHS, "weights")
# After this many, what is left of an arc is straight to within 1e-11.
_HALVINGS = 12


def posed_nodes(document: Document, model: Model) -> list[Json]:
    """Return the file's nodes, with the properties that they have at the requested time."""
    nodes, request = list(document.root.get("nodes", [])), document.request
    animations = document.root.get("animations", [])
    if request.time is None:
        model.omitted |= {"animations, which time= poses"} if animations else set()
        return nodes
    if request.animation is not None:
        animations = [_chosen(animations, request.animation)]
    taken: set[tuple[Any, str]] = set()
    for animation in animations:
        with model.detail("an animation"):
            targets = [
                (c["target"].get("node"), c["target"]["path"]) for c in animation["channels"]
            ]
            # Clips that move the same thing are alternatives, such as a walk and a run.
            if taken.isdisjoint(targets):
                taken.update(target for target in targets if target[1] in _PATHS)
                _apply(document, animation, nodes, request.time, model)
    return nodes


def _chosen(animations: list[Json], wanted: str | int) -> Json:
    names = [animation.get("name") for animation in animations]
    if isinstance(wanted, int):
        return dict(pick(animations, wanted, "animations"))
    if wanted not in names:
        raise ValueError(f"animation must be one of {names}, or its index, got {wanted!r}")
    return animations[names.index(wanted)]


def _apply(
    document: Document, animation: Json, nodes: list[Json], time: float, model: Model
) -> None:
    for channel in animation["channels"]:
        index, path = channel["target"].get("node"), channel["target"]["path"]
        if index is None or path not in _PATHS:
            model.omitted.add("animations of materials, lights and cameras")
            continue
        with model.detail(f"the animation of the {path} of nodes[{index}]"):
            sampler = pick(animation["samplers"], channel["sampler"], "samplers")
            value = _sample(document, sampler, time, path == "rotation")
            if len(value) != _WIDTHS.get(path, len(value)) or not np.isfinite(value).all():
                raise ValueError(f"it gives {value}")
            node = pick(nodes, index, "nodes") | {path: value.tolist()}
            if path != "weights":
                node.pop("matrix", None)
            nodes[int(index)] = node


def _sample(document: Document, sampler: Json, time: float, is_rotation: bool) -> Array:
    """Follow appendix C of the specification. Outside its keys a sampler holds still."""
    times = document.accessor(sampler["input"])[:, 0]
    mode = sampler.get("interpolation", "LINEAR")
    is_cubic = mode == "CUBICSPLINE"
    keys = document.accessor(sampler["output"]).reshape(len(times), 3 if is_cubic else 1, -1)
    # The keys are float32, and a step at 0.1 must have been taken at time=0.1.
    after = int(np.searchsorted(times, np.float32(time), side="right"))
    start, end = max(after - 1, 0), min(after, len(times) - 1)
    first, last = keys[start].astype(float), keys[end].astype(float)
    span = float(times[end]) - float(times[start])
    if span <= 0 or mode == "STEP":
        return np.asarray(first[int(is_cubic)])
    t = min(max((time - float(times[start])) / span, 0), 1)
    if is_cubic:
        (_, a, leaving), (arriving, b, _) = first, last
        slopes = span * t * (1 - t) * ((1 - t) * leaving - t * arriving)
        return np.asarray(a + (b - a) * (t * t * (3 - 2 * t)) + slopes)
    return _slerp(first[0], last[0], t) if is_rotation else first[0] + (last[0] - first[0]) * t


def _slerp(a: Array, b: Array, t: float) -> Array:
    """Bisect the shorter arc: square roots are the same on every machine, and arc cosines not."""
    a, b = unit(a), unit(b if dot(a, b) >= 0 else -b)
    for _ in range(_HALVINGS):
        middle = unit(a + b)
        a, b, t = (a, middle, 2 * t) if t < 0.5 else (middle, b, 2 * t - 1)
    return unit(a + (b - a) * t)
