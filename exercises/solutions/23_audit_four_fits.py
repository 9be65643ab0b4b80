"""23. Audit four fits."""

optimal = "C"  # Its residual correlations are [1, 1].

lam_of_a = 0.25  # Its correlations are [0.25, 0.25], which is lam / n.

standardized = "B"  # [1, 2]: lam times each column's standard deviation.

refitted = "D"  # [0, 0]

a_must_have_a_bug = False  # It is exactly right for the loss RSS/2.
