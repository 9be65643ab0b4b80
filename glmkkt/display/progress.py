"""A progress bar for long work, in a terminal or a notebook and nowhere else."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

DELAY = 2.0
"""Seconds before a bar appears."""


def progress(steps: Iterable[T], total: int, label: str) -> Iterable[T]:
    """Pass `steps` through, with a bar if someone is watching."""
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    if not in_notebook and not (sys.stderr and sys.stderr.isatty()):
        return steps
    from tqdm import tqdm

    return tqdm(steps, total=total, desc=label, delay=DELAY, leave=False)
