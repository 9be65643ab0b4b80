"""The `glmkkt` command."""
