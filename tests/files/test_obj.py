"""Wavefront OBJ and MTL."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lightpass as lp

from .helpers import (
    BLUE,
    GREEN,
    QUADRANTS,
    RED,
    WHITE,
    area_vectors,
    colors_on_square,
    enlarged,
    facing_square,
    png,
    triangles,
)
from .obj_text import CORNERS, SQUARE, UVS

pytestmark = pytest.mark.filterwarnings("error")

MAPS = ("map_Kd", "map_d", "map_Ke", "map_bump", "norm")


@pytest.fixture
def painted(write):
    """Load the unit square with a material made of these statements."""

    def painted(statements):
        write("a.mtl", f"newmtl paint\n{statements}\n")
        write("four colours.png", png(enlarged(QUADRANTS)))
        return lp.load(write("a.obj", SQUARE))

    return painted


@pytest.mark.parametrize(
    "faces",
    [
        "f 1 2 3 4",
        "f -4 -3 -2 -1\nv 9 9 9\nv 8 8 8",
        "f 1/1/1 2/2/1 3/3/1\nf 1//1 3//1 4//1",
        "f 1/1 2/2 3/3\ng other\nf 1 3 4",
        "  f\t1  2 \\\n3 4 # a comment",
    ],
)
def test_the_ways_to_write_a_face(write, faces):
    scene = lp.load(write("a.obj", f"{CORNERS}{UVS}vn 0 0 1\n{faces}\n"))
    assert_array_equal(
        triangles(scene)[..., :2], [[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]]
    )
    assert_allclose(scene.objects[0].mesh.normals[:, 2], 1)


@pytest.mark.parametrize("axes", [(0, 1, 2), (1, 0, 2), (2, 0, 1), (2, 1, 0), (0, 2, 1), (1, 2, 0)])
def test_a_concave_polygon_keeps_its_outline_and_its_front(write, axes):
    outline = np.array(
        [(2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0), (1, 0, 0), (2, 0, 0)]
    )
    points = outline[:, axes]
    text = "".join(f"v {x} {y} {z}\n" for x, y, z in points) + "f 1 2 3 4 5 6 7\n"
    areas = area_vectors(lp.load(write("a.obj", text)))
    assert np.abs(areas).sum() == 3
    assert_array_equal(
        areas.sum(axis=0), np.cross(points, np.roll(points, -1, axis=0)).sum(axis=0) / 2
    )


@pytest.mark.parametrize(
    ("height", "statement", "is_smooth"),
    [(0.2, "", True), (2, "", False), (0.2, "s off", False), (2, "s 1", True)],
)
def test_smoothing_groups_or_else_the_angle_decide_on_hard_edges(
    write, height, statement, is_smooth
):
    roof = f"v 0 0 {height}\nv 0 1 {height}\nv -1 0 0\nv 1 0 0\n"
    scene = lp.load(write("a.obj", f"{roof}{statement}\no left\nf 1 2 3\no right\nf 2 1 4\n"))
    ridge = np.vstack([it.mesh.normals[it.mesh.vertices[:, 0] == 0] for it in scene.objects])
    assert np.allclose(ridge, (0, 0, 1), atol=1e-6) == is_smooth


def test_given_normals_are_kept_and_useless_ones_replaced(write):
    text = f"{CORNERS}vn 0.6 0 0.8\nvn 0 0 0\nvn nan nan nan\nf 1//1 2//2 3//3\n"
    mesh = lp.load(write("a.obj", text)).objects[0].mesh
    assert_allclose(mesh.normals[mesh.faces[0]], [(0.6, 0, 0.8), (0, 0, 1), (0, 0, 1)], atol=1e-6)


@pytest.mark.parametrize("color", ["1 0.2 0", "255 51 0"])
def test_vertex_colours(write, color):
    text = CORNERS.replace("\n", f" {color}\n") + "f 1 2 3 4\n"
    assert_array_equal(colors_on_square(lp.load(write("a.obj", text)), 1), [[(255, 51, 0)]])


def test_survey_coordinates_keep_their_detail(write):
    text = "v 5000000 0 0\nv 5000000.01 0 0\nv 5000000 0.01 0\nf 1 2 3\n"
    assert_allclose(area_vectors(lp.load(write("a.obj", text))), [(0, 0, 5e-5)], rtol=1e-5)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", QUADRANTS),
        ("-o 0.5 0 0", [[GREEN, RED], [WHITE, BLUE]]),
        ("-s 1 0.5 -blendu on", [[BLUE, WHITE], [BLUE, WHITE]]),
        ("-clamp on -o 0.5", [[GREEN, GREEN], [WHITE, WHITE]]),
    ],
)
def test_v_points_up_and_map_options_apply(painted, options, expected):
    assert_array_equal(colors_on_square(painted(f"map_Kd {options} four colours.png")), expected)


def test_a_phong_material(painted):
    got = painted("Kd 0.5 0.25 0 # rust\nKs 0.125\nNs 80\nKe 1 2 3\nd 0.75").objects[0].material
    assert (got.color, got.specular_color, got.emission) == (
        (0.5, 0.25, 0),
        (0.125,) * 3,
        (1, 2, 3),
    )
    assert (got.shininess, got.specular, got.alpha, got.blend_mode) == (
        80,
        "blinn_phong",
        0.75,
        "fade",
    )


@pytest.mark.parametrize(
    ("statement", "alpha"), [("Tr 0.25", 0.75), ("Tr 1", 1), ("d 1\nTr 0.5", 1)]
)
def test_transparency(painted, statement, alpha):
    assert painted(statement).objects[0].material.alpha == alpha


def test_a_physical_material(painted):
    got = painted("Pr 0.25\nPm 1").objects[0].material
    assert (type(got), got.smoothness, got.metallic) == (lp.StandardMaterial, 0.75, 1)


def test_an_opacity_map_cuts_holes(painted, write):
    write("mask.png", png(enlarged([[255, 0], [0, 255]])))
    scene = facing_square(painted("map_Kd four colours.png\nmap_d mask.png"), 32)
    assert_array_equal(scene.capture("alpha")["alpha"][8::16, 8::16], [[1, 0], [0, 1]])


@pytest.mark.parametrize(
    ("option", "solid", "hole"),
    [
        ("", (255, 255, 255, 255), (0, 0, 0, 255)),
        ("", (0, 0, 0, 255), (255, 255, 255, 0)),
        ("-imfchan r", (255, 0, 0, 0), (0, 255, 255, 255)),
        ("-imfchan g", (0, 255, 0, 0), (255, 0, 255, 255)),
        ("-imfchan b", (0, 0, 255), (255, 255, 0)),
        ("-imfchan l", (200, 255, 255, 0), (0, 0, 90, 255)),
        ("-imfchan m -s 1 1 1", (0, 0, 0, 255), (255, 255, 255, 0)),
    ],
)
def test_the_channel_that_an_opacity_map_reads(painted, write, option, solid, hole):
    write("mask.png", png(enlarged([[solid, hole], [hole, solid]])))
    scene = facing_square(painted(f"map_Kd four colours.png\nmap_d {option} mask.png"), 32)
    assert_array_equal(scene.capture("alpha")["alpha"][8::16, 8::16], [[1, 0], [0, 1]])


def test_roughness_and_metal_may_share_an_image(painted, write):
    write("both.png", png([[(10, 20, 30)]]))
    got = painted("map_Pr -imfchan b both.png\nmap_Pm -imfchan g both.png").objects[0].material
    assert got.metallic_roughness_map.image[0, 0, 1:].tolist() == [30, 20]


def test_an_opacity_map_that_is_placed_apart_is_named(painted, write):
    write("mask.png", png([[0, 255]]))
    with pytest.warns(UserWarning, match="-s, -o and -clamp of a map_d"):
        painted("map_Kd -s 4 4 four colours.png\nmap_d mask.png")


@pytest.mark.parametrize("comment", ["# from C:\\models\\", "g a # from C:\\models\\"])
def test_a_backslash_does_not_continue_a_comment(painted, write, comment):
    scene = lp.load(write("b.obj", f"{comment}\n{CORNERS}f 1 2 3\n"))
    assert_array_equal(triangles(scene), [[(0, 0, 0), (1, 0, 0), (1, 1, 0)]])
    assert painted(f"{comment}\nKd 1 \\\n0 0").objects[0].material.color == (1, 0, 0)


def test_bump_means_a_normal_map_or_a_height_map(painted, write):
    write("normals.png", png([[(128, 128, 255)]]))
    write("heights.png", png([[90]]))
    assert painted("map_Bump -bm 0.5 normals.png").objects[0].material.normal_scale == 0.5
    with pytest.warns(UserWarning, match="height maps"):
        assert painted("bump heights.png").objects[0].material.normal_map is None


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        *((f"{keyword} gone.jpg", r"gone\.jpg is missing") for keyword in MAPS),
        ("Ke 1 1 1\nmap_Ke gone.jpg", r"gone\.jpg is missing"),
        ("map_Kd cut.png", r"cut\.png could not be read"),
        ("map_Kd -s 1e99 four colours.png", "transform must be finite"),
        ("Ks spectral steel.rfl", "ks 'spectral steel.rfl' of the material paint"),
        ("Ns nan\nd", "the d ''.*the ns 'nan'"),
    ],
)
def test_a_statement_that_cannot_be_read_costs_only_itself(painted, write, statement, message):
    write("cut.png", png(enlarged(QUADRANTS))[:70])
    with pytest.warns(UserWarning, match=message):
        got = painted(f"Kd 1 0 0\n{statement}").objects[0].material
    assert got == painted("Kd 1 0 0").objects[0].material


@pytest.mark.parametrize("name", ["my paints.mtl", r"my\ paints.mtl", '"my paints.mtl"'])
def test_a_library_with_spaces_in_its_name(write, name):
    write("my paints.mtl", "newmtl paint\nKd 1 0 0\n")
    scene = lp.load(write("a.obj", SQUARE.replace("a.mtl", name)))
    assert scene.objects[0].material.color == (1, 0, 0)


def test_decimal_commas(painted, write):
    assert painted("Kd 0,5 0,25 0\nd 0,75") == painted("Kd 0.5, 0.25, 0\nd 0.75")
    commas, points = (
        lp.load(write("b.obj", f"o a,b\nv 0 0 0\nv 1{mark}5 0 0\nv 0 2{mark}5e-1 0\nf 1 2 3\n"))
        for mark in ",."
    )
    assert commas == points


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("v 1 x 0\nf 1 2 5", "line 5 is malformed: 'v 1 x 0'"),
        ("v 0 0 -1.#IND\nf 1 2 5", "must be finite"),
        ("v 1e300 0 0\nf 1 2 5 3", "must be finite"),
        ("f 1 2 x\nf 1 2-3\nf 1 - 2\nf 1 2 3 f 1 2 3", "1 more malformed lines; line 5"),
        ("f 1 2\nf", "fewer than three corners"),
        ("f 1 2 99999999999999999999999", "vertex that does not exist"),
    ],
)
def test_a_faulty_line_costs_only_its_faces(write, lines, message):
    with pytest.warns(UserWarning, match=message):
        scene = lp.load(write("a.obj", f"{CORNERS}{lines}\nv 0 2 0\nf 1 2 -1\n"))
    assert_array_equal(triangles(scene), [[(0, 0, 0), (1, 0, 0), (0, 2, 0)]])


def test_corners_may_differ_in_form_and_name_what_is_not_there(write):
    with pytest.warns(UserWarning, match="UVs that do not exist"):
        scene = lp.load(write("a.obj", f"{CORNERS}{UVS}f 1/1 2 3/9\n"))
    assert area_vectors(scene).sum() == 0.5


@pytest.mark.parametrize(
    ("green", "stray"), [("0 1 0", "nan nan nan"), ("0 1 0", "0 999 0"), ("0 255 0", "")]
)
def test_one_stray_colour_spoils_no_other_face(write, green, stray):
    text = CORNERS.replace("\n", f" {green}\n", 3)[:-1] + f" {stray}\nf 1 2 3\nf 1 3 4\n"
    colors = colors_on_square(lp.load(write("a.obj", text)), 4)
    assert_array_equal(colors[3, 3], GREEN)
    assert colors[0, 0, 1] == 255


@pytest.mark.parametrize("statements", ["map_Kd a.png", "map_Kd a.png\nmap_d a.png"])
@pytest.mark.parametrize(
    ("alphas", "expected"),
    [((255, 0), (255, 0)), ((255, 100), (255, 100)), ((255, 255),) * 2, ((0, 0), (255, 255))],
)
def test_the_alpha_of_a_colour_map_is_opacity(painted, write, statements, alphas, expected):
    write("a.png", png(enlarged([[(0, 90, 200, alpha) for alpha in alphas]])))
    image = facing_square(painted(statements), 32).render(alpha=True)
    assert_array_equal(image[16, 8::16, 3], expected)


def test_a_picture_named_as_map_d_is_no_mask(painted):
    assert facing_square(painted("map_d four colours.png")).capture("alpha")["alpha"].all()


def test_soft_edges_cut_out_but_a_small_window_blends(painted, write):
    mask = np.full((64, 64), 255)
    mask[:, :8], mask[:, 8] = 0, 128
    write("mask.png", png(mask))
    assert painted("map_d mask.png").objects[0].material.blend_mode == "cutout"
    mask[28:36, 28:36] = 100
    write("mask.png", png(mask))
    assert facing_square(painted("map_d mask.png"), 64).render(alpha=True)[32, 32, 3] == 100


def test_one_warning_names_curves_and_a_missing_library(write):
    with pytest.warns(UserWarning, match=r"curves; .*a\.mtl is missing") as found:
        lp.load(write("a.obj", f"{SQUARE}curv 0 1 1 2\n"))
    assert len(found) == 1


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("f 1 2 3\nf 1 2", "line 6 is cut short"),
        ("f 1/1 2/2 3", "line 5 is cut short"),
        ("f 1 2 x\n", "line 5 is malformed"),
        ("f 1 2 5\n", "vertex that does not exist"),
        ("f 0 1 2\n", "vertex that does not exist"),
        ("f -5 1 2\n", "vertex that does not exist"),
        ("v nan 0 0\nf 1 2 5\n", "must be finite"),
        ("vt 0 0\n", "no triangles"),
    ],
)
def test_faults_are_named(write, ending, message):
    with pytest.raises(ValueError, match=message):
        lp.load(write("a.obj", CORNERS + ending))


@pytest.mark.parametrize("nan", ["nan", "-nan(ind)", "-1.#IND00", "1.#QNAN0"])
def test_normals_and_uvs_that_an_exporter_could_not_compute(write, nan):
    text = f"{CORNERS}vt {nan} {nan}\nvn {nan} {nan} {nan}\nf 1/1/1 2/1/1 3/1/1\n"
    mesh = lp.load(write("a.obj", text)).objects[0].mesh
    assert_array_equal(mesh.normals, [(0, 0, 1)] * 3)
    assert_array_equal(mesh.uvs, [(0, 1)] * 3)


def test_zbrush_colours_are_named_as_not_drawn(write):
    with pytest.warns(UserWarning, match="ZBrush"):
        lp.load(write("a.obj", f"{CORNERS}#MRGB {'ffff0000' * 4}\nf 1 2 3\n"))
