"""18. A stopping rule.

A solver should stop on evidence, and say why it stopped. It has two measures to go by: the
relative change d in the objective over the last iteration, and the KKT residual V.
"""


def objective_change(before, after):
    """Return d: the size of the change, over the size of `before` or 1, whichever is larger."""
    raise NotImplementedError


def stop_reason(d, V, t, max_iter, tol):
    """Return "converged", "limit" or "continue", after t of at most max_iter iterations.

    A run has converged only if both measures are at most tol. A broken run may give V = NaN.
    """
    raise NotImplementedError
