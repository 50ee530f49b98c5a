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


class Foresight:
    """One log's mode marks, which stand in the archive until the whole log has been imported.

    They cannot stay, as its lines may be placed elsewhere once they are fitted in among others.
    """

    def __init__(self, importer: Importer, name: ChannelName) -> None:
        self._importer, self._name = importer, name
        self._marks: list[ModeMark] = []

    def note(self, lines: Iterable[Line]) -> None:
        modes, placed = PastModes(), _placed(in_mode_order(lines))
        while batch := list(islice(placed, BATCH)):
            if marks := [ModeMark(m.position, FORESEEN + m.sign) for m in modes.marks_in(batch)]:
                self._marks += marks
                with self._importer.writing(self._name) as (channel, _):
                    channel.modes.add(marks)

    def withdraw(self) -> None:
        if self._marks:
            with self._importer.writing(self._name) as (channel, _):
                drop_marks(channel, self._marks)
            self._importer.finish_review(self._name)


def _placed(lines: Iterable[Line]) -> Iterator[Placed]:
    """The lines with the positions that they would have in an empty archive."""
    position, at = -LATEST, -inf
    for line in lines:
        position = position + MICROSECOND if line.at == at else position_of(line.at)
        at = line.at
        yield line, position
