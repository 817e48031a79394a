"""Baked light in files."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import lightpass as lp
from support import awkward_models
from support.indirect import bake, floats, floor, from_above

pytest.importorskip("embreex")
pytest.importorskip("xatlas")

FORMAT_1 = Path(__file__).parents[1] / "formats/baked-1.npz"


def unbaked():
    box = lp.Object(lp.shapes.cube(0.5), lp.StandardMaterial(0.7, metallic=0.5))
    objects = [floor(0.5), box, box.replace(transform=lp.transform((0.7, 0, 0)))]
    return from_above(objects, lp.directional_light((1, -2, 0), bake="baked"), ambient=0.2)


def baked_scene():
    probe = lp.ReflectionProbe((0, 0.5, 0), [(-1, -1, -1), (1, 1, 1)], importance=3)
    options = {"light_probes": [(0, 1, 0), (1, 1, 0)], "reflection_size": 4, "texels_per_unit": 3}
    return bake(unbaked(), reflection_probes=probe, dynamic=2, **options)


@pytest.fixture(scope="module")
def baked():
    return baked_scene()


@pytest.fixture
def path(tmp_path, baked):
    lp.save_baked(tmp_path / "room.light", baked)
    return tmp_path / "room.light"


def rewrite(path, change):
    with np.load(path, allow_pickle=False) as stored:
        arrays = dict(stored)
    change(arrays)
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)


def test_loading_restores_the_scene(path, baked):
    assert lp.load_baked(path, unbaked()) == baked
    assert np.array_equal(floats(lp.load_baked(path, baked)), floats(baked))
    assert list(path.parent.iterdir()) == [path]


def test_a_file_of_version_1_still_opens(baked):
    loaded = lp.load_baked(FORMAT_1, unbaked())
    assert np.abs(floats(loaded) - floats(baked)).mean() < 0.01
    with pytest.raises(ValueError, match="object 0 has moved"):
        lp.load_baked(FORMAT_1, unbaked().replace(objects=unbaked().objects[::-1]))


@pytest.mark.parametrize("name", awkward_models.FILES)
def test_version_1_fits_a_model_whose_faces_are_mended(name, tmp_path):
    stem = FORMAT_1.parent / "mended-1" / Path(name).stem
    scene = awkward_models.unbaked(tmp_path / name, awkward_models.FILES[name])
    scene = pickle.loads(pickle.dumps(scene))
    loaded = lp.load_baked(f"{stem}.npz", scene)
    with np.load(f"{stem}-corners.npz") as stored:  # each face's corners then: position and uvs2
        triangles = list(stored.values())
    for item, fresh, then in zip(loaded.objects, scene.objects, triangles, strict=True):
        mesh = item.mesh
        now = np.hstack([mesh.vertices, mesh.uvs2])[mesh.faces]
        assert as_sets(now) == as_sets(then)
        assert (len(now), item.material) == (len(fresh.mesh.faces), fresh.material)
        a, b, c = mesh.vertices[mesh.faces.T]
        assert (np.sum(np.cross(b - a, c - a) * mesh.normals[mesh.faces[:, 0]], axis=1) > 0).all()

    lp.save_baked(tmp_path / "again", loaded)
    assert lp.load_baked(tmp_path / "again", scene) == loaded
    moved = [item.replace(transform=lp.transform((0, 0.1, 0))) for item in scene.objects]
    with pytest.raises(ValueError, match="has moved"):
        lp.load_baked(f"{stem}.npz", scene.replace(objects=moved))


def test_version_1_lights_all_of_a_polygon_that_it_had_only_a_part_of(tmp_path):
    scene = awkward_models.unbaked(tmp_path / "hexagon.ply", awkward_models.HEXAGON)
    loaded = lp.load_baked(FORMAT_1.parent / "mended-1/hexagon.npz", scene)
    view = {"camera": lp.Camera.look_at((1, 4, 2), (1, 0, 1)), "width": 32, "height": 32}
    frame = loaded.capture("lightmap", "face_id", **view)
    assert set(frame["face_id"].ravel()) == {-1, *range(8)}
    assert frame["lightmap"][frame["face_id"] >= 0].min() > 0.01


def as_sets(triangles):
    return {frozenset(map(tuple, corners)) for corners in triangles.tolist()}


def test_a_dynamic_object_may_move(path):
    *static, box = unbaked().objects
    lp.load_baked(path, unbaked().replace(objects=[*static, box.replace(transform=None)]))


def test_a_change_to_any_one_vertex_is_refused(tmp_path):
    ground = lp.shapes.plane(4, 12)
    ground = ground.replace(uvs2=ground.uvs)
    lp.save_baked(tmp_path / "b", lp.Scene(lp.Object(ground, lightmap=np.ones((8, 8, 3)))))
    for vertex in range(len(ground.vertices)):
        raised = ground.vertices.copy()
        raised[vertex, 1] += 0.01
        with pytest.raises(ValueError, match="changed shape"):
            lp.load_baked(tmp_path / "b", lp.Scene(ground.replace(vertices=raised)))


@pytest.mark.parametrize("east", [0, 5e6], ids=["at the origin", "at map coordinates"])
def test_a_static_object_without_a_lightmap_may_not_move_either(tmp_path, east):
    def walled(shift):
        return lp.Scene(lp.Object(lp.shapes.cube(), None, lp.transform((east + shift, 0, 0))))

    baked = bake(walled(0), lightmaps=False, light_probes=[(east, 2, 0)])
    lp.save_baked(tmp_path / "b", baked)
    assert lp.load_baked(tmp_path / "b", walled(1e-6)).light_probes == baked.light_probes
    with pytest.raises(ValueError, match="object 0 has moved"):
        lp.load_baked(tmp_path / "b", walled(0.01))


def test_dynamic_objects_stay_so_unless_a_bake_lists_others(baked):
    assert [item.dynamic for item in baked.objects] == [False, False, True]
    for options, expected in ({}, [False, False, True]), ({"dynamic": 1}, [False, True, False]):
        again = bake(baked, texels_per_unit=3, reflection_size=4, **options)
        assert [item.dynamic for item in again.objects] == expected
        assert [item.lightmap is None for item in again.objects] == expected


def test_another_scene_is_refused(path):
    ground, box, other = unbaked().objects
    changes = [
        ({"objects": [ground, box]}, "object count is 3"),
        ({"objects": [ground, other, box]}, "object 1 has moved"),
        ({"objects": [box, ground, other]}, "object 0 has moved or changed shape"),
        ({"lights": lp.directional_light((1, -2, 0))}, "baked light count"),
        ({"color_space": "gamma"}, "color space"),
    ]
    for fields, message in changes:
        with pytest.raises(ValueError, match=message):
            lp.load_baked(path, unbaked().replace(**fields))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda arrays: arrays.update(lightpass_baked_version=3), "needs a newer lightpass"),
        (lambda arrays: arrays.pop("lightpass_baked_version"), "not written by save_baked"),
        (lambda arrays: arrays.pop("lightmap/0/uvs2"), "lacks the array"),
        (lambda arrays: arrays["lightmap/0/faces"].fill(99), "cannot be loaded"),
        (lambda arrays: arrays.update(extra=np.array([print], object)), "allow_pickle"),
    ],
)
def test_an_altered_file_is_refused(path, change, message):
    rewrite(path, change)
    with pytest.raises(ValueError, match=message):
        lp.load_baked(path, unbaked())


def test_a_truncated_file_is_refused(path):
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ValueError, match=r"room\.light cannot be loaded"):
        lp.load_baked(path, unbaked())


def test_a_failed_save_leaves_the_old_file(path, baked, monkeypatch):
    def fill_the_disk(file, **arrays):
        file.write(b"PK")
        raise OSError("no space left")

    monkeypatch.setattr(np, "savez", fill_the_disk)
    with pytest.raises(OSError, match="no space"):
        lp.save_baked(path, baked)
    assert lp.load_baked(path, unbaked()) == baked
    assert list(path.parent.iterdir()) == [path]


def test_a_baked_light_that_has_changed_is_refused(tmp_path):
    def scene(baked, mixed):
        return lp.Scene(lights=lp.point_light(intensity=(baked, mixed), bake=("baked", "mixed")))

    lp.save_baked(path := tmp_path / "light.npz", scene(1, 1))
    assert lp.load_baked(path, scene(1, 2)) == scene(1, 2)
    with pytest.raises(ValueError, match="has moved or changed"):
        lp.load_baked(path, scene(2, 1))
