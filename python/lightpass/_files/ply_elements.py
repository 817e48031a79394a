"""The container of a PLY file: elements, whose rows hold numbers and lists of numbers.

Text is read as if it were binary, with every number a double. Once it is known where each row
starts, all rows are read together, a property at a time.
"""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .._base.algebra import Array
from .text import decode_text, numbers

_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
_TYPES |= {"float": "f4", "double": "f8"}
_TYPES |= {np.dtype(code).name: code for code in (*_TYPES.values(), "i8", "u8", "f2")}
_DOUBLE = np.dtype(np.float64)
_UNSIGNED = {1: "B", 2: "H", 4: "I", 8: "Q"}  # the codes of struct, by size
_FORMAT_LINE_END = 64


class Column(NamedTuple):
    """A property of every row. The items of lists are end to end, and `sizes` counts them."""

    values: Array
    sizes: Array | None


class _Property(NamedTuple):
    name: str
    declared: np.dtype[Any]
    stored: np.dtype[Any]
    size_type: np.dtype[Any] | None  # of a list


@dataclass
class _Element:
    name: str
    count: int
    properties: list[_Property] = field(default_factory=list)

    def truncated(self) -> ValueError:
        return ValueError(f"truncated, or it lacks part of its {self.count} {self.name} rows")


def is_binary(data: bytes) -> bool:
    return bool(re.search(rb"format\s+binary", data[:_FORMAT_LINE_END]))


def read_elements(data: bytes, omitted: set[str]) -> tuple[dict[str, dict[str, Column]], list[str]]:
    """Return the columns of each element that has rows, and the comments."""
    if is_text := not is_binary(data):
        data = decode_text(data).encode(errors="surrogateescape")
    if (end := re.search(rb"[\r\n][ \t]*end_header[ \t]*(?:\r\n|\r|\n|\Z)", data)) is None:
        raise ValueError("truncated or not PLY: it has no end_header")
    header = data[: end.start()].decode(errors="surrogateescape")
    elements = [
        element for element in _parse_header(header) if element.count and element.properties
    ]
    body = data[end.end() :]
    tables = _text_tables(body, elements, omitted) if is_text else _binary_tables(body, elements)
    comments = re.findall(r"(?m)^[ \t]*comment[ \t]+(.*)", header)
    return {element.name: table for element, table in zip(elements, tables, strict=True)}, comments


def _parse_header(header: str) -> list[_Element]:
    elements: list[_Element] = []
    order = None
    for line in header.splitlines():
        match line.split():
            case ["format", encoding, *_] if encoding in _BYTE_ORDERS:
                order = _BYTE_ORDERS[encoding]
            case ["element", name, count] if count.isdecimal():
                elements.append(_Element(name, int(count)))
            case ["property", kind, name] if order and elements and kind in _TYPES:
                elements[-1].properties.append(_property(order, name, kind, None))
            case ["property", "list", size, kind, name] if (
                order and elements and {size, kind} <= _TYPES.keys()
            ):
                elements[-1].properties.append(_property(order, name, kind, size))
            case ["format" | "element" | "property", *_]:
                raise ValueError(f"its header has the malformed line {line.strip()[:80]!r}")
    return elements


def _property(order: str, name: str, kind: str, size: str | None) -> _Property:
    def stored(kind: str) -> np.dtype[Any]:
        return _DOUBLE if order == "=" else np.dtype(order + _TYPES[kind])

    return _Property(name, np.dtype(_TYPES[kind]), stored(kind), stored(size) if size else None)


def _text_tables(
    body: bytes, elements: list[_Element], omitted: set[str]
) -> Iterator[dict[str, Column]]:
    """Each line that is not blank is a row."""
    characters = np.frombuffer(b"\n" + body + b"\n", np.uint8)
    is_space = characters <= ord(" ")
    words = np.flatnonzero(is_space[:-1] & ~is_space[1:])
    firsts = np.searchsorted(words, np.flatnonzero(characters == ord("\n")))
    lines = firsts[np.diff(firsts, prepend=-1) > 0] * _DOUBLE.itemsize
    doubles = numbers(body.decode("ascii", "replace")).tobytes()
    if len(doubles) != lines[-1]:
        raise ValueError("its header says ascii, but its rows are not text")
    for element in elements:
        if element.count >= len(lines):
            raise element.truncated()
        table = _table(doubles, element, lines[: element.count], lines[1 : element.count + 1])
        length = int(lines[element.count] - lines[0]) // _DOUBLE.itemsize
        yield _without_misread(table, length, omitted)
        lines = lines[element.count :]


def _without_misread(table: dict[str, Column], length: int, omitted: set[str]) -> dict[str, Column]:
    """MeshLab may follow the lists of a face with one that its header leaves out."""
    lists = [k for k, column in enumerate(table.values()) if column.sizes is not None]
    declared = sum(
        len(values) + (0 if sizes is None else len(sizes)) for values, sizes in table.values()
    )
    if not lists or declared == length or not (misread := list(table)[lists[-1] + 1 :]):
        return table
    omitted.add(f"the {', '.join(misread)} of rows that are longer than the header says")
    return {name: column for name, column in table.items() if name not in misread}


def _binary_tables(body: bytes, elements: list[_Element]) -> Iterator[dict[str, Column]]:
    start = 0
    for element in elements:
        least = sum((p.size_type or p.stored).itemsize for p in element.properties)
        if element.count * least > len(body) - start:
            raise element.truncated()
        table, start = _even_table(body, element, start) or _uneven_table(body, element, start)
        yield table


def _uneven_table(body: bytes, element: _Element, start: int) -> tuple[dict[str, Column], int]:
    rows = _walk_rows(body, element, start, element.count)
    return _table(body, element, rows[:-1], rows[1:]), int(rows[-1])


def _even_table(body: bytes, element: _Element, start: int) -> tuple[dict[str, Column], int] | None:
    """Return the table and where it ends, if all rows are laid out like the first."""
    count, width = element.count, int(_walk_rows(body, element, start, 1)[1]) - start
    if (end := start + width * count) > len(body):
        return None

    def column(dtype: np.dtype[Any], length: int) -> Array:
        nonlocal start
        values = np.ndarray((count, length), dtype, body, start, (width, dtype.itemsize))
        start += length * dtype.itemsize
        return values.astype(dtype.newbyteorder("=")).ravel()

    table = {}
    for name, _, stored, size_type in element.properties:
        if size_type is None:
            table[name] = Column(column(stored, 1), None)
            continue
        sizes = column(size_type, 1)
        if sizes.dtype.kind == "f" or not 0 <= sizes.min() == sizes.max():
            return None
        table[name] = Column(column(stored, int(sizes[0])), sizes.astype(np.intp))
    return table, end


def _walk_rows(body: bytes, element: _Element, start: int, count: int) -> Array:
    """Return where each row starts and the last one ends, by stepping over each list."""
    lists, gap = [], 0
    for _, _, stored, size_type in element.properties:
        if size_type is None:
            gap += stored.itemsize
        else:
            code = size_type.str[0].replace("|", "<") + _UNSIGNED[size_type.itemsize]
            lists.append(
                (gap, struct.Struct(code).unpack_from, size_type.itemsize, stored.itemsize)
            )
            gap = 0
    rows = [start]
    try:
        for _ in range(count):
            for before, unpack, size_bytes, item_bytes in lists:
                start += before + size_bytes + unpack(body, start + before)[0] * item_bytes
            start += gap
            rows.append(start)
    except struct.error, OverflowError:
        raise element.truncated() from None
    if start > len(body):
        raise element.truncated()
    return np.array(rows)


def _table(data: bytes, element: _Element, starts: Array, ends: Array) -> dict[str, Column]:
    def gather(dtype: np.dtype[Any], offsets: Array) -> Array:
        at_every_byte = np.ndarray(max(len(data) - dtype.itemsize + 1, 0), dtype, data, 0, (1,))
        return np.asarray(at_every_byte[offsets], dtype.newbyteorder("="))

    def step(offsets: Array, length: Any) -> Array:
        if not np.all((length >= 0) & (offsets + length <= ends)):
            raise element.truncated()
        return np.asarray(offsets + length, np.intp)

    table, at = {}, starts
    for name, declared, stored, size_type in element.properties:
        offsets, sizes = at, None
        at = step(at, (size_type or stored).itemsize)
        if size_type is not None:
            lengths = gather(size_type, offsets).astype(np.float64).clip(-1, len(data))
            first, at = at, step(at, np.floor(lengths) * stored.itemsize)
            sizes = (at - first) // stored.itemsize
            skipped = first - (np.cumsum(sizes) - sizes) * stored.itemsize
            offsets = skipped.repeat(sizes) + np.arange(sizes.sum()) * stored.itemsize
        table[name] = Column(_as_declared(gather(stored, offsets), declared), sizes)
    return table


def _as_declared(values: Array, declared: np.dtype[Any]) -> Array:
    """Give whole numbers of a text their type, which says how bright a colour is."""
    if declared.kind == "f" or values.dtype == declared:
        return values
    with np.errstate(invalid="ignore"):
        whole = values.astype(declared)
    return whole if np.array_equal(whole, values) else values
