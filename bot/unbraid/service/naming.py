"""Choosing the name under which to archive a server that the operator gave no name for."""

import asyncio
import logging

from msgspec.structs import replace

from unbraid.archive import Archive
from unbraid.chat.connection import port_of
from unbraid.chat.identify import Expectation, probe, server_of
from unbraid.chat.server_notes import ServerNotes
from unbraid.config import Network, Settings
from unbraid.errors import UnbraidError

log = logging.getLogger(__name__)


def named(network: Network, archive: Archive, settings: Settings) -> Network:
    """The network with its name in the archive, and the settings that its channels have there."""
    name = _name_of(network, archive)
    # No key is sent to a server on its own word that it is that network.
    channels = (
        replace(settings.to_join(name, c.name), name=c.name, key=None) for c in network.channels
    )
    return replace(network, name=name, channels=tuple(channels))


def expectation(network: Network, archive: Archive) -> Expectation:
    """What the server must go on showing, for a network that `named` has named."""
    with archive.reading() as store:
        recorded = store.catalog.recorded_at(network.server, port_of(network))
    return Expectation(recorded.get(network.name))


def _name_of(network: Network, archive: Archive) -> str:
    with archive.reading() as store:
        known = store.catalog.networks()
        recorded = store.catalog.recorded_at(network.server, port_of(network))
    if len(recorded) == 1 or not known:
        return next(iter(recorded), network.server)
    try:
        notes = ServerNotes(archive.path)
        visit = asyncio.run(probe(network, notes, "asking which network this is"))
    except UnbraidError as cause:
        raise UnbraidError(f"cannot ask which network it is, so give --network: {cause}") from None
    with archive.reading() as store:
        name = store.catalog.network_of(server_of(network, visit.features))
    if name not in known:
        log.warning(
            "%s does not show that it is a network of the archive (%s), so it starts a new one; "
            "if it is one of them, give --network",
            *(network.server, ", ".join(known)),
        )
    return name
