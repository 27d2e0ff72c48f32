"""Libraries that only some users install."""

from importlib import import_module
from types import ModuleType

# Where installing the one missing library is not enough.
_BY_HAND = {"jupyter": "`pip install ipywidgets anywidget`, and start Jupyter again"}


def from_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import a module, or say which of the project's extras brings it."""
    library = module.partition(".")[0]
    try:
        import_module(library)
    except ModuleNotFoundError as error:
        if error.name != library:
            raise
        raise ModuleNotFoundError(how_to_install(library, extra, purpose), name=library) from None
    return import_module(module)


def how_to_install(library: str, extra: str, purpose: str) -> str:
    by_hand = _BY_HAND.get(extra, f"`pip install {library}`")
    return (
        f'{purpose} needs {library}, from the {extra} extra. Run `pip install ".[{extra}]"` in the project\'s '
        f"folder, or {by_hand}"
    )
