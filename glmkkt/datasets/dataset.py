"""The data that ships with the package."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from glmkkt.display.summary import Displayed, Summary


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Displayed):
    """Predictors and a response. It unpacks as `X, y`."""

    X: NDArray[np.float64]
    y: NDArray[np.float64]
    names: tuple[str, ...]
    response: str
    credit: str
    coef: NDArray[np.float64] | None = None
    """The true slopes, if the data were simulated."""

    def __iter__(self) -> Iterator[NDArray[np.float64]]:
        return iter((self.X, self.y))

    def summary(self) -> Summary:
        n, p = self.X.shape
        return Summary(
            f"{n:,} rows, {p:,} predictors and the response {self.response}.", [self.credit]
        )


def diabetes() -> Dataset:
    """442 patients: ten baseline measurements in raw units, and progression a year later.

    >>> X, y = diabetes()
    >>> X.shape
    (442, 10)
    """
    return _load(
        "diabetes.csv",
        "B. Efron, T. Hastie, I. Johnstone and R. Tibshirani (2004), Least Angle Regression, "
        "Annals of Statistics, 407-499.",
    )


def breast_cancer() -> Dataset:
    """569 breast masses: 30 measurements of cell nuclei, and y = 1 for the 212 malignant ones."""
    return _load(
        "breast_cancer.csv",
        "W. H. Wolberg, W. N. Street and O. L. Mangasarian (1995), Breast Cancer Wisconsin "
        "(Diagnostic), UCI Machine Learning Repository.",
    )


def _load(file: str, credit: str) -> Dataset:
    header, *rows = files(__package__).joinpath(file).read_text(encoding="utf-8").splitlines()
    *names, response = header.split(",")
    table = np.loadtxt(rows, delimiter=",")
    return Dataset(table[:, :-1].copy(), table[:, -1].copy(), tuple(names), response, credit)
