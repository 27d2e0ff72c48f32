"""What the widgets share. ipywidgets loads when the first one is made."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from importlib import import_module
from typing import Any

_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


class Widget(ABC):
    """`widget` is the ipywidgets box, for use in a layout of one's own."""

    widget: Any

    def __init__(self) -> None:
        try:
            self._kit = import_module("ipywidgets")
        except ImportError:
            raise ImportError(
                'the widgets need ipywidgets. Run `pip install ipywidgets`, or `pip install ".[jupyter]"` in the '
                "project's folder, and start Jupyter again"
            ) from None

    def _button(self, tooltip: str, action: Callable[[], object], icon: str = "", text: str = "") -> Any:
        button = self._kit.Button(
            description=text, icon=icon, tooltip=tooltip, layout={"width": "auto" if text else "44px"}
        )
        button.on_click(lambda _: action())
        return button

    def _row(self, *children: Any) -> Any:
        return self._kit.HBox(children, layout={"flex_flow": "row wrap", "align_items": "center"})

    @abstractmethod
    def _still(self) -> str:
        """HTML for a reader who has no kernel."""

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        view = self.widget._repr_mimebundle_(**options)[_WIDGET_VIEW]
        still = f"{self._still()}<p><i>Run this cell for the controls.</i></p>"
        return {_WIDGET_VIEW: view, "text/html": still, "text/plain": repr(self)}
