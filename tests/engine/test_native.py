"""The cache of machine code, and what the compiler makes of the hot loops."""

import os
import platform
import re
import subprocess
import sys

import numpy as np
import pytest

from tests.support.processes import answer
from toolkit.states import count_states, kernels
from toolkit.states.native import Kernel, objects

DROP = ("toolkit.states.kernels.lists", "drop_repeats")


def distinct_count():
    return Kernel(*DROP)(np.array([1, 1, 2, 5, 5], np.uint64))


def test_code_is_compiled_once_and_again_if_its_file_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    assert distinct_count() == 3
    (file,) = tmp_path.glob("complexity2048/drop_repeats-*")
    whole = file.read_bytes()
    for damaged in (b"", whole[:-1], b"\0" + whole[1:]):
        file.write_bytes(damaged)
        assert distinct_count() == 3
        assert len(file.read_bytes()) == len(whole)
    monkeypatch.delattr("toolkit.states.native.compiling.machine_code")
    assert distinct_count() == 3


def test_other_sources_or_processors_get_code_of_their_own(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    distinct_count()
    monkeypatch.setattr(objects, "_circumstances", lambda: b"another")
    distinct_count()
    assert len(list(tmp_path.glob("complexity2048/*"))) == 2


def test_kernels_run_where_no_cache_can_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file"))
    assert distinct_count() == 3


def test_a_strided_array_is_refused():
    with pytest.raises(TypeError, match="contiguous"):
        kernels.drop_repeats(np.arange(1, 9, dtype=np.uint64)[::2])


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86 processor")
@pytest.mark.parametrize(("name", "features"), [("generic", ""), ("haswell", "+avx2,+bmi2,+popcnt")])
def test_processors_without_avx512_count_the_same(name, features, tmp_path):
    other = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": features}
    assert answer("toolkit.states 3 3 --target 128", env=other) == count_states(3, 3, target=128).to_json()


PRINT_THE_LOOPS = """
from toolkit.states import count_states
from toolkit.states.kernels import forward, outbox, slides, symmetry
count_states(2, 2)
for loop in (symmetry.symmetry_pass, forward._spawn, forward._tally, outbox._skeletons, slides._row_slides):
    print("LOOP", loop.__name__, loop.inspect_llvm(loop.signatures[0]).partition("define")[2].partition("\\n}")[0])
"""


@pytest.mark.slow
@pytest.mark.skipif("+avx2" not in objects.processor()[1], reason="needs vectors of 64-bit numbers")
def test_the_hot_loops_vectorise(tmp_path):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    code = subprocess.check_output([sys.executable, "-c", PRINT_THE_LOOPS], env=environment, text=True)
    loops = dict(re.findall(r"LOOP (\w+) (.*?)(?=LOOP|\Z)", code, re.DOTALL))
    operations = {
        "symmetry_pass": "umin.v",
        "_spawn": "mul <",
        "_tally": "icmp",
        "_skeletons": "lshr <",
        "_row_slides": "shl <",
    }
    for name, operation in operations.items():
        assert re.search(rf"{operation}[^\n]*[48] ?(x )?i64", loops[name]), name
