"""Turn users' arguments into checked values, or into errors that name them."""

import math
import numbers
import reprlib
import sys
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

type Vector = tuple[float, float, float]

# Keeps every product in the shading formulas finite in float32.
MAX_MAGNITUDE = 1e12


def describe(value: object) -> str:
    if isinstance(value, np.ndarray):
        kind = "structured" if value.dtype.names else value.dtype
        return f"{kind} array of shape {value.shape}"
    return reprlib.repr(value)


def converted[T](name: str, convert: Callable[[Any], T], value: Any) -> T:
    """Return `convert(value)`, with the argument's name before any complaint about it."""
    try:
        return convert(value)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name}: {error}") from None


def is_tensor(value: object) -> bool:
    """Say whether this is torch's, without importing torch."""
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def without_tensors(value: Any) -> Any:
    """Return `value` with each tensor in it as an array, whatever its gradient or precision."""
    if isinstance(value, list | tuple):
        return [without_tensors(item) for item in value]
    if not is_tensor(value):
        return value
    is_narrow = value.is_floating_point() and value.element_size() < 4
    return (value.float() if is_narrow else value).numpy(force=True)


def _scalar(value: Any) -> Any:
    """Unwrap an array or tensor of no dimensions."""
    return value.item() if getattr(value, "shape", None) == () else value


def number(
    name: str, value: Any, low: float = -MAX_MAGNITUDE, high: float = MAX_MAGNITUDE
) -> float:
    if type(value) is not float:
        value = _scalar(value)
        if not isinstance(value, numbers.Real):
            raise TypeError(f"{name} must be a number, got {describe(value)}")
    if not low <= value <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}, got {describe(value)}")
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def positive(name: str, value: Any, high: float = MAX_MAGNITUDE) -> float:
    try:
        result = number(name, value, -math.inf, high)
    except ValueError:
        raise ValueError(
            f"{name} must be positive and at most {high:g}, got {describe(_scalar(value))}"
        ) from None
    if result <= 0:
        raise ValueError(f"{name} must be positive, got {result}")
    return result


def integer(name: str, value: Any, low: int, high: int) -> int:
    value = _scalar(value)
    if isinstance(value, bool) or not isinstance(value, int):
        raise TypeError(f"{name} must be an integer, got {describe(value)}")
    if not low <= value <= high:
        raise ValueError(f"{name} must be from {low} to {high}, got {describe(value)}")
    return int(value)


def index(name: str, value: Any, count: int) -> int:
    """Return an index from the start. A negative one counts from the end."""
    return integer(name, value, -count, count - 1) % count


def flag(name: str, value: Any) -> bool:
    value = _scalar(value)
    if not isinstance(value, int) or value not in (0, 1):
        raise TypeError(f"{name} must be True or False, got {describe(value)}")
    return bool(value)


def choice[T](name: str, value: Any, options: Collection[T]) -> T:
    value = _scalar(value)
    if value is None or isinstance(value, str | int):
        for option in options:
            if option == value:
                return option
    expected, hint = ", ".join(map(repr, options)), _hint(value, options)
    raise ValueError(f"{name} must be one of {expected}, got {describe(value)}{hint}")


def _hint(value: Any, options: Collection[Any]) -> str:
    import difflib

    words = [option for option in options if isinstance(option, str)]
    near = difflib.get_close_matches(value[:64], words, 1, 0.8) if isinstance(value, str) else ()
    return "".join(f"; did you mean {word!r}?" for word in near)


def instance[T](name: str, value: Any, cls: type[T]) -> T:
    if not isinstance(value, cls):
        raise TypeError(f"{name} must be of type {cls.__name__}, got {describe(value)}")
    return value


def as_array(value: Any) -> NDArray[Any]:
    try:
        return np.asarray(value)
    except RuntimeError, TypeError:  # torch refuses some tensors
        return np.asarray(without_tensors(value))


def numeric(name: str, value: Any) -> NDArray[Any]:
    """View `value` as an array of real numbers, without copying where possible."""
    try:
        array = as_array(value)
    except ValueError:
        raise ValueError(f"{name} must be a rectangular array, got {describe(value)}") from None
    if hasattr(value, "_mask") and np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries; give them a value with .filled()")
    if array.dtype.kind not in "fiub":
        raise TypeError(f"{name} must hold real numbers, got {describe(value)}")
    return array


def finite(name: str, value: Any, shape: tuple[int, ...], dtype: DTypeLike = float) -> NDArray[Any]:
    """Return a read-only, finite copy of `value`. -1 in `shape` matches any length."""
    array = numeric(name, value)
    if array.shape != shape and (
        array.ndim != len(shape)
        or any(want not in (-1, got) for want, got in zip(shape, array.shape, strict=True))
    ):
        expected = str(shape).replace("-1", "N")
        raise ValueError(f"{name} must have shape {expected}, got {array.shape}")
    if (
        array.size
        and not -MAX_MAGNITUDE <= float(array.min()) <= float(array.max()) <= MAX_MAGNITUDE
    ):
        raise ValueError(f"{name} must be finite and within ±{MAX_MAGNITUDE:g}")
    return frozen(np.array(array, dtype, order="C"))


def stackable(name: str, value: Any, shape: tuple[int, ...]) -> NDArray[np.float64]:
    """Like `finite`, for one value of this shape or a stack of N."""
    array = numeric(name, value)
    return finite(name, array, (-1, *shape) if array.ndim > len(shape) else shape)


def stack_shape(**shapes: tuple[int, ...]) -> tuple[int, ...]:
    """Broadcast the leading axes of some arguments."""
    try:
        return np.broadcast_shapes(*shapes.values()) if any(shapes.values()) else ()
    except ValueError:
        counts = ", ".join(f"{name} {shape}" for name, shape in shapes.items() if shape)
        raise ValueError(f"the leading axes do not broadcast: {counts}") from None


def vector(name: str, value: Any) -> Vector:
    array = numeric(name, value)
    if array.shape != (3,):
        raise ValueError(f"{name} must have shape (3,), got {array.shape}")
    x, y, z = array.tolist()
    return number(name, x), number(name, y), number(name, z)


def affine(name: str, value: Any, leading: tuple[int, ...] = ()) -> NDArray[np.float64]:
    """Return read-only 4x4 matrices, given those or their top three rows."""
    array = numeric(name, value)
    if array.shape[len(leading) :] == (3, 4):
        last_rows = np.broadcast_to((0, 0, 0, 1), (*array.shape[:-2], 1, 4))
        array = np.concatenate([array, last_rows], axis=-2)
    matrices = finite(name, array, (*leading, 4, 4))
    for column, expected in enumerate((0, 0, 0, 1)):
        is_wrong = abs(matrices[..., 3, column][()] - expected) > 1e-6
        if is_wrong.any() if leading else is_wrong:
            raise ValueError(
                f"{name} must end in the row (0, 0, 0, 1), "
                f"got {tuple(matrices[is_wrong][0, 3].tolist())}; "
                "matrices act on column vectors, so it may need transposing"
            )
    return matrices


def selection(name: str, key: Any, count: int) -> int | slice | NDArray[Any]:
    """Read what indexes a sequence: an index, a slice, or an array of indices or of booleans."""
    if isinstance(key, slice):
        return key
    chosen = as_array(key)
    if chosen.ndim > 1 or (chosen.size and chosen.dtype.kind not in "iub"):
        raise TypeError(f"{name} are chosen by an index, a slice or a list, got {describe(key)}")
    if chosen.ndim:
        return chosen if chosen.size else slice(0)
    if not -count <= int(chosen) < count:
        raise IndexError(f"there are {count} {name}, so there is none at {key}")
    return int(chosen)


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.setflags(write=False)
    return array
