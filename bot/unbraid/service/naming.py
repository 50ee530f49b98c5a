"""Choosing the name under which to archive a server that the operator gave no name for."""

import asyncio
import logging

from msgspec.structs import asdict, replace

from unbraid.archive import Archive
from unbraid.chat.connection import port_of
from unbraid.chat.identify import Expectation, identify
from unbraid.chat.server_notes import ServerNotes
from unbraid.config import Channel, Network, Settings

log = logging.getLogger(__name__)


def named(network: Network, archive: Archive, settings: Settings) -> Network:
    """The network with its name in the archive, and the settings that its channels have there."""
    if network.name:
        return network
    name = _name_of(network, archive)
    channels = tuple(_channel(settings, name, each.name) for each in network.channels)
    return replace(network, name=name, channels=channels)


def expectation(network: Network, archive: Archive) -> Expectation:
    """What the server must go on showing, for a network that `named` has named."""
    with archive.reading() as store:
        recorded = store.catalog.recorded_at(network.server, port_of(network))
    return Expectation(recorded.get(network.name))


def _channel(settings: Settings, network: str, name: str) -> Channel:
    """Without its key, which is not sent to a server on its own word that it is that network."""
    rules = asdict(settings.channel(network, name))
    rules.update(name=name, key=None)
    return Channel(**rules)


def _name_of(network: Network, archive: Archive) -> str:
    with archive.reading() as store:
        known = store.catalog.networks()
        recorded = store.catalog.recorded_at(network.server, port_of(network))
    if len(recorded) == 1 or not known:
        return next(iter(recorded), network.server)
    server = asyncio.run(identify(network, ServerNotes.beside(archive.path)))
    with archive.reading() as store:
        name = store.catalog.network_of(server)
    if name not in known:
        log.warning(
            "%s does not show that it is a network of the archive (%s), so it starts a new one; "
            "if it is one of them, give --network",
            *(network.server, ", ".join(known)),
        )
    return name
