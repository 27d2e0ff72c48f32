"""Worker processes, when all goes well and when they or their parent are stopped."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

from toolkit._engine.executors import Processes
from toolkit.errors import OutOfBudget

posix = pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
# It has no guard for __main__, so a worker that ran it again would print a second "start".
SCRIPT = """
import signal, time
from toolkit._engine.executors import Processes

signal.signal(signal.SIGINT, signal.default_int_handler)
print("start", flush=True)
try:
    with Processes(2) as workers:
        for _ in workers.completed(time.sleep, [(0,), (600,), (600,)]):
            print("busy", flush=True)
except KeyboardInterrupt:
    print("interrupted")
"""


def test_results_keep_their_order_and_errors_their_kind():
    with Processes(2) as workers:
        assert workers.map(pow, ((2, power) for power in range(40))) == [2**power for power in range(40)]
        assert workers.map(os.getpid, [()]) != [os.getpid()]
        with pytest.raises(ZeroDivisionError):
            workers.map(divmod, [(1, 0)])


@posix
def test_a_killed_worker_is_unknown():
    with pytest.raises(OutOfBudget, match="stopped from outside"), Processes(2) as workers:
        workers.map(signal.raise_signal, [(signal.SIGKILL,)])


@contextmanager
def busy_script(folder):
    """A user's script whose workers are at work. None of its children may be left afterwards."""
    (path := folder / "script.py").write_text(SCRIPT)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, path], process_group=0, env=environment, **pipes) as process:
        assert [process.stdout.readline() for _ in range(2)] == ["start\n", "busy\n"]
        children = psutil.Process(process.pid).children()
        yield process
    assert len(children) >= 2
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(children, timeout=1)[1])


@posix
def test_ctrl_c_reaches_the_parent_alone(tmp_path):
    with busy_script(tmp_path) as process:
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate(timeout=60) == ("interrupted\n", "")


@posix
def test_busy_workers_end_with_a_killed_parent(tmp_path):
    with busy_script(tmp_path) as process:
        process.kill()
        assert "Traceback" not in process.communicate(timeout=60)[1]  # the children hold the pipes open until they end
