"""The material that runs a Unity shader as it is written."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any, Self

from .._base import checks
from .._images.texture import Texture
from .._shader import draws
from .._shader.description import Pass, Property, State
from . import shader_properties
from .materials import Material
from .shader_properties import ProgramValues, PropertyValue
from .shader_source import PathLike, ShaderSource, as_source

LAST_QUEUE = 5000


class ShaderMaterial(Material):
    """A `.shader` file for Unity's built-in pipeline, with values for its properties.

    Parameters
    ----------
    path : of the file. Its includes may come from its own folder, or from under `root`.
    source : its text, instead.
    keywords : those of its `multi_compile` and `shader_feature` keywords that are on.
    queue : a render queue, in place of the shader's own.
    data_maps : the texture properties, besides normal maps, whose integers are not sRGB.
    values, properties : by name, for its properties and for uniforms that a script would set.
        A colour is sRGB, as in Unity: "#rrggbb", or numbers as a Properties block has them.
        A texture is a `Texture` or an image, and a cube map an `Environment`. `_MainTex_ST`
        is a texture's tiling and offset. Each is an attribute, and changing it compiles nothing.

    Examples
    --------
    >>> toon = lp.ShaderMaterial("Toon.shader", _Color="#ff8040", keywords=["RIM_ON"])
    >>> toon.replace(_Gloss=8)._Gloss
    8.0
    """

    _fields = ("source", "keywords", "queue", "data_maps", "values")
    _has_own_coverage = True
    source: ShaderSource
    keywords: tuple[str, ...]
    queue: int
    data_maps: tuple[str, ...]
    values: dict[str, PropertyValue]
    _declared: dict[str, Property]
    _states: list[State]
    _keywords: frozenset[str]
    _sources: frozenset[str]

    def __init__(
        self,
        path: PathLike | None = None,
        *,
        source: str | bytes | ShaderSource | None = None,
        root: PathLike | None = None,
        keywords: Iterable[str] = (),
        queue: int | None = None,
        data_maps: Iterable[str] = (),
        values: Mapping[str, Any] | None = None,
        **properties: Any,
    ) -> None:
        source = as_source(path, source, root)
        shader = source.shader
        self._set(
            source=source,
            keywords=_names("keywords", keywords),
            queue=shader.queue if queue is None else checks.integer("queue", queue, 0, LAST_QUEUE),
            data_maps=_names("data_maps", data_maps),
            _declared={each.name: each for each in shader.properties},
        )
        given = {**checks.instance("values", values or {}, dict), **properties}
        self._set(values={name: self._read(name, given[name]) for name in sorted(given)})
        self._derive()

    def _read(self, name: str, value: Any) -> PropertyValue:
        if not self._has_uniform(name):
            near = difflib.get_close_matches(name, self._declared, 1)
            hint = (
                f"did you mean {near[0]}?"
                if near
                else f"it has {', '.join(self._declared) or 'none'}"
            )
            raise TypeError(f"{self.source.shader.name} has no property {name}; {hint}")
        declared = shader_properties.declared_or_guessed(name, value, self._declared)
        return shader_properties.read(declared, value)

    def _has_uniform(self, name: str) -> bool:
        if name.removesuffix("_ST") in self._declared:
            return True
        # A property's label, such as "Color" for _Color, is among the words too.
        return name in self.source.shader.words and f"_{name}" not in self._declared

    def _derive(self) -> None:
        """Find the state and keywords, and compile enough to know that the shader can be drawn."""
        values = self._program_values(gamma=True)  # which leaves numbers as they were given
        switched = (
            keyword
            for each in self._declared.values()
            if each.kind == "float"
            for keyword in shader_properties.keywords_of(each, *values.numbers(each.name))
        )
        states = [
            draws.resolved(each.state, lambda name: values.number("parameter", (name, 0)))
            for each in self.passes
        ]
        self._set(_states=states, _keywords=frozenset((*self.keywords, *switched)))
        variants = self.source._variants
        facts = (variants.facts(k, self._keywords, state) for k, state in enumerate(states))
        self._set(_sources=frozenset().union(*(each.sources for each in facts)))
        self._set(_reflects=any(name.startswith("unity_SpecCube") for name in self._sources))

        # Bakes and the albedo buffer take what Unity's lightmapper does.
        color = (*self._program_values(gamma=False).numbers("_Color"), 1, 1, 1)[:3]
        color_map = self.values.get("_MainTex")
        super().__init__(
            [min(max(float(level), 0.0), 1.0) for level in color],
            color_map=color_map if isinstance(color_map, Texture) else None,
            alpha_mode="fade" if self.queue > draws.LAST_OPAQUE_QUEUE else "opaque",
        )

    @property
    def properties(self) -> dict[str, PropertyValue]:
        """The value of each property that the shader declares. An unset texture's is None."""
        return {
            name: self.values.get(name, None if isinstance(each.default, str) else each.default)
            for name, each in self._declared.items()
        }

    @property
    def passes(self) -> tuple[Pass, ...]:
        """The shader's passes in order, each with a `light_mode`, a `name` and a `state`."""
        return tuple(self.source.shader.passes)

    def __getattr__(self, name: str) -> Any:
        if "values" in vars(self) and name in (known := self.properties | self.values):
            return known[name]
        raise AttributeError(f"this ShaderMaterial has no attribute or property {name!r}")

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some properties or options changed.

        With another `source`, values that the new shader has no use for are dropped.
        """
        if "source" not in changes:
            return super().replace(**changes)
        other = type(self)(source=changes.pop("source"), root=changes.pop("root", None))
        kept = {name: value for name, value in self.values.items() if other._has_uniform(name)}
        queue = None if self.queue == self.source.shader.queue else self.queue
        return super().replace(**{"source": other.source, "values": kept, "queue": queue} | changes)

    @property
    def _reads_tangents(self) -> bool:
        """An add pass is not compiled until it is drawn, so it may."""
        has_add_pass = any(each.light_mode == "ForwardAdd" for each in self.passes)
        return "tangent" in self._sources or (
            has_add_pass and "TANGENT" in self.source.shader.words
        )

    @property
    def _is_unlit(self) -> bool:
        return not any(each.light_mode in ("ForwardBase", "ForwardAdd") for each in self.passes)

    @property
    def _reads_lightmap(self) -> bool:
        keywords, variants = self._keywords | {"LIGHTMAP_ON"}, self.source._variants
        facts = (variants.facts(k, keywords, state) for k, state in enumerate(self._states))
        return any("unity_Lightmap" in each.sources for each in facts)

    def _uv_sets(self) -> dict[str, int]:
        """As in Unity, a mesh without UVs gives zeros."""
        return {}

    def _program_values(self, gamma: bool) -> ProgramValues:
        return ProgramValues(self._declared, self.values, self.data_maps, gamma)

    def _settings(self, gamma: bool) -> dict[str, Any]:
        values = self._program_values(gamma)
        shader = self.source._variants.handle(
            self._keywords, self._states, self.queue, values, gamma
        )
        lit = [each for each in self.passes if each.light_mode == "ForwardBase"]
        return super()._settings(gamma) | {
            "model": "shader",
            "shader": shader,
            "blend_mode": "opaque",
            "only_pixel_lights": bool(lit) and all(each.only_directional for each in lit),
        }

    def __repr__(self) -> str:
        given = "".join(f", {name}={value!r}" for name, value in self.values.items())
        return f"<ShaderMaterial {self.source.shader.name!r}{given}>"


def _names(name: str, value: Any) -> tuple[str, ...]:
    words = value.split() if isinstance(value, str) else value
    words = list(words) if isinstance(words, Iterable) else [None]
    if not all(isinstance(word, str) for word in words):
        raise TypeError(f"{name} must be a list of names, got {checks.describe(value)}")
    return tuple(sorted(set(words)))
