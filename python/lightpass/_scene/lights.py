"""Lights: rows of one structured array."""

import inspect
import math
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _engine
from .._base import checks
from .._images.color import SRGB_TO_LINEAR, ColorLike, color_array, refuse_ambiguous_integers

type Lights = NDArray[np.void]

ALL_LAYERS = 0xFFFFFFFF

# Name, type and default, in the order of LightRow in csrc/binding/lights.c.
_COLUMNS: list[tuple[str, str, Any]] = [
    ("type", "U12", "point"),
    ("position", "3f8", (0, 0, 0)),
    ("direction", "3f4", (0, -1, 0)),
    ("color", "3f4", (1, 1, 1)),
    ("intensity", "f4", 1),
    ("range", "f4", 10),
    ("angle", "f4", 30),
    ("inner_angle", "f4", -1),
    ("falloff", "U16", "linear"),
    ("render_mode", "U16", "auto"),
    ("bake", "U12", "realtime"),
    ("culling_mask", "u4", ALL_LAYERS),
    ("cookie", "i4", -1),
    ("cookie_size", "f4", 10),
    ("shadow_strength", "f4", 1),
    ("shadow_resolution", "i4", 0),
    ("shadow_width", "f4", 0),
    ("srgb_color", "3u1", (0, 0, 0)),
    ("shadows", "?", False),
    ("soft_shadows", "?", False),
    ("srgb_intensity", "?", False),
]
LIGHT_DTYPE = np.dtype([(name, dtype) for name, dtype, _ in _COLUMNS])
_WHOLE_ROW = np.dtype((np.void, LIGHT_DTYPE.itemsize))  # copies far faster than field by field
_DEFAULT_ROW = np.array([tuple(default for _, _, default in _COLUMNS)], LIGHT_DTYPE).tobytes()
_VECTORS = {name for name, dtype, _ in _COLUMNS if dtype.startswith("3")}
_WORDS = {name for name, dtype, _ in _COLUMNS if dtype.startswith("U")}
_INTEGERS = {name for name, dtype, _ in _COLUMNS if dtype in ("i4", "u4")}


class LightOptions(TypedDict, total=False):
    """Every argument may be an array, one value per light. All lights also take these keywords:

    render_mode : "auto" (the default), "important" or "not_important".
    shadows : False (the default), True or "hard", or "soft".
    shadow_strength : 0 to 1; how much of the light a shadow removes.
    shadow_resolution : texels along a shadow map's longer side; 0 follows the image size.
    shadow_width : of a soft shadow's blurred edge, in scene units; for a point or spot light, at
        one unit from it. 0, the default, is three texels of the finest map.
    srgb_intensity : `intensity` scales the sRGB colour before it is decoded, as in Unity.
    culling_mask : bit k set means that the light reaches objects on layer k.
    cookie : an index into the scene's `cookies`, or -1.
    bake : "realtime" (the default), "mixed" or "baked".
    """

    render_mode: ArrayLike
    shadows: ArrayLike
    shadow_strength: ArrayLike
    shadow_resolution: ArrayLike
    shadow_width: ArrayLike
    srgb_intensity: ArrayLike
    culling_mask: ArrayLike
    cookie: ArrayLike
    bake: ArrayLike


def directional_light(
    direction: ArrayLike = (0, -1, 0),
    color: ColorLike = (1, 1, 1),
    intensity: ArrayLike = 1.0,
    *,
    cookie_size: ArrayLike = 10.0,
    **options: Unpack[LightOptions],
) -> Lights:
    """Return lights that shine along `direction`. A cookie repeats every `cookie_size` units."""
    return _rows(
        "directional",
        color,
        options,
        direction=direction,
        intensity=intensity,
        cookie_size=cookie_size,
    )


def point_light(
    position: ArrayLike = (0, 0, 0),
    color: ColorLike = (1, 1, 1),
    intensity: ArrayLike = 1.0,
    *,
    range: ArrayLike = 10.0,
    falloff: ArrayLike = "linear",
    **options: Unpack[LightOptions],
) -> Lights:
    """Return lights that fade to nothing at `range`.

    `falloff` is "linear", "unity" or "inverse_square".
    """
    return _rows(
        "point",
        color,
        options,
        position=position,
        intensity=intensity,
        range=range,
        falloff=falloff,
    )


def spot_light(
    position: ArrayLike = (0, 0, 0),
    direction: ArrayLike = (0, -1, 0),
    color: ColorLike = (1, 1, 1),
    intensity: ArrayLike = 1.0,
    *,
    angle: ArrayLike = 30.0,
    inner_angle: ArrayLike | None = None,
    range: ArrayLike = 10.0,
    falloff: ArrayLike = "linear",
    **options: Unpack[LightOptions],
) -> Lights:
    """Return point lights limited to a cone whose full opening is `angle` degrees.

    The edge fades as Unity's does or, given `inner_angle`, from that opening outward as glTF's.
    """
    return _rows(
        "spot",
        color,
        options,
        position=position,
        direction=direction,
        intensity=intensity,
        angle=angle,
        inner_angle=-1.0 if inner_angle is None else inner_angle,
        range=range,
        falloff=falloff,
    )


# help() on each constructor shows the keywords that they share.
for _constructor in (directional_light, point_light, spot_light):
    _constructor.__doc__ = "\n\n".join(
        inspect.getdoc(part) or "" for part in (_constructor, LightOptions)
    )


def as_lights(name: str, value: Any) -> Lights:
    """Return a checked, read-only copy of an array of lights or a sequence of such arrays."""
    is_plain = type(value) is np.ndarray and value.dtype is LIGHT_DTYPE
    if is_plain and value.size <= _engine.MAX_LIGHTS:
        rows = value.tobytes()
    else:
        rows = _joined(name, () if value is None else value)
    _engine.check_lights(rows, 1)
    return np.frombuffer(rows, LIGHT_DTYPE)


def _joined(name: str, value: Any) -> bytes:
    parts = value if isinstance(value, list | tuple) else (value,)
    for part in parts:
        if not isinstance(part, np.ndarray | np.void) or part.dtype.names != LIGHT_DTYPE.names:
            raise TypeError(
                f"{name} must come from directional_light, point_light or spot_light, "
                f"got {checks.describe(part)}"
            )
    if (count := sum(part.size for part in parts)) > _engine.MAX_LIGHTS:
        raise ValueError(f"{name} must hold at most {_engine.MAX_LIGHTS} lights, got {count}")
    return b"".join([_bytes_of(part) for part in parts])


def as_light_sets(name: str, value: Any) -> Lights:
    """Return a checked, read-only copy of (N, L) lights, given so or as N arrays of L."""
    if isinstance(value, list | tuple):
        sets = [as_lights(f"{name}[{index}]", part) for index, part in enumerate(value)]
        if len(counts := {len(part) for part in sets}) != 1:
            raise ValueError(f"{name} must hold one number of lights in all frames, got {counts}")
        value = np.stack(sets)
    if not isinstance(value, np.ndarray) or value.dtype.names != LIGHT_DTYPE.names:
        raise TypeError(f"{name} must be an array of LIGHT_DTYPE, got {checks.describe(value)}")
    if value.ndim != 2 or value.shape[1] > _engine.MAX_LIGHTS:
        raise ValueError(
            f"{name} must have shape (N, L), with at most {_engine.MAX_LIGHTS} lights a frame, "
            f"got {value.shape}; .reshape(N, -1) deals a flat array out to N frames"
        )
    rows = _bytes_of(value)
    _engine.check_lights(rows, len(value))
    return np.ndarray(value.shape, LIGHT_DTYPE, rows)


def _bytes_of(lights: Any) -> bytes:
    """Rows that were stored with fields of other widths are converted."""
    if lights.dtype != LIGHT_DTYPE:
        lights = lights.astype(LIGHT_DTYPE)
    return bytes(np.asarray(lights).view(_WHOLE_ROW).tobytes())


def _rows(kind: str, color: Any, options: LightOptions, **given: Any) -> Lights:
    if unknown := options.keys() - LightOptions.__annotations__.keys():
        raise TypeError(f"{kind}_light() got an unexpected keyword argument {min(unknown)!r}")
    if "cookie" in options and checks.as_array(options["cookie"]).dtype.kind not in "iu":
        raise TypeError(
            "cookie must be an index into the scene's cookies, as in cookie=0 with "
            f"Scene(cookies=[texture]), or -1; got {checks.describe(options['cookie'])}"
        )
    given |= options
    given |= _color_columns(color)
    if "shadows" in given:
        given |= _shadow_columns(given["shadows"])
    columns = {name: _column(name, value) for name, value in given.items()}
    shapes = {name: c.shape[:-1] if name in _VECTORS else c.shape for name, c in columns.items()}
    shape = checks.stack_shape(**shapes)
    if (count := math.prod(shape)) > _engine.MAX_LIGHTS:
        raise ValueError(f"at most {_engine.MAX_LIGHTS} lights can be made, got {count}")

    memory = bytearray(_DEFAULT_ROW * count)
    rows: Lights = np.ndarray(shape, LIGHT_DTYPE, memory)
    rows["type"] = kind
    with np.errstate(over="ignore"):  # check_lights names what became infinite
        for name, column in columns.items():
            rows[name] = column
    _engine.check_lights(bytes(memory), 1)
    return rows.reshape(-1)


def _column(name: str, value: Any) -> NDArray[Any]:
    if name in _WORDS:
        return np.asarray(value, str)
    array = checks.numeric(name, value)
    if name in _VECTORS and array.shape[-1:] != (3,):
        raise ValueError(f"{name} must have shape (3,) or (N, 3), got {array.shape}")
    if name in _INTEGERS:
        if array.dtype.kind == "f":
            raise TypeError(f"{name} must be an integer, got {checks.describe(value)}")
        # A negative mask, such as ~(1 << 3), stands for its low 32 bits.
        highest = ALL_LAYERS if name == "culling_mask" else 2**31 - 1
        if array.size and not -(2**31) <= int(array.min()) <= int(array.max()) <= highest:
            raise ValueError(f"{name} must fit in 32 bits, got {checks.describe(value)}")
    return array


def _color_columns(color: Any) -> dict[str, Any]:
    array = color_array("color", color)
    if array.size <= 3 * _engine.MAX_LIGHTS:  # more are refused later, without being read
        refuse_ambiguous_integers("color", array)
    if array.ndim == 0:
        array = array.repeat(3)
    if array.dtype == np.uint8:
        return {"color": SRGB_TO_LINEAR[array], "srgb_color": array}
    return {"color": array}


def _shadow_columns(shadows: Any) -> dict[str, Any]:
    modes = np.asarray(shadows, object)
    for mode in modes.flat:
        if not isinstance(mode, np.bool_):
            checks.choice("shadows", mode, (False, True, "hard", "soft"))
    return {"shadows": modes.astype(bool), "soft_shadows": modes == "soft"}
