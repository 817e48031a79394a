"""How `assert_image` judges an image, and stores it."""

import math
import sys

import numpy as np
import pytest
from PIL import Image

import lightpass as lp
from pytest_lightpass import files, names
from pytest_lightpass.fixture import AssertImage
from pytest_lightpass.ledger import Record

NOISE = np.random.default_rng(1).integers(20, 200, (16, 20, 3), np.uint8)


@pytest.fixture
def call(request, tmp_path, monkeypatch):
    """Calls `assert_image` as the first call of a fresh run, with its baselines in `tmp_path`."""
    monkeypatch.setattr(names, "folder_for", lambda *_: tmp_path)

    def call(image, update=False, **limits):
        with monkeypatch.context() as patch:
            patch.setattr(request.config.option, "update_images", update)
            AssertImage(request.node, Record())(image, **limits)

    return call


@pytest.fixture
def verdict(call):
    """Gives the message of comparing two images, or "" if they pass."""

    def verdict(expected, actual, **limits):
        call(expected, update=True)
        try:
            call(actual, **limits)
        except AssertionError as error:
            return str(error)
        return ""

    return verdict


def edited(image, place, value):
    image = image.copy()
    image[place] = value
    return image


@pytest.mark.parametrize("dtype", ["?", "u1", "i1", "u2", ">i4", "i8", "u8", "f2", "f4", "f8"])
@pytest.mark.parametrize(
    "shape", [(5,), (3, 5), (3, 5, 1), (3, 5, 2), (3, 5, 3), (3, 5, 4), (2, 3, 5, 3)], ids=str
)
def test_any_array_is_stored_without_loss_and_its_last_bit_counts(verdict, dtype, shape):
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        image = np.random.default_rng(2).random(shape).astype(dtype)
        other = np.nextafter(image.flat[-1], dtype.type(2))
    else:
        image = np.full(shape, True if dtype.kind == "b" else np.iinfo(dtype).max, dtype)
        other = int(image.flat[-1]) - 1
    assert verdict(image, image) == ""
    assert ": 1 of " in verdict(image, edited(image, (-1,) * image.ndim, other))


def test_colour_under_clear_pixels_is_kept(verdict):
    clear = np.dstack([NOISE, np.zeros_like(NOISE[..., :1])])
    assert verdict(clear, clear) == ""
    assert "row 1, column 2" in verdict(clear, edited(clear, (1, 2, 0), 0))


def test_a_tolerance_and_a_count_of_outliers(verdict):
    actual = edited(NOISE - 2, (3, slice(4)), 255)
    assert verdict(NOISE, NOISE - 2, tolerance=2) == ""
    assert verdict(NOISE, actual, tolerance=2, outliers=4) == ""
    message = verdict(NOISE, actual, tolerance=2, outliers=3)
    assert "4 of 320 pixels differ by more than 2 (3 allowed)" in message
    assert "320 of 320" in verdict(NOISE, actual, tolerance=1.9, outliers=4)


def test_integer_differences_do_not_wrap(verdict):
    assert verdict(np.int8([[-128]]), np.int8([[127]]), tolerance=254)
    assert not verdict(np.int8([[-128]]), np.int8([[127]]), tolerance=255)


@pytest.mark.parametrize("limits", [{}, {"tolerance": 1e30}, {"psnr": 0}])
def test_nan_and_infinity_match_only_themselves(verdict, limits):
    image = np.float32([[np.nan, np.inf, -np.inf, 0]])
    assert verdict(image, image, **limits) == ""
    assert "4 of 4" in verdict(image, np.roll(image, 1), **limits)


@pytest.mark.parametrize(
    "actual", [NOISE[1:], NOISE[..., 0], NOISE.astype(int), np.dstack([NOISE, NOISE[..., 0] | 255])]
)
def test_shape_and_type_must_match(verdict, actual):
    assert "expected uint8 (16, 20, 3), got" in verdict(NOISE, actual, tolerance=255)


def test_the_worst_pixel_of_a_stack_is_named_with_its_image(verdict):
    stack = np.stack([NOISE] * 3)
    assert "image 2, row 1, column 0:" in verdict(stack, edited(stack, (2, 1, 0), 0))


def test_a_frames_tolerance_excuses_colour_and_nothing_else(verdict):
    frame = dict(lp.Scene(lp.shapes.cube(), width=8, height=8).capture("color", "depth", "face_id"))
    off = {name: buffer + 1 for name, buffer in frame.items()}
    message = verdict(frame, off, tolerance=1)
    assert [name in message for name in (".color.", ".depth.", ".face_id.")] == [False, True, True]
    assert verdict(frame, off, tolerance={"color": 1, "depth": 1.1, "face_id": 1}) == ""
    del frame["color"], off["color"]
    message = verdict(frame, off, tolerance=1.1)
    assert [name in message for name in (".depth.", ".face_id.")] == [False, True]


@pytest.mark.parametrize("white", [255, 1.0])
def test_psnr_has_its_analytic_value(verdict, white):
    pytest.importorskip("skimage")
    expected, actual = (a if white == 255 else a / 255 for a in (NOISE, NOISE + 5))
    decibels = 20 * math.log10(255 / 5)
    assert verdict(expected, actual, psnr=decibels - 0.01) == ""
    assert f"PSNR is {decibels:.4f}" in verdict(expected, actual, psnr=decibels + 0.01)
    assert "pixels differ" in verdict(expected, actual, psnr=10, tolerance=0)


def test_ssim_of_flat_images_is_its_luminance_term(verdict):
    pytest.importorskip("skimage")
    a, b, c = 0.2, 0.4, 0.01**2
    similarity = (2 * a * b + c) / (a * a + b * b + c)
    assert verdict(np.full((9, 9), a), np.full((9, 9), b), ssim=similarity - 1e-4) == ""
    assert "SSIM is 0.80" in verdict(np.full((9, 9), a), np.full((9, 9), b), ssim=similarity + 1e-4)


@pytest.mark.parametrize("kind", ["LDR", "HDR"])
def test_flip_is_that_of_its_library(verdict, kind):
    flip = pytest.importorskip("flip_evaluator")
    floats = [np.float32(image / 255) for image in (NOISE, NOISE + 9)]
    error = flip.evaluate(*floats, kind)[1]
    images = floats if kind == "HDR" else (NOISE, NOISE + 9)
    assert verdict(*images, flip=error * 1.001) == ""
    assert "FLIP error is" in verdict(*images, flip=error * 0.999)


def test_flip_sees_alpha_and_survives_a_black_reference(verdict):
    pytest.importorskip("flip_evaluator")
    black = np.zeros((8, 8, 4), np.float32)
    assert "FLIP error is" in verdict(black, edited(black, (..., 3), 1), flip=0.1)


def test_a_missing_library_gives_the_install_command(verdict, monkeypatch):
    monkeypatch.setitem(sys.modules, "flip_evaluator", None)
    with pytest.raises(ImportError, match=r"\.\[metrics\]"):
        verdict(NOISE, NOISE, flip=0.1)


@pytest.mark.parametrize("mode", ["L", "P", "RGB", "RGBA"])
def test_a_png_that_another_program_has_saved_again_still_serves(call, tmp_path, mode):
    grey = NOISE[..., :1].repeat(3, axis=-1)
    call(grey, update=True)
    (path,) = tmp_path.iterdir()
    Image.fromarray(grey[..., 0]).convert(mode).save(path)
    call(grey)
    with pytest.raises(AssertionError, match="1 of 320"):
        call(edited(grey, (0, 0, 1), 0))


@pytest.mark.parametrize("image", [NOISE, NOISE / 2], ids=["png", "npz"])
@pytest.mark.parametrize(
    "damage", [lambda data: data[:200], lambda _: b"version lfs", lambda _: b""]
)
def test_a_damaged_baseline_fails_and_can_be_replaced(call, tmp_path, image, damage):
    call(image, update=True)
    (path,) = tmp_path.iterdir()
    whole = path.read_bytes()
    path.write_bytes(damage(whole))
    with pytest.raises(AssertionError, match="cannot be read"):
        call(image)
    call(image, update=True)
    assert path.read_bytes() == whole


@pytest.mark.parametrize("image", [NOISE, NOISE / 2], ids=["png", "npz"])
def test_a_baseline_of_a_newer_format_is_neither_used_nor_replaced(call, monkeypatch, image):
    with monkeypatch.context() as patch:
        patch.setattr(files, "FORMAT", 2)
        call(image, update=True)
    with pytest.raises(files.NewerFormatError, match="has format 2"):
        call(image + 1, update=True)


@pytest.mark.parametrize(
    ("image", "limits", "error", "message"),
    [
        ("picture.png", {}, TypeError, "image must hold real numbers"),
        (None, {}, TypeError, "image must hold real numbers"),
        ({}, {}, ValueError, "image must hold buffers"),
        (NOISE, {"name": 3}, TypeError, "name must be"),
        (NOISE, {"tolerance": -1}, ValueError, "tolerance must be"),
        (NOISE, {"tolerance": math.nan}, ValueError, "tolerance must be"),
        (NOISE, {"tolerance": {"depth": 1}}, ValueError, "tolerance must name buffers"),
        (NOISE, {"outliers": 0.1}, TypeError, "outliers must be an integer"),
        (NOISE, {"ssim": 99}, ValueError, "ssim must be from 0 to 1"),
    ],
)
def test_bad_arguments_are_named_and_write_nothing(call, tmp_path, image, limits, error, message):
    with pytest.raises(error, match=message):
        call(image, update=True, **limits)
    assert not list(tmp_path.iterdir())


def test_two_calls_cannot_share_a_name(request, call):
    call(NOISE, update=True, name="twice")
    assert_image = AssertImage(request.node, Record())
    assert_image(NOISE, "twice")
    with pytest.raises(ValueError, match="'twice' again"):
        assert_image(NOISE, "twice")


@pytest.mark.parametrize("dtype", [np.int64, np.int32, np.uint32])
def test_a_measure_refuses_integers_whose_white_is_unknown(call, dtype):
    with pytest.raises(TypeError, match="psnr needs a uint8"):
        call(NOISE.astype(dtype), psnr=60)


def test_a_mask_is_not_ignored(call):
    with pytest.raises(ValueError, match="masked entries"):
        call(np.ma.masked_greater(NOISE, 100))


def test_a_batch_is_compared_as_its_images(verdict):
    scene = lp.Scene(lp.shapes.cube(), ambient=1, width=8, height=8)
    batch = scene.vary(camera=lp.Camera.look_at([(0, 0, 2), (0, 0, 4)]))
    assert verdict(batch.render(), batch) == ""
    assert "worst at image 1" in verdict(batch, batch[[0, 0]])
