"""Solvers: each method is a generator of iterates, and one driver decides when to stop."""
