"""A scene's contents as float64 values in world space."""

import itertools
from dataclasses import dataclass

import numpy as np

# Unity's default spot cookie, at radii 0, 1/32, ... 1 of the cone's cross-section.
SPOT_PROFILE = (
    *[1.0] * 20,
    *(0.99781, 0.98738, 0.96067, 0.90720, 0.82229, 0.70185, 0.55670),
    *(0.40511, 0.26407, 0.15256, 0.07626, 0.02858, 0.0),
)


def dot(a, b):
    """Return dot products along the last axis, which is kept."""
    return np.einsum("...i,...i", a, b)[..., None]


def unit(vectors):
    return vectors / np.sqrt(np.maximum(dot(vectors, vectors), 1e-300))


def saturate(x):
    return np.clip(x, 0, 1)


def decode_srgb(x):
    return np.where(x <= 0.04045, x / 12.92, ((x + 0.055) / 1.055) ** 2.4)


def to_uint8(scene, image):
    """Clamp, encode and round a float image."""
    x = saturate(image.astype(float))
    if not is_gamma(scene):
        x = np.where(x <= 0.0031308, 12.92 * x, 1.055 * x ** (1 / 2.4) - 0.055)
    return (255 * x + 0.5).astype(np.uint8)


def is_gamma(scene):
    return scene.color_space == "gamma"


def is_blended(item):
    return item.material.blend_mode in ("fade", "premultiplied")


def color_of(scene, color):
    """Return a colour field as the shader gets it."""
    if color.srgb is None:
        return np.array(color)
    return fractions(np.uint8(color.srgb), decode=not is_gamma(scene))


def fractions(levels, decode):
    """Return colours as floats. Integer ones are scaled and, but for alpha, optionally decoded."""
    if levels.dtype.kind == "f":
        return levels.astype(float)
    values = levels / np.iinfo(levels.dtype).max
    if decode:
        values[..., :3] = decode_srgb(values[..., :3])
    return values


@dataclass(frozen=True)
class Light:
    kind: str
    position: np.ndarray
    direction: np.ndarray
    color: np.ndarray  # times the intensity
    authored_color: np.ndarray
    intensity: float
    range: float
    half_angle: float  # radians
    inner_half_angle: float | None
    falloff: str
    render_mode: str
    culling_mask: int
    has_cookie: bool
    shadows: str | None  # "hard" or "soft"
    shadow_strength: float
    shadow_resolution: int

    def frame(self):
        """Return the rows right, up and forward."""
        helper = (1, 0, 0) if abs(self.direction[1]) > 0.99 else (0, 1, 0)
        right = unit(np.cross(self.direction, helper))
        return np.array([right, np.cross(right, self.direction), self.direction])


def lights_of(scene):
    return [_light(scene, row) for row in scene.lights]


def _light(scene, row):
    authored = linear = row["color"].astype(float)
    if np.allclose(linear, fractions(row["srgb_color"], decode=True), 1e-6, 0):
        authored = fractions(row["srgb_color"], decode=False)
    inner_angle = float(row["inner_angle"])
    return Light(
        kind=str(row["type"]),
        position=row["position"].astype(float),
        direction=unit(row["direction"].astype(float)),
        color=(authored if is_gamma(scene) else linear) * float(row["intensity"]),
        authored_color=authored,
        intensity=float(row["intensity"]),
        range=float(row["range"]),
        half_angle=np.radians(float(row["angle"]) / 2),
        inner_half_angle=np.radians(inner_angle / 2) if inner_angle >= 0 else None,
        falloff=str(row["falloff"]),
        render_mode=str(row["render_mode"]),
        culling_mask=int(row["culling_mask"]),
        has_cookie=bool(row["cookie"] >= 0),
        shadows=("soft" if row["soft_shadows"] else "hard") if row["shadows"] else None,
        shadow_strength=float(row["shadow_strength"]),
        shadow_resolution=int(row["shadow_resolution"]),
    )


def transformed(matrix, points):
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def corners_of(bounds):
    return np.array(list(itertools.product(*np.transpose(bounds))))


def bounds_of(points):
    return np.array([points.min(axis=0), points.max(axis=0)])


class Geometry:
    """An object's vertex attributes, with faces wound counter-clockwise in the world."""

    def __init__(self, scene, item):
        mesh, linear = item.mesh, item.transform[:3, :3]
        handedness = np.sign(np.linalg.det(linear))
        vertices = mesh.vertices.astype(float)
        self.faces = mesh.faces if handedness > 0 else mesh.faces[:, [0, 2, 1]]
        self.positions = transformed(item.transform, vertices)
        self.normals = unit(mesh.normals @ np.linalg.inv(linear))
        self.uvs, self.uvs2 = mesh.uvs, mesh.uvs2
        self.colors = self.tangents = None
        if mesh.colors is not None:
            self.colors = fractions(mesh.colors, decode=not is_gamma(scene))
        if mesh.tangents is not None:
            along = unit(mesh.tangents[:, :3] @ linear.T)
            self.tangents = np.hstack([along, mesh.tangents[:, 3:] * handedness])
        # As in Unity, the world box holds the mesh's own box, not just its vertices.
        self.bounds = bounds_of(transformed(item.transform, corners_of(mesh.bounds)))
        self.center = self.bounds.mean(axis=0)

    def face_normals(self, faces):
        a, b, c = self.positions[self.faces[faces].T]
        return unit(np.cross(b - a, c - a))


class View:
    """The camera of a scene, with x right, y down and z forward."""

    def __init__(self, scene):
        camera = scene.active_camera
        self.view_from_world = camera.world_to_camera * [[1], [-1], [-1], [1]]
        self.world_from_view = np.linalg.inv(self.view_from_world)
        self.eye = self.world_from_view[:3, 3]
        self.forward = unit(self.world_from_view[:3, 2])
        self.is_multisampled = scene.samples > 1
        self.is_orthographic = camera.size is not None
        self.near, self.far = camera.near, camera.far
        self.size = np.array([scene.width, scene.height])
        if camera.K is not None:
            self.pixel_from_plane = camera.K
        else:
            span = camera.size or 2 * np.tan(np.radians(camera.fov / 2))
            focal, (cx, cy) = scene.height / span, (self.size - 1) / 2
            self.pixel_from_plane = np.array([[focal, 0, cx], [0, focal, cy], [0, 0, 1]])

    def depth(self, points):
        return transformed(self.view_from_world, points)[..., 2]

    def clip_from_world(self, near, far):
        """Return OpenGL's matrix. Clip y grows down the image, so rows are read back top first,
        except with multisampling, whose pattern must lie as it does in a window."""
        ndc_from_pixel = np.hstack([np.diag(2 / self.size), 1 / self.size[:, None] - 1])
        ndc_from_pixel[1] *= -1 if self.is_multisampled else 1
        ndc_from_plane = ndc_from_pixel @ self.pixel_from_plane
        return projection(ndc_from_plane, self.is_orthographic, near, far) @ self.view_from_world

    def sees(self, bounds):
        """Return whether a box is wholly outside none of the view's six planes."""
        corners = corners_of(bounds)
        x, y, _, w = self.clip_from_world(1, 2) @ np.vstack([corners.T, np.ones(8)])
        depth = self.depth(corners)
        outside = [x < -w, x > w, y < -w, y > w, depth < self.near, depth > self.far]
        return not np.all(outside, axis=1).any()


def projection(ndc_from_plane, is_orthographic, near, far):
    """Return clip-from-view, given the (2, 3) map from the image plane to the [-1, 1] square."""
    matrix, w = np.zeros((4, 4)), 3 if is_orthographic else 2
    matrix[:2, [0, 1, w]] = ndc_from_plane
    z_row = (2, -far - near) if is_orthographic else (far + near, -2 * far * near)
    matrix[2, 2:] = np.divide(z_row, far - near)
    matrix[3, w] = 1
    return matrix
