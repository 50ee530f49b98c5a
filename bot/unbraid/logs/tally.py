"""The account of what became of a file's rows."""

from dataclasses import dataclass, field

from unbraid.text.decoding import mended


@dataclass(slots=True)
class Tally:
    """What became of the rows so far. Each is counted once, as read, skipped or unread."""

    read: int = 0
    skipped: int = 0
    """Blank rows, a heading, the client's own remarks, and what was not said to the channel."""
    unread: int = 0
    first_unread: tuple[int, str] | None = None
    """Its number and its text."""
    warnings: dict[str, str] = field(default_factory=dict)
    """What the user should know of the file: one sentence for each subject."""

    def count_unread(self, number: int, row: str) -> None:
        self.unread += 1
        self.first_unread = self.first_unread or (number, mended(row))
