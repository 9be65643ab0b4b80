"""17. A path with warm starts and the strong rule.

Fit the lasso, RSS/(2n) + lam sum|b| with no intercept, along a falling grid. You are lent a solver:

    solve(lam, keep, start)

returns all p coefficients of the best fit that uses only the columns where the boolean array
keep is True. It iterates from the p coefficients in start.

At each lam, start from the last fit, and begin with only the columns that the strong rule keeps:
those that are active or have |C[j]| >= 2 lam - last_lam. The grader watches your calls. The
rule is a guess, but every fit that you return must be optimal for the whole problem.
"""

import numpy as np  # noqa: F401


def lasso_path(X, y, lams, solve):
    """Return an array with p rows and one column per lam. lams[0] is lambda_max."""
    raise NotImplementedError
