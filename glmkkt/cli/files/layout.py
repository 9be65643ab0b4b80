"""Find the names and the numbers in a table of coefficients, whichever way round it is."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from glmkkt.cli.files.cells import is_number, is_text
from glmkkt.cli.files.names import ROW_NAMES, folded
from glmkkt.cli.files.table import JOINT, Row, Table
from glmkkt.model.arrays import Floats

TITLE_ROWS = 30
"""How far down a header is looked for."""
HEADINGS = {"term", "name", "names", "variable", "feature", "predictor", "index"}
RUN_COLUMNS = {"iteration", "iter", "t", "k", "step", "sweep", "epoch", "objective", "loss"}
"""What a solver logs beside its iterates."""
SPLIT_DECIMAL = re.compile(rf"[-+]?\d+({JOINT}\d+([eE][-+]?\d+)?)?")


@dataclass(frozen=True, eq=False)
class Block:
    """Numbers with one row per term and one column per fit, and whatever labels they had."""

    values: Floats
    terms: Sequence[str] | None = None
    labels: Sequence[str] = ()


def find_block(
    table: Table, is_term: Callable[[str], bool], p: int, *, rows_are_fits: bool, single: bool
) -> Block:
    """Names show which way round a table is. Without them, `rows_are_fits` says."""

    def names_terms(cells: Sequence[str], least: int) -> bool:
        found = {cell for cell in cells if is_term(cell)}
        return len(found) >= (least if any(map(is_text, found)) else max(p, 2))

    top = [row.cells() for row in table.rows[:TITLE_ROWS]]
    for position, cells in enumerate(top):
        if names_terms(cells, 2):
            return _across(table.under(position), is_term)
    width = table.usual_width
    for column in sorted({0, 1, width - 1}) if width > 1 else ():
        if names_terms(cells := table.texts(column), 1):
            known = [i for i, cell in enumerate(cells) if is_term(cell)]
            if any(map(is_number, table.rows[known[-1]].cells())) or len(known) > 1:
                return _down(_cut(table, _first_term(table, known[0], column)), column)
    if p == 1 and (found := [i for i, cells in enumerate(top) if names_terms(cells, 1)]):
        return _across(table.under(found[0]), is_term)
    table = unnamed(table, single)
    if rows_are_fits:
        return _across(table, is_term)
    return _down(table, 0 if has_row_names(table) else None)


def unnamed(table: Table, single: bool) -> Table:
    """The numbers in a table that has no known names. `single` says one column is expected."""
    table = _rejoined(table) if single else table
    width = table.usual_width
    starts = (i for i, row in enumerate(table.rows) if _holds_values(row, width))
    if (start := next(starts, None)) is None:
        raise ValueError(
            f"{table.path} has no row of numbers, with its cells split at {table.delimiter!r}."
        )
    cells = table.rows[start].cells()
    counting = len(cells) > 2 and cells == list(map(str, range(len(cells))))  # as pandas does
    return _cut(table, start + (counting or (not cells[0] and len(cells) > 1)))


def has_row_names(table: Table) -> bool:
    """Whether the first column labels the rows."""
    if len(table.header) < 2:
        return False
    headed = any(table.header) and ROW_NAMES.fullmatch(table.header[0])
    return bool(headed) or all(map(is_text, table.texts(0)))


def _holds_values(row: Row, width: int) -> bool:
    cells = row.cells()
    filled = row.width == width and not is_text(cells[-1])
    return filled or (is_number(cells[0]) and sum(map(is_number, cells)) >= row.width / 2)


def _rejoined(table: Table) -> Table:
    """A single column with decimal commas is saved without quotes, and so looks like two."""
    body = [row for row in table.rows if not is_text(row.cells()[0])]
    firsts = [row.cells()[0] for row in body]
    counting = any(firsts == list(map(str, range(k, k + len(body)))) for k in (0, 1))
    split = table.delimiter == "," and all(SPLIT_DECIMAL.fullmatch(row.text) for row in body)
    if not split or not body or (counting and len(body) > 2):
        return table
    if any(row.width > 1 for row in body):
        warnings.warn(f"{table.path} was read as one column with decimal commas.", stacklevel=1)
    rows = [Row(row.number, row.text.replace(JOINT, ","), 1) for row in table.rows]
    return replace(table, rows=rows, delimiter=";")


def _first_term(table: Table, position: int, column: int) -> int:
    """Go up from a known term over unknown ones, so that they are refused and not skipped."""
    while position:
        cells = table.rows[position - 1].cells(column + 1)
        heading = ROW_NAMES.fullmatch(cells[column]) or folded(cells[column]) in HEADINGS
        if heading or not any(map(is_number, cells[:column] + cells[column + 1 :])):
            break
        position -= 1
    return position


def _cut(table: Table, start: int) -> Table:
    """The rows from `start` on, under the row above them if it is wide enough for a header."""
    if start == len(table.rows):
        return table.under(start - 1)
    body = table.headless(start)
    above = table.rows[start - 1] if start else Row(0, "", 0)
    header = [name.strip() for name in above.cells()]
    short = len(body.header) - above.width
    if short == 1 and above.padding == 1:
        return replace(body, header=[*header, ""])
    if short == 1 and above.width and _counts_or_names(body.texts(0)):
        return replace(body, header=["", *header])
    fits = not short or (short < 0 and not header[0])
    return replace(body, header=header) if fits else body


def _counts_or_names(cells: Sequence[str]) -> bool:
    counting = len(cells) > 1 and list(cells) == list(map(str, range(1, len(cells) + 1)))
    return counting or all(map(is_text, cells))


def _down(table: Table, names: int | None) -> Block:
    """The numbers follow the column of names, unless that is the last."""
    columns = range(len(table.header))
    if names is not None:
        columns = columns[names + 1 :] or columns[:names]
    kept = [j for j in columns if not table.holds_remarks(j)] or list(columns)
    terms = None if names is None else table.texts(names)
    return Block(table.numbers(kept), terms, [table.header[j] for j in kept])


def _across(table: Table, is_term: Callable[[str], bool]) -> Block:
    def is_extra(j: int, name: str) -> bool:
        if is_term(name):
            return False
        if folded(name) in RUN_COLUMNS or (j == 0 and has_row_names(table)):
            return True
        return not is_number(first[j]) and table.holds_remarks(j)

    first = table.rows[0].cells(len(table.header))
    columns = [j for j, name in enumerate(table.header) if not is_extra(j, name)]
    if not columns:
        raise ValueError(f"{table.path} has no column of coefficients.")
    terms = [table.header[j] for j in columns]
    return Block(table.numbers(columns).T, terms if any(terms) else None)
