import threading

import pytest
from playwright.sync_api import expect, sync_playwright
from workbench_client import Client
from workbench_page import Page

from penjing.workbench.drafting import opened
from penjing.workbench.handler import Handler
from penjing.workbench.server import Server


@pytest.fixture(autouse=True)
def state_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path / "state" / "penjing" / "workbench"


@pytest.fixture
def bench():
    """Opens a workbench on the arguments of `penjing.workbench`. Unless told not to, it starts the tree."""
    handlers = []

    def open_bench(table=None, *arguments, start=True, **named):
        handlers.append(Handler(opened(table, *arguments, **named)))
        client = Client(handlers[-1])
        if start and table is not None:
            if named.get("validation") is None:
                client.choose_share(percentage=None)
            client.start()
        return client

    yield open_bench
    for handler in handlers:
        handler.close()


@pytest.fixture
def serve():
    """Serves a client's workbench on a free port of this machine, and gives the address."""
    running = []

    def start(client):
        server = Server(client.handler)
        running.append((server, threading.Thread(target=server.run)))
        running[-1][1].start()
        return server.url

    yield start
    for server, thread in running:
        server.stop()
        thread.join()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path="/usr/bin/chromium")
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    """Opens an address, and fails the test if the page has an error or asks anything of another address."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 720}), []

    def open_page(url):
        tab, origin = context.new_page(), url.partition("/#")[0]
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda message: faults.append(message.text))
        tab.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
        tab.goto(url)
        expect(tab.locator("header")).to_be_visible()
        return Page(tab)

    yield open_page
    context.close()
    assert not faults
