"""What the GPU or Unity's importer would do around a program, done to its graph."""

from collections.abc import Callable, Container
from dataclasses import replace

from .. import ir
from ..description import Pass, Setting, Variant
from ..nodes import Node, walk, with_sources


def with_alpha_to_mask(plain: Pass, switch: Setting) -> Pass:
    """With one sample to a pixel, AlphaToMask keeps what is at least half opaque."""

    def masked(variant: Variant) -> Variant:
        is_on = ir.uniform(switch) if isinstance(switch, str) else ir.ONE
        is_cut = ir.select(is_on, ir.apply("less", variant.color[3], ir.constant(0.5)), ir.ZERO)
        return variant._replace(discard=ir.apply("fmax", variant.discard, is_cut))

    return _adjusted(plain, masked) if switch and plain.light_mode != "ShadowCaster" else plain


def with_packed_normals(plain: Pass, normal_maps: Container[str]) -> Pass:
    """Unity imports a normal map with x in alpha, and some shaders unpack that by hand."""

    def repack(node: Node, sources: list[Node]) -> Node:
        if node.operation == "channel" and node.detail == 3 and sources[0].detail in normal_maps:
            return ir.channels(sources[0])[0]
        return with_sources(node, sources)

    def packed(variant: Variant) -> Variant:
        *rest, discard = walk([*variant.position, *variant.color, variant.discard], repack)
        return Variant(rest[:4], rest[4:], discard)

    return _adjusted(plain, packed)


def _adjusted(plain: Pass, adjust: Callable[[Variant], Variant]) -> Pass:
    if (compile_plain := plain.compile) is None:
        return plain
    return replace(plain, compile=lambda keywords: adjust(compile_plain(keywords)))
