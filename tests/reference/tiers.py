"""Unity's light classification, one object at a time, written for reading."""

from dataclasses import dataclass

import numpy as np

import lightpass as lp

from .inputs import corners_of, saturate

BASE, ADD, VERTEX, SH = range(4)
VERTEX_SLOTS = 4
_MODE_ORDER = ("important", "auto", "not_important")


@dataclass
class Tiers:
    weights: np.ndarray  # (lights, 4)
    importance: np.ndarray  # (lights,)
    add_passes: list[int]  # light indices, in drawing order

    def shares(self, tier):
        """Return (light index, share) for the lights in a tier."""
        members = self.add_passes if tier == ADD else np.flatnonzero(self.weights[:, tier])
        return [(index, self.weights[index, tier]) for index in members]


def classify(scene, lights, item, bounds):
    """Place `lights` for an object whose world box is `bounds`."""
    tiers = Tiers(np.zeros((len(lights), 4)), np.zeros(len(lights)), [])
    ranking = [index for index, light in enumerate(lights) if _reaches(light, item, bounds)]
    for index in ranking:
        tiers.importance[index] = _importance(lights[index], bounds.mean(axis=0))

    def fade(order, index):
        return _fade(lights, tiers.importance, order, index) if scene.blend_lights else 1.0

    suns = [index for index in ranking if _may_be_main(lights[index])]
    main = [max(suns, key=tiers.importance.__getitem__)] if suns else []
    tiers.weights[main, BASE] = 1
    ranking = sorted(
        (index for index in ranking if index not in main),
        key=lambda index: (_MODE_ORDER.index(lights[index].render_mode), -tiers.importance[index]),
    )

    slots = len(lights) + 1 if scene.pixel_light_count is None else scene.pixel_light_count
    for place, index in enumerate(ranking, 1):
        mode = lights[index].render_mode
        if mode == "important" or (mode == "auto" and place <= slots):
            is_shared = mode == "auto" and place == slots
            tiers.weights[index, ADD] = fade(main + ranking, index) if is_shared else 1
            tiers.add_passes.append(index)
    if getattr(item.material, "only_pixel_lights", False):
        return tiers

    demoted = [index for index in ranking if tiers.weights[index, ADD] < 1]
    local = [index for index in demoted if lights[index].kind != "directional"]
    for place, index in enumerate(local[:VERTEX_SLOTS], 1):
        kept = fade(local, index) if place == VERTEX_SLOTS else 1
        tiers.weights[index, VERTEX] = kept * (1 - tiers.weights[index, ADD])
    tiers.weights[demoted, SH] = 1 - tiers.weights[demoted, ADD] - tiers.weights[demoted, VERTEX]
    return tiers


def _reaches(light, item, bounds):
    if isinstance(item.material, lp.UnlitMaterial) or light.intensity == 0:
        return False
    if not light.culling_mask >> item.layer & 1:
        return False
    if light.kind == "directional":
        return True
    if np.linalg.norm(np.clip(light.position, *bounds) - light.position) > light.range:
        return False
    return light.kind == "point" or touches_pyramid(light, bounds)


def touches_pyramid(spot, bounds, roll=0.0):
    """Test a box against the six planes of a spot's pyramid, turned by each `roll` on its axis."""
    roll = np.asarray(roll)[..., None]
    x, y, z = spot.frame() @ (corners_of(bounds) - spot.position).T
    x, y = x * np.cos(roll) - y * np.sin(roll), x * np.sin(roll) + y * np.cos(roll)
    reach = z * np.tan(spot.half_angle)
    outside = [x > reach, -x > reach, y > reach, -y > reach, z < 0, z > spot.range]
    return ~np.all(np.broadcast_arrays(*outside), axis=-1).any(axis=0)


def _importance(light, center):
    brightness = light.intensity * light.authored_color @ (0.30, 0.59, 0.11)
    if light.kind == "directional":
        return brightness * (16 if light.shadows else 1)
    return brightness / (1 + 25 * np.sum((light.position - center) ** 2) / light.range**2)


def _may_be_main(light):
    is_sun = light.kind == "directional"
    return is_sun and light.render_mode != "not_important" and not light.has_cookie


def _fade(lights, importance, order, index):
    """Return the share that the last light of a tier keeps, from its neighbours in `order`."""
    place = order.index(index)
    if place in (0, len(order) - 1):
        return 1.0
    above, below = order[place - 1], order[place + 1]
    span = importance[above] - importance[below] + 0.001
    if span <= 0 or lights[below].render_mode != lights[index].render_mode:
        return 1.0
    return saturate((importance[index] - importance[below]) / span)
