"""JupyterLab and an exported page in headless Chromium. `--basetemp DIR` keeps the screenshots."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

from tests.replay.test_explained import GAME, explain
from tests.support.endgame_games import FIRST
from tests.support.processes import needs
from tests.support.public import ROOT
from tests.support.variants import HEXAGON_GAME
from toolkit.errors import IllegalStep
from toolkit.formats import read_record
from toolkit.games import random_game
from toolkit.replay import Timeline, save_animation
from toolkit.review import review
from toolkit.widgets import Playground

playwright = pytest.importorskip("playwright.sync_api")
nbformat, nbclient = pytest.importorskip("nbformat"), pytest.importorskip("nbclient")
pytest.importorskip("jupyterlab")
pytestmark = [pytest.mark.slow, needs("chromium")]
expect = playwright.expect

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
OFFLINE = "--LabApp.news_url=None --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"
IMPORTS = """from reductions import nphard
from toolkit.bounds import bounds
from toolkit.draw import side_by_side
from toolkit.formats import parse_board
from toolkit.games import random_game
from toolkit.states import count_states
from toolkit.widgets import Player, Playground
from toolkit.witness import load_witness"""
SAVED = [
    "parse_board('2 4 8 16/32 . 2048 4096/65536 131072 2^20 2^1000')",
    "side_by_side({'$x$ <b>': parse_board('1 2/3 768', 'threes'), 'Fibonacci': parse_board('1 2/89 .', 'fibonacci')})",
    "bounds(4, 4)",
    "count_states(2, 2)",
    "random_game(4, 4, 'threes')",
    "nphard.build([[n, -n - 1, n + 2] for n in range(1, 20)])",
    "Playground(3, 3, 'threes', seed=1)",
]
PATIENCE = 180  # seconds, for a loaded machine that must first compile the kernels
# Notes how far each tile is told to slide, since an animation is too short to be caught in the act.
WATCH_SLIDES = """() => {
    const animate = Element.prototype.animate;
    window.slid = [];
    Element.prototype.animate = function (frames, options) {
        if (frames.translate) slid.push([this.textContent, frames.translate[1]]);
        return animate.call(this, frames, options);
    };
}"""


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=1000 * PATIENCE)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=[*QUIET.split(), LOOPBACK_ONLY])


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1300, "height": 2400}, has_touch=True)
    page.set_default_timeout(1000 * PATIENCE)
    yield page
    page.close()


@contextmanager
def jupyter_lab(folder, start_in, *arguments):
    """A server on loopback with settings of its own, so that it trusts no notebook. Gives a pattern for addresses."""
    token = secrets.token_hex()
    homes = {f"JUPYTER_{kind}_DIR": str(folder / f".{kind}") for kind in ("CONFIG", "DATA", "RUNTIME")}
    command = f"-m jupyterlab --no-browser --allow-root --ip=127.0.0.1 --expose-app-in-browser {OFFLINE}"
    environment = {**os.environ, **homes, "JUPYTER_TOKEN": token, "PYTHONPATH": str(ROOT)}
    with (folder / ".log").open("w") as log:
        arguments = [sys.executable, *command.split(), "--LabApp.extension_manager=readonly", *arguments]
        server = subprocess.Popen(arguments, cwd=start_in, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + PATIENCE
        while not any((folder / ".RUNTIME").glob("jpserver-*.html")):  # written after the file with the port
            assert server.poll() is None, (folder / ".log").read_text()
            assert time.monotonic() < deadline
            time.sleep(0.2)
        port = json.loads(next((folder / ".RUNTIME").glob("jpserver-*.json")).read_text())["port"]
        yield f"http://127.0.0.1:{port}/lab/tree/{{}}?token={token}&reset"
    finally:
        server.terminate()
        server.wait(PATIENCE)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with jupyter_lab(folder, folder) as address:
        yield folder, address


def notebook(cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)], metadata={"kernelspec": kernel})


def command(page, name, **arguments):
    page.evaluate("([name, args]) => { jupyterapp.commands.execute(name, args) }", [name, arguments])


def run_cells(page, path, address, cells):
    nbformat.write(notebook(cells), path)
    page.goto(address.format(path.name))
    expect(page.get_by_text("| Idle")).to_be_visible()
    command(page, "notebook:run-all-cells")
    return [page.locator(".jp-Cell-outputArea").nth(place) for place in range(1, len(cells))]


def live(output):
    """The widget itself, without the still that it hides."""
    return output.locator(".tk-widget")


def expect_game(widget, slides, *arguments, **options):
    """It stands where these slides lead in Python, tile by tile."""
    playground = Playground(*arguments, **options)
    for way in slides:
        with suppress(IllegalStep):
            playground.slide(way)
    board = playground.state.board
    expect(widget).to_contain_text(re.compile(rf"{len(playground.record.moves)} moves?, score {playground.score}"))
    expect(widget.locator(".tk-board")).to_have_attribute("aria-label", board.inline())
    expect(widget.locator(".tk-tile")).to_have_text([str(value) for line in board.values for value in line if value])
    return playground.record


def swipe(page, widget, right, down):
    """With a finger."""
    box, touch = widget.locator(".tk-board").bounding_box(), page.context.new_cdp_session(page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    for kind, share in ("touchStart", 0), ("touchMove", 0.5), ("touchMove", 1):
        points = [{"x": x + share * right, "y": y + share * down}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def test_keys_and_swipes_play_and_never_reach_jupyter(page, lab):
    folder, address = lab
    cells = [IMPORTS, "Playground(seed=1)", "Playground(board='. 2 2/4 . ./. . .')"]
    game, small = map(live, run_cells(page, folder / "keys.ipynb", address, cells))
    expect(small).to_be_visible()

    game.locator(".tk-board").click()
    press(page, "ArrowLeft ArrowDown ArrowRight ArrowUp a s d d W x b m 0 0 Enter")
    expect_game(game, slides := "LDRULDRRU", seed=1)
    game.get_by_title("slide down").click()
    press(page, "d d Space ArrowDown u ArrowDown")
    expect_game(game, slides := slides + "DRRD", seed=1)
    for right, down in (-90, 10), (0, -90), (5, 5), (90, 0), (-10, 90):
        swipe(page, game, right, down)
    expect_game(game, slides := slides + "LURD", seed=1)
    page.keyboard.type("asdw" * 10)
    expect_game(game, slides + "LDRU" * 10, seed=1)

    page.evaluate(WATCH_SLIDES)
    small.locator(".tk-board").click()
    press(page, "ArrowLeft")
    expect(small).to_contain_text("1 move")
    assert page.evaluate("slid") == [["2", "-1em 0em"], ["2", "-2em 0em"], ["4", "0em 0em"]]
    small.get_by_role("button", name="Undo").click()  # which then has nothing left to do, but must keep the focus
    expect(small).to_contain_text("0 moves")
    press(page, "d d")
    expect(small).not_to_contain_text("0 moves")
    expect(page.locator(".jp-Cell")).to_have_count(3)
    expect(page.locator(".jp-CodeCell")).to_have_count(3)
    page.screenshot(path=folder / "keys.png")
    press(page, "Escape b")
    expect(page.locator(".jp-Cell")).to_have_count(4)


def test_new_is_undone_and_a_game_is_saved_twice(page, lab):
    folder, address = lab
    (game,) = map(
        live, run_cells(page, folder / "saving.ipynb", address, [IMPORTS, "Playground('4x4', 'threes', seed=1)"])
    )

    game.locator(".tk-board").click()
    press(page, "a w")
    game.get_by_role("button", name="Save").click()
    expect(game).to_contain_text("saved 2 moves in game.txt")
    press(page, "d s")
    game.get_by_role("button", name="Save").click()
    expect(game).to_contain_text("saved 4 moves in game.txt")
    game.get_by_role("button", name="New").click()
    expect_game(game, "", "4x4", "threes", seed=2)
    game.get_by_role("button", name="Save").click()
    expect(game).to_contain_text("game.txt exists")
    page.screenshot(path=folder / "saving.png")
    game.get_by_role("button", name="Undo").click()
    assert read_record(folder / "game.txt") == expect_game(game, "LURD", "4x4", "threes", seed=1)

    (folder / "<b>add.txt").write_text("mine")
    game.get_by_role("textbox").fill("")
    page.keyboard.type("<b>add.txt\n")
    expect(game).to_contain_text("<b>add.txt exists")
    game.get_by_role("button", name="Replace it").click()
    expect(game).to_contain_text("saved 4 moves in <b>add.txt")
    press(page, "a")
    expect_game(game, "LURDL", "4x4", "threes", seed=1)


def test_the_player_obeys_keys_its_slider_and_a_move_typed_while_it_plays(page, lab):
    folder, address = lab
    cells = [IMPORTS, "Player(load_witness('2048-4x4-max-score'), fps=10)"]
    (player,) = map(live, run_cells(page, folder / "player.ipynb", address, cells))
    number = player.get_by_role("textbox")

    player.get_by_title("last move").click()
    press(page, "ArrowRight ArrowLeft a ArrowUp")
    expect(player).to_contain_text("move 131,040:")
    press(page, "Home d d")
    swipe(page, player, -90, 0)
    expect(player).to_contain_text("move 3:")
    player.get_by_role("slider").click()
    expect(player).to_contain_text(re.compile(r"move 6\d,\d+:"))

    before = number.input_value()
    press(page, "Space")
    expect(number).not_to_have_value(before)
    number.click()
    press(page, "ControlOrMeta+a")
    page.keyboard.type("100,000\n", delay=60)
    expect(player).to_contain_text("move 100,000:")
    player.get_by_title("play").click()
    page.wait_for_function("box => box.value >= 100_003", arg=number.element_handle())
    player.get_by_title("pause").click()
    number.fill("end")
    press(page, "Enter")
    expect(player).to_contain_text("is not a whole number")
    expect(number).to_have_value(re.compile(r"10\d{4}"))
    stopped = int(number.input_value())
    expect(player.get_by_title("play")).to_be_visible()
    press(page, "ArrowLeft")
    expect(player).to_contain_text(f"move {stopped - 1:,}:")
    expect(page.locator(".jp-Cell")).to_have_count(2)
    page.screenshot(path=folder / "player.png")


def test_a_notebook_that_is_opened_again_shows_the_game_as_it_was_left(page, lab):
    folder, address = lab
    cells = [IMPORTS, "Playground(seed=1)", "Player(random_game(3, 3, seed=1), move=5)"]
    game, player = run_cells(page, path := folder / "again.ipynb", address, cells)
    expect(live(player)).to_be_visible()

    game.locator(".tk-board").click()
    press(page, "a s")
    expect(game.locator(".tk-still")).to_contain_text("2 moves")
    expect(game.locator(".tk-still")).to_be_hidden()
    with page.expect_response(lambda response: response.request.method == "PUT" and path.name in response.url):
        press(page, "ControlOrMeta+s")
    assert "2 moves" in path.read_text()
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")

    page.goto(address.format(path.name))
    for output, caption in (game, "2 moves"), (player, "move 5:"):
        expect(output).to_contain_text("model not found")  # so the notebook is trusted, and JupyterLab has given up
        expect(output).not_to_contain_text("model not found", use_inner_text=True)
        expect(output.get_by_text(caption)).to_be_visible()
        expect(output.locator("img")).to_be_visible()
    page.screenshot(path=folder / "again.png")
    command(page, "notebook:run-all-cells")
    expect_game(live(game), "", seed=1)


def test_the_links_to_the_manual_work_with_the_documented_command(page, tmp_path):
    project = tmp_path / "project"
    for part in "notebooks", "docs":
        shutil.copytree(ROOT / part, project / part)
    arguments = re.search(r"jupyter lab (.*)", (ROOT / "README.md").read_text(encoding="utf-8"))[1].split()
    with jupyter_lab(tmp_path, project, *arguments) as address:
        page.goto(address.format(arguments[-1]))
        expect(page.get_by_text("| Idle")).to_be_visible()
        page.set_viewport_size({"width": 1300, "height": 9000})  # JupyterLab draws only the cells in view
        page.locator(".jp-MarkdownCell a[href*='docs/rules.md']").first.click()
        title = (ROOT / "docs/rules.md").read_text(encoding="utf-8").splitlines()[0].removeprefix("# ")
        expect(page.locator(".jp-MarkdownViewer h1")).to_contain_text(title)


def test_a_saved_notebook_reads_well_untrusted(page, lab):
    folder, address = lab
    canary = "from IPython.display import HTML\nHTML('<svg class=canary></svg>')"
    saved = nbclient.execute(notebook([IMPORTS, *SAVED, canary]), cwd=ROOT)
    nbformat.write(saved, folder / "saved.ipynb")
    page.goto(address.format("saved.ipynb"))
    outputs = page.locator(".jp-OutputArea-output")
    expect(outputs.get_by_text("Run this cell for the controls")).to_be_visible()
    expect(outputs.locator("td mjx-container").first).to_be_visible()
    expect(outputs.get_by_text("$x$ <b>")).to_be_visible()
    assert page.locator(".canary").count() == 0, "the sanitiser is not at work, so this shows nothing"
    widths = outputs.locator("img").evaluate_all("images => images.map(image => image.naturalWidth)")
    assert len(widths) == sum(str(cell.outputs).count("<img") for cell in saved.cells)
    assert min(widths) > 0
    page.screenshot(path=folder / "untrusted-light.png")
    command(page, "apputils:change-theme", theme="JupyterLab Dark")
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)
    page.screenshot(path=folder / "untrusted-dark.png")


def test_a_count_answers_to_the_stop_button(page, lab):
    folder, address = lab
    (count,) = run_cells(page, folder / "count.ipynb", address, [IMPORTS, "count_states(3, 4, force=True)"])

    expect(count).to_contain_text("states")
    expect(count.locator("progress")).to_be_visible()
    command(page, "notebook:interrupt-kernel")
    expect(count).to_have_text("Interrupted: 2048 on 3x4", use_inner_text=True)


def test_the_widgets_play_a_box_and_a_hexagon(page, lab):
    folder, address = lab
    cells = [
        f"{IMPORTS}\nfrom tests.support.variants import HEXAGON_GAME\nfrom toolkit.games import get_rules",
        "Playground(2, 2, get_rules('fives', depth=2, walls=[(0, 0)]), seed=1)",
        "Playground(5, 5, HEXAGON_GAME, seed=1)",
        "Player(random_game(3, 3, HEXAGON_GAME, max_moves=20))",
    ]
    box, hexagon, player = map(live, run_cells(page, folder / "variants.ipynb", address, cells))
    expect(player).to_be_visible()

    box.locator(".tk-board").click()
    press(page, "b a")
    expect(box).to_contain_text("2 moves")
    box.get_by_role("textbox").fill("box.txt")
    box.get_by_role("button", name="Save").click()
    expect(box).to_contain_text("saved 2 moves in box.txt")
    assert [move.direction for move in read_record(folder / "box.txt").moves] == ["B", "L"]
    hexagon.get_by_title("slide UL").click()
    swipe(page, hexagon, 40, 70)
    press(page, "e")
    expect_game(hexagon, ["UL", "DR", "UR"], 5, 5, HEXAGON_GAME, seed=1)
    hexagon.get_by_role("button", name="Save").click()
    expect(hexagon).to_contain_text("register_game")
    player.get_by_title("last move").click()
    expect(player).to_contain_text("move 20:")
    page.screenshot(path=folder / "variants.png")


@pytest.mark.parametrize("shape", [(4, 4), (50, 70)])
def test_an_exported_page_plays_from_a_file(page, tmp_path, shape):
    timeline, events = Timeline(random_game(*shape, "threes", seed=1, max_moves=20)), []
    save_animation(timeline, tmp_path / "game.html", first=10, fps=20)
    page.set_viewport_size({"width": 900, "height": 800})
    page.on("request", lambda request: events.append(request.url))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.goto((tmp_path / "game.html").as_uri())
    for button, move in ("back", 10), ("next", 11), ("play", 20), ("back", 19), ("first", 10), ("last", 20):
        page.get_by_role("button", name=button).click()
        expect(page.locator("#caption")).to_contain_text(timeline[move].caption)
    if shape == (4, 4):
        values = [str(value or "") for line in timeline[20].board.values for value in line]
        assert page.locator("#board .tile").all_inner_texts() == values
    else:
        expect(page.locator("#image")).to_be_visible()
    assert [event for event in events if not event.startswith("data:")] == [(tmp_path / "game.html").as_uri()]
    page.screenshot(path=tmp_path / "page.png")


def test_the_player_shows_diagrams_stop_by_stop(page, lab):
    folder, address = lab
    cells = [
        f"{IMPORTS}\nfrom tests.replay.test_explained import GAME, Timeline, explain",
        "rounds = Timeline(GAME, explain=explain, stops=[0, 5, 12, 20])\nPlayer(rounds)",
        "Player([rounds[3].diagram, rounds[4].diagram])",
        "rounds.strip()",
    ]
    *players, strip = run_cells(page, folder / "diagrams.ipynb", address, cells)
    game, listed = map(live, players)

    sizes = []
    for move in 5, 12:
        game.get_by_title("one move on").click()
        expect(game).to_contain_text(f"after move {move}")
        expect(game.locator("img")).not_to_have_js_property("naturalWidth", 0)
        sizes.append(game.locator("img").bounding_box())
    assert sizes[0] == sizes[1]
    game.get_by_title("play").click()
    expect(game).to_contain_text("after move 20")
    listed.get_by_title("last move").click()
    expect(listed.get_by_alt_text("Step4")).to_be_visible()
    expect(strip.locator("img")).to_have_count(4)
    page.screenshot(path=folder / "diagrams.png")


def test_a_page_of_diagrams_fills_the_window_and_obeys_a_remote_control(page, tmp_path):
    save_animation(Timeline(GAME, explain=explain, stops=[0, 5, 12]), tmp_path / "game.html")
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto((tmp_path / "game.html").as_uri())
    page.locator("#slider").focus()
    for key, move in ("PageDown", 5), ("ArrowRight", 12), ("PageUp", 5):
        page.keyboard.press(key)
        expect(page.locator("#caption")).to_contain_text(f"after move {move}")
    expect(page.locator("#image")).not_to_have_js_property("naturalWidth", 0)
    assert page.locator("#image").bounding_box()["height"] > 550
    expect(page.get_by_role("button", name="next")).to_be_in_viewport(ratio=1)
    page.screenshot(path=tmp_path / "diagrams.png")


def test_the_player_shows_a_review_and_the_playground_follows_a_table(page, lab):
    folder, address = lab
    cells = [
        f"{IMPORTS}\nfrom toolkit.endgame import endgame_table\nfrom toolkit.review import review",
        "found = review(random_game(4, 4, 'threes', seed=2), moves=4)\nPlayer(found)",
        f"Playground(table=endgame_table('{FIRST}', 64, locked=512), seed=1)",
        "found",
    ]
    *widgets, result = run_cells(page, folder / "review.ipynb", address, cells)
    player, playground = map(live, widgets)
    worst = review(random_game(4, 4, "threes", seed=2), moves=4).worst()[0]

    expect(player).to_contain_text("loses nothing")
    player.locator("select").select_option(index=1)
    expect(player).to_contain_text(f"loses {worst.loss:.6f}")
    expect(player.locator(".tk-board")).to_have_attribute("aria-label", worst.board.inline())
    picture, panel = player.locator(".tk-board").bounding_box(), player.locator("table").bounding_box()
    assert panel["x"] >= picture["x"] + picture["width"]

    playground.get_by_title("slide up").click()
    expect(playground).to_contain_text("does not cover")
    playground.get_by_text("Undo", exact=True).click()
    for moves in range(1, 4):
        expect(playground).to_contain_text("chance of 64")
        playground.get_by_role("button", name="Best").click()
        expect(playground).to_contain_text(f"{moves} move")
    expect(result.get_by_alt_text(worst.board.inline())).to_be_visible()
    page.screenshot(path=folder / "review.png")
