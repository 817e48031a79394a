"""Groups of controls, each kept in step with a setting of the scene."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets  # type: ignore[import-untyped]

from ..._inspect.labels import light_label
from ..._scene.scene import Scene
from .properties import Offer, offers
from .settings import Draft, IntensityPercent, LightField, MaterialColor, MaterialField, Setting
from .widgets import Menu, NumberField

_MODES = {"Auto": "auto", "Important": "important", "Not Important": "not_important"}


class Bindings:
    """Passes on what the user does to a control, but not what `show` does to it."""

    def __init__(self, edit: Callable[[Setting, Any], None]) -> None:
        self._edit = edit
        self._settings: dict[Any, Setting] = {}

    def bind(self, control: Any, setting: Setting) -> None:
        if control not in self._settings:
            control.observe(self._pass_on, "value")
        self._settings[control] = setting

    def release(self, controls: Iterable[Any]) -> None:
        for control in controls:
            if self._settings.pop(control, None) is not None:
                control.unobserve(self._pass_on, "value")

    def show(self, scene: Scene) -> None:
        for control, setting in self._settings.items():
            value = setting.read(scene)
            if isinstance(control, ipywidgets.Checkbox):
                control.value = bool(value)
            elif not _is_rounding(control.value, value):
                control.value = None if value == math.inf else value  # JSON has no infinity

    def _pass_on(self, change: Any) -> None:
        self._edit(self._settings[change.owner], change.new)


class LightPanel:
    """A menu of the lights, and the fields of the chosen one."""

    def __init__(self, bindings: Bindings) -> None:
        self._bindings = bindings
        self.light = ipywidgets.Dropdown(description="Light")
        self.intensity = NumberField(description="Intensity %", value=100, max=400, step=1)
        self.fields = {
            "render_mode": ipywidgets.Dropdown(description="Mode", options=list(_MODES.items())),
            "color": ipywidgets.ColorPicker(description="Color"),
            "range": NumberField(description="Range"),
            "angle": NumberField(description="Spot angle", min=1, max=179, step=1),
            "position": NumberField(description="Position", value=[0, 0, 0]),
            "direction": NumberField(description="Direction", value=[0, 0, 0]),
            "shadows": checkbox("Shadows"),
        }
        mode, *others = self.fields.values()
        self.box = grid([self.light, mode, self.intensity, *others], "lightpass-card")

    def list_lights(self, scene: Scene) -> None:
        options = tuple((light_label(scene, k), k) for k in range(len(scene.lights)))
        if options != self.light.options:
            chosen = min(self.light.value or 0, len(options) - 1) if options else None
            self.light.options = options
            self.light.value = chosen
        set_visible(self.box, bool(options))

    def bind(self, draft: Draft) -> None:
        if (index := self.light.value) is None:
            self._bindings.release([self.intensity, *self.fields.values()])
            return
        light = draft.base.lights[index]
        self._bindings.bind(self.intensity, IntensityPercent(index, float(light["intensity"]) or 1))
        unused = {"directional": ("range", "angle", "position"), "point": ("angle", "direction")}
        for name, control in self.fields.items():
            self._bindings.bind(control, LightField(index, name))
            set_visible(control, name not in unused.get(light["type"], ()))
        across = math.dist(*draft.base.bounds) or 1.0
        longest = max(across, 2 * float(light["range"])) if light["range"] < math.inf else across
        power = 10.0 ** math.floor(math.log10(longest) - 2)
        self.fields["range"].min, self.fields["range"].max = power, longest


class MaterialPanel:
    """The properties of the chosen object's material, by name in `fields`."""

    def __init__(self, bindings: Bindings) -> None:
        self._bindings = bindings
        self._offers: list[Offer] = []
        self.fields: dict[str, Any] = {}
        self.box = grid([])

    def bind(self, scene: Scene, index: int | None) -> None:
        wanted = [] if index is None else offers(scene.objects[index].material)
        old = [] if wanted == self._offers else list(self.fields.values())
        self._bindings.release(old)
        if wanted != self._offers:
            self._offers, self.fields = wanted, {offer.name: _control(offer) for offer in wanted}
        if index is not None:
            self._bind_fields(scene, index)
        self.box.children = list(self.fields.values())  # only now that they hold their values
        for control in old:  # or the kernel would keep them for good
            for part in (control.layout, getattr(control, "style", control), control):
                part.close()

    def _bind_fields(self, scene: Scene, index: int) -> None:
        for offer in self._offers:
            control = self.fields[offer.name]
            setting = (MaterialColor if offer.kind == "color" else MaterialField)(index, offer.name)
            self._bindings.bind(control, setting)
            if offer.kind == "number":
                control.min, control.max = offer.ends or _ends_around(setting.read(scene))
        self._bindings.show(scene)


def checkbox(label: str, value: bool = False) -> Any:
    return ipywidgets.Checkbox(value, description=label, indent=False)


def grid(controls: Iterable[Any], *classes: str) -> Any:
    return ipywidgets.Box(list(controls), _dom_classes=["lightpass-fields", *classes])


def set_visible(widget: Any, is_visible: bool) -> None:
    widget.layout.display = None if is_visible else "none"


def _control(offer: Offer) -> Any:
    match offer.kind:
        case "color":
            return ipywidgets.ColorPicker(description=offer.label)
        case "flag":
            return checkbox(offer.label)
        case "choice":
            return Menu(description=offer.label, options=offer.choices)
        case "vector":
            return NumberField(description=offer.label, value=[0] * offer.size)
    return NumberField(description=offer.label)


def _ends_around(value: float) -> tuple[float, float]:
    reach = 4 * abs(value) or 1.0
    return -reach if value < 0 else 0.0, reach


def _is_rounding(shown: Any, stored: Any) -> bool:
    """A light keeps float32. Sending that back would hold a slider up in the middle of a drag."""
    are_numbers = isinstance(shown, float | int) and isinstance(stored, float)
    return are_numbers and math.isclose(shown, stored, rel_tol=1e-6)
