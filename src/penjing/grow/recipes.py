"""An algorithm is a named set of defaults. Nothing below this table knows an algorithm's name."""

from dataclasses import dataclass, fields, replace
from typing import Any

from penjing.errors import Error
from penjing.options import TreeOptions


@dataclass(frozen=True, kw_only=True)
class Manner:
    """The small rules in which tools differ, and which have no option. The defaults are the textbook's."""

    slack: float = 0  # Gains, ratios and weights this close are equal.
    needs_gain: bool = False  # A split that gains nothing is not made.
    two_branches_suffice: bool = False  # Only two branches need min_samples_leaf.
    known_rows_only: bool = False  # Fractional rows do not count towards min_samples_leaf.
    missing_in_ratio: bool = False  # Missing values are one more branch in the intrinsic value.
    cut_gap: float = 0  # Values closer than this are not cut between.
    side_share: float = 0  # Each side of a cut needs this share of the known weight per class,
    side_cap: float = 0  # but no more than this.
    charge_cuts: bool = False  # A cut's information gain pays for the bits that name it.
    observed_thresholds: bool = False  # A threshold is lowered to a value that the table holds.
    many_valued_share: float = 0  # With this many levels per row, a column stays out of the average gain.
    average_slack: float = 0  # A gain this far below the average still reaches it.
    collapse_margin: float | None = None  # A subtree must save more errors than this.
    strict_cuts: bool = False  # The test is x < t.
    low_mean_first: bool = False  # The first branch is the one with the lower mean target.
    min_disagreement: float = 0  # A surrogate on a category must be wrong about this many rows.
    drops_blank_rows: bool = False  # Rows with no value in any column are left out.
    all_subsets_up_to: int = 16  # With more levels at a node and three classes, they are put in order instead.
    round_thresholds: bool = False  # A threshold is the roundest number between its neighbours.
    smooths: bool = False  # A node's estimate leans towards its parent's.
    charge_levels: bool = False  # A grouping of many levels pays the gain that chance would give it.
    leaf_price: float = 0  # In sizing, a leaf must gain this much accuracy, over the square root of the rows.
    one_fold_from: int | None = None  # With this many rows, the first of the recipe's folds is enough.
    one_row: float = 1  # The weight that those rules count as a row. Training lowers it if the rows are light.


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Everything that the grower and the pruners are told. The fields but `manner` are the options of the same name."""

    algorithm: str
    criterion: str
    categorical_splits: str
    missing: str
    max_depth: int | None = None
    min_gain: float = 0
    min_samples_split: float = 0
    min_samples_leaf: float = 0
    max_leaf_nodes: int | None = None
    prune: str = "none"
    prune_ties: bool = False
    confidence: float = 0.25
    ccp_alpha: float = 0
    cp: float | None = None
    cv: Any = 10
    cv_rule: str = "min"
    effort: int = 0
    random_state: int = 0
    manner: Manner = Manner()

    @property
    def regresses(self) -> bool:
        """Whether an algorithm has a form for regression. Those that give each level a branch have none."""
        return self.categorical_splits != "multiway"


RECIPES = {
    recipe.algorithm: recipe
    for recipe in (
        Recipe(algorithm="id3", criterion="entropy", categorical_splits="multiway", missing="fractional"),
        Recipe(algorithm="c45", criterion="gain_ratio", categorical_splits="multiway", missing="fractional"),
        Recipe(algorithm="cart", criterion="gini", categorical_splits="one_vs_rest", missing="learned"),
        Recipe(
            algorithm="j48",
            criterion="gain_ratio",
            categorical_splits="multiway",
            missing="fractional",
            min_samples_leaf=2,
            prune="pessimistic",
            manner=Manner(
                slack=1e-6,
                needs_gain=True,
                two_branches_suffice=True,
                known_rows_only=True,
                missing_in_ratio=True,
                cut_gap=1e-5,
                side_share=0.1,
                side_cap=25,
                charge_cuts=True,
                observed_thresholds=True,
                many_valued_share=0.3,
                average_slack=1e-3,
                collapse_margin=1e-3,
            ),
        ),
        Recipe(
            algorithm="rpart",
            criterion="gini",
            categorical_splits="subset",
            missing="surrogate",
            max_depth=30,
            min_samples_split=20,
            min_samples_leaf=7,
            cp=0.01,
            manner=Manner(
                needs_gain=True, strict_cuts=True, low_mean_first=True, min_disagreement=2, drops_blank_rows=True
            ),
        ),
        Recipe(
            algorithm="auto",
            criterion="gini",
            categorical_splits="subset",
            missing="learned",
            prune="cv",
            cv=5,
            effort=2,
            manner=Manner(
                all_subsets_up_to=7,
                round_thresholds=True,
                smooths=True,
                charge_levels=True,
                leaf_price=0.015,
                one_fold_from=50_000,
            ),
        ),
    )
}

# The options that only some kinds of pruning use.
PRUNING_OPTIONS = {
    "validation": ("pre", "post", "cv"),
    "prune_ties": ("pre", "post"),
    "confidence": ("pessimistic",),
    "cv": ("cv",),
    "cv_rule": ("cv",),
}
_OPTIONS = [option.name for option in fields(Recipe) if option.name != "manner"]


def pruning_of(options: TreeOptions) -> str:
    """The pruning that these options ask for. A price per leaf takes the place of the recipe's own pruning."""
    if options.prune is not None:
        return options.prune
    recipe = RECIPES[options.algorithm]
    sized = options.ccp_alpha is not None or options.cp is not None
    sized |= recipe.prune == "cv" and options.max_leaf_nodes is not None
    return "none" if sized else recipe.prune


def can_search(options: TreeOptions) -> bool:
    """Whether these options leave the tree's size to a search: by folds or held-out rows, a price, or its leaves."""
    prune, sized = pruning_of(options), options.max_leaf_nodes is not None or options.cp is not None
    searches = RECIPES[options.algorithm].effort > 0 and not options.ccp_alpha
    return searches and (prune == "cv" or (prune == "none" and sized))


def unused(options: TreeOptions) -> list[str]:
    """The options that are set, and that this algorithm or this kind of pruning has no use for."""
    prune = pruning_of(options)
    idle = [name for name, uses in PRUNING_OPTIONS.items() if prune not in uses]
    found = [name for name in idle if (value := getattr(options, name)) is not None and value is not False]
    return found + ["effort"] * bool(options.effort and not can_search(options))


def check(options: TreeOptions) -> None:
    """Refuse options that contradict each other, whatever the table."""
    prune = pruning_of(options)
    for name in unused(options):
        if name == "effort":
            raise Error(
                "`effort` is for algorithm='auto', sized by itself, by max_leaf_nodes or by cp. "
                "Leave it out, or leave out the other algorithm or pruning."
            )
        ways = " or ".join(f"prune='{use}'" for use in PRUNING_OPTIONS[name])
        raise Error(f"`{name}` has no use with prune='{prune}'. Set {ways}, or leave it out.")
    if prune in ("pre", "post") and options.validation is None:
        raise Error(f"prune='{prune}' needs `validation`: a table, or a share of the rows to hold out, such as 0.25.")
    if options.cv is not None and options.validation is not None:
        raise Error("`cv` and `validation` both give the rows that size the tree. Give one of them.")
    if options.cp is not None and options.ccp_alpha is not None:
        raise Error("cp and ccp_alpha both put a price on a leaf. Give one of them.")
    recipe = RECIPES[options.algorithm]
    splits, missing = options.categorical_splits or recipe.categorical_splits, options.missing or recipe.missing
    if (splits, missing) == ("multiway", "surrogate"):
        raise Error(
            "missing='surrogate' needs two-way splits, and categorical_splits is 'multiway'. "
            "Set categorical_splits to 'subset' or 'one_vs_rest', or missing to 'fractional' or 'learned'."
        )


def resolve(options: TreeOptions, regression: bool) -> Recipe:
    """The algorithm's recipe with the options laid over it, for one task."""
    recipe = RECIPES[options.algorithm]
    given = {name: value for name in _OPTIONS if (value := getattr(options, name)) is not None}
    given["prune"] = pruning_of(options)
    if options.prune is not None or options.ccp_alpha is not None:
        given.setdefault("cp", None)
    if not can_search(options):
        given["effort"] = 0
    if options.cv is not None:
        given["manner"] = replace(recipe.manner, one_fold_from=None)
    if recipe.min_samples_split and ("min_samples_split" in given) != ("min_samples_leaf" in given):
        # Where a recipe has both sizes, one that is given sets the other, as in rpart.control.
        given.setdefault("min_samples_split", 3 * given.get("min_samples_leaf", 0))
        given.setdefault("min_samples_leaf", round(given["min_samples_split"] / 3))

    way_out = "If its numbers are classes, set task='classification'."
    if regression:
        if not recipe.regresses:
            raise Error(
                f"algorithm='{recipe.algorithm}' predicts classes, and this is a regression target. "
                f"Use algorithm='cart', 'rpart' or 'auto'. {way_out}"
            )
        if given.setdefault("criterion", "squared_error") != "squared_error":
            raise Error(f"criterion='{given['criterion']}' scores classes, and this is a regression target. {way_out}")
        if given["prune"] == "pessimistic":
            raise Error(f"prune='pessimistic' counts wrong classes, and this is a regression target. {way_out}")
    elif given.get("criterion") == "squared_error":
        raise Error(
            "criterion='squared_error' needs a regression target. If the target is a quantity, set task='regression'."
        )
    return replace(recipe, **given)


def settings(recipe: Recipe) -> dict[str, str | float | bool]:
    """What a saved tree records of its recipe: the choices that had an effect."""
    named = {
        name: getattr(recipe, name) for name in _OPTIONS if recipe.prune in PRUNING_OPTIONS.get(name, recipe.prune)
    }
    drew_rows = recipe.prune in ("pre", "post", "cv") or recipe.effort > 0
    searches = RECIPES[recipe.algorithm].effort > 0
    return {
        name: value
        for name, value in named.items()
        if isinstance(value, str | int | float)
        and (value or name in ("max_depth", "cp") or {"random_state": drew_rows, "effort": searches}.get(name))
    }
