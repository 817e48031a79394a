"""Pieces of OBJ files."""

CORNERS = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
UVS = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
SQUARE = f"mtllib a.mtl\n{CORNERS}{UVS}usemtl paint\nf 1/1 2/2 3/3 4/4\n"
