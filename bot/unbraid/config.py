"""The settings, and reading them from a TOML file."""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import platformdirs
from msgspec import Meta, Struct, field
from msgspec.structs import asdict

from unbraid.errors import UnbraidError

Port = Annotated[int, Meta(ge=1, le=65535)]
Positive = Annotated[float, Meta(gt=0)]

_SHAPES = {
    "one word": r"\A[^\s\x00]+\Z",
    "a channel's name, like '#python'": r"\A[#&+!][^\s,\x00\x07]*\Z",
    "one line": r"\A[^\r\n\x00]*\Z",
    "an address that starts with http:// or https://": r"\Ahttps?://\S+\Z",
}
Name = Annotated[str, Meta(pattern=_SHAPES["one word"])]
ChannelText = Annotated[str, Meta(pattern=_SHAPES["a channel's name, like '#python'"])]
Prose = Annotated[str, Meta(pattern=_SHAPES["one line"])]
Url = Annotated[str, Meta(pattern=_SHAPES["an address that starts with http:// or https://"])]

_MODELS = ("digest", "whole_digest", "refiner")
"""The algorithms that have no rivals, and whose only option is the file of their model."""


def default_config_path() -> Path:
    return platformdirs.user_config_path("unbraid", appauthor=False) / "unbraid.toml"


def default_archive_path() -> Path:
    return platformdirs.user_data_path("unbraid", appauthor=False) / "archive.db"


class Secret:
    """A string, `{env = "NAME"}` or `{file = "PATH"}`. It is read on use, and never printed."""

    def __init__(self, source: object) -> None:
        match source:
            case str():
                self._source: str | dict[str, str] = source
            case {"env": str(name), **rest} if not rest:
                self._source = {"env": name}
            case {"file": str(path), **rest} if not rest:
                self._source = {"file": path}
            case _:
                raise ValueError('Expected a string, {env = "NAME"} or {file = "PATH"}')

    def reveal(self) -> str:
        if isinstance(self._source, str):
            return self._source
        if name := self._source.get("env"):
            if name not in os.environ:
                raise UnbraidError(f"the environment variable {name}, a secret, is not set")
            return os.environ[name]
        path = Path(self._source["file"]).expanduser()
        try:
            return path.read_text("utf-8-sig").rstrip("\r\n")
        except (OSError, UnicodeError):
            raise UnbraidError(f"cannot read a secret from {path}") from None

    def __repr__(self) -> str:
        return "Secret(...)"


class SettingsTable(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of the file. An unknown key in it is an error."""


class Algorithms(SettingsTable, frozen=True, kw_only=True):
    """The choice of tagger and detectors, with their options."""

    tagger: str = "sp_rank"
    detector: str | Annotated[tuple[str, ...], Meta(min_length=1)] = "blend"
    options: dict[str, dict[str, Any]] = {}
    """Keyword arguments for each algorithm, by its name."""
    refine: bool = True

    @property
    def refines(self) -> bool:
        """Whether the refiner takes a second look. Any tagger but the default works alone."""
        return self.refine and self.tagger == "sp_rank"

    @property
    def detectors(self) -> tuple[str, ...]:
        return (self.detector,) if isinstance(self.detector, str) else self.detector


class ChannelDefaults(Algorithms, frozen=True, kw_only=True):
    """The settings that `[defaults]` gives every channel, and that a channel may override."""

    prefix: Name = "!"
    replies: Literal["channel", "private", "none"] = "channel"
    disabled: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    relays: tuple[str, ...] = ()
    hint_similar: bool = False
    greet: bool = False
    lookback_days: Positive | None = None
    retention_days: Positive | None = None
    public: bool = False

    def days_back(self, *, lookback: bool) -> float | None:
        """How old a line may be: by retention, and for a reader who is held to it, by look-back."""
        limits = (self.retention_days, self.lookback_days if lookback else None)
        return min(filter(None, limits), default=None)

    def horizon(self, now: float, *, lookback: bool = False) -> float | None:
        """The time that lies `days_back` before `now`."""
        days = self.days_back(lookback=lookback)
        return now - days * 86_400 if days else None


class Channel(ChannelDefaults, frozen=True, kw_only=True):
    name: ChannelText
    key: Secret | None = None


class Sasl(SettingsTable, frozen=True, kw_only=True):
    mechanism: Literal["auto", "scram-sha-256", "plain", "external"] = "auto"
    """`auto` is SCRAM-SHA-256 where the server offers it, and else PLAIN."""
    account: Name | None = None
    password: Secret | None = None


DEFAULT_NICK = "unbraid"


class Network(SettingsTable, frozen=True, kw_only=True):
    name: Name
    server: Name
    port: Port | None = None
    """6697 with TLS, else 6667."""
    tls: bool = True
    ca_file: Path | None = None
    fingerprint: str | None = None
    certificate: Path | None = None
    nick: Name = DEFAULT_NICK
    username: Name = "unbraid"
    password: Secret | None = None
    sasl: Sasl | None = None
    send_interval: Annotated[float, Meta(ge=0)] = 2.0
    channels: tuple[Channel, ...] = ()


class Web(SettingsTable, frozen=True, kw_only=True):
    enabled: bool = False
    host: Name = "127.0.0.1"
    port: Port = 8642
    base_url: Url | None = None
    allowed_hosts: tuple[str, ...] = ()
    token: Secret | None = None


class Settings(SettingsTable, frozen=True, kw_only=True):
    """The whole file. docs/settings.md describes each setting."""

    archive: Path = field(default_factory=default_archive_path)
    operator: Prose = ""
    encoder: Path | None = None
    """The folder of the sentence encoder's files, which are otherwise downloaded."""
    defaults: ChannelDefaults = ChannelDefaults()
    networks: tuple[Network, ...] = ()
    web: Web = Web()

    def channel(self, network: str, name: str) -> ChannelDefaults:
        """The channel's own settings, or the defaults if it has none."""
        for each in self.networks:
            for channel in each.channels:
                if same_name(each.name, network) and same_name(channel.name, name):
                    return channel
        return self.defaults

    def to_join(self, network: str, name: str) -> Channel:
        """As `channel`, but with a name even if the settings do not list it."""
        found = self.channel(network, name)
        return found if isinstance(found, Channel) else Channel(name=name, **asdict(found))


def same_name(one: str, other: str) -> bool:
    """Compare as the archive does: only ASCII letters fold, so no two channels are confused."""
    return one.encode().lower() == other.encode().lower()


def load(path: Path | None = None) -> Settings:
    """Read `path`, or else the default file if there is one."""
    if path is None:
        path = default_config_path()
        if not path.exists():
            return Settings()
    try:
        return parse(tomllib.loads(path.read_text("utf-8-sig")), path.parent)
    except OSError as error:
        raise UnbraidError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise UnbraidError(f"{path} is not UTF-8, which TOML requires") from None
    except (tomllib.TOMLDecodeError, UnbraidError) as error:
        raise UnbraidError(f"{path}: {error}") from None


def parse(table: dict[str, Any], folder: Path = Path()) -> Settings:
    """Check a table of settings. Relative paths start from `folder`."""

    def decode(kind: type, value: Any) -> Path | Secret:
        if kind is Path:
            return _path(folder, value)
        if isinstance(value, dict) and "file" in value:
            value = value | {"file": str(_path(folder, value["file"]))}
        return Secret(value)

    try:
        # The first pass checks the shape, so that a wrong default is blamed on the defaults.
        msgspec.convert(table, Settings, dec_hook=decode)
        settings = msgspec.convert(_with_defaults(table, folder), Settings, dec_hook=decode)
    except (msgspec.ValidationError, TypeError) as error:
        raise UnbraidError(_reword(str(error))) from None
    _refuse_repeats("network", [network.name for network in settings.networks])
    for network in settings.networks:
        _refuse_repeats("channel", [channel.name for channel in network.channels])
    return settings


def _path(folder: Path, value: object) -> Path:
    if not isinstance(value, str) or "\0" in value:
        raise TypeError("Expected a path")
    return folder / os.path.expanduser(value)  # noqa: PTH111 (pathlib's raises for an unknown user)


def _is_algorithm(name: str) -> bool:
    from unbraid.registry import ROLES, installed  # slow to import, and seldom needed

    return name in _MODELS or any(name in installed(role).names for role in ROLES)


def _with_defaults(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    def inherit(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
        options = {name: dict(values) for name, values in base.get("options", {}).items()}
        for name, values in own.get("options", {}).items():
            if not _is_algorithm(name):
                raise UnbraidError(f"options.{name}: there is no algorithm of that name")
            options[name] = options.get(name, {}) | values
            if name in _MODELS and values.keys() - {"model"}:
                raise UnbraidError(f"options.{name} takes only model, not {', '.join(values)}")
            if "model" in values:
                options[name]["model"] = str(_path(folder, values["model"]))
        return base | own | {"options": options}

    defaults = inherit({}, table.get("defaults", {}))
    networks = [
        network | {"channels": [inherit(defaults, own) for own in network.get("channels", [])]}
        for network in table.get("networks", [])
    ]
    return table | {"defaults": defaults, "networks": networks}


def check(option: str, value: str | None, shape: object) -> None:
    """Refuse a command-line value that the file would refuse."""
    try:
        if value is not None:
            msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise UnbraidError(f"{option} {value!r}: {_reword(str(error))}") from None


def _reword(message: str) -> str:
    for meaning, pattern in _SHAPES.items():
        message = message.replace(f"`str` matching regex {pattern!r}", meaning)
    message = message.replace("Object contains unknown field", "unknown setting")
    message = message.replace("Object missing required field", "missing setting")
    return re.sub(r"(.*) - at `\$\.(.*)`", r"\2: \1", message)


def _refuse_repeats(what: str, names: list[str]) -> None:
    for index, name in enumerate(names):
        if any(same_name(name, earlier) for earlier in names[:index]):
            raise UnbraidError(f"the {what} {name} is listed twice")
