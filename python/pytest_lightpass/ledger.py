"""Follow which baselines are used, in the process that collects and runs the tests."""

import glob
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from . import names

# Plain data under this name, on a report or in a worker's output, reaches xdist's controller.
NEWS = "lightpass_images"
_PASSED = {(phase, "passed") for phase in ("setup", "call", "teardown")}


class Record:
    """What one test has done with its baselines."""

    def __init__(self) -> None:
        self.unused: set[Path] = set()
        self.written: dict[str, str] = {}  # each path, with any remark
        self.sections: list[str] = []  # of the report, as HTML
        self.compared = False
        self.outcomes: set[tuple[str, str]] = set()  # (phase, outcome)

    def news(self) -> dict[str, Any]:
        failed = any(outcome == "failed" for _, outcome in self.outcomes)
        return {
            "compared": self.compared,
            "written": self.written,
            # A test that stopped early might have gone on to use them.
            "unused": [str(path) for path in self.unused] if self.outcomes == _PASSED else [],
            "sections": self.sections if failed else [],
        }


_RECORD = pytest.StashKey[Record]()


def record_of(item: pytest.Item) -> Record:
    return item.stash.setdefault(_RECORD, Record())


class Ledger:
    """Matches the baselines on disk with the tests. `orphans` are those of tests that are gone."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._children: dict[pytest.Collector, list[Any]] = {}
        self.orphans: list[str] = []

    # Innermost, to see every test before any selection; and in the style that pytest 7 knows.
    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any]:
        outcome = yield
        if outcome.excinfo is None and outcome.get_result().passed:
            self._children[collector] = list(outcome.get_result().result)

    def pytest_collection_finish(self) -> None:
        for collector in self._children:
            if isinstance(collector, pytest.Module) and type(collector).__name__ != "DoctestModule":
                self._match_tests(collector)
        paths = {collector.path for collector in self._children}
        for folder in {path if path.is_dir() else path.parent for path in paths}:
            self._find_lost_files(folder)
        self._children.clear()

    def _match_tests(self, module: pytest.Module) -> None:
        baselines = names.baselines_by_stem(names.folder_for(module.path, self._config))
        if not baselines:
            return
        # --last-failed passes over whole files, as if they held no tests.
        complete = not self._config.getoption("lf", False)
        nodes: list[Any] = [module]
        for node in nodes:
            if isinstance(node, pytest.Item):
                record_of(node).unused.update(baselines.pop(names.stem_for(node), ()))
            elif node in self._children:
                nodes += self._children[node]
            else:
                complete = False
        if complete:
            self.orphans += [str(path) for paths in baselines.values() for path in paths]

    def _find_lost_files(self, directory: Path) -> None:
        for folder in names.root_in(directory, self._config).glob("*/"):
            if not any(directory.glob(f"{glob.escape(folder.name)}.*")):
                baselines = names.baselines_by_stem(folder).values()
                self.orphans += [str(path) for paths in baselines for path in paths]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any]:
        outcome = yield
        if _RECORD in item.stash and outcome.excinfo is None:
            record, report = item.stash[_RECORD], outcome.get_result()
            record.outcomes.add((report.when, report.outcome))
            if report.when == "teardown":
                setattr(report, NEWS, record.news())
                del item.stash[_RECORD]

    def pytest_sessionfinish(self) -> None:
        if hasattr(self._config, "workeroutput"):
            self._config.workeroutput[NEWS] = self.orphans
