"""The active GameObjects of a scene, each with its place in the world.

Unity's axes are left-handed. Negating z makes them right-handed and leaves the picture as it is.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._base.algebra import Array, compose, from_trs
from .documents import Fields, integer, numbers
from .parts import TRANSFORMS, Contents, Part

NEGATE_Z = np.array([1.0, 1.0, -1.0])


@dataclass(slots=True)
class Node:
    """`rotation` leaves out all scaling, as lights and cameras do. They face along its -z."""

    fields: Fields
    components: list[Part]
    matrix: Array
    rotation: Array

    @property
    def name(self) -> str:
        return str(self.fields.get("m_Name") or "")

    @property
    def position(self) -> Array:
        return self.matrix[:3, 3]

    def component(self, kind: str) -> Fields | None:
        return next((it.fields for it in self.components if it.kind == kind), None)

    def has_static_flag(self, flag: int) -> bool:
        return bool(integer(self.fields, "m_StaticEditorFlags") & flag)


class Placed(NamedTuple):
    """An enabled component, and the GameObject that it is on."""

    node: Node
    fields: Fields


def active_components(contents: Contents) -> dict[str, list[Placed]]:
    """Return the enabled components of active GameObjects, by class."""
    components: dict[Part | None, list[Part]] = defaultdict(list)
    for part in contents.parts:
        if part.owner is not None and not part.is_removed and part.is_enabled:
            components[part.owner].append(part)
    found: dict[str, list[Placed]] = defaultdict(list)
    for transform, (matrix, rotation) in _world_transforms(contents.parts):
        assert transform.owner is not None
        node = Node(transform.owner.fields, components[transform.owner], matrix, rotation)
        for part in node.components:
            found[part.kind].append(Placed(node, part.fields))
    return found


def _world_transforms(parts: list[Part]) -> list[tuple[Part, Array]]:
    """Return each active transform, parents first, with its two matrices."""
    children: dict[Part | None, list[Part]] = defaultdict(list)
    for part in parts:
        if part.kind in TRANSFORMS:
            children[part.parent].append(part)
    _refuse_loops(children)
    placed: list[tuple[Part, Array]] = []
    parents: list[Part | None] = [None]
    world = np.array([[np.eye(4), np.eye(4)]])
    while level := [
        (k, child) for k, it in enumerate(parents) for child in children[it] if _is_active(child)
    ]:
        indices, transforms = zip(*level, strict=True)
        world = compose(world[list(indices)], _local_matrices(transforms))
        placed += zip(transforms, world, strict=True)
        parents = list(transforms)
    return placed


def _refuse_loops(children: dict[Part | None, list[Part]]) -> None:
    reached = list(children[None])
    for transform in reached:
        reached += children[transform]
    if len(reached) < sum(map(len, children.values())):
        raise ValueError("a transform is its own ancestor, or hangs from something that is none")


def _is_active(transform: Part) -> bool:
    owner = transform.owner
    return bool(owner and not owner.is_removed and integer(owner.fields, "m_IsActive", 1))


def _local_matrices(transforms: tuple[Part, ...]) -> Array:
    rows = np.array(
        [
            numbers(it.fields, "m_LocalPosition", "xyz", (0, 0, 0))
            + numbers(it.fields, "m_LocalRotation", "xyzw", (0, 0, 0, 1))
            + numbers(it.fields, "m_LocalScale", "xyz", (1, 1, 1))
            for it in transforms
        ]
    )
    if not np.isfinite(rows).all():
        raise ValueError("a transform holds an infinite number")
    position, turn, scale = rows[:, :3] * NEGATE_Z, rows[:, 3:7] * (-1, -1, 1, 1), rows[:, 7:]
    return np.stack([from_trs(position, turn, scale), from_trs(np.zeros(3), turn, np.ones(3))], 1)
