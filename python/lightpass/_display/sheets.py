"""Turn sweeps, scenes and stacks of images into pictures with captions."""

import math
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence, ValuesView
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base import checks
from .._engine.outputs import COSTS
from .._scene.batch import Batch
from .._scene.frame import Frame
from .._scene.scene import Scene
from .._sweep.points import label_text
from .._sweep.variables import picture_dims
from . import markup, pictures
from .grid import picture_grid, room_for
from .pictures import Picture
from .views import scale_label, total_label

MAX_PIXELS = 500_000_000
_MOST_BYTES_READ_WHOLE = 64 << 20
_MOST_COLUMNS = 16
# What a notebook shows.
_SHOWN_VARIABLES, _SHOWN_PICTURES, _SHOWN_ACROSS, _SHOWN_SIZE = 4, 36, 9, 160


class Stack(NamedTuple):
    """Pictures, each (H, W, 3 or 4), that came from a grid of shape `grid`."""

    pictures: Sequence[Picture] | Picture
    captions: list[str] | None
    grid: tuple[int, ...]

    def sheet(self, columns: int | None, cell_size: int | None) -> Picture:
        sides = [side for side in self.grid if side > 1]
        if columns is None and sides and sides[-1] <= _MOST_COLUMNS:
            columns = sides[-1] if len(sides) > 1 or sides[-1] <= _SHOWN_ACROSS else None
        width = room_for(self.captions) if self.captions else 0
        return picture_grid(
            self.pictures, self.captions, columns=columns, cell_size=cell_size, label_width=width
        )

    def frames(self) -> Iterator[Picture]:
        """Yield opaque pictures of one size."""
        if len(sizes := {picture.shape[:2] for picture in self.pictures}) > 1:
            raise ValueError(f"images must all have one size, got {sorted(sizes)}")
        if self.captions is None:
            yield from (p if p.shape[-1] == 3 else picture_grid([p]) for p in self.pictures)
            return
        width = room_for(self.captions)
        rows = [caption.splitlines() for caption in self.captions]
        height = max(map(len, rows))
        for picture, lines in zip(self.pictures, rows, strict=True):
            padded = "\n".join(lines + [" "] * (height - len(lines)))
            yield picture_grid([picture], [padded], label_width=width)


def read_stack(images: Any, labels: Any, cell_size: int | None = None) -> Stack:
    """Read the `images` and `labels` of `lp.contact_sheet`."""
    if isinstance(labels, int | np.bool):
        return _read_images(images, checks.flag("labels", labels), cell_size)
    if isinstance(labels, str) or not np.iterable(labels):
        raise TypeError(f"labels must be True, False or a list, got {checks.describe(labels)}")
    stack, captions = _read_images(images, False, cell_size), _texts(labels)
    if len(captions) != len(stack.pictures):
        raise ValueError(
            f"labels must name each of the {len(stack.pictures)} images, got {len(captions)}"
        )
    return stack._replace(captions=captions)


def _read_images(images: Any, captioned: bool, cell_size: int | None) -> Stack:
    xarray = sys.modules.get("xarray")
    if xarray and isinstance(images, xarray.Dataset):
        names = [name for name, array in images.items() if picture_dims(array)]
        if len(names) != 1:
            raise ValueError(f"images must hold one variable of images, got {names}; select one")
        images = images[names[0]]
    if xarray and isinstance(images, xarray.DataArray):
        if cell_size and images.nbytes > _MOST_BYTES_READ_WHOLE:
            images = _thinned(images, 4 * cell_size)
        return _labelled_stack(images, captioned)
    if isinstance(images, Frame):
        images = _frame_pictures(images)
    if not isinstance(images, Mapping):
        return _plain_stack(_drawn(images))
    stack = _plain_stack(_drawn(list(images.values())))
    if len(stack.pictures) != len(images):
        raise ValueError("images must give each label one scene or image, got several")
    return stack._replace(captions=_texts(images) if captioned else None)


def _texts(labels: Iterable[object]) -> list[str]:
    return [label if isinstance(label, str) else label_text(label) for label in labels]


def _frame_pictures(frame: Frame) -> dict[str, Picture]:
    """Name each picture of a frame; those of a batch, or of each light, also get numbers."""
    named = {}
    for name, buffer in frame.items():
        drawn, scale = frame.picture(name), scale_label(name, buffer) if name in COSTS else ""
        for index in np.ndindex(drawn.shape[:-3]):
            label = " ".join(map(str, (name, *index)))
            named[label + scale + total_label(name, buffer[index])] = drawn[index]
    return named


def _drawn(images: Any) -> Any:
    """Replace each scene or frame by its picture."""
    if isinstance(images, Scene | Batch):
        return images.render()
    if isinstance(images, Frame):
        return _only_picture(images)
    is_series = isinstance(images, list | tuple | Iterator | ValuesView)
    return list(map(_drawn, images)) if is_series else images


def _only_picture(frame: Frame) -> Picture:
    if len(frame) != 1:
        raise ValueError(
            f"each of several frames must hold one buffer, got {list(frame)}; "
            "choose one with frame.picture(name)"
        )
    return frame.picture(*frame)


def _plain_stack(images: Any) -> Stack:
    """Images of one shape and type share one scale. Any others get a scale each."""
    if isinstance(images, list):
        images = [checks.numeric("images", image) for image in images]
        if len({(image.shape, image.dtype) for image in images}) > 1:
            each = [p for image in images for p in _plain_stack(image[None]).pictures]
            return Stack(each, None, (len(each),))
    values = checks.numeric("images", images)
    if values.ndim < 3:
        raise ValueError(f"images must be (..., H, W, 2 to 4) or (N, H, W), got {values.shape}")
    grid = values.shape[: -3 if values.shape[-1] in (2, 3, 4) else -2]
    return Stack(pictures.buffer_pictures("", _read(values, len(grid)), gamma=False), None, grid)


def notebook_sheets(arrays: Iterable[Any]) -> str:
    """Return HTML with a contact sheet, of bounded size, for each array that holds images."""
    figures = []
    for array in islice(filter(_is_showable, arrays), _SHOWN_VARIABLES):
        sample, total = _sample(array)
        stack = _labelled_stack(sample, captioned=True)
        count = len(stack.pictures)
        caption = str(array.name or "") + (f": {count} of {total:,}" if count < total else "")
        sheet = stack.sheet(None, _SHOWN_SIZE if count > 1 else None)
        figures.append(markup.tag("div", markup.figure(sheet, caption), style="overflow-x:auto"))
    return markup.output(*figures) if figures else ""


def _is_showable(array: Any) -> bool:
    dims = picture_dims(array)
    if not dims or not array.size or array.dtype.kind not in "fiub":
        return False
    channels = tuple(array.sizes[dim] for dim in dims[2:])
    return channels in ((), (2,), (3,), (4,))


def _sample(array: Any) -> tuple[Any, int]:
    """Select evenly along each axis, and skip pixels, so that little of a store is read."""
    dims = picture_dims(array)
    sizes = {dim: size for dim, size in array.sizes.items() if dim not in dims}
    most = _SHOWN_ACROSS if sum(size > 1 for size in sizes.values()) > 1 else _SHOWN_PICTURES
    counts = {dim: min(size, most) for dim, size in sizes.items()}
    while math.prod(counts.values()) > _SHOWN_PICTURES:
        counts[max(counts, key=counts.__getitem__)] -= 1
    chosen = {
        dim: np.linspace(0, sizes[dim] - 1, n).round().astype(int) for dim, n in counts.items()
    }
    longest = _SHOWN_SIZE * (2 if math.prod(counts.values()) > 1 else 5)
    # A dimension without labels is captioned by its index, which the selection must keep.
    array = array.assign_coords(
        {d: np.arange(n) for d, n in sizes.items() if d not in array.coords}
    )
    return _thinned(array.isel(chosen), longest), math.prod(sizes.values())


def _thinned(array: Any, longest: int) -> Any:
    """Skip rows and columns until no side of an image is over `longest`."""
    sides = picture_dims(array)[:2]
    step = math.ceil(max((array.sizes[dim] for dim in sides), default=1) / longest)
    return array.isel(dict.fromkeys(sides, slice(None, None, step)))


def _labelled_stack(array: Any, captioned: bool) -> Stack:
    dims = picture_dims(array)
    if not dims:
        raise ValueError(f"images must have the dimensions row and column, got {array.dims}")
    leading = [dim for dim in array.dims if dim not in dims]
    grid = {dim: array.sizes[dim] for dim in leading}
    values = _read(array.transpose(*leading, *dims), len(leading))
    draw = partial(pictures.buffer_pictures, _buffer_name(array), values)
    spaces = array.coords.get("color_space")
    if spaces is None or not set(spaces.values.flat) <= {"gamma", "linear"}:
        drawn = draw(gamma=array.attrs.get("color_space") == "gamma")
    else:
        is_gamma = np.reshape(spaces.variable.set_dims(grid).values == "gamma", (-1, 1, 1, 1))
        drawn = np.where(is_gamma, draw(gamma=True), draw(gamma=False))
    captions = _captions(array, leading) if captioned and leading else None
    return Stack(drawn, captions, tuple(grid.values()))


def _buffer_name(array: Any) -> str:
    return str(array.name).rstrip("_")


def _captions(array: Any, leading: list[Any]) -> list[str]:
    grid = {dim: array.sizes[dim] for dim in leading}
    coords = {dim: array[dim] for dim in leading}
    coords |= {name: c for name, c in array.coords.items() if c.dims and set(c.dims) <= set(grid)}
    columns = [
        [f"{name}={label_text(label)}" for label in coord.variable.set_dims(grid).values.flat]
        for name, coord in coords.items()
    ]
    return [
        "\n".join(" ".join(line.split()) for line in lines) for lines in zip(*columns, strict=True)
    ]


def _read(images: Any, leading: int) -> NDArray[Any]:
    """Return images, which may still lie in a store, along one leading axis."""
    if not 0 < (pixels := math.prod(images.shape[: leading + 2])) <= MAX_PIXELS:
        raise ValueError(f"images must hold 1 to {MAX_PIXELS:,} pixels in all, got {pixels:,}")
    values = checks.numeric("images", images).reshape(-1, *images.shape[leading:])
    if values.shape[3:] not in ((), (2,), (3,), (4,)):
        raise ValueError(f"images must have 2 to 4 channels, got {values.shape[3]}")
    return values
