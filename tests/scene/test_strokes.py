"""Points and Lines as values, and in each place that takes a mesh."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import lightpass as lp

RNG = np.random.default_rng(0)
PLACES = RNG.normal(size=(90, 3))
LEVELS = RNG.integers(0, 256, (90, 3), np.uint8)
KINDS = {
    "points": lp.Points(PLACES, LEVELS, size=3),
    "lit points": lp.Points(PLACES, normals=PLACES),
    "pairs": lp.Lines(PLACES, colors="#ff8000"),
    "path": lp.Lines.through(PLACES, LEVELS / 255, 2.5, closed=True),
    "wireframe": lp.shapes.sphere(segments=8).wireframe(),
}
each_kind = pytest.mark.parametrize("mesh", KINDS.values(), ids=KINDS)


def scene_of(mesh, **fields):
    return lp.Scene(mesh, lp.directional_light((0, -1, -1)), width=40, height=30, **fields)


@each_kind
def test_they_survive_pickling_and_replace(mesh):
    for copy in (pickle.loads(pickle.dumps(mesh)), mesh.replace()):
        assert copy == mesh
        assert_array_equal(scene_of(copy).render(), scene_of(mesh).render())
    assert not mesh.vertices.flags.writeable


@each_kind
@pytest.mark.parametrize("offset", [0, 1e7])
def test_a_batch_varies_their_vertices(mesh, offset):
    shapes = mesh.vertices * RNG.uniform(0.5, 2, (3, 1, 3)) + offset
    batch = scene_of(mesh).vary(vertices={0: shapes})
    assert batch.render().any()
    assert_array_equal(batch.render(), [scene.render() for scene in batch])


@each_kind
def test_they_are_framed_inspected_and_shown(mesh):
    scene = scene_of(mesh)
    assert set(scene.capture("face_id", width=300, height=300)["face_id"].flat) > {-1, 3}
    assert scene.why_empty() is None
    assert "behind" in scene.why_empty(camera=lp.Camera.look_at((0, 0, 9), (0, 0, 10)))
    assert len(scene.debug()) == 1
    assert f"{len(mesh.faces)} " in repr(mesh)
    assert f"{len(mesh.faces)} " in repr(scene)
    assert "image/png" in scene._repr_mimebundle_()


def test_instances_share_them():
    poses = lp.transform([(-9, 0, 0), (9, 0, 0)])
    ids = scene_of(lp.instances(KINDS["points"], None, poses)).capture("object_id")["object_id"]
    assert set(ids.flat) == {-1, 0, 1}


def test_far_points_keep_their_detail():
    def ids(origin):
        camera = lp.Camera.look_at(np.add(origin, (0, 0, 5)), origin)
        cloud = lp.Points(np.round(PLACES * 64) / 64 + origin)
        return scene_of(cloud, camera=camera).capture("face_id")["face_id"]

    assert_array_equal(ids((2**22, 2**23, 0)), ids((0, 0, 0)))


def test_bytes_are_srgb_in_either_colour_space():
    for space in ("linear", "gamma"):
        image = scene_of(lp.Points([(0, 0, 0)], "#4080c0"), color_space=space).render()
        assert image[15, 20].tolist() == [0x40, 0x80, 0xC0]


def test_a_stored_sweep_notices_a_change(tmp_path):
    def swept(**changes):
        scene = scene_of(KINDS["path"].replace(**changes))
        options = {"store": tmp_path / "a.zarr", "progress": False}
        return np.asarray(lp.sweep(scene, exposure=[1.0], **options))[0], scene.render()

    assert_array_equal(*swept())
    assert_array_equal(*swept())
    with pytest.raises(FileExistsError, match="came from another"):
        swept(width=1)


@pytest.mark.usefixtures("bake_extra")
def test_a_bake_passes_over_them(tmp_path):
    floor = lp.shapes.plane(4)
    options = {"samples": 32, "texels_per_unit": 1, "progress": False}
    scene = scene_of([KINDS["wireframe"], floor, KINDS["lit points"]], ambient=0.5)
    baked, bare = lp.bake(scene, **options), lp.bake(scene.replace(objects=floor), **options)
    assert baked.objects == (scene.objects[0], bare.objects[0], scene.objects[2])
    lp.save_baked(tmp_path / "a.npz", baked)
    assert lp.load_baked(tmp_path / "a.npz", scene) == baked


def test_a_wireframe_has_each_edge_once():
    wires = lp.Mesh(PLACES[:4], [(0, 1, 2), (0, 2, 3)]).wireframe()
    assert sorted(map(sorted, wires.segments.tolist())) == [[0, 1], [0, 2], [0, 3], [1, 2], [2, 3]]


@pytest.mark.parametrize("count", [0, 1])
def test_too_few_vertices_draw_nothing(count):
    empty = [lp.Points([]), lp.Lines([], []), lp.Mesh([]).wireframe("#ffffff")]
    assert not scene_of([*empty, lp.Lines.through(PLACES[:count], closed=True)]).render().any()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: lp.Points(PLACES[:, :2]), r"vertices must have shape \(N, 3\)"),
        (lambda: lp.Points([(0, np.nan, 0)]), "vertices must be finite"),
        (lambda: lp.Points(PLACES, LEVELS[:5]), "a row for each of the 90 vertices, got 5"),
        (lambda: lp.Points(PLACES, (255, 128, 0)), "could be 8-bit levels"),
        (lambda: lp.Points(PLACES, size=0), "size must be positive"),
        (lambda: lp.Lines(PLACES, width=2000), "width must be positive and at most 1024"),
        (lambda: lp.Lines(PLACES[:3]), "must come in pairs"),
        (lambda: lp.Lines(PLACES, [(0, 1, 2)]), r"segments must have shape \(N, 2\)"),
        (lambda: lp.Lines(PLACES, [(0, 90)]), "segments must index the 90 vertices"),
        (lambda: lp.Lines(PLACES, [(0, 0.5)]), "whole numbers"),
        (lambda: lp.Lines(PLACES, beside=[1]), "an index for each of 45 segments"),
        (lambda: lp.Object(KINDS["pairs"], lp.UnlitMaterial(color_map=np.eye(2))), "uvs"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_a_scene_counts_what_it_holds_in_words():
    dot = lp.Scene(lp.Points([(0, 0, 0)]), lp.point_light((1, 1, 1)), width=4, height=3)
    assert repr(dot) == "<Scene of 1 object, 1 point and 1 light, 4x3>"
    mixed = dot.replace(objects=[lp.shapes.quad(), lp.Lines(PLACES)], lights=None)
    assert repr(mixed) == "<Scene of 2 objects, 2 triangles, 45 lines and 0 lights, 4x3>"


def test_colours_are_written_as_for_lights():
    levels = [[255, 128, 0, 255], [0, 0, 64, 255]]
    assert lp.Points(np.eye(3)[:2], ["#ff8000", "#000040"]).colors.tolist() == levels
    assert lp.Points(np.eye(3)[:1], lp.PhongMaterial("#ff8000").color).colors.tolist() == levels[:1]
