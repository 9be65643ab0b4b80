"""The notebooks as a reader finds them, without running anything."""

import json
import re
from pathlib import Path

import pytest

TUTORIALS = Path(__file__).parents[2] / "tutorials"
NOTEBOOKS = sorted(TUTORIALS.glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def cells(path, kind):
    notebook = json.loads(path.read_text(encoding="utf-8"))
    return [cell for cell in notebook["cells"] if cell["cell_type"] == kind]


def source(path, kind):
    return "\n".join("".join(cell["source"]) for cell in cells(path, kind))


def outputs(path):
    return [output for cell in cells(path, "code") for output in cell["outputs"]]


@pytest.mark.parametrize("page", ["README.md", "../docs/teaching.md"])
def test_the_lists_of_classes_name_every_notebook_in_order(page):
    listed = re.findall(r"[\w-]+\.ipynb", (TUTORIALS / page).read_text(encoding="utf-8"))
    assert listed and listed == [path.name for path in NOTEBOOKS]


@each_notebook
def test_it_was_run_from_top_to_bottom(path):
    counts = [cell["execution_count"] for cell in cells(path, "code")]
    assert counts == list(range(1, len(counts) + 1))
    assert all(output["output_type"] != "error" for output in outputs(path))


@each_notebook
def test_it_has_the_parts_of_a_class(path):
    text = source(path, "markdown")
    for part in ["**You need:**", "**Predict.**", "## What this does not show", "(../exercises)"]:
        assert part in text
    assert "assert " in source(path, "code")
    assert any("image/png" in output.get("data", {}) for output in outputs(path))


@each_notebook
def test_it_is_small_and_shows_nothing_of_the_machine(path):
    assert path.stat().st_size < 150_000
    shown = [
        [output.get("text"), output.get("data", {}).get("text/plain")] for output in outputs(path)
    ]
    assert not re.search(r"/(tmp|home|Users)/|site-packages| at 0x|it/s|s/it", str(shown))


@each_notebook
def test_warnings_are_not_silenced_and_only_the_intended_ones_show(path):
    assert "warnings" not in source(path, "code")
    shown = ["".join(output["text"]) for output in outputs(path) if output.get("name") == "stderr"]
    assert len(shown) == (path.name[:2] in {"03", "06"})
    assert all("ConvergenceWarning" in text for text in shown)


@each_notebook
def test_its_links_lead_somewhere(path):
    for target in re.findall(r"\]\((?!https:)([^)#]+)", source(path, "markdown")):
        assert (TUTORIALS / target).exists(), target
