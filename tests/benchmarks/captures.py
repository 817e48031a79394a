"""Time costs, lobes and interpolation: PYTHONPATH=tests python -m benchmarks.captures"""

import numpy as np

from . import scenes
from .timing import medians_in_turn

SCENES = ("thumbnail", "teaching", "lamps", "transparency", "dense", "crowd")
BUFFERS = ("color", "diffuse", "overdraw", "fragments", "lights_reaching", "costs")
LABELS = ("object_id", "face_id", "barycentrics")


def time_captures(scene):
    calls = [lambda name=name: scene.capture(name) for name in BUFFERS]
    return dict(zip(BUFFERS, medians_in_turn(calls, 0.3), strict=True))


def time_interpolation(scene, channels):
    """NumPy is given the best case: one object, and only the pixels that it covers."""
    mesh = max((item.mesh for item in scene.objects), key=lambda mesh: len(mesh.faces))
    frame = scene.capture(*LABELS, objects=mesh, camera=None)
    values = np.random.default_rng(0).random((len(mesh.vertices), channels), np.float32)

    def with_numpy():
        is_hit = frame["face_id"] >= 0
        image = np.zeros((*is_hit.shape, channels), np.float32)
        corners = values[mesh.faces[frame["face_id"][is_hit]]]
        image[is_hit] = np.einsum("pk,pkc->pc", frame["barycentrics"][is_hit], corners)

    times = medians_in_turn([lambda: frame.interpolate(values), with_numpy], 0.3)
    return dict(zip(("interpolate", "NumPy"), times, strict=True))


def report(title, times):
    print(f"{title:24}", *(f"{name} {seconds * 1000:.2f} ms " for name, seconds in times.items()))


if __name__ == "__main__":
    for name in SCENES:
        report(name, time_captures(getattr(scenes, name)()))
    for name, channels in (("thumbnail", 3), ("teaching", 3), ("teaching", 32), ("dense", 3)):
        report(
            f"{name}, {channels} channels", time_interpolation(getattr(scenes, name)(), channels)
        )
