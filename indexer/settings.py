"""Settings: flags over `KEYTERMS_*` variables over one TOML file."""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)

from features.style import Style
from indexer.errors import UsageError

EngineKind = Literal["elasticsearch", "opensearch"]
Location = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]

# Up to the last "@", so that a password with an unescaped "/" or "#" is still taken out whole.
_URL_WITH_LOGIN = re.compile(r"(\w+://)?([^:]*):?(.*)@(.*)", re.DOTALL)
# Ways to say one thing. Giving one side hides what a weaker source gave for the other.
_RIVALS = (({"url"}, {"cloud_id"}), ({"api_key"}, {"username", "password"}))


class Settings(BaseModel):
    """`load_settings` reads these from their sources; the constructor takes only its arguments."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    home: Location = Field(default_factory=lambda: user_data_path("keyterms"))

    url: str | None = None
    cloud_id: str | None = None
    api_key: SecretStr | None = None
    username: str | None = None
    password: SecretStr | None = None
    ca_file: Location | None = None
    engine_kind: EngineKind | None = None
    timeout: PositiveFloat = 120
    retry_seconds: float = Field(default=120, ge=0)
    state_prefix: str = Field(default="keyterms", pattern=r"^[a-z0-9][a-z0-9_.-]*$")

    engine_version: str = Field(default="3.5.0", pattern=r"^\d+(\.\d+)*$")
    engine_heap: str = Field(default="2g", pattern=r"^\d+[mg]$")

    model: Location | None = None
    language: str | None = None
    top: PositiveInt = 15
    labels: PositiveInt | None = None
    style: Style = Style.AUTHOR
    workers: PositiveInt | None = None
    rate: PositiveFloat | None = None
    grobid_url: str | None = None
    hal_url: str = "https://api.archives-ouvertes.fr/search/"
    admin_token: SecretStr | None = None
    client_token: SecretStr | None = None

    @field_validator("language")
    @classmethod
    def _supported_language(cls, given: str | None) -> str | None:
        if not given:
            return None
        from features.language_files import LANGUAGE_FILES, language_code  # seldom needed

        code = language_code(given)
        asks_to_detect = given.strip().lower() in ("", "auto", "un", "und", "unknown", "mul")
        if code not in LANGUAGE_FILES and not asks_to_detect:
            raise ValueError(f'"{given}" is not a supported language ({", ".join(LANGUAGE_FILES)})')
        return code or None

    @model_validator(mode="before")
    @classmethod
    def _take_login_out_of_url(cls, values: dict[str, Any]) -> dict[str, Any]:
        return _with_login_apart(values)

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if self.url and self.cloud_id:
            raise ValueError("give url or cloud_id, not both")
        if self.api_key and self.password:
            raise ValueError("give api_key, or username and password, not both")
        if self.password and not self.username:
            raise ValueError("a password needs a user: give --username or KEYTERMS_USERNAME")
        return self


def load_settings(config: Path | None = None, **flags: Any) -> Settings:
    """Settings from all sources. A flag of None was not given, nor was an empty variable."""
    given = {name: value for name, value in flags.items() if value is not None}
    variables = {
        name: value for name in Settings.model_fields if (value := os.environ.get(_variable(name)))
    }
    home = Settings.model_validate({"home": (variables | given).get("home", Settings().home)}).home
    values: dict[str, Any] = {}
    for source in (_read_file(config, home), variables, given):
        values = _overlay(values, _with_login_apart(source))
    try:
        return Settings(**values)
    except ValidationError as error:
        raise UsageError("\n".join(map(_describe, error.errors()))) from None


def _variable(name: str) -> str:
    return f"KEYTERMS_{name.upper()}"


def _read_file(config: Path | None, home: Path) -> dict[str, Any]:
    named = config or os.environ.get(_variable("config"))
    path = Path(named) if named else home / "keyterms.toml"
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")) if named or path.exists() else {}
    except (OSError, ValueError) as error:
        raise UsageError(
            f"Cannot read the settings in {path}: {error}\n"
            "Correct that file, name another with --config or KEYTERMS_CONFIG, or set "
            "KEYTERMS_HOME to a folder of your own."
        ) from None


def _with_login_apart(values: dict[str, Any]) -> dict[str, Any]:
    """Move a URL's user and password to their own settings, so that the URL is safe to show."""
    login = _URL_WITH_LOGIN.fullmatch(str(values.get("url")))
    if not login:
        return values
    scheme, username, password, address = login.groups("")
    apart = {"url": scheme + address, "username": unquote(username), "password": unquote(password)}
    return values | {name: value for name, value in apart.items() if value or name == "url"}


def _overlay(weaker: dict[str, Any], stronger: dict[str, Any]) -> dict[str, Any]:
    hidden: set[str] = set()
    for one, other in _RIVALS:
        if one & stronger.keys():
            hidden |= other
        if other & stronger.keys():
            hidden |= one
    return {name: value for name, value in weaker.items() if name not in hidden} | stronger


def _describe(problem: Any) -> str:
    fault = problem["msg"].removeprefix("Value error, ")
    if not problem["loc"]:
        return f"Wrong settings: {fault}."
    name = problem["loc"][0]
    if problem["type"] == "extra_forbidden":
        known = ", ".join(Settings.model_fields)
        return f'The settings file has an unknown setting, "{name}". The settings are: {known}.'
    return (
        f'Wrong value for "{name}": {fault}. '
        f"Correct its flag, {_variable(name)} or the settings file."
    )
