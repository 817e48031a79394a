"""Runs the core's path tracer, with Embree finding what each ray hits."""

import math
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .. import _engine
from .._base import extras
from .._base.algebra import map_vectors, mirrors
from .._scene.environment import SH_SHAPE, Environment
from .._scene.mesh import Mesh
from .._scene.object import Object
from .._scene.probes import LightProbes
from .._scene.scene import Scene
from .detail import MOST_ZOOM, Detail
from .layout import mesh_of, surface_area
from .leaks import Surface, stop_leaks
from .probe_sites import probe_sites
from .rays import RayScene
from .ringing import without_ringing
from .seams import stitch

type _Batch = tuple[slice, NDArray[np.float64]]

# A batch takes milliseconds, and its rays stay in the cache.
_PATHS_PER_BATCH = 4096
# Of a lightmap's area. Less than this comes from rounding, or from a stray sliver.
_MOST_OVERLAP = 0.01
# Of a buried chart's sites, for those that see out by chance.
_MOST_OPEN = 0.02
# Columns of the core's TexelSite.
_FACE, _IS_ON_BACK = 0, 4


@dataclass(frozen=True)
class Settings:
    samples: int
    bounces: int
    seed: int
    threads: int
    adds_detail: bool  # whether a lightmap may get smaller texels than its layout
    removes_ringing: bool

    @property
    def samples_per_site(self) -> int:
        return -(-self.samples // _engine.SITES_PER_TEXEL)

    def path_count(self, lightmap_sizes: list[tuple[int, int]], probe_count: int) -> int:
        texels = sum(width * height for width, height in lightmap_sizes)
        sites = texels * _engine.SITES_PER_TEXEL + probe_count * _engine.SITES_PER_PROBE
        return sites * self.samples_per_site


class Tracer:
    """Bakes against a scene of only static objects that block light. Use it in a `with` block."""

    def __init__(self, scene: Scene, settings: Settings, bar: Any) -> None:
        self._scene = scene.replace(
            lights=scene.lights[scene.lights["bake"] != "realtime"],
            background=0.0,
            light_probes=None,
            reflection_probes=(),
        )
        self._settings, self._bar = settings, bar
        gamma = scene.color_space == "gamma"
        sky = scene.ambient._radiance(gamma) if isinstance(scene.ambient, Environment) else None
        self._world, vertices, triangles = _engine.bake_world(self._scene._packed(), sky)
        self._rays = RayScene(vertices, triangles)
        ends = np.cumsum([len(item.mesh.faces) for item in scene.objects], dtype=int)
        self._surfaces = [
            Surface(self._rays, vertices, own, bool(mirrors(item.transform)))
            for item, own in zip(scene.objects, np.split(triangles, ends), strict=False)
        ]
        corners = scene.objects.corners - (scene.bounds.mean(axis=0) if scene.objects else 0)
        self._centers, self._widths = corners.mean(axis=1), np.ptp(corners, axis=1).max(axis=1)
        self._stopped = threading.Event()
        self._pool = ThreadPoolExecutor(settings.threads)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._pool.shutdown(cancel_futures=True)

    def lightmap(self, index: int, size: tuple[int, int], label: str) -> NDArray[np.float32]:
        item = self._scene.objects[index]
        mesh = mesh_of(item)
        sites, overlap = _engine.lightmap_sites(mesh._handle, *size)
        if overlap > _MOST_OVERLAP:
            raise ValueError(
                f"{label} cannot be lightmapped: {overlap:.0%} of its uvs2 overlap. "
                "Let bake unwrap it, or list it in dynamic"
            )
        texel = _texel_width(item, sites)
        image, is_divided = self._light(index, sites, size, texel)
        if self._settings.adds_detail:
            is_divided |= self._by_small_objects(index, sites, texel).reshape(is_divided.shape)
            if detail := Detail.around(is_divided):
                sites = detail.sites(mesh, size)
                self._bar.total += len(sites) * self._settings.samples_per_site
                finer, _ = self._light(index, sites, detail.size, texel / detail.zoom)
                image = detail.merged(image, finer)
        return stitch(image, mesh)

    def _light(
        self, index: int, sites: NDArray[np.int32], size: tuple[int, int], texel: float
    ) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Return texels, and which of them a wall divides."""
        if self._scene.objects[index].material.double_sided:
            samples = self._sample_open_side(index, sites, texel / 2)
        else:
            samples = self._sample(index, sites)
        image = _engine.resolve_lightmap(sites, samples, *size, self._settings.threads)
        return image, stop_leaks(image, sites, samples, self._surfaces[index])

    def _by_small_objects(self, index: int, sites: NDArray[np.int32], texel: float) -> Any:
        """Return which texels are beside something so small that their sites may all miss it."""
        small = self._centers[(self._widths < texel) & (self._widths > texel / MOST_ZOOM)]
        if not len(small):
            return np.zeros(len(sites) // _engine.SITES_PER_TEXEL, bool)
        return self._surfaces[index].texels_near(small, sites, texel)

    def _sample_open_side(
        self, index: int, sites: NDArray[np.int32], room: float
    ) -> NDArray[np.float32]:
        """A chart that faces into a solid, or lies face down on one, is seen from its back."""
        item = self._scene.objects[index]
        samples = self._sample(index, sites, room)
        hidden = _in_buried_charts(mesh_of(item), sites[:, _FACE], _is_buried(samples))
        backs = sites[hidden]
        backs[:, _IS_ON_BACK] = 1
        self._bar.total += len(backs) * self._settings.samples_per_site
        from_back = self._sample(index, backs)
        is_open = ~_is_buried(from_back)
        samples[hidden[is_open]] = from_back[is_open]
        return samples

    def _sample(
        self, index: int, sites: NDArray[np.int32], least_room: float = 0
    ) -> NDArray[np.float32]:
        samples = np.empty((len(sites), 4), np.float32)
        for span, found in self._batches(index, sites, len(sites), least_room):
            samples[span] = found[:, [0, 1, 2, -1]]
        return samples

    def light_probes(self, positions: NDArray[np.float64]) -> LightProbes:
        sites, is_shut_in = probe_sites(positions, self._scene, self._rays)
        totals = np.zeros((len(positions), 28))
        for span, found in self._batches(-1, sites, len(positions) * _engine.SITES_PER_PROBE):
            np.add.at(totals, np.arange(span.start, span.stop) // _engine.SITES_PER_PROBE, found)
        means = totals / _engine.SITES_PER_PROBE
        sh = means[:, :-1].reshape(-1, *SH_SHAPE)
        # A probe inside a wall would darken whatever passes it, so it copies the nearest outside.
        buried = _is_buried(means) | is_shut_in
        if buried.any() and not buried.all():
            tree = extras.require("scipy.spatial", "bake").KDTree(positions[~buried])
            sh[buried] = sh[~buried][tree.query(positions[buried])[1]]
        return LightProbes(positions, without_ringing(sh) if self._settings.removes_ringing else sh)

    def _batches(
        self, target: int, sites: NDArray[Any], count: int, least_room: float = 0
    ) -> Iterator[_Batch]:
        """Yield, in order, runs of sites with their SH and the share of backs that they saw."""
        per_site = self._settings.samples_per_site
        step = max(_PATHS_PER_BATCH // per_site, 1)
        starts = range(0, count, step)
        running: deque[Future[_Batch]] = deque()
        for number, start in enumerate(starts, 1):
            span = slice(start, min(start + step, count))
            running.append(self._pool.submit(self._trace, target, sites, span, least_room))
            while len(running) > (4 * self._settings.threads if number < len(starts) else 0):
                batch = running.popleft().result()
                self._bar.update(len(batch[1]) * per_site)
                yield batch

    def _trace(self, target: int, sites: NDArray[Any], span: slice, least_room: float) -> _Batch:
        settings = self._settings
        return span, _engine.trace_paths(
            self._world,
            target,
            sites,
            (span.start, span.stop - span.start),
            (settings.samples_per_site, settings.bounces, settings.seed),
            least_room,
            self._find_hits,
        )

    def _find_hits(self, origins: NDArray[np.float32], directions: NDArray[np.float32]) -> Any:
        if self._stopped.is_set():
            raise CancelledError
        return self._rays.first_hits(origins, directions)


def _texel_width(item: Object, sites: NDArray[np.int32]) -> float:
    texels = max((sites[:, _FACE] >= 0).sum() / _engine.SITES_PER_TEXEL, 1)
    area = surface_area(map_vectors(item.transform, item.mesh.vertices), item.mesh.faces)
    return math.sqrt(area / texels)


def _is_buried(found: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(found[:, -1] > _engine.BURIED_PERCENT / 100)


def _in_buried_charts(mesh: Mesh, faces: NDArray[Any], buried: NDArray[Any]) -> NDArray[np.intp]:
    """Return the sites of every chart whose front is wholly inside something."""
    sparse = extras.require("scipy.sparse", "bake")
    edges = (mesh.faces[:, [0, 0]].ravel(), mesh.faces[:, 1:].ravel())
    graph = sparse.coo_array((np.ones(len(edges[0])), edges), shape=(len(mesh.vertices),) * 2)
    count, labels = extras.require("scipy.sparse.csgraph", "bake").connected_components(
        graph, directed=False
    )
    used = np.flatnonzero(faces >= 0)
    charts = labels[mesh.faces[faces[used], 0]]
    is_open = np.bincount(charts, ~buried[used], count) > _MOST_OPEN * np.bincount(
        charts, None, count
    )
    return np.asarray(used[~is_open[charts]])
