"""Two renderers that share no arithmetic with the core, for the tests to compare it with.

`opengl` draws Unity's passes on a real OpenGL driver, and is also the benchmarks' peer. `float64`
casts a ray through every pixel in NumPy. Both place lights with `tiers`, and read a scene only
through its public attributes. `visibility` is the truth for shadows, and `mitsuba` for bakes.
"""
