"""13. Read a path.

A lasso was fitted to three correlated predictors, each fit starting from the one before. The
program did not standardize them. Weight is in kilograms.

    lam     dose    weight  age
    3.2     0       0        0
    3.0     0       0        0.200
    2.5     0.125   0        0.625
    2.0     0.743   0.543    0.429
    1.0     2.000   1.800    0
    0.1     3.029   2.829   -0.214
"""

# Each answer is "dose", "weight" or "age".
enters_first = ...
leaves_and_returns = ...

# True or False: a coefficient that shrinks while lam falls proves that the solver has a bug.
must_be_a_bug = ...

# True or False: entering first shows that a predictor is statistically significant.
first_is_significant = ...

# True or False: with weight in grams, the predictors would enter in the same order.
same_order_in_grams = ...

# True or False: the first fit is exact and the rest start warm, so they need no KKT check.
warm_starts_suffice = ...
