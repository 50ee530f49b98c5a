"""What a session tells whoever acts on its events."""

from typing import Protocol

from unbraid.chat.joined_channel import JoinedChannel
from unbraid.chat.users import User
from unbraid.model import Line


class Observer(Protocol):
    """Whoever is told what a session makes of its events."""

    def joined(self, channel: JoinedChannel) -> None:
        """The bot is in. The channel's lines are held until its modes are known."""

    def listening(self, channel: JoinedChannel) -> None:
        """The channel's lines are about to flow."""

    def left(self, channel: JoinedChannel, at: float) -> None:
        """The bot was kicked or made to part."""

    def lost(self, channel: JoinedChannel) -> None:
        """The bot has been out of the channel since some time after the last event."""

    def doubts_presence(self, channel: JoinedChannel) -> None:
        """The channel was taken for lost on another's evidence. A list of its names will tell."""

    def doubts_modes(self, channel: JoinedChannel) -> None:
        """A change of mode was taken for history, but may have been live."""

    def renamed(self, channel: str, new_name: str) -> None:
        """The server has another name for the channel that the settings call `channel`."""

    def heard(
        self, channel: JoinedChannel, line: Line, speaker: User | None, replayed: bool
    ) -> None: ...

    def overheard(self, channel: JoinedChannel, line: Line, speaker: User | None) -> None:
        """The line may have reached only the channel's operators."""

    def redacted(self, channel: JoinedChannel, msgid: str) -> None:
        """A message was taken back."""

    def whispered(self, speaker: User, text: str, at: float) -> None:
        """Someone sent the bot a private message."""
