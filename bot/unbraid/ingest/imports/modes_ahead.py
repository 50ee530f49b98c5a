"""Reading logs' modes ahead of their lines.

A `-k` shows that earlier lines were closed. Were it noted only in its turn, those would be public
until then, and for good if the import were stopped.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from math import inf

from unbraid.archive import ChannelName
from unbraid.archive.encoding import LATEST, MICROSECOND, position_of
from unbraid.archive.values import ModeMark
from unbraid.ingest.closed_periods.review import drop_marks
from unbraid.ingest.closed_periods.sources import PastModes, Placed
from unbraid.ingest.closed_periods.timeline import FORESEEN
from unbraid.ingest.imports.importer import BATCH, Importer
from unbraid.ingest.imports.mode_order import in_mode_order
from unbraid.model import Line


def note_ahead(importer: Importer, name: ChannelName, lines: Iterable[Line]) -> list[ModeMark]:
    """Store a log's mode marks until the whole log has been imported, and return them."""
    noted: list[ModeMark] = []
    modes, placed = PastModes(), _placed(in_mode_order(lines))
    while batch := list(islice(placed, BATCH)):
        if marks := [ModeMark(m.position, FORESEEN + m.sign) for m in modes.marks_in(batch)]:
            noted += marks
            with importer.writing(name) as (channel, _):
                channel.modes.add(marks)
    return noted


def withdraw(importer: Importer, name: ChannelName, marks: list[ModeMark]) -> None:
    """Remove those marks: the log's lines may have been placed elsewhere, in among others."""
    with importer.writing(name) as (channel, _):
        drop_marks(channel, marks)
    importer.finish_review(name)


def _placed(lines: Iterable[Line]) -> Iterator[Placed]:
    """The lines with the positions that they would have in an empty archive."""
    position, at = -LATEST, -inf
    for line in lines:
        position = position + MICROSECOND if line.at == at else position_of(line.at)
        at = line.at
        yield line, position
