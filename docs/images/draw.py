"""Draw the README's picture: python docs/images/draw.py"""

from pathlib import Path

import matplotlib.pyplot as plt
from sklearn.linear_model import Lasso

import glmkkt as gk


def main() -> None:
    data = gk.datasets.diabetes()
    model = Lasso(alpha=5).fit(data.X, data.y)
    problem = gk.Problem(data.X, data.y, standardize=True, names=data.names)
    figure, ax = plt.subplots(figsize=(7.5, 3.4), layout="constrained")
    gk.explain(problem, 5, model.coef_, model.intercept_).plot(ax)
    figure.savefig(Path(__file__).with_name("failing-fit.png"), dpi=90)


if __name__ == "__main__":
    main()
