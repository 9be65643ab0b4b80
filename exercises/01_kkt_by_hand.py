"""1. Check a fit by hand.

The lasso minimizes RSS/(2n) + lam sum|b|. Its conditions concern the residual correlations
C = X'(y - Xb)/n, and all you need of the data is G = X'X/n and a = X'y/n. Here

    G = [[1.0, 0.5],      a = [-1.1, -0.3],      lam = 0.3,
         [0.5, 1.0]]

and someone offers the fit b = [-0.8, 0]. Use pen and paper, and replace each ... below.
"""

# The residual correlations at b, as a list of two numbers.
C = ...

# True or False: the condition on b[0] holds. And the one on b[1]?
first_holds = ...
second_holds = ...

# These come from other fits, also at lam = 0.3. True or False: the condition holds.
opposite_holds = ...  # b[j] = -0.5 and C[j] = 0.3
inside_holds = ...  # b[j] = 0.7 and C[j] = 0.1
boundary_holds = ...  # b[j] = 0 and C[j] = -0.3

# True or False: a zero that meets its condition shows that the predictor has no real effect.
shows_no_effect = ...
