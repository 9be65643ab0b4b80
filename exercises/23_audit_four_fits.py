"""23. Audit four fits.

You want the minimizer of RSS/(2n) + lam sum|b| at lam = 1, with an intercept, for

    X = [[1, 2], [1, -2], [-1, 2], [-1, -2]]        y = [6, 2, 0, -4]

Four programs were each asked for "the lasso with penalty 1". All gave the intercept 1, but:

    A: [2.75, 0.9375]      B: [2, 0.5]      C: [2, 0.75]      D: [3, 1]

Work by hand, or use glmkkt.check and glmkkt.explain.
"""

# The letter, in quotes, of the fit that minimizes your objective.
optimal = ...

# The lam at which fit A minimizes your objective.
lam_of_a = ...

# The letter of the program that penalized the coefficients of standardized columns.
standardized = ...

# The letter of the program that chose the variables, then refitted them without a penalty.
refitted = ...

# True or False: program A must have a bug.
a_must_have_a_bug = ...
