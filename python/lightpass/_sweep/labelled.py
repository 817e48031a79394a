"""A sweep's results as xarray objects, which show their pictures in a notebook."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from .._base import upward
from .job import UNNAMED, Job
from .points import free_name, label_texts
from .variables import Variable


class SweepArray(xr.DataArray):
    """A DataArray whose images, and those of any selection from it, show as a contact sheet."""

    __slots__ = ()

    @property
    def plot(self) -> Any:  # type: ignore[override]
        return xr.DataArray.plot(_plottable(self))

    def _repr_html_(self) -> str:
        sheets = upward.notebook_sheets([self])
        with xr.set_options(**{"display_expand_data": False} if sheets else {}):  # type: ignore[no-untyped-call]
            return _under(sheets, super()._repr_html_())  # type: ignore[no-untyped-call]


class SweepDataset(xr.Dataset):  # type: ignore[no-untyped-call]
    """A Dataset whose variables are `SweepArray`s."""

    __slots__ = ()

    def __getitem__(self, key: Any) -> Any:
        item = super().__getitem__(key)
        return SweepArray(item) if isinstance(item, xr.DataArray) else item

    @property
    def plot(self) -> Any:  # type: ignore[override]
        return xr.Dataset.plot(_plottable(self))

    def _repr_html_(self) -> str:
        return _under(upward.notebook_sheets(self.data_vars.values()), super()._repr_html_())


def labelled(
    job: Job,
    variables: dict[str, Variable],
    contents: dict[str, Any],
    finished: NDArray[np.bool_],
    gamma: bool,
) -> Any:
    dims = tuple(job.points.sizes)
    attrs = {"color_space": "gamma" if gamma else "linear"}
    arrays = {
        variable.name: xr.Variable(dims + variable.dims, contents[key], attrs)
        for key, variable in variables.items()
    }
    coords = {name: (dim, _kept(labels)) for name, (dim, labels) in job.points.coords.items()}
    dataset = SweepDataset(arrays, coords)
    if not finished.all():
        name = free_name("finished", {*arrays, *job.points.coords})
        dataset.coords[name] = dims, finished.reshape(job.points.shape)
    single = job.single_output if job.reduce is None else UNNAMED in variables
    return dataset[next(iter(arrays))] if single else dataset


def _kept(labels: NDArray[Any]) -> Any:
    """Stop pandas from taking None among strings for a missing value, which cannot be selected."""
    if labels.dtype != object:
        return labels
    return pd.Index(labels, dtype=object, tupleize_cols=False)


def _plottable(result: Any) -> Any:
    """Write labels such as None and tuples as text, which Matplotlib can place on an axis."""
    return result.assign_coords(
        {
            name: (coord.dims, label_texts(coord.values).astype(str))
            for name, coord in result.coords.items()
            if coord.dtype == object and coord.ndim == 1
        }
    )


def _under(sheets: str, description: str) -> str:
    """Fold xarray's HTML away: without its styles, as in an untrusted notebook, it is long text."""
    if not sheets:
        return description
    return f"{sheets}<details><summary>Coordinates and values</summary>{description}</details>"
