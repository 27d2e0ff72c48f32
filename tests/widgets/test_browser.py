"""JupyterLab and an exported page in headless Chromium. `--basetemp DIR` keeps the screenshots."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.replay.test_explained import GAME, explain
from tests.support.endgame_games import FIRST
from toolkit.games import random_game
from toolkit.replay import Timeline, replay, save_animation
from toolkit.review import review

playwright = pytest.importorskip("playwright.sync_api")
nbformat, nbclient = pytest.importorskip("nbformat"), pytest.importorskip("nbclient")
pytest.importorskip("jupyterlab")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")]
expect = playwright.expect

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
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
LIVE = [
    "Player(load_witness('2048-4x4-max-score'))",
    "Playground(2, 2, seed=1)",
    "Playground(4, 4, 'threes', seed=1)",
    "count_states(3, 4, force=True)",
]


@pytest.fixture
def page():
    expect.set_options(timeout=90_000)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=QUIET.split())
        yield browser.new_page(viewport={"width": 1300, "height": 3800})
        browser.close()


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A server on loopback with settings of its own, so that it trusts no notebook. Gives its folder and address."""
    folder, token = tmp_path_factory.mktemp("lab"), secrets.token_hex()
    homes = {f"JUPYTER_{kind}_DIR": str(folder / f".{kind}") for kind in ("CONFIG", "DATA", "RUNTIME")}
    command = f"-m jupyterlab --no-browser --allow-root --ip=127.0.0.1 --expose-app-in-browser {OFFLINE}"
    environment = {**os.environ, **homes, "JUPYTER_TOKEN": token, "PYTHONPATH": str(Path(__file__).parents[2])}
    with (folder / ".log").open("w") as log:
        arguments = [sys.executable, *command.split(), "--LabApp.extension_manager=readonly"]
        server = subprocess.Popen(arguments, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 90
        while "is running at" not in (folder / ".log").read_text():
            assert server.poll() is None, (folder / ".log").read_text()
            assert time.monotonic() < deadline
            time.sleep(0.2)
        port = json.loads(next((folder / ".RUNTIME").glob("jpserver-*.json")).read_text())["port"]
        yield folder, f"http://127.0.0.1:{port}/lab/tree/{{}}?token={token}&reset"
    finally:
        server.terminate()
        server.wait(30)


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


def test_a_saved_notebook_reads_well_untrusted(page, lab):
    folder, address = lab
    canary = "from IPython.display import HTML\nHTML('<svg class=canary></svg>')"
    saved = nbclient.execute(notebook([IMPORTS, *SAVED, canary]), cwd=Path(__file__).parents[2])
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


def test_the_widgets_answer_to_clicks_and_a_count_to_the_stop_button(page, lab):
    folder, address = lab
    run_cells(page, folder / "live.ipynb", address, [IMPORTS, *LIVE])
    player, solved, threes, count = (page.locator(".jp-Cell-outputArea").nth(place) for place in range(1, 5))

    expect(count).to_contain_text("states")
    expect(count.locator("progress")).to_be_visible()
    page.screenshot(path=folder / "running.png")
    command(page, "notebook:interrupt-kernel")
    expect(count).to_have_text("Interrupted: 2048 on 3x4", use_inner_text=True)

    player.get_by_title("last move").click()
    expect(player).to_contain_text("move 131,052:")
    player.get_by_title("one move back").click()
    expect(player).to_contain_text("move 131,051:")
    player.locator(".noUi-base").click()
    expect(player).to_contain_text("move 65,")
    player.locator("input").fill("100000")
    player.locator("input").press("Enter")
    expect(player).to_contain_text("move 100,000:")
    player.locator(".widget-play button").first.click()
    expect(player).to_contain_text("move 100,01")
    player.locator(".widget-play button").first.click()

    for moves in range(1, 5):
        solved.get_by_text("Best").click()
        expect(solved).to_contain_text(f"{moves} move")
    solved.get_by_text("Undo").click()
    expect(solved).to_contain_text("3 moves")
    threes.get_by_title("slide left").click()
    threes.get_by_placeholder("or type").press_sequentially("wds")
    expect(threes).to_contain_text("4 moves")
    threes.get_by_text("Save").click()
    expect(threes).to_contain_text("saved 4 moves in game.txt")
    solved.get_by_text("Save").click()
    expect(solved).to_contain_text("game.txt exists")
    verdict = replay(folder / "game.txt", new_game=True)
    assert verdict.legal
    expect(threes.locator("img").first).to_have_attribute("alt", verdict.board.inline())
    page.screenshot(path=folder / "widgets.png")


def test_the_widgets_play_a_box_and_a_hexagon(page, lab):
    folder, address = lab
    cells = [
        f"{IMPORTS}\nfrom tests.support.variants import HEXAGON_GAME\nfrom toolkit.games import get_rules",
        "Playground(2, 2, get_rules('fives', depth=2, walls=[(0, 0)]), seed=1)",
        "Playground(5, 5, HEXAGON_GAME, seed=1)",
        "Player(random_game(3, 3, HEXAGON_GAME, max_moves=20))",
    ]
    run_cells(page, folder / "variants.ipynb", address, cells)
    box, hexagon, player = (page.locator(".jp-Cell-outputArea").nth(place) for place in range(1, 4))

    box.get_by_placeholder("or type w a s d f b here").press_sequentially("ba")
    expect(box).to_contain_text("2 moves")
    box.get_by_placeholder("a file's name").fill("box.txt")
    box.get_by_text("Save").click()
    expect(box).to_contain_text("saved 2 moves in box.txt")
    expect(box.locator("img").first).to_have_attribute("alt", replay(folder / "box.txt", new_game=True).board.inline())
    for moves, way in enumerate(["UL", "DR"], 1):
        hexagon.get_by_title(f"slide {way}").click()
        expect(hexagon).to_contain_text(f"{moves} move")
    hexagon.get_by_text("Save").click()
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
    run_cells(page, folder / "diagrams.ipynb", address, cells)
    game, listed, strip = (page.locator(".jp-Cell-outputArea").nth(place) for place in range(1, 4))

    sizes = []
    for move in 5, 12:
        game.get_by_title("one move on").click()
        expect(game).to_contain_text(f"after move {move}")
        expect(game.locator("img")).not_to_have_js_property("naturalWidth", 0)
        sizes.append(game.locator("img").bounding_box())
    assert sizes[0] == sizes[1]
    game.locator(".widget-play button").first.click()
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
    run_cells(page, folder / "review.ipynb", address, cells)
    player, playground, result = (page.locator(".jp-Cell-outputArea").nth(place) for place in range(1, 4))
    worst = review(random_game(4, 4, "threes", seed=2), moves=4).worst()[0]

    expect(player).to_contain_text("loses nothing")
    player.locator("select").select_option(index=1)
    expect(player).to_contain_text(f"loses {worst.loss:.6f}")
    expect(player.locator("img").first).to_have_attribute("alt", worst.board.inline())
    picture, panel = player.locator("img").first.bounding_box(), player.locator("table").bounding_box()
    assert panel["x"] >= picture["x"] + picture["width"]

    playground.get_by_title("slide up").click()
    expect(playground).to_contain_text("does not cover")
    playground.get_by_text("Undo", exact=True).click()
    for moves in range(1, 4):
        expect(playground).to_contain_text("chance of 64")
        playground.get_by_text("Best").click()
        expect(playground).to_contain_text(f"{moves} move")
    expect(result.get_by_alt_text(worst.board.inline())).to_be_visible()
    page.screenshot(path=folder / "review.png")
