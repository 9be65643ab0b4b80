"""5. Build a lasso with two minimizers."""

X = [[1, 1], [-1, -1]]  # One column twice, with mean square 1.
y = [3, -3]
lam = 1  # One copy alone would get S(3, 1) = 2.

first = [2, 0]
second = [0.5, 1.5]  # Any split of 2 into parts of one sign has the same fit and penalty.
