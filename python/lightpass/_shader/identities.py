"""Proves facts about a pass that let the core draw it more quickly, however they are written.

Each test runs a small part of the graph on random numbers. Algebraic functions that agree at
random points agree everywhere (Schwartz, 1980).
"""

import operator
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from .nodes import Node, value_of, walk

_Leaves = dict[tuple[str, Any], Any]

_ALGEBRAIC: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": np.divide,
    "negative": operator.neg,
    "dot": lambda a, b, c, d, e, f: a * b + c * d + e * f,
    "sqrt": np.sqrt,
    "inverse_sqrt": lambda x: 1 / np.sqrt(x),
}
# Nothing here is periodic or has steps, so it cannot hide between the samples of a falloff.
_SMOOTH: dict[str, Callable[..., Any]] = {
    **_ALGEBRAIC,
    "power": np.power,
    "saturate": lambda x: np.clip(x, 0, 1),
    "fmin": np.fmin,
    "fmax": np.fmax,
}
_FRAGMENTS = 16


class Trial:
    """Runs nodes on given leaves. One that needs any other leaf or operation gives None."""

    def __init__(self, leaves: _Leaves, operations: dict[str, Callable[..., Any]]) -> None:
        self._leaves, self._operations = leaves, operations
        self._known: dict[Node, Any] = {}

    def __call__(self, node: Node) -> Any:
        with np.errstate(all="ignore"):
            return walk([node], self._evaluate, self._known)[0]

    def _evaluate(self, node: Node, sources: list[Any]) -> Any:
        if node.operation == "constant":
            return np.float64(value_of(node))
        is_beside = node.operation == "interpolate" and node.detail  # at a neighbouring pixel
        if node.operation not in self._operations or is_beside:
            return self._leaves.get((node.operation, node.detail))
        is_known = all(source is not None for source in sources)
        return self._operations[node.operation](*sources) if is_known else None


def _leaves(operation: str, name: str, values: Any) -> _Leaves:
    return {(operation, (name, k)): value for k, value in enumerate(values)}


def _interpolated(at_corners: Any) -> Any:
    """Values have a row for each fragment and, in the vertex stage, a column for each corner."""
    return np.sum(at_corners * np.array([0.21, 0.33, 0.46]), axis=-1, keepdims=True)


def _unit(vectors: Any) -> Any:
    return vectors / np.linalg.norm(vectors, axis=0)


@cache
def _scene() -> tuple[_Leaves, Any, dict[str, Any]]:
    """Return triangles and matrices, the corners in clip space, and what the core finds."""
    rng = np.random.default_rng(0)
    model, view = (np.vstack([rng.normal(size=(3, 4)), (0, 0, 0, 1)]) for _ in range(2))
    projection, eye = rng.normal(size=(4, 4)), np.linalg.inv(view)[:3, 3]
    corners, normals = 4 * rng.normal(size=(2, 3, _FRAGMENTS, 3))
    leaves = _leaves("attribute", "position", corners) | _leaves(
        "attribute", "normal", _unit(normals)
    )
    for name, matrix in {
        "unity_ObjectToWorld": model,
        "unity_WorldToObject": np.linalg.inv(model),
        "unity_MatrixV": view,
        "unity_MatrixInvV": np.linalg.inv(view),
        "glstate_matrix_projection": projection,
        "unity_MatrixVP": projection @ view,
        "_WorldSpaceCameraPos": eye,
    }.items():
        leaves |= _leaves("parameter", name, matrix.flat)
    world = np.tensordot(model, [*corners, np.ones_like(corners[0])], 1)
    position = _interpolated(world[:3])
    turned = np.tensordot(np.linalg.inv(model)[:3, :3].T, normals, 1)
    inputs = {
        "position": position,
        "normal": _unit(_interpolated(_unit(turned))),
        "view_direction": _unit(eye[:, None, None] - position),
    }
    return leaves, np.tensordot(projection @ view, world, 1), inputs


def _agree(found: Any, expected: Any) -> bool:
    return np.shape(found) == expected.shape and bool(np.abs(found - expected).max() < 1e-11)


class Idioms:
    """Recognises what nearly every shader works out, and the core knows already."""

    def __init__(self) -> None:
        leaves, self._clip, self._inputs = _scene()
        self._trial = Trial(leaves, {**_ALGEBRAIC, "interpolate": _interpolated})

    def is_unmoved(self, position: Sequence[Node]) -> bool:
        return all(map(_agree, map(self._trial, position), self._clip, strict=True))

    def meaning(self, node: Node) -> tuple[str, int] | None:
        """Return the input, and its axis, that a node of an unmoved pass amounts to."""
        if node.operation not in ("interpolate", "multiply", "divide"):
            return None
        if np.shape(found := self._trial(node)) != (_FRAGMENTS, 1):
            return None
        axes = ((name, axis) for name in self._inputs for axis in range(3))
        return next((it for it in axes if _agree(found, self._inputs[it[0]][it[1]])), None)


@cache
def _out_of_range() -> _Leaves:
    """Return many point lights, each with a fragment beyond its range."""
    rng, count = np.random.default_rng(0), 512
    reach = 2 ** rng.uniform(-8, 12, count)
    light, way = rng.normal(size=(2, 3, count))
    distance = reach * (1 + 2 ** rng.uniform(-16, 12, count))
    x, y, z = light + way * distance / np.linalg.norm(way, axis=0)
    matrix = np.zeros((4, 4, count))
    matrix[range(3), range(3)], matrix[:3, 3], matrix[3, 3] = 1 / reach, -light / reach, 1
    return (
        _leaves("input", "position", (x, y, z))
        | _leaves("uniform", "_WorldSpaceLightPos0", (*light, np.float64(1)))
        | _leaves("uniform", "_LightPositionRange", (*light, 1 / reach))
        | _leaves("uniform", "unity_WorldToLight", matrix.reshape(16, count))
    )


def beyond_range() -> Trial:
    """Return a trial of linked nodes at fragments that a point light cannot reach."""
    return Trial(_out_of_range(), _SMOOTH)
