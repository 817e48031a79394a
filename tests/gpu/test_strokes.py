"""Points and lines give the CPU's bytes. The random scenes of test_same_bytes.py hold more."""

import numpy as np
import pytest

import lightpass as lp
from gpu.helpers import assert_same
from rendering import test_points_and_lines as cases
from rendering import test_reproducibility as hashed
from support.gpus import CRAMPED, emulated


@pytest.mark.usefixtures("on_both_devices")
class TestClipping(cases.TestClipping):
    pass


@pytest.mark.usefixtures("on_both_devices")
def test_the_cases_where_rules_decide():
    cases.TestCoverage().test_a_point_is_a_square_with_its_top_and_left_edges(90)
    cases.TestCoverage().test_a_blended_path_is_blended_once_at_its_joints()
    cases.TestCoverage().test_a_line_seen_end_on_is_a_dot_of_its_nearer_end()
    cases.TestDepth().test_the_nearest_wins_and_of_equals_the_first()


@pytest.mark.usefixtures("on_both_devices")
class TestShading(cases.TestShading):
    pass


def test_full_queues_change_nothing():
    with emulated(CRAMPED) as device:
        assert_same(hashed.strokes(), device, "color", "face_id", width=90, height=70)


def test_a_batch_of_their_vertices(device):
    shapes = np.random.default_rng(0).normal(size=(3, 40, 3))
    objects = [lp.Points(shapes[0], normals=shapes[1], size=5), lp.Lines(shapes[0], width=2)]
    scene = lp.Scene(objects, hashed.many_lights(5), width=50, height=40)
    assert_same(scene.vary(vertices={0: shapes, 1: -shapes}), device, "color", "depth", "normal")
