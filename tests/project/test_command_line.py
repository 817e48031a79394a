import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import lightpass as lp
from files.helpers import Gltf
from lightpass._cli import main
from lightpass._demo import demo_scene


@pytest.fixture(autouse=True)
def _folder_with_a_box(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trimesh.creation.box().export("box.obj")


@pytest.fixture
def run(capsys):
    """Run a command line, and return its status, output and errors."""

    def run(line):
        try:
            status = main(line.split())
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def read(name):
    with Image.open(name) as image:
        return np.asarray(image)


def test_the_demo_writes_a_picture_and_says_so():
    command = [sys.executable, "-m", "lightpass", "demo"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("Wrote demo.png (1280x720)\n", "")
    assert_array_equal(read("demo.png"), demo_scene().render())


def test_the_demo_shows_every_tier_shadows_and_anti_aliasing():
    scene = demo_scene().replace(width=320, height=180)
    frame = scene.capture("color", "main", "add", "vertex", "sh")
    assert all(frame[tier].max() > 0.01 for tier in ("main", "add", "vertex", "sh"))
    lights = scene.lights.copy()
    lights["shadows"] = False
    for plain in (scene.render(lights=lights), scene.render(samples=1)):
        assert (np.abs(plain.astype(int) - frame["color"]) > 10).mean() > 0.005


def test_render_frames_and_lights_a_real_model(assets):
    model = str(assets / "meshes" / "koala.obj")
    assert main(["render", model, "-o", "koala.png", "-s", "128x128", "-q"]) == 0
    frame = lp.load(model, width=128, height=128).capture("object_id")
    seen = read("koala.png")[frame["object_id"] >= 0]
    assert len(seen) > 0.15 * 128 * 128
    assert seen.mean() > 80
    assert seen.std() > 15


def test_render_draws_what_load_does(run):
    assert run("render box.obj") == (0, "Wrote render.png (1024x1024)\n", "")
    line = "render box.obj -o a.PNG -s 60x40 --view -30 20 --samples 2 --background teal -q"
    more = "--exposure 2 --tone-mapping aces --pixel-light-count 0 --color-space gamma --threads 1"
    assert run(f"{line} {more}") == (0, "", "")
    scene = lp.load("box.obj", view=(-30, 20), width=60, height=40, samples=2, background="#008080")
    changes = {
        "exposure": 2,
        "tone_mapping": "aces",
        "pixel_light_count": 0,
        "color_space": "gamma",
    }
    assert_array_equal(read("a.PNG"), scene.render(**changes))


@pytest.mark.parametrize("suffix", ["jpg", "webp", "tif", "bmp"])
def test_the_suffix_chooses_the_format(run, suffix):
    for name in ("a.png", f"a.{suffix}"):
        assert run(f"render box.obj -s 64 -o {name}")[0] == 0
    assert Path(f"a.{suffix}").read_bytes()[:4] != Path("a.png").read_bytes()[:4]
    assert np.abs(read(f"a.{suffix}").astype(int) - read("a.png")).mean() < 2


def test_raw_depth_from_a_given_camera(run):
    run("render box.obj --eye 0 0 3 --target 0 0 -1 --fov 5 -s 8 --buffer depth -o depth.npy")
    assert_allclose(np.load("depth.npy"), np.full((8, 8), 2.5), rtol=1e-6)


def test_a_cost_as_numbers(run):
    run("render box.obj -s 16 --samples 1 --buffer depth_complexity -o faces.npy")
    assert np.load("faces.npy")[[0, 8], [0, 8]].tolist() == [0, 2]  # both sides are drawn


def test_a_transparent_background(run):
    run("render box.obj -s 32 --transparent")
    assert read("render.png")[[0, 16], [0, 16], 3].tolist() == [0, 255]


def test_shadows_only_darken(run):
    trimesh.creation.torus(1, 0.4).export("ring.ply")
    run("render ring.ply -s 64 -o plain.png")
    run("render ring.ply -s 64 -o shadowed.png --shadows")
    change = read("shadowed.png").astype(int) - read("plain.png")
    assert change.max() <= 0
    assert change.min() < -20


def test_a_wireframe_is_drawn_over_the_model(run):
    run("render box.obj -s 64 --wireframe --buffer object_id -o ids.npy")
    assert set(np.load("ids.npy").flat) == {-1, 0, 1}


def test_a_cloud_is_drawn_at_any_size(run):
    Path("cloud.obj").write_text("v 0 0 0\nv 1 1 1\n", encoding="utf-8")
    run("render cloud.obj -s 64 --point-size 3 --buffer object_id -o ids.npy")
    assert (np.load("ids.npy") == 0).sum() == 18


def test_classify_prints_the_table(run):
    assert str(lp.load("box.obj").classify()) in run("render box.obj -s 8 --classify")[1]


def test_warnings_are_single_lines(run):
    Path("wire.obj").write_text(Path("box.obj").read_text() + "\ncurv 0 1 1 2\n")
    assert run("render wire.obj -s 8 -q") == (
        0,
        "",
        "lightpass: warning: wire.obj: not drawn: free-form curves\n",
    )
    status, _, errors = run("render box.obj -s 8 --eye 0 0 3 --target 0 0 9")
    assert status == 0
    assert "behind" in errors


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("render absent.obj", 1, "No such file or directory: absent.obj"),
        ("render cut.glb", 1, "cut.glb: truncated"),
        ("render box.obj -o absent/a.png", 1, "the folder absent does not exist"),
        ("render box.obj -s 999999", 1, "width must be from"),
        ("render box.obj --eye 0 0 0", 1, "eye and target must differ"),
        ("", 2, "COMMAND"),
        ("render box.obj -o box.obj", 2, "must end in"),
        ("render box.obj -s 0x4", 2, "like 800x600"),
        ("render box.obj --background nothing", 2, "must be a name"),
        ("render box.obj --fov 20", 2, "need --eye"),
        ("render box.obj --transparent -o a.jpg", 2, "format with alpha"),
        ("demo --pixel-light-count many", 2, "whole number"),
    ],
)
def test_errors_are_clean_and_lose_nothing(run, line, status, message):
    Path("cut.glb").write_bytes(b"glTF\2\0")
    Path("render.png").write_text("an earlier picture")
    got, output, errors = run(line)
    assert (got, output) == (status, "")
    assert message in errors.splitlines()[-1]
    assert Path("render.png").read_text() == "an earlier picture"


def test_the_version(run):
    assert run("--version") == (0, f"lightpass {lp.__version__}\n", "")


def lit_square(**light):
    gltf = Gltf(extensions={"KHR_lights_punctual": {"lights": [light]}})
    gltf.add("nodes", extensions={"KHR_lights_punctual": {"light": 0}}, translation=[0, 0, 9])
    gltf.add("nodes", mesh=gltf.square({"pbrMetallicRoughness": {"metallicFactor": 0}}))
    gltf.save(Path("lit.glb"))


def test_exposure_scales_what_the_models_lights_have_set(run):
    lit_square(type="directional", intensity=683)
    assert run("render lit.glb -o half.png -s 33 --exposure 0.5")[0] == 0
    assert_allclose(np.asarray(Image.open("half.png"))[16, 16], 188, atol=4)  # 0.5 in sRGB


def test_a_model_that_its_lights_do_not_reach_gets_a_warning(run):
    lit_square(type="point", range=1)
    assert "No light reaches" in run("render lit.glb -o dark.png -s 33")[2]
