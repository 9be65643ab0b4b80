"""The same checks in exact arithmetic, with no tolerance anywhere.

Fractions and sympy numbers are kept. A float is read as the decimal it prints as, so 0.4 is
2/5; `binary=True` reads the value that is stored instead.
"""

from glmkkt.exact.kkt import ExactReport, check
from glmkkt.exact.solver import solve
from glmkkt.exact.threshold import lambda_max

__all__ = ["ExactReport", "check", "lambda_max", "solve"]
