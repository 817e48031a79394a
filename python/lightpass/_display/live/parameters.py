"""Controls for the arguments of a function that builds a scene."""

import inspect
import math
import numbers
from annotationlib import Format
from collections.abc import Callable, Mapping
from typing import Any

import ipywidgets  # type: ignore[import-untyped]

from ..._base import checks
from ..._scene.scene import Scene
from .widgets import Menu, NumberField


class Parameters:
    """Builds the scene that its `controls` describe. A scene stands for its own `replace`."""

    def __init__(self, source: Scene | Callable[..., Scene], given: dict[str, Any]) -> None:
        if isinstance(source, Scene):
            self._build, defaults = source.replace, source._arguments()
        else:
            declared = inspect.signature(source, annotation_format=Format.FORWARDREF).parameters
            self._build, defaults = source, {name: _default(declared[name]) for name in declared}
        found = {name: _control(name, value, defaults.get(name)) for name, value in given.items()}
        self.controls = {name: each for name, each in found.items() if each is not None}
        self._constants = {name: given[name] for name in given if name not in self.controls}

    def build(self) -> Scene:
        values = {name: _value(control) for name, control in self.controls.items()}
        scene = self._build(**self._constants, **values)
        if not isinstance(scene, Scene):
            raise TypeError(f"the function must return a Scene, got {checks.describe(scene)}")
        return scene


def _default(parameter: inspect.Parameter) -> Any:
    """NaN stands for a float that has no default."""
    if parameter.default is not parameter.empty:
        return parameter.default
    return math.nan if parameter.annotation in (float, "float") else None


def _value(control: Any) -> Any:
    """JSON does not tell 3.0 from 3."""
    if not isinstance(control, NumberField):
        return control.value
    is_whole = control.step is not None and control.step % 1 == control.min % 1 == 0
    return round(control.value) if is_whole else float(control.value)


def _control(name: str, given: Any, default: Any) -> Any:
    if isinstance(given, ipywidgets.ValueWidget):
        given.description = given.description or name
        return given
    if isinstance(given, bool):
        return ipywidgets.Checkbox(given, description=name, indent=False)
    if isinstance(given, tuple) and all(isinstance(end, numbers.Real) for end in given):
        return _slider(name, given, default)
    if isinstance(given, list | tuple | range | Mapping):
        return _menu(name, given, default)
    return None


def _slider(name: str, given: tuple[Any, ...], default: Any) -> NumberField:
    if len(given) not in (2, 3):
        raise ValueError(f"{name} must be (low, high) or (low, high, step), got {given}")
    low, high, *steps = (checks.number(name, number) for number in given)
    if low >= high or min(steps, default=1) <= 0:
        raise ValueError(f"{name} must have low below high, and a positive step, got {given}")
    # (0, 1) asks for a share, not for a switch.
    is_whole = all(isinstance(end, numbers.Integral) for end in given) and high - low > 1
    step = steps[0] if steps else 1.0 if is_whole and not isinstance(default, float) else None
    middle = (low + high) / 2 if step is None else low + (high - low) / 2 // step * step
    value = (
        float(default)
        if isinstance(default, numbers.Real) and low <= float(default) <= high
        else middle
    )
    return NumberField(
        description=name, value=value, min=low, max=high, step=step, is_clock=name == "time"
    )


def _menu(name: str, given: Any, default: Any) -> Any:
    pairs = given.items() if isinstance(given, Mapping) else ((value, value) for value in given)
    options = [(str(label), value) for label, value in pairs]
    if not options:
        raise ValueError(f"{name} must hold at least one value, got none")
    is_default = [
        isinstance(value, str | numbers.Real) and value == default for _, value in options
    ]
    index = is_default.index(True) if any(is_default) else 0
    return Menu(description=name, options=options, index=index)
