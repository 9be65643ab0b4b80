"""`glmkkt grade` and `glmkkt quiz`."""

from __future__ import annotations

from argparse import Namespace

from glmkkt import teaching
from glmkkt.cli.output import Outcome


def grade(args: Namespace) -> Outcome:
    """Passes if every exercise does."""
    grades = teaching.grade(args.directory, args.exercise, hint=args.hint, timeout=args.timeout)
    return Outcome(bool(grades), grades.__repr__, grades.to_dict)


def quiz(args: Namespace) -> Outcome:
    """One student's sheet."""
    return Outcome(True, teaching.quiz(args.seed, key=args.key).__repr__)
