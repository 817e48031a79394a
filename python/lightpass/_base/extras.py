"""Import optional libraries on first use."""

import importlib
from typing import Any


def require(module: str, extra: str) -> Any:
    """Import `module`, or raise an ImportError that says how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"this feature needs {error.name or module}; "
            f'in your lightpass checkout, run: pip install ".[{extra}]"'
        ) from error
