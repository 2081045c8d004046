"""`penjing prune` and `edit`. Each may save over the model that it read, which updates that model in place."""

import sys
from collections.abc import Mapping
from typing import Annotated, Any

import typer

import penjing
from penjing.api.commands import score_change, tree_facts
from penjing.cli.arguments import (
    AsJson,
    EventFlag,
    Model,
    ScoringFlag,
    Target,
    WeightColumn,
    cutoff_from,
    optional_table,
    takes,
)
from penjing.cli.console import print_json, print_saved, print_text, progress_bar
from penjing.cli.outputs import check_output, warn_if_export_name
from penjing.errors import Error, listed, quoted, warn
from penjing.messages import Option, tr
from penjing.options import ReadingOptions, RegrowOptions, definitions, kinds
from penjing.options.choices import MissingMethod
from penjing.views.score_change import ScoreChange

NewModel = Annotated[str | None, typer.Option("--output", "-o", metavar="MODEL", help="Save the new tree here.")]


def _save_and_print(
    tree: penjing.DecisionTree, output: str | None, change: ScoreChange | None = None, *, as_json: bool, details: bool
) -> None:
    warn_if_export_name(output)
    if output is not None:
        tree.save(output)
    if as_json:
        print_json(tree_facts(tree) | {"model": output} | ({} if change is None else {"test": change.to_dict()}))
    else:
        print_text(tree.to_text(details=details))
        if change is not None:
            print_text(f"\n{change.to_text()}")
        print_saved(output)
        if output is None:
            print(tr("The new tree is not saved. Give {option.output} to keep it."), file=sys.stderr)


def _warn_of_lost_labels(before: penjing.DecisionTree, after: penjing.DecisionTree) -> None:
    if lost := [label for node, label in before.labels.items() if after.labels.get(node) != label]:
        warn(
            tr(
                "The nodes with the labels {labels} are gone. Their rows now get the label of a node above, if any has "
                "one, so check the labels.",
                labels=listed(dict.fromkeys(lost)),
            )
        )


def prune(
    model: Model,
    max_leaf_nodes: Annotated[int, typer.Option(metavar="N", help="Maximum number of leaves to keep.")],
    scoring: ScoringFlag = None,
    output: NewModel = None,
    as_json: AsJson = False,
) -> None:
    """Prune a saved tree to its best few leaves, without refitting."""
    check_output(output)
    tree = penjing.load(model)
    pruned = tree.prune(max_leaf_nodes, scoring=scoring)
    _warn_of_lost_labels(tree, pruned)
    _save_and_print(pruned, output, as_json=as_json, details=False)


def _node_flag(help: str) -> Any:
    return typer.Option(metavar="NODE", help=help)


def _node_and_label(given: str) -> tuple[int, str]:
    node, equals, text = given.partition("=")
    if not equals or not node.strip().isdecimal():
        raise Error(tr("{option.label} takes NODE=TEXT, such as 3=Refer, not {value}.", value=quoted(given)))
    return int(node), text


def _check_edits(given: Mapping[str, Any], growing: list[str], about_tables: list[str]) -> None:
    """Refuse flags that say nothing, or that belong to an edit that is not asked for."""
    split, regrow, data = given["split"], given["regrow"], given["data"]
    if not (given["collapse"] or regrow or split or given["label"] or given["cutoff"] is not None):
        raise Error(
            tr(
                "Say what to change: --collapse NODE, --split NODE --column COLUMN, --regrow NODE, --cutoff RATE, "
                "or --label NODE=TEXT."
            )
        )
    if given["event"] is not None and given["cutoff"] is None:
        raise Error(tr("{name} has no use without {option.cutoff}. Leave it out.", name=Option("event")))
    if split and len(split) > 1:
        raise Error(tr("--split takes one node at a time. Save the tree with -o, and edit that for the next."))
    if bool(split) == (given["column"] is None) or (not split and given["describes_split"]):
        raise Error(
            tr(
                "--split NODE and --column COLUMN go together, and --threshold, --group, --others, --keep-subtrees "
                "and a branch for --missing need both."
            )
        )
    if (data is None) == bool(regrow or split):
        raise Error(tr("--split and --regrow need DATA, the table to count and grow on. Other edits take none."))
    if growing and not regrow:
        raise Error(tr("{name} has no use without {option.regrow}. Leave it out.", name=Option(growing[0])))
    if about_tables and data is None and given["test"] is None:
        raise Error(
            tr(
                "{name} describes DATA, which only {option.split} and {option.regrow} take. Leave it out.",
                name=Option(about_tables[0]),
            )
        )


@takes(RegrowOptions, excluding=("missing",), show_defaults=False)
def edit(
    model: Model,
    data: Annotated[
        str | None, typer.Argument(metavar="[DATA]", help="The table that --split and --regrow count and grow on.")
    ] = None,
    collapse: Annotated[list[int] | None, _node_flag("Make this node a leaf. `show --details` has the ids.")] = None,
    split: Annotated[list[int] | None, _node_flag("Split this node on --column.")] = None,
    column: Annotated[str | None, typer.Option("--column", metavar="COLUMN", help="The column to split on.")] = None,
    threshold: Annotated[
        list[str] | None,
        typer.Option(metavar="VALUE", help="The threshold; repeat it for bands. By default, the best."),
    ] = None,
    group: Annotated[
        list[str] | None, typer.Option(metavar="A,B,...", help="The levels of one branch. The rest share the last.")
    ] = None,
    others: Annotated[
        str | None,
        typer.Option(metavar="own|unseen", help="Where the levels that are in no --group go."),
    ] = None,
    missing: Annotated[
        str | None,
        typer.Option(
            metavar="BRANCH|METHOD",
            help="Where missing values go. For --split, a branch counting from 0, or 'own' for one of their own. "
            "For --regrow, a method as in `fit`.",
        ),
    ] = None,
    keep_subtrees: Annotated[
        bool, typer.Option("--keep-subtrees", help="Keep what lies below a split that is moved or regrouped.")
    ] = False,
    regrow: Annotated[list[int] | None, _node_flag("Grow the tree again below this node.")] = None,
    cutoff: Annotated[
        str | None,
        typer.Option(metavar="RATE", help="Predict the event from this probability up. 'none' removes a cut-off."),
    ] = None,
    event: EventFlag = None,
    label: Annotated[
        list[str] | None,
        typer.Option(metavar="NODE=TEXT", help="Give a node a name or an action. With no text, remove its label."),
    ] = None,
    test: Annotated[
        str | None, typer.Option(metavar="TABLE", help="A hold-out table to score the tree on, before and after.")
    ] = None,
    target: Target = None,
    sample_weight: WeightColumn = None,
    output: NewModel = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Change a saved tree's splits, cut-off or labels.

    The edits are made in the order --collapse, --split, --regrow, --cutoff and --label. The options for growing and
    pruning apply to --regrow, and those that you do not give keep the tree's own settings.
    """
    branch: Any = int(missing) if missing and missing.isdecimal() else missing
    if missing is not None and (not split or kinds.Choice.of(MissingMethod).accepts(missing)) and branch == missing:
        options["missing"], branch = missing, None
    reading = {name: value for name, value in options.items() if name in definitions(ReadingOptions)}
    columns: dict[str, Any] = {"target": target, "sample_weight": sample_weight}
    edits = {"collapse": collapse, "split": split, "column": column, "regrow": regrow, "cutoff": cutoff, "label": label}
    describes_split = bool(threshold or group or others or keep_subtrees or branch is not None)
    _check_edits(
        edits | {"event": event, "data": data, "test": test, "describes_split": describes_split},
        growing=[name for name in options if name not in reading],
        about_tables=[name for name, value in (columns | reading).items() if value is not None],
    )
    labels = dict(map(_node_and_label, label or ()))
    table, test_table = optional_table(data), optional_table(test)
    check_output(output, table, test_table, options.get("validation"))
    tree = before = penjing.load(model)
    # A node's id is greater than its parent's, so in this order no node is removed before it is collapsed.
    for node in sorted(set(collapse or ()), reverse=True):
        tree = tree.collapse(node)
    with progress_bar():
        if split and column is not None:
            groups = [kinds.Labels().parse([levels]) for levels in group] if group else None
            branches: dict[str, Any] = {"missing": branch, "others": others or "own", "keep_subtrees": keep_subtrees}
            tree = tree.split(split[0], table, column, threshold or None, groups, **branches, **columns, **reading)
        for node in regrow or ():
            tree = tree.regrow(node, table, **columns, **options)
    _warn_of_lost_labels(before, tree)
    if cutoff is not None:
        tree = tree.with_cutoff(cutoff_from(cutoff), event=event)
    tree = tree.with_labels(labels)
    change = None if test is None else score_change(before, tree, test_table, target, sample_weight, reading)
    _save_and_print(tree, output, change, as_json=as_json, details=True)
