"""Treating a log's lines as the live bot would have."""

from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import entry_points

from unbraid.config import ChannelDefaults
from unbraid.ingest.masks import Masks
from unbraid.model import SPOKEN, Kind, Line
from unbraid.text.calls import command_in
from unbraid.text.nicks import fold
from unbraid.text.relays import credit_speaker


class LogFilter:
    """Applies a channel's `relays` and `prefix` settings to a log."""

    def __init__(
        self,
        settings: ChannelDefaults,
        bot_since: Mapping[str, float] | None = None,
        bot_nick: str = "",
    ) -> None:
        """`bot_since` tells, by folded nick, from when that nick was the bot's own.

        `bot_nick` is the one in the settings, which it may not have used yet.
        """
        self._settings = settings
        self._relays = Masks(settings.relays)
        self._bot_since = bot_since or {}
        self._bot_nicks = {*self._bot_since, fold(bot_nick)}

    def heard(self, lines: Iterable[Line]) -> Iterable[Line]:
        """Without the bot's replies, and with relayed lines credited."""
        if self._bot_since:
            lines = (line for line in lines if not self._is_bots_reply(line))
        if self._settings.relays:
            lines = (credit_speaker(line) if self._is_relayed(line) else line for line in lines)
        return lines

    def is_command(self, line: Line) -> bool:
        if line.kind is Kind.MESSAGE:
            for nick in self._bot_nicks:
                if command_in(line.text, self._settings, nick, _command_names()):
                    return True
        return False

    def _is_bots_reply(self, line: Line) -> bool:
        """Its replies quote people, who may since have been forgotten."""
        said = line.kind in SPOKEN
        return said and line.at >= self._bot_since.get(fold(line.nick), float("inf"))

    def _is_relayed(self, line: Line) -> bool:
        return line.kind in SPOKEN and self._relays.match(line.nick)


@cache
def _command_names() -> set[str]:
    return {name.lower() for name in entry_points(group="unbraid.commands").names}
