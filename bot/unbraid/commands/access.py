"""The one place that decides what an asker may read."""

from contextlib import ExitStack

from unbraid.archive import Archive, ChannelReader
from unbraid.commands.command import Refusal
from unbraid.commands.request import Request, Seat
from unbraid.config import ChannelDefaults

OUTSIDER = "I can only tell you about a channel that we are both in."
_DAY = 86_400


class Access:
    """One request's view of one channel that the asker is in, or of none."""

    def __init__(
        self, archive: Archive, request: Request, channel: str | None, settings: ChannelDefaults
    ) -> None:
        self.channel = channel if channel in request.seats else None
        self.settings = settings
        self._archive, self._request = archive, request
        self._stack = ExitStack()
        self._reader: ChannelReader | None = None

    @property
    def seat(self) -> Seat:
        if self.channel is None:
            raise Refusal(OUTSIDER)
        return self._request.seats[self.channel]

    @property
    def reader(self) -> ChannelReader:
        """Opened on first use, since a snapshot keeps an erasure from finishing."""
        if self._reader is None:
            limits = (self.settings.lookback_days, self.settings.retention_days)
            days = min(filter(None, limits), default=None)
            opening = self._archive.reader(
                self._request.network,
                self.channel or "",
                closed="current" if self.seat.closed else "none",
                horizon=days and self._request.at - days * _DAY,
            )
            self._reader = self._stack.enter_context(opening)
        return self._reader

    @property
    def conditions(self) -> tuple[bool, int] | None:
        """Changes when the channel opens or closes, and when any of its lines is erased."""
        return (self.seat.closed, self.reader.revision) if self.channel else None

    def __enter__(self) -> "Access":
        return self

    def __exit__(self, *exception: object) -> None:
        self._reader = None
        self._stack.__exit__(*exception)  # type: ignore[arg-type]

    def refresh(self) -> None:
        """Let go of the snapshot, so that the next read sees what has been written since."""
        self._reader = None
        self._stack.close()
