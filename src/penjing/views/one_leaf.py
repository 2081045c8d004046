"""Say why a fit gave a single leaf, and what to try."""

from penjing.errors import listed
from penjing.messages import Option, enumeration, tr
from penjing.options.resolution import recorded_recipe
from penjing.score.trial import MIN_ROWS_TO_SCORE
from penjing.tree.fit_info import OneLeafReason
from penjing.tree.tree import Tree
from penjing.views.format import amount

# The prunings that compare losses, and so would keep more splits by a loss that values probabilities.
_BY_LOSS = ("cp", "cv", "few_rows", "validation", "max_leaves")


def _setting(tree: Tree, name: str) -> Option:
    """An option with the value that the tree records for it."""
    value = tree.info.settings.get(name)
    return Option(name, float(f"{value:.6g}") if isinstance(value, float) else value)


def _cause_and_remedy(tree: Tree, reason: OneLeafReason) -> str:
    match reason:
        case "pure":
            return tr("Every row has the same target. Check {option.target}, and that no rows were left out.")
        case "max_depth" | "max_leaf_nodes":
            return tr("{limit} leaves no room for a split. Raise it.", limit=_setting(tree, reason))
        case "light":
            limits = [_setting(tree, name) for name in ("min_samples_split", "min_samples_leaf")]
            return tr(
                "The rows count as {weight}, which is too few to split with {limits}. "
                "Set {option.min_samples_leaf:1} and {option.min_samples_split:2}.",
                weight=amount(tree.weights[0]),
                limits=enumeration([limit for limit in limits if limit.value]),
            )
        case "min_samples_leaf":
            return tr("Every useful split would leave a branch below {limit}. Lower it.", limit=_setting(tree, reason))
        case "no_split":
            return tr("No column to learn from has two different values. Check {option.features} and {option.ignore}.")
        case "no_gain":
            return tr(
                "No column on its own tells the rows' targets apart, so no split gains anything. "
                "Add columns that say more, or split all the same with {option.algorithm:cart} and no pruning."
            )
        case "alpha_split":
            return tr(
                "No column has a split whose adjusted p-value is within {alpha}, and whose branches each have the rows "
                "that {option.min_samples_leaf} asks for. Add rows or columns, or relax one of the two.",
                alpha=_setting(tree, reason),
            )
        case "min_gain":
            return tr("The best split gains less than {limit}. Lower it.", limit=_setting(tree, reason))
        case "cp" | "ccp_alpha":
            return tr("No split saves the price of a leaf, which is {price}. Lower it.", price=_setting(tree, reason))
        case "few_rows":
            return tr(
                "Cross-validation confirmed no split, as is common with fewer than {count} rows. "
                "For a tree all the same, set {option.prune:none}.",
                count=MIN_ROWS_TO_SCORE,
            )
        case "cv":
            return tr(
                "No split did enough better than one leaf on rows that it had not seen. "
                "Add rows or columns, or for a tree all the same, set {option.prune:none} and {option.max_leaf_nodes}."
            )
        case "validation":
            return tr(
                "No split did enough better than one leaf on the validation rows. Add rows or columns, or for a tree "
                "all the same, set {option.prune:none} and {option.max_leaf_nodes}, without {option.validation}."
            )
        case "costs":
            return tr("With these {option.costs}, one answer never costs anything. Give each mistake a cost above 0.")
        case "split_rules":
            return tr(
                "Each split that gains something is ruled out by {algorithm}. Set {option.algorithm:c45}.",
                algorithm=_setting(tree, "algorithm"),
            )
        case "pessimistic":
            return tr("No split lowers the pessimistic estimate of the errors. Set {option.prune:none} to keep them.")
        case "collapse":
            return tr("No subtree makes fewer training errors than one leaf. Set {option.algorithm:c45} to keep them.")
        case "max_leaves":
            return tr(
                "No tree within {limit} does better than one leaf, or the best split has more branches. Raise it.",
                limit=_setting(tree, "max_leaf_nodes"),
            )


def one_leaf_lines(tree: Tree) -> list[str]:
    """Why the fit gave one leaf and what to try, or nothing if it did not."""
    if (reason := tree.info.one_leaf) is None:
        return []
    lines: list[str] = [tr("There is no split. {why}", why=_cause_and_remedy(tree, reason))]
    skipped = [column.name for column in tree.schema.columns if column.row_number]
    if skipped and recorded_recipe(tree.info.settings, tree.task).search.skips_row_numbers:
        lines.append(
            tr("Left out as a row number: {names}. To use it, name it in {option.features}.", names=listed(skipped))
        )
    if reason in _BY_LOSS and tree.task.scoring == "accuracy":
        lines.append(
            tr("A split that changes the probabilities but not the answer counts only with {option.scoring:log_loss}.")
        )
    return lines
