"""Import optional libraries on first use."""

import importlib
from typing import Any

_LIMITS = {"embreex": " (which Arm Linux and Arm Windows lack: there, open a bake saved elsewhere)"}


def require(module: str, extra: str) -> Any:
    """Import `module`, or raise an ImportError that says how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        name = error.name or module
        raise ImportError(
            f"this feature needs {name}{_LIMITS.get(name, '')}; "
            f'in your lightpass checkout, run: pip install ".[{extra}]"'
        ) from error
