"""The side of a face that is seen is the side that is lit."""

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

import lightpass as lp

from .helpers import BLUE, RED, SQUARE, SQUARE_FACES, area_vectors, colors_on_square
from .obj_text import CORNERS
from .ply_writer import INDICES, XYZ, ply

pytestmark = pytest.mark.filterwarnings("error")

BALL = lp.shapes.sphere(1, segments=16)


@pytest.fixture
def obj(write):
    write("a.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\nnewmtl veil\nd 0.5\n")
    return lambda text: lp.load(write("a.obj", f"mtllib a.mtl\n{text}\n"))


def from_both_sides(scene, buffer):
    """Return what is seen of the scene from +z and from -z, a row for each covered pixel."""
    cameras = (lp.Camera.look_at((0.7, 0.9, z), (0.5, 0.5, 0)) for z in (5, -5))
    frames = (scene.capture(buffer, "alpha", camera=c, width=48, height=48) for c in cameras)
    return [frame[buffer][frame["alpha"] > 0] for frame in frames]


@pytest.mark.parametrize("normals", ["", "//1"], ids=["no normals", "one normal for both"])
@pytest.mark.parametrize(
    ("front", "back"),
    [("1 2 3", "2 1 3"), ("1 2 3 4", "4 3 2 1"), ("1 2 5 3 4", "3 5 2 1 4")],
    ids=["triangles", "quads", "concave"],
)
@pytest.mark.parametrize("order", [1, -1])
def test_each_of_two_twins_shows_its_front(obj, normals, front, back, order):
    front, back = (" ".join(k + normals for k in face.split()) for face in (front, back))
    parts = [f"usemtl red\nf {front}\n", f"usemtl blue\nf {back}\n"][::order]
    scene = obj(f"{CORNERS}v 0.5 0.5 0\nvn 0 0 1\n{''.join(parts)}")
    for buffer, expected in (
        ("albedo", [(1, 0, 0), (0, 0, 1)]),
        ("normal", [(0, 0, 1), (0, 0, -1)]),
    ):
        for seen, value in zip(from_both_sides(scene, buffer), expected, strict=True):
            assert len(seen) > 30
            assert_allclose(seen - value, 0, atol=1e-6)


def test_a_face_without_a_twin_still_shows_both_sides(obj):
    scene = obj(f"{CORNERS}usemtl blue\nf 3 2 1\nusemtl red\nf 1 2 3\nf 1 3 4")
    assert len(scene.objects) == 2
    front, back = from_both_sides(scene, "albedo")
    assert front[:, 0].all()
    assert len(back) == pytest.approx(len(front), rel=0.05)
    assert back[:, 0].mean() == pytest.approx(0.5, abs=0.1)
    assert_allclose(from_both_sides(scene, "normal")[1][:, 2], -1)


def test_twins_of_glass_are_one_pane(obj):
    scene = obj(f"{CORNERS}usemtl veil\nf 1 2 3\nf 3 2 1\nf 1 3 4")
    assert_allclose(np.concatenate(from_both_sides(scene, "alpha")), 0.5)


def test_twins_with_their_own_colours_in_one_mesh():
    faces = np.vstack([SQUARE_FACES[::-1].reshape(2, 3), SQUARE_FACES.reshape(2, 3)])
    mesh = trimesh.Trimesh(SQUARE, faces, face_colors=[BLUE] * 2 + [RED] * 2, process=False)
    assert (colors_on_square(lp.load(mesh)) == RED).all()


def test_twins_among_the_primitives_of_each_instance(gltf, load):
    for color, faces in (([0, 0, 1, 1], SQUARE_FACES[::-1].copy()), ([1, 0, 0, 1], SQUARE_FACES)):
        material = {"pbrMetallicRoughness": {"baseColorFactor": color}, "doubleSided": True}
        mesh = gltf.square(material, indices=gltf.accessor(faces))
        for z in (0, -1):
            gltf.add("nodes", mesh=mesh, translation=[0, 0, z])
    scene = load()
    assert (colors_on_square(scene) == RED).all()
    assert not any(item.material.double_sided for item in scene.objects)


def test_solids_that_touch_are_left_as_they_are():
    boxes = [trimesh.creation.box(), trimesh.creation.box().apply_scale((-1, 1, 1))]
    boxes[1].apply_translation((1, 0, 0))
    scene = lp.load(trimesh.Scene(boxes))
    assert [(len(it.mesh.faces), it.material.double_sided) for it in scene.objects] == [
        (12, True)
    ] * 2


@pytest.mark.parametrize("step", [1, 3], ids=["all", "some"])
def test_faces_are_wound_to_agree_with_their_normals(write, step):
    faces = BALL.faces.copy()
    faces[::step] = faces[::step, ::-1]
    vertex = [*XYZ, "float nx", "float ny", "float nz"], np.hstack([BALL.vertices, BALL.normals])
    data = ply("ascii", vertex=vertex, face=(INDICES, faces[:, None]))
    assert_allclose(
        area_vectors(lp.load(write("a.ply", data))), area_vectors(lp.Scene(BALL)), atol=1e-6
    )


@pytest.mark.parametrize("double_sided", [False, True])
def test_a_gltf_whose_normals_point_inward_is_lit(gltf, load, double_sided):
    arrays = {"POSITION": BALL.vertices, "NORMAL": -BALL.normals, "TEXCOORD_0": BALL.uvs}
    attributes = {name: gltf.accessor(values) for name, values in arrays.items()}
    indices = gltf.accessor(BALL.faces.ravel().astype(np.uint32))
    gltf.add("nodes", mesh=gltf.square({"doubleSided": double_sided}, attributes, indices=indices))
    expected = from_both_sides(lp.Scene(BALL), "normal")
    for seen, normals in zip(from_both_sides(load(), "normal"), expected, strict=True):
        assert_allclose(seen, normals, atol=1e-4)


def test_normals_that_the_loader_made_follow_new_vertices_and_the_files_own_stay(obj):
    for face, expected in (("f 1 2 3", -1), ("f 1//1 2//1 3//1", 1)):
        mesh = obj(f"{CORNERS}vn 0 0 1\n{face}").objects[0].mesh
        turned = mesh.replace(vertices=mesh.vertices * (-1, 1, -1))
        assert_array_equal(turned.normals, [(0, 0, expected)] * 3)
