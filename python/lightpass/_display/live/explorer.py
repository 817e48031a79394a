"""The live view: its controls change a draft of the scene, and every change draws it again."""

import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import ipywidgets  # type: ignore[import-untyped]
import traitlets
from IPython.display import display

from ..._base import checks
from ..._base.counting import plural
from ..._inspect.labels import object_label
from ..._scene.scene import Scene
from .. import markup
from ..chart import legend
from . import overlay, tables
from .grip import Grip
from .orbit import HOME, Orbit
from .panels import Bindings, LightPanel, MaterialPanel, checkbox, grid, set_visible
from .parameters import Parameters
from .properties import reads_time
from .settings import AllPerPixel, Draft, PixelLights, SceneField, Setting
from .shots import VIEWS, Shot, Shots, encoded
from .still import still_bundle
from .widgets import NumberField, Table, Viewport

_CAMERA = SceneField("camera")
_LEAST_WIDTH = 440  # a smaller picture is enlarged
_SECONDS = 10  # on the time slider


class Explorer(ipywidgets.VBox):  # type: ignore[misc]
    """A viewport and its controls, which are ipywidgets: read or set their `value`.

    Attributes
    ----------
    scene : the scene as the controls have left it, at its full size. Assigning one shows it.
    selected_object : the index of the object whose lights and material are shown, or None.
    view, gizmos, pixel_light_count, time : the controls above the picture.
    parameters : the controls for `explore`'s keywords, by name.
    light, render_mode, intensity : `intensity` is a percentage of the light's own at the start,
        or of 1 if that was 0. `light_fields` has the other controls, by the light's field.
    material_fields : the controls for the selected object's material, by property.
    step, only : the frame debugger's. Negative steps are the calls into shadow maps.
    """

    selected_object = traitlets.Int(None, allow_none=True)

    def __init__(
        self, source: Scene | Callable[..., Scene], view: str, parameters: dict[str, Any]
    ) -> None:
        checks.choice("view", view, VIEWS)
        self._parameters = Parameters(source, parameters)
        scene = self._parameters.build()
        self._draft, self._shots = Draft(scene, scene), Shots(scene)
        self._lock = threading.RLock()  # a kernel may run widgets and cells on different threads
        self._is_busy = False  # true while controls are moved to match the scene
        self._shows_badges = self._is_fleeting = False
        self._grip: tuple[Any, Grip] | None = None
        self._ranked: list[int] = []
        self._make_widgets(view)
        super().__init__(self._lay_out(), _dom_classes=["lightpass-live", "mathjax_ignore"])
        self._lights.list_lights(scene)
        if view == "tiers" and len(scene.lights):  # a lamp has more to show than a sun
            self.light.value = int((scene.lights["type"] != "directional").argmax())
        self._listen()
        with self._busy():
            self._adopt(self._draft, keeps_orbit=False)
            self._draw()

    @property
    def scene(self) -> Scene:
        return self._draft.scene

    @scene.setter
    def scene(self, scene: Scene) -> None:
        checks.instance("scene", scene, Scene)
        with self._busy():
            keeps_orbit = scene.camera is not None and scene.camera is self.scene.camera
            self._shots = Shots(scene)  # if it cannot be drawn, nothing has changed
            self._adopt(Draft(scene, scene), keeps_orbit)
            self._draw()

    @property
    def material_fields(self) -> dict[str, Any]:
        return self._material.fields

    @traitlets.validate("selected_object")
    def _check_object(self, proposal: Any) -> int | None:
        if proposal.value is None:
            return None
        return checks.integer("selected_object", proposal.value, 0, len(self.scene.objects) - 1)

    def _make_widgets(self, view: str) -> None:
        self._bindings = Bindings(lambda *edit: self._react(self._edit, *edit))
        self._lights, self._material = LightPanel(self._bindings), MaterialPanel(self._bindings)
        self.light, self.intensity = self._lights.light, self._lights.intensity
        self.light_fields, self.parameters = self._lights.fields, self._parameters.controls
        self.render_mode = self.light_fields["render_mode"]
        self.viewport = Viewport(still=f"--lightpass-{uuid.uuid4().hex}")
        options = [(text, name) for name, text in VIEWS.items()]
        self.view = ipywidgets.Dropdown(description="Show", options=options, value=view)
        self.gizmos, self.only = checkbox("Gizmos", True), checkbox("This call only")
        self.pixel_light_count = NumberField(description="Pixel lights", step=1)
        self._all_per_pixel = checkbox("No limit")
        self.time = NumberField(description="Time", is_clock=True)
        self.step = NumberField(description="Draw call", step=1)
        self._bindings.bind(self.pixel_light_count, PixelLights())
        self._bindings.bind(self._all_per_pixel, AllPerPixel())
        self._bindings.bind(self.time, SceneField("time"))
        self._caption = ipywidgets.HTML(_dom_classes=["lightpass-caption"])
        self._summary, self._object_title = ipywidgets.HTML(), ipywidgets.HTML()
        self._chart, self._reasons, self._calls = Table(), Table(), Table()

    def _lay_out(self) -> list[Any]:
        flags = ipywidgets.HBox([self._all_per_pixel, self.gizmos], _dom_classes=["lightpass-pair"])
        toolbar = [self.view, self.pixel_light_count, flags, self.time, *self.parameters.values()]
        self._stepper = grid([self.step, self.only])
        self._object_card = ipywidgets.VBox(
            [self._object_title, self._reasons, self._material.box], _dom_classes=["lightpass-card"]
        )
        self._left = ipywidgets.VBox([self.viewport, self._caption, self._lights.box])
        right = [self._summary, self._chart, self._stepper, self._calls, self._object_card]
        columns = [self._left, ipywidgets.VBox(right)]
        return [grid(toolbar), ipywidgets.HBox(columns, _dom_classes=["lightpass-columns"])]

    def _listen(self) -> None:
        def when(widget: Any, trait: str, action: Callable[[Any], None] = lambda _: None) -> None:
            widget.observe(lambda change: self._react(action, change.new), trait)

        for control in (self.view, self.gizmos, self.step, self.only):
            when(control, "value")
        for control in self.parameters.values():
            when(control, "value", self._rebuild)
        when(self.light, "value", self._select_light)
        when(self, "selected_object", self._select_object)
        when(self._chart, "chosen", self._select_object)
        when(self._reasons, "chosen", lambda row: self._select_light(self._ranked[row]))
        when(self._calls, "chosen", self._select_call)
        when(self.viewport, "pose", lambda pose: self._edit(_CAMERA, self._orbit.camera(*pose)))
        when(self.viewport, "drag", self._drag_light)
        self.viewport.observe(self._settle, "is_moving")
        for widget in (self.viewport, self._chart):
            widget.on_msg(lambda _, click, __: self._react(self._click, click))

    @contextmanager
    def _busy(self) -> Iterator[bool]:
        """Yield whether this thread was busy already."""
        with self._lock:
            was_busy, self._is_busy = self._is_busy, True
            try:
                yield was_busy
            finally:
                self._is_busy = was_busy

    def _react(self, action: Callable[..., None], *arguments: Any) -> None:
        """Act on what the user did, and draw. A notebook would hide an error, so show it."""
        with self._busy() as was_busy:
            if was_busy:
                return
            before = self._draft
            try:
                action(*arguments)
                self._draw()
            except Exception as error:  # it may come from the user's own function
                self._adopt(before, keeps_orbit=True)
                self._bindings.show(self.scene)
                message = f"{type(error).__name__}: {error}"
                self._caption.value = markup.tag("span", message, class_="lightpass-error")

    def _settle(self, change: Any) -> None:
        if self._is_fleeting and not change.new:
            self._react(lambda: None)

    def _edit(self, setting: Setting, value: Any) -> None:
        self._draft = self._draft.edited(setting, value)

    def _rebuild(self, _: Any) -> None:
        draft = self._draft.rebased(self._parameters.build())
        self._adopt(draft, keeps_orbit=_CAMERA in draft.edits)

    def _adopt(self, draft: Draft, keeps_orbit: bool) -> None:
        """Fit the controls to a scene that may have other objects and lights."""
        self._draft, self._grip, scene = draft, None, draft.scene
        if not keeps_orbit:
            self._orbit = Orbit(scene)
            self.viewport.pose = list(HOME)
            self.viewport.pitch_limits = list(self._orbit.pitch_limits)
        self.pixel_light_count.max = max(len(scene.lights), PixelLights().read(scene))
        self.time.min, self.time.max = min(scene.time, 0), max(scene.time, _SECONDS)
        materials = {id(item.material): item.material for item in scene.objects}.values()
        set_visible(self.time, "time" not in self.parameters and any(map(reads_time, materials)))
        self._lights.list_lights(scene)
        self._lights.bind(draft)
        index = self.selected_object
        self.selected_object = index = index if index in range(len(scene.objects)) else None
        self._material.bind(scene, index)

    def _select_light(self, index: int | None) -> None:
        self.light.value, self._shows_badges = index, True
        self._lights.bind(self._draft)

    def _select_object(self, index: int | None) -> None:
        self.selected_object = index
        self._material.bind(self.scene, index)
        if (
            self.view.value == "draw_calls"
            and index is not None
            and self._shots.tiers.in_view[index]
        ):
            self.step.value = self._shots.debugger._first_step(index)

    def _select_call(self, row: int) -> None:
        self.step.value = row - len(self._shots.debugger.shadows)

    def _click(self, click: dict[str, Any]) -> None:
        if "light" in click:
            self._select_light(click["light"])
            return
        ids, (column, row) = self._shots.frame["object_id"], click["pixel"]
        index = int(ids[min(row, len(ids) - 1), min(column, ids.shape[1] - 1)])
        self._select_object(index if index >= 0 else None)
        self._shows_badges &= index >= 0

    def _drag_light(self, drag: dict[str, Any]) -> None:
        if self._grip is None or self._grip[0] != drag["grip"]:
            _, index, is_upright = drag["grip"]
            self._grip = drag["grip"], Grip(self._shots.scene, index, is_upright)
            self._select_light(index)
        grip = self._grip[1]
        self._edit(grip.setting, grip.value_at(*drag["pixel"]))

    def _draw(self) -> None:
        if self._shots.source is not self.scene:
            self._shots = Shots(self.scene)
        is_debugging = self.view.value == "draw_calls" and len(self._shots.debugger) > 0
        if is_debugging:
            self._show_step()
        else:
            shot = self._shots.of_view(self.view.value, self.light.value, self.selected_object)
            is_badged = self._shows_badges or self.view.value == "tiers"
            self._show_shot(shot, self.light.value, is_badged)
            tables.fill_chart(self._chart, self._shots.tiers, self.light.value)
            self._chart.chosen = self.selected_object
        for widget in (self._stepper, self._calls):
            set_visible(widget, is_debugging)
        set_visible(self._chart, not is_debugging)
        self._show_summary(is_debugging)
        self._show_object(None if is_debugging else self.selected_object)
        self._bindings.show(self.scene)

    def _show_step(self) -> None:
        debugger = self._shots.debugger
        self.step.min, self.step.max = first, last = -len(debugger.shadows), len(debugger) - 1
        self.step.value = step = min(max(round(self.step.value), first), last)
        call = debugger.shadows[step] if step < 0 else debugger[step]
        self._show_shot(self._shots.of_step(step, self.only.value), call.light_index, False)
        tables.fill_calls(self._calls, debugger)
        self._calls.chosen = step - first

    def _show_shot(self, shot: Shot, light: int | None, is_badged: bool) -> None:
        shots, viewport = self._shots, self.viewport
        has_gizmos = self.gizmos.value and shot.is_from_camera
        self._is_fleeting = viewport.is_moving
        with viewport.hold_sync():
            viewport.picture = encoded(shot.picture, self._is_fleeting)
            viewport.overlay = {
                "size": shots.viewpoint.size,
                "pan_steps": self._orbit.pan_steps(shots.viewpoint, *viewport.pose[3:]),
                "badges": overlay.badges(shots, light)
                if has_gizmos and is_badged and light is not None
                else [],
                **(overlay.gizmos(shots, light) if has_gizmos else overlay.NO_GIZMOS),
            }
        self._left.layout.max_width = f"{max(shots.scene.width, _LEAST_WIDTH)}px"
        self._caption.value = markup.output(shot.caption)

    def _show_summary(self, is_debugging: bool) -> None:
        calls = markup.tag("b", plural(self._shots.tiers.draw_calls, "draw call"))
        rest: str = markup.tag("span", *legend(), class_="lightpass-legend")
        if is_debugging:
            rest = f", after {len(self._shots.debugger.shadows):,} into shadow maps"
        self._summary.value = markup.output(calls, rest)

    def _show_object(self, index: int | None) -> None:
        set_visible(self._object_card, index is not None)
        if index is None:
            return
        title = markup.tag("b", f"Object {object_label(self.scene, index)}")
        material = type(self.scene.objects[index].material).__name__
        self._object_title.value = markup.output(title, f" · {material}")
        self._ranked = tables.ranked_lights(self._shots.tiers, index).tolist()
        tables.fill_reasons(self._reasons, self._shots.tiers, index, self._ranked)
        self._reasons.chosen = self._ranked.index(self.light.value) if self._ranked else None

    def __repr__(self) -> str:
        return f"<Explorer of {self.scene!r}>"

    def _ipython_display_(self) -> None:
        display(still_bundle(self.scene, self.gizmos.value, self.viewport.still), raw=True)
        display(self._repr_mimebundle_(), raw=True)
