import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from trimesh.visual import TextureVisuals
from trimesh.visual.material import MultiMaterial, PBRMaterial, SimpleMaterial

import lightpass as lp

from .helpers import BLUE, QUADRANTS, RED, SQUARE, SQUARE_FACES, colors_on_square, enlarged

pytestmark = pytest.mark.filterwarnings("error")


def square(**more):
    return trimesh.Trimesh(SQUARE, SQUARE_FACES.reshape(2, 3), process=False, **more)


def test_faces_keep_their_order_and_the_source_is_untouched():
    source = trimesh.creation.torus(1, 0.3)
    before = hash(source)
    mesh = lp.load(source).objects[0].mesh
    assert_allclose(mesh.vertices[mesh.faces], source.triangles, atol=1e-6)
    assert hash(source) == before


def test_a_box_is_sharp_and_a_ball_is_smooth():
    box = lp.load(trimesh.creation.box()).objects[0].mesh
    assert_allclose(np.abs(box.normals).max(axis=1), 1, atol=1e-6)
    ball = lp.load(trimesh.creation.icosphere(3)).objects[0].mesh
    assert_allclose(ball.normals, ball.vertices, atol=0.01)


def test_given_normals_are_kept():
    mesh = lp.load(square(vertex_normals=[(0.6, 0, 0.8)] * 4)).objects[0].mesh
    assert_allclose(mesh.normals, [(0.6, 0, 0.8)] * 4, atol=1e-6)


def test_vertex_and_face_colours():
    assert_array_equal(colors_on_square(lp.load(square(vertex_colors=[RED] * 4)), 1), [[RED]])
    colors = colors_on_square(lp.load(square(face_colors=[RED, BLUE])))
    assert_array_equal([colors[1, 1], colors[0, 0]], [RED, BLUE])


@pytest.mark.parametrize("is_physical", [True, False])
def test_textures(is_physical):
    image = Image.fromarray(enlarged(QUADRANTS))
    look = {"material": PBRMaterial(baseColorTexture=image)} if is_physical else {"image": image}
    scene = lp.load(square(visual=TextureVisuals(SQUARE[:, :2], **look)))
    assert_array_equal(colors_on_square(scene), QUADRANTS)


def test_uvs_alone_bring_no_material():
    scene = lp.load(square(visual=TextureVisuals(SQUARE[:, :2])))
    assert scene.objects[0].material == lp.load(square()).objects[0].material


def test_vertex_colours_beside_a_material_are_linear():
    source = square(visual=TextureVisuals(SQUARE[:, :2], PBRMaterial()))
    source.visual.vertex_attributes["color"] = np.full((4, 4), 51, np.uint8)
    assert_allclose(lp.load(source).objects[0].mesh.colors, 0.2, rtol=1e-6)


def test_a_material_for_each_face():
    library = MultiMaterial([SimpleMaterial(diffuse=color) for color in (BLUE, RED)])
    source = square(visual=TextureVisuals(SQUARE[:, :2], library, face_materials=[1, 0]))
    colors = colors_on_square(lp.load(source))
    assert_array_equal([colors[1, 1], colors[0, 0]], [RED, BLUE])
    assert source.visual.material is library


def test_a_scene_keeps_its_hierarchy_instances_and_camera():
    source = trimesh.Scene()
    source.add_geometry(square(), "parent", "square", transform=lp.transform((1, 0, 0), scale=2))
    source.graph.update("child", "parent", matrix=lp.transform((0, 3, 0)), geometry="square")
    source.set_camera(resolution=(200, 100), fov=(60, 30))
    source.camera_transform = lp.transform((1, 2, 30))
    scene = lp.load(source)
    parent, child = scene.objects
    assert parent.mesh is child.mesh
    assert_allclose(scene.bounds, source.bounds)
    assert_allclose(scene.camera.position, (1, 2, 30))
    assert (scene.camera.fov, scene.width / scene.height) == (30, 2)


def test_voxels_are_named_as_not_drawn():
    with pytest.warns(UserWarning, match="VoxelGrid"):
        lp.load(trimesh.Scene([square(), trimesh.voxel.VoxelGrid(np.ones((2, 2, 2), bool))]))
