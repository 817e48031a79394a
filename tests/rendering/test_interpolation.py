"""Values carried from vertices to pixels, against the geometry that each pixel's ray meets."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lightpass as lp

SIZE = {"width": 61, "height": 45}
EYE = lp.Camera.look_at((0.5, 1.5, 4), (0, 0, 0))
FLOOR = lp.Mesh([(-3, -1, 3), (3, -1, 3), (3, -1, -30), (-3, -1, -30)], [(0, 1, 2), (0, 2, 3)])
BALL = lp.shapes.sphere(0.8, 12)
SCENE = lp.Scene([FLOOR, lp.Object(BALL, transform=lp.transform((1, 0, 0)))], camera=EYE, **SIZE)


def in_the_world(scene):
    return [it.mesh.vertices @ it.transform[:3, :3].T + it.transform[:3, 3] for it in scene.objects]


def pixel_grid():
    return np.stack(np.meshgrid(np.arange(SIZE["width"]), np.arange(SIZE["height"])), axis=-1)


def test_positions_land_on_the_rays_of_their_pixels():
    """Interpolating on the screen would miss by many pixels, on a floor this deep."""
    frame = SCENE.capture("object_id")
    points, is_hit = frame.interpolate(in_the_world(SCENE)), frame["object_id"] >= 0
    assert set(np.unique(frame["object_id"])) == {-1, 0, 1}
    assert_allclose(EYE.project(points[is_hit], **SIZE)[:, :2], pixel_grid()[is_hit], atol=0.02)
    assert not points[~is_hit].any()


def test_the_flow_of_a_wall_that_slides_and_nears_is_the_analytic_one():
    focal, center = 50.0, np.array([30.0, 22.0])
    camera = lp.Camera.from_opencv([[focal, 0, center[0]], [0, focal, center[1]], [0, 0, 1]])
    corners = np.array([(-9, -9, 2), (-9, 9, 2), (9, 9, 11), (9, -9, 11)], float)
    scene = lp.Scene(lp.Mesh(corners, [(0, 1, 2), (0, 2, 3)]), camera=camera, **SIZE)
    move = np.array([0.3, -0.1, -0.5])
    later = scene.capture().interpolate(corners + move)
    flow = camera.project(later, **SIZE)[..., :2] - pixel_grid()

    slopes = (pixel_grid() - center) / focal
    depth = 6.5 / (1 - slopes[..., :1] / 2)  # the wall is z = 6.5 + x / 2
    assert_allclose(flow, focal * (move[:2] - slopes * move[2]) / (depth + move[2]), atol=1e-4)


@pytest.mark.parametrize("channels", [1, 2, 3, 5, 67])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_channel_has_the_bytes_of_plain_arithmetic(channels, dtype):
    scene = lp.Scene(BALL, width=150, height=120)
    values = np.random.default_rng(0).normal(size=(len(BALL.vertices), channels)).astype(dtype)
    frame = scene.capture("face_id", "barycentrics")
    a, b, c = np.moveaxis(values[BALL.faces[frame["face_id"]]], 2, 0)
    _, toward_b, toward_c = np.moveaxis(frame["barycentrics"][..., None], 2, 0)
    expected = a + (toward_b * (b - a) + toward_c * (c - a))
    expected[frame["face_id"] < 0] = -7
    for threads in (1, 3):
        assert frame.interpolate(values, background=-7, threads=threads).tobytes() == (
            expected.tobytes()
        )


def test_a_mesh_that_the_core_splits_or_reorders_keeps_its_vertex_numbers():
    ball = lp.shapes.sphere(1, 64)
    mesh = lp.Mesh(ball.vertices, ball.faces, face_colors=np.ones((len(ball.faces), 3)))
    for _ in range(4):  # it is clustered from its third frame on
        frame = lp.Scene(mesh, **SIZE).capture("position")
        assert_allclose(frame.interpolate(mesh.vertices), frame["position"], atol=1e-3)


def test_every_way_of_naming_the_objects_values():
    frame = SCENE.capture("object_id")
    floor, ball = values = in_the_world(SCENE)
    expected = frame.interpolate(values)
    assert_array_equal(frame.interpolate(np.concatenate(values)), expected)
    assert_array_equal(frame.interpolate([floor.tolist(), ball.tolist()]), expected)
    assert_array_equal(frame.interpolate([floor[:, 1], ball[:, 1]]), expected[..., 1])
    only_ball = np.where(frame["object_id"][..., None] == 1, expected, np.nan)
    assert_array_equal(frame.interpolate([None, ball], background=np.nan), only_ball)
    assert_array_equal(frame.interpolate({-1: ball}, background=np.nan), only_ball)


def test_instances_share_one_array_and_a_shared_value_comes_through_exactly():
    poses = lp.transform([(-1, 0, 0), (1, 0, 0)])
    frame = lp.Scene(lp.instances(BALL, None, poses), **SIZE).capture("object_id")
    found = frame.interpolate([0.1] * len(BALL.vertices))
    assert_array_equal(found, np.where(frame["object_id"] >= 0, 0.1, 0))


def test_a_batch_takes_values_for_all_its_frames_or_for_each():
    shapes = BALL.vertices * np.array([1, 0.7, 1.2], np.float32)[:, None, None]
    batch = SCENE.vary(vertices={1: shapes})
    frame = batch.capture("depth")
    shared, own = frame.interpolate({1: shapes[0]}), frame.interpolate([FLOOR.vertices, shapes])
    for k, scene in enumerate(batch):
        assert_array_equal(shared[k], scene.capture().interpolate({1: shapes[0]}))
        assert_array_equal(own[k], scene.capture().interpolate([FLOOR.vertices, shapes[k]]))
    assert batch[:0].capture().interpolate({1: shapes[0]}).shape == (0, 45, 61, 3)


def test_spoilt_ids_give_the_background():
    frame = SCENE.capture("object_id", "face_id")
    frame["face_id"][:20], frame["object_id"][20:] = 2**31 - 1, 2
    assert not frame.interpolate(in_the_world(SCENE)).any()


@pytest.mark.parametrize(
    ("values", "error", "message"),
    [
        (np.zeros((5, 2)), ValueError, "a row for each of the scene's"),
        ([np.zeros((4, 2))], ValueError, "each of 2 objects, got 1"),
        ([np.zeros((5, 2)), None], ValueError, r"values\[0\] must have a row for each of 4"),
        ([np.zeros((4, 2)), BALL.vertices], ValueError, "one number of channels"),
        ([None, None], ValueError, "got none"),
        ({2: np.zeros(4)}, ValueError, "each key of values"),
        (np.zeros((1, 4, 2)), ValueError, r"shape \(V,\) or \(V, C\)"),
        ("red", TypeError, "real numbers"),
    ],
)
def test_bad_values_are_refused(values, error, message):
    with pytest.raises(error, match=message):
        SCENE.capture().interpolate(values)


def test_a_point_gives_its_own_row_and_a_line_runs_between_its_ends_in_perspective():
    ends = np.array([(-1, 0.2, 2.5), (4, -0.5, -12)])
    dots = lp.Points([(-1, 1, 0), (1, 1, 0)], size=5)
    frame = SCENE.capture("object_id", "face_id", objects=[dots, lp.Lines(ends, width=1)])
    found, ids = frame.interpolate([dots.vertices, ends]), frame["object_id"]
    assert set(frame["face_id"][ids == 0]) == {0, 1}
    assert_array_equal(found[ids == 0], dots.vertices[frame["face_id"][ids == 0]])
    misses = EYE.project(found[ids == 1], **SIZE)[:, :2] - pixel_grid()[ids == 1]
    assert len(misses) > 30
    assert np.hypot(*misses.T).max() < 0.71
