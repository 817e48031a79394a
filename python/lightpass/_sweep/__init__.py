"""Parameter sweeps. xarray, Zarr and Dask load when first needed."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from numpy.typing import DTypeLike

from .. import _engine
from .._base import checks
from .._engine.devices import device_name, gpu_named
from .._engine.outputs import expand, layout
from .._engine.threads import thread_count
from .._scene.scene import Scene
from .error import SweepError

__all__ = ["SweepError", "sweep"]


def sweep(
    build: Callable[..., Scene] | Scene,
    /,
    points: Iterable[Mapping[str, Any]] | Mapping[str, Any] | None = None,
    *,
    outputs: str | Iterable[str] = "color",
    dtype: DTypeLike | None = None,
    reduce: Callable[[Any], Any] | None = None,
    store: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    client: Any = None,
    threads: int | None = None,
    device: str = "cpu",
    progress: bool | None = None,
    keep_going: bool = False,
    **grid: Any,
) -> Any:
    """Render a scene for every combination of some parameters, and return a labelled xarray.

    Parameters
    ----------
    build : `build(**point)` returns a scene. A scene may stand for it; parameters are its fields.
    points : a list of dicts or a DataFrame, which becomes the dimension "point"; or a dict of axes.
    grid : the axes, each a list of values or a dict of them by label. The last varies fastest.
        A single number, string or other value that is no list goes to every point.
    outputs : a buffer's name, for a DataArray, or a list of names, for a Dataset.
    dtype : of "color" and "rgba".
    reduce : is given each image, or each `Frame` if `outputs` is a list. Only its result is kept:
        a number, a string, an array or a dict of them.
    store : a Zarr folder to stream to. The same call resumes there after any interruption,
        and a call with more values on an axis draws only the new points.
    overwrite : replace stored points whose scene or reducer has changed, instead of refusing.
    client : a `distributed.Client` whose workers do the work.
    threads : the most threads to use. None is every core here, and one for each task on a cluster.
    device : as for `Scene.render`. On a cluster, each worker uses its own.
    progress : None shows a bar after two seconds, True at once and False never.
    keep_going : do all the other points before raising `SweepError` for those that failed.
    """
    from .driver import drive
    from .job import Job
    from .points import Points

    if isinstance(build, Scene):
        build = build.replace
    if not callable(build):
        raise TypeError(f"build must be a function or a Scene, got {checks.describe(build)}")
    if reduce is not None and not callable(reduce):
        raise TypeError(f"reduce must be a function, got {checks.describe(reduce)}")
    if not isinstance(outputs, Iterable):
        raise TypeError(
            f"outputs must be a name or a list of names, got {checks.describe(outputs)}"
        )
    names = expand([outputs] if isinstance(outputs, str) else outputs)
    job = Job(
        build=build,
        points=Points(points, grid),
        outputs=names,
        single_output=isinstance(outputs, str) and len(names) == 1,
        dtype=layout("color", Scene(), dtype)[1],
        reduce=reduce,
        # Dask already runs one task for each core that it was given.
        threads=thread_count(threads) or (_engine.info()["threads"] if client is None else 1),
        device=device_name(device),
        overwrite=checks.flag("overwrite", overwrite),
    )
    if client is None:
        gpu_named(device)  # a missing GPU is no fault of the first point
    progress = None if progress is None else checks.flag("progress", progress)
    return drive(job, store, client, progress, checks.flag("keep_going", keep_going))
