"""The limits of docs/limits.md, and what happens when memory really runs out."""

import re
from pathlib import Path

import numpy as np
import psutil
import pytest

import lightpass as lp
from lightpass import _core
from support.platforms import needs_linux
from support.processes import run_alone

from .studio import fingerprint, pictures, studio

pytestmark = pytest.mark.resources

SIDE, TRIANGLES, LIGHTS = _core.MAX_IMAGE_SIZE, _core.MAX_TRIANGLES, _core.MAX_LIGHTS


def cap_memory(megabytes):
    import resource

    limit = psutil.Process().memory_info().vms + (megabytes << 20)
    resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


def huge(*shape, dtype=float):
    """An array that takes no memory until it is copied."""
    return np.broadcast_to(np.zeros((), dtype), shape)


def exceed_each_limit():
    crowd = [lp.Object(lp.shapes.plane(segments=256))] * 16384
    rows = 3 * TRIANGLES
    excesses = [
        lambda: lp.Scene(width=SIDE + 1),
        lambda: lp.Scene().render(height=10**9),
        lambda: lp.Mesh(huge(rows, 3)),
        lambda: lp.Mesh(huge(rows, 3), colors=huge(rows, 3, dtype=np.uint8)),
        lambda: lp.Mesh(np.eye(3), huge(TRIANGLES + 1, 3, dtype=int)),
        lambda: lp.Scene(crowd).render(),
        lambda: lp.Scene(lp.Mesh(1e19 * np.eye(3)), camera=lp.Camera.look_at((1, 1, 1))).render(),
        lambda: lp.shapes.sphere(segments=10**6),
        lambda: lp.shapes.cube(segments=8192),
        lambda: lp.point_light(huge(LIGHTS + 1, 3)),
        lambda: lp.point_light(huge(10**4, 1, 3), intensity=huge(10**4)),
        lambda: lp.Scene(lights=[np.broadcast_to(lp.point_light(), LIGHTS)] * 2),
        lambda: lp.point_light(shadow_resolution=8193),
        lambda: lp.Texture(huge(SIDE + 1, SIDE, 3)),
        lambda: lp.Environment(huge(SIDE, 2 * SIDE, 3)),
        lambda: lp.LightProbes(huge(10**8, 3), huge(10**8, 9, 3)),
    ]
    cap_memory(100)
    for excess in excesses:
        with pytest.raises(ValueError, match=r"at most|from \d+ to|1 to|fewer than|within 1e18"):
            excess()


@needs_linux
def test_past_a_limit_is_refused_before_any_memory_is_taken():
    run_alone(exceed_each_limit)


def exhaust_memory():
    expected = fingerprint(pictures(studio()))
    floor = lp.shapes.plane()
    picture = lp.UnlitMaterial(color_map=np.zeros((8192, 8192), np.uint8))
    shadows = lp.directional_light(shadows=True, shadow_resolution=8192)
    vertices = np.zeros((9_000_000, 3), np.float32)
    demands = [
        lambda: studio().render(width=SIDE, height=SIDE),
        lambda: lp.Scene(lp.Object(floor, picture)).render(),
        lambda: lp.Scene([floor, lp.shapes.cube(0.5)], shadows).render(),
        lambda: lp.Mesh(vertices),
        lambda: lp.Scene([floor] * 10_000, lp.point_light(np.ones((10_000, 3)))).classify(),
    ]
    cap_memory(60)
    for demand in demands:
        with pytest.raises(MemoryError):
            demand()
        assert fingerprint(pictures(studio())) == expected


@needs_linux
def test_running_out_of_memory_raises_and_leaves_the_library_usable():
    run_alone(exhaust_memory)


@pytest.mark.parametrize(("width", "height"), [(SIDE, 3), (3, SIDE)])
def test_the_longest_image_is_drawn_to_its_last_pixel(width, height):
    camera = lp.Camera.orthographic((0, 0, 1), size=height)
    inset = lp.shapes.quad((width - 2, height - 2))
    covered = lp.Scene(inset, camera=camera, width=width, height=height).capture("alpha")["alpha"]
    assert np.array_equal(covered, np.pad(np.ones((height - 2, width - 2)), 1))


def test_the_longest_texture_is_sampled_to_its_last_texel():
    levels = (np.arange(_core.MAX_TEXTURE_SIZE) % 251).astype(np.uint8)
    material = lp.UnlitMaterial(color_map=lp.Texture(levels[None], filter="nearest"))
    strip = lp.Object(lp.shapes.quad((len(levels), 1)), material)
    camera = lp.Camera.orthographic((0, 0, 1), size=1)
    image = lp.Scene(strip, camera=camera, width=len(levels), height=1).render()
    assert np.array_equal(image[0, :, 0], levels)


def test_the_most_lights_all_count():
    lights = np.repeat(lp.directional_light((0, 0, -1), color=1 / LIGHTS), LIGHTS)
    wall = lp.Object(lp.shapes.quad(9), lp.PhongMaterial(specular=None))
    scene = lp.Scene(wall, lights, lp.Camera.look_at((0, 0, 1)), width=2, height=2)
    assert scene.render(dtype=np.float32, pixel_light_count=None) == pytest.approx(1, abs=1e-3)


def test_the_manual_states_every_limit_of_the_core():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text(encoding="utf-8")
    stated = set(re.findall(r"\d[\d,]*\d", page))
    limits = {name: f"{value:,}" for name, value in vars(_core).items() if name.startswith("MAX_")}
    assert {name for name, value in limits.items() if value not in stated} == set()
