"""16. The strong rule.

A zero coefficient stays zero while |C[j]| is within the threshold lam * l1_ratio. The strong rule
guesses that, on the way from lam down to next_lam, no C[j] moves further than the threshold
does. It drops the columns that could not then reach the new threshold.
"""

import numpy as np  # noqa: F401


def strong_rule(b, C, lam, next_lam, l1_ratio):
    """Return True for each column to keep at next_lam. b is the fit at lam, with its C.

    Keep the active columns, and every column that could reach or pass the new threshold.
    """
    raise NotImplementedError
