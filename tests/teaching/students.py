"""Students' files, made by editing the solutions, and a quick way to mark them."""

import json
from pathlib import Path

from glmkkt.teaching import isolation, runner
from glmkkt.teaching.ladder import LADDER
from glmkkt.teaching.marking import mark

STARTERS = Path(__file__).parents[2] / "exercises"
SOLUTIONS = STARTERS / "solutions"


def file_name(number):
    return f"{LADDER[number - 1].name}.py"


def solution(number):
    return (SOLUTIONS / file_name(number)).read_text()


def edited(number, *changes):
    """The solution with each (old, new) replaced, and each lone string added as a last line."""
    source = solution(number)
    for change in changes:
        if isinstance(change, str):
            source += change + "\n"
        else:
            assert change[0] in source
            source = source.replace(*change)
    return source


def hand_in(folder, number, source=None, name=None):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (name or file_name(number))
    source = solution(number) if source is None else source
    path.write_bytes(source if isinstance(source, bytes) else source.encode())
    return path


def marked(folder, number, *changes):
    """Mark an edited solution in this process, which saves starting another."""
    exercise, path = LADDER[number - 1], hand_in(folder, number, edited(number, *changes))
    records = runner.records(str(path), isolation.requests(exercise))
    return mark(exercise, isolation.attempts(exercise, map(json.loads, records)))
