"""What a lecturer shows: the named board, the rounds, and the notebook with another formula."""

import subprocess

import nbformat
import pytest
from PIL import Image

from reductions.pspace.real import build, solve
from reductions.pspace.real.__main__ import main
from tests.support.flip_families import OR, UNEQUAL
from tests.support.processes import needs
from tests.support.public import ROOT
from toolkit.errors import InputError
from toolkit.formats import Cnf
from toolkit.widgets import Player


def test_the_picture_names_variables_clauses_pins_and_counters():
    reduction = build(Cnf(3, [[1, 2, 3], [-1, -2]]), "1 -2 -3", "-1 2 -3", rounds=2)
    for diagram, board in (reduction.diagram(), reduction.start), (reduction.diagram(goal=True), reduction.goal):
        assert diagram.board == board
        assert all(name in diagram.svg() for name in ("clause 2", "pin:", "blocker:", "catcher:", "counter:", "bus"))


def test_the_rounds_show_the_boards_that_are_played_and_say_what_changes():
    solution = solve(build(OR, "1 -2", "-1 2"))
    diagrams, layout = solution.diagrams(), solution.reduction._layout
    assert len(diagrams) == 7
    assert (diagrams[0].board, diagrams[-1].board) == (solution.reduction.start, solution.reduction.goal)
    assert diagrams[2].board == layout.board((True, True), 1)
    assert "No pin holds x₂, and it turns true" in diagrams[2].caption
    assert "Clause 1 lets go of x₁ and pins x₂" in diagrams[3].caption
    assert "move 79,543" in diagrams[-1].caption
    assert Player(diagrams)
    with pytest.raises(InputError, match="only a yes"):
        solve(build(UNEQUAL, "1 -2", "-1 2")).diagrams()


def command(tmp_path, *options):
    (tmp_path / "or.cnf").write_text("p cnf 2 1\n1 2 0\n")
    return main([str(tmp_path / "or.cnf"), "--from", "1 -2", "--to", "1 2", *map(str, options)])


@pytest.mark.slow
def test_the_command_writes_the_rounds_as_a_gif_and_as_a_page(tmp_path):
    assert command(tmp_path, "--animation", tmp_path / "a.gif") == 0
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == 5
    assert command(tmp_path, "--animation", tmp_path / "a.html") == 0
    assert "Round 2 of 2" in (tmp_path / "a.html").read_text(encoding="utf-8")


@pytest.mark.slow
@needs("pdflatex")
def test_the_picture_compiles_as_tikz(tmp_path):
    assert command(tmp_path, "--picture", tmp_path / "board.tex") == 0
    subprocess.run(["pdflatex", "-halt-on-error", "board.tex"], cwd=tmp_path, capture_output=True, check=True)
    assert (tmp_path / "board.pdf").stat().st_size > 5000


@pytest.mark.slow
@pytest.mark.parametrize(
    ("clauses", "quantified", "verdicts"),
    [
        ("[[1, 2], [-1, -2]]", '[("a", [1])], Cnf(1, [[1]])', ["no: no flips", "no: the formula is false"]),
        ("[[1, 2], [2, 1]]", '[("a", [1])], Cnf(1, [[1, -1]])', ["yes: flips", "yes: the formula is true"]),
    ],
    ids=["false", "true"],
)
def test_the_notebook_takes_other_formulas(clauses, quantified, verdicts, tmp_path):
    from scripts.run_notebooks import executed

    notebook = nbformat.read(ROOT / "notebooks" / "08-pspace.ipynb", as_version=4)
    for old, new in [
        ("formula = Cnf(2, [[1, 2]])", f"formula = Cnf(2, {clauses})"),
        ('quantified = Qbf([("e", [1])], Cnf(1, [[1]]))', f"quantified = Qbf({quantified})"),
    ]:
        (cell,) = (cell for cell in notebook.cells if old in cell.source)
        cell.source = cell.source.replace(old, new)
    nbformat.write(notebook, tmp_path / "changed.ipynb")
    cells = executed(tmp_path / "changed.ipynb", tmp_path).cells
    answers = [cell for cell in cells if cell.source.startswith(("solution =", "quantified ="))]
    for cell, verdict in zip(answers, verdicts, strict=True):
        assert verdict in cell.outputs[-1].data["text/plain"]
