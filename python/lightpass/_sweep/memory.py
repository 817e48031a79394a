"""Keep a sweep's results in memory."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .job import Arrays, Done, Layouts
from .points import Points
from .variables import Variable


class Memory:
    """One array for each variable, with one leading entry per point."""

    fingerprints = None

    def __init__(self, points: Points) -> None:
        self._points = points
        self._arrays: Arrays = {}
        # Layered results wait here until the depth of the deepest is known.
        self._layered: dict[str, list[tuple[range, NDArray[Any]]]] = {}
        self.variables: dict[str, Variable] = {}

    def lay_out(self, variables: dict[str, Variable]) -> None:
        for key, variable in variables.items():
            if variable.layered:
                self._layered[key] = []
            else:
                self._arrays[key] = self._allocate(variable.shape, variable)
        self.variables = variables

    def _allocate(self, shape: tuple[int, ...], variable: Variable) -> NDArray[Any]:
        try:
            return np.empty((self._points.count, *shape), variable.dtype)
        except MemoryError as error:
            error.add_note("Give sweep a store to write to, or a reduce that keeps less.")
            raise

    def widen(self, key: str) -> None:
        self.variables[key] = replace(self.variables[key], dtype=np.dtype(float))
        with np.errstate(invalid="ignore"):  # unfinished points hold anything
            self._arrays[key] = self._arrays[key].astype(float)

    def slots(self, span: range, layouts: Layouts) -> Arrays:
        """Return the arrays' own memory for `span`, where buffers of these layouts fill it."""
        return {
            key: array[span.start : span.stop]
            for key, array in self._arrays.items()
            if (array.shape[1:], array.dtype) == layouts[key]
        }

    def put(self, done: Done) -> None:
        for key, rows in done.arrays.items():
            if key in self._layered:
                self._layered[key].append((done.span, rows))
            elif rows.base is not self._arrays[key]:
                self._arrays[key][done.span.start : done.span.stop] = rows

    def contents(self, finished: NDArray[np.bool_]) -> dict[str, Any]:
        """Return each variable in the shape of the sweep, blank where not `finished`."""
        contents = {}
        for key, variable in self.variables.items():
            array = self._stacked(key) if variable.layered else self._arrays[key]
            array[~finished] = variable.blank
            contents[key] = array.reshape(self._points.shape + array.shape[1:])
        return contents

    def _stacked(self, key: str) -> NDArray[Any]:
        variable, parts = self.variables[key], self._layered[key]
        layers = max(rows.shape[1] for _, rows in parts)
        array = self._allocate((layers, *variable.shape[1:]), variable)
        while parts:
            span, rows = parts.pop()
            array[span.start : span.stop] = padded(rows, layers)
        return array


def padded(rows: NDArray[Any], layers: int) -> NDArray[Any]:
    """Append zeros to (points, layers, ...) until it has at least `layers`."""
    missing = layers - rows.shape[1]
    return (
        np.pad(rows, [(0, 0), (0, missing)] + [(0, 0)] * (rows.ndim - 2)) if missing > 0 else rows
    )
