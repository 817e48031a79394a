"""What cannot be read is refused or named, with its cause."""

import codecs
import re
import warnings

import numpy as np
import pytest

import lightpass as lp
from lightpass._files.unity import prefabs
from support.platforms import needs_posix
from support.unity_project import CUBE, File, local, xyz

LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\0\0\6\xfe\0\0\x13h\0\0\0\x0f", "binary.*Force Text"),
        (b"\0\0\x37\x9a\0\0\x3f\x58\0\0\0\x0f5.1.0f3\0", "binary.*Force Text"),
        (LFS_POINTER, "Git LFS pointer"),
        ("%YAML 1.1\n<<<<<<< HEAD\n", "merge conflict"),
        ("%YAML 1.1\n", "truncated"),
        ("%YAML 1.1\n--- !u!4 &1\nTransform:\n  m_Father: {fileI", "damaged or truncated"),
        ("%YAML 1.1\n--- !u!4 &1\nTransform:\n  m_Father: " + "[" * 9999 + "]" * 9999, "damaged"),
    ],
    ids=["binary", "binary with its version", "lfs", "conflict", "empty", "truncated", "deep"],
)
def test_a_scene_that_is_not_unitys_text(project, content, cause):
    project.write("Main.unity", content)
    with pytest.raises(ValueError, match=cause):
        lp.load(project.path("Main.unity"))


@pytest.mark.parametrize(("package", "name"), [("universal", "URP"), ("high-definition", "HDRP")])
def test_a_scriptable_pipeline_is_named(project, load, package, name):
    project.settings("GraphicsSettings", m_CustomRenderPipeline=project.reference("Pipeline"))
    (project.folder / "Packages").mkdir()
    manifest = f'{{"dependencies": {{"com.unity.render-pipelines.{package}": "1"}}}}'
    (project.folder / "Packages" / "manifest.json").write_text(manifest)
    with pytest.raises(ValueError, match=f"uses {name}, and"):
        load()


def test_one_warning_names_all_that_is_not_drawn(project, scene, load):
    texture = project.write("Wall.png", LFS_POINTER)
    scene.shape("Wall", CUBE, project.material("Wall", _MainTex=texture), MonoBehaviour={})
    scene.shape("Odd", CUBE, project.reference("Gone.mat"), ParticleSystem={}, Terrain={})
    scene.instance(project.reference("Gone.prefab"))
    with pytest.warns(UserWarning, match="not drawn") as caught:
        loaded = load()
    (message,) = [str(it.message) for it in caught]
    for words in (
        "scripts",
        "particles",
        "terrain",
        "Wall.png is a Git LFS",
        "no prefab",
        "magenta",
    ):
        assert words in message
    assert loaded.objects[1].material == lp.UnlitMaterial((1, 0, 1))


def test_a_prefab_cycle_is_refused(project, scene, load):
    for name, inner in ("AB", "BA"):
        prefab = File()
        prefab.instance(project.reference(f"{inner}.prefab"))
        scene.instance(project.write(f"{name}.prefab", prefab))
    with pytest.raises(ValueError, match=r"contains itself: A\.prefab > B\.prefab > A\.prefab"):
        load()


@pytest.mark.parametrize(
    ("copies", "message"), [(1, "nested more than 64"), (9, "more than 5,000")]
)
def test_runaway_prefabs_are_refused(project, scene, load, monkeypatch, copies, message):
    monkeypatch.setattr(prefabs, "MAX_PARTS", 5000)
    prefab = File()
    prefab.shape("Seed")
    for level in range(70 if copies == 1 else 12):
        inner, prefab = project.write(f"{level}.prefab", prefab), File()
        for _ in range(copies):
            prefab.instance(inner)
    scene.instance(inner)
    with pytest.raises(ValueError, match=message):
        load()


def test_a_loop_of_parents_is_refused(scene, load):
    scene.shape("A", parent=1011)
    scene.shape("B", parent=1001)
    with pytest.raises(ValueError, match="its own ancestor"):
        load()


def test_a_bad_number_names_its_field(scene, load):
    scene.add("Transform", m_GameObject=local(scene.node("A")), m_LocalScale=xyz("NaN", 1, 1))
    with pytest.raises(ValueError, match=r"m_LocalScale\.x must be a number, got 'NaN'"):
        load()


@needs_posix
def test_a_link_out_of_the_project_is_not_followed(project, scene, load, tmp_path):
    texture = project.write("Secret.png", np.zeros((2, 2), np.uint8))
    project.path("Secret.png").rename(tmp_path / "Secret.png")
    project.path("Secret.png").symlink_to(tmp_path / "Secret.png")
    scene.shape("Box", CUBE, project.material("Leak", _MainTex=texture))
    with pytest.warns(UserWarning, match="outside the project"):
        assert load().objects[0].material.color_map is None


def test_a_reference_cannot_name_a_path(project, scene, load, tmp_path):
    project.material("Red", _Color=(1, 0, 0))
    outside = project.path("Materials/Red.mat").rename(tmp_path / "Red.mat")
    scene.shape("Box", CUBE, {"fileID": 2100000, "guid": "0", "path": outside})
    with pytest.warns(UserWarning, match="magenta"):
        load()


def test_windows_line_ends_and_a_byte_order_mark_change_nothing(project, scene, load):
    scene.shape("Box", CUBE, project.material("Red", _Color=(1, 0, 0)))
    clean = load()
    for path in filter(lambda it: it.is_file(), project.folder.rglob("*")):
        path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n"))
    assert lp.load(project.path("Scenes/Main.unity"), width=32, height=32) == clean


def test_any_damaged_value_gives_a_scene_or_a_value_error(project, scene):
    prefab = File()
    prefab.shape("Box", CUBE, project.material("Red", _Color=(1, 0, 0)))
    scene.instance(project.write("Box.prefab", prefab), [(1001, "m_LocalPosition.x", 1)])
    scene.light(0, m_Range=3, m_Shadows={"m_Type": 2, "m_Resolution": 1}, m_Cookie=local(0))
    scene.camera(m_ClearFlags=2, **{"field of view": 50})
    scene.lighting(m_Fog=1, m_FogDensity=0.1)
    text, outcomes = str(scene), set()
    for k, value in enumerate(re.finditer(r"(?<=: )[^\s,{}]+|(?<=: )\{.*\}", text)):
        wrong = ("[1]", "{a: 1}", "-7", "1e999", "x", "")[k % 6]
        project.write("Main.unity", text[: value.start()] + wrong + text[value.end() :])
        with warnings.catch_warnings(action="ignore"):
            try:
                lp.load(project.path("Main.unity"), width=8, height=8).render()
                outcomes.add("scene")
            except ValueError:
                outcomes.add("error")
    assert outcomes == {"scene", "error"}


def test_a_model_of_another_format_is_not_taken_for_a_binary_prefab(project, scene, load):
    model = project.write("Tree.glb", b"glTF\2\0\0\0")
    scene.instance(model)
    scene.shape("Tree", model)
    with pytest.warns(UserWarning, match=r"mesh \(Tree.glb is not read.*prefab \(Tree.glb is not"):
        load()
