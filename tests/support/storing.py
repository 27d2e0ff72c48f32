"""What the tests of stores share."""

import json
import subprocess
import sys
import time

from toolkit._engine import disk_sweep, resources, worker
from toolkit._engine.store import parts

# Small games then take the paths of large ones, and every layer is a checkpoint.
FINELY = """
import runpy, sys
from toolkit._engine import resources
from toolkit._engine.store import folder
resources.PART_SCALE, folder.CHECKPOINT_SECONDS, folder.CHECKPOINT_SHARE = 200, 0, 1e9
sys.argv.pop(0)
runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
"""


def cut_finely(monkeypatch, scale=20):
    monkeypatch.setattr(resources, "PART_SCALE", scale)
    monkeypatch.setattr(parts, "BLOCK_ROWS", 64)
    monkeypatch.setattr(disk_sweep, "LEAST_MERGED", 50)
    monkeypatch.setattr(worker, "MOST_POSTED", 600)
    monkeypatch.setattr(worker, "LEAST_POSTED", 600)


def started(arguments, *more, **options):
    command = [sys.executable, "-c", FINELY, *arguments.split(), *map(str, more), "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def finished(process, status=0):
    """Its JSON and its standard error."""
    output, errors = process.communicate(timeout=120)
    assert process.returncode == status, errors
    assert "Traceback" not in errors, errors
    return json.loads(output), errors


def steps_done(folder):
    """Layers swept, plus layers solved."""
    try:
        layers = json.loads((folder / "manifest.json").read_text())["contents"]["layers"]
    except FileNotFoundError:
        return 0
    return len(layers) + sum(any(values for _, _, values in layer["parts"]) for layer in layers)


def wait_for_steps(process, folder, steps):
    deadline = time.monotonic() + 120
    while steps_done(folder) < steps:
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.002)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def flip_a_bit(path, share=0.5):
    data = bytearray(path.read_bytes())
    data[int(share * (len(data) - 1))] ^= 1
    path.write_bytes(data)
