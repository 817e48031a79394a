"""Rendering without building a scene, and rendering many scenes at once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike, DTypeLike, NDArray

from .._base import checks
from .._engine import outputs
from .._engine.threads import ThreadLimit
from .batch import Batch
from .drawing import image_drawer
from .lights import Lights
from .materials import Material
from .mesh import Mesh
from .object import Object
from .scene import Scene


def render(
    vertices: ArrayLike,
    normals: ArrayLike | None,
    lights: Lights | list[Lights] | None,
    *,
    faces: ArrayLike | None = None,
    uvs: ArrayLike | None = None,
    colors: ArrayLike | None = None,
    face_colors: ArrayLike | None = None,
    material: Material | None = None,
    **options: Any,
) -> NDArray[Any]:
    """Draw one mesh in one call, and return the image.

    The arrays are those of `Mesh`. `options` are any fields of `Scene` and any parameters of
    `Scene.render`.
    """
    fields = {name: options.pop(name) for name in options.keys() & Scene._fields}
    with ThreadLimit(options.pop("threads", None)):
        mesh = Mesh(vertices, faces, normals, uvs=uvs, colors=colors, face_colors=face_colors)
        return Scene([Object(mesh, material)], lights, **fields).render(**options)


def render_batch(
    scenes: Iterable[Scene],
    *,
    dtype: DTypeLike | None = None,
    alpha: bool = False,
    gizmos: bool = False,
    out: NDArray[Any] | None = None,
    threads: int | None = None,
    device: str = "cpu",
) -> NDArray[Any]:
    """Draw scenes of one size in one call, and return (N, H, W, 3).

    Each image has the bytes that `Scene.render`, with these parameters, would give. Small images
    are spread over the threads. Neighbours in the list that differ only in lights or materials
    share their visibility, and those with the same geometry share a light's shadow maps.
    """
    source = scenes if isinstance(scenes, Batch) else _Scenes(list(scenes))
    return image_drawer(gizmos)(source, dtype, alpha, out, threads, device)


def capture_batch(
    scenes: Sequence[Scene],
    names: Iterable[str],
    *,
    dtype: DTypeLike | None = None,
    out: Mapping[str, NDArray[Any]] | None = None,
    threads: int | None = None,
    device: str = "cpu",
) -> dict[str, NDArray[Any]]:
    """Return buffers by name, each with one leading entry per scene. `out` may supply some."""
    return outputs.draw_buffers(_Scenes(scenes), names, dtype, out, threads, device)


class _Scenes:
    """Scenes of one size, which may differ in all else, as an `outputs.Drawable`."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        if not scenes:
            raise ValueError("scenes must hold at least one Scene, got none")
        first = scenes[0]
        for index, scene in enumerate(scenes):
            checks.instance(f"scenes[{index}]", scene, Scene)
            if (scene.width, scene.height) != (first.width, first.height):
                raise ValueError(
                    f"scenes must share one size: scenes[0] is {first.width}x{first.height}, "
                    f"scenes[{index}] is {scene.width}x{scene.height}"
                )
        self._scenes = scenes

    def __iter__(self) -> Iterator[Scene]:
        return iter(self._scenes)

    def _image_shape(self) -> tuple[int, ...]:
        return len(self._scenes), *self._scenes[0]._image_shape()

    def _layer_count(self, name: str) -> int:
        return max(scene._layer_count(name) for scene in self._scenes)

    def _packed_frames(self) -> tuple[tuple[Any, ...], None]:
        return tuple([scene._packed() for scene in self._scenes]), None

    def _is_far_away(self) -> Any:
        return [scene._is_far_away() for scene in self._scenes]

    def _fill_positions(self, depths: NDArray[Any], positions: NDArray[Any]) -> None:
        for scene, image, points in zip(self._scenes, depths, positions, strict=True):
            scene._fill_positions(image, points)
