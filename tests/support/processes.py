"""Running the commands, and outside programs, as real processes."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest


def run(arguments, *more, python=(), **options):
    command = [sys.executable, *python, "-m", *arguments.split(), *map(str, more)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def answer(arguments, *more, status=0, **options):
    done = run(arguments, *more, "--json", **options)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def interrupted(arguments, *more, at):
    """Press Ctrl-C once the progress shows `at`. Returns the exit status and both outputs."""
    with subprocess.Popen(
        [sys.executable, "-m", *arguments.split(), *map(str, more)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        seen = b""
        while at not in seen and process.poll() is None:
            seen += process.stderr.read1()
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=60)
    return process.returncode, output, errors


def needs(program):
    """Skip a test without the program, except where CI has promised to install it."""
    missing = not shutil.which(program) and not os.environ.get("REQUIRE_SOLVERS")
    return pytest.mark.skipif(missing, reason=f"{program} is not installed")
