"""One channel's store: the one way in which `ingest` reads and changes it."""

from sqlalchemy import Connection, bindparam, func, select, update

from unbraid.archive.encoding import LATEST
from unbraid.archive.prepared import Prepared
from unbraid.archive.schema import channels, lines, sequences
from unbraid.archive.store.catalog import Catalog
from unbraid.archive.store.corrections import Corrections
from unbraid.archive.store.faq_groups import FaqGroups
from unbraid.archive.store.greetings import Greetings
from unbraid.archive.store.lines import Lines
from unbraid.archive.store.modes import Modes
from unbraid.archive.store.opt_outs import OptOuts
from unbraid.archive.store.part import StorePart
from unbraid.archive.store.presence import Stays
from unbraid.archive.store.refining import Refining
from unbraid.archive.store.threads import Threads
from unbraid.archive.store.topics import Topics
from unbraid.archive.store.watches import Watches
from unbraid.archive.values import State

_LAST_POSITION = select(func.max(lines.c.at)).where(lines.c.channel == channels.c.id)
_STATE = Prepared(
    select(
        channels.c.revision,
        channels.c.rewrites,
        func.coalesce(_LAST_POSITION.scalar_subquery(), -LATEST).label("last_position"),
        select(sequences.c.seq).scalar_subquery().label("last_id"),
    ).where(channels.c.id == bindparam("channel"))
)


class ChannelStore(StorePart):
    """One channel, for the length of one transaction or snapshot."""

    def __init__(self, connection: Connection, channel: int) -> None:
        super().__init__(connection, channel)
        self.id = channel
        self.lines = Lines(connection, channel)
        self.threads = Threads(connection, channel)
        self.topics = Topics(connection, channel)
        self.corrections = Corrections(connection, channel)
        self.modes = Modes(connection, channel)
        self.presence = Stays(connection, channel)
        self.greetings = Greetings(connection, channel)
        self.watches = Watches(connection, channel)
        self.refining = Refining(connection, channel)

    @property
    def faq(self) -> FaqGroups:
        return FaqGroups(self._connection, self._channel)

    @property
    def catalog(self) -> Catalog:
        return Catalog(self._connection)

    @property
    def opt_outs(self) -> OptOuts:
        """Those of the channel's network."""
        network = select(channels.c.network).where(channels.c.id == self._channel)
        return OptOuts(self._connection, self._run(network).scalar_one())

    def state(self) -> State:
        return State(**_STATE.one(self._connection, {"channel": self._channel}))

    def revise(self, *, rewrite: bool) -> None:
        """Tell others that the channel has changed; with `rewrite`, that pipelines must replay."""
        raised = update(channels).values(
            revision=channels.c.revision + 1, rewrites=channels.c.rewrites + int(rewrite)
        )
        self._run(raised.where(channels.c.id == self._channel))
