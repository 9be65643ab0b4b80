"""Time 10-fold cross-validation beside cv.glmnet and scikit-learn's LassoCV or ElasticNetCV.

    python benchmarks/cross_validation.py [WORKLOAD ...]

All use the same grid and folds. Each peer runs at the loosest tolerance at which its path on
all the rows passes `check_path` at 1e-6.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from paths import PEERS, Contest, best_time, find_commands
from workloads import WORKLOADS

import glmkkt as gk


def peer_time(contest: Contest, peer: str, command: list[str], folds: list, limit: float) -> str:
    _, families, exponents = PEERS[peer]
    for exponent in exponents if contest.workload.family in families else ():
        seconds, residual = contest.run(peer, command, 10.0**-exponent, limit / 5)
        if residual <= 1e-6:
            seconds, _ = contest.run(peer, command, 10.0**-exponent, limit, folds=folds, repeats=3)
        if seconds == np.inf:
            return f"over {limit:g} s"
        if residual <= 1e-6:
            return f"{seconds:.3g} s"
    return "-"


def row(name: str, commands: dict[str, list[str]], limit: float) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        contest = Contest(WORKLOADS[name], 0, Path(folder))
        folds = [1 + i % 10 for i in range(contest.problem.n)]
        assert gk.cross_validate(contest.problem, contest.lams, folds=folds)
        ours = best_time(lambda: gk.cross_validate(contest.build(), contest.lams, folds=folds), 3)
        return [name, f"{ours:.3g} s"] + [
            peer_time(contest, peer, commands[peer], folds, limit) if peer in commands else "-"
            for peer in ("glmnet", "sklearn")
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD")
    parser.add_argument("--limit", type=float, default=30, help="seconds allowed for one run")
    options = parser.parse_args()
    commands = find_commands([sys.executable])
    print("| Workload | glmkkt | cv.glmnet | scikit-learn |\n" + "| --- " * 4 + "|")
    for name in options.workloads or [name for name, w in WORKLOADS.items() if not w.density]:
        print(f"| {' | '.join(row(name, commands, options.limit))} |", flush=True)


if __name__ == "__main__":
    main()
