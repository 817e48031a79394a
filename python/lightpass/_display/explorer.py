"""The live view behind `lightpass.explore`."""

from pathlib import Path
from typing import Any

import anywidget
import ipywidgets  # type: ignore[import-untyped]
import numpy as np
import traitlets

from .._base import checks
from .._engine.outputs import UNLIT_TERMS
from .._inspect import diagnosis
from .._inspect.debugger import FrameDebugger
from .._inspect.labels import light_label
from .._scene.scene import Scene
from . import markup
from .bundles import LARGE
from .chart import tier_chart
from .orbit import Orbit
from .pictures import Picture, heat_map, png_bytes
from .views import buffer_picture, preview

VIEWS = {
    "color": "Image",
    "draw_calls": "Step through the draw calls",
    "main": "Base pass: main light",
    "vertex": "Base pass: vertex lights",
    "sh": "Base pass: SH lights",
    "add": "Add passes",
    "add_passes": "Count of add passes",
    "error": "Error against all per-pixel",
    **{name: name.replace("_", " ").capitalize() for name in UNLIT_TERMS},
    **{
        name: name.replace("_", " ").capitalize()
        for name in ("albedo", "normal", "depth", "object_id")
    },
}
_MODES = {"Auto": "auto", "Important": "important", "Not Important": "not_important"}
_CHART_SIZE = (8, 12)
_LEAST_WIDTH = 256  # a smaller picture is enlarged


class Viewport(anywidget.AnyWidget):
    """A picture that reports drags as a pose: the arguments of `Orbit.camera`."""

    _esm = Path(__file__).with_name("viewport.js").read_text("utf-8")
    png = traitlets.Bytes().tag(sync=True)
    # An echo of an old pose would pull the view back in the middle of a drag.
    pose = traitlets.List(traitlets.Float(), [0.0, 0.0, 1.0]).tag(sync=True, echo_update=False)
    pitch_limits = traitlets.List(traitlets.Float()).tag(sync=True)


class Explorer(ipywidgets.HBox):  # type: ignore[misc]
    """A viewport and its controls.

    Attributes
    ----------
    scene : the scene as the controls have left it, at its full size.
    view, step, pixel_light_count, light, render_mode, intensity : the controls. `intensity` is a
        percentage of the light's own at the start, or of 1 if that was 0.
    """

    def __init__(self, scene: Scene, view: str) -> None:
        checks.choice("view", view, VIEWS)
        self.scene = scene
        self._orbit = Orbit(scene)
        self._full_intensities = np.where(scene.lights["intensity"], scene.lights["intensity"], 1)
        self._debugger: tuple[Scene, FrameDebugger] | None = None
        self._adjusting = False  # true while a control is moved to match the scene
        self.viewport = Viewport(pitch_limits=list(self._orbit.pitch_limits))
        self._caption, self._chart = ipywidgets.HTML(), ipywidgets.HTML()
        controls = self._make_controls(view)
        width = max(preview(scene, LARGE).width, _LEAST_WIDTH)
        column = {"width": f"{width}px", "max_width": "100%", "margin": "0 8px 0 0"}
        super().__init__(
            [
                ipywidgets.VBox([self.viewport, self._caption], layout=column),
                ipywidgets.VBox([*controls, self._chart]),
            ],
            layout={"flex_flow": "row wrap"},
        )
        self._select_light()
        self._draw()

        self._when(self.viewport, "pose", lambda pose: self._edit(camera=self._orbit.camera(*pose)))
        self._when(self.pixel_light_count, "value", lambda n: self._edit(pixel_light_count=n))
        self._when(self.light, "value", lambda _: self._select_light())
        self._when(self.render_mode, "value", lambda mode: self._edit_light("render_mode", mode))
        self._when(self.intensity, "value", self._scale_light)
        self._when(self.view, "value", lambda _: self._draw())
        self._when(self.step, "value", lambda _: self._draw())

    def _make_controls(self, view: str) -> list[Any]:
        count, lights = self.scene.pixel_light_count, len(self.scene.lights)
        self.view = ipywidgets.Dropdown(
            description="Show", options=[(text, name) for name, text in VIEWS.items()], value=view
        )
        self.step = ipywidgets.IntSlider(description="Draw call")
        self.pixel_light_count = ipywidgets.IntSlider(
            lights if count is None else min(count, lights), max=lights, description="Pixel lights"
        )
        names = [(light_label(self.scene, index), index) for index in range(lights)]
        self.light = ipywidgets.Dropdown(description="Light", options=names)
        self.render_mode = ipywidgets.Dropdown(description="Mode", options=list(_MODES.items()))
        # A slider of floats would round the value that it is given and send that back as an edit.
        self.intensity = ipywidgets.IntSlider(max=400, description="Intensity %")
        lighting = [self.pixel_light_count, self.light, self.render_mode, self.intensity]
        return [self.view, self.step, *(lighting if lights else [])]

    def _when(self, widget: Any, name: str, action: Any) -> None:
        widget.observe(lambda change: self._adjusting or action(change.new), name)

    def _adjust(self, control: Any, **values: Any) -> None:
        self._adjusting = True
        try:
            for name, value in values.items():
                setattr(control, name, value)
        finally:
            self._adjusting = False

    def _select_light(self) -> None:
        if self.light.value is None:
            return
        light = self.scene.lights[self.light.value]
        percent = 100 * light["intensity"] / self._full_intensities[self.light.value]
        self._adjust(self.render_mode, value=str(light["render_mode"]))
        self._adjust(self.intensity, value=round(percent))

    def _scale_light(self, percent: int) -> None:
        intensity = float(self._full_intensities[self.light.value]) * percent / 100
        self._edit_light("intensity", min(intensity, checks.MAX_MAGNITUDE))

    def _edit_light(self, column: str, value: Any) -> None:
        lights = self.scene.lights.copy()
        lights[column][self.light.value] = value
        self._edit(lights=lights)

    def _edit(self, **changes: Any) -> None:
        self.scene = self.scene.replace(**changes)
        self._draw()

    def _draw(self) -> None:
        shown = preview(self.scene, LARGE)
        picture, caption = self._picture(shown, self.view.value)
        self.viewport.png = png_bytes(picture)
        self.step.layout.display = None if self.view.value == "draw_calls" else "none"
        self._caption.value = markup.output(caption)
        self._chart.value = markup.output(tier_chart(shown.classify(), *_CHART_SIZE))

    def _picture(self, shown: Scene, view: str) -> tuple[Picture, str]:
        """Return what the viewport shows, and a line to go under it."""
        if view == "error":
            comparison = shown.compare_per_pixel()
            return heat_map(comparison.error), comparison._summary()
        if view == "draw_calls" and len(debugger := self._debugger_of(shown)):
            self._adjust(self.step, max=len(debugger) - 1)
            return debugger.image(self.step.value), debugger[self.step.value].label
        if view in ("color", "draw_calls"):
            frame = shown.capture(*diagnosis.BUFFERS)
            hint = "Drag to orbit, scroll to zoom, double-click to reset."
            return frame["color"], diagnosis.why_empty(frame) or hint
        buffer = shown.capture(view)[view]
        scale = f"From 0 (black) to {buffer.max()}." if view == "add_passes" else ""
        return buffer_picture(view, buffer, shown), scale

    def _debugger_of(self, shown: Scene) -> FrameDebugger:
        if self._debugger is None or self._debugger[0] is not self.scene:
            self._debugger = self.scene, FrameDebugger(shown)
        return self._debugger[1]

    def __repr__(self) -> str:
        return f"<Explorer of {self.scene!r}>"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """Add a still, for a notebook that is read without a kernel."""
        return {**super()._repr_mimebundle_(**options), "image/png": self.viewport.png}
