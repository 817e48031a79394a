"""The pytest plugin behind `assert_image`.

Every pytest run in the environment imports this package, so it lies outside `lightpass`, and
loads that and NumPy only when a test uses the fixture.
"""

from pathlib import PurePath
from typing import TYPE_CHECKING

import pytest

from .ledger import Ledger, record_of
from .summary import Summary

if TYPE_CHECKING:
    from .fixture import AssertImage


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("lightpass", "image comparisons with assert_image")
    group.addoption(
        "--update-images", action="store_true", help="write the baselines that are missing or fail"
    )
    group.addoption(
        "--image-report",
        metavar="PATH",
        help="where the page of failed comparisons goes (default: image-report.html in rootdir)",
    )
    parser.addini(
        "image_baselines",
        "the folder of image baselines, relative to each test file",
        default="image_baselines",
    )


def pytest_configure(config: pytest.Config) -> None:
    folder = PurePath(config.getini("image_baselines"))
    # Anywhere else, test files of one name in two folders would share their baselines.
    if folder.anchor or not folder.parts or ".." in folder.parts:
        raise pytest.UsageError(f"image_baselines must be a folder below a test's, got '{folder}'")
    ledger = Ledger(config)
    config.pluginmanager.register(ledger)
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Summary(config, ledger))


@pytest.fixture
def assert_image(request: pytest.FixtureRequest) -> AssertImage:
    """Compare an array, Frame, Scene or Batch with its stored baseline; exactly, by default."""
    from .fixture import AssertImage

    return AssertImage(request.node, record_of(request.node))
