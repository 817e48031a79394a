"""The points of a sweep, and their labels."""

import itertools
import math
import numbers
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks
from .._base.value import Value

MAX_POINTS = 10**8
MAX_VALUES = 10**7  # along one axis
_LONGEST_TUPLE_LABEL = 16
_LONGEST_TEXT = 60


class Points:
    """An optional list of points times a grid, numbered in C order.

    `coords` maps each parameter to its dimension and labels.
    """

    def __init__(self, points: Any, grid: dict[str, Any]) -> None:
        if isinstance(points, Mapping):
            _check_names(points, taken=grid)
            points, grid = None, {**points, **grid}
        _check_names(grid, taken={})
        self._constants = {name: given for name, given in grid.items() if _is_constant(given)}
        names, grid = grid, {name: grid[name] for name in grid if name not in self._constants}
        if points is None and not grid:
            raise TypeError(
                "sweep needs a parameter to vary, such as shininess=[8, 32], or a list of points"
            )
        self.coords: dict[str, tuple[str, NDArray[Any]]] = {}
        self.sizes: dict[str, int] = {}
        self._listed: list[dict[str, Any]] = [{}]
        self._axes: list[tuple[str, list[Any], int]] = []  # name, values and stride
        if points is not None:
            self._add_list(points, names)
        labels = {name: _values(name, given) for name, given in grid.items()}
        self.sizes |= {name: len(values) for name, values in labels.items()}
        self.shape = tuple(self.sizes.values())
        self.count = math.prod(self.shape)
        if self.count > MAX_POINTS:
            raise ValueError(f"a sweep may have at most {MAX_POINTS:,} points, got {self.count:,}")
        for name, given in grid.items():
            values = list(given.values()) if isinstance(given, Mapping) else labels[name]
            stride = math.prod(self.shape[list(self.sizes).index(name) + 1 :])
            self._axes.append((name, values, stride))
            self.coords[name] = name, _labels(labels[name])

    def _add_list(self, points: Any, grid: dict[str, Any]) -> None:
        if hasattr(points, "columns"):
            points = points.to_dict("records")
        listed = _values("points", points)
        for index, point in enumerate(listed):
            if not isinstance(point, Mapping):
                raise TypeError(f"points[{index}] must be a dict, got {checks.describe(point)}")
            if point.keys() != listed[0].keys():
                raise ValueError(
                    f"points must share their parameters: points[0] has {list(listed[0])}, "
                    f"points[{index}] has {list(point)}"
                )
        _check_names(listed[0], taken=grid)
        self._listed = [dict(point) for point in listed]
        dimension = free_name("point", {*listed[0], *grid})
        self.sizes[dimension] = len(listed)
        self.coords[dimension] = dimension, np.arange(len(listed))
        for name in listed[0]:
            self.coords[name] = dimension, _labels([point[name] for point in listed])

    def __getitem__(self, index: int) -> dict[str, Any]:
        point = self._listed[index * len(self._listed) // self.count] | self._constants
        for name, values, stride in self._axes:
            point[name] = values[index // stride % len(values)]
        return point

    def describe(self, index: int) -> str:
        """Name a point by its labels."""
        place = dict(zip(self.sizes, np.unravel_index(index, self.shape), strict=True))
        return ", ".join(
            f"{name}={label_text(labels[place[dimension]])}"
            for name, (dimension, labels) in self.coords.items()
        )


def free_name(name: str, taken: Set[str]) -> str:
    """Add underscores to `name` until it is not taken."""
    while name in taken:
        name += "_"
    return name


def label_text(label: Any) -> str:
    """Write a label briefly, and alike in every process."""
    if isinstance(label, tuple):
        text = f"({', '.join(map(label_text, label))})"
    elif isinstance(label, float | np.floating):
        text = f"{label:.6g}"
    else:
        text = re.sub(" at 0x[0-9a-fA-F]+", "", str(getattr(label, "__name__", label)))
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 3]}..."


def label_texts(labels: NDArray[Any]) -> NDArray[Any]:
    return np.array([label_text(label) for label in labels], object)


def _check_names(names: Iterable[Any], taken: Mapping[str, Any]) -> None:
    for name in names:
        if not checks.instance("a parameter's name", name, str).isidentifier():
            raise ValueError(f"a parameter's name must be an identifier, got {name!r}")
        if name in taken:
            raise TypeError(f"the parameter {name!r} is given both in points and as a keyword")


def _is_constant(given: Any) -> bool:
    return isinstance(given, str | bytes) or not np.iterable(given)


def _values(name: str, given: Any) -> list[Any]:
    if _is_constant(given) or isinstance(given, set | frozenset):
        raise TypeError(f"{name} must be an ordered list of values, got {checks.describe(given)}")
    if hasattr(given, "__array__"):
        given = np.asarray(given)
    values = list(itertools.islice(given, MAX_VALUES + 1))
    if len(values) > MAX_VALUES:
        raise ValueError(f"{name} may have at most {MAX_VALUES:,} values, got more")
    if not values:
        raise ValueError(f"{name} must hold at least one value, got none")
    return values


def _labels(values: Sequence[Any]) -> NDArray[Any]:
    """Return a 1-D array that xarray can index by: plain if the values allow, else of objects."""
    kinds = set(map(type, values))
    if not all(issubclass(kind, str | numbers.Real) for kind in kinds):
        # Among numbers, a bare position would pass for one of them.
        is_mixed = any(isinstance(value, numbers.Real) for value in values)
        values = [_label(value, f"#{k}" if is_mixed else k) for k, value in enumerate(values)]
        kinds = set(map(type, values))
    for family in (str, bool | np.bool_, numbers.Real):
        if all(issubclass(kind, family) for kind in kinds):
            array = np.array(values)
            # NumPy would round huge integers, and turn an enumeration's members into other text.
            if array.tolist() == list(values) or kinds <= {float, np.float32, np.float64}:
                return array
    return np.fromiter(values, object, len(values))


def _label(value: Any, position: int | str) -> Any:
    try:
        return _hashable(value)
    except TypeError:
        return position


def _hashable(value: Any) -> Any:
    """Return `value` with tuples for its short lists, or raise TypeError if it is no label."""
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.names or value.size > _LONGEST_TUPLE_LABEL:
            raise TypeError
        value = value.tolist()
    if isinstance(value, list | tuple) and len(value) <= _LONGEST_TUPLE_LABEL:
        return tuple(map(_hashable, value))
    if isinstance(value, Value | tuple):  # their text does not tell them apart
        raise TypeError
    hash(value)
    return value
