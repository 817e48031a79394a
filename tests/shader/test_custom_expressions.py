"""Traced functions against NumPy's own evaluation of the same functions."""

import itertools
import math

import numpy as np
import pytest

import lightpass as lp
from support.custom_models import ball_scene, inputs_of, on_values, shaded

ROTATION = lp.transform(rotation=(10, 20, 30))[:3, :3]
RAMP = [(0.1, 0.2, 0.3), (0.9, 0.1, 0.4), (0.5, 1, 0)]


def wide(value):
    return value * np.ones(3)


def number(condition):
    return condition * 1.0


UNARY = [
    *(np.negative, abs, np.square, np.reciprocal, np.sqrt, np.cbrt, np.sign, np.nan_to_num),
    *(np.floor, np.ceil, np.rint, np.trunc, np.radians, np.degrees),
    *(np.exp, np.exp2, np.expm1, np.log, np.log2, np.log10, np.log1p, np.sinh, np.cosh, np.tanh),
    *(np.sin, np.cos, np.tan, np.arcsin, np.arccos, np.arctan),
    *(lp.saturate, lp.length, lp.normalize),
    lambda a: a**2 - a**5 + a**0,
    lambda a: a**-3,
    lambda a: a**0.5,
    lambda a: 3**a,
    lambda a: np.round(a, 1),
    lambda a: wide(a) @ ROTATION,
    lambda a: wide(a)[..., ::-1],
    lambda a: lp.components(wide(a))[1],
    lambda a: lp.ramp(RAMP, np.nan_to_num(a[..., :1])),
    lambda a: np.interp(a, [-1, 0.2, 0.7], [2, -1, 0.5]),
    lambda a: a.max(axis=-1, keepdims=True) - a.min(-1, keepdims=True),
    lambda a: np.mean(a, axis=-1, keepdims=True) + np.prod(a, axis=-1, keepdims=True),
    lambda a: np.linalg.norm(a, axis=-1, keepdims=True),
    lambda a: number(np.any(a > 0.5, axis=-1, keepdims=True)) - (a > 0).all(-1, keepdims=True),
    lambda a: number(np.isnan(a)) + 2 * np.isfinite(a),
]
BINARY = [
    *[np.add, np.subtract, np.multiply] * 6,
    *(np.divide, np.power, np.minimum, np.maximum, np.fmin, np.fmax, np.hypot, np.arctan2),
    *(np.remainder, np.fmod, np.floor_divide, np.heaviside, lp.dot),
    lambda a, b: -a * b,
    lambda a, b: abs(a) ** b,
    lambda a, b: lp.cross(wide(a), wide(b)),
    lambda a, b: lp.reflect(-a, b),
    lambda a, b: np.maximum(lp.dot(wide(a), b), 0),
    lambda a, b: number(a < b) + 2 * (a >= b) + 4 * (a != b),
    lambda a, b: number((a > 0) & ~(b <= 0.5)) + 2 * ((a > 0) | (b > 0)) + 4 * ((a > 0) ^ (b > 0)),
    lambda a, b: number((a > 0) + (b > 0)),
]
TERNARY = [
    *(lp.mix, lp.smoothstep, np.clip),
    lambda a, b, c: a * b + c,
    lambda a, b, c: c - a * b,
    lambda a, b, c: np.where(a > 0.3, b, c),
    lambda a, b, c: np.select([a < 0, a < 0.5], [b, c], 0.25),
    lambda a, b, c: lp.vector(a[..., :1], b[..., -1:], c[..., :1]),
]
OPERATIONS = [(f, n) for n, group in enumerate((UNARY, BINARY, TERNARY), 1) for f in group]


def random_function(seed, disturb=lambda value: value):
    """Return a function whose steps read inputs and earlier steps. Some steps go unused."""

    def function(surface, light, gain, tint):
        rng = np.random.default_rng(seed)
        pool = [surface.normal, surface.position, surface.view_direction, surface.color]
        pool += [surface.tangent, surface.uv[..., 1:], light.direction, light.attenuation]
        pool += [light.color, gain, tint]
        for _ in range(rng.integers(3, 14)):
            operation, arity = OPERATIONS[rng.integers(len(OPERATIONS))]
            recent = len(pool) - 1 - rng.integers(3, size=arity)
            chosen = np.where(rng.random(arity) < 0.5, recent, rng.integers(len(pool), size=arity))
            result = operation(*(disturb(pool[k]) for k in chosen))
            pool.append(disturb(lp.vector(result)))  # a plain number gains its last axis
        a, b, c, d = pool[-4:]
        return (d * c, d + b, light.color * (d * tint + c * a) * light.attenuation / gain)[seed % 3]

    return function


@pytest.fixture(scope="module")
def ball():
    scene = ball_scene(size=24)
    return scene, inputs_of(scene)


def by_numpy(function, inputs, **parameters):
    """Evaluate in float64, with the core's rule that a NaN adds nothing."""
    arrays = {name: np.atleast_1d(np.float32(v)).astype(float) for name, v in parameters.items()}
    with np.errstate(all="ignore"):
        result = function(*inputs, **arrays) + np.zeros_like(inputs[0].normal)
    return np.clip(np.nan_to_num(result), -1e30, 1e30)


@pytest.mark.parametrize("first_seed", range(0, 600, 100))
def test_random_expressions_agree_with_numpy(ball, first_seed):
    """Where noise of float32's size changes NumPy's own answer, that much more is allowed."""
    scene, inputs = ball
    rng = np.random.default_rng(first_seed)
    noise = rng.choice([-1e-6, 1e-6], 1 << 17) * rng.uniform(0.5, 2, 1 << 17)

    def noisy(value):
        """Return twelve disturbed copies, along a new first axis."""
        shape = (12, scene.height, scene.width, value.shape[-1])
        stretch = noise[rng.integers(len(noise) // 2) :][: math.prod(shape)]
        return value + (abs(value) + 0.1) * stretch.reshape(shape)

    strict = []
    for seed in range(first_seed, first_seed + 100):
        values = {"gain": rng.uniform(-2, 4), "tint": rng.uniform(-1, 1, 3)}
        expected = by_numpy(random_function(seed), inputs, **values)
        others = by_numpy(random_function(seed, noisy), inputs, **values)
        allowed = 1e-5 * (1 + abs(expected)) + 3 * abs(others - expected).max(axis=0)
        error = abs(shaded(scene, random_function(seed), **values) - expected)
        assert (error <= allowed).mean() > 0.995, seed
        strict.append((allowed < 1e-3 * abs(expected)).mean())
    assert np.mean(strict) > 0.5, "most values are neither zero nor excused"


def spread(low, high, count=4000):
    return np.random.default_rng(0).uniform(low, high, count).astype(np.float32)


@pytest.mark.parametrize(
    ("function", "columns", "relative", "absolute"),
    [
        (np.sin, [spread(-7, 7)], 0, 2e-7),
        (np.cos, [spread(-7, 7)], 0, 2e-7),
        (np.sin, [spread(-1e5, 1e5)], 0, 2e-7),
        (np.sin, [spread(-1e-3, 1e-3)], 2e-7, 0),
        (np.arccos, [spread(-1, 1)], 0, 5e-7),
        (np.arcsin, [spread(-1, 1)], 0, 5e-7),
        (np.arctan2, [spread(-1, 1), spread(-1, 1)[::-1]], 0, 4e-7),
        (np.exp2, [spread(-120, 95)], 3e-7, 0),
        (np.exp, [spread(-10, 10)], 1e-6, 0),
        (np.log, [10 ** spread(-44, 12)], 1.5e-6, 0),
        (np.log, [spread(0.5, 2)], 1.5e-6, 0),
        (np.power, [spread(0, 1), spread(0, 500)[::-1]], 0, 1e-6),
        (np.rint, [np.arange(-2000, 2000, dtype=np.float32) / 4], 0, 0),
    ],
)
def test_elementary_functions_are_accurate(function, columns, relative, absolute):
    expected = function(*(column.astype(float) for column in columns))
    np.testing.assert_allclose(on_values(function, *columns), expected, relative, absolute)


def test_the_sine_of_a_huge_angle_stays_in_range():
    assert abs(on_values(lambda x: np.sin(x * 1e20), 10 ** spread(-15, 12))).max() <= 1


def describe(value):
    """Give NaN and the infinities values that survive in an image."""
    return np.select([np.isnan(value), value == np.inf, value == -np.inf], [77, 88, -88], value)


@pytest.mark.parametrize(
    "function",
    [
        *(np.sqrt, np.exp, np.log, np.sin, np.cos, np.tanh, np.arccos, np.arctan, np.sign),
        *(np.floor, np.ceil, np.rint, np.trunc, np.isinf, np.isfinite, np.cbrt),
        *(np.minimum, np.maximum, np.fmin, np.fmax, np.arctan2, np.divide, np.power),
        *(np.less, np.greater_equal, np.equal, np.not_equal, np.logical_and, np.heaviside),
    ],
    ids=lambda function: function.__name__,
)
def test_special_values_follow_numpy(function):
    # Infinities and NaN are made by division, since no input may hold them.
    fractions = [(0, 1), (0, -1), (1, 1), (-3, 1), (2, 1), (-1, 2), (1, 0), (-1, 0), (0, 0)]
    tops, bottoms = np.float32(fractions).T
    for (top, bottom), swapped in itertools.product(fractions, range(function.nin)):

        def special(a, b, given=(top, bottom), swapped=swapped):
            other = (a * 0 + 1) * given[0] / given[1]
            return describe(
                1.0 * function(*(a / b, other)[:: -1 if swapped else 1][: function.nin])
            )

        with np.errstate(all="ignore"):
            expected = special(tops, bottoms)
        np.testing.assert_allclose(on_values(special, tops, bottoms), expected, 3e-6, 1e-6)


@pytest.mark.parametrize("exponent", [0, 0.3, 1, 2.01, 7.5, 129, 1000, 1e5, 1e9, -2])
def test_a_power_is_the_same_whether_its_exponent_varies_or_not(exponent):
    """One exponent for all pixels takes a shorter path, which skips what would underflow."""
    bases = np.sort(np.float32([*spread(-0.2, 1.01), *10 ** spread(-44, 0), *np.zeros(64)]))
    with_one = on_values(lambda x, y: describe(x**y), bases, y=exponent)
    with_many = on_values(lambda x, y: describe(x**y), bases, np.full_like(bases, exponent))
    np.testing.assert_array_equal(with_one, with_many)


@pytest.mark.parametrize("exponent", [2, 3, 12, 32, 127, 128])
def test_whole_powers_are_accurate(exponent):
    bases = np.float32([*spread(-1, 1), 0, 1, -1])
    found = on_values(lambda x, y: x**y, bases, y=exponent)
    np.testing.assert_allclose(found, bases.astype(float) ** exponent, 6e-8 * exponent, 1e-36)


@pytest.mark.parametrize(
    "turned",
    [
        lambda direction, normal: lp.reflect(direction, normal),
        lambda direction, normal: -lp.reflect(-direction, 3 * normal),
        lambda direction, normal: lp.reflect(lp.reflect(direction, normal), (0, 0.6, 0.8)),
        lambda direction, normal: lp.cross(normal, direction) - direction @ ROTATION,
        lambda direction, normal: lp.mix(direction, direction[..., ::-1], normal),
        lambda direction, normal: lp.reflect(normal, direction),
        lambda direction, normal: 2 * direction + normal,
    ],
)
def test_linear_maps_of_the_light_survive_being_moved(ball, turned):
    def function(surface, light):
        return lp.dot(turned(light.direction, surface.normal), surface.tangent)

    scene, inputs = ball
    np.testing.assert_allclose(shaded(scene, function), by_numpy(function, inputs), atol=5e-6)


def test_vector_functions_on_plain_arrays():
    assert lp.dot((1, 2, 3), (4, 5, 6)) == 32
    assert lp.dot(np.ones((5, 3)), (1, 2, 3)).tolist() == [[6]] * 5
    assert lp.length((3, 4)) == 5
    assert lp.normalize([(0, 3, 4), (0, 0, 0)]).tolist() == [[0, 0.6, 0.8], [0, 0, 0]]
    assert lp.cross((1, 0, 0), (0, 1, 0)).tolist() == [0, 0, 1]
    assert lp.reflect((1, -1, 0), (0, 1, 0)).tolist() == [1, 1, 0]
    assert lp.mix((0, 10), (4, 20), 0.25).tolist() == [1, 12.5]
    assert lp.smoothstep(1, 3, [0, 1.5, 2, 9]).tolist() == [0, 0.15625, 0.5, 1]
    assert lp.vector([[1], [2]], (3, 4), 5).tolist() == [[1, 3, 4, 5], [2, 3, 4, 5]]
    assert [part.tolist() for part in lp.components([(1, 2), (3, 4)])] == [[[1], [3]], [[2], [4]]]
    assert lp.ramp([0, 1, 5], [-1, 0.25, 0.75, 2])[:, 0] == pytest.approx([0, 0.5, 3, 5])
    assert lp.ramp(["#000000", "#ff8000"], 1) == pytest.approx([1, 0.21586, 0], abs=1e-5)
    assert lp.sample([[0.0, 1], [2, 3]], (0.5, 0.25), alpha=True).tolist() == [0.5, 0.5, 0.5, 1]


def test_components_can_be_written_in_many_ways(ball):
    scene, (surface, _) = ball
    for spelling in (
        lambda n: n.zyx,
        lambda n: (n.b, n.g, n.r),
        lambda n: [n[2], n[..., 1], n[:, 0][:, None]],
        lambda n: lp.vector(*reversed(list(n))),
        lambda n: np.stack([n.z, n.y, n.x], axis=-1),
        lambda n: np.concatenate([n[[2, 1]], n[:1]], axis=-1),
        lambda n: np.eye(3)[::-1] @ n,
    ):
        image = shaded(scene, lambda s, light, spelling=spelling: spelling(s.normal))
        np.testing.assert_array_equal(image, surface.normal[..., ::-1])


@pytest.mark.parametrize("name", ["inner", "vecdot"])
def test_numpys_other_dot_products(ball, name):
    product, matrix = getattr(np, name), np.arange(9.0).reshape(3, 3)
    options = {"axis": -1, "keepdims": True} if name == "vecdot" else {}
    scene, (surface, light) = ball
    image = shaded(scene, lambda s, light: product(s.normal, light.direction, **options))
    expected = (surface.normal * light.direction).sum(axis=-1)
    np.testing.assert_allclose(image[..., 0], expected, atol=1e-6)
    for function in (
        lambda s, _: product(s.normal, matrix),
        lambda s, _: product(matrix, s.normal),
    ):
        np.testing.assert_allclose(shaded(scene, function), surface.normal @ matrix.T, atol=1e-5)


def test_operators_in_place_act_as_on_arrays(ball):
    def accumulate(surface, light):
        total = np.zeros_like(surface.normal)
        alias = total
        for power in range(3):
            total += surface.color**power
        total *= light.attenuation
        return alias

    scene, inputs = ball
    np.testing.assert_allclose(shaded(scene, accumulate), accumulate(*inputs), 1e-6)


def test_more_shared_values_than_registers(ball):
    """Each term's first factor could be worked out once for all lights, were there room."""

    def series(surface, light):
        terms = (
            np.sin(k * surface.normal) * np.cos(k * light.direction) / k for k in range(1, 200)
        )
        return sum(terms)

    scene, inputs = ball
    np.testing.assert_allclose(shaded(scene, series), series(*inputs), atol=2e-5)


@pytest.mark.parametrize("filter", ["nearest", "bilinear", "trilinear"])
@pytest.mark.parametrize("wrap", ["repeat", "clamp", ("mirror", "repeat")])
@pytest.mark.parametrize(("dtype", "channels"), [("u1", 3), ("u1", 2), ("u2", 4), ("f4", 1)])
def test_texture_look_ups_agree_with_numpy(ball, filter, wrap, dtype, channels):
    top = 1 if dtype == "f4" else np.iinfo(dtype).max
    image = (top * np.random.default_rng(1).random((5, 7, channels))).astype(dtype)
    texture = lp.Texture(image, filter=filter, wrap=wrap, transform=[(1, 0.2, 0.1), (0, 2, 0)])

    def look_up(surface, light, table):
        color = lp.sample(table, 2 * surface.normal[..., :2], alpha=True)
        data = lp.sample(texture, light.direction[..., 1:], srgb=False)
        return color[..., :3] + 2 * color[..., 3:] + data

    scene, inputs = ball
    np.testing.assert_allclose(
        shaded(scene, look_up, table=texture), look_up(*inputs, texture), atol=2e-4
    )


@pytest.mark.parametrize(
    "colors",
    [
        RAMP,
        [0.2, 1, 0.5, 0],
        np.linspace(0, 1, 256) ** 2,
        ["#102030", "#ff8000", "#00ffff"],
        [RAMP[0]],
    ],
    ids=["colors", "levels", "long", "hex", "single"],
)
def test_ramps_agree_with_numpy(ball, colors):
    def as_parameter(surface, light, colors):
        return lp.ramp(colors, 1.5 * lp.dot(surface.normal, light.direction))

    scene, inputs = ball
    expected = as_parameter(*inputs, colors)
    np.testing.assert_allclose(shaded(scene, as_parameter, colors=colors), expected, atol=5e-5)
    in_place = shaded(scene, lambda surface, light: as_parameter(surface, light, colors))
    np.testing.assert_allclose(in_place, expected, atol=5e-5)


def test_any_coordinates_are_safe_to_sample_at():
    texture = lp.Texture(np.linspace(1, 2, 12).reshape(3, 4))
    tops = np.float32([0, 1, -1, 1e12, -1e12, 1e9])
    bottoms = np.float32([0, 0, 0, 1e-25, 1, 1])
    for wrap, filter in itertools.product(("repeat", "clamp", "mirror"), ("nearest", "bilinear")):
        table = texture.replace(wrap=wrap, filter=filter)
        found = on_values(lambda a, b, t=table: lp.sample(t, (a / b, -a / b)), tops, bottoms)
        assert ((found >= 1) & (found <= 2)).all()
