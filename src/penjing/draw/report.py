"""The report: one HTML page that holds its own data, styles and scripts."""

from pathlib import Path
from typing import Any

import numpy as np

from penjing.draw import colours, legend, page_scores
from penjing.draw.cards import Deck
from penjing.draw.lettering import family
from penjing.draw.page_model import model_of
from penjing.errors import Error
from penjing.explain.importance import gain_importances, permutation_falls
from penjing.explain.layout import shown
from penjing.explain.text import validation_line
from penjing.explain.wording import level_text
from penjing.kernels.records import UNSEEN
from penjing.tables.encoding import Encoder
from penjing.tree.conditions import fork_at
from penjing.tree.loss import Floats
from penjing.tree.tree import Tree

PAGE = Path(__file__).with_name("page")
# Each may use those before it as it loads.
SCRIPTS = ("model.js", "scoring.js", "layout.js", "viewer.js", "controls.js", "panels.js")
N_SHUFFLES = 5
LOOKS = {
    "text": colours.INK,
    "muted": colours.MUTED,
    "line": colours.LINE,
    "track": colours.TRACK,
    "accent": colours.PALETTE[0],
    "family": family(),
}


def _source(name: str) -> str:
    return (PAGE / name).read_text(encoding="utf-8")


def _fields(tree: Tree, importances: Floats) -> list[dict[str, Any]]:
    """The form's fields: the columns that routing can read, the most important first."""
    columns = [(j, tree.schema.columns[j]) for j in sorted(tree.used_columns, key=lambda j: -importances[j])]
    return [
        {"position": j, "name": shown(column.name), "kind": column.kind, "levels": map(level_text, column.levels)}
        for j, column in columns
    ]


def _ranking(tree: Tree, importances: Floats, style: str) -> list[tuple[str, str, float]]:
    """The columns that matter, best first: each one's name, figure, and length of bar."""
    most = np.abs(importances).max(initial=0)
    return [
        (shown(tree.schema.columns[j].name), format(importances[j], style), max(importances[j], 0) / most)
        for j in np.argsort(-importances, kind="stable")
        if importances[j]
    ]


def _subtitle(tree: Tree) -> str:
    algorithm = tree.origin.settings.get("algorithm")
    made = f"{tree.schema.task.capitalize()} tree" + (f" by {shown(algorithm)}" if algorithm else "")
    return " · ".join(filter(None, (made, legend.size_of(tree), validation_line(tree))))


def report_of(tree: Tree, encoder: Encoder, table: Any, target: Any, sample_weight: Any) -> str:
    """The page. With a table it also scores the tree and each node."""
    import jinja2

    if table is None and not (target is None and sample_weight is None):
        raise Error("`target` and `sample_weight` describe a table to score the tree on. Give the table too.")
    deck, gains = Deck(tree), gain_importances(tree)
    model, scores = model_of(deck), None
    about = "Each column's share of the fall in impurity, in training. Columns with none are left out."
    importances = [("by-gain", "By gain", about, _ranking(tree, gains, ".1%"))]
    if table is not None:
        examples = encoder.examples(table, target, sample_weight)
        weights, totals = page_scores.arrivals(tree, examples)
        for node, weight, total in zip(model["nodes"], weights.tolist(), totals.tolist(), strict=True):
            node["scored"] = page_scores.node_score(tree, weight, total)
        is_training = len(tree) > 1 and np.allclose(weights, tree.weights, rtol=0.02, atol=0)
        scores = page_scores.overall(tree, examples) | {"is_training": is_training}
        # A target that does not vary has no R² to lose.
        if not tree.schema.regression or np.ptp(examples.targets):
            falls = permutation_falls(tree, examples, N_SHUFFLES, 0).mean(axis=1)
            about = (
                f"The fall in {'R²' if tree.schema.regression else 'accuracy'} on the table when a column is shuffled."
            )
            importances.append(("by-permutation", "By permutation", about, _ranking(tree, falls, ".4f")))
    forks = [fork_at(tree, node) for node in np.flatnonzero(~tree.is_leaf).tolist()]
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False, "allow_nan": False}
    return environment.from_string(_source("report.html")).render(
        target=shown(tree.schema.target.name),
        subtitle=_subtitle(tree),
        keys=legend.colour_keys(deck) + legend.branch_keys(forks),
        fields=_fields(tree, gains),
        unseen=int(UNSEEN),
        importances=importances,
        scores=scores,
        model=model,
        looks=LOOKS,
        style=_source("report.css"),
        script="\n".join(map(_source, SCRIPTS)),
    )
