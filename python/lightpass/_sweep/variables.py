"""The names, dimensions and types of a sweep's results."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._engine import outputs
from .job import UNNAMED, Arrays, Job
from .points import free_name


@dataclass(frozen=True)
class Variable:
    """One result of one point. A `layered` one has a first axis that differs between points."""

    name: str
    dims: tuple[str, ...]
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    layered: bool

    @property
    def blank(self) -> Any:
        """The value at unfinished points."""
        return {"f": np.nan, "O": ""}.get(self.dtype.kind, self.dtype.type(0))

    @property
    def may_widen(self) -> bool:
        """Positions become float64 as a camera leaves the origin."""
        return self.name == "position" and self.dtype.kind == "f"

    def accepts(self, shape: tuple[int, ...], dtype: Any) -> bool:
        fixed = slice(int(self.layered), None)
        fits = self.dtype == dtype or (self.may_widen and np.dtype(dtype).kind == "f")
        return shape[fixed] == self.shape[fixed] and fits


def name_variables(job: Job, arrays: Arrays) -> dict[str, Variable]:
    """Lay a sweep out after its first results. The keys stay those of `arrays`."""
    taken = set(job.points.coords)
    names = {}
    for key in arrays:
        names[key] = free_name("value" if key == UNNAMED else key, taken)
        taken.add(names[key])
    sizes: dict[str, int] = {}
    variables = {}
    for key, array in arrays.items():
        shape, dims = array.shape[1:], []
        layered = job.reduce is None and key in outputs.LAYERED
        words = _dimension_words(key, shape, layered, reduced=job.reduce is not None)
        for word, size in zip(words, shape, strict=True):
            dim = free_name(word, taken)
            if sizes.setdefault(dim, size) != size:
                dim = free_name(f"{names[key]}_{word}", taken)
            dims.append(dim)
        variables[key] = Variable(names[key], tuple(dims), shape, array.dtype, layered)
    return variables


def check_arrays(variables: dict[str, Variable], arrays: Arrays) -> None:
    """Raise unless a point's results fit beside those of the others."""
    if arrays.keys() != variables.keys():
        raise ValueError(f"its results are named {list(arrays)}, the others' {list(variables)}")
    for key, array in arrays.items():
        variable = variables[key]
        if not variable.accepts(array.shape[1:], array.dtype):
            raise ValueError(
                f"its {variable.name} is {array.dtype} {array.shape[1:]}, the others' is "
                f"{variable.dtype} {variable.shape}; "
                "reduce must bring all points to one shape and type"
            )


def picture_dims(array: Any) -> list[Hashable]:
    """Return a DataArray's row, column and any channel dimension; none if it has no image."""
    row, column, channel = (
        [
            dim
            for dim in array.dims
            if dim not in array.coords and re.fullmatch(f"(.+_)?{word}_*", str(dim))
        ]
        for word in ("row", "column", "channel")
    )
    return [*row, *column, *channel] if len(row) == len(column) == 1 else []


def _dimension_words(
    key: str, shape: tuple[int, ...], layered: bool, reduced: bool
) -> tuple[str, ...]:
    image = ("row", "column", "channel")
    if layered:
        return ("light" if key == "lights" else "draw", *image)[: len(shape)]
    if not reduced or len(shape) == 2 or (len(shape) == 3 and shape[2] in (3, 4)):
        return image[: len(shape)]
    return tuple(f"dim_{axis}" for axis in range(len(shape)))
