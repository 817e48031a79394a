"""The material libraries of OBJ files."""

import functools
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .._base import checks
from .._base.algebra import Array
from .._scene.materials import Material, PhongMaterial, StandardMaterial
from .channels import are_placed_alike
from .model import Model, Request
from .mtl_maps import Image, Map, Plane, masked, packed, placed, split_options
from .text import decode_text, numbers, with_decimal_points

_NORMAL_MAPS = ("norm", "map_bump", "bump")
_DRAWN_MAPS = {"map_kd", "map_ke", "map_d", "map_pr", "map_pm", *_NORMAL_MAPS}
# A highlight this broad would veil the whole surface; exporters write Ns 0 to mean matte.
_MATTE_SHININESS = 10.0
_DEFAULT_GREY = 0.8
_NO_MATERIAL = {"", "(null)", "None"}  # as Blender names the lack of one
_COMMENT_WITH_BACKSLASH = re.compile(r"(?m)^([^#\n]*+#.*)\\$")


def join_continued(text: str) -> str:
    """Join each line that ends in a backslash to the next, unless it holds a comment.

    Comments often end in a Windows folder. Every character keeps its offset.
    """
    if "\\\n" not in text:
        return text
    return _COMMENT_WITH_BACKSLASH.sub(r"\1 ", text).replace("\\\n", "  ")


def without_comment(argument: str) -> str:
    """Strip a comment. A "#" is also common within names, such as 3ds Max's "Material #25"."""
    return re.sub(r"\s#(?!\d).*", "", argument).strip()


class Library:
    """The materials that an OBJ file may use. Only those that it does use are built."""

    def __init__(self, folder: Path, references: list[str], request: Request, model: Model) -> None:
        self.model, self._folder, self._request = model, folder, request
        self._definitions: dict[str, _Definition] = {}
        self._materials: dict[str, Material] = {}
        self._images: dict[int, Image] = {}
        self._paths: set[Path] = set()
        # Thousands of materials may share one atlas.
        self.masked, self.packed = functools.cache(masked), functools.cache(packed)
        # One statement may list several files, and a file's name may hold spaces.
        references = [line.replace("\\ ", " ") for line in references]
        names = dict.fromkeys(
            n for line in references for n in re.split(r"(?i)(?<=\.mtl)\s+", line)
        )
        unread = set(names)
        for name in names:
            with model.detail(f"the material library {name}"):
                self._read(request.root.find(name, folder, "material library"))
                unread.remove(name)
        self._is_complete = bool(names) and not unread

    @property
    def has_materials(self) -> bool:
        return not self._definitions.keys() <= _NO_MATERIAL

    def material(self, name: str) -> Material | None:
        if name not in self._definitions:
            if self._is_complete and name not in _NO_MATERIAL:
                self.model.omitted.add(f"the undefined material {name}")
        elif name not in self._materials:
            with self.model.detail(f"the material {name}"):
                self._materials[name] = self._definitions[name].build()
        return self._materials.get(name)

    def image(self, name: str, folder: Path) -> Image:
        """Return the image beside a library in `folder`, or else beside the model."""
        try:
            path = self._request.root.find(name, folder, "texture")
        except FileNotFoundError:
            path = self._request.root.find(name, self._folder, "texture")
        pixels = self._request.image(path, name)
        return self._images.setdefault(id(pixels), Image(pixels))

    def _read(self, path: Path) -> None:
        if path.resolve() in self._paths:
            return
        self._paths.add(path.resolve())
        statements: dict[str, str] = {}
        text = join_continued(decode_text(path.read_bytes()))
        for keyword, argument in re.findall(r"(?m)^[ \t]*+(\w+)(.*)", text):
            if keyword.lower() == "newmtl":
                name, statements = without_comment(argument), {}
                self._definitions[name] = _Definition(self, name, path.parent, statements)
            else:
                statements[keyword.lower()] = without_comment(argument)


@dataclass
class _Definition:
    """The statements under one `newmtl`. One that cannot be read is named, and left out."""

    library: Library
    name: str
    folder: Path
    statements: dict[str, str]

    def build(self) -> Material:
        for keyword, argument in self.statements.items():
            is_map = keyword.startswith("map_") or keyword in ("disp", "decal", "refl")
            repeats_color = keyword == "map_ka" and argument == self.statements.get("map_kd")
            if is_map and keyword not in _DRAWN_MAPS and not repeats_color:
                self._omit(f"{keyword} textures")
        surface = self._color_and_alpha() | self._emission() | self._normal_map()
        shininess = min(max(self._number("ns", 32), 0), 1e6)
        if self.statements.keys() & {"pr", "pm", "map_pr", "map_pm"}:
            return StandardMaterial(double_sided=True, **surface, **self._metal(shininess))
        specular = self._color("ks", 0) * min(shininess / _MATTE_SHININESS, 1)
        has_highlight = specular.any() and self._number("illum", 2) >= 2
        return PhongMaterial(
            specular_color=specular,
            shininess=shininess,
            specular="blinn_phong" if has_highlight else None,
            double_sided=True,
            **surface,
        )

    def _color_and_alpha(self) -> dict[str, Any]:
        colors, mask = self._map("map_kd"), self._map("map_d")
        color = self._color("kd", _DEFAULT_GREY if colors is None else 1)
        # Maya writes a black Kd beside a texture, and MeshLab writes Tr 1 for opaque.
        if "map_kd" in self.statements and not color.any():
            color = np.full(3, _DEFAULT_GREY if colors is None else 1)
        alpha = _saturate(self._number("d", 1 - self._number("tr", 0) or 1))
        settings: dict[str, Any] = {
            "color": color,
            "color_map": colors and colors.texture,
            "alpha": alpha,
        }
        if (opacity := self._opacity(colors, mask)) is not None and (placing := colors or mask):
            if colors and mask and not are_placed_alike(colors.texture, mask.texture):
                self._omit("the -s, -o and -clamp of a map_d that differ from map_Kd's")
            image, mode = self.library.masked(colors and colors.image, opacity)
            settings["color_map"] = placing.texture.replace(image=image)
            settings["alpha_mode"] = mode if alpha == 1 else "fade"
        return settings

    def _opacity(self, colors: Map | None, mask: Map | None) -> Plane | None:
        """Return where the opacity is, if anywhere."""
        if mask is None:
            return Plane(colors.image, "m") if colors and colors.image.has_holes else None
        if "imfchan" in mask.options or mask.image.has_holes:
            return self._plane(mask, "m")
        # Blender names the colour map here too, even if that has no alpha.
        if mask.image.is_picture or (colors and colors.image is mask.image):
            return self._opacity(colors, None)
        return Plane(mask.image, "r")

    def _emission(self) -> dict[str, Any]:
        emission, glow = self._color("ke", 0), self._map("map_ke")
        if glow is None and self.statements.get("map_ke"):  # or all of the surface would glow
            return {}
        return {
            "emission": emission if emission.any() else None,
            "emission_map": glow and glow.texture,
        }

    def _normal_map(self) -> dict[str, Any]:
        for keyword in _NORMAL_MAPS:
            if (bumps := self._map(keyword)) is None:
                continue
            if keyword == "norm" or bumps.image.is_normal_map:
                scale = self._numbers("-bm", bumps.options.get("bm"), 1)[0]
                return {"normal_map": bumps.texture, "normal_scale": scale}
            self._omit("height maps")
        return {}

    def _metal(self, shininess: float) -> dict[str, Any]:
        rough, metal = self._map("map_pr"), self._map("map_pm")
        # Walter et al. 2007, "Microfacet Models for Refraction": alpha^2 = 2 / (exponent + 2).
        roughness = self._number("pr", math.sqrt(math.sqrt(2 / (shininess + 2))))
        settings: dict[str, Any] = {
            "smoothness": 0 if rough else 1 - _saturate(roughness),
            "metallic": 1 if metal else _saturate(self._number("pm", 0)),
        }
        if placing := rough or metal:
            image = self.library.packed(
                *(each and self._plane(each, "r") for each in (rough, metal))
            )
            settings["metallic_roughness_map"] = placing.texture.replace(image=image)
        return settings

    def _plane(self, source: Map, default: str) -> Plane:
        letter = source.options.get("imfchan", default).lower()
        if letter not in ("r", "g", "b", "m", "l"):
            self._omit(f"-imfchan {letter}")
            letter = default
        return Plane(source.image, letter)

    def _numbers(self, keyword: str, argument: str | None, default: float) -> list[float]:
        """Return one number or three."""
        if argument is not None:
            values = numbers(with_decimal_points(argument.partition("#")[0].removeprefix("-halo")))[
                :3
            ]
            if len(values) % 2 and np.abs(values).max() <= checks.MAX_MAGNITUDE:
                return list(values.tolist())
            self._omit(f"the {keyword} {argument[:40]!r} of the material {self.name}")
        return [default]

    def _number(self, keyword: str, default: float) -> float:
        return self._numbers(keyword, self.statements.get(keyword), default)[0]

    def _color(self, keyword: str, default: float) -> Array:
        return np.resize(
            np.array(self._numbers(keyword, self.statements.get(keyword), default), float), 3
        )

    def _map(self, keyword: str) -> Map | None:
        options, name = split_options(self.statements.get(keyword, ""))
        if name:
            with self.library.model.detail("a texture"):
                return placed(self.library.image(name, self.folder), options)
        return None

    def _omit(self, what: str) -> None:
        self.library.model.omitted.add(what)


def _saturate(value: float) -> float:
    return min(max(value, 0), 1)
