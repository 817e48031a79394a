"""Point clouds and lines in every format that holds them."""

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

import lightpass as lp

from .helpers import BLUE, GREEN, RED, SQUARE, WHITE, Gltf

COLORS = np.uint8([RED, GREEN, BLUE, WHITE])
CORNERS = "".join(f"v {x} {y} {z}\n" for x, y, z in SQUARE)
XYZ = "".join(f"property float {name}\n" for name in "xyz")
RGB = "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
NORMAL = XYZ.replace("float ", "float n")
EDGES = "element edge 2\nproperty int vertex1\nproperty int vertex2\n"


def only(scene):
    (item,) = scene.objects
    return item.mesh


def ends(lines):
    return lines.vertices[lines.segments]


def ply(header, *tables):
    rows = "".join(" ".join(f"{x:g}" for x in row) + "\n" for table in tables for row in table)
    return f"ply\nformat ascii 1.0\nelement vertex 4\n{header}end_header\n{rows}"


@pytest.mark.parametrize("suffix", [None, "ply", "glb", "obj"])
def test_a_cloud_as_trimesh_holds_and_saves_it(tmp_path, suffix):
    source = trimesh.PointCloud(SQUARE, COLORS)
    if suffix:
        source.export(path := tmp_path / f"a.{suffix}")
        source = path
    scene = lp.load(source)
    assert isinstance(only(scene), lp.Points)
    assert_array_equal(only(scene).vertices, SQUARE)
    shown = np.unique(scene.render().reshape(-1, 3), axis=0)
    assert shown.tolist() == sorted([[0, 0, 0], *COLORS.tolist()])


@pytest.mark.parametrize("suffix", [None, "glb", "ply"])
def test_a_path_as_trimesh_holds_and_saves_it(write, suffix):
    source = trimesh.path.Path3D([trimesh.path.entities.Line([0, 1, 2, 3])], SQUARE, process=False)
    if suffix:
        saved = trimesh.Scene(source) if suffix == "glb" else source
        source = write(f"a.{suffix}", saved.export(file_type=suffix))
    assert_array_equal(ends(only(lp.load(source))), SQUARE[[[0, 1], [1, 2], [2, 3]]])


def test_a_flat_path_s_arcs_and_colours():
    circle = trimesh.path.creation.circle(2.0)
    circle.colors = [RED]
    lines = only(lp.load(trimesh.Scene(circle)))
    assert_allclose(np.linalg.norm(lines.vertices, axis=1), 2, rtol=1e-6)
    assert np.unique(lines.colors, axis=0).tolist() == [[*RED, 255]]


@pytest.mark.parametrize("normal", [(0, 0, 1), (0, 0, 0)])
def test_a_ply_cloud_is_lit_unless_its_normals_are_blank(write, normal):
    no_faces = "element face 0\nproperty list uchar int vertex_indices\n"
    text = ply(XYZ + NORMAL + no_faces, np.hstack([SQUARE, [normal] * 4]))
    scene = lp.load(write("a.ply", text))
    assert (only(scene).normals is not None) == any(normal)
    assert scene.why_empty() is None


def test_a_scan_s_holes_are_left_out(write):
    rows = np.vstack([SQUARE[:3], [np.nan] * 3])
    with pytest.warns(UserWarning, match="points at positions that must be finite"):
        assert_array_equal(only(lp.load(write("a.ply", ply(XYZ, rows)))).vertices, SQUARE[:3])


def test_ply_edges_with_colours_of_their_own(write):
    text = ply(XYZ + EDGES + RGB, SQUARE, [(0, 1, *RED), (1, 3, *BLUE)])
    lines = only(lp.load(write("a.ply", text)))
    assert_array_equal(ends(lines), SQUARE[[[0, 1], [1, 3]]])
    assert_array_equal(lines.colors[:, :3], [RED, RED, BLUE, BLUE])


def test_a_ply_edge_to_nowhere_costs_only_itself(write):
    text = ply(XYZ + RGB + EDGES, np.hstack([SQUARE, COLORS]), [(0, 9), (1, 3)])
    with pytest.warns(UserWarning, match="lines that use a vertex that does not exist"):
        lines = only(lp.load(write("a.ply", text)))
    assert_array_equal(lines.colors[lines.segments, :3], [[GREEN, WHITE]])


def test_obj_lines_and_points_follow_its_meshes(write):
    write("a.mtl", "newmtl ink\nKd 1 0 0\n")
    body = "vt 0 0\no wire\nusemtl ink\nl 1/1 2/1 -2/1 # a loop\nl 4 1\np 2 4\no plate\nf 1 2 3\n"
    plate, wire, dots = lp.load(write("a.obj", f"mtllib a.mtl\n{CORNERS}{body}")).objects
    assert (plate.name, wire.name, wire.material.color) == ("plate", "wire", (1, 0, 0))
    assert_array_equal(ends(wire.mesh), SQUARE[[[0, 1], [1, 2], [3, 0]]])
    assert_array_equal(dots.mesh.vertices, SQUARE[[1, 3]])


def test_a_faulty_obj_line_costs_only_itself(write):
    with pytest.warns(UserWarning, match="line 5 is malformed"):
        lines = only(lp.load(write("a.obj", f"{CORNERS}l 1 x\nl 1\nl 2 3\n")))
    assert_array_equal(ends(lines), SQUARE[[[1, 2]]])


def test_an_obj_cloud_may_name_an_empty_library(write):
    write("a.mtl", "# Blender 4.2 MTL File: 'None'\n# www.blender.org\n")
    assert_array_equal(
        only(lp.load(write("a.obj", f"mtllib a.mtl\no Scan\n{CORNERS}"))).vertices, SQUARE
    )


def test_an_obj_cloud_takes_a_normal_for_each_vertex(write):
    cloud = only(lp.load(write("a.obj", CORNERS.replace("v ", "vn 0 0 1\nv "))))
    assert_array_equal(cloud.normals, [(0, 0, 1)] * 4)


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        (0, [[3], [1], [0], [2]]),
        (1, [[3, 1], [0, 2]]),
        (2, [[3, 1], [1, 0], [0, 2], [2, 3]]),
        (3, [[3, 1], [1, 0], [0, 2]]),
    ],
)
def test_each_gltf_mode(tmp_path, mode, expected):
    file = Gltf()
    file.add("nodes", mesh=file.square(mode=mode, indices=file.accessor(np.uint16([3, 1, 0, 2]))))
    mesh = only(lp.load(file.save(tmp_path / "a.glb")))
    assert_array_equal(mesh.vertices[mesh.faces[:, : len(expected[0])]], SQUARE[expected])


@pytest.mark.parametrize(
    ("kind", "names", "stored"),
    [
        ("ushort", "red green blue", (255, 51, 0)),
        ("ushort", "red green blue", (65535, 13107, 0)),
        ("float", "f_dc_0 f_dc_1 f_dc_2", (5, -0.3 / 0.28209479, -9)),
    ],
)
def test_the_colours_of_laser_scans_and_splats(write, kind, names, stored):
    header = XYZ + "".join(f"property {kind} {name}\n" for name in names.split())
    cloud = only(lp.load(write("a.ply", ply(header, np.hstack([SQUARE, [stored] * 4])))))
    assert cloud.colors.tolist() == [[255, 51, 0, 255]] * 4


def test_ply_normals_spelt_in_full(write):
    header = XYZ + XYZ.replace("float ", "float normal_")
    cloud = only(lp.load(write("a.ply", ply(header, np.hstack([SQUARE, [(0, 1, 0)] * 4])))))
    assert_array_equal(cloud.normals, [(0, 1, 0)] * 4)
