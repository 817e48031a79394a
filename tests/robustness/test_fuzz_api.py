"""Whatever is passed to the public API, the result is a picture or a TypeError or ValueError."""

import itertools

import numpy as np
import pytest
from hypothesis import assume, event, given
from hypothesis import strategies as st

import lightpass as lp

from .spoiling import LAYOUTS, extremes, fewer, fuzzing, mistakes, places
from .studio import LENSES, baked, fingerprint, mirrored, pictures, studio

# NumPy may remark on a cast; what matters is what then comes out.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def spoiling(spoilers):
    """Return a `make` that applies spoilers[n] to the nth argument that passes through it."""
    count = itertools.count()

    def make(function, **arguments):
        make.names += [f"{function.__name__}.{name}" for name in arguments]
        changes = {name: spoilers.get(next(count)) for name in arguments}
        return function(**{n: changes[n](v) if changes[n] else v for n, v in arguments.items()})

    make.names = []
    return make


def argument_names():
    make = spoiling({})
    pictures(studio(make), make)
    return make.names


NAMES = argument_names()
arguments = st.sampled_from(range(len(NAMES)))


def check_picture(scene):
    """Even a senseless scene has ids that exist, and one picture for any number of threads."""
    frame = scene.capture("color", "depth", "object_id", "face_id", threads=1)
    face_counts = np.array([*(len(item.mesh.faces) for item in scene.objects), 0])
    assert (frame["face_id"] < face_counts[frame["object_id"]]).all()
    assert ((frame["object_id"] < 0) == (frame["face_id"] < 0)).all()
    assert not np.isnan(frame["depth"]).any()
    assert np.array_equal(frame["color"], scene.render(threads=3))


def attempt(spoilers, lens, samples):
    make = spoiling(spoilers)
    try:
        scene = studio(make, lens, samples)
        if scene.width * scene.height <= 1 << 14:
            pictures(scene, make)
            check_picture(scene)
    except TypeError, ValueError, FileNotFoundError, IsADirectoryError:  # a string is a path
        event("refused")


@fuzzing
@given(
    st.dictionaries(arguments, mistakes, min_size=1, max_size=2),
    st.sampled_from(LENSES),
)
def test_wrong_types_shapes_and_strides(spoilers, lens):
    attempt(spoilers, lens, 2)


GEOMETRIC = (
    "Points",
    "Lines",
    "Mesh",
    "transform",
    "light",
    "look_at",
    "orthographic",
    "Texture.t",
    "Material.n",
)
geometry = st.sampled_from([k for k, name in enumerate(NAMES) if any(g in name for g in GEOMETRIC)])


@fuzzing
@given(
    st.dictionaries(geometry | arguments, extremes, min_size=1, max_size=3),
    st.sampled_from(LENSES),
    st.sampled_from([1, 2, 4, 8]),
)
def test_extreme_values(spoilers, lens, samples):
    attempt(spoilers, lens, samples)


@fewer
@given(extremes | mistakes, st.sampled_from([(1, 1, 3), (3, 7, 4), (6, 1, 1, 3), (6, 3, 3, 3)]))
def test_odd_environments(spoil, shape):
    try:
        (image,) = mirrored(spoiling({0: spoil}), np.full(shape, 0.5))
    except TypeError, ValueError, OSError:  # a string names a file
        event("refused")
    else:
        assert np.isfinite(image).all()


@pytest.mark.usefixtures("bake_extra")
@fewer
@given(st.integers(0, 24), extremes | mistakes)
def test_odd_bakes(argument, spoil):
    make = spoiling({argument: spoil})

    def quickly(function, **arguments):
        def capped(**given):
            for name, most in {"texels_per_unit": 32, "samples": 256}.items():
                assume(not isinstance(given.get(name), int | float) or given[name] <= most)
            assume(given.get("texels_per_unit", 1) is not None and given.get("unwrap") is not True)
            return function(**given)

        return make(capped, **arguments)

    try:
        _, sh = baked(quickly)
    except TypeError, ValueError:
        event("refused")
    else:
        assert np.isfinite(sh).all()


SCENES = {lens: studio(lens=lens) for lens in LENSES}
sizes = st.sampled_from([0, 1e-30, 1e-12, 1e-4, 1, 30, 1e4, 1e8, 1e12])


@fuzzing
@given(places, sizes, sizes, sizes, st.sampled_from(LENSES), st.sampled_from([1, 8]))
def test_triangle_soups_of_any_size_anywhere(seed, size, distance, scale, lens, samples):
    """Enough triangles, and enough frames, for the mesh to be clustered."""
    rng = np.random.default_rng(seed)
    scene = SCENES[lens]
    count = rng.choice([0, 1, 17, 600])
    centers = rng.normal(size=(count, 1, 3)) * rng.choice([1, distance], (count, 1, 3))
    corners = centers + rng.normal(size=(count, 3, 3)) * rng.choice([0, 0.1, size], (count, 3, 1))
    uvs = rng.normal(size=(3 * count, 2)) * rng.choice([1, size, 1e30])
    mesh = lp.Mesh(corners.reshape(-1, 3), uvs=uvs, uvs2=uvs)
    stretch = lp.transform(rotation=rng.uniform(0, 90, 3), scale=rng.choice([1, -1, scale], 3))
    soup = [item.replace(mesh=mesh, transform=stretch) for item in scene.objects[seed % 6 : 6 : 2]]
    strokes = lp.Points(mesh.vertices, normals=mesh.normals), mesh.wireframe(width=seed % 9 + 0.1)
    soup += [lp.Object(strokes[seed % 2], None, stretch)]
    try:
        scene = scene.replace(objects=[*scene.objects[: seed % 3], *soup], samples=samples)
        scene.render()
    except ValueError:
        assert max(size, distance, 1) * max(scale, 1) >= 1e11  # too far out, or too wide to frame
    else:
        check_picture(scene)
        check_picture(scene)


@fuzzing
@given(st.lists(extremes, min_size=1, max_size=3), st.sampled_from(LENSES))
def test_edited_light_rows(edits, lens):
    lights = SCENES[lens].lights
    for edit in edits:
        lights = edit(lights)
    try:
        scene = SCENES[lens].replace(lights=lights)
        weights = scene.classify().weights
    except ValueError as error:
        assert "in light" in str(error)  # noqa: PT017 - most edits are no error
    else:
        assert ((weights >= 0) & (weights <= 1)).all()
        check_picture(scene)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_layout_of_an_array_changes_nothing(layout):
    def make(function, **arguments):
        arrays = {n: LAYOUTS[layout](v) for n, v in arguments.items() if isinstance(v, np.ndarray)}
        return function(**arguments | arrays)

    assert fingerprint(pictures(studio(make))) == fingerprint(pictures(studio()))


@pytest.mark.parametrize("lens", LENSES)
@pytest.mark.parametrize("lights", [None, SCENES["framing"].lights], ids=["dark", "lit"])
@pytest.mark.parametrize(
    "objects",
    [[], lp.Mesh(np.zeros((0, 3))), lp.Mesh(np.ones((3, 3))), lp.Mesh(np.eye(3), np.zeros((0, 3)))],
    ids=["no objects", "no vertices", "one point", "no faces"],
)
def test_an_empty_scene_is_its_background(objects, lights, lens):
    scene = SCENES[lens].replace(objects=objects, lights=lights, background="#203040")
    assert (scene.render(tone_mapping=None, exposure=1) == (0x20, 0x30, 0x40)).all()
    pictures(scene)
