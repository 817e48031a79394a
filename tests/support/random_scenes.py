"""Seeded random scenes of the built-in materials."""

import numpy as np

import lightpass as lp


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def random_mesh(rng):
    soup = rng.normal(size=(60, 1, 3)) + rng.normal(size=(60, 3, 3)) * pick(rng, 0.03, 0.5, 3)
    return pick(
        rng,
        lambda: lp.shapes.sphere(segments=pick(rng, 6, 24, 80)),
        lambda: lp.shapes.cube(segments=pick(rng, 1, 12)),
        lambda: lp.shapes.plane(pick(rng, 2, 30), pick(rng, 1, 20)),
        lambda: lp.Mesh(soup.reshape(-1, 3), uvs=rng.random((180, 2))),
    )()


def random_material(rng):
    options = {
        "double_sided": rng.random() < 0.3,
        "alpha_mode": pick(rng, "opaque", "opaque", "opaque", "cutout", "fade", "premultiplied"),
        "color_map": pick(rng, None, rng.random((8, 8, 4))),
        "alpha": 0.8,
    }
    model = pick(rng, *[lp.PhongMaterial, lp.StandardMaterial] * 2, lp.UnlitMaterial)
    return model(rng.random(3), **options)


def random_object(rng):
    """Some are mirrored, and some squashed flat."""
    scale = pick(rng, 1, 1, 0.2, 4, rng.normal(size=3), (1, 0, 1))
    turn = pick(rng, (0, 0, 0), (90, 0, 0), 360 * rng.random(3))
    place = lp.transform(rng.integers(-2, 3, 3), turn, scale)
    return lp.Object(random_mesh(rng), random_material(rng), place, layer=pick(rng, 0, 0, 1))


def random_strokes(rng):
    """Points or lines in place of a random object's mesh."""
    item = random_object(rng)
    places, width = item.mesh.vertices[:150], pick(rng, 0.4, 1, 2, 7.5, 70 * rng.random() ** 4)
    colors, normals = (pick(rng, None, rng.random((len(places), n)) - 0.2) for n in (4, 3))
    mesh = pick(
        rng,
        lambda: lp.Points(places, colors, normals, width),
        lambda: lp.Lines.through(places, colors, width).replace(normals=normals),
        lambda: item.mesh.replace(faces=item.mesh.faces[:90]).wireframe(width=width),
    )()
    return item.replace(mesh=mesh, material=item.material.replace(color_map=None))


def random_light(rng):
    """Whole coordinates put some lights on the bounds or the surfaces of objects."""
    position = pick(rng, rng.integers(-3, 4, 3), 3 * rng.normal(size=3))
    direction = pick(rng, (0, -1, 0), 0.1 * rng.normal(size=3) - position)
    options = {
        "color": rng.random(3),
        "shadows": pick(rng, False, False, "hard", "soft"),
        "shadow_resolution": 64,
        "render_mode": pick(rng, "auto", "auto", "important", "not_important"),
        "culling_mask": pick(rng, 3, 3, 1, 2),
        "cookie": pick(rng, -1, -1, -1, 0),
    }
    if rng.random() < 0.2:
        return lp.directional_light(direction, **options)
    options["range"] = pick(rng, 2, 6, 1000)
    options["falloff"] = pick(rng, "linear", "unity", "inverse_square")
    if rng.random() < 0.5:
        return lp.point_light(position, **options)
    angle = pick(rng, 0.5, 5, 40, 120, 178)
    inner = pick(rng, None, angle / 2)
    return lp.spot_light(position, direction, angle=angle, inner_angle=inner, **options)


def random_camera(rng):
    eye = rng.normal(size=3) * pick(rng, 1, 4, 8)
    if rng.random() < 0.25:
        return lp.Camera.orthographic(eye, size=8)
    return lp.Camera.look_at(eye, fov=pick(rng, 20, 60, 150), far=pick(rng, np.inf, np.inf, 9))


def random_scene(seed):
    rng, more = np.random.default_rng(seed), np.random.default_rng([seed, 1])
    strokes = [random_strokes(more) for _ in range(pick(more, 0, 1, 3))]
    return lp.Scene(
        [random_object(rng) for _ in range(rng.integers(2, 9))] + strokes,
        [random_light(rng) for _ in range(pick(rng, 2, 7, 20))],
        random_camera(rng),
        ambient=0.05,
        background=0.1,
        width=int(rng.integers(20, 150)),
        height=int(rng.integers(20, 100)),
        pixel_light_count=pick(rng, 1, 4, None),
        samples=pick(rng, 1, 1, 2, 4, 8),
        fog=pick(rng, None, lp.Fog(density=0.05)),
        cookies=[rng.random((4, 4, 4))],
    )


def changed_a_little(scene, rng):
    """Keeps most of what a batch may reuse."""
    objects, lights = list(scene.objects), list(scene.lights)
    k, material = rng.integers(len(objects)), random_material(rng)
    if objects[k].mesh.uvs is None:
        material = material.replace(color_map=None)
    objects[k] = pick(
        rng,
        objects[k].replace(material=material),
        objects[k].replace(material=pick(rng, lp.UnlitMaterial(), lp.PhongMaterial())),
        objects[k].replace(cast_shadows=not objects[k].cast_shadows),
        objects[k].replace(receive_shadows=not objects[k].receive_shadows),
        objects[k].replace(layer=1 - objects[k].layer),
    )
    lights[rng.integers(len(lights))] = random_light(rng)
    change = pick(
        rng,
        {"objects": objects},
        {"lights": lights},
        {"camera": random_camera(rng)},
        {"samples": pick(rng, 1, 4)},
        {"color_space": pick(rng, "linear", "gamma")},
    )
    return scene.replace(**change)


def shadowed_room():
    """Each light has six maps and a group holds 128, so the image takes several passes."""
    places = np.random.default_rng(0).uniform(-2, 2, (50, 3))
    lights = lp.point_light(places, 0.05, shadows=np.arange(50) % 9 > 0, shadow_resolution=32)
    room = lp.Object(lp.shapes.cube(5), lp.PhongMaterial(double_sided=True))
    camera = lp.Camera.look_at((2, 2, 2))
    return lp.Scene(
        [room, lp.shapes.cube()], lights, camera, width=24, height=16, pixel_light_count=45
    )
