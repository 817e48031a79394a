"""Check that a worker's copy of the user's modules gives the caller's reducer.

Code from an importable module travels by name, and a worker keeps the copy that it first imported.
Its results would otherwise be stored under the fingerprint of code that never ran.
"""

import importlib
import sys
import types
from typing import Any

from .fingerprint import Fingerprints, Seen
from .reflection import globals_used, is_installed, is_own_module, members, outer_variables


class Imports:
    """The members of the user's modules that a reducer may reach, as this process has them."""

    def __init__(self, reduce: Any) -> None:
        walk = _Walk()
        walk.of(reduce)
        self._names, loaded = walk.names, sys.modules.keys() - {"__main__"}
        digests = {module: self._digest(module) for module in walk.modules & loaded}
        self._digests = {module: digest for module, digest in digests.items() if digest}

    def _digest(self, module: str) -> bytes | None:
        try:
            found = members(importlib.import_module(module), self._names)
        except ImportError:  # it travels by value
            return None
        fingerprints = Fingerprints()
        digest = fingerprints.of(found)
        return None if fingerprints.opaque else digest

    def check(self) -> None:
        """Raise if this process has them otherwise."""
        for module, digest in self._digests.items():
            if self._digest(module) not in (digest, None):
                raise RuntimeError(
                    f"reduce uses the module {module}, and a worker's copy of it differs from the "
                    "caller's in code or in a variable. After an edit, call client.restart(); "
                    "pass what is set at run time to reduce with functools.partial"
                )


class _Walk(Fingerprints):
    def __init__(self) -> None:
        super().__init__()
        self.modules: set[str] = set()
        self.names: set[str] = set()

    def _parts(self, item: Any, seen: Seen) -> tuple[Any, ...]:
        if isinstance(item, types.FunctionType | type) and not is_installed(item.__module__):
            if "<" not in item.__qualname__:  # lambdas and local definitions travel by value
                self.modules.add(item.__module__)
                self.names.add(item.__qualname__.partition(".")[0])
            if isinstance(item, types.FunctionType):
                used = [*globals_used(item), *outer_variables(item).values()]
                self.modules.update(module.__name__ for module in used if is_own_module(module))
        elif isinstance(item, types.CodeType):
            self.names.update(name for name in item.co_names if not name.startswith("__"))
        return super()._parts(item, seen)
