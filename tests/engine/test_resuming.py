"""Real processes that are killed, interrupted, starved of disk or given a damaged store."""

import os
import random
import signal
import subprocess
import sys
import time

import pytest

from tests.support.processes import answer, run
from tests.support.storing import contents, finished, flip_a_bit, started, steps_done, wait_for_steps

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
COUNT, SOLVE = "toolkit.states 3 3 --target 32", "toolkit.solve 2 4 --objective win:32"


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    """By command: the answer in memory, and the files of a store that nothing disturbed."""
    found = {}
    for command in (COUNT, SOLVE):
        folder = tmp_path_factory.mktemp("clean")
        report, _ = finished(started(command, "--store", folder))
        assert report == answer(command)
        found[command] = report, contents(folder)
    return found


def assert_resumes(command, folder, clean, note="resuming"):
    report, errors = finished(started(command, "--store", folder))
    assert note in errors
    assert (report, contents(folder)) == clean[command]


def restore(files, folder):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 20))])
@pytest.mark.parametrize(("command", "strides"), [(COUNT, (0, 10, 10)), (SOLVE, (20, 35, 10))])
@pytest.mark.extended
def test_killed_at_any_moment(command, strides, seed, tmp_path, clean):
    rng = random.Random(seed)
    for stride in strides:
        with started(command, "--store", tmp_path) as process:
            wait_for_steps(process, tmp_path, steps_done(tmp_path) + stride)
            time.sleep(rng.uniform(0, 0.02 if stride else 0.3))
            process.kill()
    kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob("layers/[4-9]/nodes-*")}
    assert_resumes(command, tmp_path, clean)
    assert kept
    assert kept == {path: path.stat().st_mtime_ns for path in kept}


@pytest.mark.extended
def test_interrupted(tmp_path, clean):
    process = started(SOLVE, "--store", tmp_path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_for_steps(process, tmp_path, 20)
    process.send_signal(signal.SIGINT)
    assert finished(process, status=3)[0] == {"error": "interrupted"}
    assert not (tmp_path / ".spill").exists()
    other = run("toolkit.solve 2 4 --objective score --store", tmp_path)
    assert (other.returncode, "holds unfinished values of 2048 on 2x4 for win:32" in other.stderr) == (2, True)
    assert_resumes(SOLVE, tmp_path, clean)


@pytest.mark.extended
def test_a_write_that_fails(tmp_path, clean):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    report, _ = finished(started(COUNT, "--store", tmp_path, preexec_fn=limit), status=2)
    assert "File too large. What is done is kept" in report["error"]
    assert_resumes(COUNT, tmp_path, clean)


@pytest.mark.parametrize(
    "kilobytes", [200, *(pytest.param(size, marks=pytest.mark.slow) for size in range(40, 500, 36))]
)
@pytest.mark.extended
def test_a_full_disk(kilobytes, tmp_path, clean):
    def mount(*arguments):
        return subprocess.run(["mount", *arguments, tmp_path], capture_output=True, check=False).returncode

    if sys.platform != "linux" or os.geteuid() or mount("-t", "tmpfs", "-o", f"size={kilobytes}k", "tmpfs"):
        pytest.skip("mounting a small disk needs root on Linux")
    try:
        report, _ = finished(started(SOLVE, "--store", tmp_path, "--force"), status=2)
        assert "No space left on device" in report["error"]
        assert not mount("-o", "remount,size=100m")
        assert_resumes(SOLVE, tmp_path, clean)
    finally:
        subprocess.run(["umount", tmp_path], check=True)


@pytest.mark.parametrize(("command", "kind"), [(COUNT, "nodes"), (SOLVE + " --repair", "*")])
@pytest.mark.extended
def test_damaged_parts_are_computed_again(command, kind, tmp_path, clean):
    report, files = clean[command.removesuffix(" --repair")]
    restore(files, tmp_path)
    harmed = [*tmp_path.glob(f"layers/4/{kind}-0"), *sorted(tmp_path.glob(f"layers/[45][02]/{kind}-*"))]
    flip_a_bit(harmed[0], 0)
    flip_a_bit(harmed[1], 1)
    flip_a_bit(harmed[2])
    harmed[3].unlink()
    harmed[4].write_bytes(harmed[4].read_bytes()[:-1])
    harmed[-1].write_bytes(harmed[-2].read_bytes())
    assert_resumes(command, tmp_path, {command: (report, files)}, note="and 5 other files; computing that again")


def test_a_store_in_use_is_refused(tmp_path, clean):
    process = started(COUNT, "--store", tmp_path)
    wait_for_steps(process, tmp_path, 5)
    process.send_signal(signal.SIGSTOP)
    try:
        assert "in use by another run" in answer(COUNT, "--store", tmp_path, status=2)["error"]
    finally:
        process.send_signal(signal.SIGCONT)
    assert (finished(process)[0], contents(tmp_path)) == clean[COUNT]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("toolkit.states 3 3 --target 64", "holds states of 2048 on 3x3 to 32, not states of 2048 on 3x3 to 64"),
        (f"{COUNT} --p4 0", "not states of 2048 (p4 0) on 3x3"),
        ("toolkit.solve 3 3", "not values of 2048 on 3x3"),
    ],
)
def test_a_store_of_other_parameters_is_refused(command, message, tmp_path, clean):
    restore(clean[COUNT][1], tmp_path)
    assert message in answer(command, "--store", tmp_path, status=2)["error"]
    assert contents(tmp_path) == clean[COUNT][1]


def test_a_foreign_folder_is_never_written(tmp_path):
    restore(files := {"layers/notes.txt": b"mine", ".spill/draft": b"mine too"}, tmp_path)
    assert "not a store of this toolkit" in answer(COUNT, "--store", tmp_path, status=2)["error"]
    assert contents(tmp_path) == files


@pytest.mark.slow
@pytest.mark.parametrize("command", ["toolkit.states 4 4 --target 32", "toolkit.solve 4 4 --objective win:32"])
def test_a_run_stays_within_its_memory(command, tmp_path):
    """In memory these need gigabytes."""
    arguments = [sys.executable, "-m", *command.split(), "--store", tmp_path, "--memory", "600M", "--quiet"]
    measuring = "import os, subprocess, sys; print(os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)[2].ru_maxrss)"
    output = subprocess.check_output([sys.executable, "-c", measuring, *arguments], text=True)
    assert "exhaustive" in output
    assert int(output.split()[-1]) * (1 if sys.platform == "darwin" else 1024) < 600 * 2**20
