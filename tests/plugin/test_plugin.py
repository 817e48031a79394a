"""The pytest plugin, as a project that uses it sees it."""

import base64
import io
import re
import shutil
import sys
import tomllib
from importlib.metadata import entry_points
from pathlib import Path

import numpy as np
import pytest
from _pytest.pytester import SysModulesSnapshot
from PIL import Image

TESTS = Path(__file__).parents[1]
HEADER = "import numpy as np, pytest, lightpass as lp\nblack = np.zeros((4, 6, 3), np.uint8)\n"
THREE_TESTS = """
def test_a(assert_image):
    assert_image(black)

class TestB:
    @pytest.mark.parametrize("level", [1, 2])
    def test_b(self, assert_image, level):
        assert_image(black + level)
"""


class Project:
    def __init__(self, pytester):
        self.pytester = pytester
        self.folder = pytester.path / "image_baselines" / "test_it"
        self.report = pytester.path / "image-report.html"

    def write(self, source, name="test_it"):
        self.pytester.makepyfile(**{name: HEADER + source})

    def run(self, *options, **outcomes):
        result = self.pytester.runpytest("-p", "pytest_lightpass", "-p", "xdist.plugin", *options)
        if outcomes:
            result.assert_outcomes(**outcomes)
        return result.stdout.str()

    def unused(self, *options):
        listing = self.run(*options).partition("unused baselines")[2]
        return sorted(
            Path(line).name for line in re.findall(r"(?m)^  (image_baselines.*)", listing)
        )

    def baselines(self):
        return {path.name: path.read_bytes() for path in self.folder.glob("*")}


@pytest.fixture(autouse=True)
def keep_libraries_loaded(monkeypatch, tmp_path_factory):
    """pytester unloads whatever an inner run was the first to import. Loaded again, lightpass would
    have two of each class, and some extension modules crash."""
    scratch, restore = str(tmp_path_factory.getbasetemp()), SysModulesSnapshot.restore

    def forget_only_the_project(snapshot):
        libraries = {
            name: module
            for name, module in sys.modules.copy().items()
            if not str(getattr(module, "__dict__", {}).get("__file__")).startswith(scratch)
        }
        restore(snapshot)
        sys.modules.update(libraries)

    monkeypatch.setattr(SysModulesSnapshot, "restore", forget_only_the_project)


@pytest.fixture
def project(pytester, monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # files change within a second here
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # others take seconds to load
    return Project(pytester)


def test_the_entry_point_registers_the_plugin_once(pytester, monkeypatch):
    settings = tomllib.loads((TESTS.parent / "pyproject.toml").read_text())
    ((name, module),) = settings["project"]["entry-points"]["pytest11"].items()
    metadata = pytester.mkdir("stand_in-1.dist-info")
    (metadata / "METADATA").write_text("Name: stand-in\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(f"[pytest11]\n{name} = {module}\n")
    pytester.makepyfile("def test_it(assert_image): pass")
    others = {entry.name for entry in entry_points(group="pytest11")} - {name}  # slow to load
    monkeypatch.setenv("PYTEST_ADDOPTS", " ".join(f"-p no:{other}" for other in others))
    pytester.runpytest_subprocess().assert_outcomes(passed=1)
    pytester.runpytest_subprocess("-p", module).assert_outcomes(passed=1)


def test_other_projects_load_nothing_heavy_and_see_nothing(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makeconftest("""
        import sys
        def pytest_unconfigure():
            assert "pytest_lightpass" in sys.modules
            assert not {"numpy", "lightpass", "PIL"} & sys.modules.keys()
    """)
    pytester.makepyfile("def test_it(): pass")
    result = pytester.runpytest_subprocess("-p", "pytest_lightpass")
    assert result.ret == 0
    assert "= images =" not in result.stdout.str()


def test_a_missing_baseline_fails_until_it_is_created(project):
    project.write(THREE_TESTS)
    assert "run pytest --update-images to create it" in project.run(failed=3)
    assert not project.baselines()
    assert "baselines written (3)" in project.run("--update-images", passed=3)
    assert "= images =" not in project.run(passed=3)


def test_arrays_frames_and_scenes_get_the_documented_files(project):
    project.write("""
scene = lp.Scene(lp.shapes.cube(), lp.directional_light(), width=8, height=8)

@pytest.mark.parametrize("case", ["8-red"])
def test_a(assert_image, case):
    assert_image(scene)
    assert_image(scene.capture("color", "depth"), name="geometry")
    assert_image([[0.5]])
""")
    project.run("--update-images", passed=1)
    endings = [".png", "@geometry.color.png", "@geometry.depth.npz", "@2.npz"]
    assert project.baselines().keys() == {f"test_a[8-red]{ending}" for ending in endings}


def test_an_update_touches_only_what_fails(project):
    source = """
def test_close(assert_image):
    assert_image(black + {0}, tolerance=1)

def test_changed(assert_image):
    assert_image(black + {0})

def test_retyped(assert_image):
    assert_image(black + {0}.0 if {0} else black)

@pytest.mark.xfail({0}, reason="known")
def test_known_fault(assert_image):
    assert_image(black + {0})
"""
    project.write(source.format(0))
    project.run("--update-images", passed=4)
    before = project.baselines()
    project.write(source.format(1))
    project.run("--update-images", passed=3, xfailed=1)
    changed = {name for name, _ in before.items() ^ project.baselines().items()}
    assert changed == {"test_changed.png", "test_retyped.png", "test_retyped.npz"}
    assert "test_retyped.png" not in project.baselines()
    assert not project.report.exists()


@pytest.mark.parametrize("options", [(), ("-n", "2")], ids=["serial", "xdist"])
def test_failures_name_the_worst_pixel_and_share_one_report(project, options):
    project.write(THREE_TESTS)
    project.run("--update-images", passed=3)
    project.write("black[2, 5] = 0, 40, 0\nblack[0, 1] = 1\n" + THREE_TESTS)
    output = project.run(*options, failed=3)
    assert "test_a.png: 2 of 24 pixels differ (0 allowed)" in output
    assert "worst at row 2, column 5: expected [0, 0, 0], got [0, 40, 0]" in output
    assert project.report.as_uri() in output

    encoded = re.findall(r'base64,([^"]+)"', project.report.read_text())
    pictures = [np.asarray(Image.open(io.BytesIO(base64.b64decode(text)))) for text in encoded]
    assert len(pictures) == 9
    expected, actual, difference = pictures[-3:]
    assert not expected.any()
    assert actual[2, 5].tolist() == [0, 40, 0]
    assert np.argwhere(difference.max(axis=-1) > 64).tolist() == [[0, 1], [2, 5]]

    project.write(THREE_TESTS)
    project.run(*options, passed=3)
    assert not project.report.exists()


def test_the_report_goes_where_it_is_told_and_replaces_no_other_file(project):
    project.write(THREE_TESTS)
    project.report.write_text("mine")
    assert "is another file" in project.run(failed=3)
    project.run("--image-report=out/page.html", failed=3)
    assert "test_a.png" in (project.pytester.path / "out" / "page.html").read_text()
    project.run("--update-images", passed=3)
    assert project.report.read_text() == "mine"


@pytest.mark.parametrize("options", [(), ("-n", "2", "--dist=loadgroup")], ids=["serial", "xdist"])
def test_any_test_id_gets_a_portable_file_of_its_own(project, options):
    ids = ["a", "A", "../../up", "a/b", "a\\b", "a:b", "a b", "", "é", "*?", "a].depth[", "a@2"]
    ids += ["<script>", "0.5", "a::b", "x" * 400, "x" * 401]
    project.write(f"""
@pytest.mark.xdist_group("group")
@pytest.mark.parametrize("level", range({len(ids)}), ids={ids!r})
def test_a(assert_image, level):
    assert_image(black + level)
    assert_image({{"../A": black}}, name="../" + "N" * 400)
""")
    project.run(*options, failed=len(ids))
    assert "<script>" not in project.report.read_text()
    project.run("--update-images", *options, passed=len(ids))
    assert "= images =" not in project.run(passed=len(ids))
    names = {name.lower() for name in project.baselines()}
    assert len(names) == len(list(project.pytester.path.rglob("*.png"))) == 2 * len(ids)
    assert all(re.fullmatch(r"[\w.@~\[\]-]{1,160}", name, re.ASCII) for name in names)


@pytest.mark.parametrize("options", [(), ("-n", "2")], ids=["serial", "xdist"])
def test_unused_baselines_are_listed_and_kept(project, options):
    project.write("""
def test_gone(assert_image): assert_image(black)
def test_fewer(assert_image): assert_image(black); assert_image(black)
def test_none(assert_image): assert_image(black)
def test_skipped(assert_image): assert_image(black)
def test_failing(assert_image): assert_image(black)
""")
    project.write("def test_lost(assert_image): assert_image(black)", "test_other")
    project.run("--update-images", passed=6)
    (project.pytester.path / "test_other.py").unlink()
    project.write("""
def test_fewer(assert_image): assert_image(black)
def test_none(): pass
def test_skipped(assert_image): pytest.skip()
def test_failing(assert_image): assert False
""")
    expected = ["test_fewer@2.png", "test_gone.png", "test_lost.png", "test_none.png"]
    assert project.unused("--update-images", *options) == expected
    assert len(project.baselines()) == 6


@pytest.mark.parametrize(
    "options",
    [
        ["-k", "test_a"],
        ["test_it.py::test_a"],
        ["test_it.py::TestB::test_b[1]"],
        ["--lf"],
        ["--co"],
        ["--setup-only"],
        ["--ignore=test_it.py"],
    ],
    ids=" ".join,
)
def test_tests_that_did_not_run_keep_their_baselines_off_the_list(project, options):
    project.write(THREE_TESTS)
    project.write("def test_failing(): assert False", "test_other")
    project.run("--update-images", passed=3, failed=1)
    assert project.unused(*options) == []


@pytest.mark.parametrize("line", ["import no_such_module", "pytest.importorskip('no_such_module')"])
def test_a_file_that_cannot_be_collected_keeps_its_baselines_off_the_list(project, line):
    project.write(THREE_TESTS)
    project.run("--update-images", passed=3)
    project.write(f"{line}\n{THREE_TESTS}")
    assert project.unused() == []


def test_the_folder_can_be_named_but_not_shared(project):
    project.write(THREE_TESTS)
    project.run("--update-images", "-o", "image_baselines=data/golden", passed=3)
    assert (project.pytester.path / "data" / "golden" / "test_it" / "test_a.png").exists()
    result = project.pytester.runpytest("-p", "pytest_lightpass", "-o", "image_baselines=../up")
    assert result.ret == pytest.ExitCode.USAGE_ERROR


def test_baselines_of_format_1_open(project):
    """The fixtures were written once, by version 0.1.0, and are never to be written again."""
    shutil.copytree(TESTS / "formats" / "baselines-1", project.folder)
    project.write("""
ramp = np.arange(24, dtype=np.uint8).reshape(2, 3, 4)

@pytest.mark.parametrize("case", ["plain", "Not/plain"])
def test_a(assert_image, case):
    assert_image(ramp)
    assert_image({"color": ramp[..., :3], "depth": np.float32([[0.1, np.inf]])}, name="frame")
""")
    assert "= images =" not in project.run(passed=2)


def test_only_tests_that_really_expect_to_fail_are_left_without_baselines(project):
    project.write("""
import unittest

@pytest.mark.xfail("sys.platform == 'nowhere'", reason="elsewhere")
def test_here(assert_image):
    assert_image(black)

class TestKnownFault(unittest.TestCase):
    @pytest.fixture(autouse=True)
    def keep(self, assert_image):
        self.assert_image = assert_image

    @unittest.expectedFailure
    def test_it(self):
        self.assert_image(black)
""")
    project.run("--update-images", passed=1, xfailed=1)
    assert list(project.baselines()) == ["test_here.png"]


def test_an_empty_picture_says_why_when_it_becomes_a_baseline(project):
    project.write("""
ball = lp.Scene(lp.shapes.sphere(), width=16, height=16)

def test_unlit(assert_image):
    assert_image(ball)

def test_array(assert_image):
    assert_image(ball.render())

def test_lit(assert_image):
    assert_image(ball.replace(ambient=0.5).capture("color"))
""")
    summary = project.run("--update-images", passed=3)
    assert re.search(r"test_unlit.png\n.*empty.*the scene has no lights", summary)
    assert re.search(r"test_array.png\n.*empty.*Pass the Scene", summary)
    assert summary.count("The picture is empty") == 2


def test_the_report_zooms_flips_and_marks_the_worst_pixel(project):
    playwright = pytest.importorskip("playwright.sync_api")
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("chromium is not on the PATH")
    source = "def test_a(assert_image):\n    image = np.zeros((48, 64, 3), np.uint8)\n"
    project.write(source + "    assert_image(image)")
    project.run("--update-images", passed=1)
    project.write(source + "    image[20, 40] = 0, 255, 0\n    assert_image(image)")
    project.run(failed=1)

    def green(page, column):
        """Return the rows and columns of the green pixels on the screen, in one of the windows."""
        shot = Image.open(io.BytesIO(page.locator(".window").nth(column).screenshot()))
        return np.argwhere((np.asarray(shot)[..., :3] == (0, 255, 0)).all(axis=-1))

    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        page.goto(project.report.as_uri())
        small = green(page, 1)
        page.fill("[name=zoom]", "2")
        large = green(page, 1)
        assert len(large) == pytest.approx(16 * len(small), rel=0.35)
        ring, window = (page.locator(name).nth(1).bounding_box() for name in (".marker", ".window"))
        center = [
            ring[at] - window[at] + ring[size] / 2 for at, size in (("y", "height"), ("x", "width"))
        ]
        np.testing.assert_allclose(large.mean(axis=0), center, atol=2)
        page.click("[name=flip]")
        assert (len(green(page, 0)) > 0, len(green(page, 1))) == (True, 0)
