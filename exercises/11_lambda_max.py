"""11. lambda_max.

The model now has an unpenalized intercept, and neither y nor the columns are centered. The loss
is RSS/(2n), or the mean logistic negative log-likelihood: one formula serves both. The penalty is
    lam (l1_ratio sum|b| + (1 - l1_ratio) sum b^2/2).
"""

import numpy as np  # noqa: F401


def lambda_max(X, y, l1_ratio):
    """Return the smallest lam at which every slope is zero, for l1_ratio > 0."""
    raise NotImplementedError
