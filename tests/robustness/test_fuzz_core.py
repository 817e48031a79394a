"""The extension trusts nothing, not even the package around it.

The studio is drawn while one value on its way into the core is spoiled. So handles that were made
from bad values go on to be used, and a new entry point is covered once the studio calls it.
"""

import contextlib
import itertools
from functools import partial

import numpy as np
import pytest
from hypothesis import event, given
from hypothesis import strategies as st

import lightpass as lp
from lightpass import _core, _engine
from support.gpus import OnEmulator, emulated

from .spoiling import extremes, fewer, fuzzing, mistakes, places, replaced
from .studio import baked, call, fingerprint, mirrored, pictures, studio, through_shader

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

ENTRY_POINTS = {name: value for name, value in vars(_core).items() if callable(value)}
WITHOUT_USERS_INPUT = {
    "enums",
    "info",
    *("cuda_needs", "open_gpu", "open_emulator", "set_emulated_memory"),
    "srgb_table",
    "fail_allocation",
    "program_names",
    "swap_default_threads",
}
TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\ns 1\nf 1 3 2\nf 1 2 4\ns 2\nf 1 4 3\nf 2 3 4\n"


@contextlib.contextmanager
def intercepted(name, change):
    """Pass the (args, keywords) of each call of an entry point through `change`."""

    def entry_point(*args, **keywords):
        args, keywords = change((args, keywords))
        return ENTRY_POINTS[name](*args, **keywords)

    with pytest.MonkeyPatch.context() as patch:
        for module in (_core, _engine):
            patch.setattr(module, name, entry_point, raising=False)
        yield


def rebuilt(value, visit):
    """Copy nested arguments, passing each part, and then each whole, through `visit`."""
    if isinstance(value, dict):
        return {name: rebuilt(part, visit) for name, part in value.items()}
    if isinstance(value, tuple | list):
        value = tuple(rebuilt(part, visit) for part in value)
    return visit(value)


def draw_studio(_):
    scene = studio()
    return [*pictures(scene), scene.bounds, scene.objects[0].mesh.bounds]


def load_model(folder):
    (folder / "tetrahedron.obj").write_text(TETRAHEDRON)
    mesh = lp.load(folder / "tetrahedron.obj").objects[0].mesh
    bent = mesh.replace(vertices=mesh.vertices * (1, 2, 3), uvs=mesh.vertices[:, :2])
    return [bent.normals, bent._with_tangents(None).tangents]


def mirror_sky(_):
    return mirrored()


def bake_corner(_):
    return baked()


def draw_on_gpu(_):
    scene = studio()
    out = OnEmulator(np.zeros((scene.height, scene.width, 3), np.float32))
    counts = OnEmulator(np.zeros((scene.height, scene.width), np.int32))
    given = {"color": out, "overdraw": counts}
    with emulated() as device:
        frame = scene.capture("color", "uv", "overdraw", out=given, device=device)
        staged = through_shader(scene, call, 1, device)
    return [out.array, counts.array, frame["uv"], *staged]


def values_passed(work):
    """Return every value that reaches each entry point when nothing is spoiled."""
    seen = {name: [] for name in ENTRY_POINTS.keys() - WITHOUT_USERS_INPUT}
    with contextlib.ExitStack() as stack:
        for name, found in seen.items():
            record = partial(rebuilt, visit=lambda value, to=found: to.append(value) or value)
            stack.enter_context(intercepted(name, record))
        work()
    return {name: found for name, found in sorted(seen.items()) if found}


@pytest.mark.usefixtures("bake_extra")
def test_every_entry_point_is_fuzzed(tmp_path):
    works = (draw_studio, load_model, mirror_sky, bake_corner, draw_on_gpu)
    called = {name for work in works for name in values_passed(partial(work, tmp_path))}
    assert called == ENTRY_POINTS.keys() - WITHOUT_USERS_INPUT


@pytest.mark.parametrize(
    ("job", "cases"),
    [
        (draw_studio, fuzzing),
        (load_model, fewer),
        (mirror_sky, fewer),
        (bake_corner, fewer),
        (draw_on_gpu, fewer),
    ],
    ids=["studio", "model", "sky", "bake", "gpu"],
)
def test_spoiled_arguments_raise_or_are_harmless(job, cases, tmp_path, request):
    if job is bake_corner:
        request.getfixturevalue("bake_extra")
    work = partial(job, tmp_path)
    values, expected = values_passed(work), fingerprint(work())
    everything = [value for found in values.values() for value in found]
    handles = [value for value in everything if type(value).__name__ == "PyCapsule"]
    # An entry point that takes more values is chosen more often.
    names = [name for name in values for _ in range(min(1 + len(values[name]) // 40, 4))]

    @cases
    @given(
        st.sampled_from(names), places, extremes | mistakes | st.sampled_from(handles).map(replaced)
    )
    def check(name, place, spoil):
        countdown = itertools.count(place % len(values[name]), -1)

        def change(call):
            return rebuilt(call, lambda value: value if next(countdown) else spoil(value))

        try:
            with intercepted(name, change):
                work()
        except SystemError:
            raise  # the core misused Python's API
        except Exception:
            event("refused")

    check()
    assert fingerprint(work()) == expected
