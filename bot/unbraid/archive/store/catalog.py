"""The networks and channels that the archive knows."""

from sqlalchemy import Connection, bindparam, insert, select, union, update

from unbraid.archive.encoding import storable
from unbraid.archive.schema import channels, lines, networks, tombstones
from unbraid.archive.sql import by_name
from unbraid.archive.values import ChannelName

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

    def note_server(self, network: str, server: str) -> None:
        chosen = networks.c.id == self._ensure_network(network)
        self._run(update(networks).where(chosen).values(server=server.lower()))

    def network_for_server(self, server: str) -> str:
        """The network that this server was archived as before; else the one that imports filled.

        Two servers are never taken for one network, or one's channels would show on the other.
        """
        known = self._run(select(networks)).all()
        fitting = [row.name for row in known if row.server == server.lower()]
        imported = [row.name for row in known if row.server is None]
        fitting += [name for name in imported if name.lower() in server.lower().split(".")]
        fitting += imported if len(known) == 1 else []
        name = str(fitting[0]) if fitting else server
        self.note_server(name, server)
        return name

    def _ensure_network(self, name: str) -> int:
        return self.find_network(name) or self._run(insert(networks).values(name=name)).lastrowid
