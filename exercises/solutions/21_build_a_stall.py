"""21. Build a stall."""

X = [[10_000, 0], [0, 1]]  # The first column makes the step 2e-8.
y = [0, 6]  # Only the second matters, and its minimizer is 4.
lam = 1
