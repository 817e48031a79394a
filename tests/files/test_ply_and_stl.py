import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

import lightpass as lp

from .helpers import (
    BLUE,
    QUADRANTS,
    RED,
    SQUARE,
    SQUARE_UVS,
    area_vectors,
    colors_on_square,
    enlarged,
    png,
)
from .ply_writer import FORMATS, INDICES, RGB, XYZ, ply

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("encoding", FORMATS)
@pytest.mark.parametrize(
    ("kind", "color"),
    [("uchar", (255, 51, 0)), ("float", (1, 0.2, 0)), ("ushort", (65535, 13107, 0))],
)
def test_vertex_colours_are_srgb(write, encoding, kind, color):
    properties = XYZ + [name.replace("uchar", kind) for name in RGB]
    data = ply(
        encoding, vertex=(properties, [(*p, *color) for p in SQUARE]), face=(INDICES, [[range(4)]])
    )
    assert_array_equal(colors_on_square(lp.load(write("a.ply", data)), 1), [[(255, 51, 0)]])


@pytest.mark.parametrize("encoding", FORMATS)
@pytest.mark.parametrize("names", [RGB, ["uchar r", "uchar g", "uchar b"]])
@pytest.mark.parametrize("ending", [b"", b"\n", b"\r\n"])
def test_face_colours_do_not_bleed(write, encoding, names, ending):
    faces = [((0, 1, 2), *RED), ((0, 2, 3), *BLUE)]
    data = ply(encoding, vertex=(XYZ, SQUARE), face=(INDICES + names, faces)) + ending
    colors = colors_on_square(lp.load(write("a.ply", data)), 4)
    assert_array_equal([colors[2, 2], colors[1, 1]], [RED, BLUE])


@pytest.mark.parametrize("encoding", FORMATS)
@pytest.mark.parametrize("count", [2, 3])
def test_polygons_of_mixed_sizes(write, encoding, count):
    points = [*SQUARE, (2, 0, 0), (-1, 0, 0), (-1, 1, 0), (-0.5, 2, 0)]
    # With all three, the file is as long as if every face were the size of the first.
    faces = [[(0, 1, 2, 3)], [(1, 4, 2)], [(5, 0, 3, 7, 6)]][:count]
    data = ply(encoding, vertex=(XYZ + RGB, [(*p, *RED) for p in points]), face=(INDICES, faces))
    scene = lp.load(write("ä.ply", data))
    assert np.abs(area_vectors(scene)).sum() == area_vectors(scene).sum() == 1.5 * (count - 1)
    assert_array_equal(colors_on_square(scene, 1), [[RED]])


@pytest.mark.parametrize("encoding", FORMATS)
@pytest.mark.parametrize("owner", ["vertex", "face"])
def test_a_texture(write, encoding, owner):
    write("skin.png", png(enlarged(QUADRANTS)))
    uvs = SQUARE_UVS * (1, -1) + (0, 1)
    elements = {"vertex": (XYZ, SQUARE), "face": (INDICES, [[range(4)]])}
    if owner == "vertex":
        elements[owner] = [*XYZ, "float s", "float t"], np.hstack([SQUARE, uvs])
    else:
        elements[owner] = (
            [*INDICES, "list uchar float texcoord"],
            [[f, uvs[f].ravel()] for f in ([0, 1, 2], [0, 2, 3])],
        )
    scene = lp.load(write("a.ply", ply(encoding, "TextureFile skin.png", **elements)))
    assert_array_equal(colors_on_square(scene), QUADRANTS)


@pytest.mark.parametrize("encoding", FORMATS)
@pytest.mark.parametrize(
    ("prefix", "color"), [("float ", (1, 0.2, 0)), ("uchar diffuse_", (255, 51, 0))]
)
def test_vertices_keep_their_types_among_polygons_of_mixed_sizes(write, encoding, prefix, color):
    properties = [name.replace("float", "double") for name in XYZ]
    properties += [name.replace("uchar ", prefix) for name in RGB]
    points = np.array([*SQUARE, (2, 0, 0)], float) / 4 + 2**24  # float32 would merge them
    faces = INDICES, [[(0, 1, 2, 3)], [(1, 4, 2)]]
    data = ply(encoding, vertex=(properties, [(*p, *color) for p in points]), face=faces)
    scene = lp.load(write("a.ply", data))
    assert_array_equal(scene.objects[0].mesh.colors[0, :3], (255, 51, 0))
    assert area_vectors(scene).sum() == 1.5 / 16


@pytest.mark.parametrize("encoding", FORMATS)
def test_a_comment_need_not_be_utf8(write, encoding):
    data = ply(encoding, "Wurfel", vertex=(XYZ, SQUARE), face=(INDICES, [[range(4)]]))
    assert area_vectors(lp.load(write("a.ply", data.replace(b"Wu", b"W\xfc")))).sum() == 1


@pytest.mark.parametrize("kind", ["stl", "stl_ascii"])
def test_stl_facets_are_flat_and_z_points_up(write, kind):
    scene = lp.load(write("a.stl", trimesh.creation.icosphere(1).export(file_type=kind)))
    frame, areas = scene.capture("normal", "face_id"), area_vectors(scene)
    hit = frame["face_id"] >= 0
    expected = (areas / np.linalg.norm(areas, axis=1, keepdims=True))[frame["face_id"][hit]]
    assert_allclose(frame["normal"][hit], expected, atol=1e-5)
    assert scene.camera.world_to_camera[1, 2] > 0.9


def test_a_binary_stl_may_begin_with_solid(write):
    data = b"solid part" + trimesh.creation.box().export(file_type="stl")[10:]
    assert len(lp.load(write("a.stl", data)).objects[0].mesh.faces) == 12


def test_a_binary_stl_may_end_in_padding(write):
    data = trimesh.creation.box().export(file_type="stl") + b"\r\n"
    assert len(lp.load(write("a.stl", data)).objects[0].mesh.faces) == 12


def test_each_solid_of_a_text_stl_is_an_object(write, caplog):
    corners = "vertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0"
    facet = f"facet normal -1.#IND 0 0\nouter loop\n{corners}\nendloop\nendfacet"
    text = "".join(f"solid {name}\n{facet}\nendsolid {name}\n" for name in ("Lid", "Base"))
    assert [it.name for it in lp.load(write("a.stl", text)).objects] == ["Lid", "Base"]
    assert not caplog.records


@pytest.mark.parametrize(
    ("color_type", "alpha_type", "row"),
    [
        ("float", "uchar", (1, 0, 0, 255)),
        ("uchar", "float", (255, 0, 0, 1)),
        ("uchar", "uchar", (255, 0, 0, 254)),
    ],
)
def test_a_solid_ply_is_opaque_however_its_alpha_is_written(tmp_path, color_type, alpha_type, row):
    colors = [name.replace("uchar", color_type) for name in RGB] + [f"{alpha_type} alpha"]
    vertex = XYZ + colors, [(*point, *row) for point in SQUARE]
    path = tmp_path / "square.ply"
    path.write_bytes(ply(FORMATS[1], vertex=vertex, face=(INDICES, [([0, 1, 2, 3],)])))
    assert (colors_on_square(lp.load(path)) == RED).all()


@pytest.mark.parametrize("encoding", FORMATS)
def test_concave_and_coloured_polygons_of_mixed_sizes(write, encoding):
    points = [(2, 1, 0), (0, 2, 0), (1, 1, 0), (0, 0, 0), (5, 0, 0), (6, 0, 0), (5, 1, 0)]
    face = ["uchar flags", *INDICES, "list uchar float texcoord", *RGB]
    rows = [(9, (0, 1, 2, 3), (), *RED), (9, (4, 5, 6), [0.5] * 6, *BLUE)]
    # The faces may come first, and other elements between.
    elements = {"face": (face, rows), "note": (INDICES, [[()], [(1, 2)]]), "vertex": (XYZ, points)}
    scene = lp.load(write("a.ply", ply(encoding, **elements)))
    assert_array_equal(area_vectors(scene)[:, 2], [0.5] * 3)
    mesh = scene.objects[0].mesh
    assert_array_equal(mesh.face_colors[:, :3], [RED, RED, BLUE])
    assert_array_equal(mesh.uvs[mesh.faces[2]], [(0.5, 0.5)] * 3)


@pytest.mark.parametrize("encoding", FORMATS)
def test_triangle_strips(write, encoding):
    strips = INDICES, [[(0, 1, 3, 2, -1, 0, 1, 2)], [(0, 1, 3)]]
    scene = lp.load(write("a.ply", ply(encoding, vertex=(XYZ, SQUARE), tristrips=strips)))
    assert_array_equal(area_vectors(scene), [(0, 0, 0.5)] * 4)


def test_numbers_that_the_header_does_not_describe_are_no_colours(write):
    data = ply("ascii", vertex=(XYZ, SQUARE), face=(INDICES + RGB, [(range(4), 9, 1, 1)]))
    with pytest.warns(UserWarning, match="red, green, blue of rows that are longer"):
        scene = lp.load(write("a.ply", data.rstrip() + b" 1" * 7))
    assert scene.objects[0].mesh.face_colors is None


def test_each_face_has_the_texture_of_its_number(write):
    write("0.png", png([[RED]]))
    write("1.png", png([[BLUE]]))
    face = [*INDICES, "list uchar float texcoord", "int texnumber"]
    rows = [((0, 1, 2), [0] * 6, 1), ((0, 2, 3), [0] * 6, 0)]
    names = "TextureFile 0.png\ncomment TextureFile 1.png"
    data = ply("ascii", names, vertex=(XYZ, SQUARE), face=(face, rows))
    colors = colors_on_square(lp.load(write("a.ply", data)))
    assert_array_equal([colors[0, 0], colors[1, 1]], [RED, BLUE])


@pytest.mark.parametrize("encoding", FORMATS)
def test_faulty_faces_and_a_missing_texture_cost_only_themselves(write, encoding):
    faces = INDICES, [[(0, 1)], [(0, 1, 9)], [(0, 1, 4)], [(0, 1, 2)]]
    data = ply(encoding, "TextureFile gone.png", vertex=(XYZ, [*SQUARE, [np.nan] * 3]), face=faces)
    with pytest.warns(UserWarning, match=r"finite.*does not exist.*fewer than three.*gone\.png"):
        assert_array_equal(area_vectors(lp.load(write("a.ply", data))), [(0, 0, 0.5)])


@pytest.mark.parametrize(
    "change",
    [
        str.upper,
        lambda text: text.replace("end", "end "),
        lambda text: text.replace(".", ","),
        lambda text: text.replace("\nvertex", " vertex"),
        lambda text: text.replace("part", "vertex solid endsolid"),
        lambda text: text.replace("endsolid part", "endsolid\n\x1a"),
    ],
)
def test_the_ways_to_write_a_text_stl(write, change):
    loop = "outer loop\nvertex 0 0 0\nvertex 1.5 0 0\nvertex 0 1 0\nendloop"
    text = f"solid part\nfacet normal 0 0 1\n{loop}\nendfacet\nendsolid part\n"
    assert_array_equal(area_vectors(lp.load(write("a.stl", change(text)))), [(0, 0, 0.75)])


def test_a_binary_stl_may_leave_its_count_at_zero(write):
    data = trimesh.creation.box().export(file_type="stl")
    assert len(lp.load(write("a.stl", bytes(84) + data[84:])).objects[0].mesh.faces) == 12
