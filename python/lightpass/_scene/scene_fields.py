"""How each field of a `Scene` is checked and converted."""

from collections.abc import Callable
from typing import Any

from .. import _engine
from .._base import checks
from .._images.texture import Texture, as_texture
from .camera import Camera
from .environment import as_ambient, as_background, as_environment
from .fog import Fog
from .lights import as_lights
from .object import as_objects
from .probes import LightProbes, as_reflection_probes

_TONE_MAPPINGS = _engine.ENUMS["TONE_MAPPINGS"]

type _Reader = Callable[[str, Any], Any]


def _optional(read: _Reader) -> _Reader:
    return lambda name, value: None if value is None else read(name, value)


def _image_side(name: str, value: Any) -> int:
    return checks.integer(name, value, 1, _engine.MAX_IMAGE_SIZE)


def _one_camera(name: str, value: Any) -> Camera:
    camera = checks.instance(name, value, Camera)
    if camera._is_stack:
        raise ValueError(
            f"{name} must be one camera, got a stack of {len(camera)}; "
            "scene.vary(camera=...) makes a batch of them"
        )
    return camera


def _cookies(name: str, value: Any) -> tuple[Texture | None, ...]:
    if not isinstance(value, list | tuple) or any(item is None for item in value):
        raise TypeError(f"{name} must be a list of textures, got {checks.describe(value)}")
    return tuple(as_texture(name, item) for item in value)


READERS: dict[str, _Reader] = {
    "objects": as_objects,
    "lights": as_lights,
    "camera": _optional(_one_camera),
    "ambient": as_ambient,
    "background": as_background,
    "width": _image_side,
    "height": _image_side,
    "pixel_light_count": _optional(lambda name, value: checks.integer(name, value, 0, 2**31 - 1)),
    "blend_lights": checks.flag,
    "color_space": lambda name, value: checks.choice(name, value, ("linear", "gamma")),
    "samples": lambda name, value: checks.choice(name, value, (1, 2, 4, 8)),
    "fog": _optional(lambda name, value: checks.instance(name, value, Fog)),
    "exposure": lambda name, value: checks.number(name, value, 0),
    "tone_mapping": lambda name, value: checks.choice(name, value, _TONE_MAPPINGS),
    "cookies": _cookies,
    "light_probes": _optional(lambda name, value: checks.instance(name, value, LightProbes)),
    "reflection_probes": as_reflection_probes,
    "reflections": _optional(as_environment),
    "time": lambda name, value: checks.number(name, value, -1e9, 1e9),
}
