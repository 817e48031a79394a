"""The benchmark scenes: seeded functions that return a Scene, with every light per-pixel."""

import numpy as np

import lightpass as lp
from reference import environments

FULL_HD = {"width": 1920, "height": 1080}
_CLAY = lp.PhongMaterial((0.8, 0.45, 0.3), specular_color=0.5)
_CONCRETE = lp.PhongMaterial(0.6, specular_color=0.2)


def teaching(mesh=None):
    """A ball of 4k triangles, or `mesh`, on a floor, under three point lights."""
    ball = lp.Object(mesh or lp.shapes.sphere(), _CLAY, lp.transform((0, 1, 0)))
    camera = lp.Camera.look_at((0, 2.6, 4.6), (0, 0.8, 0))
    return _scene([ball, _floor(12)], [_sun(), _three_points()], camera, **FULL_HD)


def thumbnail(mesh=None):
    return teaching(mesh).replace(width=128, height=128)


def field(mesh=None):
    """64 balls, 147k triangles in all, under eight point lights that reach every one."""
    around = np.linspace(0, 2 * np.pi, 8, endpoint=False)
    positions = np.column_stack([7 * np.cos(around), np.full(8, 4), 7 * np.sin(around)])
    lights = lp.point_light(positions, _colors(8), 0.25, range=25)
    camera = lp.Camera.look_at((0, 11, 17), (0, 0, 1.5))
    mesh = mesh or lp.shapes.sphere(segments=48, rings=25)
    balls = [
        lp.Object(mesh, _CLAY.replace(color=color), lp.transform((x, 0.8, z), scale=0.8))
        for (x, z), color in zip(_grid(8, 2.4), _colors(64), strict=True)
    ]
    return _scene([*balls, _floor(30)], [_sun(), lights], camera, **FULL_HD)


def lamps(mesh=None):
    """The field, under 64 lights of short range."""
    x, z = (_grid(8, 2.4) + 0.9).T
    lights = lp.point_light(np.column_stack([x, np.full(64, 1.7), z]), _colors(64), 0.7, range=3)
    return field(mesh).replace(lights=[_sun(0.2), lights])


def dense(mesh=None):
    """One mesh of 1M triangles that fills the image, under three point lights."""
    item = lp.Object(mesh or blob(1_000_000), _CLAY)
    camera = lp.Camera.look_at((0.6, 0.9, 2.8))
    return _scene([item], [_sun(), _three_points()], camera, width=1024, height=1024)


def textured():
    """The teaching scene with the Standard BRDF, a colour map and a normal map."""
    heights = _smooth_noise(1024)
    down, right = np.gradient(heights * 8)
    normals = np.dstack([-right, down, np.ones_like(heights)])
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    material = lp.StandardMaterial(
        color_map=np.uint8(255 * (0.3 + heights[..., None] * (0.65, 0.45, 0.25))),
        normal_map=np.uint8(127.5 * normals + 128),
        metallic=0.2,
    )
    scene = teaching()
    objects = [it.replace(mesh=_with_tangents(it.mesh), material=material) for it in scene.objects]
    return scene.replace(objects=objects)


def image_lit():
    """Five balls, from rough clay to a mirror, on a floor, under a sun and a 1k environment."""
    ball = lp.shapes.sphere(0.6)
    balls = [
        lp.Object(
            ball,
            lp.StandardMaterial(color, metallic=k / 4, smoothness=0.2 + k / 5),
            lp.transform((1.3 * (k - 2), 0.6, 0.5 * (k % 2))),
        )
        for k, color in enumerate(_colors(5))
    ]
    floor = lp.Object(lp.shapes.plane(12), lp.StandardMaterial(0.5, smoothness=0.6))
    sky = lp.Environment(environments.cloudy_sky(1024))
    camera = lp.Camera.look_at((0, 1.8, 5), (0, 0.7, 0))
    scene = _scene([*balls, floor], [_sun()], camera, **FULL_HD)
    return scene.replace(ambient=sky, background=sky)


def shadows(kind="hard"):
    """The field under a sun and four spots, all with shadows."""
    scene = field()
    corners = np.array([(x, 9, z) for x in (-8, 8) for z in (-8, 8)])
    cones = {"angle": 70, "inner_angle": 50, "range": 30}
    spots = lp.spot_light(corners, corners * (-0.6, -1, -0.6), _colors(4), shadows=kind, **cones)
    *balls, floor = scene.objects
    objects = [*balls, floor.replace(cast_shadows=False)]
    return scene.replace(objects=objects, lights=[_sun(shadows=kind), spots])


def multisampled():
    return field().replace(samples=4)


def transparency():
    """The teaching scene behind eight lit panes, each over about a third of the image."""
    scene, pane = teaching(), lp.shapes.quad((3.2, 2))
    panes = [
        lp.Object(
            pane,
            lp.PhongMaterial(color, specular_color=0.3, alpha=0.25),
            lp.transform((0.9 * np.sin(2.4 * layer), 1.3, 1.1 + 0.1 * layer), (-5, 0, 0)),
        )
        for layer, color in enumerate(_colors(8))
    ]
    return scene.replace(objects=[*scene.objects, *panes])


def point_cloud(count=1_000_000):
    """Points 2 pixels across on a bumpy ball, in no order, each with its own colour."""
    ways = np.random.default_rng(0).normal(size=(count, 3))
    places = _bumpy(ways / np.linalg.norm(ways, axis=1, keepdims=True))
    return _unlit(lp.Points(places, 0.5 + 0.4 * places))


def streamlines(count=1_000_000):
    """Paths of 100 segments, each about 3 pixels long, that wind around a bumpy ball."""
    rng = np.random.default_rng(0)
    starts, headings = rng.normal(size=(2, count // 100, 1, 3))
    angles = np.linspace(0, 0.7, 101)[:, None]
    ways = starts * np.cos(angles) + np.cross(starts, headings) / 1.5 * np.sin(angles)
    places = _bumpy(ways / np.linalg.norm(ways, axis=2, keepdims=True)).reshape(-1, 3)
    firsts = np.arange(len(places)).reshape(-1, 101)[:, :-1].reshape(-1, 1)
    return _unlit(lp.Lines(places, firsts + np.arange(2), 0.5 + 0.4 * places))


def every_feature():
    """The GPU's largest kernels: both models, maps, a cut-out, shadows and every tier."""
    scene = image_lit()
    leaves = lp.PhongMaterial(
        color_map=_smooth_noise(64)[..., None].repeat(4, 2), alpha_mode="cutout"
    )
    objects = [*scene.objects, lp.Object(lp.shapes.quad(), leaves, lp.transform((0, 1, 2)))]
    lights = [_sun(shadows="soft"), _three_points()]
    return scene.replace(objects=objects, lights=lights, pixel_light_count=1, samples=4)


def turntable(mesh=None):
    """A mesh of 100k triangles at 256x256: what the sweeps relight and look at."""
    return dense(mesh or blob(100_000)).replace(width=256, height=256)


def crowd(object_count=10_000, light_count=1_000):
    """Many small boxes among many lights, at the default pixel light count."""
    rng = np.random.default_rng(0)
    box, side = lp.shapes.cube(0.6), round(object_count**0.5)
    objects = [lp.Object(box, _CLAY, lp.transform((x, 0.3, z))) for x, z in _grid(side, 1)]
    positions = rng.uniform((-side / 2, 1, -side / 2), (side / 2, 3, side / 2), (light_count, 3))
    lights = lp.point_light(positions, _colors(light_count), 0.5, range=8)
    camera = lp.Camera.look_at((0, 0.7 * side, 0.9 * side), (0, 0, 0.08 * side))
    return lp.Scene(objects, [_sun(0.2), lights], camera, ambient=0.03, **FULL_HD)


def varied(scene, seed):
    """Return a scene of the same kind: another camera, lights, shininess, size and colour space."""
    rng = np.random.default_rng(seed)
    scale = rng.uniform(0.9, 1.1, 2) * (scene.width, scene.height)
    width, height = scale.astype(int) | 1
    shininess = np.exp(rng.uniform(np.log(4), np.log(200)))
    return scene.replace(
        objects=[
            it.replace(material=it.material.replace(shininess=shininess)) for it in scene.objects
        ],
        lights=moved_lights(scene, rng),
        camera=orbited(scene, rng.uniform(0, 360), rng.uniform(0.8, 1.15), rng.uniform(0.7, 1.3)),
        width=width,
        height=height,
        color_space=("linear", "gamma")[seed % 2],
    )


def phong(surface, light, specular_color=(1, 1, 1), shininess=32):
    diffuse = np.maximum(lp.dot(surface.normal, light.direction), 0)
    mirrored = lp.reflect(-light.direction, surface.normal)
    highlight = np.maximum(lp.dot(mirrored, surface.view_direction), 0) ** shininess
    return light.color * light.attenuation * (surface.color * diffuse + specular_color * highlight)


def with_custom_phong(scene):
    """Return the scene with each PhongMaterial written as a function."""
    built_in = ("diffuse", "specular", "ambient_per_pass", "only_pixel_lights")

    def rewritten(material):
        fields = (name for name in material._fields if name not in built_in)
        return lp.CustomMaterial(phong, **{name: getattr(material, name) for name in fields})

    return scene.replace(
        objects=[it.replace(material=rewritten(it.material)) for it in scene.objects]
    )


def moved_lights(scene, rng):
    """Return the lights turned about the vertical, each also nudged by a share of its range."""
    lights, turn = scene.lights.copy(), lp.transform(rotation=(0, rng.uniform(0, 360), 0))[:3, :3]
    nudge = rng.uniform(-0.1, 0.1, (len(lights), 3)) * lights["range"][:, None] * (1, 0.3, 1)
    lights["position"] = lights["position"] @ turn.T + nudge
    lights["direction"] = lights["direction"] @ turn.T
    return lights


def orbited(scene, degrees, distance=1.0, height=1.0):
    """Return a camera turned about the vertical through the scene's centre, and facing that."""
    center = scene.bounds.mean(axis=0)
    turn = lp.transform(rotation=(0, degrees, 0), scale=(distance, distance * height, distance))
    return lp.Camera.look_at(center + turn[:3, :3] @ (scene.camera.position - center), center)


def blob(triangle_count, phase=0.0):
    """Return a bumpy ball of about that many triangles. `phase` moves the bumps."""
    segments = round(triangle_count**0.5)
    ball = lp.shapes.sphere(segments=segments, rings=segments // 2 + 1)
    return lp.Mesh(_bumpy(ball.vertices, phase), ball.faces)


def model(path, triangle_count=0):
    """Return a file's mesh, as large as the unit ball and subdivided to about `triangle_count`."""
    import trimesh

    mesh = trimesh.load_mesh(path)
    mesh = trimesh.Trimesh(mesh.vertices, mesh.faces)  # merges the vertices that UV seams split
    while 2 * len(mesh.faces) < triangle_count:
        mesh = mesh.subdivide()
    return lp.Mesh((mesh.vertices - mesh.bounds.mean(axis=0)) * 2 / mesh.extents.max(), mesh.faces)


def shuffled(mesh):
    return mesh.replace(faces=np.random.default_rng(0).permutation(mesh.faces))


def _scene(objects, lights, camera, **size):
    settings = {"ambient": 0.04, "background": (0.02, 0.03, 0.05), "pixel_light_count": None}
    return lp.Scene(objects, lights, camera, **settings, **size)


def _unlit(mesh):
    camera = lp.Camera.look_at((0.6, 0.9, 2.8), near=1, far=5)
    return _scene([mesh], None, camera, width=1024, height=1024, color_space="gamma")


def _bumpy(places, phase=0.0):
    return places * (1 + 0.08 * np.sin(9 * places + phase).prod(axis=-1, keepdims=True))


def _sun(intensity=0.4, **options):
    return lp.directional_light((-0.4, -0.8, -0.45), (1, 0.95, 0.9), intensity, **options)


def _three_points():
    return lp.point_light([(-3, 2.5, 2), (3, 2, 2.5), (0.5, 3, -3)], _colors(3), 0.6, range=10)


def _floor(size):
    return lp.Object(lp.shapes.plane(size), _CONCRETE)


def _colors(count):
    return np.random.default_rng(count).uniform(0.2, 1, (count, 3))


def _grid(side, spacing):
    return (np.indices((side, side)).reshape(2, -1).T - (side - 1) / 2) * spacing


def _smooth_noise(size):
    """Return a tiling pattern between 0 and 1."""
    spectrum = np.fft.rfft2(np.random.default_rng(0).normal(size=(size, size)))
    frequency = np.hypot(np.fft.fftfreq(size)[:, None], np.fft.rfftfreq(size))
    noise = np.fft.irfft2(spectrum * np.exp(-((50 * frequency) ** 2)))
    return (noise - noise.min()) / np.ptp(noise)


def _with_tangents(mesh):
    """Add the tangents of `shapes.sphere` or `shapes.plane`, so that no renderer derives them."""
    longitude = 2 * np.pi * (mesh.uvs[:, 0] - 0.5) * (np.ptp(mesh.vertices[:, 1]) > 0)
    zero = np.zeros_like(longitude)
    tangents = np.column_stack([np.cos(longitude), zero, -np.sin(longitude), zero + 1])
    return mesh.replace(tangents=tangents)
