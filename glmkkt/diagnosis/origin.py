"""What is known about the library that made a fit, so that an audit can speak its language."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Origin:
    """An adapter's account of a fit. With one, the objective is known and not merely stated."""

    library: str
    """Such as "scikit-learn Lasso"."""
    lam_name: str
    """What that library calls the strength: "alpha", "C", "lambda"."""
    to_library: Callable[[float], float]
    """Converts our lam to that library's units."""
    evidence: tuple[str, ...] = ()
    """Sentences: the library's own signs that it stopped short, such as an iteration limit hit."""
    advice: Mapping[str, str] = field(default_factory=dict)
    """For a cause, a sentence saying what to change in that library's words."""
    notes: tuple[str, ...] = ()
    """Sentences on how the objective was read, such as that liblinear penalizes the intercept."""
