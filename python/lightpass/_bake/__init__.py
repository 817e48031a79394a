"""Baking: lightmaps, light probes and reflection probes from a scene."""

from .driver import bake
from .store import load_baked, save_baked

__all__ = ["bake", "load_baked", "save_baked"]
