"""Verdicts and bounds. Nothing here imports a solver, so no verdict depends on one."""
