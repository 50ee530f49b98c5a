"""The newcomers whom the bot has seen, but has yet to tell that it logs the channel."""

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.dialects.sqlite import insert

from unbraid.archive.schema import ungreeted
from unbraid.archive.store.opt_outs import identity
from unbraid.archive.store.part import StorePart


class Greetings(StorePart):
    """Stores who is owed a greeting, as digests of their nicks."""

    def is_owed(self, nick: str) -> bool:
        return self._run(select(ungreeted).where(self._is(nick))).first() is not None

    def set_owed(self, nick: str, owed: bool) -> None:
        if owed:
            added = insert(ungreeted).values(channel=self._channel, identity=identity("nick", nick))
            self._run(added.on_conflict_do_nothing())
        else:
            self._run(delete(ungreeted).where(self._is(nick)))

    def _is(self, nick: str) -> ColumnElement[bool]:
        is_ours = ungreeted.c.channel == self._channel
        return is_ours & (ungreeted.c.identity == identity("nick", nick))
