"""The server's guards, on servers that these tests start."""

import http.client
import json
import signal
import socket
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from helpers import run
from pseudo_language import pseudo, pseudo_catalogue
from workbench_client import command

from penjing.messages import language
from penjing.views.viewer.modules import modules_of
from penjing.workbench.page_files import PAGE_FOLDER


def ask(url, message=None, path="/message", method="POST", **changed):
    """Send what the page would, with some headers changed, or left out if they are None."""
    address = urlsplit(url)
    headers = {"Host": address.netloc, "Origin": f"http://{address.netloc}", "X-Penjing-Token": address.fragment}
    headers |= {name.replace("_", "-"): value for name, value in changed.items()}
    with closing(http.client.HTTPConnection(address.hostname, address.port, timeout=30)) as connection:
        body = None if message is None else message if isinstance(message, bytes) else json.dumps(message)
        connection.request(method, path, body, {name: value for name, value in headers.items() if value is not None})
        response = connection.getresponse()
        return response, response.read()


def answer(url, **message):
    reply = json.loads(ask(url, message)[1])
    return answer(url, type="wait", job=reply["job"]) if "job" in reply else reply["result"]


@pytest.mark.parametrize(
    "headers",
    [
        {"X_Penjing_Token": None},
        {"X_Penjing_Token": ""},
        {"X_Penjing_Token": "wrong-é"},
        {"Host": "other.example"},
        {"Host": "other.example:{port}", "Origin": "http://other.example:{port}"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_a_request_with_no_token_or_from_elsewhere_is_refused(headers, bench, serve):
    client = bench("penguins")
    url, grow = serve(client), {"type": "grow_one_level", "node": 0, "version": client.page["version"]}
    response, body = ask(
        url, grow, **{name: own and own.format(port=urlsplit(url).port) for name, own in headers.items()}
    )
    assert (response.status, client.tree.n_leaves) == (403, 1)
    assert b"penguins" not in body
    answer(url, **grow)
    assert client.tree.n_leaves == 2


def test_the_page_has_a_strict_policy_no_cors_and_nothing_of_the_users(bench, serve):
    url = serve(bench("penguins"))
    response, body = ask(url, path="/", method="GET", X_Penjing_Token=None, Origin=None)
    assert response.status == 200
    assert urlsplit(url).fragment.encode() not in body
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    assert "unsafe" not in response.headers["Content-Security-Policy"]
    assert ask(url, path="/", method="GET", Host="other.example")[0].status == 403
    preflight, _ = ask(url, method="OPTIONS", Origin="http://other.example", Access_Control_Request_Method="POST")
    assert not any(name.lower().startswith("access-control") for name in (*preflight.headers, *response.headers))
    assert [ask(url, path=path, method="GET")[0].status for path in ("/workbench/server.py", "/../page.css")] == [
        404,
        404,
    ]


@pytest.mark.parametrize("headers", [{"Content_Length": str(2**31)}, {"Transfer_Encoding": "chunked"}], ids=str)
def test_a_request_past_the_limit_is_refused_before_its_body_comes(headers, bench, serve):
    # No body is ever sent, so a server that waited for it would time out.
    assert ask(serve(bench()), **headers)[0].status == 413


@pytest.mark.parametrize("body", [b"", b"[1]", b"\xff", b"[" * 100_000], ids=len)
def test_a_body_that_is_not_a_message_is_refused(body, bench, serve):
    assert ask(serve(bench()), body)[0].status == 400


def test_a_refusal_is_in_the_handlers_language(bench, serve, tmp_path):
    with pseudo_catalogue(tmp_path):
        with language("zh"):
            client = bench()
        assert ask(serve(client), X_Penjing_Token="")[1].decode() == pseudo("The token is missing or wrong.")


def test_after_a_crash_the_next_start_offers_the_work():
    with command("loans") as (process, url):
        version = answer(url, type="start", version=0)["version"]
        before = answer(url, type="grow_one_level", node=0, version=version)["tree"]
        process.send_signal(signal.SIGKILL)
    with command("--port", urlsplit(url).port) as (process, again):
        assert again.startswith(f"http://127.0.0.1:{urlsplit(url).port}/#")
        assert ask(url, {"type": "show"})[0].status == 403
        (offer,) = answer(again, type="show")["offers"]
        assert offer["text"].startswith("loans, 1 step, ")
        assert answer(again, type="restore", work=offer["work"], version=0)["tree"] == before
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (0, "Press Ctrl-C to stop it.\n")


def test_a_port_that_is_taken_gets_a_clear_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("workbench", "--no-browser", "--port", taken.getsockname()[1])
    assert done.returncode == 1
    assert "Give another --port" in done.stderr


def test_no_script_turns_text_into_markup():
    texts = modules_of(PAGE_FOLDER / "in_browser.js") | modules_of(PAGE_FOLDER / "in_notebook.js")
    assert set(PAGE_FOLDER.glob("*.js")) <= set(texts)
    assert [path.name for path, text in texts.items() if "HTML" in text or "eval(" in text] == []


def test_closing_the_terminal_stops_the_server_and_keeps_the_work(state_folder):
    with command("loans") as (process, url):
        answer(url, type="grow_one_level", node=0, version=answer(url, type="start", version=0)["version"])
        process.send_signal(signal.SIGHUP)
        assert process.wait(30) == 0
    assert len(list(state_folder.glob("*/journal.json"))) == 1
