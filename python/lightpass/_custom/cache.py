"""Trace a function again only if it, or anything that it reads, has changed."""

from __future__ import annotations

import os
import types
from collections.abc import Callable
from typing import Any

from .._sweep.fingerprint import Fingerprints, _is_installed, _Seen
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
            is_seen = is_stateless or not _is_installed(module)
        return super()._parts(item, seen) if is_seen else (os.urandom(16),)


_fingerprints = _WaryFingerprints()
_formulas: dict[tuple[str, Kinds, bytes], Formula] = {}


def formula_of(role: str, function: Callable[..., Any], kinds: Kinds) -> Formula:
    formula = _formulas.get((role, kinds, _fingerprints.of(function)))
    if formula is None:
        formula = trace(role, function, kinds)
        if len(_formulas) >= _CAPACITY:
            _formulas.clear()
        # Taken afresh, so that a function that only logs or counts its calls is still unchanged.
        _formulas[role, kinds, _fingerprints.of(function)] = formula
    return formula
