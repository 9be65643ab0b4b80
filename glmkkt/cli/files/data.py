"""Read the data: a table with one row per observation."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from glmkkt.cli.files.cells import MISSING, is_number, is_text
from glmkkt.cli.files.names import ROW_NAMES, Names, folded
from glmkkt.cli.files.table import Table
from glmkkt.display.summary import listed
from glmkkt.model.arrays import Floats

ROLES = ("response", "weights", "offset")
INDEX_NAMES = {"index", "id", "row", "rowname", "rownames", "obs", "level_0"}
SUMMARY_ROWS = {"total", "totals", "grand total", "sum", "mean", "average"}


@dataclass(frozen=True, eq=False)
class Data:
    """A table's predictors, and its other columns by role: response, weights and offset."""

    table: Table
    X: Floats
    names: list[str]
    columns: Mapping[str, int]
    values: Mapping[str, Any]

    @property
    def y(self) -> Any:
        return self.values["response"]

    def lookup(self) -> Names:
        """Finds the predictors by name."""
        return Names(self.names, self.table.path, "predictor")


def read_data(
    table: Table,
    roles: Mapping[str, str],
    *,
    ignore: Sequence[str] = (),
    only: Sequence[str] | None = None,
    labels: bool = False,
) -> Data:
    """Every column without a role is a predictor, unless it is ignored or holds row names.

    `only` names the predictors outright, and `labels` lets the response be two words.
    """
    table = table.under(_header_position(table, roles["response"]))
    header = Names(table.header, table.path)
    columns = {role: header.require(name, f"--{role}") for role, name in roles.items()}
    if len(set(columns.values())) < len(columns):
        options = " and ".join(f"--{role}" for role in columns)
        raise ValueError(f"{options} must name different columns.")
    taken = {*columns.values(), *(header.require(name, "--ignore") for name in ignore)}
    predictors = _predictors(table, taken)
    if only is not None:
        predictors = _keep(table, predictors, {header.require(name, "--fit") for name in only})
    if not predictors:
        raise ValueError(f"{table.path} has no column left to be a predictor.")
    names = [table.header[j] for j in predictors]
    if repeats := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"{table.path} has more than one column called {repeats[0]!r}.")
    _refuse_text_columns(table, predictors)

    words = _labels(table, columns["response"])
    if words and not labels:
        i = next(i for i, cell in enumerate(words["response"]) if is_text(cell))
        raise ValueError(
            f"{table.place(table.rows[i], columns['response'])} is {words['response'][i]!r}, "
            "which is not a number. For two labels, pass --family binomial."
        )
    numeric = {role: j for role, j in columns.items() if role not in words}
    numbers = table.numbers([*predictors, *numeric.values()])
    values = dict(zip(numeric, numbers[:, len(names) :].T, strict=True)) | words
    _note_row_numbers(names, numbers[:, 0])
    return Data(table, numbers[:, : len(names)], names, columns, values)


def _header_position(table: Table, response: str) -> int:
    """The first row that names the response and is wide enough not to be a title."""
    least, widest = table.usual_width - 1, None
    for position, row in enumerate(table.rows):
        cells = row.cells()
        if row.width < least:
            continue
        if Names(cells, table.path).find(response) is not None:
            return position
        if sum(map(is_number, cells)) >= row.width / 2:
            break
        widest = cells
        if is_number(response):  # further down, it would be found among the values
            break
    return _late_header(table, response, widest)


def _late_header(table: Table, response: str, widest: list[str] | None) -> int:
    """Find a header that is too short or lies below numbers, so that the fault can be named."""
    wanted = folded(response)
    for position, row in enumerate(() if is_number(response) else table.rows):
        if wanted in row.text.casefold() and wanted in map(folded, row.cells()):
            return position
    if widest is not None:
        Names([name.strip() for name in widest], table.path).require(response, "--response")
    raise ValueError(f"{table.path} has no header row that names the response, {response!r}.")


def _predictors(table: Table, taken: set[int]) -> list[int]:
    predictors: list[int] = []
    for j, name in enumerate(table.header):
        if j in taken:
            continue
        if ROW_NAMES.fullmatch(name) and not predictors and min(taken) > j:
            _refuse_summary_row(table, j)
        elif (not j or not name) and _holds_ids(table, j):
            _refuse_summary_row(table, j)
            warnings.warn(f"Column {name or j + 1!r} was read as row names.", stacklevel=1)
        elif name:
            predictors.append(j)
        elif any(table.texts(j)):
            raise ValueError(f"{table.path}, column {j + 1} has values but no name.")
    return predictors


def _holds_ids(table: Table, column: int) -> bool:
    """Whether a column has a different word in every row, as a named index does."""
    cells = (row.cells(column + 1)[column].strip() for row in table.rows)
    words = all(cell[:1].isalpha() and is_text(cell) for cell in cells)
    return words and len(set(table.texts(column))) == len(table.rows) > 1


def _refuse_text_columns(table: Table, predictors: Sequence[int]) -> None:
    first, last = (table.rows[i].cells(len(table.header)) for i in (0, -1))
    for j in predictors:
        if is_text(first[j]) and is_text(last[j]):
            raise ValueError(
                f"{table.place(table.rows[0], j)} is {first[j].strip()!r}, which is not a number. "
                "Code the column as numbers, or leave it out with --ignore."
            )


def _note_row_numbers(names: Sequence[str], first: Floats) -> None:
    """Row numbers under a name might be a trend, so they stay, but not without a word."""
    counts = first[0] in (0, 1) and (np.diff(first) == 1).all()
    if counts and len(names) > 1 and (names[0] == "X" or folded(names[0]) in INDEX_NAMES):
        note = f"Column {names[0]!r} numbers the rows. It is a predictor unless you --ignore it."
        warnings.warn(note, stacklevel=1)


def _refuse_summary_row(table: Table, column: int) -> None:
    last = table.rows[-1]
    if folded(name := last.cells(column + 1)[column]) in SUMMARY_ROWS:
        raise ValueError(
            f"{table.place(last)} is called {name!r}, so it looks like a summary and not an "
            "observation. Delete it, or rename it."
        )


def _keep(table: Table, predictors: list[int], kept: set[int]) -> list[int]:
    if clash := [repr(table.header[j]) for j in sorted(kept - set(predictors))]:
        raise ValueError(f"The fit has {listed(clash)} as a predictor, so it must stay one.")
    if others := [repr(table.header[j]) for j in predictors if j not in kept]:
        warnings.warn(f"Checked without {listed(others)}, as in the fit.", stacklevel=1)
    return sorted(kept)


def _labels(table: Table, column: int) -> dict[str, Any]:
    """The response as words, unless it is a column of numbers, perhaps with a slip in it."""
    cells = table.texts(column)
    levels = {cell for cell in set(cells) if cell.casefold() not in MISSING}
    enough = all if len(levels) > 2 else any
    if not levels or not enough(map(is_text, levels)):
        return {}
    for row, cell in zip(table.rows, cells, strict=True):
        if cell not in levels:
            raise ValueError(f"{table.place(row, column)} is missing ({cell!r}).")
    return {"response": np.array(cells, dtype=object)}
