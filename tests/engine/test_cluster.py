"""A real Dask scheduler and worker processes, on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
import pytest
from distributed import Client

from tests.support.processes import answer
from tests.support.storing import contents, finished, started, wait_for_steps
from toolkit._engine import cluster
from toolkit._engine.store import Store
from toolkit.errors import InputError, OutOfBudget
from toolkit.solve import solve
from toolkit.states import count_states

pytestmark = pytest.mark.extended

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
SOLVE = "toolkit.solve 2 3 --objective win:32"


@contextmanager
def dask(program, *arguments, folder):
    command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *map(str, arguments), *LOOPBACK]
    environment = {
        **os.environ,
        "PYTHONPATH": str(Path(cluster.__file__).parents[2]),
        "DASK_TEMPORARY_DIRECTORY": str(folder),
    }
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, env=environment, cwd=folder) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def running_cluster(folder):
    """The scheduler's address, and the processes of the scheduler and of two workers."""
    with ExitStack() as stack:
        file = folder / "scheduler.json"
        scheduler = stack.enter_context(dask("scheduler", "--port", 0, "--scheduler-file", file, folder=folder))
        options = ["--scheduler-file", file, "--no-nanny", "--nthreads", 1]
        workers = [stack.enter_context(dask("worker", *options, folder=folder)) for _ in range(2)]
        with Client(scheduler_file=file, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield json.loads(file.read_text())["address"], scheduler, workers


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("dask")) as (address, _, _):
        yield address


def test_killing_a_worker_in_either_pass_changes_nothing(tmp_path):
    expected, _ = finished(started(SOLVE, "--store", tmp_path / "threads"))
    with running_cluster(tmp_path) as (address, _, workers), ExitStack() as stack:
        process = started(SOLVE, "--store", tmp_path / "dask", "--cluster", address)
        wait_for_steps(process, tmp_path / "dask", 15)
        workers[0].kill()
        stack.enter_context(dask("worker", address, "--no-nanny", "--nthreads", 2, folder=tmp_path))
        wait_for_steps(process, tmp_path / "dask", 45)
        workers[1].kill()
        assert process.poll() is None
        assert finished(process)[0] == expected == answer(SOLVE)
    assert contents(tmp_path / "dask") == contents(tmp_path / "threads")


def test_no_states_pass_through_the_client(address, tmp_path, monkeypatch):
    expected, sizes = count_states(4, 4, max_sum=34, progress=False), []

    def opened(reply, opened=cluster._opened):
        sizes.append(len(reply))
        return opened(reply)

    monkeypatch.setattr(cluster, "_opened", opened)
    with Client(address, set_as_default=False) as client:
        assert count_states(4, 4, max_sum=34, store=tmp_path, cluster=client, progress=False) == expected
        assert client.status == "running"
    assert 0 < sum(sizes) < 50_000 < expected.afterstates


def test_threes_on_workers_that_ask_each_other(address, tmp_path, monkeypatch):
    monkeypatch.setattr("toolkit._engine.resources.PART_SCALE", 40)
    monkeypatch.setattr(cluster, "MOST_TABLE_MEMORY", 0)
    options = {"objective": "win:6", "progress": False}
    on_workers = solve(2, 3, "threes", store=tmp_path, cluster=address, **options)
    assert on_workers.to_json() == solve(2, 3, "threes", **options).to_json()


def test_workers_of_another_release_or_without_the_folder_are_refused(address, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "RELEASE", "99")
        with pytest.raises(InputError, match=r"need the toolkit 99, and tcp://127.0.0.1:\d+ has "):
            count_states(2, 2, store=tmp_path, cluster=address)
    monkeypatch.setattr(cluster, "spill_name", lambda checksum: "on another disk")
    with pytest.raises(InputError, match="does not see"):
        count_states(2, 2, store=tmp_path, cluster=address)


def test_a_local_cluster_listens_on_loopback_and_leaves_nothing(tmp_path):
    command = "toolkit.states 3 3 --target 16"
    process = started(command, "--cluster", "local", "--threads", 2, env={**os.environ, "TMPDIR": str(tmp_path)})
    while not list(tmp_path.glob("complexity2048-*/layers")):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    listening = [link.laddr.ip for one in family for link in one.net_connections() if link.status == "LISTEN"]
    assert set(listening) == {"127.0.0.1"}
    assert finished(process) == (answer(command), "")
    assert not list(tmp_path.glob("complexity2048-*"))


@pytest.mark.slow
def test_a_run_resumes_after_its_scheduler_is_lost(tmp_path):
    with running_cluster(tmp_path) as (address, scheduler, _):
        process = started(SOLVE, "--store", tmp_path / "store", "--cluster", address)
        wait_for_steps(process, tmp_path / "store", 15)
        scheduler.kill()
        assert "connection to the scheduler was lost" in finished(process, status=3)[0]["error"]
    assert answer(SOLVE, "--store", tmp_path / "store") == answer(SOLVE)


def test_bad_clusters_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot join a Dask scheduler at"):
            count_states(2, 2, store=tmp_path, cluster=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
    assert count_states(1, 2, store=tmp_path).states  # the folder is still free
    with pytest.raises(InputError, match="needs store="):
        count_states(2, 2, cluster="tcp://127.0.0.1:1")
    with pytest.raises(InputError, match="not 4"):
        count_states(2, 2, cluster=4)


@pytest.mark.slow
def test_a_port_that_says_nothing_is_given_up(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        where = f"127.0.0.1:{silent.getsockname()[1]}"
        report = answer("toolkit.states 2 2 --store", tmp_path, "--cluster", where, status=2, timeout=60)
    assert "not its dashboard's" in report["error"]


@pytest.mark.slow
def test_ctrl_c_at_a_terminal_stops_a_local_cluster_quietly(tmp_path):
    options = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    process = started("toolkit.solve 2 4 --cluster local --quiet --store", tmp_path, **options)
    wait_for_steps(process, tmp_path, 30)
    os.killpg(process.pid, signal.SIGINT)
    assert finished(process, status=3) == ({"error": "interrupted"}, "unknown: interrupted\n")


def test_without_dask_the_message_says_what_to_install(tmp_path):
    (tmp_path / "distributed.py").write_text("raise ImportError")
    hiding = {**os.environ, "PYTHONPATH": str(tmp_path)}
    assert "pip install distributed" in answer("toolkit.states 2 2 --cluster local", status=2, env=hiding)["error"]


@pytest.mark.slow
def test_a_worker_that_joins_late_is_checked_too(tmp_path):
    (tmp_path / "other/toolkit").mkdir(parents=True)
    (tmp_path / "other/toolkit/__init__.py").touch()
    with running_cluster(tmp_path) as (address, _, workers):
        process = started(SOLVE, "--store", tmp_path / "store", "--cluster", address)
        wait_for_steps(process, tmp_path / "store", 5)
        for worker in workers:
            worker.kill()
        assert "every worker is gone" in process.stderr.readline()
        with dask("worker", address, "--no-nanny", folder=tmp_path / "other"):
            assert "cannot import it" in finished(process, status=2)[0]["error"]
    assert answer(SOLVE, "--store", tmp_path / "store") == answer(SOLVE)


@pytest.mark.slow
def test_a_run_without_workers_ends_and_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "ABANDONED_SECONDS", 0)
    monkeypatch.setattr(cluster, "POLL_SECONDS", 0.2)
    with running_cluster(tmp_path) as (address, _, workers):
        monkeypatch.setattr(Store, "add", lambda *_: [worker.kill() for worker in workers])
        with pytest.warns(UserWarning, match="every worker is gone"), pytest.raises(OutOfBudget, match="resumes"):
            count_states(2, 3, store=tmp_path / "store", cluster=address)
