"""Chooses the point that each light probe is traced from: off surfaces, and clear of lamps."""

import itertools
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import extras
from .._base.algebra import dot, map_vectors, mirrors, unit
from .._scene.scene import Scene
from .rays import RayScene

type _Points = NDArray[np.float64]

# Of an object's largest coordinate, from the scene's middle. A probe this near a face may round to
# either side of it.
_TOUCHING = 2.0**-21
# In multiples of that: as far off as rays leave a surface.
_STEP = 8
# Of the distance to the next probe. About here, 1 / r² has its mean over the probe's own cell.
_LAMP_ROOM = 0.3

# Toward the cells on the outside of a 4x4x4 block: none lies in a plane of the axes.
_WAYS = np.array([way for way in itertools.product((-3, -1, 1, 3), repeat=3) if 3 in np.abs(way)])
_DIRECTIONS = unit(_WAYS)


def probe_sites(positions: _Points, scene: Scene, rays: RayScene) -> tuple[_Points, NDArray[Any]]:
    """Return the points to trace from, and which probes are shut in between faces that touch."""
    # Rays are measured from here, as in csrc/bake/world.c.
    origin = scene.bounds.mean(axis=0) if scene.objects else np.zeros(3)
    local = positions - origin
    # Where several ways are open, objects are likeliest to be among the other probes.
    inward = unit(local.mean(axis=0) - local)
    sites, is_shut_in = local.copy(), np.zeros(len(local), bool)
    for k, faces in _touched_faces(local, scene, origin).items():
        step = _step_off(faces, inward[k])
        sites[k] += step
        is_shut_in[k] = not step.any()
    lights = scene.lights
    is_lamp = (lights["falloff"] == "inverse_square") & (lights["type"] != "directional")
    if len(lamps := lights[is_lamp & (lights["bake"] == "baked")]):
        places = lamps["position"] - origin
        distances, nearest = _tree(places).query(sites)
        rooms = _LAMP_ROOM * np.minimum(_spacings(local), lamps["range"][nearest])
        for k in np.flatnonzero(distances < rooms).tolist():
            sites[k] = _clear_of_lamps(sites[k], places, rooms[k], inward[k], rays)
    return positions + (sites - local), is_shut_in


def _touched_faces(
    probes: _Points, scene: Scene, origin: _Points
) -> dict[int, list[tuple[_Points, float]]]:
    """Return the faces that each probe lies on: corners measured from it, and their tolerance."""
    found = defaultdict(list)
    tree = _tree(probes)
    for item in scene.objects:
        vertices = map_vectors(item.transform, item.mesh.vertices)
        vertices += item.transform[:3, 3] - origin
        tolerance = _TOUCHING * float(np.abs(vertices).max())
        low, high = vertices.min(axis=0) - tolerance, vertices.max(axis=0) + tolerance
        if not ((low <= probes) & (probes <= high)).all(axis=1).any():
            continue
        corners = vertices[item.mesh.faces[:, ::-1] if mirrors(item.transform) else item.mesh.faces]
        low, high = corners.min(axis=1), corners.max(axis=1)
        centers, radii = (low + high) / 2, (high - low).max(axis=1) / 2 + tolerance
        for face in np.flatnonzero(tree.query(centers, p=np.inf)[0] <= radii):
            near = np.array(tree.query_ball_point(centers[face], radii[face], p=np.inf), int)
            height, is_over = _over_face(corners[face], probes[near], tolerance)
            for k in near[is_over & (np.abs(height) <= tolerance)].tolist():
                found[k].append((corners[face] - probes[k], tolerance))
    return found


def _over_face(corners: _Points, points: _Points, margin: float) -> tuple[_Points, NDArray[Any]]:
    """Return how far each point is in front of a triangle, and whether it projects onto it."""
    edges = corners[[1, 2, 0]] - corners
    normal = unit(np.cross(edges[0], edges[1]))
    offsets = points[:, None] - corners
    insets = dot(offsets, unit(np.cross(normal, edges)))
    is_over = (insets >= -margin).all(axis=1) & normal.any()
    return dot(offsets[:, 0], normal), np.asarray(is_over)


def _step_off(faces: list[tuple[_Points, float]], inward: _Points) -> _Points:
    """Return a short step to the open side of the faces that meet at a probe, or else zero."""
    steps = _DIRECTIONS * _STEP * max(tolerance for _, tolerance in faces)
    fronts, behind = [], []
    for corners, tolerance in faces:
        height, is_over = _over_face(corners, steps, tolerance)
        fronts.append(height > tolerance)
        behind.append(is_over & ~fronts[-1])
    # A convex edge, or a wall that stands on a floor, has no point in front of every face.
    is_open = np.any(fronts, axis=0) & ~np.any(behind, axis=0)
    if not is_open.any():
        return np.zeros(3)
    merit = 2 * np.all(fronts, axis=0) + dot(_DIRECTIONS, inward)
    return np.asarray(steps[np.where(is_open, merit, -np.inf).argmax()])


def _spacings(probes: _Points) -> _Points:
    """Return the distance from each probe to the next. A lone one takes a unit."""
    distances = _tree(np.unique(probes, axis=0)).query(probes, k=2)[0][:, 1]
    return np.asarray(np.where(np.isfinite(distances), distances, 1))


def _clear_of_lamps(
    site: _Points, lamps: _Points, room: float, inward: _Points, rays: RayScene
) -> _Points:
    """Return a point in sight of the site, `room` from its lamp and from others if it can be."""
    tree = _tree(lamps)
    lamp = lamps[tree.query(site)[1]]
    # The slight pull inward decides for a probe that is exactly at the lamp.
    away = unit(site - lamp + 1e-3 * room * inward)
    directions = np.vstack([away, _DIRECTIONS])
    points = lamp + room * directions
    clearance = np.minimum(tree.query(points)[0] / room, 1)
    merit = 10 * clearance + dot(directions, away) - 5 * rays.are_blocked(site, points)
    return np.asarray(points[merit.argmax()])


def _tree(points: _Points) -> Any:
    return extras.require("scipy.spatial", "bake").KDTree(points)
