"""The benchmark problems: standardized AR(1) columns and 20 true coefficients."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse


@dataclass(frozen=True)
class Workload:
    n: int
    p: int
    rho: float
    family: str = "gaussian"
    l1_ratio: float = 1.0
    density: float | None = None

    def data(self, seed: int = 0) -> tuple:
        random = np.random.default_rng(seed)
        if self.density:
            X = scipy.sparse.random_array(
                (self.n, self.p),
                density=self.density,
                format="csc",
                rng=random,
                data_sampler=random.standard_normal,
            )
        else:
            columns = random.standard_normal((self.p, self.n))
            for j in range(1, self.p):
                columns[j] = self.rho * columns[j - 1] + np.sqrt(1 - self.rho**2) * columns[j]
            columns -= columns.mean(axis=1, keepdims=True)
            columns /= columns.std(axis=1, keepdims=True)
            X = np.ascontiguousarray(columns.T)
        coef, size = np.zeros(self.p), min(20, self.p)
        coef[random.choice(self.p, size, replace=False)] = random.standard_normal(size)
        signal = X @ coef / np.std(X @ coef)
        if self.family == "gaussian":
            return X, 3 * signal + random.standard_normal(self.n)
        if self.family == "binomial":
            return X, (random.logistic(size=self.n) < 2 * signal).astype(float)
        return X, random.poisson(np.exp(0.5 + 0.8 * signal)).astype(float)


WORKLOADS = {
    "wide": Workload(200, 20_000, 0.7),
    "correlated": Workload(1000, 2000, 0.9),
    "elastic net": Workload(300, 5000, 0.8, l1_ratio=0.5),
    "logistic, tall": Workload(10_000, 100, 0.7, "binomial"),
    "logistic, wide": Workload(200, 10_000, 0.7, "binomial"),
    "Poisson": Workload(5000, 200, 0.7, "poisson"),
    "tall": Workload(20_000, 300, 0.7),
    "small": Workload(442, 10, 0.7),
    "sparse": Workload(20_000, 200_000, 0.0, density=0.0005),
}
HEADLINE = list(WORKLOADS)[:6]
