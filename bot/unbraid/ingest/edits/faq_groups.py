"""Making a channel's stored FAQ groups afresh, once enough questions are in none of them.

No FAQ lacks those questions: each reader adds them, which takes longer the more they are.
"""

import sys
from pathlib import Path

import msgspec

from unbraid.archive import Archive, ChannelName
from unbraid.config import Settings

WORTH_REGROUPING = 100


class FaqRegrouping(msgspec.Struct, frozen=True):
    """The job for one channel, in a form that another process can be given."""

    name: ChannelName
    refines: bool

    @classmethod
    def of(cls, name: ChannelName, settings: Settings) -> "FaqRegrouping":
        return cls(name, settings.channel(name.network, name.channel).refines)

    def is_due(self, archive: Archive) -> bool:
        with archive.reading() as store:
            return store.channel(self.name).faq.count_ungrouped(self.refines) >= WORTH_REGROUPING

    def run(self, archive: Archive) -> None:
        with archive.reading() as store:
            grouping = store.channel(self.name).faq.regrouped(self.refines)
        with archive.writing() as store:
            store.channel(self.name).faq.replace(grouping)

    def command(self, archive: Archive) -> list[str]:
        """Runs it in a process of its own, as scikit-learn would stay in the bot's memory."""
        job = msgspec.json.encode(self).decode()
        return [sys.executable, "-P", "-m", __name__, str(archive.path), job]


if __name__ == "__main__":
    with Archive.open(Path(sys.argv[1])) as opened:
        msgspec.json.decode(sys.argv[2], type=FaqRegrouping).run(opened)
