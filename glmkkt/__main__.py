"""`python -m glmkkt`."""

from glmkkt.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
