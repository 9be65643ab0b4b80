import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from glmkkt.cli.main import main


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        def refuse(constant):
            raise AssertionError(f"{constant} is not JSON")

        return json.loads(self.out, parse_constant=refuse)

    def refused(self, *words):
        """Bad input: status 2, no output, and one message that has these words."""
        assert (self.status, self.out, self.err.count("\n")) == (2, "", 1), self
        assert "bug in glmkkt" not in self.err
        assert all(word in self.err for word in words), self.err


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs a command line in a scratch folder that holds a copy of `files/`."""
    shutil.copytree(Path(__file__).with_name("files"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        status = main([*line.split(), *more])
        return Run(status, *capsys.readouterr())

    return run
