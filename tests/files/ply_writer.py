"""Writes PLY files in each of their encodings."""

import struct

FORMATS = ["ascii", "binary_little_endian", "binary_big_endian"]
XYZ = ["float x", "float y", "float z"]
RGB = ["uchar red", "uchar green", "uchar blue"]
INDICES = ["list uchar int vertex_indices"]
_CODES = {"float": "f", "double": "d", "uchar": "B", "ushort": "H", "int": "i"}


def ply(encoding, comment="", **elements):
    """Return a PLY file. Each element is its properties and its rows."""
    header, body = f"ply\nformat {encoding} 1.0\ncomment {comment}\n", b""
    for name, (properties, rows) in elements.items():
        header += f"element {name} {len(rows)}\n" + "".join(f"property {p}\n" for p in properties)
        for row in rows:
            codes, numbers = "", []
            for words, value in zip(map(str.split, properties), row, strict=True):
                is_list = words[0] == "list"
                codes += "B" + _CODES[words[2]] * len(value) if is_list else _CODES[words[0]]
                numbers += [len(value), *value] if is_list else [value]
            if encoding == "ascii":
                body += (" ".join(map(str, numbers)) + "\n").encode()
            else:
                body += struct.pack("<>"["big" in encoding] + codes, *numbers)
    return f"{header}end_header\n".encode() + body
