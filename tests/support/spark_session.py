"""The one Spark session. Import `spark` into a test module, and mark the tests that use it `on_spark`."""

import atexit
import os
import shutil
import sys
import tempfile
from functools import cache

import pytest

SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "ERROR",
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.session.timeZone": "UTC",
    # Short runs end before the optimising compiler pays for itself.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
}

# With `--dist loadgroup`, one worker takes the whole group, so only one JVM starts.
SPARK_MARKS = [pytest.mark.outside, pytest.mark.xdist_group("spark")]


def on_spark(test):
    for mark in SPARK_MARKS:
        test = mark(test)
    return test


@cache
def _started():
    # Each module that imports the fixture gets a copy of it, so the session is kept here.
    from pyspark.sql import SparkSession

    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    folder = tempfile.mkdtemp(prefix="penjing-spark-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    settings = SETTINGS | {"spark.sql.warehouse.dir": folder}
    session = SparkSession.builder.master("local[1]").appName("penjing-tests").config(map=settings).getOrCreate()
    atexit.register(session.stop)
    return session


@pytest.fixture(scope="session")
def spark():
    pytest.importorskip("pyspark")
    if not shutil.which("java"):
        pytest.skip("Spark needs Java, which is not installed")
    return _started()
