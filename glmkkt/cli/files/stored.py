"""The table that `fit --out` writes: coefficients, with the objective that they minimize.

    term,setting,lower,s0,s1
    (glmkkt format),1,,,
    (family),gaussian,,,
    (lambda),,,0.5,0.1
    (Intercept),,,1.25,0.75
    age,,0.0,0.0,0.3

It is one rectangle with labelled rows, so a spreadsheet can sort it and save it again.
"""

from __future__ import annotations

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from glmkkt.checks.report import Report
from glmkkt.cli.files.cells import is_number
from glmkkt.cli.files.data import ROLES, Data
from glmkkt.cli.files.fits import Fits
from glmkkt.cli.files.names import Names, folded
from glmkkt.cli.files.table import Row, Table
from glmkkt.model.arrays import Floats

PER_COLUMN = {"penalty_factor": 1.0, "lower": -np.inf, "upper": np.inf}
"""The settings that have a value for each predictor, and their defaults."""
VERSION = 1
MARK = "(glmkkt format)"
FLAGS = {"yes": True, "no": False}
REQUIRED = (
    MARK,
    *("(response)", "(family)", "(l1_ratio)", "(standardize)", "(fit_intercept)"),
    *("(weights)", "(offset)", "(predictors)", "(lambda)", "(intercept)"),
)
LABELS = {"(event)", *REQUIRED}
CONVERTED = re.compile(
    r"[\W\d]|(true|false|wahr|falsch|na|nan|null|none)$|"
    r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/ .]?\d+$",
    re.IGNORECASE,
)
"""Text that a spreadsheet would run as a formula, or turn into a number or a date."""


def as_text(name: str) -> str:
    """Put an apostrophe before a name that a spreadsheet would not leave alone.

    >>> [as_text(name) for name in ["age", "=1+1", "SEPT2", "007"]]
    ['age', "'=1+1", "'SEPT2", "'007"]
    """
    return f"'{name}" if CONVERTED.match(name) else name


def write_stored(path: Path, data: Data, reports: Mapping[str, Report]) -> None:
    """Save each report's fit as a column under its label, with every digit."""
    fits = list(reports.values())
    problem = fits[0].problem
    extras = [name for name in PER_COLUMN if problem.given[name] is not None]
    named = {role: data.table.header[j] for role, j in data.columns.items()}
    settings = {
        "glmkkt format": VERSION,
        **{role: as_text(named.get(role, "")) for role in ROLES},
        "family": problem.family.name,
        **({"event": as_text(str(problem.classes[1]))} if problem.classes else {}),
        "l1_ratio": problem.l1_ratio,
        "standardize": "yes" if problem.standardize else "no",
        "fit_intercept": "yes" if problem.fit_intercept else "no",
        "predictors": problem.p,
    }
    gap = [""] * len(extras)
    numbers = np.column_stack([*(getattr(problem, k) for k in extras), *(f.coef for f in fits)])
    rows: list[list[Any]] = [
        ["term", "setting", *extras, *reports],
        *([f"({name})", value, *gap, *[""] * len(fits)] for name, value in settings.items()),
        ["(lambda)", "", *gap, *(fit.lam for fit in fits)],
        ["(Intercept)", "", *gap, *(fit.intercept for fit in fits)],
        *([as_text(name), "", *_cells(row)] for name, row in zip(data.names, numbers, strict=True)),
    ]
    # A spreadsheet may split at ; or a tab, where a formula could start, unless it is in quotes.
    risky = any(re.search("[;\t]", f"{row[0]}{row[1]}") for row in rows)
    quoting: Any = csv.QUOTE_NONNUMERIC if risky else csv.QUOTE_MINIMAL
    # Excel needs a byte-order mark to read UTF-8, but other readers take it for part of a name.
    plain = all(f"{row[0]}{row[1]}".isascii() for row in rows)
    with path.open("w", encoding="utf-8" if plain else "utf-8-sig", newline="") as file:
        csv.writer(file, lineterminator="\n", quoting=quoting).writerows(rows)


def _cells(values: Floats) -> list[Any]:
    """No limit is an empty cell, since a spreadsheet takes -inf for a formula."""
    return ["" if abs(value) == np.inf else value or 0 for value in values.tolist()]


@dataclass(frozen=True, eq=False)
class Stored:
    """What a stored table holds. Everything that is per column is in the order of `names`."""

    names: list[str]
    roles: dict[str, str]
    settings: dict[str, Any]
    fits: Fits

    def ordered(self, data: Data) -> Stored:
        """The same, in the order of the data's columns."""
        lookup = data.lookup()
        order = np.argsort([lookup.require(name, "--fit") for name in self.names])
        moved = {name: self.settings[name][order] for name in PER_COLUMN if name in self.settings}
        fits = replace(self.fits, coefs=self.fits.coefs[order])
        return Stored(data.names, self.roles, self.settings | moved, fits)


def read_stored(table: Table) -> Stored | None:
    """The contents of a table in this format, or None if it is some other table."""
    marked = [row for row in table.rows if _has(row, MARK)]
    heads = [i for i, row in enumerate(table.rows) if _has(row, "setting") and _has(row, "term")]
    if marked:
        _require_version(table, marked[0])
    elif not heads:
        return None
    if not heads:
        raise ValueError(f"{table.path} has lost its header, which starts with term,setting.")
    table = table.under(heads[0])
    header = Names(table.header, table.path)
    term, setting = (header.require(name, "The format") for name in ("term", "setting"))
    extras = {name: j for name in PER_COLUMN if (j := header.find(name)) is not None}
    columns = [j for j, name in enumerate(table.header) if name and j not in {term, setting}]
    columns = [j for j in columns if j not in extras.values() and not table.holds_remarks(j)]
    if not columns:
        raise ValueError(f"{table.path} has no column of coefficients.")

    labelled, slopes = _split_rows(table, term)
    entries = _Entries(table, labelled, setting)
    if entries.number("predictors") != len(slopes.rows):
        raise ValueError(
            f"{table.path} was written with {entries.text('predictors')} predictors, but has "
            f"rows for {len(slopes.rows)}. It was cut short or edited."
        )
    rows = [labelled["(lambda)"], labelled["(intercept)"], *slopes.rows]
    values = replace(table, rows=rows).numbers(columns)
    settings = {
        "family": folded(entries.text("family")),
        "l1_ratio": entries.number("l1_ratio"),
        **{name: entries.flag(name) for name in ("standardize", "fit_intercept")},
        **{name: _per_column(slopes, j, PER_COLUMN[name]) for name, j in extras.items()},
    }
    names = [name.removeprefix("'") for name in slopes.texts(term)]
    roles = {role: entries.text(role) for role in ROLES if entries.text(role)}
    return Stored(names, roles, settings, Fits(values[2:], values[1], values[0]))


def _has(row: Row, label: str) -> bool:
    return label in row.text.casefold() and label in map(folded, row.cells())


def _require_version(table: Table, row: Row) -> None:
    version = next((cell.strip() for cell in row.cells() if is_number(cell)), "")
    if not version:
        raise ValueError(f"{table.place(row)} must give the format's version as a number.")
    if not re.fullmatch(rf"{VERSION}([.,]0*([eE]\+?0+)?)?", version):
        raise ValueError(
            f"{table.path} is in format {version}, but this glmkkt reads only format {VERSION}. "
            "Upgrade glmkkt to open it."
        )


def _split_rows(table: Table, term: int) -> tuple[dict[str, Row], Table]:
    """The labelled rows, and the table of the others."""
    labelled, slopes, seen = {}, [], set()
    for row, name in zip(table.rows, table.texts(term), strict=True):
        if name in seen:
            raise ValueError(f"{table.place(row)} gives {name!r} a second time.")
        seen.add(name)
        if folded(name) in LABELS:
            labelled[folded(name)] = row
        else:
            slopes.append(row)
    if absent := [label for label in REQUIRED if label not in labelled]:
        raise ValueError(f"{table.path} has lost its row {absent[0]}.")
    return labelled, replace(table, rows=slopes)


@dataclass(frozen=True)
class _Entries:
    """The `setting` column."""

    table: Table
    rows: Mapping[str, Row]
    column: int

    def _alone(self, name: str) -> Table:
        return replace(self.table, rows=[self.rows[f"({name})"]])

    def text(self, name: str) -> str:
        return self._alone(name).texts(self.column)[0].removeprefix("'")

    def number(self, name: str) -> float:
        return float(self._alone(name).numbers([self.column])[0, 0])

    def flag(self, name: str) -> bool:
        if (word := folded(self.text(name))) not in FLAGS:
            place = self.table.place(self.rows[f"({name})"], self.column)
            raise ValueError(f"{place} is {self.text(name)!r}, but it must be yes or no.")
        return FLAGS[word]


def _per_column(slopes: Table, column: int, default: float) -> Floats:
    filled = np.array([bool(cell) for cell in slopes.texts(column)])
    rows = [row for row, given in zip(slopes.rows, filled, strict=True) if given]
    values = np.full(len(filled), default)
    values[filled] = replace(slopes, rows=rows).numbers([column])[:, 0]
    return values
