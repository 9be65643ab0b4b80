"""Run the notebooks from top to bottom, and store their outputs in them."""

import argparse
import base64
import io
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from PIL import Image

KERNEL_ENVIRONMENT = {
    "IPYKERNEL_CELL_NAME": "<cell>",  # or a warning would name a temporary file
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "TQDM_DISABLE": "1",
}
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
COLOURS = 128


def execute(path: Path) -> nbformat.NotebookNode:
    """The notebook with fresh outputs, and nothing that tells one run from another."""
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(
        notebook, kernel_name="python3", timeout=300, record_timing=False, coalesce_streams=True
    )
    with TemporaryDirectory() as sockets:
        if os.name == "posix":  # talk to the kernel through private files, and open no port
            client.config.KernelManager.update(transport="ipc", ip=f"{sockets}/kernel")
        client.execute(cwd=path.parent, env=os.environ | KERNEL_ENVIRONMENT)
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        cell.metadata = {}
        for output in cell.get("outputs", []):
            if "image/png" in output.get("data", {}):
                output.data["image/png"] = smaller(output.data["image/png"])
    return notebook


def smaller(png: str) -> str:
    """A base64 picture in a palette of few colours, which takes about a third of the room."""
    image = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")
    buffer = io.BytesIO()
    image.quantize(COLOURS, Image.Quantize.MAXCOVERAGE).save(buffer, "png", optimize=True)
    return base64.b64encode(buffer.getvalue()).decode("ascii")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, help="default: all of the tutorials")
    parser.add_argument("--check", action="store_true", help="run them, but write nothing")
    arguments = parser.parse_args()
    if missing := [str(path) for path in arguments.notebooks if not path.is_file()]:
        parser.error(f"no such notebook: {', '.join(missing)}")

    status = 0
    for path in arguments.notebooks or sorted(Path(__file__).parent.glob("*.ipynb")):
        try:
            notebook = execute(path)
        except CellExecutionError as error:
            print(f"FAILED {path.name}\n{error}", file=sys.stderr)
            status = 1
            continue
        if not arguments.check:
            nbformat.write(notebook, path)
        print(f"ok {path.name}", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
