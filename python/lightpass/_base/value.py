"""The base of every immutable value in the package."""

from typing import Any, ClassVar, Self

import numpy as np


class Value:
    """Immutable, picklable and compared by content.

    `_fields` names the constructor's arguments, each readable as an attribute.
    """

    _fields: ClassVar[tuple[str, ...]] = ()

    def _set(self, **attributes: Any) -> None:
        self.__dict__.update(attributes)

    def _arguments(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._fields}

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some fields changed."""
        return type(self)(**{**self._arguments(), **changes})

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable; use .replace({name}=...)")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), self._arguments())

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return self is other or all(
            _same(getattr(self, n), getattr(other, n)) for n in self._fields
        )

    def __hash__(self) -> int:
        scalars = (v for v in self._arguments().values() if isinstance(v, str | int | float))
        return hash((type(self), *scalars))

    def __repr__(self) -> str:
        fields = (f"{n}={_brief(v)}" for n, v in self._arguments().items() if v is not None)
        return f"{type(self).__name__}({', '.join(fields)})"


def _rebuild(cls: type[Value], arguments: dict[str, Any]) -> Value:
    return cls(**arguments)


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        return type(a) is type(b) and a.dtype == b.dtype and bool(np.array_equal(a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_same(a[key], b[key]) for key in a)
    return bool(a == b)


def _brief(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"<array {value.shape}>"
    return repr(value)
