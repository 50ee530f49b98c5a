"""A channel's FAQ groups, as they were last made afresh."""

from typing import TYPE_CHECKING

from sqlalchemy import delete, func, insert, select

from unbraid.archive.read.visibility import Visibility
from unbraid.archive.schema import faq_groups, lines
from unbraid.archive.sql import among, joinable
from unbraid.archive.store.part import StorePart

if TYPE_CHECKING:
    from unbraid.archive.read.faq.grouping import Grouping


class FaqGroups(StorePart):
    """Stores them. With any of a group's lines, a trigger deletes the whole group."""

    def count_ungrouped(self, refines: bool) -> int:
        from unbraid.archive.read.faq.grouping import count_ungrouped

        return count_ungrouped(self._view(), refines)

    def regrouped(self, refines: bool) -> "Grouping":
        from unbraid.archive.read.faq.grouping import regrouped

        return regrouped(self._view(), refines)

    def replace(self, grouping: "Grouping") -> None:
        """Nothing changes if a question has since been erased, emptied, or closed or opened."""
        ids, labels = grouping.ids.tolist(), grouping.labels.tolist()
        intact = select(func.count()).where(among(lines.c.id, ids), lines.c.text != "")
        if len(ids) != max(self._run(intact.group_by(lines.c.closed)).scalars(), default=0):
            return
        self._run(delete(faq_groups).where(faq_groups.c.channel == self._channel))
        rows = [
            {"line": line, "label": label, "sketch": joinable(sketch.tobytes())}
            for line, label, sketch in zip(ids, labels, grouping.sketches, strict=True)
        ]
        added = insert(faq_groups).values(channel=self._channel, by_meaning=grouping.by_meaning)
        self._run_for_each(added, rows)

    def _view(self) -> Visibility:
        return Visibility(self._connection, self._channel, "all", None, None)
