"""What a scene looks like in every direction from one point."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .camera import Camera
from .render import render_batch
from .scene import Scene

# For each of OpenGL's faces: the way that it looks, and those of its columns and of its rows.
_FACES = np.array(
    [
        [(1, 0, 0), (0, 0, -1), (0, -1, 0)],
        [(-1, 0, 0), (0, 0, 1), (0, -1, 0)],
        [(0, 1, 0), (1, 0, 0), (0, 0, 1)],
        [(0, -1, 0), (1, 0, 0), (0, 0, -1)],
        [(0, 0, 1), (1, 0, 0), (0, -1, 0)],
        [(0, 0, -1), (-1, 0, 0), (0, -1, 0)],
    ]
)


def capture_cube(
    scene: Scene,
    eye: ArrayLike,
    size: int,
    near: float,
    far: float = math.inf,
    threads: int | None = None,
) -> NDArray[np.float32]:
    """Return the (6, size, size, 3) faces of a cube map."""
    view = scene.replace(width=size, height=size)
    views = []
    for forward, right, down in _FACES:
        # The faces are seen from outside the cube, so a camera inside draws them mirrored.
        axes = np.array([-right, -down, -forward])
        pose = np.column_stack([axes, -(axes * np.asarray(eye)).sum(axis=1)])
        views.append(view.replace(camera=Camera(pose, fov=90, near=near, far=far)))
    return render_batch(views, dtype=np.float32, threads=threads)[:, :, ::-1]


def face_directions(size: int) -> NDArray[np.float64]:
    steps = (2 * np.arange(size) + 1) / size - 1
    forward, right, down = (_FACES[:, k, None, None] for k in range(3))
    return np.asarray(forward + right * steps[:, None] + down * steps[:, None, None])
