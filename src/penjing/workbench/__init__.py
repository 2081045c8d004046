"""The workbench: a page on which a person grows and steers a tree.

The page sends messages to a `Handler`, through a local server or a notebook widget, and only shows what comes back.

Glossary
--------
draft
    The tables and the choices that a tree will start from.
work
    A started tree: its rows, its steps, and which step is shown.
step
    One thing that the user did, as the calls of `DecisionTree` that do the same, and the session that results.
journal
    The copy of a work's draft and calls on disk, from which it can be restored.
job
    The answering of one message, in a thread of its own, which the page can watch and cancel.
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from penjing.api.decision_tree import DecisionTree
from penjing.errors import Error
from penjing.messages import tr
from penjing.options.choices import Language
from penjing.options.language import takes_lang

if TYPE_CHECKING:
    from penjing.workbench.widget import Workbench


@takes_lang
def workbench(
    table: Any,
    target: Any = None,
    tree: DecisionTree | None = None,
    validation: Any = None,
    *,
    lang: Language | None = None,
) -> "Workbench":
    """A notebook widget to grow and steer a tree in. Its `tree` is the current one. It needs the `notebook` extra.

    Parameters
    ----------
    table, target
        As for `fit`. With no target, the page asks for one.
    tree
        A tree to start from. By default, the start is a single leaf.
    validation
        The hold-out, which only scores the tree: a table, or a share of the rows such as 0.3.
    """
    if find_spec("anywidget") is None:
        raise Error(tr("In a notebook, the workbench needs anywidget. Run: pip install anywidget"))
    from penjing.workbench.drafting import opened
    from penjing.workbench.handler import Handler
    from penjing.workbench.widget import Workbench

    if not isinstance(tree, DecisionTree | None):
        raise Error(tr("What the workbench starts from must be a tree from `penjing.fit` or `penjing.load`."))
    draft = opened(table, target, tree, validation)
    if validation is None and tree is None and draft.has_target:
        # The set-up page, which would offer a hold-out, is skipped.
        draft = draft.choosing(share=None)
    return Workbench(Handler(draft, start=draft.has_target))
