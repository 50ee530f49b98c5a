"""The archive as `ingest` sees it. It hides nothing: users read through `archive.read`."""

from sqlalchemy import Connection, func, select

from unbraid.archive.read.reader import ChannelReader
from unbraid.archive.read.visibility import ClosedPeriods, Visibility
from unbraid.archive.schema import channels, sequences
from unbraid.archive.store.catalog import Catalog
from unbraid.archive.store.channel import ChannelStore
from unbraid.archive.store.opt_outs import OptOuts
from unbraid.archive.values import ChannelName
from unbraid.config import Settings
from unbraid.errors import UnbraidError

__all__ = ["ChannelStore", "Store"]


class Store:
    """The whole archive, for the length of one transaction or snapshot."""

    def __init__(self, connection: Connection) -> None:
        self.catalog = Catalog(connection)
        self._connection = connection

    def channel(self, name: ChannelName, *, create: bool = False) -> ChannelStore:
        """Unless it is created, a channel that the archive lacks is empty."""
        found = self.catalog.find_channel(name) or (self.catalog.add_channel(name) if create else 0)
        return ChannelStore(self._connection, found)

    def channel_again(self, earlier: ChannelStore) -> ChannelStore:
        """A channel from an earlier transaction, without looking its name up."""
        return ChannelStore(self._connection, earlier.id)

    def opt_outs(self, network: str) -> OptOuts:
        if found := self.catalog.find_network(network):
            return OptOuts(self._connection, found)
        raise UnbraidError(f"the archive has nothing from the network {network}")

    def reader(
        self,
        name: ChannelName,
        closed: ClosedPeriods,
        horizon: float | None = None,
        last_open: float | None = None,
        settings: Settings | None = None,
    ) -> ChannelReader:
        channel = self.catalog.find_channel(name)
        view = Visibility(self._connection, channel, closed, horizon, last_open)
        return ChannelReader(name, view, settings)

    def version(self) -> object:
        """Differs whenever a line has been added to any channel, or anything has been changed."""
        last_id = select(sequences.c.seq).scalar_subquery()
        return self._connection.execute(select(func.total(channels.c.revision), last_id)).one()

    def roll_back(self) -> None:
        """End the transaction, keeping nothing."""
        self._connection.rollback()
