"""Long work in a real Jupyter kernel: a bar while it runs, and a clean stop."""

import time
from pathlib import Path

import pytest

manager = pytest.importorskip("jupyter_client.manager")
pytestmark = pytest.mark.slow

SETUP = """
import threading
from reductions import nphard, pspace
from toolkit.formats import parse_qdimacs
from toolkit.games import random_game
from toolkit.reach import estimate_states
from toolkit.replay import Timeline, save_animation
from toolkit.sat import ask, decide
from toolkit.solve import solve
from toolkit.states import count_states
from toolkit.witness import find_witness
def alternating(size):
    prefix = "".join(f"{'ea'[n % 2]} {n} 0\\n" for n in range(1, size + 1))
    return parse_qdimacs(f"p cnf {size} 1\\n{prefix}1 -1 {size} 0")
threads = set(threading.enumerate())
"""
# The work, what its bar says once it is under way, and what is shown after the interrupt.
WORK = {
    "states": ("count_states(3, 4, force=True)", "sum ", "Interrupted: 2048 on 3x4"),
    "solve": ("solve(3, 3)", "sum ", "Interrupted: 2048 on 3x3"),
    "evaluate": ("solve(2, 2).evaluate(lambda _, legal: legal, games=10**7)", "games", "Interrupted: sampling"),
    "estimate": ("estimate_states(3, 3, samples=10**6, threads=2)", "samples", "Interrupted: estimating"),
    "sat": ("decide(ask('new:4x4', tile=256, moves=64), force=True)", "cadical", "interrupted"),
    "witness": ("find_witness(5, 5, 'max-score', 'threes', seed=1)", "%", "interrupted"),
    "nphard": ("nphard.solve(nphard.build([[n, -n] for n in range(1, 25)]), count=True)", "boards", "interrupted"),
    "pspace graph": ("pspace.solve(alternating(30))", "orientations", "Interrupted: searching"),
    "pspace board": ("pspace.solve(alternating(2), stage='board')", "positions", "Interrupted: searching"),
    "timeline": ("Timeline(long_game)", "replay", "Interrupted: replay"),
    "gif": ("save_animation(long_game, folder + '/a.gif', last=300, every=2)", "animation", "was not written"),
}


@pytest.fixture(scope="module")
def kernel():
    kernel, client = manager.start_new_kernel(cwd=Path(__file__).parents[1])
    assert run((kernel, client), SETUP + "long_game = random_game(60, 60, max_moves=10_000)") == []
    yield kernel, client
    client.stop_channels()
    kernel.shutdown_kernel(now=True)


def run(kernel, code, interrupt_at=None):
    """The text of the outputs that the cell leaves."""
    outputs, interrupted = {}, []

    def heard(message):
        content = message["content"]
        text = content.get("data", {}).get("text/plain", "\n".join(content.get("traceback", [content.get("text", "")])))
        outputs[content.get("transient", {}).get("display_id", len(outputs))] = text
        if interrupt_at and not interrupted and interrupt_at in text and "<progress" in str(content):
            kernel[0].interrupt_kernel()
            interrupted.append(time.monotonic())

    kernel[1].execute_interactive(code, output_hook=heard, timeout=120, stop_on_error=False)
    assert bool(interrupted) == bool(interrupt_at), outputs
    if interrupted:
        print(f"stopped after {time.monotonic() - interrupted[0]:.2f} s")
    return [text for text in outputs.values() if text]


@pytest.mark.parametrize("name", WORK)
def test_an_interrupt_leaves_a_short_message_and_nothing_else(kernel, name, tmp_path):
    code, under_way, message = WORK[name]
    (output,) = run(kernel, f"folder = {str(tmp_path)!r}\n{code}", under_way)
    assert message in output
    assert len(output) < 1500
    assert not list(tmp_path.iterdir())
    assert run(kernel, "set(threading.enumerate()) - threads, count_states(2, 2).states") == ["(set(), 110)"]
