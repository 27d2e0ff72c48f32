"""Execute the notebooks in place, or just those whose names contain one of the given words.

python scripts/run_notebooks.py [WORD ...]
"""

import os
import re
import sys
from base64 import b64decode, b64encode
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
SECONDS_A_CELL = 600


def executed(path: Path, folder: Path | str) -> nbformat.NotebookNode:
    """The notebook after a run in `folder` on this checkout, without what would differ from run to run."""
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(notebook, timeout=SECONDS_A_CELL, record_timing=False, coalesce_streams=True)
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    environment.pop("MPLBACKEND", None)  # any but the kernel's own would show no figures
    client.execute(cwd=str(folder), env=environment)
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            for data in (output.data for output in cell.outputs if "data" in output):
                data.pop(WIDGET_VIEW, None)  # it is of no use without its kernel; its still follows it
                if "text/html" in data:
                    data["text/html"] = re.sub(r' data-still="\w+"', "", data["text/html"])
                if "image/png" in data:
                    data["image/png"] = with_palette(data["image/png"])
            # That leaves an empty output, and so does a progress bar that has ended.
            cell.outputs = [output for output in cell.outputs if output.get("data") != {"text/plain": ""}]
    return notebook


def with_palette(png: str) -> str:
    """In 256 colours, at about a third of the size."""
    smaller = BytesIO()
    with Image.open(BytesIO(b64decode(png))) as image:
        image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(smaller, "png", optimize=True)
    return b64encode(smaller.getvalue()).decode()


def main(words: list[str]) -> None:
    for word in words:
        if not any(word in path.name for path in NOTEBOOKS):
            sys.exit(f"no notebook has {word!r} in its name\n\n{__doc__}")
    for path in NOTEBOOKS:
        if not words or any(word in path.name for word in words):
            with TemporaryDirectory() as folder:
                nbformat.write(executed(path, folder), path)
            print(f"{path.name}: {path.stat().st_size // 1000} kB", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
