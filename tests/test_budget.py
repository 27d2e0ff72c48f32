"""Budgets end work that would take hours, and no child process or temporary folder outlives its parent."""

import gc
import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.support.processes import needs
from toolkit._budget import Budget
from toolkit._children import Hosted, end_idle_host
from toolkit.errors import OutOfBudget

posix = pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
HARD = "-m toolkit.sat new:4x4 --game threes --tile 96 --moves 45 --solver kissat --json"
HARD_QBF = "-m toolkit.sat new:4x4 --tile 32 --moves 20 --spawns hostile --solver depqbf --json"


def eventually(condition):
    for _ in range(2400):
        if found := condition():
            return found
        time.sleep(0.025)
    pytest.fail("it did not happen in a minute")


def running(processes):
    def is_running(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    return list(filter(is_running, processes))


def busy_children(process):
    """All of them, once one has worked for a while."""
    with suppress(psutil.NoSuchProcess):
        children = process.children(recursive=True)
        return children if any(child.cpu_times().user > 0.3 for child in children) else None


@contextmanager
def started(arguments, temporary):
    with psutil.Popen(
        [sys.executable, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, "TMPDIR": str(temporary)},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                process.kill()


def test_work_that_reaches_no_check_is_left_behind_and_writes_nothing_later():
    budget, release, outcomes = Budget(0.01), threading.Event(), []

    def work():
        release.wait(60)
        with suppress(OutOfBudget), budget.unbroken():
            outcomes.append("written")
        outcomes.append("ended")

    with pytest.raises(OutOfBudget, match=r"the limit of 0\.01 s ran out"):
        budget.enforce(work)
    assert not outcomes
    release.set()
    assert eventually(lambda: outcomes) == ["ended"]
    eventually(lambda: gc.get_threshold()[2] < 1000)  # full collections are back


def test_a_limit_that_runs_out_while_numba_compiles_says_so():
    from numba import njit
    from numba.extending import overload

    def stub(): ...

    release = threading.Event()
    overload(stub)(lambda: release.wait(60) and (lambda: 1))
    with pytest.raises(OutOfBudget, match="the first run also compiles"):
        Budget(0.01).enforce(njit(lambda: stub()))
    release.set()


def test_ctrl_c_is_not_lost_in_work_that_ends_anyway(monkeypatch):
    def press_ctrl_c(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("toolkit._budget.wait", press_ctrl_c)
    budget = Budget()
    with pytest.raises(KeyboardInterrupt):
        budget.within(lambda: eventually(lambda: budget.interrupted))


def test_a_host_serves_again_and_passes_errors_on():
    def use():
        with Hosted("collections.Counter", {"a": 1}) as counter:
            counter.queue("update", "aab")
            assert counter.call("most_common") == [("a", 3), ("b", 1)]
            with pytest.raises(KeyError):
                counter.call("pop", "c")
        return set(psutil.Process().children())

    end_idle_host()
    before = set(psutil.Process().children())
    use()  # on a slow machine, starting up may make this one too long to be kept
    assert use() - before == use() - before != set()
    end_idle_host()
    assert set(psutil.Process().children()) <= before


def test_the_end_of_a_budget_kills_a_host_in_the_middle_of_a_call():
    budget, before = Budget(0.2), set(psutil.Process().children())

    def work():
        with Hosted("threading.Event", {}) as event, budget.killing(event.kill):
            event.call("wait", 3600)

    with pytest.raises(OutOfBudget, match="ran out"):
        budget.run(work)
    assert set(psutil.Process().children()) <= before


def test_a_host_that_dies_gives_no_answer():
    with pytest.raises(OutOfBudget, match="lack of memory"), Hosted("threading.Event", {}) as event:  # noqa: PT012
        event.kill()
        event.call("wait", 3600)


@posix
@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        (HARD, "SIGTERM"),
        (HARD, "SIGKILL"),
        *(pytest.param(HARD_QBF, name, marks=[needs("depqbf"), pytest.mark.slow]) for name in ("SIGTERM", "SIGKILL")),
    ],
)
@pytest.mark.extended
def test_no_solver_outlives_a_command(arguments, name, tmp_path):
    with started(arguments.split(), tmp_path) as process:
        children = eventually(lambda: busy_children(process))
        process.send_signal(getattr(signal, name))
        output, errors = process.communicate(timeout=60)
    if name == "SIGTERM":
        assert (process.returncode, json.loads(output)["answer"], errors) == (3, "unknown", b"")
    eventually(lambda: not running(children))
    assert not list(tmp_path.iterdir())


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_temporary_store_goes_with_a_script_that_is_killed(name, tmp_path):
    script = "from toolkit._engine.store import Store; store = Store.temporary(); print(flush=True); import time"
    with started(["-c", f"{script}; time.sleep(3600)"], tmp_path) as process:
        process.stdout.readline()
        (store,) = tmp_path.iterdir()
        (store / "layer").write_text("nodes")
        os.killpg(process.pid, getattr(signal, name))
    eventually(lambda: not list(tmp_path.iterdir()))


@posix
@pytest.mark.slow
@pytest.mark.parametrize("whole_group", [False, True])
def test_sigterm_ends_a_local_cluster_and_removes_its_store(whole_group, tmp_path):
    pytest.importorskip("distributed")
    with started(["-m", "toolkit.states", "3", "4", "--cluster", "local", "--force"], tmp_path) as process:
        eventually(lambda: list(tmp_path.glob("complexity2048-*/layers/*")))
        children = process.children(recursive=True)
        (os.killpg if whole_group else os.kill)(process.pid, signal.SIGTERM)
        _, errors = process.communicate(timeout=120)
    assert process.returncode == 3
    assert b"Traceback" not in errors
    assert not list(tmp_path.glob("complexity2048-*"))
    eventually(lambda: not running(children))


def test_a_script_needs_no_main_guard_and_its_rules_need_not_be_pickled(tmp_path):
    (tmp_path / "script.py").write_text("""
import threading
from dataclasses import replace
from toolkit.games import get_rules, register_game, slide_to_wall
from toolkit.sat import ask, decide
print("once")
def slide(line, tiles, lock=threading.Lock()):
    return slide_to_wall(line, tiles)
rules = register_game("mine", replace(get_rules(), slide_rule=slide))
for spawns in "helpful", "hostile":
    found = decide(ask("2 2/4 .", game="mine", tile=8, moves=3, spawns=spawns), seconds=600)
    print(found.answer, found.record.rules == rules)
""")
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, env=environment, check=True)
    assert (done.stdout.split(), done.stderr) == ([b"once", b"yes", b"True", b"yes", b"True"], b"")
