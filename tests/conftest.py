import os

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

# Without this, scikit-learn skips its array API check.
os.environ.setdefault("SCIPY_ARRAY_API", "1")
# The tests expect English, whatever language their user has chosen.
os.environ.pop("PENJING_LANG", None)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("PENJING_EXAMPLES", "150")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _same_examples_in_every_run():
    """Keep Hypothesis from drawing the literals that it finds in whichever of our modules have been imported.

    Those depend on the tests that a process ran earlier, so a seeded test would get other examples from run to run.
    Hypothesis has no setting for this.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(providers, "_get_local_constants", providers.Constants)
        yield


def failed_if_skipped(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("PENJING_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipped, and CI allows no skips: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return failed_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    # A whole file can skip too, while it is imported.
    return failed_if_skipped((yield))


@pytest.fixture(scope="session", autouse=True)
def _own_state_directory(tmp_path_factory):
    """Keep the workbench's journals out of the home directory of whoever runs the tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield
