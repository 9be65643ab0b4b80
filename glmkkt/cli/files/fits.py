"""Read coefficients that another program saved, and match them to the data's columns."""

from __future__ import annotations

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glmkkt.cli.files.data import Data
from glmkkt.cli.files.layout import Block, find_block
from glmkkt.cli.files.names import Names, folded
from glmkkt.cli.files.table import Table
from glmkkt.display.summary import listed, plural
from glmkkt.model.arrays import Floats

SPECIAL = {
    **dict.fromkeys(["intercept", "x.intercept.", "const", "constant", "_cons"], "intercept"),
    **dict.fromkeys(["bias", "a0", "b0", "beta0"], "intercept"),
    **dict.fromkeys(["lambda", "lam"], "lambda"),
}
"""The terms that are not predictors, unless the data has a column of that name."""
NUMBERED = re.compile(r"(\D*)(\d+)\]?")
R_LABEL = re.compile(r"s=(\d+\.?\d*(e[-+]?\d+)?)")


@dataclass(frozen=True, eq=False)
class Fits:
    """Coefficients in the data's order, with one column per fit."""

    coefs: Floats
    intercepts: Floats | None = None
    lams: Floats | None = None


def read_fits(
    table: Table, data: Data, *, rows_are_fits: bool = False, single: bool = False
) -> Fits:
    """Read a table of fits or of iterates. `single` says that one fit is expected."""
    lookup, p = data.lookup(), len(data.names)

    def is_term(name: str) -> bool:
        return lookup.find(name) is not None or _special(name) is not None

    block = find_block(table, is_term, p, rows_are_fits=rows_are_fits, single=single)
    _require_path_order(table, block.labels)
    terms, values = block.terms, block.values
    if terms is None and len(values) == 1 and values.shape[1] in (p, p + 1) and (p > 1 or single):
        values = values.T  # one fit, saved as a row
    elif terms is None and values.shape[1] == 1 and not any(block.labels):
        values = _without_pandas_heading(table, values, p)

    specials: dict[str, Floats] = {}
    if terms is not None:
        specials, terms, values = _split_specials(table, terms, values, lookup)
        if _are_positions(terms, lookup):
            terms = None
    if terms is not None:
        values = values[_order(table, terms, lookup)]
    elif len(values) == p + 1 and "intercept" not in specials:
        warnings.warn(
            f"{table.path} has one number more than there are predictors: the first was read "
            "as the intercept.",
            stacklevel=1,
        )
        specials["intercept"], values = values[0], values[1:]
    if len(values) != p:
        raise ValueError(
            f"{table.path} has {plural(len(values), 'coefficient')} per fit, but "
            f"{data.table.path} has {plural(p, 'predictor')} ({listed(data.names)}). "
            "Leave a column out with --ignore."
        )
    return Fits(values, specials.get("intercept"), specials.get("lambda", _labelled_lams(block)))


def _require_path_order(table: Table, labels: Sequence[str]) -> None:
    """Strengths are paired with columns by position, which glmnet's s0, s1, ... must agree with."""
    steps = [int(label[1:]) for label in labels if re.fullmatch(r"[sS]\d+", label)]
    if steps != sorted(steps):
        raise ValueError(f"{table.path} has its columns out of order: {listed(labels)}.")


def _special(name: str) -> str | None:
    return SPECIAL.get(folded(name).strip("()"))


def _split_specials(
    table: Table, terms: Sequence[str], values: Floats, lookup: Names
) -> tuple[dict[str, Floats], list[str], Floats]:
    specials, rest = {}, []
    # Among exactly p numbered terms, b0 is the first slope and not the intercept.
    all_slopes = len(terms) == len(lookup.names) and _are_positions(terms, lookup)
    # After R's model.matrix, the intercept is followed by a column of ones with the same name.
    twice = list(terms[:2]) == ["(Intercept)"] * 2
    for i, term in enumerate(terms):
        is_slope = all_slopes or (lookup.find(term) is not None and not (twice and i == 0))
        kind = None if is_slope else _special(term)
        if kind and twice and i == 1 and not values[i].any():
            continue
        if kind is None:
            rest.append(i)
        elif kind in specials:
            raise ValueError(f"{table.path} gives the {kind} twice.")
        else:
            specials[kind] = values[i]
    return specials, [terms[i] for i in rest], values[rest]


def _are_positions(terms: Sequence[str], lookup: Names) -> bool:
    """Whether the names only count, as V1, V2, ... do, and are not the data's own."""
    parts = [part for term in terms if (part := NUMBERED.fullmatch(term))]
    if not terms or len(parts) < len(terms) or len({part[1] for part in parts}) > 1:
        return False
    start = int(parts[0][2])
    counting = start < 2 and all(int(part[2]) == start + i for i, part in enumerate(parts))
    own = [lookup.find(term) is not None for term in terms]
    return counting and not (any(own) if parts[0][1] else all(own))


def _order(table: Table, terms: Sequence[str], lookup: Names) -> list[int]:
    """The position among `terms` of each predictor."""
    found: dict[int, int] = {}
    for i, term in enumerate(terms):
        if found.setdefault(lookup.require(term, str(table.path)), i) != i:
            raise ValueError(f"{table.path} gives {term!r} twice.")
    if absent := [repr(name) for j, name in enumerate(lookup.names) if j not in found]:
        raise ValueError(
            f"{table.path} has no value for {listed(absent)}. Leave out a column that is not a "
            "predictor with --ignore, and list a coefficient even if it is 0."
        )
    return [found[j] for j in range(len(found))]


def _without_pandas_heading(table: Table, values: Floats, p: int) -> Floats:
    """pandas heads an unnamed column with 0, which could be taken for an intercept."""
    if table.rows[0].text != "0" or len(table.rows) != len(values) or len(values) <= p:
        return values
    if len(values) == p + 1:
        raise ValueError(
            f"{table.place(table.rows[0])} is '0', which could be the intercept or the heading "
            "that pandas gives a column. Write 0.0 for an intercept, or delete the row."
        )
    return values[1:]


def _labelled_lams(block: Block) -> Floats | None:
    """The strengths in glmnet's headings, `s=0.25`."""
    found = [part[1] for label in block.labels if (part := R_LABEL.fullmatch(folded(label)))]
    return np.array(found, dtype=float) if 0 < len(found) == len(block.labels) else None
