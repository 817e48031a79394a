"""Digests of scenes and functions that depend on content alone, and agree between processes."""

from __future__ import annotations

import dis
import functools
import hashlib
import importlib
import itertools
import os
import pickle
import site
import struct
import sys
import sysconfig
import types
import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._color import Color
from ._object import Objects
from ._value import Value

_ATOMS = frozenset((type(None), bool, int, float, complex, str, bytes, range, type(...)))
_INSTALLED = tuple(
    f"{os.path.realpath(folder)}{os.sep}"
    for folder in (
        sysconfig.get_path("stdlib"),
        site.getusersitepackages(),
        *site.getsitepackages(),
    )
)
# What Python itself puts in a class, which says nothing of how the class behaves.
_CLASS_PLUMBING = frozenset(
    ("__dict__", "__weakref__", "__module__", "__doc__", "__firstlineno__", "__slotnames__")
) | {
    *("__annotations__", "__annotate_func__", "__annotations_cache__"),
    *("__dataclass_fields__", "__dataclass_params__", "_abc_impl"),
}
# By id, each thing met in one walk, which keeps it alive, and its digest.
_Seen = dict[int, tuple[Any, bytes]]


class Fingerprints:
    """Computes digests, visiting each mesh, texture or other `Value` only once.

    Installed code counts by its name and version, and the user's own by what it does. A thing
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

    def _visit(self, item: Any, seen: _Seen) -> bytes:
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

    def _parts(self, item: Any, seen: _Seen) -> tuple[Any, ...]:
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
            case types.ModuleType() if _is_installed(item.__name__):
                return (_release(item.__name__),)
            case types.ModuleType():
                return "module", _members(item, (n for n in vars(item) if not n.startswith("__")))
            case type() if _is_installed(item.__module__):
                return _release(item.__module__), item.__qualname__
            case type():
                return (
                    item.__name__,
                    item.__bases__,
                    _members(item, vars(item).keys() - _CLASS_PLUMBING),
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


def _members(owner: Any, names: Any) -> dict[str, Any]:
    return {name: vars(owner)[name] for name in sorted(names) if name in vars(owner)}


def _pickled_parts(item: Any) -> tuple[Any, ...]:
    """Return what pickle would rebuild `item` from, or nothing if it cannot."""
    if "__wrapped__" in dir(item) and _is_installed(type(item).__module__):
        return type(item), item.__wrapped__  # a cached, compiled or static function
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
    if _is_installed(module):
        # What a library's function closes over matters only if it was made for the caller.
        made = "<locals>" in function.__code__.co_qualname
        given = cells if made and not _is_installed_wrapper(function) else ()
        return _release(module), function.__qualname__, function.__code__.co_qualname, given
    attributes = _names_in(function.__code__)
    used = [*cells, *_globals_used(function)]
    if any(map(_is_own_module, used)) and not _hands_on_a_module(function, used):
        used = [_narrowed(item, attributes) for item in used]
    return function.__code__, function.__defaults__, function.__kwdefaults__, vars(function), used


def _is_installed_wrapper(function: Any) -> bool:
    """Say whether a library decorated this function for itself."""
    return hasattr(function, "__wrapped__") and _is_installed(function.__module__)


def _nested(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _nested(constant)


def _names_in(code: types.CodeType) -> set[str]:
    return {name for each in _nested(code) for name in each.co_names}


def steps_of(code: types.CodeType) -> list[dis.Instruction]:
    """Return the instructions of some code, and of the functions within it."""
    steps = itertools.chain.from_iterable(map(dis.get_instructions, _nested(code)))
    return [step for step in steps if step.opname != "EXTENDED_ARG"]


def outer_variables(function: types.FunctionType) -> dict[str, Any]:
    """Return the globals and closure variables that a function names."""
    names = _names_in(function.__code__)
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    found = {name: function.__globals__[name] for name in names & function.__globals__.keys()}
    return found | {name: cell.cell_contents for name, cell in cells if cell != types.CellType()}


def _hands_on_a_module(function: types.FunctionType, used: list[Any]) -> bool:
    """Say whether a function may use a module of the user's other than as `module.member`."""
    pairs = list(itertools.pairwise(steps_of(function.__code__)))
    modules = {name for name, value in outer_variables(function).items() if _is_own_module(value)}
    owners = [vars(item) for item in used if _is_own_module(item)]
    for step, after in pairs:
        if step.opname == "IMPORT_NAME":
            imports_a_module = after.opname != "IMPORT_FROM"
        else:
            members = (owner.get(step.argval) for owner in owners if step.opname == "IMPORT_FROM")
            imports_a_module = any(map(_is_own_module, members))
        if imports_a_module:
            modules.add(after.argval)
    return any(
        step.opname.startswith(("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF", "LOAD_FAST"))
        and not modules.isdisjoint(step.argrepr.replace(",", " ").split())
        and after.opname not in ("LOAD_ATTR", "LOAD_METHOD")
        for step, after in pairs
    )


def _is_own_module(item: Any) -> bool:
    return isinstance(item, types.ModuleType) and not _is_installed(item.__name__)


def _globals_used(function: types.FunctionType) -> Iterator[Any]:
    steps = steps_of(function.__code__)
    for index, step in enumerate(steps):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield function.__globals__.get(step.argval)
        elif step.opname == "IMPORT_NAME":
            name = "." * steps[index - 2].argval + step.argval
            try:
                yield importlib.import_module(name, function.__globals__.get("__package__"))
            except ImportError:
                yield None


def _narrowed(item: Any, attributes: set[str], seen: tuple[Any, ...] = ()) -> Any:
    """Replace a module of the user's by those of its members that a function may read."""
    if not _is_own_module(item):
        return item
    members = {} if item in seen else _members(item, attributes)
    return {name: _narrowed(value, attributes, (*seen, item)) for name, value in members.items()}


def _is_installed(name: str | None) -> bool:
    package = (name or "").partition(".")[0]
    if package in ("lightpass", *sys.builtin_module_names):
        return True
    file = getattr(sys.modules.get(name or ""), "__file__", None)
    return package != "__main__" and file is not None and _is_installed_file(file)


@functools.cache
def _is_installed_file(file: str) -> bool:
    return os.path.realpath(file).startswith(_INSTALLED)


def _release(name: Any) -> str:
    package = sys.modules.get(name.partition(".")[0])
    return f"{name} {getattr(package, '__dict__', {}).get('__version__')}"
