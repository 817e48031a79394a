"""Each notebook runs, and is stored with its pictures. `--update-images` stores it."""

import base64
import copy
import html
import io
import os
import re
import sys
import tempfile
import textwrap
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import lightpass as lp
from support import illustrations

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")
pytest.importorskip("anywidget")

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
MOST_BYTES = 1_000_000
FIGURE = re.compile(r'<img src="data:image/png;base64,([^"]+)" alt="([^"]*)"')

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def outputs_of(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def is_plot(data):
    return data.get("text/plain", "").startswith("<Figure")


def pictures_of(notebook):
    """Leave out plots, whose layout changes with Matplotlib's version."""
    bundles = (output.get("data", {}) for output in outputs_of(notebook))
    return [
        base64.b64decode(it["image/png"]) for it in bundles if "image/png" in it and not is_plot(it)
    ]


def picture_output(png):
    encoded = base64.b64encode(illustrations.compressed(png)).decode()
    return nbformat.v4.new_output("display_data", {"image/png": encoded})


def text_output(text):
    return nbformat.v4.new_output("display_data", {"text/plain": text})


def sheet_of(figures):
    images = [np.array(Image.open(io.BytesIO(base64.b64decode(png)))) for png, _ in figures]
    letters = max(images[0].shape[1], 160) // 7
    captions = [textwrap.fill(html.unescape(caption), letters) for _, caption in figures]
    if len(images) > 1:
        images = [lp.contact_sheet(images, labels=captions, columns=min(len(images), 5))]
    png = io.BytesIO()
    Image.fromarray(np.asarray(images[0])).save(png, "PNG")
    return png.getvalue()


def for_code_hosts(output):
    """Yield outputs that say the same without widgets, scripts or styles."""
    data = output.get("data", {})
    page = data.get("text/html", "")
    figures = FIGURE.findall(page)
    if "application/vnd.jupyter.widget-view+json" in data:
        return  # the live view's still is an output of its own
    if is_plot(data):
        yield output
    elif "image/png" in data:
        yield picture_output(base64.b64decode(data["image/png"]))
        yield from (text_output(html.unescape(caption)) for _, caption in figures)
    elif figures:
        yield from (text_output(html.unescape(text)) for text in re.findall("<p>(.*?)</p>", page))
        yield picture_output(sheet_of(figures))
    else:
        if page:
            data["text/html"] = re.sub(r"(?s)<style.*?</style>", "", page)
        yield output


def executed(notebook, folder):
    notebook = copy.deepcopy(notebook)
    options = {"record_timing": False, "store_widget_state": False, "coalesce_streams": True}
    nbclient.execute(notebook, cwd=folder, timeout=300, **options)
    # IPython reports a display that fails as an output, and lets the cell pass.
    assert [output for output in outputs_of(notebook) if output.output_type == "error"] == []
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [plain for output in cell.outputs for plain in for_code_hosts(output)]
    return notebook


@each_notebook
def test_the_notebook_draws_its_stored_pictures(path, tmp_path, monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(Path(lp.__file__).parents[1]), prepend=os.pathsep)
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p pytest_lightpass")  # found even if not installed
    notebook = executed(nbformat.read(path, as_version=4), tmp_path)
    if pytestconfig.getoption("update_images"):
        nbformat.write(notebook, path)

    stored, drawn = pictures_of(nbformat.read(path, as_version=4)), pictures_of(notebook)
    assert drawn
    advice = f"{path.name} is stale; run {illustrations.HOW_TO_REFRESH}"
    assert len(stored) == len(drawn), advice
    assert all(map(illustrations.looks_alike, stored, drawn, strict=True)), advice


@each_notebook
def test_the_stored_notebook_reads_well_on_a_code_host(path):
    assert path.stat().st_size < MOST_BYTES
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    text = re.sub(r"'image/png': '[^']*'", "", str(outputs_of(notebook)))
    assert not re.search("<script|<style|<iframe|jupyter.widget", text)
    for folder in (ROOT, sys.prefix, tempfile.gettempdir()):
        assert f"{folder}/" not in text
