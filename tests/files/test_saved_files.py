"""Files as users save them give the picture of a clean one, and cut ones give an error."""

import codecs
import json
import re

import pytest
import trimesh
from numpy.testing import assert_array_equal

import lightpass as lp
from lightpass._cli import main

from .helpers import QUADRANTS, Gltf, colors_on_square, enlarged, png
from .helpers import SQUARE as CORNERS
from .obj_text import SQUARE
from .ply_writer import INDICES, XYZ, ply

pytestmark = pytest.mark.filterwarnings("error")

IMAGE = png(enlarged(QUADRANTS))
SAVERS = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "bom": lambda data: codecs.BOM_UTF8 + data,
    "utf-16": lambda data: data.decode().encode("utf-16"),
    "no last line end": lambda data: data.rstrip(b"\n"),
    "blank lines": lambda data: data.replace(b"\n", b"\n\n"),
    "trailing spaces": lambda data: data.replace(b"\n", b" \t\n"),
}


def textured_gltf(uri):
    gltf = Gltf(images=[{"uri": uri}], textures=[{"source": 0}])
    material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
    gltf.add("nodes", mesh=gltf.square(material))
    return gltf


@pytest.fixture
def models(write, tmp_path):
    """Write a model in each format, and return the folder."""
    box = trimesh.creation.box()
    write("skin.png", IMAGE)
    write("a.obj", SQUARE)
    write("a.mtl", "newmtl paint\nmap_Kd skin.png\n")
    for suffix, kinds in {"stl": ("stl_ascii", "stl"), "ply": ("ply", "ply")}.items():
        more = {"encoding": "ascii"} if suffix == "ply" else {}
        write(f"a.{suffix}", box.export(file_type=kinds[0], **more))
        write(f"binary.{suffix}", box.export(file_type=kinds[1]))
    textured_gltf("skin.png").save(tmp_path / "binary.glb")
    compact = textured_gltf("skin.png").save(tmp_path / "a.gltf")
    write("a.gltf", json.dumps(json.loads(compact.read_text()), indent=1))
    return tmp_path


def picture(path):
    return lp.load(path, width=32, height=32).render()


@pytest.mark.parametrize("saver", SAVERS)
@pytest.mark.parametrize("name", ["a.obj", "a.ply", "a.stl", "a.gltf"])
def test_line_ends_and_encodings(models, name, saver):
    clean = picture(models / name)
    for path in (models / name, models / "a.mtl"):
        path.write_bytes(SAVERS[saver](path.read_bytes()))
    assert_array_equal(picture(models / name), clean)


@pytest.mark.parametrize("name", ["a.obj", "binary.ply", "binary.stl", "a.gltf", "binary.glb"])
def test_upper_case_and_non_ascii_names(models, name):
    clean = picture(models / name)
    assert_array_equal(
        picture(str((models / name).rename(models / f"模型 é {name.upper()}"))), clean
    )


@pytest.mark.parametrize(
    "reference",
    [
        "maps\\bär.png",
        ".\\maps\\\\bär.png",
        "Maps/BÄR.PNG",
        "maps/ba\u0308r.png",
        "C:\\Users\\someone\\maps\\bär.png",
    ],
)
def test_texture_paths_from_other_machines(write, tmp_path, reference):
    write("maps/bär.png", IMAGE)
    write("a.mtl", f"newmtl paint\nmap_Kd {reference}\n")
    for path in (write("a.obj", SQUARE), textured_gltf(reference).save(tmp_path / "a.gltf")):
        assert_array_equal(colors_on_square(lp.load(path)), QUADRANTS)


def test_a_percent_sign_that_was_not_escaped(write, tmp_path):
    write("wet%50.png", IMAGE)
    scene = lp.load(textured_gltf("wet%50.png").save(tmp_path / "a.gltf"))
    assert_array_equal(colors_on_square(scene), QUADRANTS)


@pytest.mark.parametrize(
    "name", ["a.ply", "a.stl", "a.gltf", "binary.ply", "binary.stl", "binary.glb"]
)
def test_a_file_cut_anywhere_is_an_error(models, write, name):
    data = (models / name).read_bytes().rstrip(b"\n")
    for length in range(0, len(data), 1 + len(data) // 400):
        with pytest.raises(ValueError, match=rf"cut {name}.*truncated"):
            lp.load(write(f"cut {name}", data[:length]))


def test_an_obj_cut_within_a_line_is_an_error(models, write):
    # OBJ has no counts, so a file cut after a whole corner is a valid, smaller model.
    for length in [*range(SQUARE.index(" 3/3") + 4), SQUARE.index("/4\n")]:
        with pytest.raises(ValueError, match=r"truncated|cut short"):
            lp.load(write("cut.obj", SQUARE[:length]))


@pytest.mark.parametrize("kind", ["obj", "gltf", "ply"])
def test_a_model_shows_a_picture_from_elsewhere_only_with_root(write, tmp_path, kind):
    def model(reference):
        write("upload/a.mtl", f"newmtl paint\nmap_Kd {reference}\n")
        vertex = [*XYZ, "float s", "float t"], [(*p, *p[:2]) for p in CORNERS]
        face = INDICES, [[range(4)]]
        write("upload/a.ply", ply("ascii", f"TextureFile {reference}", vertex=vertex, face=face))
        write("upload/a.obj", SQUARE)
        textured_gltf(reference).save(tmp_path / "upload/a.gltf")
        return tmp_path / f"upload/a.{kind}"

    for reference in ("../private.png", str(write("private.png", IMAGE))):
        with pytest.warns(UserWarning, match=re.escape("private.png") + ".*root="):
            assert lp.load(model(reference)).objects[0].material.color_map is None
        assert_array_equal(colors_on_square(lp.load(model(reference), root=tmp_path)), QUADRANTS)
    write("Images/0.png", IMAGE)
    assert_array_equal(colors_on_square(lp.load(model("../images/0.png"))), QUADRANTS)


@pytest.mark.parametrize("name", ["a.obj", "a.gltf"])
def test_the_command_does_not_write_over_a_file_that_it_read(models, name, capsys):
    (models / "same.png").hardlink_to(models / "skin.png")
    for output in ("skin.png", "same.png"):
        assert main(["render", str(models / name), "-o", str(models / output)]) == 1
        assert "is part of the model" in capsys.readouterr().err
        assert (models / output).read_bytes() == IMAGE
