"""22. Choose lam.

A path offers many fits, all of them optimal. Which one to use is another question. Below, coefs
has one row per predictor and one column per fit, and the fits count from 0.
"""

import numpy as np  # noqa: F401


def deviance_explained(y, fitted):
    """Return 1 - deviance / null deviance for least squares. The null model has an intercept."""
    raise NotImplementedError


def choose_by_size(coefs, explained, most):
    """Return the position of the fit that explains most, of those with at most `most` nonzeros."""
    raise NotImplementedError


def choose_by_validation(coefs, X_train, y_train, X_valid, y_valid):
    """Return the position of the fit that should predict new rows best, in squared error.

    The path was fitted to the training rows, with no intercept. You may not need every argument.
    """
    raise NotImplementedError
