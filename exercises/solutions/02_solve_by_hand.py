"""2. Solve by hand."""

orthogonal = [1.5, -0.5, 0]  # Each a[j] moves 1 towards zero, and stops there.

elastic_net = [1, -0.5]  # (G + 0.5 I) b = a - 0.5 [1, -1] = [1.25, -0.25]

summed_lam = 10  # Multiply the whole objective by n = 50.
