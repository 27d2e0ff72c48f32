"""What the widgets share: answering the browser, and leaving a still in the notebook."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any
from uuid import uuid4

from toolkit._extras import from_extra
from toolkit.errors import IllegalStep, InputError

_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
# Where a widget's kernel is gone, JupyterLab puts the bare text "model not found". The still below it says what to do.
_HIDE_LOST_WIDGET = (
    "<style>.jp-OutputArea-child:has(+ * .tk-still):not(:has(.jp-OutputArea-output *)){display:none}</style>"
)


class Widget(ABC):
    """`widget` is the ipywidgets box, for use in a layout of one's own."""

    widget: Any

    def __init__(self) -> None:
        self._ipywidgets = from_extra("ipywidgets", "jupyter", "a widget")
        from_extra("anywidget", "jupyter", "a widget")  # the models import it
        self._models = import_module("toolkit.widgets.models")

    def _connect(self, model: Any, actions: Mapping[str, Callable[..., object]]) -> None:
        """`actions` are what the browser may ask for."""
        self._model, self._actions = model, {**actions, "renew_still": self._renew_still}
        model.still = uuid4().hex
        model.on_msg(lambda _model, request, _buffers: self._answer(request))
        self.widget = self._ipywidgets.VBox([model])

    def _answer(self, request: Mapping[str, Any]) -> None:
        with self._model.hold_sync():
            self._model.answered = request["id"]
            try:
                self._actions[request["action"]](*request["arguments"])
            except (IllegalStep, InputError) as error:  # it would reach only Jupyter's log
                self._model.note = {"text": str(error), "error": True}

    def _show(self, **shown: object) -> None:
        with self._model.hold_sync():
            self._model.shown, self._model.note = shown, {}

    @abstractmethod
    def _still(self) -> str:
        """HTML for a reader who has no kernel."""

    def _still_bundle(self) -> dict[str, str]:
        still = f"{_HIDE_LOST_WIDGET}{self._still()}<p><i>Run this cell for the controls.</i></p>"
        html = f'<div class="tk-still" data-still="{self._model.still}">{still}</div>'
        return {"text/html": html, "text/plain": repr(self)}

    def _renew_still(self) -> None:
        import_module("IPython.display").update_display(self._still_bundle(), raw=True, display_id=self._model.still)

    def _ipython_display_(self) -> None:
        """Two outputs, because Jupyter shows only one form of each. While the widget lives, it hides the still."""
        display = import_module("IPython.display").display
        data, metadata = self._model._repr_mimebundle_()  # Colab needs anywidget's metadata
        view = {**data[_WIDGET_VIEW], "model_id": self.widget.model_id}
        display({_WIDGET_VIEW: view, "text/plain": ""}, raw=True, metadata=metadata)
        display(self._still_bundle(), raw=True, display_id=self._model.still)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        """For callers that take one output only."""
        return self._still_bundle()
