"""Cuts meshes into pieces that xatlas unwraps quickly and well, and has it pack their charts."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base import extras
from .._scene.mesh import Mesh

# xatlas's time grows with the square of a piece's faces. Smaller pieces waste texels on padding.
_FACES_PER_PIECE = 2000
# Each atlas keeps a thread for every core until its process ends.
_THREADS_PER_PROCESS = 512


class Atlas(NamedTuple):
    faces: NDArray[Any]  # the mesh's triangles, in their order, over vertices split at seams
    uvs: NDArray[np.float32]
    size: tuple[int, int]


def make_atlases(meshes: list[tuple[Mesh, NDArray[np.float64]]]) -> list[Atlas]:
    """Each mesh comes with its vertices in texels, since xatlas's tolerances are absolute."""
    step = max(_THREADS_PER_PROCESS // (os.cpu_count() or 1), 1)
    starts = range(0, len(meshes), step)
    return [atlas for k in starts for atlas in _in_one_process(meshes[k : k + step])]


def _in_one_process(meshes: list[tuple[Mesh, NDArray[np.float64]]]) -> list[Atlas]:
    arrays: dict[str, Any] = {}
    orders = []
    for k, (mesh, vertices) in enumerate(meshes):
        centers = vertices[mesh.faces].sum(axis=1)
        pieces = [piece for side in _sides(mesh) for piece in _compact_pieces(side, centers)]
        orders.append(np.concatenate(pieces))
        arrays[f"vertices{k}"] = vertices.astype(np.float32)
        arrays[f"faces{k}"] = mesh.faces[orders[k]]
        arrays[f"ends{k}"] = np.cumsum([len(piece) for piece in pieces])
    charts = _run_xatlas(arrays)
    atlases = []
    for k, order in enumerate(orders):
        width, height = np.maximum(charts[f"size{k}"], 1).tolist()
        faces = charts[f"faces{k}"][np.argsort(order)]
        atlases.append(Atlas(faces, np.nan_to_num(charts[f"uvs{k}"]), (width, height)))
    return atlases


def _sides(mesh: Mesh) -> list[NDArray[np.intp]]:
    """Part the faces of a very finely curved surface in six, by the axis that each is nearest to.

    xatlas takes neighbours that differ by under a degree for one plane. It would flatten a whole
    ball into one overlapping chart, or crash on a chart with no edge.
    """
    normals = mesh.normals[mesh.faces]
    bend = np.abs(normals - normals[:, [1, 2, 0]]).max(axis=(1, 2))
    if np.mean((bend > 1e-4) & (bend < 0.02)) < 0.1:
        return [np.arange(len(mesh.faces))]
    facing = normals.sum(axis=1)
    side = np.hstack([facing, -facing]).argmax(axis=1)
    return [np.flatnonzero(side == k) for k in np.unique(side)]


def _compact_pieces(faces: NDArray[np.intp], centers: NDArray[Any]) -> Iterator[NDArray[np.intp]]:
    """Halve the faces across their longest extent until each piece is small enough."""
    if len(faces) <= _FACES_PER_PIECE:
        yield faces
        return
    places = centers[faces]
    order = np.argsort(places[:, np.ptp(places, axis=0).argmax()], kind="stable")
    for half in np.array_split(faces[order], 2):
        yield from _compact_pieces(np.sort(half), centers)


def _run_xatlas(meshes: dict[str, Any]) -> dict[str, NDArray[Any]]:
    extras.require("xatlas", "bake")
    with tempfile.TemporaryDirectory() as folder:
        source, result, log = (Path(folder, name) for name in ("in.npz", "out.npz", "log"))
        np.savez(source, **meshes)
        script = Path(__file__).with_name("xatlas_process.py")
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        with log.open("wb") as errors:
            command = [sys.executable, "-P", str(script), str(source), str(result)]
            process = subprocess.Popen(command, stderr=errors, env=environment)
        try:
            # Popen.wait would put off a KeyboardInterrupt for a quarter of a second.
            while process.poll() is None:
                time.sleep(0.005)
        finally:
            process.kill()
            process.wait()
        if process.returncode:
            message = log.read_text("utf-8", "replace")[-500:]
            raise RuntimeError(f"xatlas failed ({process.returncode}): {message}")
        with np.load(result) as charts:
            return dict(charts)
