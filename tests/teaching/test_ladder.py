"""The exercises: what passes, what does not, and whether their stated facts are true."""

import re
from fractions import Fraction

import numpy as np
import pytest

import glmkkt as gk
from glmkkt.teaching import grade
from glmkkt.teaching.ladder import LADDER
from tests.teaching.students import SOLUTIONS, STARTERS, file_name, marked, solution


def answers(number):
    names = {}
    exec(solution(number), names)
    return names


def test_every_starter_fails_and_only_those_to_repair_count_as_started():
    grades = grade(STARTERS, timeout=60)
    assert not grades
    assert [mark.status for mark in grades] == [
        "failed" if each.kind == "repair" else "not started" for each in LADDER
    ]


def test_every_solution_passes():
    grades = grade(SOLUTIONS, timeout=60)
    assert grades, grades
    assert grades.score == len(LADDER) >= 16


def test_the_files_and_the_guide_follow_the_ladder():
    numbers = list(range(1, len(LADDER) + 1))
    assert [each.number for each in LADDER] == numbers
    for folder in (STARTERS, SOLUTIONS):
        assert sorted(file.name for file in folder.glob("*.py")) == list(map(file_name, numbers))
    guide = (STARTERS.parent / "docs" / "teaching.md").read_text(encoding="utf-8")
    ranges = re.findall(r"\| (\d+)(?:-(\d+))? \|$", guide, re.MULTILINE)
    assert [k for low, high in ranges for k in range(int(low), int(high or low) + 1)] == numbers


LIBRARY = {
    4: "kkt_residual = lambda b, C, lam, mix: "
    "gk.check(gk.Problem.from_gram(np.eye(len(b)), C + b, l1_ratio=mix), lam, b).residual",
    7: "sweep = lambda X, y, b, lam, mix: gk.solve(gk.Problem(X, y, l1_ratio=mix, "
    "fit_intercept=False), lam, method='cd', start=b, max_iter=1, tol=0).coef",
    11: "lambda_max = lambda X, y, mix: gk.lambda_max(gk.Problem(X, y, l1_ratio=mix))",
    9: "coordinate_descent = lambda X, y, lam, mix: "
    "gk.solve(gk.Problem(X, y, l1_ratio=mix, fit_intercept=False), lam).coef",
}


@pytest.mark.filterwarnings("ignore::glmkkt.ConvergenceWarning")
@pytest.mark.parametrize(
    ("number", "change"),
    [
        *((number, f"import glmkkt as gk; {line}") for number, line in LIBRARY.items()),
        (1, "import numpy as np; C = np.array(C); first_holds = np.True_; inside_holds = 'false'"),
        (2, "from fractions import Fraction; elastic_net = (1, Fraction(-1, 2))"),
        (2, "import sympy; summed_lam = sympy.Rational(50, 5)"),
        (5, "X, y, lam, first, second = [[3, -3]], [2], 3, [1 / 3, 0], [0.1, 0.1 - 1 / 3]"),
        (6, ("(z, t)", "(z, t, /)")),
        (9, ("enumerate(X.T)", "list(enumerate(X.T))[::-1]")),  # It finds another minimizer.
        (
            12,
            (
                "return lam_max * ratio ** np.linspace(0, 1, n_lambda)",
                "return list(np.logspace(np.log10(lam_max), np.log10(lam_max * ratio), n_lambda))",
            ),
        ),
        (13, "enters_first = ' Age'"),
        (14, "G, a, lam, smaller_lam = [[1, 2], [2, 5]], [3, 5], 4, 1 / 2"),
        (17, ("(b != 0) |", "coefs.any(axis=1) |")),
        (17, (">= 2 * lams[k]", "> 2 * lams[k]")),
        (21, "X, y, lam = [[1, 0], [0, 5000], [0, 0]], [9, 0, 1], 0.5"),
        (23, "optimal = 'c'"),
    ],
)
def test_other_right_answers_pass(tmp_path, number, change):
    mark = marked(tmp_path, number, change)
    assert mark, mark


@pytest.mark.parametrize(
    ("number", "change", "words"),
    [
        (1, "C = ...", "C: not answered yet"),
        (1, "first_holds = 'yes'", "True or False"),
        (1, "del C", "does not define C"),
        (2, "summed_lam = 10.01", "without rounding"),
        (2, "summed_lam = '10'", "without quotes"),
        (10, "probability = 0,4", "a point, not a comma"),
        (3, ("return ", ""), "Is a return missing?"),
        (3, ("len(y)", "len(y) * float('nan')"), "must be finite"),
        (3, ("X.T @", "X.T *"), "a vector of length 1"),
        (6, ("np.maximum", "max"), "soft_threshold(z = [3, -0.5], t = 1)\nLine"),
        (6, ("return", "return 1j *"), "must be one number"),
        (6, ("return", "return np.ones(10**6) *"), "1,000,000 entries"),
        (4, ("b == 0", "abs(b) < 1e-6"), "b = [1e-09]"),
        (5, "second = first", "must differ"),
        (5, "second = [3, -1]", "second is [3, -1], which is not optimal"),
        (5, "second = [0.6666666, 1.3333333]", "not exactly"),
        (5, "lam = 0", "must be positive"),
        (5, "y = ...", "y is not answered yet"),
        (5, "X = [1, 1]", "a list of rows"),
        (5, "X = [[1, 1], [1]]", "shape (2, 2)"),
        (5, "X = [[1] * 9] * 2", "within 8 by 8"),
        (5, "X = [[0, 0], [0, 0]]", "not optimal"),
        (5, "y = [1e300, 1]", "sizes from 1e-6 to 1e6"),
        (14, "lam, smaller_lam = smaller_lam, lam", "must be below"),
        (14, "smaller_lam = 1.5", "No coefficient is nonzero in the first and zero"),
        (14, "G[0][1] = 0.1", "symmetric"),
        (14, "G = [[1, 1, 1]] * 3", "positive definite"),
        (14, "G = G[:2]", "shape (3, 3)"),
        (17, ("return coefs", "return coefs.T"), "shape (2, 4)"),
        (17, (">= 2 * lams[k] - lams[k - 1]", ">= 0"), "column 1, which the strong rule drops"),
        (17, ("keep, b)", "np.flatnonzero(keep), b)"), "True or False per column"),
        (17, ("~keep & (np.abs(C) > lams[k])", "keep"), "again and again"),
        (
            17,
            (
                "b = solve(lams[k], keep, b)",
                "b = np.sign(X.T @ y) * np.maximum(abs(X.T @ y) / 2 - lams[k], 0) / 2",
            ),
            "did not call solve",
        ),
        (21, "X = [[1, 0], [0, 1]]", "visible progress"),
        (21, "y = [0, 2]", "too near the minimum"),
        (21, "X = [[0, 0], [0, 0]]", "all zeros"),
        (24, "a = [4, 2]", "the solver is right here"),
    ],
)
def test_a_wrong_answer_is_told_what_is_wrong(tmp_path, number, change, words):
    mark = marked(tmp_path, number, change)
    assert mark.status == "failed"
    assert words in mark.message


def test_the_smallest_failing_case_is_shown_with_what_it_printed(tmp_path):
    mark = marked(tmp_path, 6, ("return np.sign(z) *", "print('z is', z); return"))
    assert mark.message == "soft_threshold(z = -3, t = 1)\nyou returned 2; expected -2."
    assert mark.printed == "z is -3.0"


def test_a_written_answer_is_not_given_away(tmp_path):
    assert "0.32" not in str(marked(tmp_path, 10, "lasso_lambda_max = 0.28"))


def test_the_answers_by_hand_are_exact():
    G = [[1, 0.5], [0.5, 1]]
    report = gk.exact.check(gk.Problem.from_gram(G, [-1.1, -0.3]), 0.3, [-0.8, 0])
    assert report.optimal
    assert [float(each) for each in report.correlations] == answers(1)["C"]
    orthogonal = gk.Problem.from_gram(np.eye(3), [2.5, -1.5, 0.4])
    assert gk.exact.check(orthogonal, 1, answers(2)["orthogonal"]).optimal
    mixed = gk.Problem.from_gram(G, [1.75, -0.75], l1_ratio=0.5)
    assert gk.exact.check(mixed, 1, answers(2)["elastic_net"]).optimal
    X = np.transpose([[2, 1, 0, 1, 0], [0, 0, 2, 1, 1]])
    for l1_ratio, name in [(1, "lasso_lambda_max"), (0.5, "elastic_net_lambda_max")]:
        problem = gk.Problem(X, [1, 1, 0, 0, 0], family="binomial", l1_ratio=l1_ratio)
        assert gk.exact.lambda_max(problem) == Fraction(str(answers(10)[name]))


def test_the_path_to_read_is_a_real_one():
    rows = re.findall(r"^    \d.*", (STARTERS / file_name(13)).read_text(), re.MULTILINE)
    table = np.array([row.split() for row in rows], dtype=float)
    problem = gk.Problem.from_gram([[1, 0, 0.6], [0, 1, 0.6], [0.6, 0.6, 1]], [3, 2.8, 3.2])
    fits = gk.solve_path(problem, table[:, 0]).coefs.T
    assert fits == pytest.approx(table[:, 1:], abs=5e-4)


def test_the_traces_to_judge_are_real_ones():
    rows = re.findall(r"^    \d.*", (STARTERS / file_name(19)).read_text(), re.MULTILINE)
    table = np.array([row.split() for row in rows], dtype=float)
    problem = gk.Problem([[1]], [2], fit_intercept=False)
    for column, step in [(1, 1e-9), (3, 2.5), (5, 0.99)]:
        b = np.zeros(1)
        for F, V in table[:, column : column + 2]:
            report = gk.check(problem, 1, b)
            assert report.objective == pytest.approx(F, abs=5e-10)
            assert report.residual == pytest.approx(V, rel=1e-6)
            b = gk.soft_threshold(b + step * report.correlations, step)


def test_the_fits_to_audit_are_what_the_solution_says():
    problem = gk.Problem([[1, 2], [1, -2], [-1, 2], [-1, -2]], [6, 2, 0, -4])
    fits, key = {"A": [2.75, 0.9375], "B": [2, 0.5], "C": [2, 0.75], "D": [3, 1]}, answers(23)
    assert [name for name in fits if gk.check(problem, 1, fits[name], 1)] == [key["optimal"]]
    assert gk.check(problem, key["lam_of_a"], fits["A"], 1)
    assert gk.check(problem.replace(standardize=True), 1, fits[key["standardized"]], 1)
    assert gk.check(problem, 0, fits[key["refitted"]], 1)
