"""Making a channel's stored FAQ groups afresh, once enough questions are in none of them.

No FAQ lacks those questions: each reader adds them, which takes longer the more they are.
"""

import sys
from pathlib import Path

import msgspec

from unbraid.archive import Archive, ChannelName
from unbraid.archive.encoding import REVISION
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
        """What runs it in a process of its own, as scikit-learn would stay in the bot's memory."""
        job = msgspec.json.encode(self).decode()
        return [sys.executable, "-P", "-m", __name__, REVISION, str(archive.path), job]


def _main(bots_format: str, path: str, job: str) -> None:
    if bots_format != REVISION:  # Opening the archive would migrate it under the running bot.
        sys.exit("another version of unbraid has been installed: restart the bot")
    with Archive.open(Path(path)) as archive:
        msgspec.json.decode(job, type=FaqRegrouping).run(archive)


if __name__ == "__main__":
    _main(*sys.argv[1:])
