"""Two real data sets, and a simulator of wide, correlated data."""

from glmkkt.datasets.dataset import Dataset, breast_cancer, diabetes
from glmkkt.datasets.simulation import simulate

__all__ = ["Dataset", "breast_cancer", "diabetes", "simulate"]
