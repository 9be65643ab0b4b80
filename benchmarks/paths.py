"""Time certified 100-point paths beside whichever peers are installed.

    python benchmarks/paths.py [WORKLOAD ...] [--seed S] [--python OTHER_INTERPRETER]

Each peer runs at the loosest tolerance, in powers of ten, at which its whole path passes
`check_path` at 1e-6. It is dropped once it is slower than the best so far. glmkkt runs at its
defaults (tol=1e-8), and its time includes building the Problem and certifying the path.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np
from workloads import HEADLINE, WORKLOADS, Workload

import glmkkt as gk

HERE = Path(__file__).parent
ALL = ("gaussian", "binomial", "poisson")
GLMNET_DEFAULT = 1e-7
PEERS = {  # name: (module, families, exponents of the tolerances to try)
    "lars": ("sklearn", ("gaussian",), [0]),
    "glmnet": (None, ALL, range(10, 21)),
    "adelie": ("adelie", ALL, range(9, 21)),
    "sklearn": ("sklearn", ("gaussian",), range(5, 13)),
    "celer": ("celer", ("gaussian",), range(5, 14)),
    "skglm": ("skglm", ("gaussian", "binomial"), range(5, 11)),
    "glum": ("glum", ALL, range(4, 11)),
}


def best_time(function, repeats: int = 7) -> float:
    first = timeit.timeit(function, number=1)
    more = timeit.repeat(function, number=1, repeat=min(repeats - 1, int(5 / first)))
    return min([first, *more])


def find_commands(interpreters: list[str]) -> dict[str, list[str]]:
    """The command that runs each peer that is installed."""
    commands = {}
    for peer, (module, _, _) in PEERS.items():
        if module is None:
            probe = ["Rscript", "-e", "library(glmnet); library(jsonlite)"]
            options = [(probe, "run_glmnet.R")] if shutil.which("Rscript") else []
        else:
            options = [([py, "-c", f"import {module}"], "run_peer.py") for py in interpreters]
        for probe, script in options:
            if subprocess.run(probe, capture_output=True).returncode == 0:
                commands[peer] = [probe[0], str(HERE / script)]
                break
    return commands


class Contest:
    """One workload, written to a folder that the peers read."""

    def __init__(self, workload: Workload, seed: int, folder: Path) -> None:
        self.workload, self.folder = workload, folder
        self.X, self.y = workload.data(seed)
        self.problem = self.build()
        self.lams = gk.lambda_sequence(self.problem)
        files = {"X": self.X, "y": self.y, "lams": self.lams}
        if workload.density:
            cells = self.X.tocoo()
            files |= {"X": cells.data, "rows": cells.row, "columns": cells.col}
        for name, values in files.items():
            values.astype(float).ravel("F").tofile(folder / name)

    def build(self) -> gk.Problem:
        w = self.workload
        return gk.Problem(
            self.X, self.y, family=w.family, l1_ratio=w.l1_ratio, standardize=bool(w.density)
        )

    def ours(self) -> float:
        path = gk.solve_path(self.problem, self.lams)
        assert gk.check_path(self.problem, self.lams, path.coefs, path.intercepts, tol=1e-8)
        return best_time(lambda: gk.solve_path(self.build(), self.lams))

    def run(self, peer: str, command: list[str], tol: float, limit: float, **more) -> tuple:
        """(seconds, largest relative residual); both are inf on a failure, or past `limit`."""
        job = vars(self.workload) | {"peer": peer, "tol": tol, "repeats": 1} | more
        job["sparse"] = bool(self.workload.density)
        (self.folder / "job.json").write_text(json.dumps(job))
        try:
            subprocess.run([*command, self.folder], capture_output=True, check=True, timeout=limit)
        except subprocess.TimeoutExpired:
            return np.inf, np.inf
        except subprocess.CalledProcessError as error:
            print(f"  {peer} failed: {error.stderr.decode().strip()[-300:]}", file=sys.stderr)
            return np.inf, np.inf
        out = np.fromfile(self.folder / "out")
        fits = out[1:].reshape((self.problem.p + 1, -1), order="F")
        if fits.shape[1] < len(self.lams):
            return out[0], np.inf
        report = gk.check_path(self.problem, self.lams, fits[1:], fits[0])
        return out[0], report.relative_residuals.max()

    def fastest_peer(self, commands: dict[str, list[str]], limit: float) -> tuple[str, float]:
        name, best = "none", np.inf
        for peer, command in commands.items():
            w, (_, families, exponents) = self.workload, PEERS[peer]
            unsuited = (peer == "lars" and w.l1_ratio < 1) or (w.density and peer != "glmnet")
            for exponent in [] if unsuited or w.family not in families else exponents:
                tol, patience = 10.0**-exponent, min(limit, 30 + 3 * best)
                seconds, residual = self.run(peer, command, tol, patience)
                if residual <= 1e-6 and seconds < 1.5 * best:
                    seconds = min(seconds, self.run(peer, command, tol, limit, repeats=7)[0])
                print(f"  {peer} at {tol:g}: {seconds:.3g} s, {residual:.1e}", file=sys.stderr)
                if residual <= 1e-6 and seconds < best:
                    name, best = peer, seconds
                if residual <= 1e-6 or seconds >= 1.5 * best or seconds == np.inf:
                    break
        return name, best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=", ".join(WORKLOADS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--python", action="append", default=[], help="where more peers live")
    parser.add_argument("--limit", type=float, default=120, help="seconds allowed for one run")
    options = parser.parse_args()
    commands = find_commands([sys.executable, *options.python])
    print(f"Peers found: {', '.join(commands) or 'none'}\n")
    print(
        "| Workload | glmkkt | Fastest certified peer | Ratio | glmnet's default | Its residual |"
    )
    print("| --- | --- | --- | --- | --- | --- |")
    ratios = {}
    for name in options.workloads or WORKLOADS:
        with tempfile.TemporaryDirectory() as folder:
            contest = Contest(WORKLOADS[name], options.seed, Path(folder))
            ours, (peer, theirs) = contest.ours(), contest.fastest_peer(commands, options.limit)
            default = "- | -"
            if command := commands.get("glmnet"):
                loose = contest.run("glmnet", command, GLMNET_DEFAULT, options.limit, repeats=7)
                default = f"{loose[0]:.3g} s | {loose[1]:.0e}"
        rival = "none | -"
        if theirs < np.inf:
            ratios[name] = theirs / ours
            rival = f"{peer}, {theirs:.3g} s | {ratios[name]:.1f}"
        print(f"| {name} | {ours:.3g} s | {rival} | {default} |", flush=True)
    if all(name in ratios for name in HEADLINE):
        mean = np.exp(np.mean([np.log(ratios[name]) for name in HEADLINE]))
        print(f"\nGeometric mean of the first six ratios: {mean:.1f}")


if __name__ == "__main__":
    main()
