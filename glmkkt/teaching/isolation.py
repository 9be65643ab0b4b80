"""Run a student's file in another process, so that nothing it does by accident stops the grader.

This is no sandbox: the process has the user's rights.
"""

from __future__ import annotations

import json
import os
import pickle
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from glmkkt.teaching import runner
from glmkkt.teaching.exercise import Attempt, Case, Exercise

STARTUP = 30
"""Seconds allowed for Python and NumPy to start, which do not count against the student."""

ENVIRONMENT = {
    "MPLBACKEND": "Agg",
    "PYTHONBREAKPOINT": "0",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


def requests(exercise: Exercise) -> list[tuple[str, Case]]:
    """Every call to make and every variable to read, in order."""
    return [(task.name, case) for task in exercise.tasks for case in task.cases or [{}]]


def attempts(exercise: Exercise, records: Iterable[dict[str, Any]]) -> list[Attempt]:
    """Pair the runner's records with their cases. The first is of loading the file."""
    cases: list[Case] = [{}, *(case for _, case in requests(exercise))]
    return [Attempt(case, **record) for case, record in zip(cases, records, strict=False)]


def run(exercise: Exercise, path: Path, timeout: float) -> list[Attempt]:
    """Load the file and make every request. If the process dies, the last attempt says why."""
    with tempfile.TemporaryDirectory(prefix="glmkkt-", ignore_cleanup_errors=True) as folder:
        job, out, fault = (Path(folder, n) for n in (runner.JOB, runner.RECORDS, runner.FAULT))
        job.write_bytes(pickle.dumps((str(path.absolute()), requests(exercise), timeout)))
        timed_out = _launch(folder, timeout + STARTUP)
        if not out.exists():
            raise RuntimeError(f"{sys.executable} could not start the grader's runner.")
        *whole_lines, _ = out.read_text().split("\n")
        dump = fault.read_text()
    frame = re.search(rf'{exercise.name}[^"/\\]*", line (\d+)', dump, re.IGNORECASE)
    where = f" at line {frame[1]}" if frame else ""
    death = f"Python crashed or was shut down{where}."
    if timed_out or dump.startswith("Timeout"):
        death = f"It was still running{where} after {timeout:g} s. Does every loop end?"
    return attempts(exercise, [*map(json.loads, whole_lines), {"error": death}])


def _launch(folder: str, seconds: float) -> bool:
    """Run the runner, which stops itself when time is up. Say whether it had to be killed."""
    try:
        subprocess.run(
            [sys.executable, "-B", "-P", runner.__file__],
            cwd=folder,
            env=os.environ | ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        return True
    return False
