"""Time the public functions on inputs unlike the headline workloads.

    python benchmarks/untuned.py [CASE ...] [--scale 10]

`--scale` multiplies each case's longer side, to show how time and memory grow.
"""

import argparse
import time
import tracemalloc
from dataclasses import replace

import numpy as np
import scipy.sparse
from workloads import WORKLOADS, Workload

import glmkkt as gk


def cases(scale: int) -> dict:
    random = np.random.default_rng(7)

    def made(w: Workload, change=lambda X: X, **settings):
        longer = "n" if w.n > w.p else "p"
        w = replace(w, **{longer: getattr(w, longer) * scale})

        def build():
            X, y = w.data(seed=7)
            given = {k: v(*X.shape) if callable(v) else v for k, v in settings.items()}
            return change(X), y, {"family": w.family, "l1_ratio": w.l1_ratio, **given}

        return build

    def real(dataset, **settings):
        return lambda: (*dataset, {"standardize": True, **settings})

    def indicators(X):
        return (X > 1.5).astype(np.int8)

    def genotypes():
        return real(gk.datasets.simulate(300, 5000 * scale, family="binomial"), family="binomial")()

    return {name: made(w) for name, w in WORKLOADS.items() if not w.density} | {
        "diabetes": real(gk.datasets.diabetes()),
        "breast cancer": real(gk.datasets.breast_cancer(), family="binomial"),
        "genotypes": genotypes,
        "indicators": made(Workload(2000, 300, 0.5, "binomial"), indicators, standardize=True),
        "sparse indicators": made(
            Workload(3000, 600, 0.5, "poisson"), lambda X: scipy.sparse.csr_array(X > 2)
        ),
        "ridge, wide": made(Workload(200, 10_000, 0.7, l1_ratio=0)),
        "ridge, logistic": made(Workload(200, 5000, 0.7, "binomial", l1_ratio=0)),
        "ridge, tall": made(Workload(5000, 800, 0.7, l1_ratio=0)),
        "nearly ridge": made(Workload(200, 10_000, 0.7, l1_ratio=0.02)),
        "weights": made(Workload(400, 4000, 0.5), weights=lambda n, p: random.exponential(size=n)),
        "limits": made(Workload(500, 2000, 0.7, "binomial"), lower=0, upper=0.1),
        "rho 0.99": made(Workload(300, 3000, 0.99)),
        "square": made(Workload(1000, 900, 0.5)),
        "float32": made(Workload(300, 10_000, 0.5), lambda X: X.astype(np.float32)),
    }


def timed(function) -> tuple:
    start = time.perf_counter()
    result = function()
    return result, time.perf_counter() - start


def measure(X, y, settings) -> list[str]:
    problem, building = timed(lambda: gk.Problem(X, y, **settings))
    path, solving = timed(lambda: gk.solve_path(problem))
    fit, cold = timed(lambda: gk.solve(problem, path.lams[-1]))
    report, checking = timed(lambda: gk.check_path(problem, path.lams, path.coefs, path.intercepts))
    assert path and fit and report
    times = [building, solving, cold, checking, timed(lambda: fit.report.gap)[1]]
    tracemalloc.start()
    gk.solve_path(problem)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [*(f"{1000 * t:.0f}" for t in times), f"{peak / 1e6:.0f}", str(path.n_nonzero[-1])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE")
    parser.add_argument("--scale", type=int, default=1)
    options = parser.parse_args()
    available = cases(options.scale)
    measure(*available["diabetes"]())  # imports are not timed
    header = (
        "Case|Shape|Problem, ms|Path, ms|Cold solve, ms|check_path, ms|Bounds, ms|Path, MB|Nonzero"
    )
    print(f"| {header.replace('|', ' | ')} |\n{'| --- ' * 9}|")
    for name in options.cases or available:
        X, y, settings = available[name]()
        cells = [name, "{:,} x {:,}".format(*X.shape), *measure(X, y, settings)]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
