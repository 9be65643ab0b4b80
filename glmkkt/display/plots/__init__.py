"""Every plot. Each function draws on `ax`, or on a new figure, and returns the axes."""

from glmkkt.display.plots.convergence import plot_contours, plot_diagnosis
from glmkkt.display.plots.correlations import plot_report
from glmkkt.display.plots.paths import plot_path, plot_path_report
from glmkkt.display.plots.selection import plot_cross_validation, plot_validation
from glmkkt.display.plots.warm_start import plot_start_costs, plot_warm_starts

__all__ = [
    "plot_contours",
    "plot_cross_validation",
    "plot_diagnosis",
    "plot_path",
    "plot_path_report",
    "plot_report",
    "plot_start_costs",
    "plot_validation",
    "plot_warm_starts",
]
