"""The command that runs the notebooks, tried on small ones of its own."""

import subprocess
import sys

import pytest

from tests.tutorials.test_stored import TUTORIALS, outputs

pytest.importorskip("ipykernel")
pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")

NOISY = """\
import warnings
import matplotlib.pyplot as plt
from tqdm import tqdm

plt.plot(list(tqdm(range(3))))
warnings.warn("look here")
"""


def notebook(path, code):
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), path)
    return path


def refresh(*arguments):
    command = [sys.executable, TUTORIALS / "refresh.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_two_runs_store_the_same_picture_and_warning_and_no_progress_bar(tmp_path):
    first, second = notebook(tmp_path / "first.ipynb", NOISY), tmp_path / "second.ipynb"
    second.write_bytes(first.read_bytes())
    assert refresh(first, second).returncode == 0
    assert first.read_bytes() == second.read_bytes()
    warning, picture = outputs(first)
    assert warning["text"][0] == "<cell>:6: UserWarning: look here\n"
    assert "image/png" in picture["data"]


def test_check_runs_the_code_and_writes_nothing(tmp_path):
    path = notebook(tmp_path / "good.ipynb", "open('ran', 'w').close()")
    before = path.read_bytes()
    assert refresh("--check", path).returncode == 0
    assert (tmp_path / "ran").exists() and path.read_bytes() == before


def test_a_failing_notebook_is_named_and_left_alone(tmp_path):
    path = notebook(tmp_path / "bad.ipynb", "assert 1 + 1 == 3")
    before = path.read_bytes()
    result = refresh(path)
    assert result.returncode == 1 and "FAILED bad.ipynb" in result.stderr
    assert path.read_bytes() == before
