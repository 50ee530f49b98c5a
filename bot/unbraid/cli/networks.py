"""The options by which `run` and `doctor` name a network, and merging them with the settings."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import click
from msgspec.structs import replace

from unbraid import config
from unbraid.cli.options import archive_option, config_option
from unbraid.config import Network, Settings, same_name
from unbraid.errors import UnbraidError

_OPTIONS = [
    click.option("--server", metavar="HOST", help="The IRC server."),
    click.option("--port", type=click.IntRange(1, 65535), help="[default: 6697; 6667 if --no-tls]"),
    click.option("--no-tls", is_flag=True, help="Connect without encryption."),
    click.option("--nick", help="The bot's nick.  [default: unbraid]"),
    click.option("--channel", "channels", multiple=True, help="A channel to join. Repeatable."),
    click.option(
        "--network",
        metavar="NAME",
        help="Only this network of the settings; with --server, its name in the archive.",
    ),
    archive_option,
    config_option,
]


def network_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that `NetworkChoice` takes."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@dataclass(frozen=True)
class NetworkChoice:
    """The values of those options."""

    server: str | None
    port: int | None
    no_tls: bool
    nick: str | None
    channels: tuple[str, ...]
    network: str | None
    archive_path: Path | None
    config_path: Path | None

    def load(self) -> tuple[Settings, list[Network]]:
        """The settings, and the networks to connect to. One known only by --server has no name."""
        for option in ("server", "nick", "network"):
            config.check(f"--{option}", getattr(self, option), config.Name)
        for name in self.channels:
            config.check("--channel", name, config.ChannelText)
        settings = config.load(self.config_path)
        settings = replace(settings, archive=self.archive_path or settings.archive)
        networks = self._configured(settings)
        if self.server or self.port or self.no_tls or self.nick or self.channels:
            if len(networks) > 1:
                raise UnbraidError("the settings hold several networks: choose one with --network")
            networks = [self._overridden(settings, *networks)]
        for network in networks:
            if not network.channels:
                raise UnbraidError(
                    f"no channel to join on {network.server}: give --channel '#name'"
                )
        return settings, networks

    def _configured(self, settings: Settings) -> list[Network]:
        networks = list(settings.networks)
        if self.network:
            networks = [each for each in networks if same_name(each.name, self.network)]
        elif self.server:
            networks = [each for each in networks if same_name(each.server, self.server)]
        if not networks and not self.server:
            if self.network:
                raise UnbraidError(f"the settings hold no network named {self.network}")
            raise UnbraidError("give --server and --channel, or write settings with `unbraid init`")
        return networks

    def _overridden(self, settings: Settings, base: Network | None = None) -> Network:
        base = base or Network(name=self.network or "", server="")
        channels = {name.lower(): settings.to_join(base.name, name) for name in self.channels}
        return replace(
            base,
            server=self.server or base.server,
            port=self.port or base.port,
            tls=base.tls and not self.no_tls,
            nick=self.nick or base.nick,
            channels=tuple(channels.values()) or base.channels,
        )
