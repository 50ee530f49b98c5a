"""The networks and channels that the archive knows."""

import re
from itertools import chain, count

from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Connection, bindparam, delete, insert, select, union

from unbraid.archive.encoding import storable
from unbraid.archive.schema import channels, lines, networks, servers, tombstones
from unbraid.archive.sql import by_name
from unbraid.archive.values import ChannelName, ServerIdentity

DEFAULT_NETWORK = "default"

_JOINED = channels.join(networks, networks.c.id == channels.c.network)
_NAMES = select(networks.c.name.label("network"), channels.c.name.label("channel"))
_FIND_CHANNEL = (
    select(channels.c.id)
    .select_from(_JOINED)
    .where(networks.c.name == bindparam("network"), channels.c.name == bindparam("channel"))
)


class Catalog:
    """Names, and the ids under which they are stored. Nothing is stored under the id 0."""

    def __init__(self, connection: Connection) -> None:
        self._run = connection.execute

    def channels(self) -> list[ChannelName]:
        return sorted(by_name(ChannelName, row) for row in self._run(_NAMES.select_from(_JOINED)))

    def networks(self) -> list[str]:
        return list(self._run(select(networks.c.name).order_by(networks.c.name)).scalars())

    def channel_of(self, line: int) -> ChannelName | None:
        """Where the line is, or was before it was erased."""
        places = (select(t.c.channel).where(t.c.id == storable(line)) for t in (lines, tombstones))
        chosen = _NAMES.select_from(_JOINED).where(channels.c.id.in_(union(*places)))
        row = self._run(chosen).first()
        return by_name(ChannelName, row) if row else None

    def find_channel(self, name: ChannelName) -> int:
        parameters = {"network": name.network, "channel": name.channel}
        return self._run(_FIND_CHANNEL, parameters).scalar() or 0

    def find_network(self, name: str) -> int:
        return self._run(select(networks.c.id).where(networks.c.name == name)).scalar() or 0

    def add_channel(self, name: ChannelName) -> int:
        network = self._ensure_network(name.network)
        return self._run(insert(channels).values(network=network, name=name.channel)).lastrowid

    def note_server(self, network: str, server: ServerIdentity) -> None:
        known = servers.c.network == (found := self._ensure_network(network))
        self._run(delete(servers).where(known, servers.c.host == server.host, servers.c.port == 0))
        self._run(insert(servers).prefix_with("OR REPLACE"), asdict(server) | {"network": found})

    def servers_of(self, network: str) -> list[ServerIdentity]:
        """Those through which the network was recorded."""
        chosen = select(servers).where(servers.c.network == self.find_network(network))
        return [by_name(ServerIdentity, row) for row in self._run(chosen)]

    def recorded_at(self, host: str, port: int) -> dict[str, ServerIdentity]:
        """The networks that were recorded through this address, and what the server then showed."""
        chosen = select(networks.c.name, servers).join(servers, servers.c.network == networks.c.id)
        for known_port in (port, 0):  # Format 0001 kept none.
            those = (servers.c.host == host, servers.c.port == known_port)
            if rows := self._run(chosen.where(*those)).all():
                return {row.name: by_name(ServerIdentity, row) for row in rows}
        return {}

    def network_of(self, server: ServerIdentity) -> str:
        """The network that a server shows itself to be part of, or else a name for a new one.

        To take two networks for one would show each one's channels on the other. To take one for
        two would lose its opt-outs.
        """
        same = [servers.c.network_name == server.network_name]
        if not server.network_name:
            same += [servers.c.own_name == server.own_name, servers.c.own_name != ""]
        if recorded := self._through(*same):
            return recorded
        imported = networks.c.id.not_in(select(servers.c.network))
        shown = server.network_name
        known = self.networks()
        names = [server.host, server.own_name, shown, re.split(r"[. ]", shown)[0]]
        names += [DEFAULT_NETWORK] * (len(known) == 1)  # What logs with no network were put in.
        for name in names:
            chosen = select(networks.c.name).where(imported, networks.c.name == name)
            if found := self._run(chosen).scalar():
                return str(found)
        numbered = (f"{server.host}-{server.port}-{n}" for n in count(2))
        new = chain([server.host, f"{server.host}-{server.port}"], numbered)
        return next(name for name in new if not self.find_network(name))

    def _through(self, *those: ColumnElement[bool]) -> str | None:
        chosen = select(networks.c.name).join(servers, servers.c.network == networks.c.id)
        return self._run(chosen.where(*those).order_by(servers.c.port.desc())).scalar()

    def _ensure_network(self, name: str) -> int:
        return self.find_network(name) or self._run(insert(networks).values(name=name)).lastrowid
