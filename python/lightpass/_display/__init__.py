"""How scenes and results show themselves. Pillow and the widgets load when first needed."""

from __future__ import annotations

from typing import Any


class Displayable:
    """Shows itself in a notebook, as plain pictures and HTML that need no kernel to be read."""

    def _bundle(self) -> dict[str, Any]:
        """Return the contents by MIME type. IPython adds the `repr` as plain text."""
        raise NotImplementedError

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return self._bundle()
