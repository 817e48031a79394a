"""The cost buffers, against OpenGL's counts and against cases that can be worked out by hand."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import lightpass as lp
from support.gpus import OnEmulator, emulated
from support.shaders import card, cards, lambert, material, one_pass, yard
from support.showroom import showroom

COSTS = ("depth_complexity", "overdraw", "fragments", "lights_reaching")
SOLID, GLASS = lp.PhongMaterial(), lp.PhongMaterial(alpha=0.5)
LAMPS = lp.point_light([(0, 0, 3 + k) for k in range(3)], range=50)


def at_the_middle(scene):
    frame = scene.capture("costs")
    return [int(frame[name][8, 8]) for name in COSTS]


def clutter(seed):
    """Rings that hide parts of themselves and pass through one another, a third of them glass."""
    rng = np.random.default_rng(seed)
    looks = [SOLID, SOLID.replace(double_sided=True), GLASS.replace(double_sided=seed % 2 == 0)]
    poses = lp.transform(rng.uniform(-1.5, 1.5, (12, 3)), rng.uniform(0, 360, (12, 3)), 1.4)
    ring = lp.shapes.torus(0.7, 0.3, 12, 7)
    objects = [lp.Object(ring, looks[k % 3], pose) for k, pose in enumerate(poses)]
    lamps = lp.point_light(rng.uniform(-4, 4, (9, 3)), range=rng.uniform(1, 3, 9))
    camera = lp.Camera.look_at((0.3, 0.5, 6), near=1, far=12)
    return lp.Scene(objects, lamps, camera, width=150, height=110, pixel_light_count=5)


@pytest.mark.parametrize("seed", range(3))
def test_opengl_counts_the_same_fragments(llvmpipe, seed):
    from reference import costs

    scene = clutter(seed)
    expected, by_pass = costs.count(llvmpipe, scene, near=1, far=12)
    frame = scene.capture("costs", "pass_fragments")
    assert expected["overdraw"].max() > 3
    assert len(by_pass) > 2
    for name, buffer in expected.items():  # a corner may snap to the next 256th of a pixel
        assert np.mean(frame[name] != buffer) < 0.001, name
    assert frame.totals["pass_fragments"] == pytest.approx(by_pass, rel=0.001, abs=2)


@pytest.mark.parametrize(
    ("front", "back", "expected"),
    [
        (SOLID, SOLID, [2, 1, 4, 3]),  # the nearer is drawn first, and hides the other
        (GLASS, SOLID, [2, 2, 8, 6]),
        (SOLID, GLASS, [2, 1, 4, 3]),
        (GLASS, GLASS, [2, 2, 8, 6]),
        (lp.PhongMaterial(alpha_mode="fade"), GLASS, [2, 2, 8, 6]),  # solid, but writes no depth
        (lp.PhongMaterial(alpha_mode="cutout"), SOLID, [2, 2, 8, 3]),  # of a later queue
        (lp.PhongMaterial(alpha=0.1, alpha_mode="cutout"), GLASS, [2, 2, 8, 3]),  # shaded, then cut
        (lp.UnlitMaterial(alpha=0.5), SOLID, [2, 2, 5, 3]),
    ],
)
def test_two_cards_under_three_lamps(front, back, expected):
    assert at_the_middle(cards(card(back), card(front, z=1), lights=LAMPS)) == expected


@pytest.mark.parametrize(("depths", "overdraw"), [((0, 1, 2), 3), ((2, 1, 0), 1), ((1, 2, 0), 2)])
def test_a_mesh_overdraws_itself_in_its_base_pass_alone(depths, overdraw):
    corners = [(x, y, z) for z in depths for x, y in ((-9, -9), (9, -9), (0, 9))]
    frame = cards(lp.Mesh(corners), lights=LAMPS).capture("pass_fragments")
    assert frame["pass_fragments"][:, 8, 8].tolist() == [overdraw, 1, 1, 1]


def test_clustering_does_not_reorder_the_faces():
    scene = lp.Scene(lp.shapes.torus(1, 0.4, 96, 48), width=64, height=64)
    first = scene.capture("overdraw")["overdraw"]
    for _ in range(4):
        scene.render()
    assert first.max() > 1
    assert_array_equal(scene.capture("overdraw")["overdraw"], first)


def test_multisampling_shades_a_pixel_once_for_each_triangle_in_it():
    """The card's diagonal runs through the centres of 16 pixels."""
    totals = cards(card(SOLID), lights=LAMPS, samples=4).capture("costs").totals
    assert totals == dict(zip(COSTS, [272, 272, 4 * 272, 3 * 256], strict=True))


@pytest.mark.parametrize("falloff", ["linear", "unity", "inverse_square"])
def test_lights_reach_what_is_in_their_range_and_cone_whatever_their_tier(falloff):
    rng = np.random.default_rng(1)
    places, ranges = rng.uniform(-1, 1, (40, 3)), rng.uniform(0.3, 1.2, 40)
    modes = rng.choice(["auto", "not_important"], 40)
    lights = [
        lp.point_light(places, range=ranges, falloff=falloff, render_mode=modes),
        lp.spot_light((0, 0, 2), (0, 0, -1), angle=40, falloff=falloff),
        lp.directional_light(),
        lp.point_light(intensity=0),
        lp.point_light(culling_mask=2),
    ]
    scene = cards(card(SOLID), card(GLASS, z=0.5), lights=lights, width=80, height=80)
    x, y = np.meshgrid((np.arange(80) - 39.5) / 40, (39.5 - np.arange(80)) / 40)
    expected = np.zeros((80, 80), int)
    for z in (0, 0.5):
        distances = np.linalg.norm(np.dstack([x, y, x * 0 + z])[..., None, :] - places, axis=-1)
        expected += 1 + (distances < ranges).sum(axis=-1)
        expected += np.hypot(x, y) < (2 - z) * np.tan(np.radians(20))
    for count in (0, None):
        found = scene.capture("lights_reaching", pixel_light_count=count)["lights_reaching"]
        assert_array_equal(found, expected)


def test_a_shader_costs_what_a_built_in_material_of_the_same_passes_does():
    expected = yard(SOLID).capture("costs", "pass_fragments")
    for look in (material(*lambert()), lp.CustomMaterial(lambda surface, light: light.color)):
        for name, buffer in yard(look).capture("costs", "pass_fragments").items():
            assert_array_equal(buffer, expected[name], name)


def shaded(state, fragment="1, 1, 1, 1", queue="Geometry+1", **more):
    return material(one_pass(fragment, state, **more), queue=queue)


@pytest.mark.parametrize(
    ("look", "z", "overdraw"),
    [
        (shaded(""), -1, 1),
        (shaded("ZTest Always"), -1, 2),
        (shaded("ZTest Greater"), 1, 1),
        (shaded("Offset 1, 1"), 0, 1),
        (shaded("Offset -1, -1"), 0, 2),
        (shaded("Stencil { Ref 1 Comp Equal }"), 1, 1),
        (shaded("Cull Off Stencil { CompFront Always CompBack Never }"), 1, 2),
        (shaded("Cull Off Stencil { CompFront Never CompBack Always }"), 1, 1),
        (shaded("", before="v.vertex.z += 2;"), 1, 1),
        (shaded("ZWrite Off", queue="Geometry-1"), 1, 2),
        (shaded("ColorMask 0", queue="Geometry-1"), 1, 1),
        (shaded("", "clip(i.world.x); return 1;", "Geometry-1"), 1, 1),
        (shaded("", "clip(-i.world.x); return 1;", "Geometry-1"), 1, 2),
        (shaded("Blend One One", "clip(-i.world.x); return 1;", "Geometry-1"), 1, 2),
    ],
)
def test_a_shaders_state_decides_what_is_shaded(look, z, overdraw):
    assert at_the_middle(cards(card(SOLID), card(look, z=z)))[:2] == [2, overdraw]


@pytest.mark.parametrize(
    ("add_state", "expected"),
    [
        ("Stencil { Ref 2 Comp Greater Pass IncrSat }", [1, 1, 1, 0]),
        ("ZTest Less", [1, 1, 0, 0]),
        ("ZTest LEqual", [1, 1, 1, 1]),
    ],
)
def test_an_add_pass_meets_what_the_one_before_it_left(add_state, expected):
    look = material(*lambert("ZWrite Off", f"Blend One One {add_state}"))
    frame = cards(card(look), lights=LAMPS).capture("pass_fragments")
    assert frame["pass_fragments"][:, 8, 8].tolist() == expected


def test_the_passes_sum_to_the_fragments_however_many_there_are():
    lamps = lp.point_light(np.random.default_rng(0).uniform(-3, 3, (60, 3)), range=2.5)
    scene = showroom(glass="fade", lights=lamps, pixel_light_count=None, samples=2)
    frame = scene.capture("pass_fragments", "lights_reaching", "fragments", "overdraw")
    assert len(frame["pass_fragments"]) > 32
    assert_array_equal(frame["pass_fragments"].sum(axis=0), frame["fragments"])
    assert_array_equal(frame["pass_fragments"][0], frame["overdraw"])


def test_counting_changes_no_other_buffer_and_no_thread_count_changes_it():
    scene = showroom(glass="fade", shadows=True, samples=4, width=200)
    together = scene.capture("color", "costs", "depth", threads=3)
    apart = {**scene.capture("color", "depth"), **scene.capture("costs", threads=1)}
    assert [name for name in apart if not np.array_equal(apart[name], together[name])] == []


def test_each_frame_of_a_batch_has_its_own_costs_and_totals():
    scene = clutter(0).replace(width=40, height=30)
    rows = np.stack([scene.lights] * 9)
    rows["range"] *= np.linspace(0.2, 2, 9)[:, None]
    frame = (batch := scene.vary(lights=rows)).capture("costs", "pass_fragments", threads=2)
    assert frame.totals["pass_fragments"].shape == (9, 6)
    for k, one in enumerate(batch):
        alone = one.capture("costs")
        for name in COSTS:
            assert_array_equal(frame[name][k], alone[name])
            assert frame.totals[name][k] == alone.totals[name] == alone[name].sum()


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_sweep_keeps_costs_or_their_totals(is_stored, tmp_path):
    scene, counts = cards(card(SOLID), lights=LAMPS), [0, 1, 3]
    store = tmp_path / "costs.zarr" if is_stored else None
    kept = lp.sweep(
        scene, outputs=["costs", "pass_fragments"], store=store, pixel_light_count=counts
    )
    assert kept["pass_fragments"].dims == ("pixel_light_count", "draw", "row", "column")
    assert kept["pass_fragments"].sum(["draw", "row", "column"]).values.tolist() == [256, 512, 1024]
    assert "data:image/png" in kept._repr_html_()
    totals = lp.sweep(scene, outputs="costs", reduce=lambda f: f.totals, pixel_light_count=counts)
    assert totals["fragments"].values.tolist() == [256, 512, 1024]


def test_totals_need_a_cost():
    with pytest.raises(ValueError, match='capture\\("costs"\\)'):
        _ = cards().capture("depth").totals
    assert set(cards().capture("costs").totals.values()) == {0}


def test_costs_go_to_an_array_on_the_gpu():
    batch = cards(card(SOLID), card(GLASS, z=1, x=2)).vary(lights=np.stack([LAMPS, LAMPS[::-1]]))
    expected = batch.capture("fragments", "depth", "pass_fragments")
    out = {name: OnEmulator(np.zeros_like(buffer)) for name, buffer in expected.items()}
    with emulated() as device:
        batch.capture(*out, out=out, device=device)
    for name, buffer in expected.items():
        assert_array_equal(out[name].array, buffer)


def test_points_and_lines_are_counted_as_they_are_drawn():
    """Each point is a disc of its own, and the nearer come later."""
    dots = lp.Points([(0, 0, z) for z in range(3)], normals=[(0, 0, 1)] * 3, size=6)
    line = lp.Lines([(-2, 0.75, 0), (2, 0.75, 0)], width=2)
    frame = cards(dots, line, lights=LAMPS).capture("costs", "object_id")
    assert_array_equal(frame["overdraw"], np.choose(frame["object_id"] + 1, [0, 3, 1]))
    assert np.sum(frame["object_id"] == 1) == 2 * 16
    assert [frame[name][8, 8] for name in COSTS] == [3, 3, 6, 3]
    assert [frame[name][2, 8] for name in COSTS] == [1, 1, 1, 0]  # with no normals, it is unlit
