"""Loading costs in proportion to the file, and counts that it cannot hold cost nothing."""

import time
import tracemalloc

import numpy as np
import pytest

import lightpass as lp

from .helpers import SQUARE, Gltf, png
from .obj_text import CORNERS, UVS
from .ply_writer import FORMATS, INDICES, XYZ, ply

pytestmark = [pytest.mark.resources, pytest.mark.filterwarnings("ignore::UserWarning")]

FACET = (
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n"
)
HUGE = 1_500_000_000


def assert_refused_at_once(path, message):
    start = time.process_time()
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=message):
            lp.load(path)
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()
    assert time.process_time() - start < 1


@pytest.mark.parametrize("encoding", FORMATS)
@pytest.mark.parametrize("count", [HUGE, 10**30])
@pytest.mark.parametrize("element", ["vertex 4", "face 1"])
def test_ply_counts(write, encoding, count, element):
    data = ply(encoding, vertex=(XYZ, SQUARE), face=(INDICES, [[range(3)]]))
    data = data.replace(element.encode(), f"{element[:-2]} {count}".encode())
    assert_refused_at_once(write("a.ply", data), "truncated")


@pytest.mark.parametrize("size", [HUGE, -1])
def test_the_size_of_a_ply_list(write, size):
    for encoding, row in (
        (FORMATS[0], b"%d 0 1 2\n" % size),
        (FORMATS[1], np.int32([size, 0, 1, 2]).tobytes()),
    ):
        data = ply(encoding, vertex=(XYZ, SQUARE), face=(["list int int vertex_indices"], []))
        assert_refused_at_once(
            write("a.ply", data.replace(b"face 0", b"face 1") + row), "truncated"
        )


def test_an_stl_count(write):
    assert_refused_at_once(
        write("a.stl", bytes(80) + np.uint32(HUGE).tobytes() + bytes(50)), "truncated"
    )


@pytest.mark.parametrize("has_view", [True, False])
@pytest.mark.parametrize("accessor", [0, 2], ids=["positions", "indices"])
def test_gltf_counts(gltf, tmp_path, has_view, accessor):
    gltf.add("nodes", mesh=gltf.square())
    gltf.root["accessors"][accessor]["count"] = HUGE
    if not has_view:
        del gltf.root["accessors"][accessor]["bufferView"]
    assert_refused_at_once(gltf.save(tmp_path / "a.glb"), str(HUGE))


def test_instances_of_instances(gltf, tmp_path):
    shifts = {"attributes": {"TRANSLATION": gltf.accessor(np.zeros((50_000, 3), np.float32))}}
    node = {"mesh": gltf.square(), "extensions": {"EXT_mesh_gpu_instancing": shifts}}
    gltf.root["nodes"] = [node] * 100
    assert_refused_at_once(gltf.save(tmp_path / "a.glb"), "at most 4194304 objects")


@pytest.mark.parametrize(
    "line",
    [
        "v " + "123456 " * 30 + "x",
        "v " + "1" * 50_000 + "x 0 0",
        "f " + "1/1/1 " * 9000 + "x",
        " " * 50_000 + "v x",
    ],
    ids=["numbers", "digits", "corners", "spaces"],
)
def test_a_malformed_obj_line(write, line):
    assert_refused_at_once(write("a.obj", f"{line}\nv x\n"), "malformed")


def parts(count, libraries="a.mtl"):
    faces = "".join(f"usemtl {k}\nf 1/1 2/2 3/3\n" for k in range(count))
    return f"mtllib {libraries}\n{CORNERS}{UVS}{faces}"


def solids(write, count):
    return write("a.stl", f"solid a\n{FACET}endsolid a\n" * count)


def materials_on_one_atlas(write, count):
    write("a.png", png(np.full((count, 2048, 4), 128)))
    maps = "map_Kd a.png\nmap_d -imfchan g a.png\nmap_Pr a.png\nbump a.png\n"
    write("a.mtl", "".join(f"newmtl {k}\n{maps}" for k in range(count)))
    return write("a.obj", parts(count))


def files_in_another_case(write, count):
    for k in range(count):
        write(f"m{k}.mtl", f"newmtl {k}\nmap_Kd gone{k}.png\n")
    return write("a.obj", parts(count, " ".join(f"M{k}.mtl" for k in range(count))))


def buffers_in_one_file(write, count):
    gltf = Gltf()
    for _ in range(count):
        gltf.add("nodes", mesh=gltf.square())
    for k, view in enumerate(gltf.root["bufferViews"]):
        view["buffer"] = gltf.add("buffers", uri=f"{'./' * (k % 9)}a.bin", byteLength=1)
    gltf.data, folder = b"", write("a.bin", gltf.data + bytes(20_000 * count)).parent
    return gltf.save(folder / "a.gltf")


GROWING = (solids, materials_on_one_atlas, files_in_another_case, buffers_in_one_file)


@pytest.mark.parametrize("make", GROWING)
def test_time_is_linear(write, make):
    def seconds(count):
        path, start = make(write, count), time.process_time()
        assert len(lp.load(path, view=(0, 0)).objects) == count
        return time.process_time() - start

    seconds(1)
    assert seconds(500) < 30 * seconds(50)


def test_materials_share_the_images_that_are_made_for_them(write):
    first, second = (it.material for it in lp.load(materials_on_one_atlas(write, 2)).objects)
    assert first.color_map.image is second.color_map.image
    assert first.metallic_roughness_map.image is second.metallic_roughness_map.image
