"""What the whole-thread model makes of each line, from which a title and a gist are chosen."""

from msgspec import Struct


class Chances(Struct, frozen=True):
    """Each list has, for each line of a thread, the chance that it is of that kind."""

    question: list[float]
    answer: list[float]
    key: list[float]
    outcome: list[float]
    subject: list[float]
    """That it has most of the words of a good title."""
    # `GistLogits` says what these mean.
    states: list[float]
    ends: list[float]
    adds: list[float]
    post: float
    """The thread's expected place in a weekly report, from 0 to 3."""

    @property
    def stating(self) -> int:
        """The row of the line that is likeliest to state the subject."""
        return self.states.index(max(self.states))
