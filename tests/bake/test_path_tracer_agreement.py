"""A baked scene looks as Mitsuba 3 path-traces it."""

import numpy as np
import pytest

import lightpass as lp
from support.indirect import floats, matte

pytest.importorskip("embreex")
pytest.importorskip("xatlas")
mi = pytest.importorskip("mitsuba")
mi.set_variant("scalar_rgb")

SIZE, FOV = 64, 40


def mitsuba_mesh(item):
    properties = mi.Properties()
    reflectance = {"type": "rgb", "value": list(item.material.color)}
    properties["bsdf"] = mi.load_dict({"type": "diffuse", "reflectance": reflectance})
    if any(item.material.emission):
        radiance = {"type": "rgb", "value": list(item.material.emission)}
        properties["emitter"] = mi.load_dict({"type": "area", "radiance": radiance})
    properties["face_normals"] = True
    mesh = mi.Mesh(properties)
    vertices = item.mesh.vertices @ item.transform[:3, :3].T + item.transform[:3, 3]
    mesh.from_fields(item.mesh.faces.astype(np.uint32), vertices.astype(np.float32))
    return mesh


def mean_relative_error(scene, eye, target, **emitters):
    """Both images are averaged over whole pixels, and those that show no surface are left out."""
    objects = [
        it.replace(material=matte(it.material.color, emission=it.material.emission))
        for it in scene.objects
    ]
    camera = lp.Camera.look_at(eye, target, fov=FOV)
    scene = scene.replace(objects=objects, lights=None, camera=camera, background=0)
    fine = floats(lp.bake(scene, progress=False), width=8 * SIZE, height=8 * SIZE, alpha=True)
    image = fine.reshape(SIZE, 8, SIZE, 8, 4).mean(axis=(1, 3))

    sensor = {
        "type": "perspective",
        "fov": FOV,
        "to_world": mi.ScalarTransform4f().look_at(eye, target, (0, 1, 0)),
        "film": {"type": "hdrfilm", "width": SIZE, "height": SIZE, "rfilter": {"type": "box"}},
        "sampler": {"type": "multijitter", "sample_count": 1024},
    }
    shapes = {f"shape{index}": mitsuba_mesh(item) for index, item in enumerate(objects)}
    parts = {"type": "scene", "integrator": {"type": "path"}, "sensor": sensor}
    truth = np.array(mi.render(mi.load_dict(parts | shapes | emitters)))
    covered = image[..., 3] == 1
    assert covered.mean() > 0.7
    return np.mean(np.abs(image[..., :3] - truth)[covered] / truth[covered])


def test_the_cornell_box(assets):
    scene = lp.load(assets / "cornell/CornellBox-Original.obj").replace(ambient=0)
    error = mean_relative_error(scene, (0, 1, 3.7), (0, 1, 0))
    assert error < 0.05


def test_boxes_under_a_sunset(assets):
    path = assets / "env/venice_sunset_1k.hdr"
    objects = [
        lp.Object(lp.shapes.plane(6), matte(0.6)),
        lp.Object(
            lp.shapes.cube(), matte((0.8, 0.3, 0.2)), lp.transform((-0.6, 0.5, 0), (0, 30, 0))
        ),
        lp.Object(lp.shapes.cube(0.6), matte(0.8), lp.transform((0.7, 0.6, 0.3), (20, 50, 0))),
    ]
    sky = {"type": "envmap", "filename": str(path)}
    error = mean_relative_error(lp.Scene(objects, ambient=path), (0, 4, 3), (0, 0, 0), sky=sky)
    assert error < 0.05
