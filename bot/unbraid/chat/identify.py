"""What a server shows of who it is, by which the archive tells its networks apart."""

import asyncio

from unbraid.archive.values import ServerIdentity
from unbraid.chat.connection import port_of
from unbraid.chat.connector import FAILURES, Connector
from unbraid.chat.server_features import ServerFeatures
from unbraid.chat.server_notes import ServerNotes
from unbraid.chat.wire import Event
from unbraid.config import Network, same_name
from unbraid.errors import UnbraidError

ZNC = "irc.znc.in"
"""The server name under which ZNC speaks for itself."""
_PATIENCE = 3.0


def server_of(network: Network, features: ServerFeatures) -> ServerIdentity:
    announced = features.tokens.get("NETWORK", "").replace(r"\x20", " ")
    return ServerIdentity(network.server, port_of(network), features.server_name, announced)


class Expectation:
    """What an address showed before. It holds the server to that, as no operator vouches for it."""

    def __init__(self, earlier: ServerIdentity | None) -> None:
        self._earlier = earlier

    def check(self, server: ServerIdentity) -> None:
        """Raise UnbraidError if the address now serves another network."""
        earlier = self._earlier
        if server.own_name == ZNC:  # It has lost its network, and greets us again when it is back.
            return
        if earlier and earlier.own_name not in ("", ZNC):
            was, now = earlier.network_name, server.network_name
            if not (was and now):
                was, now = earlier.own_name, server.own_name
            if not same_name(was, now):
                raise UnbraidError(
                    f"{server.host}:{server.port} was {was} and is now {now}; give --network with "
                    "the old name if that is the same network, or with a new name if it is not"
                )
        self._earlier = server


class Probe(Connector):
    """A connection that logs in, reads the server's welcome, and joins nothing."""

    def __init__(self, network: Network, notes: ServerNotes) -> None:
        super().__init__(network, notes)
        self.features = ServerFeatures()
        self.greeted: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    def receive(self, event: Event) -> None:
        super().receive(event)
        if event.command == "001":
            self.features.server_name = event.source
        elif event.command == "005":
            self.features.learn([token for token in event.params[1:] if " " not in token])
        elif event.command in ("376", "422") and not self.greeted.done():
            self.greeted.set_result(event.command)


async def probe(network: Network, notes: ServerNotes, purpose: str) -> Probe:
    """Connect briefly, and return what that showed. Raises UnbraidError if it cannot log in."""
    visit = Probe(network, notes)
    try:
        await visit.open(f"unbraid, a logging bot, {purpose}")
        await asyncio.wait([visit.greeted], timeout=_PATIENCE)
        visit.send("QUIT")
        await asyncio.wait([visit.connection.closed], timeout=_PATIENCE)
    except FAILURES as error:
        raise UnbraidError(visit.explain(error)) from None
    finally:
        visit.hang_up()
    return visit
