"""A Cholesky factor of the moving coefficients' Hessian, kept up to date as they change."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

import numpy as np
from scipy.linalg import qr_delete
from scipy.linalg.blas import dtrsv

from glmkkt.model.arrays import Floats, Indices, Mask


class Factor(Protocol):
    """Solves (H + diag(l2)) step = pull on the moving coefficients, and follows them."""

    @property
    def updates_cheaply(self) -> bool: ...

    def solve(self, pull: Floats) -> Floats: ...

    def extend(self, moving: Indices, l2: Floats) -> None:
        """`moving` has grown at its end."""

    def keep(self, kept: Mask) -> None:
        """The others have left."""


def cholesky(matrix: Floats, sizes: Floats | None = None) -> Floats:
    """L with L Lᵀ = matrix, which it overwrites, damped by just enough to succeed.

    Damping is relative to `sizes`, or else the diagonal. If the matrix is singular it gives a very
    long step along the null space, which is followed until a coefficient reaches zero.
    """
    diagonal = np.einsum("ii->i", matrix)
    sizes = (diagonal if sizes is None else sizes) + 1e-280
    for damping in (1e-14, 1e-12, 1e-10, 1e-7, 1e-3):
        diagonal += damping * sizes
        try:
            return np.asarray(np.linalg.cholesky(matrix), dtype=float)
        except np.linalg.LinAlgError:
            continue
    return np.diag(np.sqrt(len(sizes) * sizes))


def substitute(lower: Floats, rhs: Floats) -> Floats:
    """Solve L Lᵀ x = rhs.

    SciPy's BLAS has its own threads, which fight NumPy's for the cores. The solver's loop calls
    only SciPy routines that never wake them: `dtrsv` and `qr_delete`.
    """
    return dtrsv(lower.T, dtrsv(lower.T, rhs, trans=1), overwrite_x=True) if len(rhs) else rhs


class Cholesky:
    """L, in the corner of an identity matrix. A change redoes only the rows that follow it."""

    updates_cheaply = True

    def __init__(
        self, block: Callable[[Indices, Indices], Floats], moving: Indices, l2: Floats
    ) -> None:
        """`block(rows, columns)` gives a new array holding that part of H."""
        self.block, self.size = block, len(moving)
        matrix = block(moving, moving)
        matrix.flat[:: self.size + 1] += l2[moving]
        self.lower = cholesky(matrix)

    def solve(self, pull: Floats) -> Floats:
        padded = np.zeros(len(self.lower))
        padded[: self.size] = pull
        return substitute(self.lower, padded)[: self.size]

    def extend(self, moving: Indices, l2: Floats) -> None:
        old, new = self.size, moving[self.size :]
        if len(moving) > len(self.lower):
            larger = np.eye(len(moving) + 16 + old // 16)
            larger[:old, :old] = self.lower[:old, :old]
            self.lower = larger
        rows = np.zeros((len(new), len(self.lower)))
        rows[:, : len(moving)] = self.block(new, moving)
        corner = rows[:, old : len(moving)] + np.diag(l2[new])
        left = np.array([dtrsv(self.lower.T, row, trans=1)[:old] for row in rows])
        self._replace_rows(left, cholesky(corner - left @ left.T, corner.diagonal()))

    def keep(self, kept: Mask) -> None:
        first = int(kept.argmin())
        left = self.lower[first : self.size, :first][kept[first:]]
        corner = self.lower[first : self.size, first : self.size]
        if len(left) == len(corner) - 1 > 50:  # for one row, rotations are quicker
            unused = np.zeros(corner.shape, order="F")
            options = {"which": "col", "overwrite_qr": True, "check_finite": False}
            self._replace_rows(left, qr_delete(unused, corner.copy().T, 0, **options)[1][:-1].T)
        else:
            corner = corner[kept[first:]]
            self._replace_rows(left, cholesky(corner @ corner.T))

    def _replace_rows(self, left: Floats, corner: Floats) -> None:
        """End the factor with the rows [left, corner]."""
        first, size = left.shape[1], left.shape[1] + len(corner)
        self.lower[first:size, :first], self.lower[first:size, first:size] = left, corner
        for vacated in range(size, self.size):
            self.lower[vacated, :vacated], self.lower[vacated, vacated] = 0.0, 1.0
        self.size = size
