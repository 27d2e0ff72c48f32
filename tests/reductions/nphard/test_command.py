"""The command, and its pictures."""

import json
import shutil
import subprocess
import threading
from contextlib import nullcontext

import pytest
from PIL import Image

from reductions.nphard import GADGETS, api, build, draw_gadget, draw_reduction, draw_routes, play
from reductions.nphard.__main__ import main
from reductions.nphard.routes_drawing import _SCENES
from tests.support.cnf_families import BOARDS
from tests.support.processes import answer, run
from toolkit.draw.figures import new_figure
from toolkit.errors import InputError
from toolkit.formats import parse_board
from toolkit.replay import replay

TRUE, FALSE = "p cnf 1 1\n-1 0\n%\n0\n", "p cnf 1 2\n1 0\n-1 0\n"
LARGE = "p cnf 20 91\n" + "1 2 3 0\n" * 91


@pytest.fixture
def command(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(formula, options, status=0):
        (tmp_path / "f.cnf").write_text(formula)
        assert main(["f.cnf", *options.split()]) == status
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in options else out, err

    return call


def test_a_formula_on_standard_input_gives_a_record_that_the_referee_accepts(tmp_path):
    said = answer("reductions.nphard - --game threes --solve -o", tmp_path / "game.txt", input=TRUE)
    assert (said["answer"], said["assignment"], said["target"]) == ("yes", [-1], 768)
    verdict = answer("toolkit.replay", tmp_path / "game.txt")
    assert (verdict["legal"], verdict["max_tile"], verdict["moves"]) == (True, 768, said["moves"])


def test_the_json_board_is_the_librarys(command):
    said, _ = command(TRUE, "--json -o start.txt")
    assert said == build([[-1]]).to_json()
    assert parse_board(json.dumps(said)) == replay("start.txt").board == build([[-1]]).board


def test_a_no_writes_no_record(command, tmp_path):
    said, notes = command(FALSE, "--solve --spawns none --json --no-board -o game.txt")
    assert (said["answer"], said["assignment"], said["satisfiable"], said["board"]) == ("no", None, False, None)
    assert "game.txt was not written" in notes
    assert not (tmp_path / "game.txt").exists()


def test_counting_and_playing(command):
    assert "2 of them won" in command(TRUE, "--solve --count")[0]
    assert "slides: L U R U" in command(TRUE, "--assignment=-1,0 --spawns hostile")[0]
    assert "the game was not searched" in command(FALSE, "--play")[0]
    assert command(FALSE, "--solve --seconds 1e-9 --json", status=3)[0]["answer"] == "unknown"


@pytest.mark.parametrize("output", ["c a solver\ns SATISFIABLE\nv -1\nv 2 0\n", "SAT\r\n-1 2 0\r\n"])
def test_a_solvers_output_is_played(command, output, tmp_path):
    (tmp_path / "solver.out").write_text(output)
    said, _ = command("p cnf 2 2\n1 2 0\n-1 0\n", "--assignment solver.out --seconds 600 --json")
    assert (said["answer"], said["assignment"]) == ("yes", [-1, 2])


def test_a_solvers_output_can_be_pasted(command, capsys):
    command("p cnf 2 2\n1 2 0\n-1 0\n", "")
    assert main(["f.cnf", "--assignment", "s SATISFIABLE\nv -1 2 0"]) == 0
    assert "assignment: -1 2" in capsys.readouterr().out


def test_a_solvers_no_is_not_played_or_overwritten(command, tmp_path):
    (tmp_path / "solver.out").write_text("s UNSATISFIABLE\n")
    assert "solver.out: line 1" in command(FALSE, "--assignment solver.out", status=2)[1]
    assert "cannot hold both" in command(FALSE, "--assignment solver.out -o solver.out", status=2)[1]


@pytest.mark.parametrize("slow_step", ["reductions.nphard.__main__.build", "reductions.nphard.api._won"])
def test_building_and_playing_count_towards_the_seconds(command, slow_step, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(slow_step, lambda *_, **__: release.wait(60))
    said, _ = command(TRUE, "--construction compact --assignment=-1 --seconds 0.01 --json", status=3)
    release.set()
    assert (said["answer"], said["reason"]) == ("unknown", "the limit of 0.01 s ran out")


@pytest.mark.parametrize(
    ("formula", "options", "cause"),
    [
        (LARGE, "--play -o game.txt", "the limit for -o is 5,000,000"),
        (LARGE, "--json", "add --no-board"),
        ("p cnf 2000000000 1\n1 0", "", "the limit is 500,000,000 cells"),
        ("p cnf 1 1\nx 0", "", "f.cnf: line 2"),
        (TRUE, "--solve -o missing/game.txt", "no such folder"),
        (TRUE, "--solve -o f.cnf", "cannot hold both"),
        (TRUE, "--picture board.gif", "must end in"),
        (TRUE, "--solve --explain", "need --construction compact"),
        (TRUE, "--construction compact --animation a.gif", "need --solve"),
        (TRUE, "--construction compact --play --animation a.png", "must end in"),
        (TRUE, "--construction compact --graph a.png", "no route graph"),
        (TRUE, "--construction compact --game threes", "routes serves Threes!"),
        (LARGE, "--construction compact --play --animation a.gif", "the limit for --animation is 20,000"),
        (TRUE, "--count", "needs --solve"),
        (TRUE, "--seconds 5", "needs --solve"),
        (TRUE, "--solve --play", "not allowed with"),
        (TRUE, "--assignment 1", "makes clause 1 false"),
        (TRUE, "--assignment true", "'true' is none"),
        (TRUE, "--assignment lost.out", "there is no file 'lost.out'"),
    ],
    ids=lambda text: text[:24],
)
def test_bad_requests_are_refused(command, formula, options, cause):
    assert cause in command(formula, options, status=2)[1]


def test_the_compact_construction_gives_the_librarys_board_and_a_record(command):
    said, _ = command(TRUE, "--construction compact --solve --json -o game.txt")
    assert said.items() >= build([[-1]], construction="compact").to_json().items()
    assert (said["construction"], said["assignment"], replay("game.txt").max_tile) == ("compact", [-1], 2**17)


def test_a_no_is_explained_by_a_play_that_sticks(command, tmp_path):
    said, _ = command(FALSE, "--construction compact --solve --explain --json --animation a.html --picture a.svg")
    assert (said["answer"], said["explanation"]["outcome"], said["explanation"]["stuck_clause"]) == ("no", "stuck", 1)
    assert "sticks" in (tmp_path / "a.html").read_text()
    assert "sticks" in (tmp_path / "a.svg").read_text()
    text, _ = command("p cnf 2 3\n1 0\n2 0\n-1 -2 0\n", "--construction compact --play --explain")
    assert text.isascii()
    assert "sticks at clause" in text


def test_a_gif_has_a_frame_for_each_board(command, tmp_path):
    said, _ = command(TRUE, "--construction compact --assignment=-1 --json --animation a.gif")
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == said["moves"] + 1


def test_an_unknown_is_not_animated(command, tmp_path):
    _, notes = command(FALSE, "--construction compact --solve --seconds 1e-9 --explain --animation a.gif", status=3)
    assert "a.gif was not written" in notes
    assert not (tmp_path / "a.gif").exists()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_tikz_of_a_compact_board_compiles(command, tmp_path):
    command("p cnf 4 2\n1 2 3 4 0\n-1 0\n", "--construction compact --play --picture board.tex")
    assert "clause 1.2" in (tmp_path / "board.tex").read_text()
    subprocess.run(["pdflatex", "-halt-on-error", "board.tex"], check=True, capture_output=True, input=b"")
    assert (tmp_path / "board.pdf").read_bytes().startswith(b"%PDF")


def test_a_long_search_is_announced_and_ctrl_c_gives_unknown(command, monkeypatch):
    def press_ctrl_c(boards):
        raise KeyboardInterrupt

    monkeypatch.setattr(api, "progress_display", lambda *_, **__: nullcontext(press_ctrl_c))
    said, notes = command("p cnf 40 2\n1 0\n-1 0\n", "--solve", status=3)
    assert "unknown: interrupted" in said
    assert "--play" in notes
    assert not command(TRUE, "--solve --seconds 1e-9", status=3)[1]


def test_building_a_board_loads_no_compiler_and_no_pictures():
    imports = run("reductions.nphard -", python=["-X", "importtime"], input=TRUE).stderr.split()
    assert {"networkx", "numba", "matplotlib", "pysat", "sympy"} & set(imports) == {"networkx"}


def test_the_command_writes_pictures(command, tmp_path):
    command(FALSE, "--picture board.png --graph routes.svg")
    assert (tmp_path / "board.png").read_bytes().startswith(b"\x89PNG")
    assert "<svg" in (tmp_path / "routes.svg").read_text()


@pytest.mark.parametrize("options", BOARDS.values(), ids=BOARDS)
def test_a_board_shows_its_route_from_start_to_goal_and_the_doors_that_it_shuts(options):
    reduction = build([[1, 2], [-1]], **options)
    ax = draw_reduction(reduction, play(reduction).slides, new_figure((3, 2)).add_subplot())
    drawn = dict(zip(*reversed(ax.get_legend_handles_labels()), strict=True))
    marks = {name: marks.get_offsets().tolist() for name, marks in drawn.items() if name != "winning route"}
    route = drawn["winning route"].get_xydata().tolist()
    assert [route[0], route[-1]] == marks["start"] + marks["goal"]
    assert (len(marks["shut door"]), len(marks["open door"])) == (1, 2)
    assert sum(map(len, marks.values())) == len(reduction.layout.sites)


def test_the_graph_shows_each_edge_and_marks_the_route():
    reduction = build([[1, 2], [-1]])
    slides = play(reduction).slides
    ax = draw_routes(reduction, slides, new_figure((3, 2)).add_subplot())
    widths = [text.arrow_patch.get_linewidth() for text in ax.texts if hasattr(text, "arrow_patch")]
    assert (len(widths), widths.count(max(widths))) == (reduction.graph.size(), len(slides) // 2 + 1)


@pytest.mark.parametrize(("name", "options"), [*((name, {}) for name in GADGETS), ("door", {"spawns": "none"})])
def test_each_gadget_is_about_to_fire_before_it_fires(name, options):
    axes = new_figure((3, 2)).subplots(len(_SCENES[name].firings), 2)
    frames = [len(ax.patches) for ax in draw_gadget(name, axes=axes, **options)]
    if options:
        assert frames == [4, 4, 4, 0, 4, 0]
    else:
        assert frames[::2] == [1] * len(axes)
        assert frames[1::2] == {"door": [1, 0, 0], "goal": [1, 0]}.get(name, [1, 1])


def test_a_wrong_gadget_is_refused():
    with pytest.raises(InputError, match="choose site, choice, join, door or goal"):
        draw_gadget("wire")
    with pytest.raises(InputError, match="takes 6 axes"):
        draw_gadget("door", axes=[])
