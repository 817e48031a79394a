"""Gather what the tests have found, and write the report and the terminal's summary."""

import os
from pathlib import Path
from typing import Any

import pytest

from .ledger import NEWS, Ledger

_MARK = b'<!doctype html>\n<meta name="generator" content="pytest_lightpass">\n'


class Summary:
    """Lives in the one process that reports, so that xdist's workers share no file."""

    def __init__(self, config: pytest.Config, ledger: Ledger) -> None:
        given = config.getoption("image_report")
        self._home = config.invocation_params.dir
        self._page = config.rootpath / "image-report.html"
        if given is not None:
            self._page = self._home / Path(given).expanduser()
        self._ledger = ledger
        self._compared = False
        self._written: dict[str, str] = {}  # each path, with any remark
        self._unused: set[str] = set()
        self._sections: list[str] = []
        self._verdict = ""

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if news := getattr(report, NEWS, None):
            self._compared |= news["compared"]
            self._written.update(news["written"])
            self._unused.update(news["unused"])
            self._sections += news["sections"]

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._unused.update(getattr(node, "workeroutput", {}).get(NEWS, ()))

    def pytest_sessionfinish(self) -> None:
        try:
            if self._sections:
                self._write_page()
                self._verdict = f"expected, actual and difference: {self._page.as_uri()}"
            elif self._compared and self._page_is_ours():
                self._page.unlink()
        except OSError as error:
            self._verdict = f"the image report could not be updated: {error}"

    def _write_page(self) -> None:
        from lightpass._base.writing import replacing

        if self._page.exists() and self._page.stat().st_size and not self._page_is_ours():
            raise FileExistsError(f"{self._page} is another file; give --image-report a new path")
        self._page.parent.mkdir(parents=True, exist_ok=True)
        head = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
        page = head + "\n".join(sorted(self._sections))
        with replacing(self._page) as file:
            file.write(_MARK + page.encode(errors="backslashreplace"))

    def _page_is_ours(self) -> bool:
        if not self._page.is_file():
            return False
        with self._page.open("rb") as file:
            return file.read(len(_MARK)) == _MARK

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        lines = self._listing(
            "baselines written", {path + remark for path, remark in self._written.items()}
        )
        lines += self._listing("unused baselines", self._unused.union(self._ledger.orphans))
        lines += [self._verdict] if self._verdict else []
        if lines:
            terminalreporter.section("images")
            terminalreporter.line("\n".join(lines))

    def _listing(self, title: str, paths: set[str]) -> list[str]:
        short = sorted(f"  {path.removeprefix(f'{self._home}{os.sep}')}" for path in paths)
        return [f"{title} ({len(paths):,}):", *short] if paths else []
