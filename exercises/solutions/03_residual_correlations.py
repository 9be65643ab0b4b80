"""3. Residual correlations."""


def residual_correlations(X, y, b):
    return X.T @ (y - X @ b) / len(y)
