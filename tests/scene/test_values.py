"""Scenes and their parts are immutable, picklable values that refuse bad input by name."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lightpass as lp
from support.showroom import VARIANTS, showroom

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
VALUES = {
    "mesh": lambda: lp.Mesh(TRIANGLE, colors=np.full((3, 3), 128, np.uint8)),
    "texture": lambda: lp.Texture(np.eye(4), wrap=("clamp", "mirror"), transform=np.eye(3)),
    "unlit": lambda: lp.UnlitMaterial((1, 0, 0, 0.5)),
    "phong": lambda: lp.PhongMaterial("#804020", normal_map=np.ones((2, 2, 3))),
    "standard": lambda: lp.StandardMaterial(metallic=1),
    "object": lambda: lp.Object(lp.shapes.cube(), transform=lp.transform((1, 2, 3)), name="box"),
    "camera": lambda: lp.Camera.from_opencv([[50, 0, 30], [0, 60, 20], [0, 0, 1]]),
    "fog": lp.Fog,
    "scene": showroom,
}


@pytest.fixture(params=VALUES)
def make(request):
    return VALUES[request.param]


class TestValues:
    def test_nothing_can_be_set_or_written_to(self, make):
        value = make()
        for name in value._fields:
            with pytest.raises(AttributeError, match=rf"immutable; use \.replace\({name}="):
                setattr(value, name, None)
            with pytest.raises(AttributeError, match="immutable"):
                delattr(value, name)
            field = getattr(value, name)
            assert not (isinstance(field, np.ndarray) and field.flags.writeable)

    def test_copies_are_equal(self, make):
        value = make()
        for twin in (
            make(),
            value.replace(),
            copy.deepcopy(value),
            pickle.loads(pickle.dumps(value)),
        ):
            assert (twin, hash(twin), repr(twin)) == (value, hash(value), repr(value))

    @pytest.mark.parametrize("variant", VARIANTS)
    def test_a_pickled_scene_gives_the_same_image(self, variant):
        scene = showroom(**VARIANTS[variant], ambient="#303840")
        image = scene.render(dtype=np.float32)
        assert_array_equal(pickle.loads(pickle.dumps(scene)).render(dtype=np.float32), image)

    def test_a_shared_mesh_is_pickled_once(self):
        mesh = lp.shapes.sphere()
        assert len(pickle.dumps(lp.Scene([mesh] * 20))) < 1.2 * len(pickle.dumps(mesh))

    def test_editing_the_inputs_afterwards_changes_nothing(self):
        ball = lp.shapes.sphere(segments=8)
        vertices, faces, uvs = ball.vertices.copy(), ball.faces.copy(), ball.uvs.copy()
        texels, place, color = np.ones((2, 2, 3), np.float32), np.eye(4), np.ones(3)
        lights = lp.point_light((0, 2, 2))
        material = lp.PhongMaterial(color, color_map=texels)
        scene = lp.Scene(lp.Object(lp.Mesh(vertices, faces, uvs=uvs), material, place), lights)
        expected = copy.deepcopy(scene).render()
        for array in (vertices, faces, uvs, texels, place, color, lights["intensity"]):
            array[...] = 0
        assert expected.any()
        assert_array_equal(scene.render(), expected)

    def test_replace_shares_the_rest_and_leaves_the_original(self):
        scene = showroom()
        wider = scene.replace(width=200)
        assert (scene.width, wider.width, wider == scene) == (96, 200, False)
        assert wider.objects is scene.objects
        assert_array_equal(scene.render(width=200), wider.render())

    def test_an_automatic_camera_follows_replaced_objects(self):
        scene, far_off = lp.Scene(lp.shapes.cube(), ambient=1), lp.transform((50, 0, 0))
        scene.render()
        moved = lp.Object(lp.shapes.sphere(), transform=far_off)
        assert_array_equal(scene.render(objects=moved), lp.Scene(moved, ambient=1).render())

    def test_computed_normals_are_weighted_by_area_and_follow_new_vertices(self):
        mesh = lp.Mesh([*TRIANGLE, (0, 0, 3)], [(0, 1, 2), (0, 2, 3)])
        assert_allclose(mesh.normals[0], np.array([3, 0, 1]) / np.sqrt(10), atol=1e-6)
        flat = mesh.replace(vertices=[*TRIANGLE, (-1, 0, 0)])
        assert_allclose(flat.normals, [(0, 0, 1)] * 4, atol=1e-6)

    def test_light_constructors_broadcast(self):
        lights = lp.spot_light(np.zeros((2, 1, 3)), intensity=[1, 2, 3], shadows="soft")
        assert (lights.shape, lights.dtype) == ((6,), lp.LIGHT_DTYPE)
        assert_array_equal(lights["intensity"], [1, 2, 3, 1, 2, 3])
        assert lights["soft_shadows"].all()
        assert lp.point_light().shape == (1,)

    def test_one_call_draws_what_a_scene_would(self):
        mesh, light, material = lp.shapes.torus(), lp.directional_light(), lp.PhongMaterial(0.5)
        image = lp.render(mesh.vertices, mesh.normals, light, faces=mesh.faces, material=material)
        assert (image.shape, image.dtype, image.any()) == ((512, 512, 3), np.uint8, True)
        assert_array_equal(image, lp.Scene(lp.Object(mesh, material), light).render())


def edited_light(column, value):
    lights = lp.spot_light()
    lights[column] = value
    return lp.Scene([], lights)


BAD_VALUES = [
    ("vertices", lambda: lp.Mesh(np.zeros((3, 2)))),
    ("vertices", lambda: lp.Mesh(np.zeros((4, 3)))),
    ("vertices", lambda: lp.Mesh([(0, 0, 0), (1, 0), (0, 1, 0)])),
    ("vertices", lambda: lp.Mesh(np.full((3, 3), np.nan))),
    ("faces", lambda: lp.Mesh(TRIANGLE, [(0, 1, 3)])),
    ("faces", lambda: lp.Mesh(TRIANGLE, [(0, 1, -1)])),
    ("faces", lambda: lp.Mesh(TRIANGLE, [(0, 1, 2**32 + 2)])),
    ("faces", lambda: lp.Mesh(TRIANGLE, [(0, 1, 2, 0)])),
    ("normals", lambda: lp.Mesh(TRIANGLE, None, np.ones((2, 3)))),
    ("uvs", lambda: lp.Mesh(TRIANGLE, uvs=np.ones((3, 3)))),
    ("colors", lambda: lp.Mesh(TRIANGLE, colors=np.ones((3, 2)))),
    ("color .*'rouge'", lambda: lp.PhongMaterial("rouge")),
    ("shininess .*-1", lambda: lp.PhongMaterial(shininess=-1)),
    ("specular .*'blinn_phong', got 'blinn'", lambda: lp.PhongMaterial(specular="blinn")),
    ("color_map: image", lambda: lp.UnlitMaterial(color_map=np.ones((2, 2, 5)))),
    ("needs a mesh with uvs", lambda: lp.Object(lp.Mesh(TRIANGLE), VALUES["phong"]())),
    ("transposing", lambda: lp.Object(lp.Mesh(TRIANGLE), None, lp.transform((1, 2, 3)).T)),
    ("layer .*32", lambda: lp.Object(lp.Mesh(TRIANGLE), layer=32)),
    ("position", lambda: lp.point_light((0, 0))),
    ("position", lambda: lp.point_light((0, 0, np.inf))),
    ("direction", lambda: lp.directional_light((0, 0, 0))),
    ("range", lambda: lp.point_light(range=-1)),
    ("angle", lambda: lp.spot_light(angle=200)),
    ("falloff .*quadratic", lambda: lp.point_light(falloff="quadratic")),
    ("render_mode .*pixel", lambda: lp.point_light(render_mode="pixel")),
    ("do not broadcast", lambda: lp.point_light(np.zeros((2, 3)), intensity=[1, 2, 3])),
    ("intensity", lambda: edited_light("intensity", np.nan)),
    ("type .*area", lambda: edited_light("type", "area")),
    ("cookie", lambda: edited_light("cookie", 0).render()),
    ("eye and target", lambda: lp.Camera.look_at((1, 1, 1), (1, 1, 1))),
    ("up must", lambda: lp.Camera.look_at((0, 1, 0), up=(0, 1, 0))),
    ("fov .*180", lambda: lp.Camera.look_at((0, 0, 1), fov=180)),
    ("near must be from 0", lambda: lp.Camera.look_at((0, 0, 1), near=-1)),
    ("far must be beyond", lambda: lp.Camera.look_at((0, 0, 1), near=2, far=1)),
    ("K must", lambda: lp.Camera.from_opencv([[50, 0, 0], [0, 50, 0], [32, 24, 1]])),
    ("width .*0", lambda: lp.Scene(width=0)),
    ("height .*1000000", lambda: lp.Scene(height=10**6)),
    ("samples .*3", lambda: lp.Scene(samples=3)),
    ("pixel_light_count .*-1", lambda: lp.Scene(pixel_light_count=-1)),
    ("dtype .*float64", lambda: lp.Scene().render(dtype=float)),
    ("threads .*0", lambda: lp.Scene().render(threads=0)),
    ("out must", lambda: lp.Scene().render(out=np.zeros((512, 512, 6), np.uint8)[..., ::2])),
    ("'depth'.*got 'z'", lambda: lp.Scene().capture("z")),
    ("segments .*2", lambda: lp.shapes.sphere(segments=2)),
    ("size must be positive", lambda: lp.shapes.cube((1, 0, 1))),
]
BAD_TYPES = [
    ("vertices must hold real numbers", lambda: lp.Mesh("bunny.obj")),
    ("mesh must be of type Mesh", lambda: lp.Object(TRIANGLE)),
    ("objects must be of type Object", lambda: lp.Scene([None])),
    ("lights must come from", lambda: lp.Scene([], np.zeros((1, 3)))),
    ("camera must be of type Camera", lambda: lp.Scene(camera=np.eye(4))),
    ("width must be an integer, got 1.5", lambda: lp.Scene(width=1.5)),
    ("blend_lights must be True or False", lambda: lp.Scene(blend_lights="no")),
    ("no field 'widht'; it has .*width", lambda: lp.Scene().render(widht=3)),
    ("'radius'", lambda: lp.point_light(radius=3)),
    ("exactly one of", lambda: lp.Camera(np.eye(4))),
]


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [(ValueError, *case) for case in BAD_VALUES] + [(TypeError, *case) for case in BAD_TYPES],
)
def test_bad_input_is_named(error, message, call):
    with pytest.raises(error, match=message):
        call()


class TestCameras:
    def test_the_field_of_view_is_vertical_and_row_0_is_the_top(self):
        camera = lp.Camera.look_at((0, 0, 2), fov=90)
        pixels = camera.project([(0, 0, 0), (0, 2, 0), (2, 0, 0)], 200, 100)
        assert_allclose(pixels, [(99.5, 49.5, 2), (99.5, -0.5, 2), (149.5, 49.5, 2)])
        assert_allclose(camera.position, (0, 0, 2))

    def test_an_orthographic_view_is_size_units_high_at_any_depth(self):
        pixels = lp.Camera.orthographic((0, 0, 2), size=4).project([(0, 2, 0), (0, 2, -9)], 10, 10)
        assert_allclose(pixels, [(4.5, -0.5, 2), (4.5, -0.5, 11)])

    def test_an_opencv_camera_projects_by_k_r_and_t(self):
        K = np.array([[80, 3, 20], [0, 60, 35], [0, 0, 1]])
        pose, point = lp.transform((0.1, -0.2, 4), (10, 20, 30))[:3], (0.3, 0.4, 0.5)
        x, y, z = K @ pose @ (*point, 1)
        assert_allclose(lp.Camera.from_opencv(K, pose).project(point, 64, 48), (x / z, y / z, z))

    @pytest.mark.parametrize(
        "make_camera",
        [
            lambda: lp.Camera.look_at((2, 3, 4), up=(1, 1, 0)),
            lambda: lp.Camera.look_at((0, 5, 0)),
            lambda: lp.Camera.orthographic((2, 3, 4), size=3),
            lambda: lp.Camera.from_opencv(
                [[80, 9, 20], [0, 60, 35], [0, 0, 1]], lp.transform((0, 0, 4), (40, 20, 30))
            ),
        ],
        ids=["rolled", "straight down", "orthographic", "skewed and off centre"],
    )
    def test_rendered_depth_and_positions_agree_with_the_projection(self, make_camera):
        camera = make_camera()
        scene = lp.Scene(lp.shapes.cube(1.5), None, camera, width=64, height=48)
        frame = scene.capture("depth", "position")
        drawn = np.isfinite(frame["depth"])
        assert 100 < drawn.sum() < drawn.size
        points = camera.unproject(frame["depth"])
        assert np.isnan(points[~drawn]).all()
        assert_allclose(abs(points[drawn]).max(axis=1), 0.75, atol=2e-3)
        pixels = camera.project(frame["position"][drawn], 64, 48)
        assert_allclose(pixels[:, 1::-1], np.argwhere(drawn), atol=0.01)

    @pytest.mark.parametrize("scale", [1e-4, 1, 1e5])
    @pytest.mark.parametrize("size", [(1, 1, 1), (9, 1, 1), (1, 9, 1)])
    @pytest.mark.parametrize(("width", "height"), [(120, 60), (60, 120)])
    def test_automatic_framing_holds_everything_and_wastes_little(self, width, height, size, scale):
        place = lp.transform(np.multiply(scale, (5, -3, 2)), scale=scale)
        scene = lp.Scene(
            lp.Object(lp.shapes.cube(size), transform=place), width=width, height=height
        )
        rows, columns = np.nonzero(scene.capture("alpha")["alpha"])
        assert 0 < rows.min() <= rows.max() < height - 1
        assert 0 < columns.min() <= columns.max() < width - 1
        assert max(np.ptp(rows) / height, np.ptp(columns) / width) > 0.7


# Name: arguments, half the extent, area and volume.
SHAPES = {
    "plane": (((2, 4), 3), (1, 0, 2), 8, 0),
    "quad": (((2, 4), 3), (1, 2, 0), 8, 0),
    "cube": (((1, 2, 3), 2), (0.5, 1, 1.5), 22, 6),
    "sphere": ((2,), (2, 2, 2), 16 * np.pi, 32 / 3 * np.pi),
    "capsule": ((1, 5), (1, 2.5, 1), 10 * np.pi, 13 / 3 * np.pi),
    "cylinder": ((1, 3), (1, 1.5, 1), 8 * np.pi, 3 * np.pi),
    "cone": ((3, 4), (3, 2, 3), 24 * np.pi, 12 * np.pi),
    "torus": ((2, 0.5), (2.5, 0.5, 2.5), 4 * np.pi**2, np.pi**2),
}


@pytest.mark.parametrize("name", lp.shapes.__all__)
def test_shapes_have_their_size_and_face_outward(name):
    arguments, half, area, volume = SHAPES[name]
    mesh = getattr(lp.shapes, name)(*arguments)
    a, b, c = mesh.vertices[mesh.faces.T].astype(float)
    crosses = np.cross(b - a, c - a)
    lengths = np.linalg.norm(crosses, axis=1)
    assert_allclose(mesh.bounds, [np.negative(half), half], atol=1e-6)
    assert lengths.sum() / 2 == pytest.approx(area, rel=0.01)
    assert (a * crosses).sum() / 6 == pytest.approx(volume, rel=0.01)
    normals = mesh.normals / np.linalg.norm(mesh.normals, axis=1, keepdims=True)
    assert ((normals[mesh.faces.T] * crosses).sum(axis=-1) > 0.98 * lengths).all()
    assert (mesh.uvs.min(), mesh.uvs.max()) == (0, 1)


def test_a_transform_scales_then_turns_about_z_x_and_y_then_moves():
    x, y, z = (lp.transform(rotation=turn) for turn in np.diag([10, 20, 30]))
    expected = lp.transform((1, 2, 3)) @ y @ x @ z @ np.diag([4, 5, 6, 1])
    assert_allclose(lp.transform((1, 2, 3), (10, 20, 30), (4, 5, 6)), expected, atol=1e-12)
    assert_array_equal(lp.transform(rotation=(0, 0, 90)) @ (1, 0, 0, 1), (0, 1, 0, 1))


@pytest.mark.parametrize(
    ("slot", "texel", "plain"),
    [
        ("emission_map", (0.5, 0.25, 0), {"emission": (0.5, 0.25, 0)}),
        ("metallic_roughness_map", (0, 0.25, 0.75), {"metallic": 0.75, "smoothness": 0.75}),
        ("specular_map", (0.5, 0.5, 0.5, 0.75), {"specular_color": 0.5, "smoothness": 0.75}),
    ],
)
def test_a_map_alone_means_the_map(slot, texel, plain):
    def image(material):
        ball = lp.Object(lp.shapes.sphere(), material)
        return lp.Scene(ball, lp.directional_light((0, 0, -1)), width=16, height=16).render()

    given = {slot: np.array([[texel]], float)}
    assert lp.StandardMaterial().replace(**given) == lp.StandardMaterial(**given)
    assert np.array_equal(image(lp.StandardMaterial(**given)), image(lp.StandardMaterial(**plain)))


def test_a_colour_may_be_written_as_in_css():
    red = lp.PhongMaterial("#ff0000")
    assert lp.PhongMaterial("red") == lp.PhongMaterial("#f00") == red
    assert lp.PhongMaterial("#ff000033") == red.replace(alpha=0.2)
    assert lp.point_light(color=["navy"])["srgb_color"].tolist() == [[0, 0, 128]]
    assert lp.Scene(background="white").render(width=1, height=1).tolist() == [[[255] * 3]]


def test_common_slips_are_explained():
    with pytest.raises(TypeError, match=r"give its \.objects"):
        lp.Scene([lp.Scene()])
    with pytest.raises(ValueError, match="did you mean 'normal'"):
        lp.Scene().capture("normals")
