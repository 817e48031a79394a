"""What scenes and results put in a notebook cell."""

import base64
import io
import re
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import lightpass as lp
from lightpass._display import pictures
from lightpass._display.grid import picture_grid
from lightpass._display.views import preview
from support.showroom import ring_of_lights, showroom

GEOMETRY = ("depth", "normal", "position", "barycentrics", "uv", "albedo", "object_id", "face_id")
EVERY_BUFFER = ("color", "rgba", "alpha", *GEOMETRY, "add_passes", "terms", "lights", "passes")
EVERY_BUFFER += ("diffuse", "specular", "costs", "pass_fragments")


def decode(png):
    return np.asarray(Image.open(io.BytesIO(png)))


class Page(HTMLParser):
    def __init__(self, result):
        super().__init__()
        self.tags, self.text, self.pictures = [], "", []
        self.feed(result._repr_mimebundle_()["text/html"])

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "img":
            self.pictures.append(decode(base64.b64decode(dict(attributes)["src"].split(",")[1])))

    def handle_data(self, data):
        self.text += data


def test_a_scene_shows_its_image():
    bundle = showroom()._repr_mimebundle_(include=None, exclude=None)
    assert list(bundle) == ["image/png"]
    assert_array_equal(decode(bundle["image/png"]), showroom().render())


def test_an_empty_picture_says_why():
    scene = showroom(camera=lp.Camera.look_at((0, 0, 9), (0, 0, 20)))
    for result in (scene, scene.capture("depth", "color")):
        assert "behind the camera" in Page(result).text


def test_a_preview_keeps_a_calibrated_cameras_view():
    camera = lp.Camera.from_opencv([[900, 3, 700], [0, 950, 200], [0, 0, 1]])
    small = preview(lp.Scene(camera=camera, width=1600, height=800), 400)
    assert (small.width, small.height) == (400, 200)
    full, quarter = camera.project((1, 2, 9), 1600, 800), small.camera.project((1, 2, 9), 400, 200)
    assert_allclose(quarter[:2] + 0.5, (full[:2] + 0.5) / 4)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize("objects", [showroom().objects, ()], ids=["full", "empty"])
def test_every_buffer_has_a_picture(objects, dtype):
    scene = showroom().replace(objects=objects)
    frame = scene.capture(*EVERY_BUFFER, dtype=dtype)
    for name in frame:
        picture = frame.picture(name)
        assert picture.dtype == np.uint8
        assert picture.shape[-3:] == (72, 96, 4 if name == "rgba" else 3)
    assert_array_equal(frame.picture("color"), frame.scene.render())
    assert decode(frame._repr_mimebundle_()["image/png"]).shape[1] > 5 * 96


def test_a_frames_sheet_holds_each_picture_above_its_label():
    frame = showroom().capture("color", "normal")
    sheet = decode(frame._repr_mimebundle_()["image/png"])
    for left, name in ((4, "color"), (104, "normal")):
        assert_array_equal(sheet[4:76, left : left + 96], frame.picture(name))
        assert sheet[76:, left : left + 96].min() < 128


def test_geometry_pictures_have_known_colours():
    depth = pictures.to_picture("depth", np.array([[2, 4, np.inf]]))
    assert depth[0, :, 0].tolist() == [255, 51, 0]
    normals = pictures.to_picture("normal", np.array([[(0, 0, 1.0), (0, 0, 0)]]))
    assert normals[0].tolist() == [[128, 128, 255], [0, 0, 0]]
    ids = pictures.to_picture("object_id", np.arange(-1, 99)[None])[0]
    assert not ids[0].any()
    assert len(np.unique(ids, axis=0)) == 100
    assert pictures.encode([-1, 0.2158605, 9, np.nan]).tolist() == [0, 128, 255, 0]


def test_a_contact_sheet_cuts_long_labels_and_needs_a_picture():
    black = np.zeros((8, 8, 3), np.uint8)
    sheet = picture_grid([black, black], ["W" * 10**6, ""])
    assert sheet[12:, :100].min() < 128
    assert sheet[12:, 102:].min() == 255
    with pytest.raises(ValueError, match="at least one picture"):
        picture_grid([])


def test_the_chart_has_a_cell_for_each_object_and_light():
    tiers = showroom().classify()
    page = Page(tiers)
    titles = [fields["title"] for tag, fields in page.tags if tag == "td" and "title" in fields]
    assert titles == [f"{tiers.tier(*at)}: {tiers.reasons[at]}" for at in np.ndindex(3, 10)]
    assert "3 objects, 10 lights, 12 draw calls" in page.text
    assert "last pixel light, shared with the tier below" in page.text


def test_the_debugger_shows_its_shadow_maps_first():
    page = Page(showroom(lights=lp.directional_light(shadows=True)).debug())
    assert "2 draw calls into 1 shadow map" in page.text
    assert len(page.pictures) == 1 + 3


def test_the_debugger_and_the_comparison_show_their_pictures():
    debugger, comparison = showroom().debug(), showroom().compare_per_pixel()
    assert_array_equal(Page(debugger).pictures, [debugger.image(step) for step in range(12)])
    assert all(call.label in Page(debugger).text for call in debugger)
    assert_array_equal(Page(comparison).pictures[:2], [comparison.image, comparison.reference])
    assert "18 of 30 draw calls saved" in Page(comparison).text


@pytest.mark.parametrize("name", ['"><script>x</script>', "<b>&amp; $a_b$", "日本語"])
def test_names_stay_text(name):
    scene = showroom()
    scene = scene.replace(objects=scene.objects[1].replace(name=name))
    for page in (Page(scene.classify()), Page(scene.debug())):
        assert name in page.text
        assert not {"script", "b"} & {tag for tag, _ in page.tags}
        assert "mathjax_ignore" in page.tags[0][1]["class"]


def test_odd_names_keep_the_table_in_shape():
    item = lp.Object(lp.shapes.cube(), name="a\nb\udc80" + "c" * 10**6)
    text = repr(lp.Scene(item, lp.point_light()).classify())
    assert r"a\nb\udc80ccc" in text
    assert len(text.splitlines()) == 3
    assert len(text.encode()) < 300


@pytest.mark.parametrize("scene", [lp.Scene(), lp.Scene(lp.shapes.cube(), width=1, height=900)])
def test_bare_scenes_display(scene):
    results = (scene, scene.classify(), scene.debug(), scene.compare_per_pixel())
    for result in (*results, scene.capture("lights", "passes")):
        assert result._repr_mimebundle_()


def test_outputs_stay_small_for_a_huge_scene():
    cube, rng = lp.shapes.cube(0.1), np.random.default_rng(0)
    objects = [lp.Object(cube, None, lp.transform(at)) for at in rng.uniform(-2, 2, (1000, 3))]
    scene = lp.Scene(objects, ring_of_lights(100), width=8000, height=4000)
    frame = scene.capture("lights", width=64, height=32)
    for result in (scene, scene.classify(), scene.debug(), frame):
        assert sum(map(len, result._repr_mimebundle_().values())) < 500_000
    assert "20 of 1,000 objects, 24 of 100 lights" in Page(scene.classify()).text
    assert decode(scene._repr_mimebundle_()["image/png"]).shape == (384, 768, 3)


def test_ipython_gets_one_rich_output_and_the_repr():
    formatter = pytest.importorskip("IPython.core.formatters").DisplayFormatter()
    scene = showroom()
    for result in (scene, scene.capture(), scene.classify(), scene.debug()):
        data, _ = formatter.format(result)
        assert data.pop("text/plain") == repr(result)
        assert len(data) == 1


def test_a_classification_converts_to_a_dataframe():
    tiers = showroom().classify()
    table = tiers.to_dataframe()
    assert table.index.names == ["object", "light"]
    assert table.index.tolist() == list(np.ndindex(3, 10))
    for at, row in table.iterrows():
        assert (row["tier"], row["reason"]) == (tiers.tier(*at), tiers.reasons[at])
        assert row["name"] == ("floor", "ball", "box")[at[0]]
        assert row["type"] == ("point" if at[1] else "directional")
        assert (row["importance"], row["pass_index"]) == (
            tiers.importance[at],
            tiers.pass_index[at],
        )
    assert_array_equal(table[["base", "add", "vertex", "sh"]], tiers.weights.reshape(-1, 4))
    for bare in (lp.Scene(), lp.Scene(lp.shapes.cube()), lp.Scene(lights=lp.point_light())):
        assert bare.classify().to_dataframe().shape == (0, table.shape[1])


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    with pytest.raises(ImportError, match=re.escape('pip install ".[notebook]"')):
        lp.explore(showroom())


def test_importing_loads_no_display_library():
    code = "import sys, lightpass; assert not {'PIL', 'pandas', 'ipywidgets'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
