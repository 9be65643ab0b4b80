"""18. A stopping rule."""


def objective_change(before, after):
    return abs(after - before) / max(1, abs(before))


def stop_reason(d, V, t, max_iter, tol):
    if all(measure <= tol for measure in (d, V)):
        return "converged"
    return "limit" if t >= max_iter else "continue"
