"""The examples in each command's help, as a caption and the arguments.

The manual's tests run them all in one folder, in the order of the commands, so each may use an earlier one's files.
"""

EXAMPLES: dict[str, dict[str, str]] = {
    "fit": {
        "Grow the default tree for a column, and save it.": "loans --target outcome -o loans.json",
        "Keep it small, and score it on a test table.": "loans --max-leaf-nodes 6 --test loans-test",
        "Grow the textbook's ID3 tree.": "watermelon-2.0 --algorithm id3",
    },
    "workbench": {
        "Open a table.": "loans",
        "Go on with a saved tree.": "loans --model loans.json",
    },
    "edit": {
        "Cut a number into three bands at the root.": (
            "loans.json loans --split 0 --column score --threshold 600 --threshold 700 -o banded.json"
        ),
        "Set a cut-off, and name a node.": "loans.json --cutoff 10% --label 1=Refer -o policy.json",
    },
    "prune": {"Keep the best four leaves.": "loans.json --max-leaf-nodes 4 -o small.json"},
    "evaluate": {"Score the tree on a test table.": "loans.json loans-test"},
    "cross-validate": {"Score rpart's tree over five folds.": "penguins --algorithm rpart --cv 5"},
    "compare": {
        "Compare three algorithms.": "penguins --algorithms c45,cart,rpart",
        "Compare no pruning with post-pruning.": (
            'penguins --algorithm id3 --setting "none:" --setting "post: --prune post --validation 0.3"'
        ),
    },
    "segments": {
        "Check the segments on a test table.": "loans.json loans-test",
        "Write them to a workbook.": "loans.json loans-test -o segments.xlsx",
    },
    "stability": {"Refit a small tree ten times.": "loans --max-leaf-nodes 6 --n-repeats 10"},
    "drift": {"Check a batch of new rows.": "loans.json loans-new"},
    "show": {"Print the tree with its nodes' ids.": "loans.json --details"},
    "rules": {"Count the rules on a test table.": "loans.json loans-test"},
    "explain": {"Explain the third row of a table.": "loans.json loans-new --row 3"},
    "rivals": {"See what else the root could have split on.": "loans.json --node 0"},
    "importances": {"Measure permutation importance on a test table.": "loans.json loans-test"},
    "steps": {
        "Show ID3's calculation, in Chinese.": "watermelon-2.0 --algorithm id3 --lang zh",
        "Write it as a page, with every candidate threshold.": "watermelon-3.0 --thresholds -o steps.html",
    },
    "predict": {"Score new rows, with their probabilities.": "loans.json loans-new --proba -o scored.csv"},
    "export": {
        "Draw the tree.": "loans.json -o loans.svg",
        "Write the report, with scores on a test table.": "loans.json --table loans-test -o report.html",
        "Write a query for PostgreSQL.": "loans.json --table applications --dialect postgres -o loans.sql",
    },
    "datasets": {"List the built-in tables.": "", "Print one of them.": "watermelon-2.0"},
}
