"""24. Break a solver.

A classmate speeds up the lasso, b'Gb/2 - a'b + lam sum|b|, like this:

    1. Drop every column with |a[j]| <= lam, since its condition holds at zero.
    2. Solve exactly on the columns that are left, and give the dropped ones zero.

It agrees with a trusted library on the one data set that they tried. Give a problem on which it
is wrong. G must be symmetric and positive definite, and at most 8 by 8.
"""

G = ...  # a list of rows
a = ...
lam = ...  # positive
