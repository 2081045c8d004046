"""Serve the workbench on this machine, to this user's browser alone.

Any web page that the user has open can send requests to a local port. So the server answers only to its own host name,
refuses other origins, and takes a message only with a random token. The token is in the address's fragment, which a
browser never sends, and the page repeats it in a header. The page and its scripts hold nothing of the user's.
"""

import json
import os
import secrets
import socket
from collections.abc import Awaitable, Callable
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from penjing.errors import Error
from penjing.messages import language, tr
from penjing.views.viewer.modules import modules_of
from penjing.views.viewer.translations import rendered
from penjing.workbench.handler import Handler
from penjing.workbench.page_files import PAGE_FOLDER, page_style
from penjing.workbench.uploads import PIECE_BYTES

ADDRESS = "127.0.0.1"
TOKEN_HEADER = "X-Penjing-Token"
MAX_REQUEST_BYTES = 2 * PIECE_BYTES
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _files() -> dict[str, tuple[str, str]]:
    """The text and the type of each file that is served, by its address. No request is ever looked up on disk."""
    package = Path(__file__).resolve().parents[1]
    modules = modules_of(PAGE_FOLDER / "in_browser.js")
    return {
        "/": (rendered(PAGE_FOLDER / "index.html"), "text/html"),
        "/page.css": (page_style(), "text/css"),
        **{f"/{path.relative_to(package).as_posix()}": (text, "text/javascript") for path, text in modules.items()},
    }


def _application(handler: Handler, port: int, token: str) -> Starlette:
    with language(handler.lang):
        files = _files()
        not_own = tr("Only the workbench's page may ask.")
        wrong_token = tr("The token is missing or wrong.")
        too_long = tr("A request must state its length, of at most {limit:,} bytes.", limit=MAX_REQUEST_BYTES)
        not_json = tr("A message must start with a JSON object.")
    # A browser leaves out the port if it is the default.
    hosts = {f"{name}:{port}".removesuffix(":80") for name in (ADDRESS, "localhost")}

    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        host, origin = request.headers.get("host"), request.headers.get("origin")
        is_own = host in hosts and origin in (None, f"http://{host}")
        response = await answer(request) if is_own else PlainTextResponse(not_own, 403)
        response.headers.update(HEADERS)
        return response

    async def file(request: Request) -> Response:
        text, media_type = files[request.scope["path"]]
        return Response(text, media_type=media_type)

    async def message(request: Request) -> Response:
        """Each way, the body is a line of JSON and then any bytes of a file."""
        if not secrets.compare_digest(request.headers.get(TOKEN_HEADER, "").encode(), token.encode()):
            return PlainTextResponse(wrong_token, 403)
        length = request.headers.get("content-length", "")
        if "transfer-encoding" in request.headers or not length.isdecimal() or int(length) > MAX_REQUEST_BYTES:
            return PlainTextResponse(too_long, 413)
        try:
            line, _, data = (await request.body()).partition(b"\n")
            fields = dict(json.loads(line))
        except (ValueError, TypeError, RecursionError, ClientDisconnect):
            return PlainTextResponse(not_json, 400)
        reply = await run_in_threadpool(handler.handle, fields, data)
        return Response(f"{reply.text}\n".encode() + reply.data, media_type="application/octet-stream")

    routes = [Route("/message", message, methods=["POST"]), *(Route(address, file) for address in files)]
    return Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)])


class Server:
    """A server that already listens, so that its `url` can be opened at once. Port 0 takes any that is free."""

    def __init__(self, handler: Handler, port: int = 0) -> None:
        try:
            self._socket = socket.create_server((ADDRESS, port))
        except OSError as error:
            raise Error(
                tr(
                    "Cannot listen on port {port}: {cause}. Give another {option.port}, or leave it out.",
                    port=port,
                    cause=os.strerror(error.errno or 0),
                )
            ) from None
        port, token = self._socket.getsockname()[1], secrets.token_urlsafe(32)
        self.url = f"http://{ADDRESS}:{port}/#{token}"
        application = _application(handler, port, token)
        self._server = uvicorn.Server(
            uvicorn.Config(
                application, ws="none", lifespan="off", log_config=None, log_level="error", timeout_graceful_shutdown=2
            )
        )

    def run(self) -> None:
        """Answer requests until `stop` is called or the process is interrupted."""
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        """Have `run` return. It may be called from another thread."""
        self._server.should_exit = True
