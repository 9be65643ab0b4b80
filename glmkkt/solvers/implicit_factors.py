"""Solve in H = Z diag(curvature) Zᵀ when too many coefficients are moving to form it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from glmkkt.model.arrays import Floats, Indices, Mask, Matrix
from glmkkt.model.inputs import as_array
from glmkkt.solvers.cholesky import cholesky, substitute

Solve = Callable[[Floats], Floats]


class ImplicitFactor(ABC):
    """Any change to the moving set means preparing again."""

    updates_cheaply = False

    def __init__(self, Z: Matrix, curvature: Floats, moving: Indices, l2: Floats) -> None:
        self.Z, self.curvature, self.moving, self.l2 = Z, curvature, moving, l2
        self._solve: Solve | None = None

    def extend(self, moving: Indices, l2: Floats) -> None:
        self.moving, self._solve = moving, None

    def keep(self, kept: Mask) -> None:
        self.moving, self._solve = self.moving[kept], None

    def solve(self, pull: Floats) -> Floats:
        self._solve = self._solve or self._prepare()
        return self._solve(pull)

    @abstractmethod
    def _prepare(self) -> Solve: ...


class ConjugateGradients(ImplicitFactor):
    """For sparse columns: a rough step from products alone. Later steps refine it."""

    def _prepare(self) -> Solve:
        from scipy.sparse.linalg import LinearOperator, cg

        Z, l2 = self.Z[self.moving], self.l2[self.moving]
        Zt, diagonal = Z.T, Z.multiply(Z) @ self.curvature + l2 + 1e-280
        units, shape = 1 / np.sqrt(diagonal), (len(l2), len(l2))
        ridge = l2 / diagonal + 1e-10

        def times(d: Floats) -> Floats:
            return units * (Z @ (self.curvature * (Zt @ (units * d)))) + ridge * d

        H = LinearOperator(shape, times, dtype=float)
        return lambda pull: units * cg(H, units * pull, rtol=0.02, maxiter=1000)[0]


class KernelCache:
    """Zᵀ diag(weights) Z, by amending the last one: along a path most weights only rescale."""

    def __init__(self) -> None:
        self.kernel, self.weights = np.zeros((0, 0)), np.zeros(0)

    def __call__(self, Z: Matrix, weights: Floats) -> Floats:
        scale = weights.max() or 1.0
        wanted, held = weights / scale, np.pad(self.weights, (0, len(weights) - len(self.weights)))
        changed = np.flatnonzero(np.abs(wanted - held) > 1e-12 * wanted)
        if held.any() and len(changed) < np.count_nonzero(wanted) / 4:
            amended = self.kernel + _weighted_square(Z[changed], (wanted - held)[changed])
            if amended.trace() > self.kernel.trace() / 2:  # or else too much has cancelled
                self.kernel, self.weights = amended, wanted
                return scale * amended
        used = np.flatnonzero(wanted)
        self.kernel, self.weights = _weighted_square(Z[used], wanted[used]), wanted
        return scale * self.kernel


def _weighted_square(Z: Matrix, weights: Floats) -> Floats:
    return as_array("kernel", Z.T @ (Z * weights[:, None]))


class Kernel(ImplicitFactor):
    """For more ridged coefficients than rows: eliminate them through an n x n matrix.

    With A the weighted columns, K = I + A diag(1/l2) Aᵀ over the ridged ones. The few that have
    no ridge term, such as the intercept, then solve a small system of their own.
    """

    def __init__(
        self, Z: Matrix, curvature: Floats, moving: Indices, l2: Floats, cache: KernelCache
    ) -> None:
        super().__init__(Z, curvature, moving, l2)
        self.cache = cache

    def _prepare(self) -> Solve:
        Z, moving, root = self.Z, self.moving, np.sqrt(self.curvature)
        ridged, inverse = self.l2[moving] > 0, np.zeros(len(self.l2))
        inverse[moving[ridged]] = 1 / self.l2[moving[ridged]]
        K = cholesky(root[:, None] * self.cache(Z, inverse) * root + np.eye(len(root)))
        plain = as_array("Z", Z[moving[~ridged]]) * root
        through = np.array([substitute(K, row) for row in plain]).reshape(plain.shape)
        small = cholesky(through @ plain.T)

        def solve(pull: Floats) -> Floats:
            whole = np.zeros(len(inverse))
            whole[moving] = pull
            fitted = substitute(K, root * ((inverse * whole) @ Z))
            plain_step = substitute(small, pull[~ridged] - plain @ fitted)
            step = (inverse * (whole - Z @ (root * (fitted + plain_step @ through))))[moving]
            step[~ridged] = plain_step
            return step

        return solve
