"""The live view and the saved displays, in JupyterLab in Chromium."""

import ast
import base64
import io
import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import lightpass as lp
from lightpass._display.live.orbit import Orbit
from support.showroom import showroom

playwright = pytest.importorskip("playwright.sync_api")
nbformat = pytest.importorskip("nbformat")
pytest.importorskip("anywidget")

CHROMIUM = shutil.which("chromium")
pytestmark = [
    pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on the PATH"),
    pytest.mark.skipif(not find_spec("jupyterlab"), reason="needs the notebook-test extra"),
]

PATIENCE = 180  # seconds; only a failing test waits this long
KERNEL = "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel"
NAME = "<i>$x^2$</i>"
SCENE = showroom(width=440, height=330, camera=lp.Camera.look_at((1, 4.5, 7), (0, 0.5, 0)))
# The kernel logs each pose that it draws, and then stalls for as long as a file exists.
LIVE = f"""
import pathlib, sys, time
sys.path[:0] = {[str(Path(lp.__file__).parents[1]), str(Path(__file__).parents[1])]!r}
import lightpass as lp
from support.showroom import showroom

def log_and_stall(change):
    with open("poses", "a") as log:
        print(change.new, file=log)
    while pathlib.Path("stall").exists():
        time.sleep(0.01)

scene = showroom(width=440, height=330, camera=lp.Camera.look_at((1, 4.5, 7), (0, 0.5, 0)))
scene = scene.replace(objects=[item.replace(name={NAME!r}) for item in scene.objects])
view = lp.explore(scene, time=(0, 10))
view.viewport.observe(log_and_stall, "pose")
view
"""
RESULTS = """
small = scene.replace(width=64, height=48)
display(small, small.capture("color", "depth"), small.classify(), small.debug())
display(small.compare_per_pixel(), lp.sweep(small, exposure=[1, 2]))
"""
RESET = """
view.scene = scene.replace(camera=None)
view.scene, view.view.value, view.selected_object, view.only.value = scene, "color", None, False
"""
READ_PIXELS = """async (image) => {
    await image.decode().catch(() => {});
    const canvas = document.createElement("canvas");
    [canvas.width, canvas.height] = [image.naturalWidth || 1, image.naturalHeight || 1];
    if (image.complete && image.naturalWidth) canvas.getContext("2d").drawImage(image, 0, 0);
    return canvas.toDataURL();
}"""
EVALUATE = """async ([code, expression]) => {
    const user_expressions = { answer: `__import__("json").dumps(${expression})` };
    const { content } = await liveKernel.requestExecute({ code, user_expressions }).done;
    return content.user_expressions?.answer?.data?.["text/plain"] ?? content;
}"""


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.05)
    return result


def notebook_of(*sources):
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    kernel = {"name": "python3", "display_name": "Python 3"}
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def server(folder):
    """The address and token of a JupyterLab on loopback that shares no settings with the user's."""
    private = {f"JUPYTER_{kind}_DIR": str(folder / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    token = secrets.token_hex()
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"]
    command += ["--ip=127.0.0.1", "--port=0", "--LabApp.expose_app_in_browser=True"]
    command += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    environment = os.environ | private | {"JUPYTER_TOKEN": token}

    def address():
        assert process.poll() is None, "JupyterLab exited"
        found = [path.read_text() for path in folder.glob("RUNTIME/jpserver-*.json")]
        return found and found[0].endswith("}") and json.loads(found[0])["url"]

    with subprocess.Popen(command, cwd=folder, env=environment) as process:
        try:
            yield wait_until(address, "JupyterLab to start"), token
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def page(server, folder):
    """One page for all the tests, in which a notebook with a live view has been run."""
    url, token = server
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": 1150, "height": 1150})
        page.set_default_timeout(PATIENCE * 1000)
        playwright.expect.set_options(timeout=PATIENCE * 1000)
        page.goto(f"{url}lab?token={token}")
        page.locator(".jp-Launcher").wait_for()
        page.evaluate("jupyterapp.shell.collapseLeft()")
        page.add_style_tag(content=".Toastify { display: none }")  # it would cover controls
        open_notebook(page, folder / "live.ipynb", notebook_of(LIVE, RESULTS), kernel=True)
        page.evaluate(f"{{ window.liveKernel = {KERNEL}; }}")
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        yield page
        browser.close()


@pytest.fixture
def stage(page):
    """The viewport, showing the scene as it began."""
    stage = page.locator(".lightpass-stage")
    in_kernel(page, "0", after=RESET)
    expect_picture(page, SCENE.render())
    stage.scroll_into_view_if_needed()
    return stage


def open_notebook(page, path, notebook, *, kernel):
    nbformat.write(notebook, path)
    options = {"path": path.name, "kernelPreference": {"shouldStart": kernel, "canStart": kernel}}
    page.evaluate("o => { jupyterapp.commands.execute('docmanager:open', o); }", options)
    context = "jupyterapp.shell.currentWidget?.context"
    page.wait_for_function(f"{context}?.path === {path.name!r} && {context}.isReady")
    if kernel:
        page.wait_for_function(f"{KERNEL}?.status === 'idle'")
    return page.locator(f"[id='{page.evaluate('jupyterapp.shell.currentWidget.id')}']")


def in_kernel(page, expression, after=""):
    answer = page.evaluate(EVALUATE, [after, expression])
    assert isinstance(answer, str), answer
    return json.loads(ast.literal_eval(answer))


def expect_picture(page, expected, where=...):
    def matches():
        address = page.locator(".lightpass-stage img").evaluate(READ_PIXELS)
        picture = Image.open(io.BytesIO(base64.b64decode(address.split(",")[1])))
        pixels = np.asarray(picture)[..., :3]
        return pixels.shape == expected.shape and np.array_equal(pixels[where], expected[where])

    wait_until(matches, "the picture")


def posed(yaw, pitch, zoom):
    return SCENE.render(camera=Orbit(SCENE).camera(yaw, pitch, zoom, 0, 0, 0))


def on_page(stage, point):
    """Return where a point in the world is shown."""
    box = stage.bounding_box()
    column, row, _ = SCENE.camera.project(point, SCENE.width, SCENE.height) + 0.5
    scale = box["width"] / SCENE.width
    return box["x"] + column * scale, box["y"] + row * scale


def type_into(page, label, value):
    box = page.get_by_label(f"{label} value")
    box.fill(value)
    box.press("Enter")


def test_dragging_orbits_and_a_busy_kernel_skips_stale_poses(page, stage, folder):
    box = stage.bounding_box()
    assert box["width"] == pytest.approx(SCENE.width, abs=1)
    x, y = round(box["x"]) + 20, round(box["y"]) + 20

    (folder / "poses").write_text("")
    (folder / "stall").touch()
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 200, y, steps=10)
    page.mouse.move(x + 200, y + 50, steps=5)
    page.mouse.up()
    (folder / "stall").unlink()
    expect_picture(page, posed(-80, 20, 1))
    assert len((folder / "poses").read_text().splitlines()) <= 3

    page.mouse.dblclick(x, y)
    expect_picture(page, SCENE.render())


def test_the_wheel_zooms_only_a_view_that_has_the_focus(page, stage):
    page.evaluate("document.activeElement.blur()")
    is_left_to_page = (
        """s => s.dispatchEvent(new WheelEvent("wheel", {deltaY: 9, cancelable: true}))"""
    )
    assert stage.evaluate(is_left_to_page)
    stage.press("ArrowLeft")
    expect_picture(page, posed(10, 0, 1))
    stage.hover()
    page.mouse.wheel(0, -200)
    expect_picture(page, posed(10, 0, np.exp(0.3)))


def test_shift_and_a_drag_pans(page, stage):
    x, y = on_page(stage, (-3.5, 3, 0))
    page.keyboard.down("Shift")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 40, y + 20, steps=2)
    page.mouse.up()
    page.keyboard.up("Shift")
    middle = SCENE.bounds.mean(axis=0).tolist()
    expected = SCENE.camera.project(middle, 440, 330) + np.array([40, 20, 0])
    seen = f"view.scene.camera.project({middle}, 440, 330).tolist()"
    wait_until(lambda: np.allclose(in_kernel(page, seen), expected, atol=0.01), "the pan")


def test_dragging_a_lamp_changes_its_tier_on_the_clicked_object(page, stage):
    page.mouse.click(*on_page(stage, (-0.6, 0.5, 0.8)))
    start, end = SCENE.lights["position"][9], (-0.6, SCENE.lights["position"][9, 1], 0.8)
    lights = SCENE.lights.copy()
    lights["position"][9], lights["intensity"][9] = end, 3 * lights["intensity"][9]
    before, after = SCENE.classify(), SCENE.classify(lights=lights)
    assert (before.tier(1, 9), after.tier(1, 9)) == ("sh", "add")

    page.mouse.move(*on_page(stage, start))
    page.mouse.down()
    row = page.locator(".lightpass-card tr[aria-selected=true]")
    playwright.expect(row).to_contain_text(re.compile(f"^9.*{before.reasons[1, 9]}"))
    page.mouse.move(*on_page(stage, end), steps=4)
    page.mouse.up()
    type_into(page, "Intensity %", "300")
    playwright.expect(row).to_contain_text(after.reasons[1, 9])
    playwright.expect(page.locator(".lightpass-badges")).to_contain_text("add")
    moved = 'view.scene.lights["position"][9].tolist()'
    wait_until(lambda: np.allclose(in_kernel(page, moved), end, atol=0.05), "the lamp")
    brightened = 'float(view.scene.lights["intensity"][9])'
    wait_until(lambda: np.isclose(in_kernel(page, brightened), lights["intensity"][9]), "the edit")


def test_the_controls_relight_the_scene(page, stage):
    type_into(page, "Pixel lights", "40")
    page.get_by_label("Light", exact=True).select_option(label="7 point")
    playwright.expect(page.get_by_label("Light 7")).to_have_attribute("aria-pressed", "true")
    page.get_by_label("Mode", exact=True).select_option(label="Not Important")
    page.get_by_label("Range", exact=True).press("Home")
    page.get_by_label("Show", exact=True).select_option(label="Add passes")
    lights = SCENE.lights.copy()
    lights["render_mode"][7], lights["range"][7] = "not_important", 0.1
    expect_picture(page, SCENE.capture("add", lights=lights, pixel_light_count=40).picture("add"))
    assert in_kernel(page, 'str(view.scene.lights["render_mode"][7])') == "not_important"


def test_a_materials_slider_and_the_clock(page, stage):
    page.locator(".lightpass-table:visible td", has_text=f"1 {NAME}").click()
    type_into(page, "Shininess", "2")
    floor, ball, box = SCENE.objects
    image = SCENE.render(
        objects=[floor, ball.replace(material=ball.material.replace(shininess=2)), box]
    )
    expect_picture(page, image, SCENE.capture("object_id")["object_id"] == 1)
    assert page.locator(".lightpass-live :is(i, mjx-container)").count() == 0

    play = page.locator(".lightpass-live [aria-label=Play]:visible")
    play.click()
    wait_until(lambda: in_kernel(page, "view.scene.time") > 0, "the clock")
    play.click()


def test_the_debugger_is_a_list_to_click(page, stage):
    shadowed = showroom(shadows=True, width=440, height=330, pixel_light_count=None)
    in_kernel(
        page,
        "0",
        "view.scene = showroom(shadows=True, width=440, height=330, pixel_light_count=None)",
    )
    page.get_by_label("Show", exact=True).select_option(label="Frame debugger")
    debugger, caption = shadowed.debug(), page.locator(".lightpass-caption")
    playwright.expect(caption).to_have_text(debugger[0].label)
    calls = page.locator(".lightpass-table:visible > div")
    calls.press("Home")
    playwright.expect(caption).to_have_text(debugger.shadows[0].label)
    calls.press("End")
    calls.locator("tr", has_text=debugger[-3].label.split(": ")[1]).last.click()
    page.get_by_label("This call only").check()
    shown = shadowed.capture("object_id")["object_id"] == debugger[-3].object_index
    expect_picture(page, debugger.image(-3, only=True), shown)


def test_a_saved_notebook_shows_its_pictures_and_no_error(page, stage, folder):
    playwright.expect(page.locator(".lightpass-still")).to_be_hidden()
    page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    notebook = nbformat.read(folder / "live.ipynb", 4)
    page.evaluate("jupyterapp.shell.currentWidget.dispose()")

    # It is trusted, and its new kernel knows no widgets.
    panel = open_notebook(page, folder / "reopened.ipynb", notebook, kernel=True)
    playwright.expect(panel.get_by_text("model not found")).to_be_attached()
    playwright.expect(panel.get_by_text("model not found")).to_be_hidden()
    playwright.expect(panel.locator(".lightpass-still img")).to_be_visible()

    notebook.cells[0].source = "# Any change loses the trust."
    panel = open_notebook(page, folder / "untrusted.ipynb", notebook, kernel=False)
    outputs = panel.locator(".jp-OutputArea-output")
    playwright.expect(outputs.locator("img")).to_have_count(1 + 2 + 12 + 3 + 1)
    page.wait_for_function("[...document.images].every(image => image.complete)")
    assert outputs.locator("img").evaluate_all("images => images.every(i => i.naturalWidth > 0)")
    assert outputs.locator("th", has_text=NAME).count() == 3
    assert outputs.locator("i, mjx-container, style").count() == 0
    swatch = outputs.locator("td span", has_text="B").first
    assert swatch.evaluate("span => getComputedStyle(span).backgroundColor") == "rgb(240, 228, 66)"
