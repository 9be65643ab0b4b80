"""14. Build a variable that leaves the path."""

G = [[1, 0, 0.6], [0, 1, 0.6], [0.6, 0.6, 1]]  # The last resembles both others.
a = [2, 2, 2.2]

lam = 2.1  # b = [0, 0, 0.1]
smaller_lam = 0.5  # b = [1.5, 1.5, 0], where C[2] = 0.4
