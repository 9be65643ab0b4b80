"""Read a delimited text file into rows, and cut a table with a header out of them."""

from __future__ import annotations

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import chardet
import numpy as np
from clevercsv import Detector, Error

from glmkkt.cli.files.cells import OTHER, Notation, is_number, is_text
from glmkkt.cli.files.paths import require_input
from glmkkt.display.summary import plural
from glmkkt.model.arrays import Floats

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
"""A few accents among many digits are too little to tell more encodings apart."""
DELIMITERS = ",;\t| "
SAMPLE = 100_000
"""How many characters are used to tell the delimiter."""
BLOCK_CELLS = 50_000
JOINT = "\0"


class Row(NamedTuple):
    """A row that is not blank, without the empty cells at its end."""

    number: int
    """Counting from 1 and including blank rows, as a spreadsheet does."""
    text: str
    """The cells, joined: one string takes a fifth of the memory of many."""
    width: int
    padding: int = 0
    """How many empty cells followed."""

    def cells(self, width: int = 0) -> list[str]:
        """The cells, padded with empty ones to `width`."""
        return self.text.split(JOINT) + [""] * (width - self.width)


@dataclass(frozen=True)
class Table:
    """Rows of text. The header is empty until `under` has picked one."""

    path: Path
    rows: Sequence[Row]
    delimiter: str
    decimal: str | None
    header: Sequence[str] = ()
    finite: bool = True
    """Whether inf and nan are refused."""

    @property
    def usual_width(self) -> int:
        """The commonest number of cells in a row of numbers, which titles and notes are not."""
        rows = self.rows[:: 1 + len(self.rows) // 200]
        ends = ((row.width, row.text.rsplit(JOINT, 2)[-2:]) for row in rows)
        numeric = [width for width, cells in ends if all(map(is_number, cells[-1 - (width > 2) :]))]
        mostly = 2 * len(numeric) >= len(rows)
        widths = Counter(numeric if mostly else (row.width for row in rows))
        return max(widths, key=lambda width: (widths[width] * width, width))

    def under(self, position: int) -> Table:
        """The table whose header is the row at this position. Rows above it are titles."""
        header = [name.strip() for name in self.rows[position].cells()]
        table = replace(self, rows=self.rows[position + 1 :], header=header)
        if not table.rows:
            raise ValueError(f"{self.path} has a header but no rows under it.")
        if (unnamed := table.usual_width - len(header)) > 0:
            if self.rows[position].padding > table.rows[0].padding:
                table = replace(table, header=header + [""] * unnamed)
            elif unnamed == 1 and table._starts_with_row_names():
                table = replace(table, header=["", *header])  # as R's write.table leaves it
        for row in self.rows[:position]:
            if row.width >= len(header) and sum(map(is_number, row.cells())) > row.width / 2:
                raise ValueError(
                    f"{self.place(row)} holds numbers, but the header comes later, in row "
                    f"{self.rows[position].number}. Move the header above it."
                )
        return table.checked()

    def _starts_with_row_names(self) -> bool:
        names = self.texts(0)
        distinct = len(set(names)) == len(names)
        return distinct and all(name.isdigit() or is_text(name) for name in names)

    def headless(self, position: int) -> Table:
        """The table that starts at this position and has no header."""
        table = replace(self, rows=self.rows[position:])
        return replace(table, header=[""] * table.usual_width).checked()

    def checked(self) -> Table:
        """This table, if no row is longer than its header."""
        for row in self.rows:
            if row.width > len(self.header):
                raise ValueError(
                    f"{self.place(row)} has {plural(row.width, 'cell')}, but the table has "
                    f"{plural(len(self.header), 'column')}."
                )
        return self

    def place(self, row: Row, column: int | None = None) -> str:
        """Where a row or a cell is, as the user would look for it."""
        where = f"{self.path}, row {row.number}"
        if column is None:
            return where
        return f"{where}, column {self.header[column] or column + 1!r}"

    def texts(self, column: int) -> list[str]:
        """One column's cells."""
        return [
            row.text.split(JOINT, column + 1)[column].strip() if column < row.width else ""
            for row in self.rows
        ]

    def holds_remarks(self, column: int) -> bool:
        """Whether a column has words and no numbers. #NUM! is a number gone wrong, not a word."""
        cells = (row.cells(column + 1)[column].strip() for row in self.rows)
        if any(map(is_number, cells)):
            return False
        return any(is_text(cell) and cell[0] != "#" for cell in self.texts(column))

    def numbers(self, columns: Sequence[int]) -> Floats:
        """These columns as numbers. Any other cell is refused by row and column."""
        notation, step = self.notation(columns), 1 + BLOCK_CELLS // len(self.header)
        values = np.empty((len(self.rows), len(columns)))
        for start in range(0, len(values), step):
            rows = self.rows[start : start + step]
            block = _plain_numbers(rows, columns, notation)
            values[start : start + step] = (
                [self._numbers(row, columns, notation) for row in rows] if block is None else block
            )
        return values

    def _numbers(self, row: Row, columns: Sequence[int], notation: Notation) -> list[float]:
        cells, values = row.cells(len(self.header)), []
        for j in columns:
            try:
                values.append(notation.number(cells[j], finite=self.finite))
            except ValueError as error:
                raise ValueError(f"{self.place(row, j)} {error}.") from None
        return values

    def notation(self, columns: Sequence[int]) -> Notation:
        """How these columns write their numbers."""
        return Notation.of(self._marked_cells(columns), self.delimiter, self.decimal)

    def _marked_cells(self, columns: Sequence[int]) -> Iterator[str]:
        for row in self.rows:
            if any(mark in row.text for mark in OTHER):
                cells = row.cells(len(self.header))
                yield from (cells[j] for j in columns if "." in cells[j] or "," in cells[j])


def read_table(path: Path, encoding: str | None = None, decimal: str | None = None) -> Table:
    """Every row of a file that is not blank."""
    require_input(path)
    raw = path.read_bytes()
    encoding = (
        encoding or chardet.detect(raw, include_encodings=ENCODINGS, max_bytes=len(raw))["encoding"]
    )
    if encoding is None:
        raise ValueError(f"{path} is not a text table. Save it as CSV, or pass --encoding.")
    try:
        with io.TextIOWrapper(io.BytesIO(raw), encoding, newline="") as file:
            delimiter = _delimiter(file.read(SAMPLE))
            file.seek(0)
            records = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
            rows = [_row(number, cells) for number, cells in enumerate(records, 1)]
    except UnicodeError:
        raise ValueError(
            f"{path} is not {encoding} text: name its encoding with --encoding, such as cp932."
        ) from None
    except (csv.Error, Error) as error:
        raise ValueError(f"{path} is not a text table: {error}.") from None
    if not (rows := [row for row in rows if row.width]):
        raise ValueError(f"{path} is empty.")
    return Table(path, rows, delimiter, decimal)


def _delimiter(sample: str) -> str:
    """What CleverCSV finds between the cells. An apostrophe, as in 5'UTR, is never a quote."""
    dialect = Detector().detect(sample.replace("'", ""), delimiters=DELIMITERS)
    return (dialect and dialect.delimiter) or "\t"  # a single column has none


def _row(number: int, cells: list[str]) -> Row:
    span = len(cells)
    while cells and not cells[-1].strip():
        cells.pop()
    if (text := JOINT.join(cells)).count(JOINT) >= max(len(cells), 1):
        raise csv.Error(f"row {number} contains a NUL byte")
    return Row(number, text, len(cells), span - len(cells))


def _plain_numbers(
    rows: Sequence[Row], columns: Sequence[int], notation: Notation
) -> Floats | None:
    """Read many rows at NumPy's speed, or give None if some cell needs a closer look."""
    lines = [notation.plain(row.text) for row in rows]
    try:
        values = np.loadtxt(lines, delimiter=JOINT, usecols=columns, comments=None, ndmin=2)
    except ValueError:
        return None
    return values if np.isfinite(values).all() else None
