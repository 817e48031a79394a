"""Points and lines, against exact geometry and OpenGL."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lightpass as lp
from support.swatch import MATTE, color_of, sun, toward

AHEAD = lp.Camera.look_at((0, 0, 0), (0, 0, -1), fov=90)
RED, BLUE = (1.0, 0, 0), (0, 0, 1.0)


def flat(places):
    """From (x, y) in pixels, counted from the image's top left corner."""
    x, y = np.reshape(places, (-1, 2)).T
    return np.column_stack([x, -y, 0 * x])


def on_screen(objects, width=40, height=30, **fields):
    middle = (width / 2, -height / 2)
    camera = lp.Camera.orthographic((*middle, 100), (*middle, 0), size=height)
    return lp.Scene(objects, None, camera, width=width, height=height, **fields)


def buffer(scene, name, **changes):
    return scene.capture(name, **changes)[name]


def covered(scene):
    return buffer(scene, "object_id") >= 0


def distances(start, end, width, height):
    """(H, W): from each pixel's centre to a segment."""
    centers = np.stack(np.indices((height, width))[::-1], axis=-1) + 0.5
    run = np.subtract(end, start)
    along = np.clip((centers - start) @ run / (run @ run), 0, 1)
    return np.linalg.norm(centers - start - along[..., None] * run, axis=-1)


class TestCoverage:
    @pytest.mark.parametrize("size", [1, 2, 2.5, 7, 90])
    def test_a_point_is_a_square_with_its_top_and_left_edges(self, size):
        rng = np.random.default_rng(0)
        y, x = np.indices((70, 80)) + 0.5
        for place in [(10, 10), (63.5, 64.5), (-3, 71), *rng.integers(0, 16_000, (9, 2)) / 256]:
            (left, top), (right, bottom) = np.add(place, [[-size / 2], [size / 2]])
            expected = (left <= x) & (x < right) & (top <= y) & (y < bottom)
            scene = on_screen(lp.Points(flat(place), size=size), 80, 70)
            assert_array_equal(covered(scene), expected)

    def test_a_thin_line_has_one_pixel_in_each_column(self):
        rng = np.random.default_rng(1)
        for first, last in [(20, 20), (20.5, 20.5), (0, 300), *rng.uniform(1, 299, (20, 2))]:
            mask = covered(on_screen(lp.Lines(flat([(-1, first), (301, last)])), 300, 300))
            assert_array_equal(mask.sum(axis=0), 1)
            rows = first + (last - first) * (np.arange(300) + 1.5) / 302
            assert_allclose(mask.argmax(axis=0) + 0.5, rows, atol=0.505)

    @pytest.mark.parametrize("width", [0.8, 3, 24])
    def test_a_line_covers_what_is_within_half_its_width(self, width):
        for start, end in np.random.default_rng(2).uniform(-20, 110, (12, 2, 2)):
            scene = on_screen(lp.Lines(flat([start, end]), width=width), 90, 80, samples=8)
            gaps, alpha = distances(start, end, 90, 80) - width / 2, buffer(scene, "alpha")
            assert (alpha[gaps < -0.63] == 1).all()
            assert (alpha[gaps > 0.63] == 0).all()

    @pytest.mark.parametrize("width", [0.5, 1, 6])
    @pytest.mark.parametrize("degrees", [3, 30, 47, 100])
    def test_multisampling_finds_a_line_s_area(self, width, degrees):
        run = 90 * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
        scene = on_screen(lp.Lines(flat([100 - run, 100 + run]), width=width), 200, 200, samples=8)
        assert_allclose(buffer(scene, "alpha").sum(), 180 * width + np.pi * width**2 / 4, rtol=0.02)

    def test_a_wide_path_has_no_gaps_at_its_joints(self):
        corners = [(8, 22), (20, 6), (32, 22)]
        nearest = np.minimum(distances(*corners[:2], 40, 30), distances(*corners[1:], 40, 30))
        assert covered(on_screen(lp.Lines.through(flat(corners), width=9)))[nearest < 4.3].all()

    def test_a_blended_path_is_blended_once_at_its_joints(self):
        places = np.column_stack([np.linspace(2, 38, 145), np.full(145, 15)])
        path = lp.Object(lp.Lines.through(flat(places), width=4), lp.UnlitMaterial(alpha=0.5))
        alpha = buffer(on_screen(path), "alpha")
        assert_array_equal(alpha[13:17, 2:38], 0.5)
        assert alpha.sum() == 0.5 * 4 * 36

    def test_a_line_seen_end_on_is_a_dot_of_its_nearer_end(self):
        for order in (1, -1):
            line = lp.Lines([(0, 0, -2), (0, 0, -5)][::order], colors=[RED, BLUE][::order], width=3)
            frame = lp.Scene(line, None, AHEAD, width=9, height=9).capture("color", "depth")
            assert_array_equal(frame["color"][3:6, 3:6], np.full((3, 3, 3), (255, 0, 0)))
            assert frame["depth"].min() == 2

    @pytest.mark.parametrize("kind", ["points", "lines"])
    def test_clustering_changes_nothing_even_past_the_image_s_edge(self, kind):
        places = flat(np.random.default_rng(3).uniform(-6, 140, (400, 2)).repeat(2, axis=0))
        mesh = lp.Points(places, size=9) if kind == "points" else lp.Lines(places + 0.5, width=9)
        first, *later = (buffer(on_screen(mesh, 130, 130), "face_id") for _ in range(5))
        assert_array_equal(later, [first] * 4)


class TestClipping:
    def test_a_point_shows_only_between_the_planes(self):
        points = lp.Points([(0, 0, 1), (-0.5, 0, -0.9), (0, 0, -2), (2, 0, -3.001)])
        scene = lp.Scene(points, None, AHEAD.replace(near=1, far=3), width=20, height=20)
        assert set(buffer(scene, "face_id").flat) == {-1, 2}

    @pytest.mark.parametrize("near", [0, 0.01, 2])
    def test_a_line_from_behind_the_eye_to_past_the_far_plane(self, near):
        line = lp.Lines([(0.002, -1, 50), (0.002, -1, -1e4)])
        scene = lp.Scene(line, None, AHEAD.replace(near=near, far=10), width=100, height=100)
        depths = buffer(scene, "depth")[:, 50]
        rows = np.arange(55, 75 if near == 2 else 100)
        assert_array_equal(np.flatnonzero(np.isfinite(depths)), rows)
        assert_allclose(depths[rows], 50 / (rows - 49.5), rtol=2e-3)

    def test_a_line_far_wider_than_the_guard_band_stays_in_place(self):
        line = lp.Lines(flat([(20 - 4e5, 15 - 1e5), (20 + 4e5, 15 + 1e5)]))
        rows = covered(on_screen(line)).argmax(axis=0) + 0.5
        assert_allclose(rows, 15 + (np.arange(40) - 19.5) / 4, atol=0.5)


class TestBuffers:
    def test_a_point_s_pixels_all_describe_the_point(self):
        place, normal = (0.3, -0.2, -2), (0, 0.6, 0.8)
        cloud = lp.Points([(9, 9, 9), place], [BLUE, RED], [normal] * 2, size=4)
        frame = lp.Scene([lp.Points([]), cloud], None, AHEAD, width=20, height=20).capture(
            "object_id", "face_id", "depth", "position", "normal", "albedo", "barycentrics"
        )
        mask = frame["object_id"] == 1
        assert mask.sum() == 16
        expected = {"face_id": 1, "depth": 2, "position": place, "normal": normal, "albedo": RED}
        for name, value in (expected | {"barycentrics": (1, 0, 0)}).items():
            assert_allclose(frame[name][mask] - value, 0, atol=1e-6)

    @pytest.mark.parametrize("camera", [AHEAD, AHEAD.replace(fov=None, size=5)])
    def test_along_a_line_values_are_perspective_correct(self, camera):
        ends = np.array([(-0.8, -0.5, -1), (2, 1.5, -9)])
        scene = lp.Scene(lp.Lines(ends, width=5), None, camera, width=120, height=90)
        frame = scene.capture("position", "depth", "object_id", "face_id", "barycentrics")
        mask = frame["object_id"] == 0
        assert_allclose(frame.interpolate(ends)[mask], frame["position"][mask], atol=1e-5)
        assert_allclose(frame["depth"][mask], -frame["position"][mask][:, 2], rtol=1e-6)
        seen = camera.project(frame["position"][mask], 120, 90)[:, :2]
        gaps = np.linalg.norm(seen - np.argwhere(mask)[:, ::-1], axis=1)
        start, end = camera.project(ends, 120, 90)[:, :2] + 0.5
        assert_allclose(gaps, distances(start, end, 120, 90)[mask], atol=1e-3)


class TestDepth:
    def test_the_nearest_wins_and_of_equals_the_first(self):
        cloud = lp.Points([(20, -15, z) for z in (-9, 5, 5, 0)], size=4)
        frame = on_screen([cloud, cloud]).capture("object_id", "face_id")
        assert (frame["object_id"][15, 20], frame["face_id"][15, 20]) == (0, 1)

    def test_a_line_passes_through_a_surface(self):
        wall = lp.Object(lp.shapes.quad(200), lp.UnlitMaterial())
        ids = buffer(on_screen([wall, lp.Lines([(0, -9.5, 80), (40, -9.5, -80)])]), "object_id")
        assert_array_equal(ids[9, :20], 1)
        assert_array_equal(ids[9, 21:], 0)

    @pytest.mark.parametrize("width", [1, 3])
    @pytest.mark.parametrize("elevation", [1.5, 8, 40])
    @pytest.mark.parametrize("lens", [{}, {"fov": None, "size": 3}])
    def test_a_wireframe_is_whole_over_its_mesh_at_any_angle(self, width, elevation, lens):
        floor = lp.shapes.plane(20, segments=5)
        eye = 9 * toward(17) * (1, 0, 1) + (0, 9 * np.tan(np.radians(elevation)), 0)
        camera = lp.Camera.look_at(eye).replace(**lens)
        wires = floor.wireframe(width=width)
        alone = lp.Scene(wires, None, camera, width=600, height=400)
        assert_array_equal(buffer(alone, "object_id", objects=[floor, wires]) == 1, covered(alone))

    def test_a_mesh_hides_the_far_side_of_its_wireframe(self):
        ball = lp.shapes.sphere(segments=16)
        camera = lp.Camera.orthographic((0, 0, 5), size=2.2)
        frame = lp.Scene([ball, ball.wireframe()], None, camera, width=200, height=200).capture(
            "object_id", "position"
        )
        x, y, z = frame["position"][frame["object_id"] == 1].T
        assert (z[np.hypot(x, y) < 0.95] > 0).all()


class TestShading:
    @pytest.mark.parametrize("material", [lp.PhongMaterial, lp.StandardMaterial])
    def test_without_normals_they_show_their_colours(self, material):
        cloud = lp.Points([(0, 0, 0)], (0.2, 0.4, 0.6))
        shown = color_of(sun(70), material((1, 0.5, 1), emission=(0.1, 0, 0)), mesh=cloud)
        assert_allclose(shown, (0.3, 0.2, 0.6), rtol=1e-6)
        assert lp.Scene(cloud, sun()).classify().passes.tolist() == [1]

    @pytest.mark.parametrize("material", [lp.PhongMaterial(), lp.StandardMaterial(metallic=0.3)])
    @pytest.mark.parametrize("count", [0, None])
    def test_with_normals_they_are_lit_as_a_surface_is_in_every_tier(self, material, count):
        places = np.random.default_rng(4).uniform((-2, -2, 1), 2, (8, 3))
        options = {"view": 20, "pixel_light_count": count, "ambient": lp.Gradient(0.3, 0.2, 0)}
        lights = [sun(30), lp.point_light(places, 0.2)]
        surface = color_of(lights, material, **options)
        up = [(0, 0, 1)]
        for mesh in (
            lp.Points([(0, 0, 0)], normals=up),
            lp.Lines([(-1e-4, 0, 0), (1e-4, 0, 0)], width=2, normals=2 * up),
        ):
            assert_allclose(color_of(lights, material, mesh=mesh, **options), surface, rtol=1e-3)

    def test_a_double_sided_material_turns_normals_toward_the_eye(self):
        away = lp.Points([(0, 0, 0)], normals=[(0, 0, -1)])
        assert_allclose(color_of(sun(60), MATTE, mesh=away), 0)
        both_sides = MATTE.replace(double_sided=True)
        assert_allclose(color_of(sun(60), both_sides, mesh=away), 0.5, rtol=1e-5)

    @pytest.mark.parametrize("mode", ["important", "not_important"])
    def test_for_a_custom_material_they_face_the_eye(self, mode):
        def lambert(surface, light):
            return lp.saturate(lp.dot(surface.normal, light.direction)) * light.color

        lamp, material = lp.point_light(toward(60), render_mode=mode), lp.CustomMaterial(lambert)
        shown = color_of(lamp, material, mesh=lp.Points([(0, 0, 0)]))
        assert shown.min() > 0.1
        assert_allclose(shown, color_of(lamp, material), rtol=1e-3)

    @pytest.mark.parametrize("state", ["", "ZTest Always Offset -1, -1"])
    def test_a_shader_moves_and_colours_them(self, state):
        source = """Shader "S" { SubShader { Pass { STATE
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            float4 vert(float4 p : POSITION, inout float4 c : COLOR) : SV_POSITION {
                return UnityObjectToClipPos(p + float4(3, 0, 0, 0));
            }
            float4 frag(float4 c : COLOR) : SV_Target { return float4(c.r, abs(ddx(c.r)), 0, 1); }
            ENDCG } } }"""
        line = lp.Lines(flat([(5, 9.5), (25, 9.5)]), colors=[(0.0, 0, 0), RED])
        item = lp.Object(line, lp.ShaderMaterial(source=source.replace("STATE", state)))
        row = on_screen(item).render(dtype=np.float32)[9, 8:28]
        assert_allclose(row[:, 0], (np.arange(20) + 0.5) / 20, atol=1e-5)
        assert_allclose(row[:, 1], 1 / 20, atol=1e-5)

    def test_blended_points_are_sorted(self):
        cloud = lp.Points([(20, -15, 9), (20, -15, 0)], [RED, BLUE])
        image = on_screen(lp.Object(cloud, lp.UnlitMaterial(alpha=0.5))).render(dtype=np.float32)
        assert_allclose(image[15, 20], (0.5, 0, 0.25))

    def test_a_cutout_ends_a_line_where_its_alpha_does(self):
        line = lp.Lines(flat([(0, 9.5), (40, 9.5)]), colors=[(1.0, 1, 1, 1), (1, 1, 1, 0)])
        item = lp.Object(line, lp.UnlitMaterial(alpha_mode="cutout", alpha_cutoff=0.25))
        assert_array_equal(covered(on_screen(item))[9], np.arange(40) < 30)

    def test_fog_follows_their_depth(self):
        fog = lp.Fog(0.0, mode="linear", start=0, end=4)
        assert_allclose(color_of(mesh=lp.Points([(0, 0, 0)]), fog=fog), 0.75, rtol=1e-5)

    def test_they_receive_shadows_and_cast_none(self):
        cloud = lp.Points([(-1, 1, 0), (1, 1, 0)], normals=[(0, 1, 0)] * 2, size=6)
        roof = lp.Object(lp.shapes.plane(1), MATTE, lp.transform((-1, 2, 0)))
        floor = lp.Object(lp.shapes.plane(6), MATTE)
        light = lp.directional_light((0, -1, 0), shadows=True)
        scene = lp.Scene(
            [lp.Object(cloud, MATTE), roof, floor], light, lp.Camera.look_at((0, 3, 7))
        )
        frame = scene.capture("main", "object_id", "face_id", width=100, height=100)
        is_point = frame["object_id"] == 0
        assert_allclose(frame["main"][is_point][:, 0], frame["face_id"][is_point], atol=1e-5)
        bare = buffer(frame.scene, "main", objects=[roof, floor])
        assert_allclose(frame["main"][~is_point], bare[~is_point], atol=0.01)


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("kind", ["points", "lines"])
def test_opengl_draws_the_same(kind, samples, llvmpipe):
    """They differ at the ends of lines, and where a stroke just meets the ball."""
    from reference.gl_strokes import drawer

    rng = np.random.default_rng(5)
    if kind == "points":
        mesh = lp.Points(rng.uniform(-1.5, 1.5, (500, 3)), rng.random((500, 3)), size=3)
    else:
        mesh = lp.Lines(rng.normal(size=(30, 3)) * 3, None, rng.random((30, 3)), min(samples, 3))
    ball = lp.Object(lp.shapes.sphere(0.7), lp.UnlitMaterial(0.3))
    camera = lp.Camera.look_at((1, 2, 6), near=2, far=10)
    scene = lp.Scene([mesh, ball], None, camera, samples=samples, color_space="gamma")
    ours, theirs = scene.render(), drawer(llvmpipe, scene)()[..., :3]
    is_stroke = (ours != scene.render(objects=ball)).any(axis=-1)
    differs = np.abs(ours.astype(int) - theirs).max(axis=-1) > 2
    assert is_stroke.sum() > 2000
    assert differs.sum() < 0.03 * is_stroke.sum()
