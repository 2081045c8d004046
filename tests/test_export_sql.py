from functools import partial

import export_cases as cases
import pytest
from export_runs import check_sql, in_duckdb, in_postgres, in_spark, in_sqlite, postgres  # noqa: F401
from helpers import needs_reference, quiet
from spark_session import SPARK_MARKS, spark  # noqa: F401

pytestmark = quiet


@pytest.fixture(
    params=[
        "duckdb",
        "sqlite",
        pytest.param("postgres", marks=pytest.mark.outside),
        pytest.param("spark", marks=SPARK_MARKS),
    ]
)
def dialect(request):
    return request.param


@pytest.fixture
def run(dialect, request):
    runner = {"duckdb": in_duckdb, "sqlite": in_sqlite, "postgres": in_postgres, "spark": in_spark}[dialect]
    return partial(runner, request.getfixturevalue(dialect)) if dialect in ("postgres", "spark") else runner


@needs_reference
@pytest.mark.parametrize("algorithm", cases.RECIPES)
def test_every_recipe_on_a_reference_table(run, dialect, algorithm):
    check_sql(run, dialect, *cases.reference("labor", algorithm))


def test_random_trees(run, dialect):
    for seed in range(5 if dialect == "spark" else 40):
        check_sql(run, dialect, *cases.random(seed))


@pytest.mark.parametrize("missing", cases.MISSING)
@pytest.mark.parametrize("name", cases.SPECIAL)
def test_special(run, dialect, name, missing):
    check_sql(run, dialect, *cases.SPECIAL[name](missing))


@pytest.mark.parametrize("missing", ["learned", "fractional"])
def test_a_deep_chain_stays_within_the_engines_limits(run, dialect, missing):
    tree, rows = cases.chain(1200, missing)
    found = run(tree.to_sql(dialect=dialect), rows)
    assert [row[-1] for row in found] == tree.predict(rows).tolist()
