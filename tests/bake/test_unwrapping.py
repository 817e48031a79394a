"""The charts of lightmaps: their layout, density and seams."""

import numpy as np
import pytest

import lightpass as lp
from support.indirect import BALL, COARSE, bake, floats, from_above, matte

pytest.importorskip("embreex")
pytest.importorskip("xatlas")


def test_charts_do_not_bleed_into_each_other():
    """Each side of a box gets one even light, up to its very edge."""
    box = lp.Object(lp.shapes.cube((1, 0.02, 0.7)), matte(), lp.transform(scale=(-1, 5, 1)))
    suns = lp.directional_light(-np.eye(3), np.eye(3), bake="baked")
    scene = lp.Scene(box, suns, pixel_light_count=None, width=200, height=200)
    for density in (1, 7, 23):
        np.testing.assert_allclose(
            floats(bake(scene, texels_per_unit=density)), floats(scene), atol=0.03
        )


def test_a_smooth_surface_shows_no_seams():
    sun = lp.directional_light((-1, -1, -1), bake="baked", shadows=True)
    close_up = lp.Camera.look_at((2, 2, 2), fov=20)
    scene = lp.Scene(lp.Object(BALL, matte()), sun, close_up, width=400, height=400)
    error = (floats(bake(scene, **COARSE)) - floats(scene))[..., 0]
    assert np.abs(error).max() < 0.03
    assert np.abs(np.diff(error)).max() < 0.01


def test_a_meshs_own_uvs_can_be_kept():
    mesh = lp.shapes.plane(2)
    mesh = mesh.replace(uvs2=mesh.uvs / 2)
    baked = bake(from_above(lp.Object(mesh, matte()), ambient=0.5), unwrap=False, **COARSE)
    assert baked.objects[0].mesh is mesh
    assert floats(baked) == pytest.approx(0.5)


@pytest.mark.parametrize(
    "mesh", [lp.shapes.sphere(1, 600), *(lp.shapes.cylinder(segments=n) for n in (480, 1000))]
)
def test_very_finely_curved_meshes_are_unwrapped_without_overlap(mesh):
    sky = lp.Gradient(sky=1, equator=0.5, ground=0)
    scene = lp.Scene(mesh, ambient=sky, width=64, height=64)
    baked = lp.bake(scene, samples=64).render(dtype=np.float32)
    assert np.abs(baked - scene.render(dtype=np.float32)).mean() < 0.01


def test_more_meshes_than_one_process_may_hold_are_unwrapped_alike(monkeypatch):
    scene = lp.Scene([lp.shapes.plane(size) for size in (1, 2, 3)], ambient=1)
    together = bake(scene, texels_per_unit=2)
    monkeypatch.setattr("lightpass._bake.atlas._THREADS_PER_PROCESS", 1)
    assert bake(scene, texels_per_unit=2) == together


def test_a_large_mesh_is_unwrapped_in_pieces_that_show_no_seams():
    flat = lp.shapes.plane(2, 70)
    x, _, z = flat.vertices.T
    hills = lp.Mesh(np.c_[x, 0.1 * np.sin(4 * x) * np.cos(4 * z), z], flat.faces)
    sun = lp.directional_light((-1, -2, 0), bake="baked")
    scene = from_above(lp.Object(hills, matte()), sun, size=1.9, width=300, height=300)
    baked = bake(scene, bounces=0, samples=32)
    mesh = baked.objects[0].mesh
    assert np.array_equal(mesh.vertices[mesh.faces], hills.vertices[hills.faces])
    error = (floats(baked) - floats(scene))[..., 0]
    assert np.abs(error).max() < 0.01
    assert max(np.abs(np.diff(error, axis=axis)).max() for axis in (0, 1)) < 0.005


def test_pieces_with_no_area_are_unwrapped():
    square = lp.shapes.plane(2)
    mesh = square.replace(faces=np.vstack([np.zeros((5000, 3), int), square.faces]))
    baked = bake(from_above(lp.Object(mesh, matte()), ambient=0.5), **COARSE)
    assert floats(baked) == pytest.approx(0.5)


@pytest.mark.parametrize("length", [1000, 100_000])
def test_the_default_density_shrinks_to_fit_a_road(length):
    scene = from_above(lp.Object(lp.shapes.plane((length, 6)), matte()), ambient=0.5)
    assert floats(bake(scene, samples=32)) == pytest.approx(0.5)
    with pytest.raises(ValueError, match="lower texels_per_unit"):
        bake(scene, texels_per_unit=2500 / length)
