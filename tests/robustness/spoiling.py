"""Hypothesis strategies for functions that turn a good argument into a doubtful one."""

import os

import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

# Unset, each fuzz test runs the same few hundred cases. Set, it runs that many new ones.
CASES = os.environ.get("LIGHTPASS_FUZZ_CASES")
fuzzing = settings(
    max_examples=int(CASES or 300),
    derandomize=CASES is None,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
fewer = settings(fuzzing, max_examples=fuzzing.max_examples // 10)  # for cases that take longer

EDGES = [0.0, -0.0, 1.0, -1.0, 0.5, 5e-324, 1e-45, 1e-38, 1e-20, 1e-6, 1e6, 1e12, -1e12, 1e19, 3e38]
FLOATS = [*EDGES, -3e38, 1e300, np.nan, np.inf, -np.inf]
INTEGERS = [0, 1, -1, 2, 3, 7, 8, 31, 32, 255, 65536, 2**31 - 1, -(2**31), 2**32, 2**63, 10**400]
DTYPES = ["?", "u1", "i1", "u2", ">u2", "i4", ">i4", "u8", "i8", "f2", "f4", ">f4", "f8", "g", "c8"]
JUNK = [None, True, "", "linear", "#12", b"", b"abcd", (), [], {}, [[]], [[1, 2], [3]], [None] * 3]
JUNK += [1j, object(), len, range(3), np.array(1.5), np.zeros((0, 3)), np.zeros(3, "M8[s]")]


def as_array(value):
    """Return a copy of `value` as an array of numbers or rows, if it is like one."""
    if isinstance(value, bytes):
        return np.frombuffer(value, "f4" if len(value) % 4 == 0 else "u1").copy()
    try:
        array = np.array(value)
    except ValueError:
        return None
    return array if array.dtype.kind in "biufV" and array.size else None


def on_arrays(change):
    """Turn a change of arrays into a strategy's value, which leaves other arguments alone."""

    def make(*choices):
        def spoil(value):
            if (array := as_array(value)) is None:
                return value
            with np.errstate(all="ignore"):
                array = change(array, *choices)
            if isinstance(value, bytes):
                return array.tobytes()
            return array if isinstance(value, np.ndarray) else array.tolist()

        return Spoiler(spoil, change.__name__, choices)

    return make


class Spoiler:
    """A function that prints well in a failure's report."""

    def __init__(self, function, name, choices):
        self.function, self.name, self.choices = function, name, choices

    def __call__(self, value):
        return self.function(value)

    def __repr__(self):
        return f"{self.name}({', '.join(map(repr, self.choices))})"


def replaced(other):
    return Spoiler(lambda _: other, "replaced", [other])


@on_arrays
def poked(array, place, number):
    """Change one element. In a lights array that is a user editing one field of one row."""
    target = array
    if names := array.dtype.names:
        place, column = divmod(place, len(names))
        target = array[names[column]]
    target.flat[place % target.size] = np.array(float(min(number, 1e300))).astype(target.dtype)
    return array


@on_arrays
def scaled(array, factor):
    return array if array.dtype.names else (array * factor).astype(np.result_type(array, "f4"))


@on_arrays
def shifted(array, offset):
    return array if array.dtype.names else (array + offset).astype(np.result_type(array, "f4"))


@on_arrays
def converted(array, dtype):
    return array if array.dtype.names else array.astype(dtype)


@on_arrays
def flattened_along(array, axis):
    """Zero a column: a mesh loses its thickness, and a matrix becomes singular."""
    if array.ndim and not array.dtype.names:
        array[..., axis % array.shape[-1]] = 0
    return array


def _unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


# The same values in other memory, and then other shapes.
LAYOUTS = {
    "fortran": lambda a: a.copy(order="F"),
    "reversed": lambda a: np.flip(np.flip(a).copy()),
    "strided": lambda a: np.stack([a, a], axis=-1)[..., 0],
    "unaligned": _unaligned,
    "swapped": lambda a: a if a.dtype.names else a.astype(a.dtype.newbyteorder()),
}
SHAPES = {
    "transposed": np.transpose,
    "flat": np.ravel,
    "nested": lambda a: a[None],
    "shorter": lambda a: np.atleast_1d(a)[:-1],
    "narrower": lambda a: np.atleast_1d(a)[..., :-1],
    "empty": lambda a: np.atleast_1d(a)[:0],
    "doubled": lambda a: np.concatenate([np.atleast_1d(a)] * 2),
    "repeated": lambda a: np.broadcast_to(np.atleast_1d(a)[:1], a.shape or 1),
}


@on_arrays
def rearranged(array, how):
    return (LAYOUTS | SHAPES)[how](array)


places = st.integers(0, 2**16)
numbers = st.sampled_from([*FLOATS, *INTEGERS]) | st.floats(width=32)

# These keep an argument's type and shape, so most cases get as far as the kernels.
extremes = st.one_of(
    st.builds(poked, places, numbers),
    st.builds(scaled, st.sampled_from(EDGES)),
    st.builds(shifted, st.sampled_from(EDGES)),
    st.builds(flattened_along, st.integers(0, 3)),
)
mistakes = st.one_of(
    st.builds(replaced, st.sampled_from(JUNK)),
    st.builds(replaced, numbers),
    st.builds(converted, st.sampled_from(DTYPES)),
    st.builds(rearranged, st.sampled_from([*LAYOUTS, *SHAPES])),
)
