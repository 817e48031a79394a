"""Digests of scenes and functions that depend on content alone, and agree between processes."""

import functools
import hashlib
import os
import pickle
import struct
import types
import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._base.value import Value
from .._images.color import Color
from .._scene.object import Objects
from .reflection import globals_used, is_installed, members, narrow_modules, release, settings_read

_ATOMS = frozenset((type(None), bool, int, float, complex, str, bytes, range, type(...)))
# What Python itself puts in a class, which says nothing of how the class behaves.
_CLASS_PLUMBING = frozenset(
    ("__dict__", "__weakref__", "__module__", "__doc__", "__firstlineno__", "__slotnames__")
) | {
    *("__annotations__", "__annotate_func__", "__annotations_cache__"),
    *("__dataclass_fields__", "__dataclass_params__", "_abc_impl"),
}
# By id, each thing met in one walk, which keeps it alive, and its digest.
type Seen = dict[int, tuple[Any, bytes]]


class Fingerprints:
    """Computes digests, visiting each mesh, texture or other `Value` only once.

    Installed code counts by its name and release, and the user's own by what it does. A thing
    that pickle cannot describe gets a random digest, so that it never passes for unchanged.
    """

    def __init__(self) -> None:
        self._known: dict[int, tuple[weakref.ref[Any], bytes]] = {}
        self.opaque: set[str] = set()  # what has got a random digest

    def __reduce__(self) -> tuple[Any, ...]:
        return Fingerprints, ()  # ids mean nothing in another process

    def of(self, item: Any) -> bytes:
        """Return bytes that identify `item`."""
        try:
            return self._visit(item, {})
        except RecursionError:
            return self._opaque("a deeply nested object")[0]

    def _visit(self, item: Any, seen: Seen) -> bytes:
        kind = type(item)
        if kind in _ATOMS:
            return ascii(item).encode()
        key = id(item)
        if (known := self._known.get(key)) and known[0]() is item:
            return known[1]
        if key in seen:
            return seen[key][1]
        seen[key] = item, b"cycle %d" % len(seen)
        if kind is np.ndarray and not item.dtype.hasobject:
            digest = _digest([_layout(item.dtype, item.shape), item.tobytes()])
        else:
            digest = _digest([self._visit(part, seen) for part in self._parts(item, seen)])
        seen[key] = item, digest
        if isinstance(item, Value) or (kind is np.ndarray and _is_frozen(item)):
            forget = self._known.pop
            self._known[key] = weakref.ref(item, lambda _: forget(key, None)), digest
        return digest

    def _opaque(self, what: str) -> tuple[bytes]:
        self.opaque.add(what)
        return (os.urandom(16),)

    def _parts(self, item: Any, seen: Seen) -> tuple[Any, ...]:
        """Return the things that determine `item`."""
        match item:
            case Value():
                return type(item), " ".join(item._fields), *item._arguments().values()
            case Color():
                return "color", *item, item.srgb
            case Objects():
                return "objects", *item
            case list() | tuple() if type(item) in (list, tuple):
                return type(item).__name__, *item
            case dict() | types.MappingProxyType() if type(item).__module__ == "builtins":
                return "dict", *item.keys(), *item.values()
            case set() | frozenset():
                return "set", *sorted(self._visit(member, seen) for member in item)
            case types.CodeType():
                counts = item.co_argcount, item.co_kwonlyargcount, item.co_flags
                names = item.co_names, item.co_varnames, item.co_freevars
                return item.co_code, item.co_exceptiontable, item.co_consts, counts, names
            case types.FunctionType():
                return _function_parts(item)
            case types.MethodType():
                return item.__func__, item.__self__
            case types.ModuleType() if is_installed(item.__name__):
                return (release(item.__name__),)
            case types.ModuleType():
                return "module", members(item, (n for n in vars(item) if not n.startswith("__")))
            case type() if is_installed(item.__module__):
                return release(item.__module__), item.__qualname__
            case type():
                return (
                    item.__name__,
                    item.__bases__,
                    members(item, vars(item).keys() - _CLASS_PLUMBING),
                )
            case types.GetSetDescriptorType():
                return (item.__qualname__,)
            case property():
                return "property", item.fget
            case functools.cached_property():
                return "property", item.func
        return _pickled_parts(item) or self._opaque(f"a {type(item).__name__}")


def _digest(parts: list[Any]) -> bytes:
    lengths = struct.pack(f"<{len(parts) + 1}Q", len(parts), *map(len, parts))
    return hashlib.sha256(b"".join([lengths, *parts])).digest()


@functools.lru_cache(maxsize=64)
def _layout(dtype: np.dtype[Any], shape: tuple[int, ...]) -> bytes:
    return ascii((dtype.descr, shape)).encode()


def _is_frozen(array: Any) -> bool:
    return not array.flags.writeable and not isinstance(array.base, np.ndarray)


def _pickled_parts(item: Any) -> tuple[Any, ...]:
    """Return what pickle would rebuild `item` from, or nothing if it cannot."""
    # A cached, compiled or static function; but not a partial one, which binds arguments too.
    is_wrapper = "__wrapped__" in dir(item) and "keywords" not in dir(item)
    if is_wrapper and is_installed(type(item).__module__):
        return type(item), item.__wrapped__
    try:
        reduce = pickle.dispatch_table.get(type(item))  # type: ignore[attr-defined]
        recipe = reduce(item) if reduce else item.__reduce_ex__(4)
    except Exception:
        return ()
    if isinstance(recipe, str):
        return type(item), getattr(item, "__module__", None), recipe
    return tuple(list(part) if isinstance(part, Iterator) else part for part in recipe)


def _function_parts(function: types.FunctionType) -> tuple[Any, ...]:
    cells = [cell.cell_contents for cell in function.__closure__ or () if cell != types.CellType()]
    module = function.__globals__.get("__name__")
    if is_installed(module):
        # What a library's function closes over matters only if it was made for the caller.
        made = "<locals>" in function.__code__.co_qualname
        given = cells if made and not _is_installed_wrapper(function) else ()
        return release(module), function.__qualname__, function.__code__.co_qualname, given
    used = narrow_modules(function, [*cells, *globals_used(function)])
    defaults = function.__defaults__, function.__kwdefaults__
    return function.__code__, *defaults, vars(function), used, settings_read(function.__code__)


def _is_installed_wrapper(function: Any) -> bool:
    """Say whether a library decorated this function for itself."""
    return hasattr(function, "__wrapped__") and is_installed(function.__module__)
