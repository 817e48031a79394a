"""The material whose lighting model is the user's own function."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

from .. import _engine
from .._base import checks
from .._images.color import Color
from .._shader import draws
from .._shader.compiler import Program
from .._shader.description import BLEND_FACTORS, CULL_MODES, QUEUES, State
from .._shader.numpy import parameters
from .._shader.numpy.formula import SUBJECTS, Formula, trace
from .._shader.numpy.parameters import Parameter, Wanted
from .materials import LitMaterial

type Function = Callable[..., Any] | Formula


class CustomMaterial(LitMaterial):
    """A lighting model written with NumPy, traced once and shaded in C.

    Parameters
    ----------
    lighting : `lighting(surface, light, ...)` returns what one per-pixel light adds to a pixel.
        `surface` has `position`, `normal`, `tangent`, `bitangent`, `view_direction` (toward the
        eye), `uv`, `color`, `alpha`, `facing`, `time`, `environment(direction, roughness)` and the
        varyings. `light` has `direction` (toward it), `color`, `attenuation` (falloff, cone and
        shadow), `shadow`, `position`, `range`, `type`, `is_directional`, `is_point` and `is_spot`.
    base : `base(surface, indirect, ...)` returns what is added once, where `indirect` is the
        ambient, baked, vertex and SH light. None means `surface.color * indirect`.
    vertex : `vertex(vertex, ...)` returns a new position, or a dict of any of "position", "normal"
        and varyings with names of your own. `vertex` has the mesh's `position`, `normal`,
        `tangent`, `color`, `uv` and `uv2`, and `world_position` and `time`.
    alpha : a number, or `alpha(surface, ...)`, which returns one for each pixel. If it returns a
        condition, pixels are discarded where that is false.
    cull : "back", "front" or "off".
    blending : Unity's factors for the source and the destination, such as "SrcAlpha One". The
        surface is then drawn in order in the transparent queue, and writes no depth.
    keywords : the parameters of `Material`, and those of the functions: numbers, vectors,
        colours, ramps or textures. Each is an attribute, and `replace` changes it without tracing.

    Notes
    -----
    Arithmetic is float32, with sums and products fused and regrouped. The largest errors are:

        sin, cos                 2e-7, for angles up to 1e5
        arcsin, arccos, arctan2  5e-7
        log                      1.5e-6 of the result
        exp                      1e-6 of the result, for arguments from -10 to 10
        x ** y                   1e-6 for x from 0 to 1; for a whole y up to 128, 6e-8 y of it

    `exp` and powers give zero below 2**-125. NaN and infinity spread as in NumPy. A result that is
    NaN then adds nothing, as on a GPU's 8-bit target, and a pixel is clipped at 1e30.

    Repeated and unused expressions cost nothing. What all lights share is computed once a pixel,
    and what depends on parameters alone is not computed for each pixel.

    Examples
    --------
    >>> def toon(surface, light, bands):
    ...     ndotl = np.maximum(lp.dot(surface.normal, light.direction), 0)
    ...     return surface.color * light.color * light.attenuation * np.ceil(ndotl * bands) / bands
    >>> lp.CustomMaterial(toon, color="#e08030", bands=3).replace(bands=4).bands
    4.0
    """

    _fields = (*SUBJECTS, "cull", "blending", *LitMaterial._fields)
    lighting: Formula
    base: Formula | None
    vertex: Formula | None
    alpha_function: Formula | None
    cull: str
    blending: str | None
    _parameters: dict[str, Parameter]

    def __init__(
        self,
        lighting: Function,
        base: Function | None = None,
        *,
        vertex: Function | None = None,
        alpha_function: Function | None = None,
        cull: str = "back",
        blending: str | None = None,
        **keywords: Any,
    ) -> None:
        if _is_function(keywords.get("alpha")):
            alpha_function = keywords.pop("alpha")
        super().__init__(
            **{name: keywords.pop(name) for name in LitMaterial._fields if name in keywords}
        )
        self._set(cull=checks.choice("cull", cull, ("back", "front", "off")))
        self._set(blending=_blending(blending))
        given = zip(SUBJECTS, (vertex, lighting, base, alpha_function), strict=True)
        self._trace({role: f for role, f in given if f is not None or role == "lighting"}, keywords)

    def _trace(self, functions: dict[str, Any], keywords: dict[str, Any]) -> None:
        wanted = {role: _wanted(role, function) for role, function in functions.items()}
        values = _gather(wanted, keywords)
        self._set(**dict.fromkeys(SUBJECTS))
        for role, function in functions.items():
            names = wanted[role].names
            if not isinstance(function, Formula):
                taken = (n for n in values if n in names or wanted[role].takes_any)
                kinds = tuple((name, parameters.kind_of(values[name])) for name in taken)
                function = trace(role, function, kinds, self.vertex)
            for name, kind in function.kinds:
                values[name] = parameters.conformed(name, values[name], kind)
            self._set(**{role: function})
        has_stages = bool(self.vertex or self.alpha_function or self.blending)
        self._set(_has_own_coverage=has_stages or self.cull != "back")
        self._set(_parameters=values, _fields=(*self._fields, *values))
        # Compiling now has a function past the limits fail here, and not on rendering.
        self._set(_reflects=any(program.reflects for program in self._programs().values()))

    @property
    def blend_mode(self) -> str:
        """`alpha_mode`, with "auto" resolved."""
        if self.alpha_mode != "auto" or self.alpha_function is None:
            return super().blend_mode
        return "cutout" if self.alpha_function.is_condition else "fade"

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("_parameters", ()):
            return self._parameters[name]
        raise AttributeError(f"this CustomMaterial has no attribute or parameter {name!r}")

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some parameters, options or functions changed."""
        arguments: dict[str, Any] = self._arguments() | self._freed_factors(changes)
        if _is_function(changes.get("alpha")):
            changes["alpha_function"] = changes.pop("alpha")
        if not changes.keys().isdisjoint(SUBJECTS):
            functions = {role: changes.get(role, arguments[role]) for role in SUBJECTS}
            wanted = [_wanted(role, f) for role, f in functions.items() if f is not None]
            for name in self._parameters:
                if not any(name in each.names or each.takes_any for each in wanted):
                    del arguments[name]
        return type(self)(**arguments | changes)

    def _formulas(self) -> dict[str, Formula]:
        return {role: formula for role in SUBJECTS if (formula := getattr(self, role)) is not None}

    @property
    def _reads_tangents(self) -> bool:
        return super()._reads_tangents or any(
            (operation == "input" and detail[0] in ("tangent", "bitangent"))
            or (operation, detail) == ("load_attribute", "tangent")
            for formula in self._formulas().values()
            for operation, _, detail in formula.steps
        )

    def _programs(self) -> dict[str, Program]:
        formulas = self._formulas().items()
        programs = {
            role: f._program(None if role == "vertex" else self.vertex) for role, f in formulas
        }
        return {role: program for role, program in programs.items() if program is not None}

    def _uv_sets(self) -> dict[str, int]:
        needs = super()._uv_sets()
        for formula in self._formulas().values():
            for operation, _, detail in formula.steps:
                if operation == "input" and detail[0] == "uv":
                    needs["surface.uv"] = 0
                elif operation == "load_attribute" and detail in ("uv", "uv2"):
                    needs[f"vertex.{detail}"] = int(detail == "uv2")
                elif operation == "sample_map" and isinstance(name := detail[0], str):
                    needs[name] = getattr(self, name).uv_set
                elif operation == "sample_map":
                    needs[f"a texture with uv_set={detail[0].uv_set}"] = detail[0].uv_set
        return needs

    def _settings(self, gamma: bool) -> dict[str, Any]:
        values = _Values(self._parameters, gamma)
        settings = super()._settings(gamma) | {
            "model": "custom",
            "double_sided": self.double_sided or self.cull != "back",
            "culls_front": self.cull == "front",
            **{role: program.handle(values) for role, program in self._programs().items()},
        }
        return settings if self.blending is None else settings | self._blend_settings(self.blending)

    def _blend_settings(self, blending: str) -> dict[str, Any]:
        """The factors take the place of fading, but a cut-out still discards."""
        source, destination = map(BLEND_FACTORS.index, blending.split())
        cull = "off" if self.double_sided and self.cull == "back" else self.cull
        state = State(
            cull=CULL_MODES.index(cull.title()),
            depth_write=0,
            source_color=source,
            destination_color=destination,
            source_alpha=source,
            destination_alpha=destination,
        )
        passes = draws.packed([draws.Draw("ForwardBase", state)])
        return {
            "shader": _engine.shader(QUEUES["Transparent"], True, False, passes, None),
            "blend_mode": "cutout" if self.blend_mode == "cutout" else "opaque",
        }


class _Values(NamedTuple):
    """The parameters, as the programs of one colour space get them."""

    parameters: dict[str, Any]
    gamma: bool

    def number(self, operation: str, detail: Any) -> float:
        if operation == "color":
            return float(detail[self.gamma])
        if operation == "width":
            return float(self.parameters[detail].image.shape[1])
        value = self.parameters[detail[0]]
        value = value.in_space(self.gamma) if isinstance(value, Color) else value
        return float(value[detail[1]] if isinstance(value, tuple) else value)

    def texture(self, detail: Any, is_cube: bool) -> Any:
        texture, srgb = detail
        texture = self.parameters[texture] if isinstance(texture, str) else texture
        return texture._sampler(srgb and not self.gamma)


def _is_function(value: Any) -> bool:
    return callable(value) or isinstance(value, Formula)


def _blending(value: Any) -> str | None:
    if value is None:
        return None
    words = value.split() if isinstance(value, str) else value
    if not isinstance(words, list | tuple) or len(words) != 2:
        raise ValueError(
            f'blending must be two factors, such as "One One", got {checks.describe(value)}'
        )
    return " ".join(checks.choice("each factor of blending", word, BLEND_FACTORS) for word in words)


_RESERVED = frozenset((*CustomMaterial._fields, *dir(CustomMaterial), "_handles", "_parameters"))


def _wanted(role: str, function: Function) -> Wanted:
    if not isinstance(function, Formula):
        return parameters.wanted_by(role, function, SUBJECTS[role])
    if function.role != role:
        raise ValueError(f"{role} must be a {role} function, got one traced as {function.role}")
    names = tuple(name for name, _ in function.kinds)
    return Wanted(names, required=names, defaults={})


def _gather(wanted: dict[str, Wanted], given: dict[str, Any]) -> dict[str, Parameter]:
    """Return the value of every parameter, in order of name."""
    known = dict.fromkeys(name for each in wanted.values() for name in each.names)
    for name in (*known, *given):
        if name in _RESERVED:
            raise TypeError(
                f"{name} has a meaning for every material; rename the function's {name}"
            )
        if name not in known and not any(each.takes_any for each in wanted.values()):
            raise TypeError(
                f"{name} is neither an option of a lit material nor a parameter of the functions, "
                f"which take {', '.join(known) or 'none'}"
            )
    values: dict[str, Parameter] = {}
    for role, each in wanted.items():
        if missing := [name for name in each.required if name not in given]:
            raise TypeError(f"{role} needs a value for {missing[0]}: pass {missing[0]}=...")
        for name, default in each.defaults.items():
            if values.setdefault(name, default) != default and name not in given:
                raise TypeError(f"lighting and base share {name} but not its default; rename one")
    values |= {name: parameters.read(name, value) for name, value in given.items()}
    return dict(sorted(values.items()))
