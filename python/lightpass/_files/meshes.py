"""Meshes from formats that index each attribute on its own, or leave out normals."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .._base import checks
from .._base.algebra import Array, dot
from .._scene.mesh import Mesh, PlainCut
from .._scene.smoothing import crease_normals

_ALL = slice(None)


class Attribute(NamedTuple):
    """Values, and which of them each corner of each triangle takes."""

    values: Array
    indices: Array
    first_computed: float = np.inf  # the values from here on are not the file's


def build_mesh(
    vertices: Array,
    faces: Array,
    chosen: Array | slice = _ALL,
    face_colors: Array | None = None,
    recut: Array | None = None,
    **attributes: Attribute | None,
) -> Mesh:
    """Return a mesh of the `chosen` faces, in their order, at a cost in proportion to them.

    `attributes` are `normals`, `uvs` with v pointing up, and `colors` as `Mesh` takes them.
    `recut` says, for each corner of the polygons' plain cut, how far on in `faces` it now is.
    """
    used, faces = compact(faces[chosen], len(vertices))
    given = {name: attribute for name, attribute in attributes.items() if attribute is not None}
    indices = {name: attribute.indices[chosen].ravel() for name, attribute in given.items()}
    corners, places = _distinct_corners(faces.ravel(), list(indices.values()))
    arrays: dict[str, Any] = {
        name: finite(a.values.take(indices[name][corners], axis=0), 1 if name == "colors" else 0)
        for name, a in given.items()
    }
    if "uvs" in arrays:
        arrays["uvs"] = flipped_v(arrays["uvs"])
    if face_colors is not None:
        arrays["face_colors"] = face_colors[chosen]
    points = vertices[used].take(faces.ravel()[corners], axis=0)
    mesh = Mesh(points, places.reshape(-1, 3), **arrays)
    if recut is not None and recut[chosen].any():
        slots = np.arange(len(places)).reshape(-1, 3)
        moved = slots + recut[chosen]
        mesh._set(_plain_cut=PlainCut(places[moved], slots))
    return mesh._following(bool(indices["normals"].max() >= given["normals"].first_computed))


def complete_normals(
    vertices: Array, faces: Array, given: Attribute | None, groups: Array | None = None
) -> Attribute:
    """Compute the normals of corners that have none: an index of -1, or a zero or NaN vector.

    Smoothing `groups`, one per face, decide which edges are then hard.
    """
    values = np.empty((0, 3)) if given is None else finite(given.values.astype(np.float64))
    is_usable = np.zeros((), bool)
    if given is not None and len(values):
        is_usable = np.append(dot(values, values) > 0, False)[given.indices]
        if is_usable.all():
            return given
    used, own = compact(faces, len(vertices))
    computed, indices = crease_normals(vertices[used], own, groups)
    if given is None or not is_usable.any():
        return Attribute(computed, indices, 0)
    indices = np.where(is_usable, given.indices, len(values) + indices)
    return Attribute(np.vstack([values, computed]), indices, len(values))


def per_vertex(values: Array | None, faces: Array) -> Attribute | None:
    return None if values is None else Attribute(np.asarray(values), faces)


def flipped_v(uvs: Array) -> Array:
    """Go between a v that points up the image, as in most files, and ours, which points down."""
    return np.asarray(uvs[:, :2] * (1, -1) + (0, 1))


def grouped(labels: Array) -> Iterator[tuple[Any, Array | slice]]:
    """Give each distinct label in ascending order, with the indices of those that have it."""
    if len(labels) and (labels == labels[0]).all():
        yield labels[0], _ALL
    elif len(labels):
        order = np.argsort(labels, kind="stable")
        distinct, starts = np.unique(labels[order], return_index=True)
        yield from zip(distinct, np.split(order, starts[1:]), strict=True)


def finite(values: Array, stand_in: float = 0) -> Array:
    """Replace what an exporter could not compute, as where it divided by a face's zero area."""
    if values.dtype.kind != "f" or (is_number := np.abs(values) <= checks.MAX_MAGNITUDE).all():
        return values
    return np.where(is_number, values, values.dtype.type(stand_in))


def srgb_bytes(colors: Array) -> Array:
    """Return bytes from bytes, 16-bit levels, or numbers up to 1 or up to 255. NaN is white."""
    if colors.dtype == np.uint8:
        return colors
    # A vote, so that one stray number cannot darken all the others.
    has_levels = np.count_nonzero(colors >= 2) > np.count_nonzero((colors > 0) & (colors <= 1))
    full = 65535 if colors.dtype == np.uint16 else 255 if has_levels else 1
    return np.asarray(np.rint(np.clip(finite(colors, full) / full, 0, 1) * 255), np.uint8)


def check_indices(what: str, indices: Array, count: int) -> None:
    if indices.size and not 0 <= indices.min() <= indices.max() < count:
        raise ValueError(f"a face uses a {what} that does not exist; there are {count}")


def compact(faces: Array, count: int) -> tuple[Array | slice, Array]:
    """Return which of `count` vertices the faces use, and the faces renumbered to match."""
    if faces.size >= count:
        is_used = np.zeros(count, bool)
        is_used[faces] = True
        if is_used.all():
            return _ALL, faces
        return np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[faces]
    used, places = np.unique(faces.ravel(), return_inverse=True)
    return used, places.reshape(faces.shape)


def _distinct_rows(*columns: Array) -> tuple[Array, Array]:
    """Return one index of each distinct row in sorted order, and each row's place in that order.

    There are at least two columns, of integers from 0 to 2^32.
    """
    places = columns[0]
    for column in columns[1:]:
        keys = places.astype(np.uint64) << np.uint64(32) | column.astype(np.uint64)
        distinct, places = np.unique(keys, return_inverse=True)
    examples = np.empty(len(distinct), np.intp)
    examples[places] = np.arange(len(places))
    return examples, places


def _distinct_corners(vertex: Array, others: list[Array]) -> tuple[Array, Array]:
    """Merge corners that agree in every index, as `_distinct_rows` does, sorting only the seams."""
    example = np.full(vertex.max() + 1, -1)
    example[vertex] = np.arange(len(vertex))
    examples, places = example[example >= 0], (np.cumsum(example >= 0) - 1)[vertex]
    differs = np.zeros(len(vertex), bool)
    for index in others:
        differs |= index[example][vertex] != index
    if not len(seams := np.flatnonzero(differs)):
        return examples, places
    more, among_more = _distinct_rows(vertex[seams], *(index[seams] for index in others))
    places[seams] = len(examples) + among_more
    return np.concatenate([examples, seams[more]]), places
