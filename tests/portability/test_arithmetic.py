"""The generic kernels round as the instructions of the other sets do, with no C library's help."""

import itertools
from fractions import Fraction

import numpy as np
import pytest

from support.c_library import compile_library

SPECIAL = np.float32([0, -0.0, 1, -1, 1e-45, -1e-45, 3e38, -3e38, np.inf, -np.inf, np.nan, 0.5])


@pytest.fixture(scope="module")
def call(tmp_path_factory):
    library = compile_library(tmp_path_factory.mktemp("built"), "tests/portability/arithmetic.c")

    def call(name, *arguments):
        arrays = [np.ascontiguousarray(argument, np.float32) for argument in arguments]
        out = np.empty_like(arrays[0])
        getattr(library, name)(*(array.ctypes for array in (*arrays, out)), len(out))
        return out

    return call


def rounded_once(a, b, c):
    exact = Fraction(float(a)) * Fraction(float(b)) + Fraction(float(c))
    step = Fraction(2) ** max(int(np.frexp(float(exact))[1]) - 24, -149)
    return np.copysign(float(round(exact / step) * step), float(exact))


def rounded_twice(a, b, c):
    with np.errstate(all="ignore"):
        return np.float32(np.float64(a) * b + c)


def assert_same(found, expected):
    np.testing.assert_array_equal(found, expected)
    assert (np.signbit(found) == np.signbit(expected))[~np.isnan(expected)].all()


@pytest.mark.parametrize("name", ["fma_by_vector", "fma_by_lane"])
@pytest.mark.parametrize("scale", [1, 2.0**100, 2.0**-126, 2.0**-130])
def test_sums_beside_a_tie_are_rounded_once(call, name, scale):
    rng, count = np.random.default_rng(1), 400
    c = np.float32(rng.uniform(-2, 2, count) * scale)
    # Products that fall short of half of c's last place by less than a double can hold beside c.
    nudge = rng.integers(0, 50, count) * 2.0**-23
    half = np.float64(np.spacing(c)) / 2 * rng.choice([-1, 1], count)
    split = 2.0 ** (np.frexp(half)[1] // 2)
    a, b = np.float32((1 + nudge) * split), np.float32((1 - nudge) * half / split)
    a[rng.random(count) < 0.5] *= np.float32(1.37)  # so that some ties are alone in their vector
    expected = np.float32(list(map(rounded_once, a, b, c, strict=True)))
    assert (rounded_twice(a, b, c) != expected).sum() > 30
    assert_same(call(name, a, b, c), expected)


@pytest.mark.parametrize("name", ["fma_by_vector", "fma_by_lane"])
def test_special_values(call, name):
    a, b, c = np.transpose(list(itertools.product(SPECIAL, repeat=3)))
    assert_same(call(name, a, b, c), rounded_twice(a, b, c))


def test_floor(call):
    wholes = np.float32([0, 1, 2, 3, 2**22, 2**23 - 1, 2**23, 2**24, 2**31])
    near = [wholes, wholes + 0.5, np.nextafter(wholes, 0), np.nextafter(wholes, np.inf)]
    values = np.concatenate([SPECIAL, *near, *np.negative(near)])
    assert_same(call("floor_by_vector", values), np.floor(values))
