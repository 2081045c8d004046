"""The widget in a JupyterLab that this test starts."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec

import pytest
from drawn import needs
from playwright.sync_api import expect

import penjing

pytestmark = [
    pytest.mark.outside,
    needs("chromium"),
    pytest.mark.skipif(not find_spec("jupyterlab"), reason="JupyterLab is not installed"),
]

CELLS = [
    'import pandas, penjing\ntable = pandas.read_csv(penjing.datasets.load("loans"))\n'
    'bench = penjing.workbench(table, "outcome", validation=0.3)\nbench',
    'print("read", bench.tree.root.column, bench.tree.root.thresholds, bench.tree.labels)',
    'penjing.workbench("watermelon-2.0", lang="zh")',
]
# Without these, JupyterLab would look for news and extensions on the internet.
OFFLINE = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


@pytest.fixture
def lab(tmp_path):
    """The address of a notebook that holds the cells."""
    cells = [
        {"cell_type": "code", "id": f"c{n}", "source": source, "metadata": {}, "outputs": [], "execution_count": None}
        for n, source in enumerate(CELLS)
    ]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    (tmp_path / "tree.ipynb").write_text(
        json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5})
    )
    folders = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    words = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", *OFFLINE]
    environment = os.environ | folders | {"IPYTHONDIR": str(tmp_path / "ipython")}
    with subprocess.Popen(words, cwd=tmp_path, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            server, deadline = None, time.monotonic() + 90
            while server is None:
                assert process.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.3)
                with suppress(StopIteration, ValueError):
                    server = json.loads(next(tmp_path.glob("RUNTIME/jpserver-*.json")).read_text())
            yield f"{server['url']}lab/tree/tree.ipynb?token={server['token']}"
        finally:
            process.terminate()


def test_a_tree_is_edited_in_jupyterlab_and_read_in_the_next_cell(browser, lab):
    page = browser.new_page(viewport={"width": 1400, "height": 1100})
    page.set_default_timeout(90_000)
    page.goto(lab)
    expect(page.get_by_text("| Idle")).to_be_visible(timeout=90_000)
    page.locator(".jp-Cell .cm-content").first.click()
    page.keyboard.press("Shift+Enter")

    page.get_by_role("button", name="score", exact=True).click()
    page.get_by_label("Cut 1", exact=True).fill("640")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Apply split").click()
    expect(page.locator("#leaves")).to_have_text("2")
    expect(page.get_by_role("heading", name="Node 0")).to_be_visible()
    # In a notebook, these keys would add and delete cells.
    page.get_by_label("Name", exact=True).press_sequentially("add bad", delay=20)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Download…").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Saved tree (JSON)").click()
    assert penjing.load(download.value.path()).root.thresholds == [640]
    page.keyboard.type("dd")
    expect(page.locator(".jp-Cell")).to_have_count(len(CELLS))

    page.locator(".jp-Cell .cm-content").nth(1).click()
    page.keyboard.press("Control+Enter")
    expect(page.locator(".jp-OutputArea-output").last).to_have_text("read score [640.0] {0: 'add bad'}", timeout=30_000)

    # A second widget has another language, and the first keeps its own.
    page.locator(".jp-Cell .cm-content").last.click()
    page.keyboard.press("Control+Enter")
    expect(page.locator(".app[lang=zh]").get_by_role("tab", name="分群")).to_be_visible(timeout=30_000)
    page.locator(".app[lang=en]").get_by_role("button", name="Close").click()
    page.locator(".app[lang=en]").get_by_role("tab", name="History").click()
    expect(page.locator(".history")).to_contain_text("Name node 0: add bad")
    expect(page.get_by_role("button", name="Download as a Python script")).to_be_visible()
