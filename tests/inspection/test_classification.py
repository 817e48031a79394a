"""Which tier each light lands in: Unity's published cases, and our rules where it has none."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lightpass as lp

BASE, ADD, VERTEX, SH = range(4)
CUBE = lp.shapes.cube()
COOKIE = np.ones((2, 2, 4))


def classify(*lights, objects=CUBE, **fields):
    return lp.Scene(objects, list(lights), **fields).classify()


def tiers(result, index=0):
    return [result.tier(index, light) for light in range(len(result.scene.lights))]


def lamps(count, **options):
    """Equal point lights, each further from the origin than the last."""
    return lp.point_light([(0, 1 + k, 0) for k in range(count)], range=20, **options)


def central(*intensities, **options):
    """Point lights in the middle of the cube, whose importance is therefore their intensity."""
    return lp.point_light(intensity=intensities, **options)


def suns(*intensities, **options):
    return lp.directional_light(intensity=intensities, **options)


def six_cubes():
    return [lp.Object(CUBE, transform=lp.transform((x - 2.5, 0, 0))) for x in range(6)]


def fade(above, own, below):
    return (own - below) / (above - below + 0.001)


class TestTiers:
    def test_eight_equal_lights_fall_as_in_unitys_manual(self):
        expected = ["add"] * 3 + ["add+vertex", "vertex", "vertex", "vertex+sh", "sh"]
        assert tiers(classify(lamps(8))) == expected

    def test_without_blending_each_light_has_one_tier(self):
        result = classify(lamps(9), blend_lights=False)
        assert tiers(result) == ["add"] * 4 + ["vertex"] * 4 + ["sh"]
        assert set(result.weights.ravel()) == {0, 1}

    def test_the_main_light_is_not_counted_and_costs_no_draw_call(self):
        assert classify(lamps(4), objects=six_cubes()).draw_calls == 30
        assert classify(lamps(4), suns(1), objects=six_cubes()).draw_calls == 30

    def test_a_second_directional_light_takes_an_add_pass(self):
        result = classify(suns(0.5, 1), objects=six_cubes())
        assert result.draw_calls == 12
        assert all(tiers(result, index) == ["add", "base"] for index in range(6))

    def test_add_passes_come_nearest_first(self):
        result = classify(lamps(4)[[2, 0, 3, 1]], suns(1))
        assert_array_equal(result.pass_index, [[3, 1, 4, 2, 0]])

    def test_a_light_out_of_range_loses_its_pass(self):
        lights = lamps(4)
        lights["range"][1] = 1
        assert_array_equal(classify(suns(1), lights).pass_index, [[0, 1, -1, 2, 3]])

    def test_not_important_lights_are_never_per_pixel(self):
        dim = lamps(4, render_mode="not_important")
        assert tiers(classify(suns(1), dim)) == ["base"] + ["vertex"] * 4
        result = classify(suns(1, render_mode="not_important"), dim, pixel_light_count=None)
        assert tiers(result) == ["sh"] + ["vertex"] * 4
        assert result.draw_calls == 1

    def test_a_point_light_never_takes_the_base_pass(self):
        result = classify(lamps(1))
        assert (tiers(result), result.draw_calls) == (["add"], 2)

    def test_a_count_of_zero_leaves_only_main_and_important_lights_per_pixel(self):
        assert tiers(classify(lamps(4), pixel_light_count=0)) == ["vertex"] * 4
        lights = suns(1), central(0.1, render_mode="important"), central(5)
        assert tiers(classify(*lights, pixel_light_count=0)) == ["base", "add", "vertex"]

    def test_important_lights_use_up_the_count_and_may_exceed_it(self):
        for important, expected in ((1, ["add", "vertex"]), (3, ["vertex", "vertex"])):
            lights = central(2, 1), lamps(important, render_mode="important")
            result = classify(*lights, pixel_light_count=2, blend_lights=False)
            assert tiers(result) == expected + ["add"] * important

    def test_no_count_makes_every_auto_light_per_pixel(self):
        assert tiers(classify(lamps(15), pixel_light_count=None)) == ["add"] * 15

    def test_a_demoted_spot_is_a_vertex_light(self):
        spots = lp.spot_light([(0, 2, 0), (0, 3, 0)])
        assert tiers(classify(spots, pixel_light_count=2)) == ["add", "add"]
        result = classify(spots, lamps(1), pixel_light_count=2, blend_lights=False)
        assert tiers(result) == ["add", "vertex", "add"]

    def test_a_demoted_directional_light_goes_to_sh_and_takes_no_vertex_slot(self):
        result = classify(suns(9, 8), central(4, 3, 2, 1), pixel_light_count=0)
        assert tiers(result) == ["base", "sh"] + ["vertex"] * 4

    def test_each_object_has_its_own_ranking(self):
        ends = lp.point_light([(-3, 1, 0), (3, 1, 0)])
        result = classify(ends, objects=six_cubes(), pixel_light_count=1)
        assert_array_equal(result.pass_index, [[1, -1]] * 3 + [[-1, 1]] * 3)


class TestRanking:
    def test_importance_in_a_scene_from_the_unity_shaders_book(self):
        positions = [(0, 1, -8.76), (-1.42, 1, -8.37), (-2.17, 1, -6.95), (0.74, 1, -7.96)]
        result = classify(
            lp.directional_light(color=(0, 0.502, 0), render_mode="important"),
            lp.point_light(positions, (0.8471, 0.3098, 0.3098), [1, 1, 1, 0.2]),
            objects=lp.Object(lp.shapes.capsule(), transform=lp.transform((0, 1, -7.5))),
            color_space="gamma",
        )
        assert_allclose(result.importance[0, 1:], [0.3372, 0.2781, 0.2091, 0.0792], atol=1e-4)
        assert_array_equal(result.pass_index, [[0, 1, 2, 3, 4]])

    @pytest.mark.parametrize("space", ["linear", "gamma"])
    @pytest.mark.parametrize(
        ("colors", "grey"), [([(1, 0, 0), (0.5,) * 3], 0.5), (["#ff0000", "#808080"], 128 / 255)]
    )
    def test_colours_rank_as_they_were_given(self, colors, grey, space):
        result = classify(lp.point_light(color=colors), pixel_light_count=1, color_space=space)
        assert_allclose(result.importance, [[0.3, grey]], rtol=1e-6)
        assert tiers(result) == ["vertex", "add"]

    @pytest.mark.parametrize("falloff", ["linear", "unity", "inverse_square"])
    def test_distance_is_to_the_middle_of_the_bounds_whatever_the_falloff(self, falloff):
        lopsided = lp.Mesh([(0, 0, 0), (4, 0, 0), (0, 2, 0)])
        item = lp.Object(lopsided, transform=lp.transform((1, 0, 0)))
        result = classify(lp.point_light((3, 1, 2), falloff=falloff), objects=item)
        assert_allclose(result.importance, [[0.5]], rtol=1e-6)

    def test_mode_comes_before_any_importance_and_is_not_part_of_it(self):
        modes = ["not_important", "auto", "important"]
        result = classify(central(1e5, 1e4, 0.01, render_mode=modes))
        assert_array_equal(result.pass_index, [[-1, 2, 1]])
        assert_allclose(result.importance, [[1e5, 1e4, 0.01]], rtol=1e-6)

    def test_ties_keep_the_scenes_order(self):
        result = classify(central(*[1] * 40), blend_lights=False)
        assert tiers(result) == ["add"] * 4 + ["vertex"] * 4 + ["sh"] * 32
        assert_array_equal(result.pass_index[0, :4], [1, 2, 3, 4])

    @pytest.mark.parametrize(
        ("winner", "loser"),
        [
            ({"intensity": 0.1, "shadows": True}, {"intensity": 1}),
            ({"intensity": 1}, {"intensity": 0.05, "shadows": True}),
            ({"color": (1, 0, 0)}, {"color": (0, 0, 1), "intensity": 2.7}),
            ({"color": (0, 1, 0)}, {"color": (1, 0, 0), "intensity": 1.9}),
            ({"intensity": 1}, {"intensity": 0.5, "render_mode": "important"}),
            ({"intensity": 1}, {"intensity": 2, "render_mode": "not_important"}),
            ({"intensity": 1}, {"intensity": 2, "cookie": 0}),
        ],
    )
    def test_choice_of_the_main_light(self, winner, loser):
        main, other = lp.directional_light(**winner), lp.directional_light(**loser)
        assert classify(main, other, cookies=[COOKIE]).tier(0, 0) == "base"
        assert classify(other, main, cookies=[COOKIE]).tier(0, 1) == "base"

    def test_the_first_of_equal_directional_lights_is_the_main_one(self):
        assert tiers(classify(suns(1, 1))) == ["base", "add"]

    def test_a_lone_directional_light_with_a_cookie_takes_an_add_pass(self):
        result = classify(suns(1, cookie=0), cookies=[COOKIE])
        assert (tiers(result), result.draw_calls) == (["add"], 2)

    def test_a_layer_masked_off_the_main_light_takes_a_dimmer_one(self):
        objects = [lp.Object(CUBE), lp.Object(CUBE, layer=8)]
        result = classify(suns(1, culling_mask=~(1 << 8)), suns(0.5), objects=objects)
        assert (tiers(result, 0), tiers(result, 1)) == (["base", "add"], ["culled", "base"])


class TestFades:
    @staticmethod
    def measured_scene(shadows=False, mode="auto"):
        return classify(
            suns(0.5, shadows=shadows),
            lp.directional_light(color=(0.2, 0.4, 1), intensity=0.3),
            lp.point_light((0, 1, -0.5), (1, 0.3, 0.2), 1.5, range=4, render_mode=mode),
            objects=lp.Object(CUBE, transform=lp.transform((0, 0.5, 1))),
            pixel_light_count=1,
        )

    @pytest.mark.parametrize(
        ("shadows", "main", "share"), [(False, 0.5, 0.0811), (True, 8, 0.0039)]
    )
    def test_the_last_pixel_light_is_shared_with_the_vertex_tier(self, shadows, main, share):
        result = self.measured_scene(shadows)
        assert tiers(result) == ["base", "sh", "add+vertex"]
        assert_allclose(result.importance, [[main, 0.1218, 0.15256]], atol=1e-5)
        assert_allclose(result.weights[0, 2], [0, share, 1 - share, 0], atol=1e-4)

    def test_an_important_light_does_not_fade(self):
        assert_array_equal(self.measured_scene(mode="important").weights[0, 2], [0, 1, 0, 0])

    def test_both_fades_follow_the_neighbours_importance(self):
        weights = classify(central(20, 15, 9, 8, 5, 1), pixel_light_count=2).weights[0]
        assert weights[1, ADD] == pytest.approx(fade(20, 15, 9), rel=1e-5)
        assert weights[4, VERTEX] == pytest.approx(fade(8, 5, 1), rel=1e-5)

    def test_a_directional_lights_remainder_goes_to_sh(self):
        share = fade(4, 3, 1)
        weights = classify(suns(4, 3, 1), pixel_light_count=1).weights[0, 1]
        assert_allclose(weights, [0, share, 0, 1 - share], rtol=1e-5)

    def test_a_light_with_a_missing_neighbour_does_not_fade(self):
        assert tiers(classify(central(3, 2), pixel_light_count=2)) == ["add", "add"]
        assert tiers(classify(central(3, 2), pixel_light_count=1)) == ["add", "vertex"]

    def test_a_light_does_not_fade_toward_one_that_cannot_replace_it(self):
        lights = central(3, 2, 1, render_mode=["auto", "auto", "not_important"])
        assert tiers(classify(lights, pixel_light_count=2)) == ["add", "add", "vertex"]

    def test_an_important_neighbour_counts_by_its_plain_importance(self):
        lights = central(3, 2, 1, render_mode=["important", "auto", "auto"])
        share = classify(lights, pixel_light_count=2).weights[0, 1, ADD]
        assert share == pytest.approx(fade(3, 2, 1), rel=1e-5)

    @pytest.mark.parametrize("main", [4.5, 0.1], ids=["above the next", "below the next"])
    def test_a_light_that_outshines_the_main_one_is_whole_and_takes_no_vertex_slot(self, main):
        result = classify(suns(main), central(5, 4, 3, 2, 1), pixel_light_count=1)
        assert tiers(result) == ["base", "add"] + ["vertex"] * 4

    def test_the_last_vertex_light_fades_among_point_and_spot_lights_only(self):
        lights = central(9, 8, 7, 4, 2), suns(20, 5, 3)
        share = classify(*lights, pixel_light_count=0).weights[0, 3, VERTEX]
        assert share == pytest.approx(fade(7, 4, 2), rel=1e-5)

    def test_no_light_pops_as_an_object_moves(self):
        row = lp.point_light([(x, 1, 0) for x in range(-6, 7)], intensity=10, range=20)
        path = [lp.transform((x, 0, 0)) for x in np.linspace(-1, 1, 401)]
        objects = [lp.Object(CUBE, transform=place) for place in path]

        def largest_step(**fields):
            return abs(np.diff(classify(row, objects=objects, **fields).weights, axis=0)).max()

        assert largest_step() < 0.05
        assert largest_step(blend_lights=False) == 1


class TestCulling:
    @pytest.mark.parametrize(("reach", "tier"), [(4.99, "culled"), (5.01, "add")])
    def test_range_is_measured_to_the_nearest_point_of_the_bounds(self, reach, tier):
        assert tiers(classify(lp.point_light((3.5, 4.5, 0), range=reach))) == [tier]

    @pytest.mark.parametrize(
        ("position", "direction", "tier"),
        [
            ((0, 3, 0), (0, -1, 0), "add"),
            ((0, 3, 0), (0, 1, 0), "culled"),
            ((1.4, 3, 0), (0, -1, 0), "add"),  # the cone reaches 3.5 tan(15°) = 0.938 sideways
            ((1.5, 3, 0), (0, -1, 0), "culled"),
            ((0, 0, 0), (0, 1, 0), "add"),
        ],
    )
    def test_a_spot_must_point_at_the_bounds(self, position, direction, tier):
        assert tiers(classify(lp.spot_light(position, direction, angle=30))) == [tier]

    @pytest.mark.parametrize("layer", [0, 7, 31])
    def test_the_mask_must_hold_the_objects_layer(self, layer):
        lights = central(1, 1, culling_mask=[1 << layer, 0xFFFFFFFF ^ (1 << layer)])
        assert tiers(classify(lights, objects=lp.Object(CUBE, layer=layer))) == ["add", "culled"]

    def test_a_light_too_faint_to_see_is_dropped(self):
        assert tiers(classify(central(0, 1e-9))) == ["culled", "add"]

    def test_an_object_out_of_view_costs_no_draw_call(self):
        objects = [lp.Object(CUBE, transform=lp.transform(at)) for at in ((0, 0, 0), (0, 0, 9))]
        result = classify(lamps(2), objects=objects, camera=lp.Camera.look_at((0, 0, 5)))
        assert (result.in_view.tolist(), result.passes.tolist()) == ([True, False], [3, 0])


class TestReasons:
    def test_each_placement_says_why(self):
        cases = [
            (suns(50), "brightest directional light"),
            (central(30, render_mode="important"), "marked Important"),
            (central(20), "within the pixel light count"),
            (central(15), "last pixel light, shared with the tier below"),
            (central(9), "beyond the pixel light count"),
            (central(8), "beyond the pixel light count"),
            (central(5), "last vertex light, shared with SH"),
            (central(2), "beyond the four vertex lights"),
            (suns(1), "a directional light that is not per-pixel goes to SH"),
            (central(0), "intensity is 0"),
            (central(1, culling_mask=2), "the culling mask leaves out the object's layer"),
            (lp.point_light((0, 20, 0)), "out of range"),
            (lp.spot_light((0, -3, 0)), "outside the spot's cone"),
        ]
        lights, reasons = zip(*cases, strict=True)
        result = classify(*lights, pixel_light_count=3)
        assert tuple(result.reasons[0]) == reasons
        assert all(reason in repr(result) for reason in reasons)
        assert not result.importance[0, -4:].any()

    def test_a_not_important_light_says_so(self):
        result = classify(central(1, render_mode="not_important"))
        assert result.reasons[0, 0] == "marked Not Important"

    def test_an_unlit_material_takes_no_light(self):
        result = classify(suns(1), lamps(2), objects=lp.Object(CUBE, lp.UnlitMaterial()))
        assert set(result.reasons[0]) == {"the material is unlit"}
        assert (result.weights.any(), result.draw_calls) == (False, 1)

    def test_the_teaching_shader_drops_the_lower_tiers(self):
        item = lp.Object(CUBE, lp.PhongMaterial(only_pixel_lights=True))
        result = classify(lamps(2), objects=item, pixel_light_count=1)
        assert tiers(result) == ["add", "culled"]
        assert result.reasons[0, 1] == "not per-pixel, and the object takes only pixel lights"


@pytest.mark.parametrize("seed", range(20))
def test_random_scenes_keep_the_rules(seed):
    rng = np.random.default_rng(seed)
    count = int(rng.integers(0, 6))
    modes = rng.choice(["auto", "important", "not_important"], 24, p=[0.8, 0.1, 0.1])
    lights = lp.point_light(rng.normal(0, 3, (24, 3)), rng.random((24, 3)), render_mode=modes)
    lights["type"] = rng.choice(["point", "spot", "directional"], 24, p=[0.7, 0.15, 0.15])
    lights["range"] = rng.uniform(1, 12, 24)
    result = classify(lights, objects=six_cubes(), pixel_light_count=count)

    reaches, used = result.importance > 0, result.weights > 0
    assert result.weights.min() >= 0
    assert_allclose(result.weights.sum(axis=2), reaches, atol=1e-6)
    assert used[..., BASE].sum(axis=1).max() <= 1
    assert used[..., VERTEX].sum(axis=1).max() <= 4
    assert not used[:, lights["type"] == "directional", VERTEX].any()
    assert (result.pass_index[:, modes == "not_important"] == -1).all()
    for index in range(6):
        others = reaches[index] & ~used[index, :, BASE]
        important, auto = ((others & (modes == mode)).sum() for mode in ("important", "auto"))
        passes = np.sort(result.pass_index[index, result.pass_index[index] > 0])
        assert_array_equal(passes, 1 + np.arange(max(important, min(count, important + auto))))


def test_scenes_without_objects_or_lights_classify():
    assert classify().weights.shape == (1, 0, 4)
    assert classify().draw_calls == 1
    assert classify(lamps(2), objects=[]).weights.shape == (0, 2, 4)


SHADOWED_SUN = lp.directional_light(intensity=2, shadows=True)


@pytest.mark.parametrize(
    ("lights", "count", "share", "cause"),
    [
        ([central(2, 1, 1)], 2, 0, "tied with the next light"),
        ([central(1, 1, 1)], 2, 0, "tied with the next light"),
        ([SHADOWED_SUN, central(1, 0.5)], 1, 0.5 / 31.501, "the shadowed sun above it"),
        ([central(30, 1, 0.5)], 2, 0.5 / 29.501, "it leads the next light by too little"),
    ],
)
def test_an_add_pass_with_almost_no_share_is_named_with_its_cause(lights, count, share, cause):
    result = classify(*lights, pixel_light_count=count)
    assert result.faint.tolist() == [[False, True, False]]
    assert_allclose(result.weights[0, 1, ADD], share, rtol=1e-4)
    assert cause in result.reasons[0, 1]
    assert result.tier(0, 1) == result.to_dataframe()["tier"][0, 1] == "add+vertex"
    assert repr(result).endswith("draw calls, 1 of them with almost no share")

    calls = list(result.scene.debug())
    in_add_tier = np.flatnonzero(result.in_tier[0, :, ADD]).tolist()
    assert [call.light_index for call in calls[1:]] == in_add_tier
    assert [cause in call.label for call in calls] == [False] * count + [True]


def test_the_same_sun_without_shadows_leaves_a_plain_share():
    result = classify(lp.directional_light(intensity=2), central(1, 0.5), pixel_light_count=1)
    assert not result.faint.any()
    assert "almost no share" not in repr(result)


def test_an_object_may_be_given_by_name():
    balls = [lp.Object(lp.shapes.cube(), name=name, layer=k) for k, name in enumerate("ab")]
    tiers = lp.Scene(balls, lp.directional_light(culling_mask=2)).classify()
    assert (tiers.tier("a", 0), tiers.tier("b", 0)) == ("culled", "base")
    with pytest.raises(ValueError, match="no object is named 'c'"):
        tiers.tier("c", 0)
