"""A slice of the hunt for wrong verdicts, against a referee that works to 130 digits."""

import pytest

from benchmarks.hunt import LIMITS, hunt


@pytest.mark.parametrize("start", [0, 30])
def test_no_claim_fails(start):
    results = list(hunt(range(start, start + 30)))
    assert [
        (seed, claim) for seed, claim, holds in results if not holds and claim not in LIMITS
    ] == []
    assert {"a wrong fit fails", "a right fit passes"} <= {claim for _, claim, _ in results}
