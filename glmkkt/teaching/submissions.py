"""Find the students' files, under the names and in the folders that they arrive in."""

from __future__ import annotations

from pathlib import Path

from glmkkt.teaching.exercise import Exercise
from glmkkt.teaching.ladder import LADDER

DEPTH = 3
"""How far below a student's folder an unpacked archive may have put the files."""
WORK = (".py", ".ipynb", ".zip", ".tar", ".gz", ".tgz", ".7z", ".rar")
"""The endings of files that may hold a student's work."""


def answers(exercise: Exercise, file: Path) -> bool:
    """Whether this is the exercise's file, perhaps as renamed by a browser, editor or student."""
    name = file.name.lower()
    return exercise.name in name and name.endswith((".py", ".py.txt")) and not name.startswith(".")


def files_for(exercise: Exercise, folder: Path) -> list[Path]:
    """Every file in the folder that could be the answer to this exercise."""
    return sorted(file for file in folder.iterdir() if answers(exercise, file) and file.is_file())


def count_exercises(folder: Path) -> int:
    """How many of the exercises have a file directly in this folder."""
    files = list(folder.iterdir())
    return sum(any(answers(exercise, file) for file in files) for exercise in LADDER)


def subfolders(folder: Path) -> list[Path]:
    """The folders that a person made: not .git, __pycache__ or __MACOSX, nor the solutions."""
    return sorted(
        each
        for each in folder.iterdir()
        if each.is_dir()
        and not each.name.startswith((".", "__"))
        and each.name.lower() != "solutions"
    )


def work_folders(folder: Path) -> list[Path]:
    """The shallowest folders, from this one down, that hold exercise files."""
    level = [folder]
    for _ in range(DEPTH + 1):
        if found := list(filter(count_exercises, level)):
            return found
        level = [inner for each in level for inner in subfolders(each)]
    return []


def is_class(folder: Path) -> bool:
    """Whether this holds a folder for each student, and not one student's work.

    A student may keep backups below the exercises, and a class may have a few stray files.
    """
    inner, loose = list(filter(work_folders, subfolders(folder))), count_exercises(folder)
    if loose:
        return len(inner) > 1 and loose < len(LADDER) / 2
    return inner not in ([], [folder / "exercises"])


def loose_files(folder: Path) -> list[str]:
    """The files of a class that are in no student's folder, such as archives not yet unpacked."""
    return sorted(f.name for f in folder.iterdir() if f.is_file() and not f.name.startswith("."))


def strays(student: Path) -> list[str]:
    """A student's code and archives that bear no exercise's name, and so are not graded."""
    files = {file for folder in [student, *work_folders(student)] for file in folder.iterdir()}
    return sorted(
        file.name
        for file in files
        if file.suffix.lower() in WORK
        and not file.name.startswith(".")
        and not any(answers(exercise, file) for exercise in LADDER)
    )
