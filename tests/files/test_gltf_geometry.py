"""glTF accessors, primitives and nodes, against values worked out from the specification."""

import json
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lightpass as lp

from .helpers import SQUARE, SQUARE_FACES, area_vectors, triangles

pytestmark = pytest.mark.filterwarnings("error")

SQUARE_TRIANGLES = SQUARE[SQUARE_FACES].reshape(2, 3, 3)
QUARTER_TURN_ABOUT_Z = [0, 0, 0.5**0.5, 0.5**0.5]


def test_embedded_external_and_binary_buffers_agree(gltf, write, tmp_path):
    gltf.add("nodes", mesh=gltf.square())
    binary, embedded = (lp.load(gltf.save(tmp_path / name)) for name in ("a.glb", "a.gltf"))
    write("data/bü 1.bin", gltf.data)
    gltf.root["buffers"] = [{"uri": "data/b%C3%BC%201.bin", "byteLength": len(gltf.data)}]
    assert binary == embedded == lp.load(gltf.save(tmp_path / "b.gltf"))
    assert_array_equal(triangles(binary), SQUARE_TRIANGLES)


def test_interleaved_accessors(gltf, load):
    rows = np.hstack([np.full((4, 1), 9), SQUARE, np.full((4, 2), 7)]).astype(np.float32)
    # The last element need not fill its stride.
    view = gltf.view(rows.tobytes()[:-8], byteStride=24)
    position = gltf.accessor(SQUARE, bufferView=view, byteOffset=4)
    gltf.add("nodes", mesh=gltf.square(attributes={"POSITION": position}))
    assert_array_equal(triangles(load()), SQUARE_TRIANGLES)


@pytest.mark.parametrize("has_base", [True, False])
def test_sparse_accessors(gltf, load, has_base):
    sparse = {
        "count": 2,
        "indices": {"bufferView": gltf.view(bytes([1, 2])), "componentType": 5121},
        "values": {"bufferView": gltf.view(np.float32([(3, 0, 0), (3, 2, 0)]).tobytes())},
    }
    position = gltf.accessor(SQUARE, sparse=sparse)
    if not has_base:
        del gltf.root["accessors"][position]["bufferView"]
    gltf.add("nodes", mesh=gltf.square(attributes={"POSITION": position}))
    expected = np.array([(0, 0, 0), (3, 0, 0), (3, 2, 0), (0, has_base, 0)])
    assert_array_equal(triangles(load()).reshape(-1, 3), expected[SQUARE_FACES])


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, np.uint16])
def test_normalised_integers(gltf, load, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    position = gltf.accessor(np.where(SQUARE, high, low).astype(dtype), normalized=True)
    gltf.add("nodes", mesh=gltf.square(attributes={"POSITION": position}))
    assert_array_equal(triangles(load()), np.where(SQUARE_TRIANGLES, 1, -1 if low else 0))


def test_byte_colours_are_linear(gltf, load):
    color = gltf.accessor(np.full((4, 4), 51, np.uint8), normalized=True)
    gltf.add("nodes", mesh=gltf.square(attributes={"COLOR_0": color}))
    assert_allclose(load().objects[0].mesh.colors, 0.2, rtol=1e-6)


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
@pytest.mark.parametrize("is_indexed", [True, False])
def test_strips_and_fans_keep_their_winding(gltf, load, mode, order, is_indexed):
    indices = gltf.accessor(np.uint8(order)) if is_indexed else None
    position = gltf.accessor(SQUARE if is_indexed else SQUARE[order])
    gltf.add("nodes", mesh=gltf.square(None, {"POSITION": position}, indices=indices, mode=mode))
    scene = load()
    assert_array_equal(area_vectors(scene), [(0, 0, 0.5)] * 2)
    assert_allclose(triangles(scene).mean(axis=(0, 1)), (0.5, 0.5, 0))


def test_faces_without_normals_are_flat(gltf, load):
    folded = np.float32([(0, 0, 0), (1, 0, 0.1), (1, 1, 0), (0, 1, 0)])
    gltf.add("nodes", mesh=gltf.square(attributes={"POSITION": gltf.accessor(folded)}))
    scene = load()
    frame, areas = scene.capture("normal", "face_id"), area_vectors(scene)
    for face, area in enumerate(areas):
        cosines = frame["normal"][frame["face_id"] == face] @ area / np.linalg.norm(area)
        assert cosines.min() > 0.99999


def test_a_child_is_scaled_rotated_moved_and_then_placed_by_its_parent(gltf, load):
    child = gltf.add(
        "nodes",
        mesh=gltf.square(),
        scale=[2, 3, 1],
        rotation=QUARTER_TURN_ABOUT_Z,
        translation=[1, 0, 0],
    )
    gltf.add("nodes", children=[child], matrix=[2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1])
    assert_allclose(triangles(load())[0], [(2, 0, 5), (2, 2, 5), (-4, 2, 5)], atol=1e-12)


def test_a_deep_hierarchy(gltf, load):
    node = gltf.add("nodes", mesh=gltf.square())
    for _ in range(1500):
        node = gltf.add("nodes", children=[node], translation=[1, 0, 0])
    assert load().objects[0].transform[0, 3] == 1500


def test_instances_share_their_mesh(gltf, load):
    mesh, shifts = gltf.square(), gltf.accessor(np.float32([(0, 2, 0), (0, 4, 0)]))
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": shifts}}}
    gltf.add("nodes", mesh=mesh, name="one")
    gltf.add("nodes", mesh=mesh, name="two", scale=[1, 3, 1], extensions=instancing)
    objects = load().objects
    assert [(it.name, it.transform[1, 3]) for it in objects] == [
        ("one", 0),
        ("two", 6),
        ("two", 12),
    ]
    assert objects[0].mesh is objects[1].mesh is objects[2].mesh


def test_only_the_default_scene_is_drawn(gltf, load):
    for name in "ab":
        gltf.add("scenes", nodes=[gltf.add("nodes", mesh=gltf.square(), name=name)])
    gltf.root["scene"] = 1
    with pytest.warns(UserWarning, match="other scenes"):
        assert [it.name for it in load().objects] == ["b"]


def test_hidden_nodes_hide_their_children(gltf, load):
    hidden = {"KHR_node_visibility": {"visible": False}}
    gltf.add("nodes", children=[gltf.add("nodes", mesh=gltf.square())], extensions=hidden)
    gltf.add("nodes", mesh=0, name="shown")
    assert [it.name for it in load().objects] == ["shown"]


@pytest.mark.parametrize(("scale", "front"), [([-1, 1, 1], 0), ([1, 1, -1], 180), ([-1, -1, 1], 0)])
def test_mirrored_nodes_keep_their_fronts(gltf, load, scale, front):
    gltf.add("nodes", mesh=gltf.square(), scale=scale)
    assert load(view=(front, 0)).capture("alpha")["alpha"].mean() > 0.3
    assert not load(view=(front + 180, 0)).capture("alpha")["alpha"].any()


def test_a_node_scaled_to_nothing_changes_nothing(gltf, load):
    gltf.add("nodes", mesh=gltf.square())
    alone = load().render()
    gltf.add("nodes", mesh=0, scale=[0, 0, 0])
    assert_array_equal(load().render(), alone)


def test_morph_targets_take_their_default_weights(gltf, load):
    mesh = gltf.square(targets=[{"POSITION": gltf.accessor(np.float32([(0, 0, 4)] * 4))}])
    gltf.root["meshes"][mesh]["weights"] = [0.25]
    gltf.add("nodes", mesh=mesh)
    gltf.add("nodes", mesh=mesh, weights=[0.5])
    assert_array_equal(triangles(load())[:, 0, 2], [1, 1, 2, 2])


def test_joints_alone_place_a_skinned_mesh(gltf, load):
    joints = [gltf.add("nodes", translation=[0, 0, z]) for z in (1, 9)]
    inverse_binds = np.float32([lp.transform((0, 0, -1)).T] * 2)
    skin = gltf.add("skins", joints=joints, inverseBindMatrices=gltf.accessor(inverse_binds))
    attributes = {
        "JOINTS_0": gltf.accessor(np.uint8([(0, 1, 0, 0)] * 4)),
        "WEIGHTS_0": gltf.accessor(np.float32([(0.75, 0.25, 0, 0)] * 4)),
    }
    gltf.add("nodes", mesh=gltf.square(attributes=attributes), skin=skin, translation=[50, 0, 0])
    assert_allclose(triangles(load()), SQUARE_TRIANGLES + np.array([0, 0, 2]))


def test_a_skin_under_a_mirrored_root_keeps_its_front(gltf, load):
    skin = gltf.add("skins", joints=[gltf.add("nodes", scale=[-1, 1, 1])])
    attributes = {
        "JOINTS_0": gltf.accessor(np.zeros((4, 4), np.uint8)),
        "WEIGHTS_0": gltf.accessor(np.float32([(1, 0, 0, 0)] * 4)),
        "NORMAL": gltf.accessor(np.float32([(0, 0, 1)] * 4)),
    }
    gltf.add("nodes", mesh=gltf.square(attributes=attributes), skin=skin)
    normals = load().capture("normal", camera=lp.Camera.look_at((0, 0, 3), (-0.5, 0.5, 0)))
    assert_allclose(normals["normal"][256, 256], (0, 0, 1), atol=1e-6)


def test_a_node_scaled_to_nothing_does_not_widen_the_framing(gltf, load):
    gltf.add("nodes", mesh=gltf.square())
    gltf.add("nodes", mesh=0, scale=[0, 0, 0], translation=[1000, 0, 0])
    assert_allclose(load().bounds, [(0, 0, 0), (1, 1, 0)])


def test_one_warning_names_all_that_is_not_drawn(gltf, load):
    for mode in (7, 4):
        gltf.add("nodes", mesh=gltf.square(mode=mode))
    gltf.root |= {"animations": [{}], "extensionsUsed": ["KHR_materials_sheen"]}
    with pytest.warns(
        UserWarning, match="KHR_materials_sheen; a mesh .its mode.*; animations"
    ) as found:
        assert len(load().objects) == 1
    assert [warning.filename.endswith("conftest.py") for warning in found] == [True]


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["extensionsRequired"], ["EXT_meshopt_compression"], "EXT_meshopt_compression"),
        (["asset", "version"], "1.0", "version must be 2.0"),
        (["nodes", 0, "children"], [0], "must form trees"),
        (["nodes", 0, "mesh"], -1, r"meshes\[-1\] does not exist"),
        (["nodes", 0, "scale"], "big", "model.glb"),
        (["accessors", 0, "count"], 5, "do not fit"),
        (["accessors", 0, "count"], 2, "vertex that does not exist"),
        (["accessors", 0, "componentType"], 1, "componentType must be"),
        (["meshes", 0], {}, "'primitives' is missing"),
        (["buffers"], [{"uri": "https://example.invalid/a.bin"}], "nothing is downloaded"),
        (["buffers"], [{"byteLength": 10**6}], "truncated"),
    ],
)
def test_faults_are_named(gltf, load, path, value, message):
    gltf.add("nodes", mesh=gltf.square())
    owner = gltf.root
    for key in path[:-1]:
        owner = owner[key]
    owner[path[-1]] = value
    with pytest.raises(ValueError, match=message):
        load()


def test_a_model_cannot_read_just_any_file_as_vertices(gltf, write):
    gltf.add("nodes", mesh=gltf.square())
    write("notes.txt", gltf.data)
    gltf.root["buffers"] = [{"uri": "../notes.txt", "byteLength": len(gltf.data)}]
    with pytest.raises(FileNotFoundError, match=r"notes\.txt.*root="):
        lp.load(write("download/model.gltf", json.dumps(gltf.root)))


@pytest.mark.parametrize(
    ("attribute", "values", "message"),
    [
        ("POSITION", np.float32([*SQUARE[:3], (np.nan, 0, 0)]), "must be finite"),
        ("NORMAL", np.ones((3, 3), np.float32), "NORMAL .* must have 4 elements"),
        ("COLOR_0", np.ones((4, 2), np.float32), "COLOR_0 .* 2 components"),
    ],
)
def test_a_faulty_attribute_costs_only_itself(gltf, load, attribute, values, message):
    gltf.add("nodes", mesh=gltf.square(attributes={attribute: gltf.accessor(values)}))
    gltf.add("nodes", mesh=gltf.square(attributes={"POSITION": 99}))
    with pytest.warns(UserWarning, match=message) as found:
        assert_array_equal(triangles(load())[0], SQUARE_TRIANGLES[0])
    assert "accessors[99] does not exist" in str(found[0].message)


def test_normals_and_tangents_that_an_exporter_could_not_compute(gltf, load):
    normals = np.float32([(0.6, 0, 0.8), (0, 0, 0), (np.nan,) * 3, (np.inf,) * 3])
    given = {"NORMAL": normals, "TANGENT": np.full((4, 4), np.nan, np.float32)}
    gltf.add("nodes", mesh=gltf.square(None, {k: gltf.accessor(v) for k, v in given.items()}))
    mesh = load().objects[0].mesh
    assert_allclose(mesh.normals, [(0.6, 0, 0.8)] + [(0, 0, 1)] * 3, atol=1e-6)
    assert mesh.tangents is None


class TestDraco:
    NAME = "KHR_draco_mesh_compression"

    def add(self, gltf, data, attributes):
        shapes = {"POSITION": "VEC3", "TEXCOORD_0": "VEC2", "COLOR_0": "VEC3"}
        accessors = {
            name: gltf.add("accessors", count=4, type=shapes[name], normalized=name == "COLOR_0")
            for name in attributes
        }
        packed = {self.NAME: {"bufferView": gltf.view(data), "attributes": attributes}}
        mesh = gltf.add("meshes", primitives=[{"attributes": accessors, "extensions": packed}])
        gltf.add("nodes", mesh=mesh)
        gltf.root["extensionsRequired"] = [self.NAME]

    def test_attributes_are_found_by_their_ids(self, gltf, load):
        draco = pytest.importorskip("DracoPy")
        more = {"tex_coord": SQUARE[:, :2].astype(float) / 2, "colors": np.uint8(SQUARE * 51)}
        data = draco.encode(SQUARE, SQUARE_FACES.reshape(2, 3).astype(np.uint32), **more)
        names = {0: "POSITION", 2: "COLOR_0", 3: "TEXCOORD_0"}
        stored = draco.decode(data).attributes
        self.add(gltf, data, {names[it["attribute_type"]]: it["unique_id"] for it in stored})
        scene = load()
        mesh = scene.objects[0].mesh
        assert_allclose(area_vectors(scene), [(0, 0, 0.5)] * 2, atol=1e-3)
        assert_allclose(mesh.uvs, mesh.vertices[:, :2] / 2, atol=1e-3)
        assert_allclose(mesh.colors[:, :3], mesh.vertices / 5, atol=1e-3)

    def test_damaged_data_is_named(self, gltf, load):
        pytest.importorskip("DracoPy")
        self.add(gltf, b"DRACO" + bytes(40), {"POSITION": 0})
        with pytest.raises(ValueError, match="Draco data is damaged"):
            load()

    def test_without_the_library_its_extra_is_named(self, gltf, load, monkeypatch):
        monkeypatch.setitem(sys.modules, "DracoPy", None)
        self.add(gltf, b"DRACO", {"POSITION": 0})
        with pytest.raises(ImportError, match=r"\[draco\]"):
            load()
