"""The kernels under numba's settings, and what the compiler makes of the hot loops."""

import os
import platform
import re
import subprocess
import sys

import pytest
from llvmlite import binding

from tests.support.processes import answer, run
from toolkit.states import count_states


def test_without_the_compiler_a_count_is_refused():
    error = answer("toolkit.states 2 2", status=2, env={**os.environ, "NUMBA_DISABLE_JIT": "1"})["error"]
    assert "NUMBA_DISABLE_JIT" in error


@pytest.mark.extended
def test_a_new_shape_or_game_compiles_nothing():
    run("toolkit.states 2 2")
    log = run("toolkit.states 3 2 --game fibonacci --max-sum 20", env={**os.environ, "NUMBA_DEBUG_CACHE": "1"}).stdout
    assert "data loaded" in log
    assert "data saved" not in log


def test_a_stored_table_is_read_without_numba(tmp_path):
    run("toolkit.solve 2 2 --store", tmp_path)
    done = run("toolkit.solve 2 2 --store", tmp_path, "--board", "2 2/. 4", python=["-X", "importtime"])
    assert done.returncode == 0
    assert " numba" not in done.stderr


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86 processor")
@pytest.mark.parametrize(
    "settings",
    [{"CPU_NAME": "generic"}, {"CPU_NAME": "haswell", "CPU_FEATURES": "+avx2,+bmi2,+popcnt"}, {"ENABLE_AVX": "0"}],
    ids=str,
)
def test_processors_without_avx512_count_the_same(settings, tmp_path):
    other = os.environ | {f"NUMBA_{name}": value for name, value in {**settings, "CACHE_DIR": str(tmp_path)}.items()}
    assert answer("toolkit.states 3 3 --target 128", env=other) == count_states(3, 3, target=128).to_json()


PRINT_THE_LOOPS = """
from toolkit.states import count_states
from toolkit._engine.kernels import afterstates, partition, slides, symmetry
count_states(2, 2)
for loop in (symmetry.symmetry_pass, afterstates._spawn, afterstates._tally, partition._skeletons, slides._row_slides):
    print("LOOP", loop.__name__, loop.inspect_llvm(loop.signatures[0]).partition("define")[2].partition("\\n}")[0])
"""


@pytest.mark.slow
@pytest.mark.skipif(not binding.get_host_cpu_features().get("avx2"), reason="needs vectors of 64-bit numbers")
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
