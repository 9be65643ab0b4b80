"""Grade a file, a student's folder, or a folder of students' folders."""

from __future__ import annotations

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from glmkkt.display.summary import listed
from glmkkt.model import inputs
from glmkkt.teaching import isolation, submissions
from glmkkt.teaching.exercise import Exercise
from glmkkt.teaching.ladder import LADDER
from glmkkt.teaching.marking import mark
from glmkkt.teaching.results import Gradebook, Grades, Mark

Job = tuple[Exercise, Sequence[Path]]


def grade(
    directory: str | os.PathLike[str] = "exercises",
    exercise: int | str | None = None,
    *,
    hint: int = 0,
    timeout: float = 10,
) -> Grades | Gradebook:
    """Grade the exercise files in `directory`. The result is true only if all of them pass.

    `exercise` picks some, as in 6, "soft_threshold" or "1-5,9"; `directory` may be one file.
    `hint=1` adds the first hint for the lowest rung that fails, `hint=2` the second too, and so
    on. A folder that holds a folder for each student gives a `Gradebook`.

    Each file runs in its own process, for at most `timeout` seconds, **with your rights**.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     answer = "def soft_threshold(z, t): return z * (abs(z) > t)"
    ...     _ = pathlib.Path(folder, "06_soft_threshold.py").write_text(answer)
    ...     grade(folder, 6).next.mistake.name
    'hard thresholding'
    """
    if not isinstance(directory, str | os.PathLike):
        raise TypeError(f"directory is {directory!r}, but it must be the path of a folder.")
    path, chosen = Path(directory).expanduser(), _choose(exercise)
    hints = inputs.count("hint", int(hint) if isinstance(hint, bool) else hint, 0)
    timeout = inputs.number("timeout", timeout, 0.01, 86_400)
    if not path.exists():
        raise ValueError(f"directory is {str(path)!r}, but there is no such folder.")
    if path.is_file():
        if jobs := [(each, [path]) for each in chosen if submissions.answers(each, path)]:
            return Grades(_mark_all(jobs, timeout), hints)
    elif submissions.is_class(path):
        return _grade_class(path, chosen, timeout)
    elif submissions.work_folders(path):
        return Grades(_mark_all(_jobs(chosen, path), timeout), hints, submissions.strays(path))
    raise ValueError(
        f"directory is {str(path)!r}, but it holds no exercise file, such as {chosen[0].name}.py. "
        "Unpack any archives, and keep the starters' file names."
    )


def _choose(exercise: int | str | None) -> Sequence[Exercise]:
    if exercise is None:
        return LADDER
    positions: set[int] = set()
    for part in str(exercise).split(","):
        ends = [_position(end, exercise) for end in part.split("-")]
        positions.update(range(min(ends), max(ends) + 1))
    return [LADDER[k] for k in sorted(positions)]


def _position(word: str, exercise: int | str) -> int:
    wanted = word.strip().lower().removesuffix(".py").zfill(2)
    for k, each in enumerate(LADDER):
        if wanted in (each.name, *each.name.split("_", 1)):
            return k
    raise ValueError(
        f"exercise is {exercise!r}, but it must be a number from 1 to {len(LADDER)}, a name such "
        f"as {LADDER[0].name!r}, or several, as in '1-5,9'."
    )


def _jobs(chosen: Sequence[Exercise], student: Path) -> list[Job]:
    folders = submissions.work_folders(student)
    return [
        (each, [file for folder in folders for file in submissions.files_for(each, folder)])
        for each in chosen
    ]


def _grade_class(folder: Path, chosen: Sequence[Exercise], timeout: float) -> Gradebook:
    students, size = submissions.subfolders(folder), len(chosen)
    marks = _mark_all([job for each in students for job in _jobs(chosen, each)], timeout)
    return Gradebook(
        {
            each.name: Grades(marks[k * size : (k + 1) * size], 0, submissions.strays(each))
            for k, each in enumerate(students)
        },
        submissions.loose_files(folder),
    )


def _mark_all(jobs: Sequence[Job], timeout: float) -> tuple[Mark, ...]:
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        return tuple(pool.map(lambda job: _mark_one(job[0], job[1], timeout), jobs))


def _mark_one(exercise: Exercise, files: Sequence[Path], timeout: float) -> Mark:
    """Mark the file with the starter's name, unless it is not started and there is another."""
    if not files:
        return Mark(exercise, "missing")
    best = [file for file in files if file.name == f"{exercise.name}.py"] or files
    if len(best) > 1:
        names = listed([f"{file.parent.name}/{file.name}" for file in best])
        return Mark(exercise, "failed", f"Several files could be the answer: {names}. Keep one.")
    result = mark(exercise, isolation.run(exercise, best[0], timeout))
    if not (others := [file for file in files if file != best[0]]):
        return result
    if result.status == "not started" and len(others) == 1:
        result, best, others = _mark_one(exercise, others, timeout), others, best
    unused = listed([file.name for file in others])
    return replace(result, note=f"Graded {best[0].name}, and not {unused}.")
