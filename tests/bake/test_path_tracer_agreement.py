"""A baked scene looks as Mitsuba 3 path-traces it.

Mitsuba's images are stored, since they are slow to converge. `--update-images` traces them again.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import lightpass as lp
from support.indirect import floats, matte

SIZE, FOV = 64, 40
STORED = Path(__file__).with_name("path_traced")


@dataclass
class Shot:
    name: str
    objects: list
    eye: tuple
    target: tuple
    sky: Path | None = None

    def scene(self):
        objects = [
            it.replace(material=matte(it.material.color, emission=it.material.emission))
            for it in self.objects
        ]
        camera = lp.Camera.look_at(self.eye, self.target, fov=FOV)
        return lp.Scene(objects, None, camera, ambient=self.sky or 0, width=SIZE, height=SIZE)


def cornell_box(assets):
    objects = lp.load(assets / "cornell/CornellBox-Original.obj").objects
    return Shot("cornell_box", objects, (0, 1, 3.7), (0, 1, 0))


def boxes_under_a_sunset(assets):
    objects = [
        lp.Object(lp.shapes.plane(6), matte(0.6)),
        lp.Object(
            lp.shapes.cube(), matte((0.8, 0.3, 0.2)), lp.transform((-0.6, 0.5, 0), (0, 30, 0))
        ),
        lp.Object(lp.shapes.cube(0.6), matte(0.8), lp.transform((0.7, 0.6, 0.3), (20, 50, 0))),
    ]
    return Shot("sunset", objects, (0, 4, 3), (0, 0, 0), assets / "env/venice_sunset_1k.hdr")


@pytest.fixture(params=[cornell_box, boxes_under_a_sunset])
def shot(request, assets):
    return request.param(assets)


def shrunk(image):
    """Return the mean of each 8x8 block."""
    return image.reshape(len(image) // 8, 8, len(image) // 8, 8, -1).mean(axis=(1, 3))


def test_the_stored_image_is_mitsubas(shot, pytestconfig):
    pytest.importorskip("mitsuba")
    from reference import mitsuba

    def traced(samples):
        return mitsuba.render(shot.scene(), shot.eye, shot.target, samples, shot.sky)

    path = STORED / f"{shot.name}.npy"
    if pytestconfig.getoption("update_images"):
        np.save(path, traced(1024))
    assert np.abs(shrunk(traced(36)) / shrunk(np.load(path)) - 1).mean() < 0.02


@pytest.mark.usefixtures("bake_extra")
def test_a_default_bake_is_within_five_percent(shot):
    """Both images are averaged over whole pixels, and those that show no surface are left out."""
    baked = lp.bake(shot.scene(), progress=False)
    image = shrunk(floats(baked, width=8 * SIZE, height=8 * SIZE, alpha=True, background=0))
    truth, covered = np.load(STORED / f"{shot.name}.npy"), image[..., 3] == 1
    assert covered.mean() > 0.7
    assert np.mean(np.abs(image[..., :3] - truth)[covered] / truth[covered]) < 0.05
