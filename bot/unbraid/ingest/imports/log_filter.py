"""Treating a log's lines as the live bot would have."""

from collections.abc import Iterable, Sequence
from functools import cache
from importlib.metadata import entry_points

from unbraid.archive.values import Stay
from unbraid.config import ChannelDefaults
from unbraid.ingest.masks import Masks
from unbraid.ingest.own_replies import OwnReplies
from unbraid.model import SPOKEN, Kind, Line
from unbraid.text.calls import command_in
from unbraid.text.nicks import fold
from unbraid.text.relays import credit_speaker


class LogFilter:
    """Applies a channel's `relays` and `prefix` settings to a log."""

    def __init__(
        self, settings: ChannelDefaults, stays: Sequence[Stay] = (), bot_nick: str = ""
    ) -> None:
        """`bot_nick` is the one in the settings, which the bot may not have used in any stay."""
        self._settings = settings
        self._relays = Masks(settings.relays)
        self._own_replies = OwnReplies(stays)
        self._bot_nicks = {*self._own_replies.since, fold(bot_nick)}

    def heard(self, lines: Iterable[Line]) -> Iterable[Line]:
        """The lines without the bot's replies, and with relayed ones credited."""
        if self._own_replies.since:
            lines = (line for line in lines if line not in self._own_replies)
        if self._settings.relays:
            lines = (credit_speaker(line) if self._is_relayed(line) else line for line in lines)
        return lines

    def is_command(self, line: Line) -> bool:
        for nick in self._bot_nicks:
            if command_in(line.text, self._settings, nick, _command_names()):
                return line.kind is Kind.MESSAGE
        return False

    def _is_relayed(self, line: Line) -> bool:
        return line.kind in SPOKEN and self._relays.match(line.nick)


@cache
def _command_names() -> set[str]:
    return {name.lower() for name in entry_points(group="unbraid.commands").names}
