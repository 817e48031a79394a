"""Many versions of one scene, held as arrays."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .. import _engine
from .._base import checks
from .._base.counting import plural
from .._base.upward import Displayable
from .._base.value import Value
from .._engine import outputs
from .camera import Camera, as_camera_stack
from .drawing import image_drawer
from .frame import Frame
from .lights import Lights, as_light_sets
from .object import Objects

if TYPE_CHECKING:
    from .scene import Scene

_VARIABLE = ("camera", "lights", "transforms", "vertices")


class Batch(Value, Sequence["Scene"], Displayable):
    """A sequence of N scenes with no Python object for each. `Scene.vary` makes one.

    Each frame has the bytes of `batch[k].render()`. The arrays are copied, and read-only.

    Parameters
    ----------
    scene : gives all that does not vary. If there is no camera, each frame frames its own objects.
    camera : a stack of N cameras.
    lights : (N, L) of `LIGHT_DTYPE`, in place of the scene's.
    transforms : (N, objects, 4, 4), in place of the objects' own.
    vertices : maps an object's index to (N, V, 3), which replace its mesh's as `Mesh.replace` does.
    """

    _fields = ("scene", *_VARIABLE)
    scene: Scene
    camera: Camera | None
    lights: Lights | None
    transforms: NDArray[np.float64] | None
    vertices: dict[int, NDArray[Any]] | None
    _count: int

    def __init__(
        self,
        scene: Scene,
        *,
        camera: Camera | Iterable[Camera] | None = None,
        lights: Lights | list[Lights] | None = None,
        transforms: ArrayLike | None = None,
        vertices: Mapping[int, ArrayLike] | None = None,
    ) -> None:
        if not isinstance(objects := getattr(scene, "objects", None), Objects):
            raise TypeError(f"scene must be of type Scene, got {checks.describe(scene)}")
        if transforms is not None:
            transforms = checks.affine("transforms", transforms, (-1, len(objects)))
        self._set(
            scene=scene,
            camera=None if camera is None else as_camera_stack("camera", camera),
            lights=None if lights is None else as_light_sets("lights", lights),
            transforms=transforms,
            vertices=None if vertices is None else _vertices(vertices, objects),
        )
        self._set(_count=self._common_length())

    def _common_length(self) -> int:
        stacks = {name: getattr(self, name) for name in _VARIABLE if name != "vertices"}
        stacks |= {f"vertices[{index}]": shapes for index, shapes in self._shapes()}
        lengths = {name: len(stack) for name, stack in stacks.items() if stack is not None}
        if not lengths:
            raise TypeError(f"a batch needs something to vary: any of {', '.join(_VARIABLE)}")
        if len(set(lengths.values())) > 1:
            found = ", ".join(f"{name} {length}" for name, length in lengths.items())
            raise ValueError(f"all that varies must have one number of frames, got {found}")
        return max(lengths.values())

    def _shapes(self) -> Iterable[tuple[int, NDArray[Any]]]:
        return self.vertices.items() if self.vertices else ()

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Scene]:
        return map(self._scene_at, range(len(self)))

    @overload
    def __getitem__(self, key: int) -> Scene: ...
    @overload
    def __getitem__(self, key: slice | list[int] | NDArray[Any]) -> Batch: ...
    def __getitem__(self, key: Any) -> Scene | Batch:
        """Return a Scene for an index, and a Batch for a slice, indices or a mask."""
        chosen = checks.selection("frames", key, len(self))
        if isinstance(chosen, int):
            return self._scene_at(chosen)
        return Batch(
            self.scene,
            camera=None if self.camera is None else self.camera[chosen],
            lights=None if self.lights is None else self.lights[chosen],
            transforms=None if self.transforms is None else self.transforms[chosen],
            vertices=self.vertices and {index: shapes[chosen] for index, shapes in self._shapes()},
        )

    def _scene_at(self, frame: int) -> Scene:
        changes: dict[str, Any] = {}
        if self.camera is not None:
            changes["camera"] = self.camera[frame]
        if self.lights is not None:
            changes["lights"] = self.lights[frame]
        if self.transforms is not None or self.vertices:
            objects = changes["objects"] = list(self.scene.objects)
            for index, shapes in self._shapes():
                mesh = objects[index].mesh.replace(vertices=shapes[frame])
                objects[index] = objects[index].replace(mesh=mesh)
            matrices = () if self.transforms is None else self.transforms[frame]
            for index, matrix in enumerate(matrices):
                objects[index] = objects[index].replace(transform=matrix)
        return self.scene.replace(**changes)

    def render(
        self,
        *,
        dtype: DTypeLike | None = None,
        alpha: bool = False,
        gizmos: bool = False,
        out: NDArray[Any] | None = None,
        threads: int | None = None,
        device: str = "cpu",
        **changes: Any,
    ) -> NDArray[Any]:
        """Return the images, (N, H, W, 3). The parameters are those of `Scene.render`."""
        return image_drawer(gizmos)(self._with_scene(changes), dtype, alpha, out, threads, device)

    def capture(
        self,
        *names: str,
        dtype: DTypeLike | None = None,
        out: Mapping[str, NDArray[Any]] | None = None,
        threads: int | None = None,
        device: str = "cpu",
        **changes: Any,
    ) -> Frame:
        """Return buffers as `Scene.capture` does, each with N first."""
        batch = self._with_scene(changes)
        return Frame(
            outputs.draw_buffers(batch, names, dtype, out, threads, device), batch.scene, batch
        )

    def _with_scene(self, changes: dict[str, Any]) -> Batch:
        if not changes:
            return self
        for name in changes.keys() & _VARIABLE:
            if getattr(self, name) is not None:
                raise TypeError(f"{name} varies in this batch; use batch.replace({name}=...)")
        scene = self.scene.replace(**changes)
        if "objects" in changes:
            return self.replace(scene=scene)
        batch = object.__new__(Batch)  # the arrays need no second copy or check
        batch._set(**self._arguments() | {"scene": scene, "_count": self._count})
        return batch

    def _image_shape(self) -> tuple[int, ...]:
        return len(self), *self.scene._image_shape()

    def _layer_count(self, name: str) -> int:
        if name == "lights":
            return len(self.scene.lights) if self.lights is None else self.lights.shape[1]
        return max((scene._layer_count(name) for scene in self), default=1)

    def _packed_frames(self) -> tuple[tuple[Any, ...], tuple[Any, ...] | None]:
        if not len(self):
            return (), None
        if not self._expands_in_core:
            return tuple(scene._packed() for scene in self), None
        scene = self.scene if self.lights is None else self.scene.replace(lights=None)
        camera = self._varying_camera
        cameras = None if camera is None else camera._packed(scene.width, scene.height)
        lights = None if self.lights is None else self.lights.base  # its bytes
        variations = len(self), cameras, lights, self.transforms, self._packed_vertices
        return (scene._packed(),), variations

    def _is_far_away(self) -> Any:
        return (self._varying_camera or self.scene.active_camera)._is_far_away

    def _fill_positions(self, depths: NDArray[Any], positions: NDArray[Any]) -> None:
        (self._varying_camera or self.scene.active_camera)._unproject(depths, 0, positions)

    @property
    def _expands_in_core(self) -> bool:
        """If not, each frame is made as a Scene: it may have its own sky, or derived tangents
        that split other vertices."""
        if self.lights is not None and self.scene._following_skies():
            return False
        moved = [self.scene.objects[index] for index, _ in self._shapes()]
        return not any(it.material._reads_tangents and it.mesh.tangents is None for it in moved)

    @cached_property
    def _varying_camera(self) -> Camera | None:
        """The given stack, or one that frames each frame's objects; None if the view is fixed."""
        scene, moves = self.scene, self.transforms is not None or self.vertices
        if self.camera or scene.camera or not moves or not len(self):
            return self.camera
        if self._expands_in_core:
            variations = len(self), None, None, self.transforms, self._packed_vertices
            bounds = _engine.frame_bounds((scene._unlit()._packed(),), variations)
        else:
            bounds = np.array([frame.bounds for frame in self])
        return Camera.framing(bounds, aspect=scene.width / scene.height)

    @cached_property
    def _packed_vertices(self) -> tuple[Any, ...]:
        objects = self.scene.objects
        return tuple(
            (index, *objects[index].mesh._packed_shapes(shapes), objects[index].transform)
            for index, shapes in self._shapes()
        )

    def __repr__(self) -> str:
        varied = ", ".join(name for name in _VARIABLE if getattr(self, name) is not None)
        return f"<Batch of {plural(len(self), 'frame')}, varying {varied} in {self.scene!r}>"


def _vertices(given: Any, objects: Objects) -> dict[int, NDArray[Any]] | None:
    if not isinstance(given, Mapping):
        raise TypeError(
            "vertices must map objects' indices to arrays, as in {0: shapes}, "
            f"got {checks.describe(given)}"
        )
    found = {}
    for key, value in given.items():
        index = checks.index("each key of vertices", key, len(objects))
        if index in found:
            raise ValueError(f"vertices must name each object once, got object {index} twice")
        shapes = checks.numeric(name := f"vertices[{key}]", value)
        dtype = np.float32 if shapes.dtype == np.float32 else np.float64
        found[index] = checks.finite(name, shapes, (-1, *objects[index].mesh.vertices.shape), dtype)
    return dict(sorted(found.items())) or None
