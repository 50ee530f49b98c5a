"""The networks and channels that the archive knows."""

from sqlalchemy import Connection, insert, select, update

from unbraid.archive.prepared import driver_of
from unbraid.archive.read import names
from unbraid.archive.schema import channels, networks
from unbraid.archive.values import ChannelName

DEFAULT_NETWORK = "default"


def channel_names(connection: Connection) -> list[ChannelName]:
    return names.channel_names(driver_of(connection))


def network_names(connection: Connection) -> list[str]:
    return list(connection.scalars(select(networks.c.name).order_by(networks.c.name)))


def find_channel(connection: Connection, name: ChannelName) -> int:
    return names.find_channel(driver_of(connection), name)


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
