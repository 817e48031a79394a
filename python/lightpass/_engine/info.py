"""What this installation runs on."""

from typing import Any

from .. import _core

__version__ = "0.2.0.dev0"


def info() -> dict[str, Any]:
    """Return the version, the kernel sets in use and available, and the default thread count."""
    isa, available, threads = _core.info()
    return {"version": __version__, "isa": isa, "available_isas": available, "threads": threads}
