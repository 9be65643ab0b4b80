"""Refuse a file that cannot be read, or must not be written, before any work is done."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

SIZE_LIMIT = 500_000_000
"""The largest input, in bytes."""
PICKLES = {".pkl", ".pickle", ".joblib"}
NOT_TEXT = {".xlsx", ".xls", ".ods", ".mat", ".npy", ".npz", ".parquet", ".rdata", ".rda", ".gz"}


def require_input(path: Path) -> None:
    """Raise unless this is a file of a kind and a size that is read."""
    size, suffix = path.stat().st_size, path.suffix.lower()
    if not path.is_file():
        raise ValueError(f"{path} is a {'folder' if path.is_dir() else 'stream'}, not a file.")
    if suffix in PICKLES:
        raise ValueError(
            f"{path} is a pickle. Loading one can run code, so glmkkt never does: save the "
            "numbers as CSV, or call glmkkt.verify in Python."
        )
    if suffix in NOT_TEXT:
        raise ValueError(f"{path} is a {suffix} file, not a text table. Save it as CSV.")
    if not size:
        raise ValueError(f"{path} is empty.")
    if size > SIZE_LIMIT:
        raise ValueError(
            f"{path} has {size / 1e6:,.1f} MB, but the limit is {SIZE_LIMIT / 1e6:,.0f} MB. "
            "Use glmkkt from Python for larger data."
        )


def require_outputs(outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
    """Raise unless each output has a folder to go in, and is no input under any name."""
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise ValueError(f"--out and --plot both name {outputs[0]}.")
    for path in outputs:
        if path.is_dir():
            raise ValueError(f"{path} is a folder, not a file.")
        if not path.parent.is_dir():
            raise ValueError(f"{path} cannot be written: there is no folder {path.parent}.")
        if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
            raise ValueError(f"{path} is an input of this command, so it is not overwritten.")
