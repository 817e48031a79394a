"""Gizmos: each light's marker, number and range.

`layout` places them on the picture. `overlay` paints them into it, and the live view has the
browser draw the same layout.
"""
