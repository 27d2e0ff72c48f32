"""Subpackages that completion offers at once, and that load when they are first used."""

import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType


def subpackages(package: str, *modules: str) -> tuple[Callable[[str], ModuleType], Callable[[], list[str]]]:
    """The `__getattr__` and `__dir__` of a package. They offer its public subpackages, and these `modules`."""

    def offered() -> set[str]:
        from pkgutil import iter_modules

        found = iter_modules(sys.modules[package].__path__)
        return {*modules, *(one.name for one in found if one.ispkg and not one.name.startswith("_"))}

    def load(name: str) -> ModuleType:
        if name.startswith("_") or name not in offered():
            raise AttributeError(f"module {package!r} has no attribute {name!r}; help({package}) says what is where")
        try:
            return import_module(f"{package}.{name}")
        except ImportError as missing:  # `help` visits every name, and passes over an AttributeError alone
            raise AttributeError(f"{package}.{name} cannot be loaded: {missing}") from missing

    def listed() -> list[str]:
        own = vars(sys.modules[package])
        return sorted({*offered(), *own.get("__all__", ()), *(name for name in own if name.startswith("__"))})

    return load, listed
