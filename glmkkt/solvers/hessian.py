"""Multiply by the Hessian H = AᵀA, and solve equations in a block of H + diag(l2)."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

import numpy as np
from scipy.linalg.blas import dtrsv

from glmkkt.model.arrays import Floats, Indices

Solve = Callable[[Floats], Floats]


class Hessian(Protocol):
    diagonal: Floats
    rank: int
    """An upper bound."""

    def times(self, moving: Indices, step: Floats) -> Floats:
        """H[:, moving] @ step."""

    def factor(self, moving: Indices, l2: Floats) -> Solve:
        """A function that solves (H[moving, moving] + diag(l2)) x = rhs."""


def hessian_of(root: Floats) -> Hessian:
    """The cheaper way to hold rootᵀ root."""
    rows, columns = root.shape
    return Gram(root.T @ root, rows) if columns <= max(2 * rows, 200) else Wide(root)


def cholesky(matrix: Floats, l2: Floats | float) -> Solve:
    """Factor matrix + diag(l2), which it overwrites, with just enough damping to succeed.

    If the matrix is singular, damping gives a very long step along its null space, which the
    active-set method follows until a coefficient reaches zero.
    """
    diagonal = matrix.diagonal() + l2 + 1e-290
    for damping in (1e-14, 1e-12, 1e-9, 1e-3):
        matrix.flat[:: len(matrix) + 1] = diagonal * (1 + damping)
        try:
            upper = np.linalg.cholesky(matrix).T
        except np.linalg.LinAlgError:
            continue
        return lambda rhs: dtrsv(upper, dtrsv(upper, rhs, trans=1), overwrite_x=True)
    return lambda rhs: rhs / diagonal / len(diagonal)


class Gram:
    """H itself."""

    def __init__(self, matrix: Floats, rank: int) -> None:
        self.matrix, self.diagonal, self.rank = matrix, matrix.diagonal(), rank

    def times(self, moving: Indices, step: Floats) -> Floats:
        return step @ self.matrix[moving]

    def factor(self, moving: Indices, l2: Floats) -> Solve:
        return cholesky(self.matrix[moving][:, moving], l2)


class Wide:
    """H through an A with far more columns than rows, so that no matrix is larger than A."""

    def __init__(self, root: Floats) -> None:
        self.columns, self.rank = np.ascontiguousarray(root.T), len(root)
        self.diagonal = np.einsum("ji,ji->j", self.columns, self.columns)

    def times(self, moving: Indices, step: Floats) -> Floats:
        return self.columns @ (step @ self.columns[moving])

    def factor(self, moving: Indices, l2: Floats) -> Solve:
        At, ridged = self.columns[moving], l2 > 1e-10 * self.diagonal[moving]
        if ridged.sum() <= self.rank:
            return cholesky(At @ At.T, l2)
        # Eliminate the ridged coefficients through the n x n matrix K = I + A diag(1/l2) Aᵀ.
        inverse = np.where(ridged, 1 / np.where(ridged, l2, 1.0), 0.0)
        scaled = At * np.sqrt(inverse)[:, None]
        solve_kernel, plain = cholesky(scaled.T @ scaled, 1.0), At[~ridged]
        through = np.array([solve_kernel(column) for column in plain]).reshape(plain.shape)
        solve_plain = cholesky(through @ plain.T, l2[~ridged]) if len(plain) else np.copy

        def solve(rhs: Floats) -> Floats:
            fitted = solve_kernel((inverse * rhs) @ At)
            rest = solve_plain(rhs[~ridged] - plain @ fitted)
            step = inverse * (rhs - At @ (fitted + rest @ through))
            step[~ridged] = rest
            return step

        return solve
