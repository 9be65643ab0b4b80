"""Why a fit, or a run of a solver, went wrong."""
