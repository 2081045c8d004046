"""A browser for the tests of the report."""

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path="/usr/bin/chromium")
        yield browser.new_context(offline=True, viewport={"width": 1440, "height": 900}).new_page()
        browser.close()


@pytest.fixture
def opened(tab, tmp_path):
    """Opens a tree's report, and fails the test if the page has an error or asks for anything else."""
    faults, files = [], []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: request.url in files or faults.append(request.url),
    }

    def open_page(tree, suffix=".html", **options):
        path = tmp_path / f"{len(files)}{suffix}"
        files.append(path.as_uri())
        tree.export(path, **options)
        tab.goto(files[-1])
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults
