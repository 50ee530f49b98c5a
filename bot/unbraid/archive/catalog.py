"""The networks and channels that the archive knows."""

from sqlalchemy import Connection, insert, select, union, update

from unbraid.archive.schema import channels, lines, networks, tombstones
from unbraid.archive.sql import among
from unbraid.archive.values import ChannelName

DEFAULT_NETWORK = "default"

_NAMED = select(networks.c.name, channels.c.name).join_from(
    channels, networks, channels.c.network == networks.c.id
)


def channel_names(connection: Connection) -> list[ChannelName]:
    return sorted(ChannelName(*row) for row in connection.execute(_NAMED))


def network_names(connection: Connection) -> list[str]:
    return list(connection.scalars(select(networks.c.name).order_by(networks.c.name)))


def find_channel(connection: Connection, name: ChannelName) -> int:
    """Its id; or 0, under which nothing is stored."""
    named = (networks.c.name == name.network, channels.c.name == name.channel)
    return int(connection.scalar(_NAMED.with_only_columns(channels.c.id).where(*named)) or 0)


def channel_of(connection: Connection, line: int) -> ChannelName | None:
    """Where the line is, or was before it was erased."""
    holders = (select(t.c.channel).where(among(t.c.id, [line])) for t in (lines, tombstones))
    row = connection.execute(_NAMED.where(channels.c.id.in_(union(*holders)))).first()
    return ChannelName(*row) if row else None


def ensure_network(connection: Connection, name: str) -> int:
    found = connection.scalar(select(networks.c.id).where(networks.c.name == name))
    return int(found or connection.execute(insert(networks).values(name=name)).lastrowid)


def ensure_channel(connection: Connection, name: ChannelName) -> int:
    if found := find_channel(connection, name):
        return found
    network = ensure_network(connection, name.network)
    return connection.execute(insert(channels).values(network=network, name=name.channel)).lastrowid


def note_server(connection: Connection, network: str, server: str) -> None:
    chosen = networks.c.id == ensure_network(connection, network)
    connection.execute(update(networks).where(chosen).values(server=server.lower()))


def network_for_server(connection: Connection, server: str) -> str:
    """The network that this server was archived as before; else the one that imports filled.

    Two servers are never taken for one network, as that would show one's channels to the other's.
    """
    known = connection.execute(select(networks.c.name, networks.c.server)).all()
    fitting = [name for name, its_server in known if its_server == server.lower()]
    imported = [name for name, its_server in known if its_server is None]
    fitting += [name for name in imported if name.lower() in server.lower().split(".")]
    fitting += imported if len(known) == 1 else []
    name = str(fitting[0]) if fitting else server
    note_server(connection, name, server)
    return name
