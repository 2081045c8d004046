import os

import pytest
from hypothesis import HealthCheck, settings

# Or scikit-learn skips its array API check.
os.environ.setdefault("SCIPY_ARRAY_API", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("PENJING_EXAMPLES", "150")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("PENJING_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipped, and CI allows no skips: {report.longrepr}"
    return report
