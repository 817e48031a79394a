"""The live view's Python side. test_explorer_browser.py drives it in JupyterLab."""

import html
import io
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import lightpass as lp
from lightpass._display.live.orbit import Orbit
from support.showroom import showroom

pytest.importorskip("anywidget")
ipywidgets = pytest.importorskip("ipywidgets")

SHADER = """Shader "Glow" {
  Properties {
    _Color ("Tint", Color) = (1, 0.5, 0, 0.25)
    _Gain ("Gain", Range(0, 3)) = 1
    [Toggle] _Flat ("Flat", Float) = 0
    [KeywordEnum(Soft, Hard)] _Edge ("Edge", Float) = 0
    [HideInInspector] _Secret ("Secret", Float) = 0
    _Offset ("Offset", Vector) = (0, 0, 0, 0)
    _MainTex ("Map", 2D) = "white" {}
  }
  SubShader { Pass { CGPROGRAM
    #pragma vertex vert
    #pragma fragment frag
    float4 _Color; float _Gain;
    float4 vert(float4 v : POSITION) : SV_POSITION { return UnityObjectToClipPos(v); }
    float4 frag() : SV_Target { return _Color * _Gain * frac(_Time.y + 0.5); }
  ENDCG } }
}"""


def shown(explorer):
    return np.asarray(Image.open(io.BytesIO(explorer.viewport.picture)))


def texts(table):
    """Return the cells of the rows that a table has sent."""
    rows = (re.findall("<td.*?</td>", row) for row in table.contents["rows"])
    return [[html.unescape(re.sub("<.*?>", "", cell)) for cell in row] for row in rows]


def click(explorer, **what):
    explorer.viewport._handle_custom_msg(what, [])


def drag(explorer, light, pixel, is_upright=False):
    explorer.viewport.drag = {"grip": [0, light, is_upright], "pixel": pixel}


def marker_of(explorer, light):
    return next(pixel for index, *pixel in explorer.viewport.overlay["markers"] if index == light)


def row_of_balls():
    """Three balls seen from above, and lamp 1 with a rival for the one add pass of the middle."""
    poses = lp.transform([(-3, 0, 0), (0, 0, 0), (3, 0, 0)])
    balls = lp.instances(lp.shapes.sphere(segments=16), lp.PhongMaterial(), poses)
    lamps = lp.point_light([(0, 1.5, 0), (-3, 2, 0)], range=[2, 3.5])
    camera = lp.Camera.orthographic((0, 9, 0), size=5)
    options = {"pixel_light_count": 1, "blend_lights": False, "width": 201, "height": 101}
    return lp.Scene(balls, lamps, camera, **options)


def test_it_starts_as_the_scene():
    scene = showroom(pixel_light_count=None)
    explorer = lp.explore(scene)
    assert explorer.scene == scene
    assert_array_equal(shown(explorer), scene.render())


def test_controls_edit_the_scene():
    scene = showroom()
    explorer = lp.explore(scene)
    explorer.pixel_light_count.value = 1
    explorer.light.value = 4
    explorer.render_mode.value = "important"
    explorer.intensity.value = 200
    lights = scene.lights.copy()
    lights["render_mode"][4], lights["intensity"][4] = "important", 2 * lights["intensity"][4]
    assert explorer.scene == scene.replace(lights=lights, pixel_light_count=1)
    assert_array_equal(shown(explorer), explorer.scene.render())


def test_choosing_a_light_changes_no_light():
    modes = ["important", "auto", "not_important"]
    scene = showroom(lights=lp.point_light((0, 2, 0), intensity=[900, 0, 0.3], render_mode=modes))
    explorer = lp.explore(scene)
    for index in (1, 0, 2):
        explorer.light.value = index
        assert explorer.intensity.value == (100, 0, 100)[index]
        assert explorer.render_mode.value == modes[index]
    assert explorer.scene == scene


def test_each_light_keeps_its_own_setting_and_a_dark_one_can_be_turned_on():
    explorer = lp.explore(showroom(lights=lp.point_light((0, 2, 0), intensity=[8, 0])))
    for index, percent in enumerate((25, 50)):
        explorer.light.value, explorer.intensity.value = index, percent
    explorer.light.value = 0
    assert explorer.intensity.value == 25
    assert_array_equal(explorer.scene.lights["intensity"], [2, 0.5])


@pytest.mark.parametrize("scene", [showroom(), lp.Scene(width=96, height=72)], ids=repr)
def test_every_view_draws(scene):
    explorer = lp.explore(scene)
    for _, view in explorer.view.options:
        explorer.view.value = view
        assert shown(explorer).shape == (72, 96, 3)
        if view in lp.TERMS:
            assert_array_equal(shown(explorer), scene.capture(view).picture(view))


def assert_outlined(explorer, image, item):
    """The viewport has the image, but for a line around the object."""
    from scipy import ndimage

    covered = explorer.scene.capture("alpha", objects=item)["alpha"] > 0
    distances = ndimage.distance_transform_cdt(~covered)
    is_clear = (distances == 0) | (distances > 2)
    assert_array_equal(shown(explorer)[is_clear], image[is_clear])
    assert (shown(explorer)[distances == 1] == 255).all()


def test_the_debugger_lists_shadow_calls_and_then_all_the_others():
    scene = showroom(shadows=True)
    explorer, debugger = lp.explore(scene, "draw_calls"), scene.debug()
    calls, listed = [*debugger.shadows, *debugger], []
    while len(listed) < len(calls):
        explorer._calls.first = len(listed)
        listed[explorer._calls.contents["first"] :] = texts(explorer._calls)
    assert [f"object {name}: {what}" for _, name, _, what in listed] == [c.label for c in calls]

    explorer._calls.chosen = 0
    assert explorer.step.value == -len(debugger.shadows)
    depth = debugger.shadows.depth(0)
    assert shown(explorer).shape[:2] == depth.shape
    assert shown(explorer)[np.isfinite(depth)].all()
    assert not explorer.viewport.overlay["markers"]

    explorer.selected_object = 1
    explorer.step.value += 1
    explorer.only.value = True
    assert_outlined(explorer, debugger.image(1, only=True), scene.objects[1])


def test_the_step_stays_within_the_draw_calls():
    explorer = lp.explore(showroom(), "draw_calls")
    explorer.step.value = 9
    assert_outlined(explorer, showroom().debug().image(9), showroom().objects[2])
    explorer.pixel_light_count.value = 0
    assert explorer.step.value == explorer.step.max == 2
    assert_outlined(explorer, showroom().render(pixel_light_count=0), showroom().objects[2])


@pytest.mark.parametrize(("count", "expected"), [(50, 50), (None, 10), (0, 0)])
def test_the_slider_shows_the_real_pixel_light_count(count, expected):
    explorer = lp.explore(showroom(pixel_light_count=count))
    assert explorer.pixel_light_count.value == expected <= explorer.pixel_light_count.max
    assert explorer._all_per_pixel.value == (count is None)
    explorer.pixel_light_count.value = 2
    assert not explorer._all_per_pixel.value


def test_assigning_a_scene_shows_it_and_refits_the_controls():
    explorer = lp.explore(showroom())
    explorer.light.value, explorer.selected_object = 9, 2
    explorer.viewport.pose = [30, 0, 1, 0, 0, 0]
    for scene in (lp.Scene(width=8, height=8), row_of_balls()):
        explorer.scene = scene
        assert explorer.scene is scene
        assert_array_equal(shown(explorer), scene.render())
    assert len(explorer.light.options) == 2
    explorer.intensity.value = 50
    assert_array_equal(explorer.scene.lights["intensity"], [0.5, 1])
    explorer.viewport.pose = [0, 0, 2, 0, 0, 0]
    assert explorer.scene.camera.size == 2.5
    with pytest.raises(TypeError, match="scene must be of type Scene"):
        explorer.scene = None


def test_dragging_a_lamp_changes_tiers_in_the_picture_the_badges_and_the_chart():
    explorer = lp.explore(row_of_balls(), "tiers")
    explorer.light.value = 1
    hues = {"A": (230, 159, 0), "V": (86, 180, 233), "·": (154, 160, 168)}
    names = {"A": "add", "V": "vertex", "·": "culled"}
    for column, letters in ((40, "AV·"), (160, "·VA")):
        drag(explorer, 1, [column, 50])
        assert [row[3] for row in texts(explorer._chart)] == list(letters)
        badges = sorted(explorer.viewport.overlay["badges"])
        assert [tier for *_, (tier, _) in badges] == [names[letter] for letter in letters]
        for color, letter in zip(shown(explorer)[50, [40, 100, 160]], letters, strict=True):
            assert_allclose(color, hues[letter], atol=2)
    assert_allclose(explorer.scene.lights["position"][1], (60 / 20.2, 2, 0), atol=1e-9)


@pytest.mark.parametrize("is_upright", [False, True])
@pytest.mark.parametrize("pixel", [[30, 50], [60, 2]])
def test_a_marker_stays_under_the_pointer(pixel, is_upright):
    scene = showroom(camera=lp.Camera.look_at((1, 5, 8), (0, 2, 0), fov=70))
    explorer = lp.explore(scene)
    drag(explorer, 3, pixel, is_upright)
    before, after = (each.lights["position"][3] for each in (scene, explorer.scene))
    (*_, old_depth), (*place, depth) = scene.camera.project([before, after], 96, 72)
    assert_allclose([place, marker_of(explorer, 3)], [pixel, pixel], atol=1e-6)
    if is_upright:
        assert depth == pytest.approx(old_depth)
    elif pixel[1] > 36:
        assert after[1] == pytest.approx(before[1])
    else:  # above the horizon
        assert depth == pytest.approx(3 * old_depth)


def test_dragging_a_sun_turns_it():
    explorer = lp.explore(showroom(camera=lp.Camera.look_at((0, 0, 6))))
    drag(explorer, 0, [30, 20])
    assert_allclose(marker_of(explorer, 0), [30, 20], atol=1e-4)
    drag(explorer, 0, [0, 35.5])
    assert_allclose(explorer.scene.lights["direction"][0], (1, 0, 0), atol=1e-6)


def test_clicking_an_object_ranks_its_lights_with_their_reasons():
    scene = showroom()
    explorer, tiers = lp.explore(scene), scene.classify()
    column, row, _ = scene.camera.project((-0.6, 0.7, 0.8), 96, 72)
    click(explorer, pixel=[round(column), round(row)])
    assert explorer.selected_object == 1
    ranked = [0, *(1 + np.argsort(-tiers.importance[1, 1:]))]
    assert [(light, tier, reason) for light, _, tier, _, reason in texts(explorer._reasons)] == [
        (str(light), tiers.tier(1, light), tiers.reasons[1, light]) for light in ranked
    ]
    explorer._reasons.chosen = 3
    assert explorer.light.value == ranked[3]
    click(explorer, pixel=[0, 0])
    assert explorer.selected_object is None
    assert explorer.scene == scene


def test_every_field_of_a_light_can_be_edited():
    explorer = lp.explore(showroom(lights=lp.spot_light(inner_angle=25, range=np.inf)))
    assert explorer.light_fields["range"].value is None
    edits = {"color": "#ff8000", "range": 3, "angle": 20, "position": [0, 2, 1], "shadows": True}
    for name, value in edits.items():
        explorer.light_fields[name].value = value
    assert_array_equal(explorer.scene.lights, lp.spot_light(**edits, inner_angle=20))

    explorer.light_fields["range"].value = -1
    assert "range must be positive" in explorer._caption.value
    assert explorer.light_fields["range"].value == explorer.scene.lights["range"][0] == 3


def test_the_chart_reaches_every_object_and_light():
    poses = lp.transform(np.linspace((0, 0, 0), (9, 0, 0), 500))
    objects = lp.instances(lp.shapes.quad(), None, poses, name="<i>")
    explorer = lp.explore(
        showroom(lights=lp.point_light([(9, 0, 1)] * 30)).replace(objects=objects)
    )
    explorer._chart.first, explorer.light.value = 490, 29
    assert texts(explorer._chart)[-1][0] == "499 <i>"
    assert 'data-light="29"' in explorer._chart.contents["header"]
    assert "<i>" not in "".join(explorer._chart.contents["rows"])


def test_a_materials_sliders_change_every_object_that_shares_it():
    explorer = lp.explore(row_of_balls())
    explorer.selected_object = 0
    for name, value in {"shininess": 8, "color": "#ff0000", "specular": None}.items():
        explorer.material_fields[name].value = value
    expected = lp.PhongMaterial("#ff0000", shininess=8, specular=None)
    assert [item.material for item in explorer.scene.objects] == [expected] * 3
    assert explorer.material_fields["specular"].label == "None"
    assert explorer.time.layout.display == "none"


def test_a_shader_has_its_inspectors_controls_and_a_clock():
    glow = lp.ShaderMaterial(source=SHADER)
    explorer = lp.explore(lp.Scene(lp.Object(lp.shapes.cube(), glow), width=9, height=9))
    explorer.selected_object = 0
    fields = explorer.material_fields
    assert list(fields) == ["_Color", "_Gain", "_Flat", "_Edge", "_Offset"]
    assert (fields["_Color"].value, fields["_Gain"].max) == ("#ff8000", 3)
    for name, value in {"_Color": "#00ff00", "_Gain": 2, "_Flat": True, "_Edge": 1}.items():
        fields[name].value = value
    assert explorer.time.layout.display is None
    explorer.time.value = 0.75
    edited = glow.replace(_Color=(0, 1, 0, 0.25), _Gain=2, _Flat=1, _Edge=1)
    assert explorer.scene.objects[0].material == edited
    assert_array_equal(shown(explorer)[4, 4], (0, 188, 0))


def pulsing(surface, light, rate, tint):
    return tint * light.color * np.sin(rate * surface.time)


def test_a_custom_material_has_controls_for_its_parameters_and_a_clock():
    scene = showroom(lambda *_, **__: lp.CustomMaterial(pulsing, rate=-2, tint=(1, 2, 3)))
    explorer = lp.explore(scene)
    explorer.selected_object = 1
    assert explorer.time.layout.display is None
    assert explorer.material_fields["rate"].min < -2
    explorer.material_fields["tint"].value = [0, 1, 0]
    assert [item.material.tint for item in explorer.scene.objects][:2] == [(1, 2, 3), (0, 1, 0)]


def test_keywords_become_controls_of_a_function():
    calls = []

    def build(count, share, mode: Unimported = "b", gain=2.0, **others):  # noqa: F821
        calls.append((count, share, mode, gain, others))
        return showroom()

    ready = ipywidgets.IntText(7)
    explorer = lp.explore(
        build, count=(1, 9), share=(0, 1), mode=["a", "b"], gain=(0, 8), on=True, n=ready, size=3
    )
    explorer.parameters["gain"].value = 4
    others = {"size": 3, "on": True, "n": 7}
    assert repr(calls) == repr([(5, 0.5, "b", gain, others) for gain in (2.0, 4.0)])


def test_keywords_may_be_fields_of_a_scene():
    explorer = lp.explore(showroom(), exposure=(0, 4), samples=[1, 4])
    assert explorer.scene == showroom()
    explorer.parameters["exposure"].value, explorer.parameters["samples"].value = 2.5, 4
    assert_array_equal(shown(explorer), showroom().render(exposure=2.5, samples=4))


def test_edits_outlive_a_rebuild_unless_it_changes_the_same_thing():
    def build(height=1, count=2):
        if height == 3:
            raise ArithmeticError("<too high>")
        return showroom(lights=lp.point_light([(0, height, 0), (1, 1, 1)][:count]))

    explorer = lp.explore(build, height=(1, 5), count=[1, 2])
    explorer.viewport.pose = [30, 0, 1, 0, 0, 0]
    camera = explorer.scene.camera
    for index in (0, 1):
        explorer.light.value, explorer.light_fields["position"].value = index, [2, 2, 2]
    explorer.parameters["height"].value = 4
    assert_array_equal(explorer.scene.lights["position"], [(0, 4, 0), (2, 2, 2)])
    explorer.parameters["count"].value = 1
    assert (len(explorer.scene.lights), explorer.light.value) == (1, 0)
    assert explorer.scene.camera == camera
    explorer.parameters["height"].value = 3
    assert "ArithmeticError: &lt;too high&gt;" in explorer._caption.value
    assert explorer.scene.lights["position"][0, 1] == 4


@pytest.mark.parametrize("lens", [lp.Camera.look_at, lp.Camera.orthographic])
def test_panning_moves_the_subject_with_the_pointer(lens):
    explorer = lp.explore(lp.Scene(lp.shapes.cube(), camera=lens((2, 3, 4)), width=21, height=21))
    shift = np.array([-3, 5]) @ explorer.viewport.overlay["pan_steps"]
    explorer.viewport.pose = [0, 0, 1, *shift]
    assert_allclose(explorer.scene.camera.project((0, 0, 0), 21, 21)[:2], (13, 5))


def test_a_drag_ends_on_the_exact_picture():
    explorer = lp.explore(showroom())
    explorer.viewport.is_moving = True
    drag(explorer, 3, [30, 50])
    assert Image.open(io.BytesIO(explorer.viewport.picture)).format == "JPEG"
    explorer.viewport.is_moving = False
    assert_array_equal(shown(explorer), explorer.scene.render())


def test_bad_arguments_are_named():
    with pytest.raises(TypeError, match="must return a Scene"):
        lp.explore(lambda: None)
    with pytest.raises(ValueError, match="exposure must have low below high"):
        lp.explore(showroom(), exposure=(4, 0))
    with pytest.raises(TypeError, match="a Scene has no field 'shininess'"):
        lp.explore(showroom(), shininess=(1, 9))
    with pytest.raises(ValueError, match="selected_object must be"):
        lp.explore(showroom()).selected_object = 3
    with pytest.raises(TypeError, match="scene must be of type Scene"):
        lp.explore(lp.shapes.cube())
    with pytest.raises(ValueError, match="view must be one of 'color'"):
        lp.explore(showroom(), "colour")


@pytest.mark.parametrize(
    ("eye", "up", "pose", "moved"),
    [
        ((0, 0, 6), None, (90, 0, 1), (6, 0, 0)),
        ((0, 0, 6), None, (0, 30, 2), (0, 1.5, 1.5 * 3**0.5)),
        ((0, 5, 2), None, (90, 0, 1), (2, 5, 0)),
        ((0, -2, 5), (0, 0, 1), (0, 0, 0.5), (0, -4, 10)),
        ((3, -4, 2), (0, 0, 1), (90, 0, 1), (4, 3, 2)),
        ((0, 5, 0), None, (0, -90, 1), (0, 0, 5)),
        ((0, -1, 5), None, (90, 0, 1), (5, -1, 0)),
        ((0, -5, 2), (0, 0, 1), (90, 0, 1), (5, 0, 2)),
    ],
)
def test_orbiting_keeps_the_subject_centred_and_upright(eye, up, pose, moved):
    scene = lp.Scene(lp.shapes.cube(), camera=lp.Camera.look_at(eye, up=up))
    expected = lp.Camera.look_at(moved, up=up).world_to_camera
    assert_allclose(Orbit(scene).camera(*pose, 0, 0, 0).world_to_camera, expected, atol=1e-9)


def test_orbiting_keeps_the_lens():
    flat = Orbit(lp.Scene(lp.shapes.cube(), camera=lp.Camera.orthographic((0, 0, 5), size=4)))
    assert flat.camera(10, 10, 2, 0, 0, 0).size == 2
    assert flat.pitch_limits == (-89, 89)
    camera = lp.Camera.from_opencv(np.diag([50, 60, 1]), lp.transform((0, 0, 5)), far=6)
    moved = Orbit(lp.Scene(lp.shapes.cube(), camera=camera)).camera(10, 10, 0.5, 0, 0, 0)
    assert_array_equal(moved.K, camera.K)
    assert moved.far == 11
