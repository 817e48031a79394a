"""The built-in surface models."""

from typing import Any, ClassVar, Self, TypedDict, Unpack

from .. import _engine
from .._base import checks
from .._base.value import Value
from .._images.color import Color, ColorLike, as_color, split_alpha
from .._images.texture import Texture, TextureLike, as_texture

ALPHA_MODES = _engine.ENUMS["BLEND_MODES"]
_COLOR_MAPS = ("color_map", "emission_map")
_DATA_MAPS = ("normal_map", "metallic_roughness_map", "occlusion_map")
_FACTORS_WITHOUT_MAP: dict[str, dict[str, Any]] = {
    "emission_map": {"emission": (0, 0, 0)},
    "metallic_roughness_map": {"metallic": 0, "smoothness": 0.5},
    "specular_map": {"smoothness": 0.5},
}


class SurfaceOptions(TypedDict, total=False):
    """The keywords that every material takes; see `Material`."""

    color_map: TextureLike | None
    alpha: float
    alpha_mode: str
    alpha_cutoff: float
    double_sided: bool


class LitOptions(SurfaceOptions, total=False):
    """The keywords that every lit material takes; see `Material`."""

    emission: ColorLike
    emission_map: TextureLike | None
    normal_map: TextureLike | None
    normal_scale: float
    normal_scaling: str
    occlusion_map: TextureLike | None
    occlusion_strength: float


class Material(Value):
    """What all materials share.

    Parameters
    ----------
    color : multiplied by `color_map` and the mesh's colours. A fourth number scales `alpha`.
    alpha : opacity, multiplied by the alpha of `color_map` and of the mesh's colours.
    alpha_mode : "opaque"; "cutout" (drawn where alpha >= `alpha_cutoff`); "fade" (everything
        fades); "premultiplied" (highlights stay, as on glass); or "auto", which is "fade" if
        `alpha` is below 1 and "opaque" otherwise.
    double_sided : draw back faces too, with their normals reversed.

    Every material but `UnlitMaterial` also takes:

    emission : added once, multiplied by `emission_map`. It is white if only a map is given.
    normal_map : tangent-space normals, green pointing up the image as in glTF and Unity.
    normal_scale : scales the map's x and y.
    normal_scaling : "unity" derives z from the scaled x and y; "gltf" keeps z, and normalises.
    occlusion_map : its red channel darkens indirect, vertex and SH light.
    occlusion_strength : 0 ignores the map; 1 applies it fully.
    """

    _fields: ClassVar[tuple[str, ...]] = ("color", *SurfaceOptions.__annotations__)
    color: Color
    color_map: Texture | None
    alpha: float
    alpha_mode: str
    alpha_cutoff: float
    double_sided: bool
    _handles: dict[tuple[bool, bool], object]
    _has_own_coverage = False  # whether programs or state decide what it hides
    _reflects = False  # whether it looks up the environment, which must then be prefiltered
    _needs_normals = False  # whether it is drawn unlit on points and lines that have none

    def __init__(
        self,
        color: ColorLike = (1, 1, 1),
        *,
        color_map: TextureLike | None = None,
        alpha: float = 1.0,
        alpha_mode: str = "auto",
        alpha_cutoff: float = 0.5,
        double_sided: bool = False,
    ) -> None:
        rgb, color_alpha = split_alpha("color", color)
        self._set(
            color=rgb,
            color_map=as_texture("color_map", color_map),
            alpha=checks.number("alpha", alpha, 0, 1) * color_alpha,
            alpha_mode=checks.choice("alpha_mode", alpha_mode, ("auto", *ALPHA_MODES)),
            alpha_cutoff=checks.number("alpha_cutoff", alpha_cutoff, 0),
            double_sided=checks.flag("double_sided", double_sided),
            _handles={},
        )

    @property
    def blend_mode(self) -> str:
        """`alpha_mode`, with "auto" resolved."""
        if self.alpha_mode != "auto":
            return self.alpha_mode
        return "fade" if self.alpha < 1 else "opaque"

    @property
    def _reads_tangents(self) -> bool:
        return vars(self).get("normal_map") is not None

    @property
    def _is_unlit(self) -> bool:
        return not isinstance(self, LitMaterial)

    @property
    def _reads_lightmap(self) -> bool:
        return not self._is_unlit

    def _textures(self) -> dict[str, Texture]:
        return {name: value for name, value in vars(self).items() if isinstance(value, Texture)}

    def _uv_sets(self) -> dict[str, int]:
        """Return the name of each thing that reads the mesh's UVs, and the set that it reads."""
        return {name: texture.uv_set for name, texture in self._textures().items()}

    def _settings(self, gamma: bool) -> dict[str, Any]:
        """Return the `FIELDS` of csrc/binding/material.c."""
        return {
            "color": self.color.in_space(gamma),
            "alpha": self.alpha,
            "blend_mode": self.blend_mode,
            "alpha_cutoff": self.alpha_cutoff,
            "double_sided": self.double_sided,
        } | {
            name: texture._sampler(srgb=name in _COLOR_MAPS and not gamma)
            for name in (*_COLOR_MAPS, *_DATA_MAPS)
            if (texture := vars(self).get(name)) is not None
        }

    def _handle(self, gamma: bool, has_normals: bool = True) -> object:
        is_unlit = self._needs_normals and not has_normals
        if (key := (gamma, is_unlit)) not in self._handles:
            settings = self._settings(gamma) | ({"model": "unlit"} if is_unlit else {})
            self._handles[key] = _engine.material(tuple(settings.items()))
        return self._handles[key]


class UnlitMaterial(Material):
    """Shows its colour whatever the lights. The parameters are those of `Material`."""


class LitMaterial(Material):
    """What all lit materials share, beyond `Material`, which describes the parameters."""

    _fields = ("color", *LitOptions.__annotations__)
    emission: Color
    emission_map: Texture | None
    normal_map: Texture | None
    normal_scale: float
    normal_scaling: str
    occlusion_map: Texture | None
    occlusion_strength: float

    def __init__(
        self,
        color: ColorLike = (1, 1, 1),
        *,
        emission: ColorLike | None = None,
        emission_map: TextureLike | None = None,
        normal_map: TextureLike | None = None,
        normal_scale: float = 1.0,
        normal_scaling: str = "unity",
        occlusion_map: TextureLike | None = None,
        occlusion_strength: float = 1.0,
        **options: Unpack[SurfaceOptions],
    ) -> None:
        if unknown := options.keys() - SurfaceOptions.__annotations__.keys():
            raise TypeError(
                f"a {type(self).__name__} has no field {min(unknown)!r}; "
                f"it has {', '.join(self._fields)}"
            )
        super().__init__(color, **options)
        if emission is None:
            emission = 0.0 if emission_map is None else 1.0
        self._set(
            emission=as_color("emission", emission),
            emission_map=as_texture("emission_map", emission_map),
            normal_map=as_texture("normal_map", normal_map),
            normal_scale=checks.number("normal_scale", normal_scale),
            normal_scaling=checks.choice("normal_scaling", normal_scaling, ("unity", "gltf")),
            occlusion_map=as_texture("occlusion_map", occlusion_map),
            occlusion_strength=checks.number("occlusion_strength", occlusion_strength, 0, 1),
        )

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some fields changed. A new map shows as if it were given alone."""
        return super().replace(**self._freed_factors(changes) | changes)

    def _freed_factors(self, changes: dict[str, Any]) -> dict[str, None]:
        """Return the factors that are still at a default which would hide one of the new maps."""
        return {
            factor: None
            for slot, defaults in _FACTORS_WITHOUT_MAP.items()
            if changes.get(slot) is not None and vars(self).get(slot) is None
            for factor, default in defaults.items()
            if vars(self).get(factor) == default
        }

    def _settings(self, gamma: bool) -> dict[str, Any]:
        return super()._settings(gamma) | {
            "emission": self.emission.in_space(gamma),
            "normal_scale": self.normal_scale,
            "normal_scale_for_z": self.normal_scale if self.normal_scaling == "unity" else 1.0,
            "occlusion_strength": self.occlusion_strength,
        }


class PhongMaterial(LitMaterial):
    """A diffuse term plus a highlight. It also takes the parameters of `Material`.

    Parameters
    ----------
    specular_color, shininess : the highlight's colour and exponent.
    diffuse : "lambert" or "half_lambert".
    specular : "phong", "blinn_phong" or None.
    ambient_per_pass : add ambient again in every add pass, as the teaching shader does.
    only_pixel_lights : ignore the vertex and SH tiers, as the teaching shader does.
    """

    _DIFFUSE = ("lambert", "half_lambert")
    _fields = (
        *LitMaterial._fields,
        *("specular_color", "shininess", "diffuse", "specular"),
        *("ambient_per_pass", "only_pixel_lights"),
    )
    specular_color: Color
    shininess: float
    diffuse: str
    specular: str | None
    ambient_per_pass: bool
    only_pixel_lights: bool
    _needs_normals = True

    def __init__(
        self,
        color: ColorLike = (1, 1, 1),
        *,
        specular_color: ColorLike = (1, 1, 1),
        shininess: float = 32.0,
        diffuse: str = "lambert",
        specular: str | None = "phong",
        ambient_per_pass: bool = False,
        only_pixel_lights: bool = False,
        **options: Unpack[LitOptions],
    ) -> None:
        super().__init__(color, **options)
        self._set(
            specular_color=as_color("specular_color", specular_color),
            shininess=checks.number("shininess", shininess, 0, 1e6),
            diffuse=checks.choice("diffuse", diffuse, self._DIFFUSE),
            specular=checks.choice("specular", specular, _engine.ENUMS["HIGHLIGHTS"]),
            ambient_per_pass=checks.flag("ambient_per_pass", ambient_per_pass),
            only_pixel_lights=checks.flag("only_pixel_lights", only_pixel_lights),
        )

    def _settings(self, gamma: bool) -> dict[str, Any]:
        return super()._settings(gamma) | {
            "model": "phong",
            "specular_color": self.specular_color.in_space(gamma),
            "shininess": self.shininess,
            "half_lambert": self.diffuse == "half_lambert",
            "highlight": self.specular,
            "ambient_per_pass": self.ambient_per_pass,
            "only_pixel_lights": self.only_pixel_lights,
        }


class StandardMaterial(LitMaterial):
    """Unity's Standard BRDF, in either workflow. It also takes the parameters of `Material`.

    Parameters
    ----------
    metallic : 0 to 1, used as given. None is 0, or leaves it to a map.
    smoothness : 0 to 1; glTF's roughness is 1 - smoothness. None is 0.5, or leaves it to a map.
    metallic_roughness_map : as in glTF, green scales the roughness and blue scales `metallic`.
    specular_color : chooses the specular workflow, in which this is what the surface reflects when
        seen head-on, whatever `color` is. It is white if only a `specular_map` is given.
    specular_map : its colour scales `specular_color`, and its alpha `smoothness`.
    """

    _fields = (
        *LitMaterial._fields,
        *("metallic", "smoothness", "metallic_roughness_map", "specular_color", "specular_map"),
    )
    _reflects = _needs_normals = True
    metallic: float
    smoothness: float
    metallic_roughness_map: Texture | None
    specular_color: Color | None
    specular_map: Texture | None

    def __init__(
        self,
        color: ColorLike = (1, 1, 1),
        *,
        metallic: float | None = None,
        smoothness: float | None = None,
        metallic_roughness_map: TextureLike | None = None,
        specular_color: ColorLike | None = None,
        specular_map: TextureLike | None = None,
        **options: Unpack[LitOptions],
    ) -> None:
        super().__init__(color, **options)
        is_mapped = metallic_roughness_map is not None
        if metallic is None:
            metallic = float(is_mapped)
        if smoothness is None:
            smoothness = 0.0 if is_mapped else 0.5 if specular_map is None else 1.0
        if specular_color is None and specular_map is not None:
            specular_color = 1.0
        if specular_color is not None:
            specular_color = as_color("specular_color", specular_color)
        self._set(
            metallic=checks.number("metallic", metallic, 0, 1),
            smoothness=checks.number("smoothness", smoothness, 0, 1),
            metallic_roughness_map=as_texture("metallic_roughness_map", metallic_roughness_map),
            specular_color=specular_color,
            specular_map=as_texture("specular_map", specular_map),
        )
        if self.specular_color and (self.metallic or self.metallic_roughness_map):
            raise ValueError(
                "specular_color and specular_map take the place of metallic and "
                "metallic_roughness_map; give one pair or the other"
            )

    def _settings(self, gamma: bool) -> dict[str, Any]:
        settings = super()._settings(gamma) | {
            "model": "standard",
            "metallic": self.metallic,
            "roughness": 1 - self.smoothness,
        }
        if self.specular_color:
            settings |= {
                "specular_workflow": True,
                "specular_color": self.specular_color.in_space(gamma),
            }
        if self.specular_map:
            settings["metallic_roughness_map"] = self.specular_map._sampler(srgb=not gamma)
        return settings
