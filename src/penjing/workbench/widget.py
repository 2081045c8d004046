"""The workbench as a notebook widget. The page's messages travel as the widget's own."""

import json
from collections.abc import Sequence
from typing import Any

import anywidget

from penjing.api.decision_tree import DecisionTree
from penjing.messages import language
from penjing.views.viewer.modules import joined_modules
from penjing.workbench.handler import Handler
from penjing.workbench.page_files import PAGE_FOLDER, page_style


class Workbench(anywidget.AnyWidget):
    """What `penjing.workbench` returns. A notebook shows it as the page."""

    def __init__(self, handler: Handler) -> None:
        # Each widget has a script of its own, so two in one notebook may differ in language.
        with language(handler.lang):
            self._esm = f"const STYLE = {json.dumps(page_style())};\n{joined_modules(PAGE_FOLDER / 'in_notebook.js')}"
        super().__init__()
        self._handler = handler
        self.on_msg(self._answer)

    @property
    def tree(self) -> DecisionTree:
        """The tree that the page shows now."""
        return self._handler.tree

    def _answer(self, _widget: Any, content: dict[str, Any], buffers: Sequence[Any]) -> None:
        reply = self._handler.handle(json.loads(content["message"]), b"".join(buffers or ()))
        self.send({"request": content["request"], "reply": reply.text}, [reply.data] if reply.data else None)
