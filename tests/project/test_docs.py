"""The manual's examples draw its pictures, its links resolve, and its reference is complete.

A page that shows `pictures/NAME.png` has an example that saves `NAME.png`. `--update-images` stores
what the examples draw.
"""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import lightpass as lp
from support import courtyard, illustrations

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
PICTURES = ROOT / "docs" / "pictures"
MOST_PICTURE_BYTES = 200_000
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


def demo_calls(commands):
    lines = re.findall(r"^lightpass (demo[^#\n]*)", commands, re.MULTILINE)
    return "".join(f"from lightpass._cli import main; main({line.split()})\n" for line in lines)


def script_of(page):
    """The page's Python blocks and `lightpass demo` commands, on the lines that they have in it."""
    text, script = text_of(page), ""
    for block in FENCE.finditer(text):
        code = block[2] if block[1] == "python" else demo_calls(block[2])
        if code:
            script += "\n" * (text.count("\n", 0, block.start(2)) - script.count("\n")) + code
    return script


def pictures_of(page):
    return set(re.findall(r'[("](?:docs/)?pictures/([\w-]+\.png)', FENCE.sub("", text_of(page))))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def check_picture(drawn, update):
    assert drawn.exists(), f"the page shows {drawn.name}, but no example of it saves that"
    stored, png = PICTURES / drawn.name, drawn.read_bytes()
    if update and not (stored.exists() and illustrations.is_identical(stored.read_bytes(), png)):
        stored.write_bytes(illustrations.compressed(png))
    is_current = stored.exists() and illustrations.looks_alike(stored.read_bytes(), png)
    assert is_current, f"{drawn.name} is stale; run {illustrations.HOW_TO_REFRESH}"
    assert stored.stat().st_size <= MOST_PICTURE_BYTES, f"draw {drawn.name} smaller"


@pytest.mark.parametrize("page", list(filter(script_of, PAGES)), ids=lambda page: page.name)
def test_the_examples_run_and_draw_the_pictures(page, tmp_path, monkeypatch, pytestconfig):
    if "Courtyard/" in text_of(page):
        courtyard.write(tmp_path)
    script = tmp_path / "examples.py"
    script.write_text(script_of(page), encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(Path(lp.__file__).parents[1]))
    result = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    missing_extra = re.search(
        r"^(Import|ModuleNotFound)Error: .*pip install.*", result.stderr, re.M
    )
    if result.returncode and missing_extra:
        pytest.skip(missing_extra[0])
    assert result.returncode == 0, result.stderr
    for name in pictures_of(page):
        check_picture(tmp_path / name, pytestconfig.getoption("update_images"))


def test_each_picture_belongs_to_one_page_with_examples():
    shown = [name for page in filter(script_of, PAGES) for name in pictures_of(page)]
    assert sorted(shown) == sorted(path.name for path in PICTURES.iterdir())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_and_images_resolve(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", text_of(page)))
    for link in re.findall(r'(?:\]\(|src="|href=")(?!\w+:)([^\s)"]+)', prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


@pytest.mark.parametrize(
    ("prefix", "module"), [("lp", lp), ("lp.shapes", lp.shapes), ("lp.sh", lp.sh)]
)
def test_the_reference_lists_exactly_the_public_names(prefix, module):
    listed = re.findall(rf"`{re.escape(prefix)}\.(\w+)", text_of(ROOT / "docs" / "api.md"))
    assert set(listed) == set(module.__all__)


def test_every_public_function_shows_its_signature():
    """IPython's `?` evaluates the annotations."""
    for function in filter(inspect.isfunction, (getattr(lp, name) for name in lp.__all__)):
        assert inspect.signature(function).return_annotation is not inspect.Signature.empty


def test_every_field_of_a_light_is_described():
    fields = text_of(ROOT / "docs" / "lights.md").split("## Fields")[1].split("##")[0]
    first_cells = "".join(re.findall(r"^\|([^|]*)", fields, re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_cells)) == set(lp.LIGHT_DTYPE.names)
