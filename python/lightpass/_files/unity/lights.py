"""Light components as lights."""

from typing import Any

import numpy as np

from ..._images.texture import Texture
from ..._scene.lights import LIGHT_DTYPE, Lights, directional_light, point_light, spot_light
from .colors import WHITE, stored_color
from .cookies import flat_cookie, point_cookie
from .documents import Fields, integer, layer_mask, number
from .hierarchy import Node, Placed
from .project import Project, identity
from .textures import Textures

_SPOT, _DIRECTIONAL, _POINT = range(3)
_RENDER_MODES = {1: "important", 2: "not_important"}
_BAKE_MODES = {1: "mixed", 2: "baked"}
_SHADOWS = (False, "hard", "soft")


def is_drawn(light: Placed) -> bool:
    return integer(light.fields, "m_Type") <= _POINT


class LightReader:
    """`cookies` collects the textures that the lights' indices refer to."""

    def __init__(self, project: Project, textures: Textures) -> None:
        self._project, self._textures = project, textures
        self._cookie_indices: dict[object, int] = {}
        self.cookies: list[Texture] = []

    def read(self, components: list[Placed]) -> Lights:
        rows = b"".join([self._light(*light).tobytes() for light in components])
        return np.frombuffer(rows, LIGHT_DTYPE)

    def _light(self, node: Node, fields: Fields) -> Lights:
        kind, shadows = integer(fields, "m_Type"), fields.get("m_Shadows") or {}
        best_shadows = integer(self._project.quality, "shadows", 2)
        is_linear = bool(integer(self._project.graphics, "m_LightsUseLinearIntensity"))
        options: dict[str, Any] = {
            "color": stored_color(fields, "m_Color", WHITE, self._project.is_gamma and is_linear),
            "intensity": max(number(fields, "m_Intensity", 1), 0),
            "srgb_intensity": not is_linear,
            "render_mode": _RENDER_MODES.get(integer(fields, "m_RenderMode"), "auto"),
            "bake": _BAKE_MODES.get(integer(fields, "m_Lightmapping"), "realtime"),
            "culling_mask": layer_mask(fields),
            "shadows": _SHADOWS[min(integer(shadows, "m_Type"), best_shadows, 2)],
            "shadow_strength": min(max(number(shadows, "m_Strength", 1), 0), 1),
            "cookie": self._cookie(node, fields),
        }
        if integer(fields, "m_UseColorTemperature") and integer(
            self._project.graphics, "m_LightsUseColorTemperature"
        ):
            self._project.omitted.add("the colour temperature of lights")
        forward = -node.rotation[:3, 2]
        if kind == _DIRECTIONAL:
            return directional_light(
                forward, cookie_size=number(fields, "m_CookieSize", 10), **options
            )
        options |= {"range": max(number(fields, "m_Range", 10), 1e-6), "falloff": "unity"}
        if kind == _POINT:
            return point_light(node.position, **options)
        return spot_light(
            node.position, forward, angle=number(fields, "m_SpotAngle", 30), **options
        )

    def _cookie(self, node: Node, fields: Fields) -> int:
        reference, kind = fields.get("m_Cookie"), integer(fields, "m_Type")
        period = number(fields, "m_CookieSize", 10) if kind == _DIRECTIONAL else None
        key = (
            identity(reference),
            kind,
            node.rotation.tobytes(),
            period and (period, *node.position),
        )
        if key not in self._cookie_indices:
            texture = None
            if kind == _POINT:
                faces = self._textures.cube_alpha(reference)
                texture = None if faces is None else point_cookie(faces, node.rotation)
            elif image := self._textures.image(reference):
                texture = flat_cookie(image, node, period)
            self._cookie_indices[key] = len(self.cookies) if texture else -1
            self.cookies += [texture] if texture else []
        return self._cookie_indices[key]
