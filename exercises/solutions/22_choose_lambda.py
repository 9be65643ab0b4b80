"""22. Choose lam."""

import numpy as np


def deviance_explained(y, fitted):
    return 1 - np.sum((y - fitted) ** 2) / np.sum((y - y.mean()) ** 2)


def choose_by_size(coefs, explained, most):
    small_enough = np.flatnonzero(np.count_nonzero(coefs, axis=0) <= most)
    return small_enough[explained[small_enough].argmax()]


def choose_by_validation(coefs, X_train, y_train, X_valid, y_valid):
    errors = y_valid[:, None] - X_valid @ coefs
    return np.mean(errors**2, axis=0).argmin()
