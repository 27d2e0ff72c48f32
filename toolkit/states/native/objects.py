"""The kernels' machine code: its cache on disk, and loading it."""

import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

import llvmlite
from llvmlite import binding as llvm

from toolkit.errors import InputError
from toolkit.formats.text import write_bytes

SYMBOL = "kernel"
_PACKAGE = Path(__file__).parents[2]
_SOURCES = (
    "_compiling.py",
    "states/packing.py",
    "states/stocks.py",
    "states/native/*.py",
    "states/kernels/*.py",
    "solve/kernels/*.py",
)
_engines: list[Any] = []  # they own the loaded code
_lock = threading.Lock()


@cache
def processor() -> tuple[str, str]:
    """The name and features to compile for. As in numba, `NUMBA_CPU_NAME` and `NUMBA_CPU_FEATURES` override them."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name, features = os.environ.get("NUMBA_CPU_NAME", llvm.get_host_cpu_name()), ""
    if name.lower() != "generic":
        with suppress(RuntimeError):  # LLVM cannot read them on every system
            features = llvm.get_host_cpu_features().flatten()
    return name, os.environ.get("NUMBA_CPU_FEATURES", features)


def target_machine() -> Any:
    (name, features), target = processor(), llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "pic" if target.name.startswith("ppc") else "default"
    return target.create_target_machine(name, features, opt=3, reloc=relocation, codemodel="jitdefault", jit=True)


@cache
def _circumstances() -> bytes:
    """All that decides a kernel's code, besides its name and the kinds of its arguments."""
    sources = (path.read_bytes() for pattern in _SOURCES for path in sorted(_PACKAGE.glob(pattern)))
    settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_") and "CACHE" not in item[0])
    return repr(
        (crc32(b"".join(sources)), settings, llvmlite.__version__, processor(), llvm.get_process_triple())
    ).encode()


def _folders() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen, "complexity2048")
        return
    yield Path(__file__).parent / "__pycache__"
    yield Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "complexity2048")


def _sealed(code: bytes, key: bytes) -> bytes:
    """LLVM would crash on damaged code, or on another processor's."""
    return code + key + crc32(code).to_bytes(4)


def _cached(file: str, key: bytes) -> bytes | None:
    for folder in _folders():
        with suppress(OSError):
            data = (folder / file).read_bytes()
            if data == _sealed(code := data[: -len(key) - 4], key):
                return code
    return None


def _keep(file: str, data: bytes) -> None:
    """If no folder can be written, every run compiles."""
    for folder in _folders():
        with suppress(OSError, InputError):
            folder.mkdir(parents=True, exist_ok=True)
            write_bytes(folder / file, data)
            return


def loaded(module: str, name: str, kind: str, arguments: tuple[Any, ...]) -> int:
    """The address of a kernel."""
    with _lock:
        key = _circumstances() + f"{module}.{name}{kind}".encode()
        file = f"{name}-{crc32(key):08x}.kernel"
        if (code := _cached(file, key)) is None:
            from toolkit.states.native.compiling import machine_code

            code = machine_code(module, name, arguments)
            _keep(file, _sealed(code, key))
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        _engines.append(engine)
        return int(engine.get_function_address(SYMBOL))
