"""A pass's state, against what OpenGL's rules give for flat cards."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lightpass as lp
from support.shaders import card, cards, floats, lambert, material, one_pass, yard

SOURCE, ALPHA, BEHIND = np.array([0.2, 0.5, 0.9]), 0.25, np.array([0.6, 0.4, 0.1])
WALL, RED, GREEN = lp.UnlitMaterial(BEHIND), (1, 0, 0), (0, 1, 0)
CENTERS = (np.arange(16) + 0.5) / 16


def tinted(state, color="0.2, 0.5, 0.9, 0.25", queue="Transparent", **more):
    return material(one_pass(color, state, **more), queue=queue)


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        ("", SOURCE),
        ("Blend SrcAlpha OneMinusSrcAlpha", SOURCE * ALPHA + BEHIND * (1 - ALPHA)),
        ("Blend DstColor SrcColor", 2 * SOURCE * BEHIND),
        ("Blend OneMinusDstColor OneMinusSrcColor", SOURCE + BEHIND - 2 * SOURCE * BEHIND),
        ("Blend One One BlendOp Sub", SOURCE - BEHIND),
        ("Blend SrcAlpha One BlendOp RevSub", BEHIND - SOURCE * ALPHA),
        ("Blend One One BlendOp Min", np.minimum(SOURCE, BEHIND)),
        ("Blend One One BlendOp Max", np.maximum(SOURCE, BEHIND)),
        ("ColorMask RB", [SOURCE[0], BEHIND[1], SOURCE[2]]),
        ("ZTest Greater", BEHIND),
        ("Cull Front", BEHIND),
    ],
)
@pytest.mark.parametrize("samples", [1, 4])
def test_one_pass_over_a_wall(state, expected, samples):
    image = floats(cards(card(tinted(state), z=1), card(WALL), samples=samples))
    assert_allclose(image, np.broadcast_to(expected, image.shape), atol=1e-6)


def test_a_later_pass_reads_the_alpha_that_an_earlier_one_wrote():
    both = material(
        one_pass("0, 0, 0, 0.25", "ColorMask A"), one_pass("1, 1, 1, 1", "Blend DstAlpha Zero")
    )
    assert_allclose(floats(cards(card(both))), 0.25)


def test_the_image_is_as_opaque_as_the_blend_makes_it():
    fading = floats(cards(card(tinted("Blend SrcAlpha OneMinusSrcAlpha"))), alpha=True)
    assert_allclose(fading[8, 8], [*SOURCE * ALPHA, ALPHA], atol=1e-6)
    assert_allclose(floats(cards(card(tinted(""))), alpha=True)[8, 8], [*SOURCE, 1], atol=1e-6)


def test_state_may_come_from_properties():
    chosen = material(one_pass("1, 0, 0, 1", "Cull [_Cull]"), properties='_Cull ("", Float) = 2')
    assert floats(cards(card(chosen))).any()
    assert not floats(cards(card(chosen.replace(_Cull=1)))).any()
    with pytest.raises(lp.ShaderError, match="_Cull sets the cull, so it must be from 0 to 2"):
        chosen.replace(_Cull=3)


def test_a_depth_mask_hides_built_in_materials_of_later_queues():
    mask = card(tinted("ColorMask 0", queue="Geometry-1"), z=1, x=2)
    image = floats(cards(card(WALL), mask, background=GREEN))
    assert_allclose(image[8, [0, 15]], [BEHIND, GREEN], atol=1e-6)


def test_what_is_behind_a_wall_can_be_drawn_over_it():
    x_ray = card(tinted("ZTest Greater ZWrite Off", "1, 0, 0, 1"), z=-1)
    image = floats(cards(x_ray, card(WALL, x=2)))
    assert_allclose(image[8, [0, 15]], [(0, 0, 0), RED])


@pytest.mark.parametrize(("offset", "wins"), [("-1, -1", True), ("1, 1", False)])
def test_an_offset_settles_a_tie(offset, wins):
    scene = cards(card(WALL), card(tinted(f"Offset {offset}", "1, 0, 0, 1")))
    for camera in (scene.camera, lp.Camera.look_at((1, 1, 3), near=0.3)):
        assert_allclose(floats(scene, camera=camera)[8, 8], RED if wins else BEHIND, atol=1e-6)


def test_stencil_counts_and_compares():
    count = tinted("ColorMask 0 ZWrite Off Stencil { Pass IncrSat }", queue="Geometry-1")
    shown = tinted("Stencil { Ref 2 Comp Equal }", "1, 0, 0, 1")
    image = floats(cards(card(count, x=1.5), card(count, x=-1.5), card(shown)))
    assert_array_equal(image[8, :, 0], np.abs(2 * CENTERS - 1) < 0.5)


def test_stencil_tells_the_sides_and_the_depth_test_apart():
    """The back faces of a shadow volume that the wall hides count up, and its front faces down."""
    state = "Cull Off ColorMask 0 ZWrite Off Stencil { ZFailBack IncrWrap ZFailFront DecrWrap }"
    volume = tinted(state, queue="Geometry+1")
    shown = card(tinted("Stencil { Ref 0 Comp NotEqual }", "1, 0, 0, 1"), z=2)
    for z, expected in ((0, RED), (1, BEHIND), (-1, BEHIND)):
        box = lp.Object(lp.shapes.cube(1), volume, lp.transform((0, 0, z)))
        assert_allclose(floats(cards(card(WALL), box, shown))[8, 8], expected, atol=1e-6)


def test_a_discarded_fragment_writes_nothing():
    holed = tinted("Stencil { Ref 1 Pass Replace }", "clip(i.world.x); return 1;", "Geometry")
    shown = tinted("Stencil { Ref 1 Comp NotEqual }", "1, 0, 0, 1")
    assert_allclose(floats(cards(card(holed, z=1), card(shown)))[8, [0, 15]], [RED, (1, 1, 1)])


def test_shaders_and_built_in_glass_are_blended_from_far_to_near():
    over = "Blend SrcAlpha OneMinusSrcAlpha ZWrite Off"
    glass = lp.UnlitMaterial(SOURCE, alpha=ALPHA)
    layers = [tinted(over, "1, 0, 0, 0.5"), glass, tinted(over, "0, 1, 0, 0.5"), glass]
    expected = BEHIND
    for color, alpha in ((RED, 0.5), (SOURCE, ALPHA), (GREEN, 0.5), (SOURCE, ALPHA)):
        expected = np.multiply(color, alpha) + expected * (1 - alpha)
    objects = [card(layer, z=1 + k) for k, layer in enumerate(layers)]
    assert_allclose(floats(cards(*objects[::-1], card(WALL)))[8, 8], expected, atol=1e-6)


@pytest.mark.parametrize(("name", "times"), [("", 2), ('"_Seen"', 1)])
def test_a_named_grab_is_taken_once_and_a_plain_one_for_each_object(name, times):
    texture = name.strip('"') or "_GrabTexture"
    lookup = f"tex2D({texture}, float2(1 - i.screen.x, i.screen.y)).rgb / 2, 1"
    mirror = material(
        f"GrabPass {{ {name} }}",
        one_pass(lookup, declarations=f"sampler2D {texture};"),
        queue="Transparent",
    )
    ramp = card(material(one_pass("i.screen.xy, 0, 1")))
    size = {"width": 96, "height": 96}
    behind = floats(cards(ramp, **size))
    image = floats(cards(ramp, card(mirror, z=1), card(mirror, z=2), **size))
    assert_allclose(image, behind[:, :: (-1) ** times] / 2**times, atol=1e-4)


@pytest.mark.parametrize(("depth", "far"), [(900, 1e3), (4000, 1e4), (2e4, 1e5)])
def test_a_camera_without_a_far_plane_gives_shaders_one_beyond_the_scene(depth, far):
    lookup = "LinearEyeDepth(tex2Dproj(_CameraDepthTexture, i.screen).r), _ProjectionParams.z, 0, 1"
    gauge = tinted("", lookup, declarations="sampler2D _CameraDepthTexture;")
    scene = cards(card(WALL, z=5 - depth, size=depth), card(gauge))
    camera = lp.Camera.look_at((0, 0, 5), near=0.1)
    for image in (floats(scene, camera=camera), floats(scene.vary(camera=[camera]))[0]):
        assert_allclose(image[8, 8, :2], (depth, far), rtol=0.001 + depth * 1e-6)


def test_the_depth_texture_holds_opaque_casters():
    lookup = "LinearEyeDepth(tex2Dproj(_CameraDepthTexture, i.screen).r).xxx, 1"
    gauge = tinted("", lookup, declarations="sampler2D _CameraDepthTexture;")
    no_caster = material(one_pass("1, 1, 1, 1"))
    objects = card(WALL, z=-1), card(WALL, z=0.5, x=2), card(no_caster, z=1), card(gauge, z=2)
    camera = lp.Camera.look_at((0, 0, 5), fov=20, near=0.3, far=50)
    assert_allclose(floats(cards(*objects), camera=camera)[8, [0, 15], 0], [6, 4.5], rtol=1e-4)


@pytest.mark.parametrize("add_state", ["Blend One One", "Blend SrcAlpha One"])
def test_the_ordered_path_gives_the_visibility_buffers_picture(add_state):
    ordered = material(
        *lambert("Stencil { Pass IncrSat }", add_state), fallback='Fallback "Diffuse"'
    )
    direct = material(*lambert(), fallback='Fallback "Diffuse"')
    assert_allclose(floats(yard(ordered)), floats(yard(direct)), atol=2e-6)


def test_an_outline_pass_is_drawn_and_labelled():
    swollen = one_pass("1, 0, 0, 1", "Cull Front", before="v.vertex.xyz += v.normal * 0.3;")
    ball = lp.Object(lp.shapes.sphere(0.5), material(one_pass("0, 1, 0, 1"), swollen))
    frame = cards(card(WALL, z=-2), ball).capture("color", "object_id", "depth", dtype=np.float32)
    assert_allclose(frame["color"][8, [0, 2, 8]], [BEHIND, RED, GREEN], atol=1e-6)
    assert frame["object_id"][8, [0, 2, 8]].tolist() == [0, 1, 1]
    assert_allclose(frame["depth"][8, [0, 2, 8]], [7, 5.4, 4.51], atol=0.02)


def test_a_vertex_keeps_its_perspective_when_only_its_depth_is_changed():
    def floor(after):
        return lp.Object(lp.shapes.plane(4), material(one_pass("i.uv, 0, 1", after=after)))

    camera = lp.Camera.look_at((0, 1, 3), near=0.3, far=50)
    lifted = floor("o.pos.z = lerp(o.pos.z, -o.pos.w, 0.5);")
    plain = floats(cards(floor("")), camera=camera)
    hidden = cards(lifted, card(lp.UnlitMaterial(0), z=2.2))
    assert_allclose(floats(hidden, camera=camera), plain, atol=1e-4)
