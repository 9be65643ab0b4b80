"""2. Solve by hand.

With G = X'X/n and a = X'y/n the objective is, up to a constant,
    b'Gb/2 - a'b + lam (l1_ratio sum|b| + (1 - l1_ratio) sum b^2/2).
Turn its optimality conditions into equations for b, and replace each ... below.
"""

# The minimizer, as a list, for G = I, a = [2.5, -1.5, 0.4], lam = 1 and l1_ratio = 1.
orthogonal = ...

# The minimizer for G = [[1, 0.5], [0.5, 1]], a = [1.75, -0.75], lam = 1 and l1_ratio = 0.5.
# Its first coefficient is positive and its second is negative.
elastic_net = ...

# You fitted n = 50 rows at lam = 0.2. Another program minimizes RSS/2 + lam sum|b|, without
# the 1/n. Which lam makes it give your fit?
summed_lam = ...
