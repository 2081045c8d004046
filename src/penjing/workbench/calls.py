"""An edit as a call of `DecisionTree`. One record is run on a session, kept in the journal, and put in the script."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from penjing.api.decision_tree import DecisionTree
from penjing.edit import decisions
from penjing.edit.manual_split import SplitRequest, split_node
from penjing.edit.regrow import regrow
from penjing.edit.session import Session


@dataclass(frozen=True)
class Call:
    """A method, the id of its node if it takes one, and its other arguments as values that JSON can hold."""

    method: Literal["split", "regrow", "collapse", "prune", "with_labels", "with_cutoff"]
    node: int = 0
    arguments: dict[str, Any] = field(default_factory=dict)

    @property
    def takes_table(self) -> bool:
        """Whether the method counts the tree on the table."""
        return self.method in ("split", "regrow")

    def run(self, session: Session) -> Session:
        """Do to a session what the method does to a tree, without reading the table again."""
        tree, arguments = session.tree, self.arguments
        match self.method:
            case "split":
                return split_node(session, tree.position_of(self.node), SplitRequest(**arguments))
            case "regrow":
                return regrow(session, tree.position_of(self.node), arguments)
            case "collapse":
                return session.collapsed(np.arange(len(tree)) == tree.position_of(self.node))
            case "prune":
                return session.pruned_to(DecisionTree(tree).prune(**arguments)._tree)
            case "with_labels":
                return replace(session, tree=decisions.with_labels(tree, {self.node: arguments["text"]}))
            case "with_cutoff":
                return replace(session, tree=decisions.with_cutoff(tree, **arguments))
