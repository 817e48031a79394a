"""Lighting models written in Python and run in C.

A function is called once with `Traced` values, which record its arithmetic as `Node`s. Those become
a `Formula`, which is what a material stores. The compiler turns a formula into the program that
csrc/materials/interpreter.h runs.
"""

from .functions import (
    components,
    cross,
    dot,
    length,
    mix,
    normalize,
    reflect,
    saturate,
    smoothstep,
    vector,
)
from .lookups import ramp, sample

__all__ = [
    "components",
    "cross",
    "dot",
    "length",
    "mix",
    "normalize",
    "ramp",
    "reflect",
    "sample",
    "saturate",
    "smoothstep",
    "vector",
]
