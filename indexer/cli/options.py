"""The arguments and options that several commands share, each declared once."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_type_hints

import typer

from features.style import Style
from indexer.parallel import place_kernels

if TYPE_CHECKING:
    from indexer.index import Index
    from indexer.settings import Settings

IndexArgument = Annotated[str, typer.Argument(metavar="INDEX", help="An index, alias or pattern.")]
FilesArgument = Annotated[list[Path], typer.Argument(metavar="FILE", help="Files or folders.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
TopOption = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Key-terms for each document (default 15).")
]
LabelsOption = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Labels for each document (default: the strong ones)."),
]
StyleOption = Annotated[
    Style | None,
    typer.Option(
        help="An author's few broad terms (default), or an indexer's fuller, longer ones."
    ),
]
ModelOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A model to use in place of the default.")
]
LanguageOption = Annotated[
    str | None,
    typer.Option(metavar="CODE", help="The language of documents that state none, such as fr."),
]
FieldOption = Annotated[
    list[str] | None,
    typer.Option(
        "--field",
        metavar="NAME=PATH",
        help="Read a field from a path of your own, as in text=body.content. May be repeated.",
    ),
]
IntoOption = Annotated[
    str | None,
    typer.Option(metavar="INDEX", help="Write to this index, and leave the source untouched."),
]

# name: (what it takes, help)
CONNECTION_OPTIONS = {
    "url": ("URL", "The cluster's address (default: KEYTERMS_URL, else the local node)."),
    "cloud_id": ("ID", "An Elastic Cloud deployment, in place of --url."),
    "api_key": ("KEY", "An encoded API key. KEYTERMS_API_KEY keeps it out of sight."),
    "username": ("NAME", "The user to log in as."),
    "password": ("TEXT", "That user's password. KEYTERMS_PASSWORD keeps it out of sight."),
    "ca_file": ("FILE", "The CA certificate that signed the cluster's."),
    "engine_kind": ("KIND", "elasticsearch or opensearch (default: ask the cluster)."),
    "config": ("FILE", "The settings file (default: keyterms.toml in KEYTERMS_HOME)."),
}

Command = Callable[..., None]


def open_index(name: str, settings: "Settings") -> "Index":
    from indexer.index import Index  # too slow to load for `--help`

    return Index(name, settings)


def with_settings(command: Command) -> Command:
    """Give a command the connection options, and pass it the outcome as `settings`.

    An option of its own that has a setting's name, such as `top`, overrides that setting.
    """
    return _with_options(command, list(CONNECTION_OPTIONS))


def with_local_settings(command: Command) -> Command:
    """The same for a command that never connects to a cluster: it gets `--config` alone."""
    return _with_options(command, ["config"])


def _with_options(command: Command, shared: list[str]) -> Command:
    @functools.wraps(command, assigned=("__module__", "__name__", "__doc__"))
    def wrapper(**arguments: Any) -> None:
        from indexer.settings import Settings, load_settings

        flags = {name: arguments.pop(name) for name in shared}
        flags |= {name: arguments[name] for name in arguments.keys() & Settings.model_fields.keys()}
        settings = load_settings(**flags)
        place_kernels(settings.home / "kernels")
        command(settings=settings, **arguments)

    # Commands import Settings for the type checker only, since pydantic is slow to load.
    hints = get_type_hints(command, localns={"Settings": object}, include_extras=True)
    parameters = [
        parameter.replace(annotation=hints[name], kind=parameter.KEYWORD_ONLY)
        for name, parameter in inspect.signature(command).parameters.items()
        if name != "settings"
    ] + [_parameter(name) for name in shared]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper


def _parameter(name: str) -> inspect.Parameter:
    metavar, description = CONNECTION_OPTIONS[name]
    option = typer.Option(f"--{name.replace('_', '-')}", metavar=metavar, help=description)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[str | None, option]
    )
