"""When the bot was in a channel. The times between its stays are the archive's gaps."""

from msgspec.structs import asdict
from sqlalchemy import bindparam, func, insert, select, update

from unbraid.archive.prepared import Prepared
from unbraid.archive.schema import stays
from unbraid.archive.sql import Seconds, by_name
from unbraid.archive.store.part import StorePart
from unbraid.archive.values import Stay

_PROLONG = Prepared(
    update(stays)
    .where(stays.c.id == bindparam("stay"))
    .values(until=func.max(stays.c.until, bindparam("at", type_=Seconds)))
)


class Stays(StorePart):
    """Stores the bot's stays."""

    def stays(self) -> list[Stay]:
        rows = self._run(select(stays).where(stays.c.channel == self._channel).order_by(stays.c.id))
        return [by_name(Stay, row) for row in rows]

    def add(self, stay: Stay) -> int:
        return self._run(insert(stays).values(channel=self._channel, **asdict(stay))).lastrowid

    def prolong(self, stay: int, until: float) -> None:
        _PROLONG.run(self._connection, [{"stay": stay, "at": until}])

    def prolong_those_ending(self, at: float, until: float) -> None:
        ours = update(stays).where(stays.c.channel == self._channel)
        self._run(ours.where(stays.c.until == at).values(until=until))
