"""What a custom material's functions are called with: the vertex, the surface and the light."""

from collections.abc import Mapping
from typing import Any, NoReturn

from .. import core, ir
from ..nodes import ONE, Node, negative
from .traced import Traced, lift

_SURFACE = (
    *("position", "normal", "tangent", "bitangent", "view_direction"),
    *("color", "alpha", "uv", "facing"),
)
_LIGHT = ("direction", "color", "attenuation", "shadow")
_LIGHT_TYPES = ("directional", "point", "spot")


class _Subject:
    def __init__(self, name: str, fields: Mapping[str, Any]) -> None:
        self._name = name
        vars(self).update(fields)

    def __getattr__(self, field: str) -> NoReturn:
        name, fields = vars(self).get("_name"), ", ".join(list(vars(self))[1:])
        raise AttributeError(f"{name} has no attribute {field!r}; it has {fields}")


def attribute(name: str, size: int) -> Traced:
    return Traced(ir.channels(Node("load_attribute", detail=name))[:size])


def _input(name: str) -> Traced:
    return Traced(ir.fragment(name, k) for k in range(core.INPUT_SIZES[name]))


def _uniform(name: str, component: int) -> Node:
    return Node("uniform", detail=(name, component))


def _from_unity(point: list[Node]) -> Traced:
    """The core's uniforms describe Unity's world, whose z is the negative of ours."""
    return Traced([*point[:2], negative(point[2])])


def _time() -> Traced:
    return Traced([_uniform("_Time", 1)])


def _environment(direction: Any, roughness: Any = 0.0) -> Traced:
    """Return what a surface of that roughness would mirror along a direction."""
    way, blur = lift(direction).parts, lift(roughness).parts
    if (len(way), len(blur)) != (3, 1):
        raise ValueError("surface.environment takes a direction of 3 components, and a roughness")
    return Traced(ir.channels(Node("sample_reflection", *way, *blur))[:3])


def _vertex() -> _Subject:
    position = attribute("position", 3)
    point = [*_from_unity(list(position.parts)).parts, ONE]
    rows = ([_uniform("unity_ObjectToWorld", 4 * row + k) for k in range(4)] for row in range(3))
    sizes = {"normal": 3, "tangent": 4, "color": 4, "uv": 2, "uv2": 2}
    return _Subject(
        "vertex",
        {"position": position, "world_position": _from_unity([ir.dot(row, point) for row in rows])}
        | {name: attribute(name, size) for name, size in sizes.items()}
        | {"time": _time()},
    )


def _surface(varyings: Mapping[str, int], reflects: bool) -> _Subject:
    fields: dict[str, Any] = {name: _input(name) for name in _SURFACE} | {"time": _time()}
    for name, size in varyings.items():
        fields.setdefault(name, Traced(Node("varying", detail=(name, k)) for k in range(size)))
    return _Subject("surface", fields | ({"environment": _environment} if reflects else {}))


def _light() -> _Subject:
    *center, inverse_range = (_uniform("_LightPositionRange", k) for k in range(4))
    kind = Traced([_uniform("lightpass_LightType", 0)])
    return _Subject(
        "light",
        {name: _input(f"light_{name}") for name in _LIGHT}
        | {"position": _from_unity(center), "range": 1 / Traced([inverse_range]), "type": kind}
        | {f"is_{name}": kind == number for number, name in enumerate(_LIGHT_TYPES)},
    )


def of_role(role: str, varyings: Mapping[str, int]) -> tuple[Any, ...]:
    """Return a function's first arguments, given the sizes of what the vertex function hands on."""
    if role == "vertex":
        return (_vertex(),)
    if role == "alpha_function":
        return (_surface(varyings, reflects=False),)
    second = _light() if role == "lighting" else _input("indirect")
    return _surface(varyings, reflects=True), second


def check_varyings(function: str, sizes: Mapping[Any, int]) -> None:
    for name, size in sizes.items():
        if name == "normal" and size != 3:
            raise ValueError(f"{function} must give a normal of 3 components, got {size}")
        is_taken = name != "normal" and name in (*_SURFACE, "time", "environment", "_name")
        if is_taken or not (isinstance(name, str) and name.isidentifier()):
            raise ValueError(f"{function} cannot hand on {name!r}; give it a name of its own")
