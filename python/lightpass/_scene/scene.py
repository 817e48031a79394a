"""The scene: everything that determines an image."""

import inspect
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .. import _engine
from .._base import upward
from .._base.counting import plural
from .._base.upward import Displayable
from .._base.value import Value
from .._engine import outputs
from .._images.color import Color, ColorLike
from .._images.texture import Texture, TextureLike
from .._images.writer import save_image
from .batch import Batch
from .camera import Camera
from .drawing import image_drawer
from .environment import Ambient, AmbientLike, Environment, EnvironmentLike, ambient_sh
from .fog import Fog
from .frame import Frame
from .geometry import Geometry
from .lights import Lights
from .object import Object, Objects
from .probes import LightProbes, ReflectionProbe
from .scene_fields import READERS
from .sky import ProceduralSky

_BLACK = (0.0, 0.0, 0.0)


class Scene(Value, Displayable):
    """A whole experiment: it alone determines the image.

    Parameters
    ----------
    objects : `Object`s, or bare `Mesh`es, `Points` and `Lines`.
    lights : an array of lights, or a list of such arrays.
    camera : None frames all the objects.
    ambient : light that reaches every surface: a colour, a `Gradient`, (9, 3) SH coefficients,
        or an `Environment` or its image.
    background : what shows where there is no object: a colour, or an `Environment` as a skybox.
    width, height : of the image, in pixels.
    pixel_light_count : the most add passes that Auto lights may bring an object to.
        None makes every Auto light per-pixel.
    blend_lights : share the last light of a tier with the tier below, so that none pops.
    color_space : "linear" decodes sRGB inputs and encodes uint8 output; "gamma" converts nothing.
    samples : 1, or 2, 4 or 8 for multisample anti-aliasing.
    fog : a `Fog`, or None.
    exposure, tone_mapping : a factor, then None, "reinhard" or "aces"; both for uint8 output only.
    cookies : the textures that the lights' `cookie` indices refer to.
    light_probes : `LightProbes`, or None.
    reflection_probes : `ReflectionProbe`s.
    reflections : the `Environment` that is reflected outside those probes. None is `ambient`.
    time : in seconds: a shader's `_Time`, and the clock of a custom material's functions.
    """

    _fields = tuple(READERS)
    objects: Objects
    lights: Lights
    camera: Camera | None
    ambient: Ambient
    background: Color | Environment
    width: int
    height: int
    pixel_light_count: int | None
    blend_lights: bool
    color_space: str
    samples: int
    fog: Fog | None
    exposure: float
    tone_mapping: str | None
    cookies: tuple[Texture, ...]
    light_probes: LightProbes | None
    reflection_probes: tuple[ReflectionProbe, ...]
    reflections: Environment | None
    time: float

    def __init__(
        self,
        objects: Iterable[Object | Geometry] | Object | Geometry = (),
        lights: Lights | list[Lights] | None = None,
        camera: Camera | None = None,
        *,
        ambient: AmbientLike = 0.0,
        background: ColorLike | Environment = 0.0,
        width: int = 512,
        height: int = 512,
        pixel_light_count: int | None = 4,
        blend_lights: bool = True,
        color_space: str = "linear",
        samples: int = 1,
        fog: Fog | None = None,
        exposure: float = 1.0,
        tone_mapping: str | None = None,
        cookies: list[TextureLike] | tuple[TextureLike, ...] = (),
        light_probes: LightProbes | None = None,
        reflection_probes: Iterable[ReflectionProbe] | ReflectionProbe = (),
        reflections: EnvironmentLike | None = None,
        time: float = 0.0,
    ) -> None:
        given = locals()
        self._set(**_DEFAULTS)
        self._read({name: given[name] for name in READERS if given[name] is not _UNREAD[name]})

    def _read(self, fields: dict[str, Any]) -> None:
        for name, value in fields.items():
            if name not in READERS:
                raise TypeError(f"a Scene has no field {name!r}; it has {', '.join(READERS)}")
            self.__dict__[name] = READERS[name](name, value)

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some fields changed. Meshes and textures are shared."""
        scene = object.__new__(type(self))
        scene.__dict__.update(self.__dict__)
        scene._read(changes)
        if not _VIEW_FIELDS.isdisjoint(changes):
            scene.__dict__["_view"] = None
        elif self.__dict__["_view"] is None:
            scene.__dict__["_view"] = self._packed_camera()
        return scene

    @property
    def bounds(self) -> NDArray[np.float64]:
        """(2, 3): the lowest and highest corner of a box around all objects."""
        return np.array(_engine.objects_bounds(self._objects_handle()))

    @property
    def active_camera(self) -> Camera:
        """`camera`, or the one that frames all objects if that is None."""
        if self.camera is not None:
            return self.camera
        return _framing(_engine.objects_bounds(self._objects_handle()), self.width / self.height)

    def render(
        self,
        *,
        dtype: DTypeLike | None = None,
        alpha: bool = False,
        gizmos: bool = False,
        out: NDArray[Any] | None = None,
        threads: int | None = None,
        device: str = "cpu",
        **changes: Any,
    ) -> NDArray[Any]:
        """Return the image, (H, W, 3).

        Parameters
        ----------
        dtype : uint8 (the default) is clamped and encoded for display; float32 is unclamped.
        alpha : return (H, W, 4) over a clear background: premultiplied in float32, and
            straight, as PNG stores it, in uint8.
        gizmos : draw each light over the image: a marker with its number, and its range.
        out : a C-contiguous array to write to and return. It may be on the GPU that draws.
        threads : the most threads to use; None is every core that the process may use.
        device : "cpu", "cuda" or such as "cuda:1". Every device gives the same bytes.
        changes : any field of the scene, for this call only.
        """
        scene = self.replace(**changes) if changes else self
        return image_drawer(gizmos)(scene, dtype, alpha, out, threads, device)

    def save(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Write the image to a file, in the format of the suffix. `options` go to `render`."""
        image = self.render(**options)
        if image.dtype != np.uint8:
            raise ValueError("an image file holds uint8; keep floats with numpy.save")
        save_image(path, image)

    def capture(
        self,
        *names: str,
        dtype: DTypeLike | None = None,
        out: Mapping[str, NDArray[Any]] | None = None,
        threads: int | None = None,
        device: str = "cpu",
        **changes: Any,
    ) -> Frame:
        """Return several buffers from one rasterisation; `Frame` lists their names.

        `dtype` applies to "color" and "rgba", and `out` maps some of the names to arrays to
        write to. The other parameters are those of `render`.
        """
        scene = self.replace(**changes) if changes else self
        return Frame(outputs.draw_buffers(scene, names, dtype, out, threads, device), scene)

    def vary(
        self,
        *,
        camera: Camera | Iterable[Camera] | None = None,
        lights: Lights | list[Lights] | None = None,
        transforms: ArrayLike | None = None,
        vertices: Mapping[int, ArrayLike] | None = None,
    ) -> Batch:
        """Return N versions of this scene, given arrays with N first. `Batch` describes them."""
        return Batch(self, camera=camera, lights=lights, transforms=transforms, vertices=vertices)

    def classify(self, **changes: Any) -> upward.Classification:
        """Return the tier of every light for every object, as `render` uses them, and why."""
        scene = self.replace(**changes) if changes else self
        return upward.Classification(scene, *_engine.classify(scene._packed()))

    def debug(self, **changes: Any) -> upward.FrameDebugger:
        """Return the draw calls that Unity would make, with the image after each."""
        return upward.FrameDebugger(self.replace(**changes))

    def compare_per_pixel(
        self, *, dtype: DTypeLike | None = None, threads: int | None = None, **changes: Any
    ) -> upward.PerPixelComparison:
        """Return the error, and the draw calls saved, against making every light per-pixel.

        The parameters are those of `render`, so the error is in 8-bit levels by default.
        """
        return upward.PerPixelComparison(self.replace(**changes), dtype, threads)

    def why_empty(self, **changes: Any) -> str | None:
        """Say why the image shows nothing, or only black surfaces. None means that all is well."""
        return upward.diagnose(self, changes)

    def _encode(self, color: NDArray[Any]) -> NDArray[np.uint8]:
        """Give float colours this scene's exposure, tone mapping and encoding."""
        gamma = self.color_space == "gamma"
        return outputs.encode(
            color, gamma=gamma, exposure=self.exposure, tone_mapping=self.tone_mapping
        )

    def _image_shape(self) -> tuple[int, ...]:
        return self.height, self.width

    def _layer_count(self, name: str) -> int:
        return len(self.lights) if name == "lights" else int(self.classify().passes.max(initial=1))

    def _packed_frames(self) -> tuple[tuple[Any, ...], None]:
        return (self._packed(),), None

    def _is_far_away(self) -> Any:
        return self.active_camera._is_far_away

    def _fill_positions(self, depths: NDArray[Any], positions: NDArray[Any]) -> None:
        self.active_camera._unproject(depths, 0, positions)

    def _objects_handle(self) -> object:
        gamma = self.color_space == "gamma"
        return self.objects._gamma_handle if gamma else self.objects._linear_handle

    def _packed_camera(self) -> Any:
        if self.__dict__["_view"] is None:
            self._set(_view=self.active_camera._packed(self.width, self.height))
        return self.__dict__["_view"]

    def _packed(self) -> tuple[Any, ...]:
        """Describe this scene by the `FIELDS` of csrc/binding/scene.c."""
        gamma = self.color_space == "gamma"
        ambient = self.ambient.in_space(gamma) if type(self.ambient) is Color else None
        background = self.background.in_space(gamma) if type(self.background) is Color else None
        has_probes = self.light_probes or self.reflection_probes or self.reflections
        is_flat = ambient and background and not has_probes
        return (
            ("objects", self._objects_handle()),
            ("lights", self.lights.base),  # its bytes
            ("camera", self._packed_camera()),
            ("width", self.width),
            ("height", self.height),
            ("samples", self.samples),
            ("pixel_light_count", self.pixel_light_count),
            ("blend_lights", self.blend_lights),
            ("gamma", gamma),
            ("ambient", ambient or _BLACK),
            ("background", background or _BLACK),
            ("fog", None if self.fog is None else self.fog._packed(gamma)),
            ("exposure", self.exposure),
            ("tone_mapping", self.tone_mapping),
            ("time", self.time),
            ("cookies", tuple([cookie._sampler(srgb=False) for cookie in self.cookies])),
            ("indirect", None if is_flat else self._with_fixed_sun()._packed_indirect(gamma)),
        )

    def _following_skies(self) -> dict[str, ProceduralSky]:
        """Return the fields that hold a sky whose sun comes from the lights."""
        fields = ((name, getattr(self, name)) for name in ("ambient", "background", "reflections"))
        return {
            name: sky
            for name, sky in fields
            if isinstance(sky, ProceduralSky) and sky.sun_direction is None
        }

    def _with_fixed_sun(self) -> Self:
        """Return a scene that looks the same, and whose skies stay when its lights change."""
        skies = {name: sky._under(self.lights) for name, sky in self._following_skies().items()}
        return self.replace(**skies) if skies else self

    def _unlit(self) -> Self:
        """Return the scene without the light that costs time to prepare."""
        return self.replace(lights=None, ambient=0.0, background=0.0, reflections=None)

    def _packed_indirect(self, gamma: bool) -> tuple[Any, ...]:
        ambient, sky, reflects = self.ambient, self.background, self.objects._reflects
        mirrored = self.reflections or ambient
        return (
            None if isinstance(ambient, Color) else ambient_sh(ambient, gamma),
            mirrored._packed(gamma, is_seen=reflects)
            if isinstance(mirrored, Environment)
            else None,
            sky._packed_backdrop(gamma) if isinstance(sky, Environment) else None,
            self.light_probes and self.light_probes._handle,
            tuple([probe._packed(gamma) for probe in self.reflection_probes if reflects]),
        )

    def __repr__(self) -> str:
        counts: Counter[str] = Counter()
        for item in self.objects:
            counts[item.mesh._topology.removesuffix("s")] += len(item.mesh.faces)
        faces = "".join(f", {plural(count, noun)}" for noun, count in counts.items())
        return (
            f"<Scene of {plural(len(self.objects), 'object')}{faces} "
            f"and {plural(len(self.lights), 'light')}, {self.width}x{self.height}>"
        )


@lru_cache(maxsize=16)
def _framing(bounds: tuple[tuple[float, ...], ...], aspect: float) -> Camera:
    return Camera.framing(bounds, aspect=aspect)


_VIEW_FIELDS = frozenset(("objects", "camera", "width", "height"))
# The defaults are read once, so that making a scene costs only what the caller passes.
_UNREAD = {name: inspect.signature(Scene).parameters[name].default for name in READERS}
_DEFAULTS = {name: read(name, _UNREAD[name]) for name, read in READERS.items()} | {"_view": None}
