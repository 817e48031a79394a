"""The conversions of docs/translating.md, against the programs that they convert from."""

import importlib.util
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lightpass as lp
from benchmarks.worker import in_fresh_process
from support import unity_project

from .test_docs import ROOT, script_of

WIDTH, HEIGHT = 96, 64
LENS = (80, 90, 45, 35)
CAMERA_POSE = lp.transform((0.5, 3, 2), (-55, 15, 5))
SPOT_POSE, SPOT = lp.transform((0.3, 2, 0), (-80, 30, 0)), (8, 0.2, 0.6)
FLOOR = lp.shapes.plane(3)


@pytest.fixture(scope="module")
def page():
    names = {}
    exec(script_of(ROOT / "docs" / "translating.md"), names)
    return SimpleNamespace(**names)


def test_inspector_values_land_where_the_loader_puts_them(page, tmp_path):
    place = {"at": (1, 2, -3), "turn": (20, -35, 50)}
    file = unity_project.File()
    file.shape("Cube", scale=(1, 2, 3), **place)
    file.light(**place)
    file.camera(**place, **{"field of view": 40})
    file.lighting()
    project = unity_project.Project(tmp_path)
    project.write("Main.unity", file)
    scene = lp.load(project.path("Main.unity"))

    position, rotation = place.values()
    camera = page.unity_camera(position, rotation, 40)
    transform = page.unity_transform(position, rotation, (1, 2, 3))
    assert_allclose(transform, scene.objects[0].transform, atol=1e-6)
    assert_allclose(page.unity_forward(rotation), scene.lights["direction"][0], atol=1e-6)
    assert_allclose(camera.world_to_camera, scene.camera.world_to_camera, atol=1e-6)
    assert camera.fov == scene.camera.fov


def test_points_land_on_the_pixels_that_pytorch3d_gives(page):
    """The numbers are PyTorch3D 0.7.9's `transform_points_screen`, and its view-space z."""
    rotation = [
        [-0.948683, -0.156433, -0.274825],
        [0, 0.869073, -0.494685],
        [0.316228, -0.469299, -0.824475],
    ]
    points = [(0, 0, 0), (1, 0.5, -0.3), (-0.6, 0.2, 0.9)]
    theirs = [(10.4, 9.5813, 3.7376), (14.9807, 7.611, 3.4628), (6.161, 10.6027, 3.0615)]
    camera = page.pytorch3d_camera(rotation, (0, -0.17381, 3.7376), (1.9, 2.1), (0.2, -0.1), 24, 16)
    assert_allclose(camera.project(points, 24, 16), np.subtract(theirs, (0.5, 0.5, 0)), atol=1e-3)


def draw_with_pyrender():
    import pyrender

    intensity, inner, outer = SPOT
    paint = pyrender.MetallicRoughnessMaterial(metallicFactor=0.0, roughnessFactor=1.0)
    floor = pyrender.Primitive(FLOOR.vertices, FLOOR.normals, indices=FLOOR.faces, material=paint)
    spot = pyrender.SpotLight(intensity=intensity, innerConeAngle=inner, outerConeAngle=outer)
    scene = pyrender.Scene(bg_color=(0, 0, 0))
    scene.add(pyrender.Mesh([floor]))
    scene.add(spot, pose=SPOT_POSE)
    scene.add(pyrender.IntrinsicsCamera(*LENS), pose=CAMERA_POSE)
    return pyrender.OffscreenRenderer(WIDTH, HEIGHT).render(scene)


@pytest.mark.resources
@pytest.mark.usefixtures("llvmpipe")
def test_a_spot_on_a_floor_looks_as_it_does_in_pyrender(page):
    if not importlib.util.find_spec("pyrender"):
        pytest.skip("needs the pyrender extra")
    headless = {"PYOPENGL_PLATFORM": "egl", "EGL_PLATFORM": "surfaceless"}
    color, depth = in_fresh_process(headless, draw_with_pyrender)

    scene = lp.Scene(
        lp.Object(FLOOR, lp.StandardMaterial(smoothness=0)),
        page.pyrender_spot(SPOT_POSE, *SPOT),
        page.pyrender_camera(CAMERA_POSE, *LENS),
    )
    frame = scene.capture("color", "depth", dtype=np.float32, width=WIDTH, height=HEIGHT, samples=4)
    assert frame["color"].max() > 0.5
    assert_allclose(frame["color"], (color / 255) ** 2.2, atol=0.04)
    assert np.mean(np.isinf(frame["depth"]) == (depth == 0)) > 0.98
