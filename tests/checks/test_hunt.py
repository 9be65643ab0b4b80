"""A slice of the hunt for wrong verdicts, against a referee that works to 130 digits."""

from benchmarks.hunt import hunt

ONCE_WRONG = [83, 118, 145, 1211, 1897, 2036, 2995]


def test_no_claim_about_the_code_fails():
    results = list(hunt([*range(45), *ONCE_WRONG]))
    failures = {(seed, claim) for seed, claim, holds in results if not holds}
    assert failures <= {(1211, "float64 can hold the minimizer")}
    assert {"a wrong fit fails", "a right fit passes"} <= {claim for _, claim, _ in results}
