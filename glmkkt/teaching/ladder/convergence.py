"""Rungs 18 to 21: when to stop, and how a run can seem to have converged."""

from __future__ import annotations

import numpy as np

from glmkkt.checks.kkt import check
from glmkkt.teaching import mistakes as m
from glmkkt.teaching.exercise import Attempt, Exercise, Task, Wrong
from glmkkt.teaching.judges import function, least_squares, numbers, question, require_optimal
from glmkkt.teaching.ladder.cases import fitting_cases, table
from glmkkt.teaching.ladder.counterexamples import example, stalls
from glmkkt.teaching.ladder.solvers import objective_change, step_change


def _stop_reason(d: float, V: float, t: int, max_iter: int, tol: float) -> str:
    if d <= tol and tol >= V:
        return "converged"
    return "limit" if t >= max_iter else "continue"


STOPPING_RULE = Exercise(
    "18_stopping_rule",
    "implement",
    [
        function(
            "objective_change",
            objective_change,
            table("before, after", (4.0, 3.0), (0.5, 0.25), (2.0, 3.0), (-4.0, -5.0), (7.0, 7.0)),
            {
                m.NO_FLOOR: lambda before, after: abs(after - before) / abs(before),
                m.NO_ABSOLUTE_VALUE: lambda before, after: (before - after) / max(1, abs(before)),
            },
        ),
        function(
            "stop_reason",
            _stop_reason,
            table(
                "d, V, t, max_iter, tol",
                *(
                    (d, V, t, 100, 1e-6)
                    for t in (5, 100)
                    for d, V in [(0.5, 0.5), (1e-9, 1e-9), (1e-9, 0.5), (0.5, 1e-9)]
                ),
                *[(0.01, 0.01, 1, 3, 0.01), (0.0, 0.02, 2, 3, 0.01), (0.0, 0.02, 3, 3, 0.01)],
                (0.0, float("nan"), 5, 100, 1e-6),
            ),
            {
                m.SMALL_CHANGE_AS_OPTIMAL: lambda d, V, *rest: _stop_reason(d, 0, *rest),
                m.ONE_TEST_ONLY: lambda d, V, *rest: _stop_reason(0, V, *rest),
                m.EITHER_TEST: lambda d, V, *rest: _stop_reason(0, min(d, V), *rest),
                m.LIMIT_AS_CONVERGENCE: lambda *case: _stop_reason(*case).replace(
                    "limit", "converged"
                ),
            },
        ),
    ],
    [
        "A run can pass its tests on the very last iteration. Which question comes first?",
        "Every comparison with NaN is False, so ask whether V is small, not whether it is large.",
    ],
)

JUDGE_A_TRACE = Exercise(
    "19_judge_a_trace",
    "judge",
    [
        question("run_a", "stalled", {m.SMALL_CHANGE_AS_OPTIMAL: "converged"}),
        question("run_b", "step too large", {m.LIMIT_AS_CONVERGENCE: "converged"}),
        question("run_c", "converged"),
        question("run_d_is_optimal", True),
        question("run_d_predictions_change", False, {m.MOVING_AS_UNSTABLE: True}),
        question("run_e_is_nearly_optimal", False, {m.UNITLESS_RESIDUAL: True}),
    ],
    [
        "Only V speaks about optimality. The objective tells you about progress.",
        "A safe step never raises the objective.",
        "For run E, work out V at b = 0, before the solver has done anything.",
    ],
)


def _judge_descent(attempt: Attempt) -> None:
    """Accept any minimizer. Tell a run that went uphill from one that stopped when it slowed."""
    X, y, lam, l1_ratio = attempt.case.values()
    problem = least_squares(X, y, l1_ratio)
    try:
        report = check(problem, lam, numbers(attempt.value, (problem.p,)))
    except Wrong as wrong:
        raise Wrong(str(wrong), m.STEP_TOO_LARGE if "finite" in str(wrong) else None) from None
    if not report:
        uphill = not report.objective <= problem.objective(lam, np.zeros(problem.p))
        slowed = not uphill and step_change(problem, lam, report.coef)[0] <= 1e-6
        mistake = m.STEP_TOO_LARGE if uphill else m.SMALL_CHANGE_AS_OPTIMAL if slowed else None
        require_optimal(report, "you returned", mistake)


REPAIR_PROXIMAL_GRADIENT = Exercise(
    "20_repair_proximal_gradient",
    "repair",
    [Task("proximal_gradient", _judge_descent, cases=fitting_cases())],
    [
        "One fault is in when it stops, and the other is in how far it steps.",
        "Stop when the KKT residual V is at most tol. You wrote V in exercise 4.",
        "L is the largest eigenvalue of X'X/n, plus the ridge weight. The diagonal is not enough.",
    ],
)

BUILD_A_STALL = Exercise(
    "21_build_a_stall",
    "counterexample",
    [example("X, y, lam", stalls)],
    [
        "One step size serves every column, and the steepest column sets it.",
        "Take two orthogonal columns in very different units. Let y depend on the small one only.",
    ],
)

EXERCISES = (STOPPING_RULE, JUDGE_A_TRACE, REPAIR_PROXIMAL_GRADIENT, BUILD_A_STALL)
