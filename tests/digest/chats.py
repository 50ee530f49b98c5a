"""Invented chat for the digests' tests."""

from unbraid.model import Line, Tag


def thread(*said):
    """Lines numbered from 1, and their tags.

    Each is `"<nick> text"`, which replies to the line before, or that and its parent's number.
    """
    lines, tags = [], []
    for number, item in enumerate(said, 1):
        row, parent = (item, number - 1 or None) if isinstance(item, str) else item
        nick, _, text = row[1:].partition("> ")
        lines.append(Line(number, 60.0 * number, nick, text))
        tags.append(Tag(number, parent, 1))
    return lines, tags
