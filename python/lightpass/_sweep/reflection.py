"""What a function reads, found from its bytecode, and whose code it is."""

import dis
import functools
import hashlib
import importlib
import itertools
import os
import site
import sys
import sysconfig
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_INSTALLED = tuple(
    f"{os.path.realpath(folder)}{os.sep}"
    for folder in (
        sysconfig.get_path("stdlib"),
        site.getusersitepackages(),
        *site.getsitepackages(),
    )
)


def members(owner: Any, names: Any) -> dict[str, Any]:
    return {name: vars(owner)[name] for name in sorted(names) if name in vars(owner)}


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
    modules = {name for name, value in outer_variables(function).items() if is_own_module(value)}
    owners = [vars(item) for item in used if is_own_module(item)]
    for step, after in pairs:
        if step.opname == "IMPORT_NAME":
            imports_a_module = after.opname != "IMPORT_FROM"
        else:
            found = (owner.get(step.argval) for owner in owners if step.opname == "IMPORT_FROM")
            imports_a_module = any(map(is_own_module, found))
        if imports_a_module:
            modules.add(after.argval)
    return any(
        step.opname.startswith(("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF", "LOAD_FAST"))
        and not modules.isdisjoint(step.argrepr.replace(",", " ").split())
        and after.opname not in ("LOAD_ATTR", "LOAD_METHOD")
        for step, after in pairs
    )


def is_own_module(item: Any) -> bool:
    return isinstance(item, types.ModuleType) and not is_installed(item.__name__)


def globals_used(function: types.FunctionType) -> Iterator[Any]:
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


def narrow_modules(function: types.FunctionType, used: list[Any]) -> list[Any]:
    """Return what a function uses, without the parts of the user's modules that it cannot reach."""
    if not any(map(is_own_module, used)) or _hands_on_a_module(function, used):
        return used
    attributes = _names_in(function.__code__)
    return [_narrowed(item, attributes) for item in used]


def settings_read(code: types.CodeType) -> tuple[Any, ...]:
    """Return the command line and the environment variables, as far as some code names them."""
    names, variables = _names_in(code), []
    if not names.isdisjoint(("environ", "getenv")):
        constants = {c for each in _nested(code) for c in each.co_consts if isinstance(c, str)}
        variables = sorted(item for item in os.environ.items() if item[0] in constants)
    return sys.argv[1:] if "argv" in names else [], variables


def _narrowed(item: Any, attributes: set[str], seen: tuple[Any, ...] = ()) -> Any:
    """Replace a module of the user's by those of its members that a function may read."""
    if not is_own_module(item):
        return item
    found = {} if item in seen else members(item, attributes)
    return {name: _narrowed(value, attributes, (*seen, item)) for name, value in found.items()}


def is_installed(name: str | None) -> bool:
    package = (name or "").partition(".")[0]
    if package in ("lightpass", *sys.builtin_module_names):
        return True
    file = getattr(sys.modules.get(name or ""), "__file__", None)
    return package != "__main__" and file is not None and _is_installed_file(file)


@functools.cache
def _is_installed_file(file: str) -> bool:
    return os.path.realpath(file).startswith(_INSTALLED)


def release(name: Any) -> str:
    """Identify an installed module. Users reinstall their own packages under the same version."""
    package = name.partition(".")[0]
    version = getattr(sys.modules.get(package), "__dict__", {}).get("__version__")
    file = getattr(sys.modules.get(name), "__file__", None) or ""
    if package == "lightpass" or package in sys.stdlib_module_names or not file.endswith(".py"):
        return f"{name} {version}"
    try:
        return f"{name} {version} {_source_digest(file, Path(file).stat().st_mtime_ns)}"
    except OSError:  # inside a zip file, or since removed
        return f"{name} {version}"


@functools.cache
def _source_digest(file: str, _modified: int) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()
