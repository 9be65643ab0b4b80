"""24. Break a solver."""

G = [[1, 0.5], [0.5, 1]]
a = [4, 0]  # With b = [3, 0], C[1] = -1.5, so the dropped column is needed.
lam = 1
