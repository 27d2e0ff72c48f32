"""LaTeX exports, as pdflatex sets them."""

import string
import subprocess

import numpy as np
import pytest
from PIL import Image

from tests.draw.test_diagrams import SMALL, patterned
from tests.draw.test_variant_pictures import BOX, HEXAGON, WALLED
from tests.support.processes import needs
from toolkit import board as board_command
from toolkit._cli import Command, Reply
from toolkit._results import text_table
from toolkit.bounds import __main__ as bounds_command
from toolkit.bounds import bounds
from toolkit.draw import Diagram, Label, Mark, save_figure, side_by_side, table, to_latex
from toolkit.draw.annotations import COLOURS
from toolkit.draw.figures import new_figure
from toolkit.draw.latex_text import _ACCENTS, _LETTERS, document, latex_text
from toolkit.draw.layout import layout_of
from toolkit.draw.palette import WALL, look_of
from toolkit.errors import InputError, TooLarge
from toolkit.games import Board, random_game
from toolkit.replay import Timeline, replay, save_picture

HOSTILE = "[1] \\input{absent} 5% $x$ & #2 a--b"


def compiled(path, source=None):
    if source:
        path.write_text(source, encoding="ascii")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", path.name]
    done = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-1500:]
    assert "Missing character" not in path.with_suffix(".log").read_text()
    return path.with_suffix(".pdf")


def words(pdf):
    """Without spaces, which pdftotext can only guess."""
    return "".join(subprocess.run(["pdftotext", "-raw", pdf, "-"], capture_output=True, text=True).stdout.split())


def pages(pdf):
    """Without the margin of four points."""
    subprocess.run(["pdftoppm", "-r", "360", "-png", pdf, pdf.with_suffix("")], check=True)
    return [np.asarray(Image.open(path))[20:-20, 20:-20] for path in sorted(pdf.parent.glob("*.png"))]


def colour(page, across, down):
    return f"#{bytes(page[int(down * page.shape[0]), int(across * page.shape[1])]).hex()}"


@needs("pdflatex")
def test_each_cell_and_mark_has_its_colour_on_the_page(tmp_path):
    diagrams = [Diagram(board, [Mark(rows=1, cols=0, colour="blue")]) for board in (WALLED, BOX, HEXAGON)]
    pdf = compiled(tmp_path / "a.tex", document(*map(to_latex, diagrams)))
    for diagram, page in zip(diagrams, pages(pdf), strict=True):
        board, box = diagram.board, diagram._scene.box
        centres = layout_of(board.shape, board.topology).centres
        expected = {(centres[1, 0][0] - 0.495, centres[1, 0][1]): COLOURS["blue"]}
        for (row, col), (x, y) in centres.items():
            expected[x, y - 0.36] = (
                WALL if (row, col) in board.walls else look_of(board.tiles).face(board.ranks[row][col])
            )
        assert {
            (x, y): colour(page, (x - box.left) / box.width, (y - box.top) / box.height) for x, y in expected
        } == expected


@needs("pdflatex")
def test_fragments_go_into_a_document_and_text_stays_text(tmp_path):
    labels = [Label(HOSTILE, rows=0), Label(HOSTILE, rows=0, cols=0), Mark(rows=0, name=HOSTILE, tinted=True)]
    Diagram(SMALL, labels, title=HOSTILE, caption=HOSTILE).save(tmp_path / "picture.tikz")
    every = string.printable + "".join(_LETTERS) + "".join(f"a{accent}" for accent in _ACCENTS) + "x₁₂2¹⁷中\0"
    rows = [{HOSTILE: HOSTILE, "board": SMALL}, {HOSTILE: HOSTILE}]
    body = to_latex([table(rows), side_by_side({HOSTILE: SMALL}), table([{"long": every}]), every])
    source = "\\documentclass{article}\\usepackage{amsmath,tikz}\\begin{document}\n"
    source += f"\\resizebox{{9cm}}{{!}}{{\\input{{picture.tikz}}}}\n\n{body}\n\\end{{document}}"
    text = words(compiled(tmp_path / "a.tex", source))
    assert text.count("".join(HOSTILE.split())) == 9
    assert "(U+4E2D)" in text


def test_the_indents_of_a_tree_stay():
    assert to_latex(["root\n  leaf"]).endswith("\\newline ~~leaf")


def test_logic_is_set_as_logic():
    assert latex_text("¬x₁₂ ∧ é") == "${\\lnot}$x\\textsubscript{12} ${\\land}$ \\'{e}"


@needs("pdflatex")
def test_results_compile_with_their_formulas_and_boards(tmp_path):
    game, long = random_game(2, 2, seed=1), table({"number": 7000 + row} for row in range(120))
    source = to_latex([bounds(3, 3), replay(game), Timeline(game), long, f"{7**400}/3"], standalone=True)
    assert "$\\le 2^{c + 1}$" in source
    assert source.count("\\useasboundingbox") > source.count("\\begin{page}") > 2
    text = words(compiled(tmp_path / "a.tex", source))
    assert all(part in text for part in ["16,352", "verdictlegal", f"move{len(game.moves)}:", "7,000", "7,119"])
    assert f"{7**400}/3" in text


@needs("pdflatex")
def test_a_matplotlib_figure_keeps_its_image_lines_and_words(tmp_path):
    ax = new_figure((2, 2)).subplots()
    image = ax.imshow([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]])
    ax.plot([-5, 5], [0.5, 0.5], color="black", lw=6, scalex=False, scaley=False)
    ax.text(0, 0.3, "5% & #2", ha="center")
    ax.set_axis_off()
    before = image.get_interpolation(), ax.figure.dpi
    save_figure(ax, tmp_path / "a.tex")
    assert (image.get_interpolation(), ax.figure.dpi) == before
    (page,) = pages(pdf := compiled(tmp_path / "a.tex"))
    found = [colour(page, *place) for place in [(0.2, 0.2), (0.8, 0.2), (0.2, 0.8), (0.8, 0.8), (0.3, 0.5)]]
    assert found == ["#ff0000", "#00ff00", "#0000ff", "#ffff00", "#000000"]
    assert words(pdf) == "5%&#2"


@pytest.mark.slow
@needs("pdflatex")
def test_the_largest_pictures_fit_the_memory_of_tex(tmp_path):
    cells = [(row, col) for row in range(0, 70, 2) for col in range(0, 62, 2)]
    Diagram(patterned(70, 71), [Mark(cells=cells)], faint=[128], caption="full").save(tmp_path / "a.tex")
    assert words(compiled(tmp_path / "a.tex")).count("256") == 24 * 24
    ax = new_figure((6, 4)).subplots()
    ax.plot(*np.random.default_rng(1).random((2, 4500)), "o", alpha=0.5)
    save_figure(ax, tmp_path / "b.tex")
    assert "0.8" in words(compiled(tmp_path / "b.tex"))


def test_what_tex_cannot_hold_is_refused(tmp_path):
    large, ax = Board.empty(80, 80, SMALL.tiles), new_figure((2, 2)).subplots()
    with pytest.raises(TooLarge, match="5,000 cells"):
        to_latex(large)
    assert to_latex([large]) == "(a board of 80 $\\times$ 80 cells)"
    with pytest.raises(TooLarge, match="too many marks"):
        to_latex(Diagram(SMALL, [Mark(cells=[(0, 0)] * 1500)]))
    ax.imshow(np.indices((150, 150)).sum(axis=0) % 2)
    with pytest.raises(TooLarge, match="save it as a PDF"):
        save_figure(ax, tmp_path / "a.tex")
    with pytest.raises(InputError, match="not a dict"):
        to_latex({"a": 1})


def test_the_commands_write_latex(tmp_path, capsys):
    assert bounds_command.main(["2", "2", "--latex"]) == 0
    assert capsys.readouterr().out == f"{to_latex(bounds(2, 2))}\n"
    assert bounds_command.main(["2", "2", "--latex", "--latex-document"]) == 2
    arguments = ["8 X 16/. 32 64", "--wall", "0,1", "--latex-document", "--picture", str(tmp_path / "a.tex")]
    assert board_command.main(arguments) == 0
    assert capsys.readouterr().out.strip() == (tmp_path / "a.tex").read_text().strip()
    assert (tmp_path / "a.tex").read_text() == to_latex(WALLED, standalone=True)
    save_picture(random_game(2, 2, seed=1), tmp_path / "b.tikz", move=0)
    assert "{start, score 0}" in (tmp_path / "b.tikz").read_text()


def test_the_board_command_draws_but_never_over_its_input(tmp_path, capsys):
    assert board_command.main(["2 4/8 .", "--picture", str(tmp_path / "a.png")]) == 0
    assert look_of(SMALL.tiles).face(3) in {
        f"#{bytes(rgb).hex()}" for _, rgb in Image.open(tmp_path / "a.png").convert("RGB").getcolors(10**5)
    }
    (source := tmp_path / "board.tex").write_text("2 & 4 \\\\ 8 & 16")
    for path, message in (source, "cannot hold both"), ("a.jpg", "must end in"), ("", "must end in"):
        assert board_command.main([str(source), "--picture", str(path)]) == 2
        assert message in capsys.readouterr().err


def test_a_table_that_a_flag_adds_is_set_too_but_advice_is_not(capsys):
    for more, expected in (
        (text_table([("sum", "states"), ("4", "2")], ">>"), True),
        ("Add -o for the sum & states", False),
    ):
        Command("any", None, "").run(lambda _, more=more: Reply(bounds(2, 2), more_text=more), ["--latex"])
        assert ("sum & states" in capsys.readouterr().out.replace("\\", "")) == expected
