"""Timings beside other renderers (compare.py) and against absolute limits (limits.py)."""
