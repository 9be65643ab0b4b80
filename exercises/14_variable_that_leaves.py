"""14. Build a variable that leaves the path.

A weaker penalty does not always mean more variables. Give a lasso, b'Gb/2 - a'b + lam sum|b|,
in which some coefficient is nonzero at lam and exactly zero at smaller_lam.

G must be symmetric and positive definite, and at most 8 by 8. The grader solves your problem
exactly and shows both minimizers, so you can experiment.
"""

G = ...  # a list of rows
a = ...

lam = ...
smaller_lam = ...  # positive
