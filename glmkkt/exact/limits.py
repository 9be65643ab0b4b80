"""The sizes that exact arithmetic accepts. Its numbers grow as it works, so they are modest."""

CELLS = 2_000_000
"""Entries of X."""
UNKNOWNS = 100
"""Coefficients that are solved for together, and so also the columns of G."""
DIGITS = 6_000
"""Digits in the determinant of such a system: about 40 an unknown for full-precision floats."""
IRRATIONALS = 4
"""Different irrational numbers, such as √2, in a problem. Each can double the length of all."""
IRRATIONAL_COLUMNS = 3
IRRATIONAL_ROWS = 100
"""The size of a problem that has any."""
PATH_COLUMNS = 200
PATH_RANK = 40
"""The smaller of n and p, for a lasso path."""
ELASTIC_NET_PATH_COLUMNS = 2


class TooLargeError(ValueError):
    """The input is past a stated size limit."""


def require_within(size: int, limit: int, what: str) -> None:
    """Refuse a size that is past its limit. `what` describes it, with {} for the size."""
    if size > limit:
        raise TooLargeError(
            f"{what.format(f'{size:,}')}, which is too large for exact arithmetic: the limit is "
            f"{limit:,}. The floating-point functions, such as glmkkt.check, have no such limit."
        )


def require_unknowns(count: int, owner: str) -> None:
    """Refuse a linear system with too many unknowns."""
    require_within(count, UNKNOWNS, owner + " has {} coefficients to solve for")
