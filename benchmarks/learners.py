"""Each tool's whole public call, on one thread, with settings as close to `cart`'s as it allows."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import xgboost
import ydf
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import penjing
from benchmarks.problems import Problem
from benchmarks.timing import Timed, median_seconds

WEKA_JAR = Path("/usr/share/java/weka.jar")
# Past any depth or size that these trees reach, for tools that need a number.
NO_DEPTH_LIMIT = 200
NO_LEAF_LIMIT = 20_000


def ours(problem: Problem, **options: Any) -> Timed:
    """penjing."""
    options = {"algorithm": "cart", "n_jobs": 1, "sample_weight": problem.weights} | options
    seconds, tree = median_seconds(lambda: penjing.fit(problem.X, problem.y, **options))
    return Timed(seconds, tree.n_leaves, problem.score(tree.predict(problem.test_X)))


def scikit_learn(problem: Problem, **options: Any) -> Timed:
    """scikit-learn, with its one-hot encoder for a frame."""
    model = tree = (DecisionTreeRegressor if problem.regression else DecisionTreeClassifier)(random_state=0, **options)
    if hasattr(problem.X, "columns"):
        # Dense output, as the tree is several times slower on the encoder's sparse default.
        text = OneHotEncoder(sparse_output=False), make_column_selector(dtype_exclude="number")
        model = make_pipeline(make_column_transformer(text, remainder="passthrough"), tree)
    weights = {} if problem.weights is None else {"sample_weight": problem.weights}
    seconds, _ = median_seconds(lambda: model.fit(problem.X, problem.y, **weights))
    return Timed(seconds, int(tree.get_n_leaves()), problem.score(model.predict(problem.test_X)))


def yggdrasil(problem: Problem, max_depth: int | None) -> Timed:
    """YDF's CART, unpruned. It counts the root as depth 1."""

    def columns(X: Any) -> dict[str, Any]:
        return {f"x{j}": X[:, j] for j in range(X.shape[1])}

    depth = max_depth + 1 if max_depth else -1
    learner = ydf.CartLearner(label="y", max_depth=depth, min_examples=1, validation_ratio=0.0, num_threads=1)
    seconds, model = median_seconds(lambda: learner.train(columns(problem.X) | {"y": problem.y}, verbose=0))
    nodes = [model.get_tree(0).root]
    for node in nodes:
        nodes += [] if node.is_leaf else [node.neg_child, node.pos_child]
    return Timed(
        seconds, (len(nodes) + 1) // 2, problem.score(model.predict_class(columns(problem.test_X)).astype(int))
    )


def xgboost_exact(problem: Problem, max_depth: int | None) -> Timed:
    """One XGBoost tree. Squared error on a 0/1 target chooses the splits that Gini does."""
    plain = {"eta": 1, "lambda": 0, "min_child_weight": 0, "nthread": 1}
    settings = plain | {"tree_method": "exact", "max_depth": max_depth or NO_DEPTH_LIMIT}
    seconds, model = median_seconds(
        lambda: xgboost.train(settings, xgboost.DMatrix(problem.X, problem.y, nthread=1), 1)
    )
    predicted = model.predict(xgboost.DMatrix(problem.test_X)) > 0.5
    return Timed(seconds, model.get_dump()[0].count("leaf="), problem.score(predicted))


def light_gbm(problem: Problem, max_depth: int | None) -> Timed:
    """One LightGBM tree, by squared error, on its default 255 bins."""
    plain = {"learning_rate": 1, "min_data_in_leaf": 1, "min_sum_hessian_in_leaf": 0, "num_threads": 1, "verbose": -1}
    settings = plain | {"max_depth": max_depth or -1, "num_leaves": 2**max_depth if max_depth else NO_LEAF_LIMIT}
    seconds, model = median_seconds(lambda: lightgbm.train(settings, lightgbm.Dataset(problem.X, problem.y), 1))
    leaves = int(re.findall(r"num_leaves=(\d+)", model.model_to_string())[0])
    predicted = model.predict(problem.test_X)
    return Timed(seconds, leaves, problem.score(predicted if problem.regression else predicted > 0.5))


def _output(*command: object) -> str:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout


def _write(problem: Problem, folder: str, header: str, suffix: str) -> list[Path]:
    paths = [Path(folder, f"train{suffix}"), Path(folder, f"test{suffix}")]
    for path, rows in zip(paths, ([problem.X, problem.y], [problem.test_X, problem.test_y]), strict=True):
        np.savetxt(path, np.column_stack(rows), fmt="%.17g", delimiter=",", header=header, comments="")
    return paths


def has_rpart() -> bool:
    """Whether R and rpart are installed."""
    return bool(shutil.which("Rscript")) and "TRUE" in _output("Rscript", "-e", 'cat(requireNamespace("rpart"))')


def rpart(problem: Problem, cp: float, max_depth: int, min_samples_split: int, min_samples_leaf: int) -> Timed:
    """R's rpart, timed inside R with the table already read."""
    control = f"cp={cp}, maxdepth={max_depth}, minsplit={min_samples_split}, minbucket={min_samples_leaf}, xval=0"
    script = f"""library(rpart); paths <- commandArgs(TRUE); train <- read.csv(paths[1]); test <- read.csv(paths[2])
        seconds <- system.time(tree <- rpart(y ~ ., train, method="class", {control}))[["elapsed"]]
        cat(seconds, sum(tree$frame$var == "<leaf>"), mean(predict(tree, test, type="class") == test$y))"""
    with tempfile.TemporaryDirectory() as folder:
        header = ",".join([*(f"x{j}" for j in range(problem.X.shape[1])), "y"])
        seconds, leaves, score = _output("Rscript", "-e", script, *_write(problem, folder, header, ".csv")).split()
    return Timed(float(seconds), int(leaves), float(score))


def weka(problem: Problem) -> Timed:
    """Weka's J48, by its own clock with the table already read."""
    attributes = "".join(f"@attribute x{j} real\n" for j in range(problem.X.shape[1]))
    with tempfile.TemporaryDirectory() as folder:
        train, test = _write(problem, folder, f"@relation table\n{attributes}@attribute y {{0,1}}\n@data", ".arff")
        report = _output("java", "-Xmx8g", "-cp", WEKA_JAR, "weka.classifiers.trees.J48", "-t", train, "-T", test)
    seconds = re.findall(r"Time taken to build model: ([\d.]+)", report)[0]
    leaves = re.findall(r"Number of Leaves\s*:\s*(\d+)", report)[0]
    right = re.findall(r"Correctly Classified Instances\s+(\d+)", report)[-1]
    return Timed(float(seconds), int(leaves), int(right) / len(problem.test_y))
