"""The notebook on NP-hardness goes on working when its reader changes only the formula."""

import re

import nbformat
import pytest

from scripts.run_notebooks import executed
from tests.support.public import ROOT

NOTEBOOK = ROOT / "notebooks" / "07-np-hardness.ipynb"
FALSE = [[1, 2], [1, -2], [-1, 2], [-1, -2]]


def with_formula(formula):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    (cell,) = (cell for cell in notebook.cells if re.search(r"(?m)^formula = ", cell.source))
    cell.source = re.sub(r"(?m)^formula = .*", f"formula = {formula}", cell.source)
    return notebook


def test_it_begins_with_a_picture_and_ends_with_exercises():
    cells = nbformat.read(NOTEBOOK, as_version=4).cells
    assert cells[1].outputs[0].data["text/html"].startswith("<img")
    assert re.findall(r"(?m)^## (.*)", cells[-1].source)[-1] == "Exercises"


def test_its_cells_run_on_a_false_formula(capsys):
    """Without a kernel, and only the cells that depend on the formula."""
    names = {}
    for cell in with_formula(FALSE).cells:
        if cell.cell_type == "code" and re.search(r"\b(reduction|plays?|solution)\b", cell.source):
            exec(cell.source, names)
    assert (names["play"].outcome, names["verdict"].legal) == ("stuck", True)
    assert "no: no game makes 131072" in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "answer"),
    [
        (FALSE, "no"),
        ([[1], [-1]], "no"),
        ([[2], []], "no"),
        ([], "yes"),
        ([[1, 2, 3], [-1, -2, 3], [1, -2, -3]], "yes"),
        ([[1, -2, 3, 4, 7], [-1], [2, 2], [3, -3]], "yes"),
    ],
    ids=str,
)
def test_a_kernel_runs_all_of_it_on_another_formula(formula, answer, tmp_path):
    nbformat.write(with_formula(formula), tmp_path / "changed.ipynb")
    outputs = [
        each for cell in executed(tmp_path / "changed.ipynb", tmp_path).cells for each in cell.get("outputs", ())
    ]
    assert {output.name for output in outputs if "text" in output} == {"stdout"}
    assert any(output.get("text", "").startswith(f"{answer}: ") for output in outputs)
