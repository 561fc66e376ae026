"""`keyterms engine`: the managed local node."""

from typing import TYPE_CHECKING

import typer

from indexer.cli.options import with_local_settings
from indexer.cli.output import note, progress, say
from indexer.errors import ClusterError

if TYPE_CHECKING:
    from indexer.cluster.node import LocalNode
    from indexer.settings import Settings

app = typer.Typer(name="engine", no_args_is_help=True, help="Manage the local OpenSearch node.")

_NOT_RUNNING = "The local node is not running. Start it with: keyterms engine start"


@app.command()
@with_local_settings
def start(settings: "Settings") -> None:
    """Start the node, installing it the first time, and print its address."""
    say(start_local_node(settings))


@app.command()
@with_local_settings
def stop(settings: "Settings") -> None:
    """Stop the node. Its indices are kept."""
    note("Stopped the local node." if _node(settings).stop() else "The local node was not running.")


@app.command()
@with_local_settings
def status(settings: "Settings") -> None:
    """Say whether the node is running. Exits with 1 if it is not."""
    from indexer.cluster import Cluster
    from indexer.settings import Settings

    node = _node(settings)
    process, address = node.process(), node.url()
    if not (process and address):
        say("The local node is starting." if process else _NOT_RUNNING)
        raise typer.Exit(1)
    version = Cluster(Settings(url=address)).request("GET", "/")["version"]["number"]
    say(f"OpenSearch {version} is running at {address} (process {process.pid}).")
    say(f"Its data and logs are in {node.folder}")


@app.command()
@with_local_settings
def url(settings: "Settings") -> None:
    """Print the node's address alone."""
    address = _node(settings).url()
    if address is None:
        raise ClusterError(_NOT_RUNNING)
    say(address)


def start_local_node(settings: "Settings") -> str:
    node = _node(settings)
    # The installer draws its own bars, so ours comes after it.
    node.launch()
    with progress("Waiting for the node"):
        return node.wait_until_ready()


def _node(settings: "Settings") -> "LocalNode":
    from indexer.cluster.node import LocalNode

    return LocalNode.of(settings)
