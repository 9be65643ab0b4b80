"""Score the conformance kit on the faulty and correct solvers under tests/testing/.

    python -m benchmarks.conformance                 # everything: about five minutes
    python -m benchmarks.conformance unseen          # one collection
    python -m benchmarks.conformance --only ADMM --messages

A solver counts once for each family that it applies to. Misses and false accusations are listed.
"""

import argparse
import statistics
import time
from functools import partial

import glmkkt as gk
from glmkkt.testing import shrink
from tests.testing import correct, faulty, unseen

COLLECTIONS = {
    "tuning": {"faulty": faulty.FAULTY, "correct": correct.CORRECT},
    "unseen": {"faulty": unseen.FAULTY, "correct": unseen.CORRECT},
}


def run(solver, family, seed):
    """The failure, or None, and the processor time taken."""
    start, failure = time.process_time(), None
    try:
        gk.testing.check_solver(partial(solver, family), family=family, seed=seed)
    except gk.testing.SolverFailure as error:
        failure = error
    return failure, time.process_time() - start


def score(title, solvers, should_fail, options):
    failed, seconds = 0, []
    for name, (families, solver) in solvers.items():
        for family in families if options.only in name else ():
            failure, took = run(solver, family, options.seed)
            failed += failure is not None
            seconds.append(took)
            if (failure is not None) != should_fail:
                print(f"  {'missed' if should_fail else 'ACCUSED'}: {name}, {family}", flush=True)
            if failure and options.messages:
                print(f"--- {name}, {family}\n{failure}\n")
    if seconds:
        print(
            f"{title}: {'caught' if should_fail else 'accused'} {failed} of {len(seconds)}; "
            f"median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("collection", nargs="?", choices=COLLECTIONS)
    parser.add_argument("--only", default="", help="only solvers whose name contains this")
    parser.add_argument("--messages", action="store_true", help="shrink and print each failure")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not options.messages:
        shrink.SECONDS = 0
    for collection in [options.collection] if options.collection else COLLECTIONS:
        for kind, solvers in COLLECTIONS[collection].items():
            score(f"{collection}, {kind}", solvers, kind == "faulty", options)


if __name__ == "__main__":
    main()
