"""Blended fragments composite in depth order at each sample, and are labelled if half opaque."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lightpass as lp
from reference import layers
from reference.samples import still_life

QUAD = lp.shapes.quad(2)
FRONT = {"camera": lp.Camera.orthographic((0, 0, 5), size=2), "width": 32, "height": 32}
LABELS = (
    *("depth", "object_id", "face_id", "barycentrics", "position"),
    *("normal", "uv", "albedo", "add_passes"),
)
SUN = lp.directional_light((0, 0, -1))


def pane(color, z=0.0, **options):
    return lp.Object(QUAD, lp.UnlitMaterial(color, **options), lp.transform((0, 0, z)))


def center(objects, name="color", **fields):
    return lp.Scene(objects, **FRONT | fields).capture(name, dtype=np.float32)[name][16, 16]


def assert_same(first, second):
    for name in first:
        assert_array_equal(first[name], second[name], err_msg=name)


def tangle(seed, has_vertex_alpha=False, **fields):
    """Return heaps of triangles, large and small, that cross each other and a ball."""
    rng = np.random.default_rng(seed)

    def heap(count, size, alpha):
        vertices = rng.uniform(-1, 1, (count, 1, 3)) + rng.normal(0, size, (count, 3, 3))
        colors = rng.uniform(0.05, 1, (3 * count, 4)) if has_vertex_alpha else None
        material = lp.PhongMaterial(rng.random(3), alpha=alpha, double_sided=True)
        return lp.Object(lp.Mesh(vertices.reshape(-1, 3), colors=colors), material)

    ball = lp.Object(lp.shapes.sphere(0.6, segments=12, rings=7), lp.PhongMaterial())
    objects = [heap(8, 1, 0.3), heap(60, 0.2, 0.9), ball, heap(10, 0.6, 0.6)]
    lights = [lp.directional_light((-1, -2, -3)), lp.point_light((1, 1, 2))]
    fields = {"camera": lp.Camera.look_at((0.5, 1, 4)), "width": 75, "height": 42} | fields
    return lp.Scene(objects, lights, ambient=0.1, background=(0.1, 0.2, 0.3), **fields)


class TestOrder:
    @pytest.mark.parametrize(
        "scene",
        [
            *(tangle(samples, samples=samples) for samples in (1, 2, 4)),
            tangle(3, samples=8, width=40, height=24),
            tangle(5, has_vertex_alpha=True),
            tangle(6, camera=lp.Camera.orthographic((3, 1, 4), size=2.4)),
            tangle(7, camera=lp.Camera.look_at((0.2, 0.3, 1.2), near=0.3), width=40),
        ],
        ids=["1", "2", "4", "8", "vertex alpha", "orthographic", "clipped"],
    )
    def test_crossing_faces_are_what_rays_meet(self, scene):
        error = np.abs(scene.render(dtype=np.float32) - layers.render(scene)).max(axis=-1)
        # Snapping moves a few samples across an edge.
        assert np.mean(error < 1e-3) > 1 - 0.015 * scene.samples
        assert error.mean() < 1e-3

    @pytest.mark.parametrize("samples", [1, 4])
    def test_the_order_of_objects_and_the_threads_change_no_byte(self, samples):
        scene = tangle(8, samples=samples)
        image = scene.render(dtype=np.float32, alpha=True, threads=1)
        shuffled = scene.replace(objects=scene.objects[::-1])
        assert_array_equal(shuffled.render(dtype=np.float32, alpha=True, threads=3), image)

    @pytest.mark.parametrize(
        ("count", "samples", "size"),
        [(3, 1, 70), (33, 1, 70), (150, 1, 70), (1500, 1, 18), (700, 8, 18), (20_000, 8, 5)],
    )
    def test_any_number_of_layers_in_any_order(self, count, samples, size):
        """The longer lists outgrow a tile's A-buffer, a patch's, and at last a block's."""
        rng = np.random.default_rng(count)
        colors = rng.random((count, 4)) * (1, 1, 1, min(1, 6 / count))
        left = np.cumprod([1, *(1 - colors[:-1, 3])])  # the first is the nearest
        expected = (left * colors[:, 3]) @ colors[:, :3]

        def render(order):
            vertices = np.tile([(-9.0, -2, 0), (9, -2, 0), (0, 9, 0)], (count, 1))
            vertices[:, 2] = -np.repeat(order, 3) / count
            mesh = lp.Mesh(vertices, colors=np.repeat(colors[order], 3, axis=0))
            scene = lp.Scene(lp.Object(mesh, lp.UnlitMaterial(alpha_mode="fade")), **FRONT)
            return scene.render(dtype=np.float32, width=size, height=size, samples=samples)

        image = render(rng.permutation(count))
        assert_allclose(image, np.broadcast_to(expected, image.shape), atol=2e-4)
        assert_array_equal(image, render(np.arange(count)[::-1]))

    def test_a_deep_pile_of_crossing_faces(self):
        """Sorting whole faces does not put these in order."""
        rng = np.random.default_rng(0)
        vertices = np.tile([(-9.0, -2, 0), (9, -2, 0), (0, 9, 0)], (40, 1))
        vertices[:, 2] = rng.uniform(-3, 3, len(vertices))
        mesh = lp.Mesh(vertices, colors=rng.random((len(vertices), 3)))
        scene = lp.Scene(lp.Object(mesh, lp.UnlitMaterial(alpha=0.2)), **FRONT)
        error = np.abs(scene.render(dtype=np.float32) - layers.render(scene)).max(axis=-1)
        assert np.mean(error < 1e-4) > 0.99

    @pytest.mark.parametrize(("spread", "samples"), [(1, 1), (12, 4)])
    def test_points_piled_into_a_few_pixels(self, spread, samples):
        """They outgrow the A-buffer, and many share a depth."""
        rng, count = np.random.default_rng(spread), 30_000
        pixels, z = rng.integers(0, spread, (count, 2)) + 10, rng.integers(-999, 999, count) / 512
        colors = rng.random((count, 4)) * (1, 1, 1, 5 * spread**2 / count)
        expected = np.zeros((32, 32, 3))
        for k in np.argsort(z, kind="stable"):
            pixel = expected[31 - pixels[k, 1], pixels[k, 0]]
            pixel += colors[k, 3] * (colors[k, :3] - pixel)
        cloud = lp.Points(np.c_[(pixels + 0.5) / 16 - 1, z], colors=colors, size=1)
        scene = lp.Scene(lp.Object(cloud, lp.UnlitMaterial(alpha_mode="fade")), **FRONT)
        assert_allclose(scene.render(dtype=np.float32, samples=samples), expected, atol=2e-4)

    def test_at_one_depth_a_later_surface_lies_on_top_and_any_on_an_opaque_one(self):
        red, wall, green = pane((1, 0, 0, 0.5)), pane((0, 0, 1)), pane((0, 1, 0, 0.5))
        assert_allclose(center([red, wall, green]), (0.25, 0.5, 0.25))
        assert_allclose(center([green, wall, red]), (0.5, 0.25, 0.25))
        assert center([red, wall, green], "object_id") == 2
        assert center([red, wall], "object_id") == 0

    def test_custom_and_premultiplied_materials_sort_with_the_rest(self):
        def red(surface, light):
            return light.color * (1, 0, 0)

        glow = lp.PhongMaterial(0, specular=None, emission=(0, 0.2, 0), alpha=0.5)
        materials = {
            30: lp.CustomMaterial(red, alpha=0.5),
            -30: glow.replace(alpha_mode="premultiplied"),
        }
        objects = [
            lp.Object(QUAD, material, lp.transform(rotation=(0, turn, 0)))
            for turn, material in materials.items()
        ]
        row = lp.Scene(objects, SUN, **FRONT).render(dtype=np.float32)[16]
        assert_allclose(row[[8, 24]], [(0.5, 0.1, 0), (0.25, 0.2, 0)], atol=1e-6)


class TestSolidSurfaces:
    @staticmethod
    def solid_and_blended(has_clear_vertex, **fields):
        """The clear vertex belongs to no face, but it keeps the object from being opaque."""
        lights = lp.directional_light((-1, -2, -0.5), shadows=True)
        scene = still_life(lights=lights, width=96, height=72, **fields)
        ring = lp.shapes.torus()
        colors = np.ones((len(ring.vertices) + 1, 4))
        colors[-1, 3] = not has_clear_vertex
        mesh = lp.Mesh(np.vstack([ring.vertices, [0, 0, 0]]), ring.faces, colors=colors)
        for mode in ("opaque", "fade", "premultiplied"):
            material = lp.StandardMaterial((0.8, 0.4, 0.1), alpha_mode=mode, double_sided=True)
            item = lp.Object(mesh, material, lp.transform((0, 1.6, 1), (40, 0, 20)))
            yield scene.capture("color", *LABELS, objects=[*scene.objects, item], dtype=np.float32)

    @pytest.mark.parametrize("has_clear_vertex", [False, True])
    @pytest.mark.parametrize("samples", [1, 4])
    def test_they_are_opaque_ones_shadows_and_labels_included(self, has_clear_vertex, samples):
        solid, *blended = self.solid_and_blended(has_clear_vertex, samples=samples)
        for frame in blended:
            assert_same(solid, frame)

    def test_sprites_in_one_plane_stack_in_order_on_a_wall(self):
        """Each has a solid half, and a half that lets half through."""

        def sprite(color, is_upright):
            image = np.ones((8, 8, 4), np.float32)
            (image[:, 4:] if is_upright else image[4:])[..., 3] = 0.5
            return pane(color, color_map=image, alpha_mode="fade")

        sprites, wall = [sprite((1, 0, 0), True), sprite((0, 1, 0), False)], pane((0, 0, 1))
        quarters = np.ix_([8, 24], [8, 24])
        for objects, top in (([wall, *sprites], 2), ([*sprites, wall], 1), (sprites, 1)):
            scene = lp.Scene(objects, background=(0, 0, 1), **FRONT)
            frame = scene.capture("color", "object_id", dtype=np.float32)
            expected = [[(0, 1, 0), (0, 1, 0)], [(0.5, 0.5, 0), (0.25, 0.5, 0.25)]]
            assert_allclose(frame["color"][quarters], expected, atol=1e-6)
            assert (frame["object_id"][quarters] == top).all()

    @pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
    def test_only_the_solid_part_of_a_map_casts_a_shadow(self, dtype):
        whole = 1 if dtype == np.float32 else np.iinfo(dtype).max
        image = np.full((16, 16, 4), whole, dtype)
        image[:, 8:, 3] = 0.9 * whole
        roof = lp.PhongMaterial(color_map=image, alpha_mode="fade")
        row = self.wall_behind(roof).render(dtype=np.float32)[16, :, 0]
        assert_allclose(row[[8, 24]], (0, 1), atol=1e-3)

    def test_a_batch_does_not_reuse_the_shadow_of_another_opacity(self):
        images = np.full((3, 4, 4, 4), 255, np.uint8)
        images[0, :, 2:, 3] = images[1, :, :2, 3] = images[2, :, :, 3] = 99
        scenes = [
            self.wall_behind(lp.PhongMaterial(color_map=image, alpha_mode="fade"))
            for image in images
        ]
        assert_array_equal(lp.render_batch(scenes, threads=1), [it.render() for it in scenes])

    @pytest.mark.parametrize("samples", [1, 4])
    def test_a_blended_surface_receives_shadows(self, samples):
        for receives, expected in ((True, 0), (False, 0.25)):
            scene = self.wall_behind(lp.PhongMaterial(), alpha=0.25, receives=receives)
            image = scene.render(dtype=np.float32, samples=samples)
            assert_allclose(image[16, 16], expected, atol=1e-3)

    @staticmethod
    def wall_behind(material, alpha=1, receives=True):
        """Return a lit wall, with a quad of `material` behind the camera."""
        matte = lp.PhongMaterial(1, specular=None, alpha=alpha)
        wall = lp.Object(QUAD, matte, receive_shadows=receives)
        caster = lp.Object(QUAD, material, lp.transform((0, 0, 6)))
        return lp.Scene([wall, caster], lp.directional_light((0, 0, -1), shadows=True), **FRONT)


class TestLabels:
    @pytest.mark.parametrize("has_vertex_alpha", [False, True])
    def test_they_are_of_the_nearest_surface_that_is_half_opaque(self, has_vertex_alpha):
        scene = tangle(9, has_vertex_alpha)
        found = np.dstack(list(scene.capture("object_id", "face_id").values()))
        assert set(found[..., 0].ravel()) >= {-1, 1, 2}
        assert np.mean(found == layers.labels(scene)) > 0.995

    def test_exactly_half_is_enough(self):
        assert center([pane((1, 1, 1, 0.5), 1), pane(1)], "depth") == 4
        assert center([pane((1, 1, 1, 0.499), 1), pane(1)], "depth") == 5

    @pytest.mark.parametrize("color_space", ["linear", "gamma"])
    def test_standard_glass_counts_what_it_reflects(self, color_space):
        ramp = np.linspace(0, 1, 32, dtype=np.float32)[None, :, None].repeat(3, axis=2)
        glass = lp.StandardMaterial(
            metallic=1, metallic_roughness_map=ramp, alpha=0.2, alpha_mode="premultiplied"
        )
        scene = lp.Scene(lp.Object(QUAD, glass), color_space=color_space, **FRONT)
        frame = scene.capture("alpha", "object_id", dtype=np.float32)
        assert 0.2 < np.mean(frame["object_id"] == 0) < 0.9
        assert_array_equal(frame["object_id"] == 0, frame["alpha"] >= 0.5)

    @pytest.mark.parametrize("samples", [2, 4, 8])
    @pytest.mark.parametrize("shaded", [(), ("color",), ("color", "main")], ids=len)
    def test_they_are_those_of_the_pixel_centre_at_any_sample_count(self, samples, shaded):
        scene = tangle(10, has_vertex_alpha=True)
        holes = np.random.default_rng(0).random((8, 8, 4), np.float32)
        leaves = lp.PhongMaterial(color_map=holes, alpha_mode="cutout")
        dense = lp.Object(lp.shapes.sphere(), leaves, lp.transform((1.5, 0, 0)))
        scene = scene.replace(objects=[*scene.objects, dense])
        assert_same(scene.capture(*LABELS), scene.capture(*shaded, *LABELS, samples=samples))


class TestStraightAlpha:
    @pytest.mark.parametrize("samples", [1, 4])
    @pytest.mark.parametrize("alpha", [0, 0.1])
    @pytest.mark.parametrize("exposure", [0.3, 1])
    def test_glass_laid_over_black_is_the_picture_on_black(self, samples, alpha, exposure):
        glass = lp.PhongMaterial(1, shininess=20, alpha=alpha, alpha_mode="premultiplied")
        ball = lp.Object(lp.shapes.sphere(0.9), glass)
        scene = lp.Scene(ball, SUN, samples=samples, color_space="gamma", **FRONT)
        image = scene.render(alpha=True, exposure=exposure).astype(float)
        on_black = scene.render(exposure=exposure)
        assert on_black.max() > 200 * exposure
        assert_allclose(image[..., :3] * image[..., 3:] / 255, on_black, atol=1.01)
        assert image[16, 4, 3] == round(255 * alpha)  # away from the highlight

    def test_the_edge_of_a_bright_opaque_surface_keeps_its_coverage(self):
        lamp = lp.Object(lp.shapes.sphere(0.7), lp.UnlitMaterial(20))
        scene = lp.Scene([lamp, pane((1, 1, 1, 0), 1)], samples=4, **FRONT)
        assert set(scene.render(alpha=True)[..., 3].ravel()) == {0, 64, 128, 191, 255}
