"""The notebooks are fit to read unexecuted. With `-m slow`, a real kernel confirms what they show."""

import ast
import json
import re
from pathlib import Path

import pytest

from tests.support.public import PACKAGES, ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
MOST_BYTES = 400_000
every_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def cells(path, kind):
    return [cell for cell in json.loads(path.read_text(encoding="utf-8"))["cells"] if cell["cell_type"] == kind]


def private_names(code):
    """What the code takes from our packages that is in no `__all__`, and any attribute with an underscore."""
    nodes, used, modules = list(ast.walk(ast.parse(code))), [], {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                name = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                if name.split(".")[0] in ("toolkit", "reductions"):
                    used.append(name)
                    modules[alias.asname or alias.name] = name
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    for node in attributes:
        if (module := modules.get(ast.unparse(node.value))) in PACKAGES:
            used.append(f"{module}.{node.attr}")
    public = {*PACKAGES, *(f"{package}.{name}" for package, names in PACKAGES.items() for name in names)}
    return [name for name in used if name not in public] + [node.attr for node in attributes if node.attr[0] == "_"]


def shown(cell):
    """The text of a cell's outputs. The bytes of an image differ between machines."""
    texts = []
    for output in cell["outputs"]:
        for kind, content in sorted(output.get("data", {output.get("name"): output.get("text")}).items()):
            text = "" if kind.startswith("image/") else "".join(content)
            texts.append((kind, re.sub(r"data:image/png;base64,[\w+/=]+", "", text)))
    return texts


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("from toolkit import plots\nfrom toolkit.sat import ask\nplots.plot_score(ask)", []),
        ("from toolkit.sat import ask, referee", ["toolkit.sat.referee"]),
        ("from toolkit.sat.question import ask", ["toolkit.sat.question.ask"]),
        ("import toolkit._cli", ["toolkit._cli"]),
        ("from reductions import nphard as hard\nhard.layout", ["reductions.nphard.layout"]),
        ("import toolkit.plots\ntoolkit.plots.common", ["toolkit.plots.common"]),
        ("solution._book", ["_book"]),
    ],
)
def test_private_names_are_found(code, found):
    assert private_names(code) == found


def test_they_are_numbered_without_a_gap():
    assert len(NOTEBOOKS) >= 9
    assert [path.name[:3] for path in NOTEBOOKS] == [f"{number:02}-" for number in range(1, len(NOTEBOOKS) + 1)]


@every_notebook
def test_only_public_names_are_used(path):
    assert private_names("\n".join("".join(cell["source"]) for cell in cells(path, "code"))) == []


@every_notebook
def test_it_is_saved_small_and_clean_after_one_run_from_the_top(path):
    code, text = cells(path, "code"), path.read_text(encoding="utf-8")
    assert [cell["execution_count"] for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell["outputs"]]
    assert outputs
    assert [output for output in outputs if output["output_type"] == "error" or output.get("name") == "stderr"] == []
    assert "application/vnd.jupyter.widget" not in text
    assert not re.findall(r"/(?:tmp|home|Users)/\w+|\d\.\d+ s\b| at 0x", str([*map(shown, code)])), "a path or a time"
    assert path.stat().st_size < MOST_BYTES


@every_notebook
def test_its_links_lead_somewhere(path):
    prose = "\n".join("".join(cell["source"]) for cell in cells(path, "markdown"))
    targets = re.findall(r"\]\((?!http)([^)#]+)", prose)
    assert [target for target in targets if not Path(path.parent, target).exists()] == []


@pytest.mark.slow
@every_notebook
def test_a_kernel_shows_what_was_saved(path, tmp_path):
    from scripts.run_notebooks import executed

    fresh = [cell for cell in executed(path, tmp_path).cells if cell.cell_type == "code"]
    for saved, cell in zip(cells(path, "code"), fresh, strict=True):
        assert shown(saved) == shown(cell), f"stale: run `python scripts/run_notebooks.py {path.stem}`\n{cell.source}"
    assert list(tmp_path.iterdir()) == [], "it wrote files beside itself"
