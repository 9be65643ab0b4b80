"""8. One step of proximal gradient.

The objective has no intercept:
    RSS/(2n) + lam (l1_ratio sum|b| + (1 - l1_ratio) sum b^2/2).
Split it into a smooth part, the loss and the ridge term, and the L1 part. Take a gradient step
on the smooth part to reach a point z. Then return the point u that minimizes
    sum (u - z)^2 / (2 step) + the L1 part at u.
"""

import numpy as np  # noqa: F401


def proximal_step(X, y, b, lam, l1_ratio, step):
    """Return the coefficients after one step of this size from b, and leave b as it was."""
    raise NotImplementedError
