"""Libraries that only some users install."""

from importlib import import_module
from types import ModuleType


def from_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import a module, or say which of the project's extras brings it."""
    library = module.partition(".")[0]
    try:
        import_module(library)
    except ModuleNotFoundError as error:
        if error.name != library:
            raise
        raise ModuleNotFoundError(
            f'{purpose} needs {library}, from the {extra} extra. Run `pip install ".[{extra}]"` in the project\'s '
            f"folder, or `pip install {library}`",
            name=library,
        ) from None
    return import_module(module)
