"""What each choice of an option means, for `--help`, the manual and the workbench. Show one with `translated`."""

MEANINGS: dict[str, dict[str, str]] = {
    "algorithm": {
        "auto": "Searches for a small tree that does well on new rows, and chooses its size.",
        "id3": "Information gain, with a branch for each level. It does not prune.",
        "c45": "Gain ratio, with a branch for each level. It does not prune.",
        "cart": "Gini index or squared error, with two-way splits. It does not prune.",
        "j48": "C4.5 as Weka grows and prunes it.",
        "rpart": "CART as R's rpart grows and prunes it.",
        "chaid": "Merges the levels and bands that do not differ, and makes only significant splits.",
    },
    "criterion": {
        "entropy": "Information gain.",
        "gain_ratio": "Information gain divided by the split's intrinsic value, which penalises many branches.",
        "gini": "The decrease in Gini impurity.",
        "squared_error": "The decrease in variance, for regression.",
        "poisson": "The decrease in Poisson deviance, for counts and rates.",
    },
    "categorical_splits": {
        "multiway": "A branch for each level.",
        "one_vs_rest": "One level against all the others.",
        "subset": "The best two groups of levels.",
    },
    "missing": {
        "fractional": "Down every branch, with a share of its weight, as in C4.5.",
        "learned": "Down the branch where missing values scored best in training.",
        "surrogate": "By a similar split on another column, as in rpart.",
    },
    "scoring": {
        "accuracy": "The share of correct predictions, or their cost if there are costs.",
        "brier": "The squared error of the probabilities.",
        "log_loss": "The negative logarithm of the probability of the actual class.",
        "auc": "The area under the ROC curve. It is only reported, and never prunes a tree.",
    },
    "prune": {
        "none": "Keep the tree as it was grown.",
        "pre": "Make a split only if it improves the score on the validation rows.",
        "post": "Grow in full, then remove each subtree whose removal improves the score on the validation rows.",
        "pessimistic": "Prune by an upper confidence limit of the training error, as C4.5 does.",
        "cv": "Cost-complexity pruning, with the penalty chosen by cross-validation.",
    },
    "cv_rule": {
        "min": "The tree with the lowest cross-validated error.",
        "1se": "The smallest tree within one standard error of the lowest.",
    },
    "task": {"classification": "Predict a class.", "regression": "Predict a number."},
    "engine": {
        "memory": "Read the whole table into memory.",
        "duckdb": "Count the rows inside DuckDB, for a table that is larger than memory.",
        "spark": "Count the rows inside Spark.",
    },
    "decimal": {".": "A decimal point, as in 1,234.5.", ",": "A decimal comma, as in 1.234,5."},
    "date_order": {
        "dmy": "Day first, as in 31/12/2025.",
        "mdy": "Month first, as in 12/31/2025.",
        "ymd": "Year first, as in 2025/12/31.",
    },
    "direction": {
        "auto": "Whichever way fits better.",
        "down": "From the top down.",
        "right": "From left to right.",
    },
    "show": {
        "counts": "The rows in each class.",
        "impurity": "The node's impurity.",
        "gain": "The gain of the node's split.",
        "id": "The node's id.",
    },
    "others": {
        "own": "They share one more branch.",
        "unseen": "They get no branch, and go where a level that training never saw would go.",
    },
    "lang": {"en": "English.", "zh": "Simplified Chinese."},
}


def meanings_of(name: str, metavar: str) -> dict[str, str]:
    """The meanings of the choices that an option's metavar lists, as in 'min|1se'."""
    return {choice: text for choice, text in MEANINGS.get(name, {}).items() if choice in metavar.split("|")}
