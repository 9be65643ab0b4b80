"""Turn the options that state an objective into a `Problem`, and its errors into their words."""

from __future__ import annotations

import csv
import os
import re
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from glmkkt.cli.files.cells import Notation, is_number
from glmkkt.cli.files.data import ROLES, Data, read_data
from glmkkt.cli.files.fits import read_fits
from glmkkt.cli.files.layout import has_row_names, unnamed
from glmkkt.cli.files.paths import require_outputs
from glmkkt.cli.files.stored import PER_COLUMN, Stored
from glmkkt.cli.files.table import Table, read_table
from glmkkt.model.arrays import Floats
from glmkkt.model.problem import Problem

SCALARS = ("family", "l1_ratio", "standardize", "fit_intercept")
PLACE = re.compile(
    r"(X|y|weights|offset)(?:\[(\d+)(?:, \d+)?\](?: \(column (.*?)\))?)?(?= is | has \d+ labels)"
)
MARKS = {"point": ".", "comma": ","}


def protect_inputs(args: Namespace) -> None:
    """Refuse an output that cannot be written, or that would replace an input."""

    def paths(*names: str) -> list[Path]:
        return [Path(value) for name in names if (value := getattr(args, name, None))]

    lists = [path for path in paths("lam", *PER_COLUMN) if _is_file(str(path))]
    require_outputs(paths("out", "plot"), paths("data", "fit", "iterates") + lists)


def open_table(args: Namespace, path: Path) -> Table:
    """Any of the command's tables, read as its options say."""
    return read_table(path, args.encoding, MARKS.get(args.decimal))


def load_data(args: Namespace, stored: Stored | None = None, *, labels: bool = False) -> Data:
    """The data file, with the roles that the options give, or else a stored table."""
    roles = (stored.roles if stored else {}) | given(args, *ROLES)
    if "response" not in roles:
        raise ValueError("--response is needed: name the column that holds y.")
    family = args.family or (stored and stored.settings["family"])
    return read_data(
        open_table(args, args.data),
        roles,
        ignore=[name for text in args.ignore for name in _items(text)],
        only=stored.names if stored else None,
        labels=family == "binomial" or (labels and not family),
    )


def given(args: Namespace, *names: str) -> dict[str, Any]:
    """Those of these options that the user gave."""
    return {name: value for name in names if (value := getattr(args, name)) is not None}


def settings(args: Namespace, data: Data) -> dict[str, Any]:
    """The arguments of `Problem` that the user gave, and no others."""
    per_row = {role: values for role, values in data.values.items() if role != "response"}
    per_column = {name: _per_column(args, name, data) for name in given(args, *PER_COLUMN)}
    return given(args, *SCALARS) | per_row | per_column


def make_problem(args: Namespace, data: Data, stored: Mapping[str, Any] | None = None) -> Problem:
    """The problem that the options state. `stored` fills in what they leave out."""
    with in_terms_of(data):
        return Problem(
            data.X, data.y, names=data.names, **{**(stored or {}), **settings(args, data)}
        )


@contextmanager
def in_terms_of(data: Data) -> Iterator[None]:
    """Reword an error about `y[3]` or `X[3, 1]`, so that it names a row and column of the file."""
    try:
        yield
    except ValueError as error:
        found, table = PLACE.match(str(error)), data.table
        name, row, label = found.groups() if found else ("", None, None)
        column = data.columns.get("response" if name == "y" else name)
        if not found or (column is None and label is None):
            raise
        place = table.place(table.rows[int(row)]) if row else table.path
        label = label if column is None else repr(table.header[column])
        label = f"{label} (--{name})" if name in ROLES else label
        raise ValueError(f"{place}, column {label}{str(error)[found.end() :]}") from None


def strengths(args: Namespace) -> Floats | None:
    """The values of --lambda: a number, a list, or a file with a column or a row of them."""
    if args.lam is None:
        return None
    if _is_file(args.lam):
        table = unnamed(open_table(args, Path(args.lam)), single=True)
        values = table.numbers(range(has_row_names(table), len(table.header)))
        if 1 not in values.shape:
            raise ValueError(f"{table.path} must hold one column of strengths, or one row.")
        _refuse_row_numbers(table, values.ravel())
    elif re.fullmatch(r"0,\d+", args.lam):
        raise ValueError(
            f"--lambda is {args.lam!r}. Write a decimal with a point, and a list from the "
            "largest value down."
        )
    else:
        values = numbers("--lambda", args.lam)
    if (bad := values[~((values >= 0) & (values < np.inf))]).size:
        raise ValueError(f"--lambda has {bad[0]}, but a strength must be finite and at least 0.")
    return values.ravel()


def _refuse_row_numbers(table: Table, values: Floats) -> None:
    """R and pandas number the rows of a table, even of one that has no columns."""
    counting = values[0] in (0, 1) and (np.diff(values) == 1).all()
    if counting and len(values) > 1 and len(table.header) == 1 and not any(table.header):
        raise ValueError(
            f"{table.path} only counts from {values[0]:g} to {values[-1]:g}, as row numbers do. "
            "If these are the strengths, head the column with the word lambda."
        )


def _per_column(args: Namespace, name: str, data: Data) -> Any:
    """One number for all, a number for each, `name=number` for some, or a file."""
    text, option = getattr(args, name), f"--{name.replace('_', '-')}"
    if _is_file(text):
        fits = read_fits(replace(open_table(args, Path(text)), finite=False), data, single=True)
        if fits.coefs.shape[1] > 1 or fits.intercepts is not None:
            raise ValueError(f"{text} must hold one number for each predictor, and no others.")
        return dict(zip(data.names, fits.coefs[:, 0], strict=True))
    items, lookup = _items(text), data.lookup()
    if not items or not all("=" in item for item in items):
        return numbers(option, text).squeeze()
    values = dict.fromkeys(data.names, PER_COLUMN[name])
    for item in items:
        column, _, value = item.rpartition("=")
        values[data.names[lookup.require(column, option)]] = _number(option, value)
    return values


def numbers(option: str, text: str) -> Floats:
    """An option's list of numbers."""
    return np.array([_number(option, item) for item in _items(text) or [""]])


def _items(text: str) -> list[str]:
    return next(csv.reader([text.replace("\n", " ")], skipinitialspace=True), [])


def _number(option: str, text: str) -> float:
    try:
        return Notation().number(text)
    except ValueError:
        raise ValueError(f"{option} has {text!r}, which is neither a number nor a file.") from None


def _is_file(text: str) -> bool:
    return not is_number(text) and os.path.isfile(text)  # Path would raise on a long list
