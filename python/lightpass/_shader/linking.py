"""Joins a pass's graph to the core: Unity's names and space become the core's, and it is compiled.

Unity's world is ours with z negated, and its v runs up a texture. The uniforms come from the core
in Unity's terms already.
"""

import zlib
from collections.abc import Sequence
from functools import partial, reduce
from typing import NamedTuple

from .. import _engine
from . import add_passes, core, ir
from .compiler import Outputs, Program, compile_program
from .description import Variant
from .identities import Idioms
from .nodes import ONE, ZERO, Node, constant, value_of, walk, with_sources
from .quads import without_derivatives

DEPTH_TEXTURE = "_CameraDepthTexture"
ONE_SIDED = "one-sided"  # stands among the keywords if back faces are culled
_LAST_CUBE_LEVEL = 6
_FIXED_UNIFORMS = {
    "unity_DeltaTime": (1 / 60, 60, 1 / 60, 60),
    "unity_SpecCube0_BoxMin": (0, 0, 0, 1),  # no second probe: the core blends them
    "unity_LightmapST": (1, 1, 0, 0),
}


def screen_number(name: str) -> int:
    """Return what the core knows a grabbed picture or the depth texture by."""
    if name == DEPTH_TEXTURE:
        return _engine.SCREEN_DEPTH
    return _engine.SCREEN_LATEST if name == "_GrabTexture" else zlib.crc32(name.encode()) >> 2 | 2


class Geometry(NamedTuple):
    """What a pass does to its mesh. None means nothing."""

    position: Program | None
    alpha: Program | None  # 0 where it discards
    needs_light: bool  # that is only a guess, since it reads what is known only when it is drawn


class Linker:
    """For one variant of a pass. `screens` names the textures that hold the frame itself."""

    def __init__(self, variant: Variant, keywords: frozenset[str], screens: frozenset[str]) -> None:
        self._variant, self._keywords, self._screens = variant, keywords, screens
        self._idioms = Idioms()
        self._is_unmoved = self._idioms.is_unmoved(variant.position)

    def geometry(self, fades: bool) -> Geometry:
        """A pass that `fades` by its alpha is labelled in captures only where that is high."""
        position = alpha = None
        if not self._is_unmoved:
            moved = _unlit(_in_object_space(self._linked(self._variant.position)), has_pixels=False)
            position = compile_program("position", Outputs(moved))
        opacity = ir.apply("multiply", self._kept(), self._variant.color[3] if fades else ONE)
        (lit,) = self._linked([opacity])
        (unlit,) = _unlit([lit], has_pixels=True)
        if value_of(unlit) != 1:
            alpha = compile_program("alpha", Outputs(alpha=unlit))
        return Geometry(position, alpha, unlit is not lit)

    def sources(self) -> frozenset[str]:
        """Return the names of the attributes and textures that the pass reads."""
        found: dict[Node, None] = {}
        walk(
            [*self._variant.position, *self._variant.color, self._variant.discard],
            lambda *_: None,
            found,
        )
        names = {node.detail[0] for node in found if node.operation == "attribute"}
        if any(node.operation == "input" and node.detail[0] == "lightmap" for node in found):
            names.add("unity_Lightmap")
        return frozenset(names).union(n.detail for n in found if n.operation.startswith("sample"))

    def program(self, is_add_pass: bool) -> Program:
        *color, alpha, kept = self._linked([*self._variant.color, self._kept()])
        parts = add_passes.Split(color)
        if is_add_pass and value_of(kept) == 1:
            parts = add_passes.split(color, "POINT" in self._keywords)
        outputs = Outputs(parts.lit, alpha, kept, parts.steady)
        return compile_program("pass", outputs, parts.traits)

    def _kept(self) -> Node:
        return ir.apply("equal", self._variant.discard, ZERO)

    def _linked(self, roots: Sequence[Node]) -> list[Node]:
        return walk(without_derivatives(roots), self._link)

    def _link(self, node: Node, sources: list[Node]) -> Node:
        operation = node.operation
        if operation == "parameter":
            return self._uniform(node)
        if operation == "attribute":
            return _attribute(*node.detail)
        if self._is_unmoved and (known := self._idioms.meaning(node)):
            return _surface_input(*known, front=ONE_SIDED in self._keywords)
        if operation.startswith("sample"):
            return Node("texel", *self._texel(operation, node.detail, sources))
        if operation == "channel":
            return sources[0].sources[int(node.detail)]
        if operation == "dot" and tuple(sources) != node.sources:
            return ir.dot(sources[::2], sources[1::2])
        if operation in ir.SIGNATURES and tuple(sources) != node.sources:
            return ir.apply(operation, *sources)
        if operation == "select":
            return ir.select(*sources)
        return with_sources(node, sources)

    def _uniform(self, node: Node) -> Node:
        name, k = node.detail
        if name in _FIXED_UNIFORMS or name.endswith("_HDR"):
            return constant((*_FIXED_UNIFORMS.get(name, (1, 1, 0, 0)), *[0] * k)[k])
        if name.removesuffix("_TexelSize") in self._screens and k < 4:
            size = Node("uniform", detail=("_ScreenParams", k % 2))
            return ir.apply("divide", ONE, size) if k < 2 else size
        if name in ("unity_ObjectToWorld", "unity_WorldToObject") and k >= 12:
            return constant(k == 15)
        if name == "_WorldSpaceLightPos0" and k == 3 and (known := self._is_local()) is not None:
            return constant(known)
        if name[:-1] in ("unity_SHA", "unity_SHB") and name[-1] in "rgb":
            name, k = name[:-1], 4 * "rgb".index(name[-1]) + k
        name = "glstate_matrix_projection" if name == "unity_CameraProjection" else name
        if name in core.UNIFORM_SIZES:
            return Node("uniform", detail=(name, k)) if k < core.UNIFORM_SIZES[name] else ZERO
        return node

    def _is_local(self) -> bool | None:
        if self._keywords & {"POINT", "POINT_COOKIE", "SPOT"}:
            return True
        return False if self._keywords & {"DIRECTIONAL", "DIRECTIONAL_COOKIE"} else None

    def _texel(self, operation: str, name: str, sources: list[Node]) -> Sequence[Node]:
        """Some of Unity's textures are tables of what the core knows of each fragment anyway."""
        is_cookie = name == "_LightTexture0" and "POINT" not in self._keywords
        if name in ("_LightTexture0", "_LightTextureB0"):
            return [ir.fragment("light_cone" if is_cookie else "light_falloff")] * 4
        if name == "_ShadowMapTexture":
            return [ir.fragment("light_shadow")] * 4
        if name == "unity_Lightmap":
            return [*(ir.fragment("lightmap", k) for k in range(3)), ONE]
        if operation == "sample_cube":
            return _cube_texel(name, sources)
        if name in self._screens:
            number = ir.integer(screen_number(name))
            return ir.channels(Node("sample_screen", sources[0], _flipped(sources[1]), number))
        return _texture_texel(operation, name, sources)


def _transformed(matrix: str, vector: Sequence[Node], rows: int) -> list[Node]:
    entries = [Node("uniform", detail=(matrix, k)) for k in range(4 * rows)]
    return [ir.dot(entries[4 * row : 4 * row + 4], vector) for row in range(rows)]


def _in_object_space(clip: Sequence[Node]) -> list[Node]:
    """Return the point that the camera sees at a place in clip space, and its perspective weight.

    The weight is 1 unless the program has changed z or w by itself, beyond rounding.
    """
    *view, w = _transformed("unity_CameraInvProjection", clip, 4)
    eye = (Node("uniform", detail=("_WorldSpaceCameraPos", k)) for k in range(3))
    size = reduce(partial(ir.apply, "add"), (ir.apply("absolute", x) for x in (*eye, *view)))
    per_z = ir.apply("absolute", Node("uniform", detail=("unity_CameraInvProjection", 14)))
    noise = ir.dot([ir.apply("multiply", per_z, constant(2**-21)), constant(2**-20)], [size, ONE])
    is_plain = ir.apply("less", ir.apply("absolute", ir.apply("subtract", w, ONE)), noise)
    weight = ir.select(is_plain, ONE, ir.apply("divide", ONE, ir.apply("fmax", w, constant(1e-6))))
    point = [ir.apply("multiply", x, weight) for x in view]
    for matrix in ("unity_MatrixInvV", "unity_WorldToObject"):
        point = _transformed(matrix, [*point, ONE], 3)
    return [*_mirrored(point), weight]


def _unlit(roots: Sequence[Node], has_pixels: bool) -> list[Node]:
    """Take out what is known only once the lights are ranked, which is after the geometry."""

    def without_light(node: Node, sources: list[Node]) -> Node:
        operation, detail = node.operation, node.detail
        if operation == "input" and (detail[0].startswith("light") or not has_pixels):
            return ONE
        if operation == "uniform" and core.UNIFORMS[detail] >= core.FIRST_AMBIENT_UNIFORM:
            return ZERO
        is_dark = operation == "channel" and node.sources[0].operation == "sample_reflection"
        return ZERO if is_dark else with_sources(node, sources)

    return walk(roots, without_light)


def _flipped(v: Node) -> Node:
    is_flipped = v.operation == "subtract" and value_of(v.sources[0]) == 1
    return v.sources[1] if is_flipped else ir.apply("subtract", ONE, v)


def _mirrored(vector: Sequence[Node]) -> list[Node]:
    """A tangent's handedness, its fourth number, changes with z."""
    return [*vector[:2], *(ir.apply("negative", part) for part in vector[2:])]


def _surface_input(name: str, axis: int, front: bool) -> Node:
    """These come in Unity's space. But the core turns a back face's normal, and Unity does not."""
    value = ir.fragment(name, axis)
    return (
        value if name != "normal" or front else ir.apply("multiply", value, ir.fragment("facing"))
    )


def _attribute(name: str, component: int) -> Node:
    ours = ir.channels(Node("load_attribute", detail=name))
    if name.startswith("uv"):
        return _flipped(ours[1]) if component else ours[0]
    return (ours if name == "color" else _mirrored(ours))[component]


def _cube_texel(name: str, sources: list[Node]) -> Sequence[Node]:
    """The core blurs by roughness, so this undoes Unity's level = 6 r (1.7 - 0.7 r)."""
    share = ir.apply("saturate", ir.apply("divide", sources[3], constant(_LAST_CUBE_LEVEL)))
    root = ir.apply("sqrt", ir.dot([constant(1.7**2), constant(-2.8)], [ONE, share]))
    roughness = ir.apply("divide", ir.apply("subtract", constant(1.7), root), constant(1.4))
    arguments = *_mirrored(sources[:3]), roughness
    if name.startswith("unity_SpecCube"):
        return ir.channels(Node("sample_reflection", *arguments))
    return ir.channels(Node("sample_cube", *arguments, detail=name))


def _texture_texel(operation: str, name: str, sources: list[Node]) -> Sequence[Node]:
    u, v, *detail = sources
    if all(value_of(each) == 0 for each in detail):
        return ir.channels(Node("sample", u, _flipped(v), detail=name))
    if operation == "sample_level":
        step = ir.apply("multiply", ir.apply("exp2", *detail), ir.uniform(f"{name}_TexelSize"))
        detail = [step, ZERO, ZERO, ZERO]
    return ir.channels(Node("sample_gradients", u, _flipped(v), *detail, detail=name))
