"""5. Build a lasso with two minimizers.

The conditions tell you that a fit is a minimizer, not that it is the only one. Give data and
two different coefficient vectors that both minimize RSS/(2n) + lam sum|b|, with no intercept.

Any example passes, up to 8 rows and 8 columns. It is checked exactly, so write 1/3, not 0.333.
"""

X = ...  # a list of rows
y = ...
lam = ...  # positive

first = ...
second = ...
