"""Which questions ask the same thing: the stored groups, with any other questions added to them."""

from typing import NamedTuple, Self

import numpy as np
from sqlalchemy import select

from unbraid.archive.read.faq import linkage
from unbraid.archive.read.faq.likeness import Likeness
from unbraid.archive.read.faq.pairs import like_pairs, neighbours
from unbraid.archive.read.faq.questions import Questions
from unbraid.archive.read.meaning import Meaning, Sketches, sketches_of, with_sketches
from unbraid.archive.read.postings import Ids, distinct
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.schema import faq_groups, lines
from unbraid.archive.sql import among
from unbraid.encoder import WIDTH
from unbraid.text.spans import ALL_TIME


class Grouping(NamedTuple):
    """Questions' lines, each with its sketch and its group's label: one of the group's lines."""

    ids: Ids
    labels: Ids
    sketches: Sketches
    by_meaning: bool

    @classmethod
    def stored(cls, view: Visibility, by_meaning: bool, asked: Ids) -> Self:
        """The stored groups whose questions are all among those `asked`.

        Any other is left out whole, so that no hidden question holds two others together.
        """
        ours = (faq_groups.c.channel == view.channel, faq_groups.c.by_meaning == by_meaning)
        chosen = select(faq_groups.c.line, faq_groups.c.label).where(*ours)
        (ids, labels), sketches = with_sketches(view, chosen, faq_groups.c.sketch)
        whole = ~np.isin(labels, labels[~np.isin(ids, asked)])
        return cls(ids[whole], labels[whole], sketches[whole], by_meaning)

    def extended(
        self,
        view: Visibility,
        likeness: Likeness,
        asked: Ids,
        link: linkage.Linkage = linkage.by_pairs,
    ) -> "Grouping":
        """With the rest of those `asked`. Only the groups that are like one of those are read."""
        new, sketches = likeness.sketches(asked[~np.isin(asked, self.ids)])
        ids, labels = np.append(self.ids, new), np.append(self.labels, new)
        sketches = np.vstack([self.sketches, sketches])
        pairs = like_pairs(sketches, np.arange(len(self.ids), len(ids)))
        rows = np.flatnonzero(np.isin(labels, labels[pairs[_by_two_people(view, ids[pairs])]]))
        vectors = likeness.vectors(ids[rows])
        if len(pairs := neighbours(vectors, np.flatnonzero(rows >= len(self.ids)))):
            labels[rows] = link(vectors, labels[rows], pairs)
        return Grouping(ids, labels, sketches, self.by_meaning)


def count_ungrouped(view: Visibility, refines: bool) -> int:
    """How many questions `regrouped` would add to the stored groups."""
    likeness, ids = _to_be_stored(view, refines)
    return len(ids) - len(Grouping.stored(view, likeness.by_meaning, ids).ids)


def regrouped(view: Visibility, refines: bool) -> Grouping:
    """The groups to store, made afresh with scikit-learn."""
    likeness, ids = _to_be_stored(view, refines)
    no_sketches = sketches_of(np.zeros((0, WIDTH), np.float32))
    nothing = Grouping(ids[:0], ids[:0], no_sketches, likeness.by_meaning)
    return nothing.extended(view, likeness, ids, linkage.afresh)


def _to_be_stored(view: Visibility, refines: bool) -> tuple[Likeness, Ids]:
    """Only the open questions, or the closed if they are more: neither may bear on the other."""
    questions = Questions.read(view, ALL_TIME).larger_side()
    likeness = Likeness(view, Meaning(view, refines), questions)
    return likeness, questions.refined if likeness.by_meaning else questions.ids


def _by_two_people(view: Visibility, pairs: Ids) -> Ids:
    """The rows of such pairs of lines."""
    chosen = select(lines.c.id, lines.c.nick_key).where(among(lines.c.id, distinct(pairs).tolist()))
    askers = dict(view.run(chosen).all())
    return np.flatnonzero([askers[one] != askers[other] for one, other in pairs.tolist()])
