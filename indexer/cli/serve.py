"""`keyterms serve`: the admin pages, the JSON API and the scheduler."""

import sys
from ipaddress import ip_address
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.options import (
    LabelsOption,
    LanguageOption,
    ModelOption,
    StyleOption,
    TopOption,
    with_settings,
)
from indexer.cli.output import note, say

if TYPE_CHECKING:
    from indexer.settings import Settings

app = typer.Typer()


@app.command()
@with_settings
def serve(
    settings: "Settings",
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen; 0.0.0.0 is everywhere.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free one.")
    ] = 8000,
    top: TopOption = None,
    labels: LabelsOption = None,
    style: StyleOption = None,
    model: ModelOption = None,
    language: LanguageOption = None,
) -> None:
    """Serve the admin UI and the HTTP API, and fire the schedules.

    The token is KEYTERMS_ADMIN_TOKEN, or else one made at the first start. A second one,
    KEYTERMS_CLIENT_TOKEN, may only extract, enrich and search.
    """
    from indexer.admin import access, server

    listener = server.listen(host, port)
    bound, port = listener.getsockname()[:2]
    admin, client = access.token_for(settings, "admin"), access.token_for(settings, "client")

    def announce() -> None:
        say(f"Serving on http://{f'[{bound}]' if ':' in bound else bound}:{port}")
        sys.stdout.flush()
        # A terminal may show the token; a log may not.
        shown = f": {admin.value}" if sys.stderr.isatty() and admin.is_generated else "."
        note(f"Log in with the token in {admin.place}{shown}")
        if client.value:
            note(f"The token for pipelines and front ends is in {client.place}.")
        if not ip_address(bound).is_loopback:
            note("This is plain HTTP, open to the network. Put a proxy with TLS in front of it.")

    with listener:
        server.serve(settings, listener, admin.value, client.value, announce)
