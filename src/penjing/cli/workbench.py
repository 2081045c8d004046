"""`penjing workbench`."""

import sys
import threading
import webbrowser
from contextlib import suppress
from typing import Annotated, Any

import typer

from penjing.cli.arguments import Target, optional_table, takes
from penjing.cli.console import progress_bar
from penjing.cli.endings import on_hang_up
from penjing.messages import tr
from penjing.options import Options, ReadingOptions, definitions


@takes(ReadingOptions)
def workbench(
    data: Annotated[
        str | None,
        typer.Argument(metavar="[DATA]", help="A table's file or a built-in table's name. Without it, the page asks."),
    ] = None,
    target: Target = None,
    model: Annotated[str | None, typer.Option("--model", metavar="MODEL", help="A saved tree to start from.")] = None,
    validation: Annotated[
        str | None,
        typer.Option(metavar="SHARE|FILE", help="The hold-out, which only scores the tree: a share or a table."),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on. 0 takes any that is free.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser. This is the default.")] = True,
    **reading: Any,
) -> None:
    """Grow and steer a tree by pointing and clicking."""
    from penjing.workbench.drafting import opened
    from penjing.workbench.handler import Handler
    from penjing.workbench.server import Server

    holdout = None if validation is None else definitions(Options)["validation"].kind.parse(validation)
    with progress_bar():
        draft = opened(optional_table(data), target, model, holdout, reading)
        handler = Handler(draft, start=model is not None and draft.has_target)
    server = Server(handler, port)
    on_hang_up(server.stop)
    print(tr("The workbench is at {url}", url=server.url), flush=True)
    print(tr("Press Ctrl-C to stop it."), file=sys.stderr)
    if browser:
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
    try:
        with suppress(KeyboardInterrupt):
            server.run()
    finally:
        handler.close()
