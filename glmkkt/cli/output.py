"""What a command hands back, and how it reaches the screen."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Outcome:
    """A command's answer. Only the form that was asked for is worked out."""

    passed: bool
    text: Callable[[], str]
    record: Callable[[], Mapping[str, Any]] = dict

    def render(self, as_json: bool) -> str:
        """The report, or one JSON object."""
        return json.dumps(_plain(self.record()), allow_nan=False) if as_json else self.text()


def _plain(value: Any) -> Any:
    """Only what strict JSON has: no arrays, and null for a number that is not finite."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def save_plot(result: Any, path: Path | None, kind: str | None = None) -> None:
    """Draw a result into a file, if one was asked for. No window opens."""
    if path is not None:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(7.5, 4.8), layout="constrained")
        result.plot(figure.add_subplot(), **({"kind": kind} if kind else {}))
        figure.savefig(path, dpi=150)
