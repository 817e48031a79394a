"""Trace a function again only if it, or anything that it reads, has changed."""

from __future__ import annotations

import itertools
import os
import types
from collections.abc import Callable
from typing import Any

from .._fingerprint import Fingerprints, _Seen
from .._reflection import is_installed, outer_variables, steps_of
from .formula import Formula, Kinds, trace

_CAPACITY = 64
# Installed code counts by name, which is enough only where it keeps no state of its own.
_STATELESS = frozenset(
    ("builtins", "collections", "copyreg", "dataclasses", "enum", "functools", "lightpass")
) | {"math", "numpy", "operator", "_functools", "_operator", "types", "typing"}
# Names through which code reaches what no fingerprint sees.
_UNSEEN = frozenset(("eval", "exec", "getattr", "globals", "vars", "__dict__", "random")) | {
    *("open", "load", "loadtxt", "genfromtxt", "fromfile", "Texture")
}


class _WaryFingerprints(Fingerprints):
    """Gives a random digest to whatever might behave differently without looking different."""

    def _parts(self, item: Any, seen: _Seen) -> tuple[Any, ...]:
        if isinstance(item, types.CodeType):
            is_seen = _UNSEEN.isdisjoint(item.co_names)
        else:
            is_module = isinstance(item, types.ModuleType)
            module = item.__name__ if is_module else getattr(item, "__module__", None) or "builtins"
            is_stateless = module.partition(".")[0] in _STATELESS and "random" not in module
            is_seen = is_stateless or not is_installed(module)
        return super()._parts(item, seen) if is_seen else (os.urandom(16),)


_fingerprints = _WaryFingerprints()
_formulas: dict[tuple[str, Kinds, bytes], Formula] = {}


def formula_of(role: str, function: Callable[..., Any], kinds: Kinds) -> Formula:
    digest = _fingerprints.of(function)
    formula = _formulas.get((role, kinds, digest))
    if formula is None:
        inputs = _inputs(function)
        formula = trace(role, function, kinds)
        if len(_formulas) >= _CAPACITY:
            _formulas.clear()
        if inputs is not None and inputs == _inputs(function):
            # A function that only logs or counts its calls has changed, but will trace the same.
            digest = _fingerprints.of(function)
        _formulas[role, kinds, digest] = formula
    return formula


def _inputs(function: Callable[..., Any]) -> bytes | None:
    """Digest what a plain function reads, apart from `name.append(...)` and `name += ...`."""
    if not isinstance(function, types.FunctionType):
        return None
    steps = steps_of(function.__code__)
    if any(step.opname == "IMPORT_NAME" for step in steps):
        return None
    # An augmented assignment starts where its target does.
    targets = {step.positions[::2] for step in steps if step.positions and step.argrepr == "+="}
    read = {
        step.argval
        for step, after in itertools.pairwise(steps)
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF")
        and after.argval != "append"
        and not (step.positions and step.positions[::2] in targets)
    }
    values = [value for name, value in sorted(outer_variables(function).items()) if name in read]
    return _fingerprints.of((function.__defaults__, function.__kwdefaults__, values))
