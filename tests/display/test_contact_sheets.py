"""Contact sheets of scenes, dicts and lists, their labels, and `scene.save`."""

import io
import unicodedata

import numpy as np
import pytest
from PIL import Image

import lightpass as lp
from lightpass._display.sheets import read_stack

GAP = 4
BALL = lp.Scene(lp.shapes.sphere(), lp.directional_light((-1, -2, -1)), width=40, height=30)
FOGGY = BALL.replace(background="#4080c0")


def lettering(label):
    return lp.contact_sheet({label: np.zeros((1, 200, 3), np.uint8)}).tobytes()


def test_scenes_batches_dicts_and_lists_give_one_sheet():
    images = np.stack([BALL.render(), FOGGY.render()])
    labelled = lp.contact_sheet(images, labels=["plain", 0.5])
    np.testing.assert_array_equal(labelled[GAP : GAP + 30, GAP : GAP + 40], images[0])
    np.testing.assert_array_equal(lp.contact_sheet({"plain": BALL, 0.5: images[1]}), labelled)
    np.testing.assert_array_equal(lp.contact_sheet([BALL, FOGGY]), lp.contact_sheet(images))
    np.testing.assert_array_equal(lp.contact_sheet([[BALL], [FOGGY]]), lp.contact_sheet(images))
    batch = BALL.vary(camera=lp.Camera.look_at([(4, 0, 0), (0, 0, 4)]))
    np.testing.assert_array_equal(lp.contact_sheet(batch), lp.contact_sheet(batch.render()))


def test_images_may_differ_in_size_and_type():
    floats, depth = BALL.render(dtype=np.float32), BALL.capture("depth", width=9)["depth"]
    sheet = lp.contact_sheet([BALL, floats, depth])
    assert sheet.shape == (30 + 2 * GAP, 3 * 40 + 4 * GAP, 3)
    np.testing.assert_array_equal(sheet[:, GAP : GAP + 40], sheet[:, 2 * GAP + 40 : 2 * GAP + 80])


def test_a_frame_names_its_buffers():
    frame = BALL.capture("depth", "lights")
    assert read_stack(frame, True).captions == ["depth", "lights 0"]


def test_no_letter_is_drawn_as_a_missing_one():
    letters = ["\U000e0100", *"粗糙度鏡面ひ조θΩéŁếЖ"]
    assert len({lettering(letter) for letter in letters}) == len(letters)
    assert lettering("café") == lettering(unicodedata.normalize("NFD", "café"))


def test_a_sheet_shows_as_a_picture_and_computes_as_an_array():
    sheet = lp.contact_sheet({"ball": BALL})
    np.testing.assert_array_equal(Image.open(io.BytesIO(sheet._repr_png_())), sheet)
    assert sheet[0]._repr_png_() is None
    assert (type(sheet + 1), type(sheet.max())) == (np.ndarray, np.uint8)


def test_a_gif_takes_labels_of_any_height(tmp_path):
    lp.save_gif({"one": BALL, "two\nlines": FOGGY}, tmp_path / "film.gif")
    with Image.open(tmp_path / "film.gif") as film:
        assert (film.n_frames, film.height) == (2, len(lp.contact_sheet({"two\nlines": BALL})))
    with pytest.raises(ValueError, match="one size"):
        lp.save_gif([BALL, BALL.replace(width=9)], tmp_path / "film.gif")


@pytest.mark.parametrize(
    ("images", "labels", "message"),
    [
        ([BALL, FOGGY], ["one"], "each of the 2 images"),
        ([BALL], "one", "True, False or a list"),
        ({"both": [BALL, FOGGY]}, True, "one scene or image"),
        ({}, True, "images must"),
        (["ball.png"], True, "images must"),
    ],
)
def test_bad_sheets_are_refused(images, labels, message):
    with pytest.raises((TypeError, ValueError), match=message):
        lp.contact_sheet(images, labels=labels)


def test_a_scene_saves_what_it_renders(tmp_path):
    BALL.save(tmp_path / "ball.PNG", alpha=True, width=20)
    saved = Image.open(tmp_path / "ball.PNG")
    np.testing.assert_array_equal(saved, BALL.render(alpha=True, width=20))
    BALL.save(tmp_path / "ball.jpg")
    assert Image.open(tmp_path / "ball.jpg").format == "JPEG"


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("ball", {}, "suffix"),
        ("ball.jpg", {"alpha": True}, "transparent"),
        ("ball.png", {"dtype": np.float32}, "uint8"),
    ],
)
def test_a_scene_saves_nothing_that_its_file_cannot_hold(tmp_path, name, options, message):
    with pytest.raises(ValueError, match=message):
        BALL.save(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_any_series_of_scenes_or_frames_is_a_list():
    expected = lp.contact_sheet([BALL, FOGGY])
    for images in (iter([BALL, FOGGY]), {0: BALL, 1: FOGGY}.values(), [BALL.capture(), FOGGY]):
        np.testing.assert_array_equal(lp.contact_sheet(images), expected)
    with pytest.raises(ValueError, match="must hold one buffer"):
        lp.contact_sheet([BALL.capture("color", "depth")])


def test_two_channels_are_one_picture_that_spans_their_range():
    flow = np.tile([(-4, 4), (0, -4), (4, 0), (np.nan, np.inf), (0, 0)], (6, 1, 1))
    (picture,) = read_stack({"flow": flow}, True).pictures
    assert picture[0, :4].tolist() == [[0, 255, 0], [128, 0, 0], [255, 128, 0], [0, 0, 0]]
