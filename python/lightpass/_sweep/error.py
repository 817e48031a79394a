"""The error of a sweep that could not finish."""

from typing import Any


class SweepError(RuntimeError):
    """Some points of a sweep failed. `__cause__` is the exception of the first.

    Attributes
    ----------
    point : the parameters of the first failure.
    failures : (parameters, exception) for every failure, in the sweep's order.
    partial : the result so far, with a "finished" coordinate; None if no point finished.
    """

    __module__ = "lightpass"

    point: dict[str, Any]
    failures: list[tuple[dict[str, Any], Exception]]
    partial: Any
