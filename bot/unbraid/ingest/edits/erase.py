"""Taking lines out of a channel, with all that was derived from them.

Their bytes stay in the file until `unbraid.archive.upkeep.scrub`.
"""

import time
from collections.abc import Collection, Sequence

from unbraid.archive import Archive, ChannelName, ChannelStore, Entry, upgrade
from unbraid.archive.encoding import LATEST, position_of
from unbraid.archive.values import Correction
from unbraid.boundaries.topics import UNTITLED
from unbraid.config import Algorithms, Settings
from unbraid.ingest.consent import tidied
from unbraid.ingest.edits.rethread import RETITLE, by_thread, rethread
from unbraid.ingest.edits.topics import retitle_topics, untitle_topics

_EXPIRED_AT_ONCE = 5000


def remove(
    channel: ChannelStore, entries: Sequence[Entry], algorithms: Algorithms, mark_all: bool = True
) -> None:
    """Delete lines, given in order. Unless `mark_all`, only surviving threads' get tombstones."""
    if not entries:
        return
    gone = {entry.line.id for entry in entries}
    neighbours = channel.lines.in_threads(by_thread(entries))
    heirs: dict[int, int | None] = dict.fromkeys(gone)
    for members in by_thread(neighbours).values():
        ids = [entry.line.id for entry in members]
        heir = next((line for line in ids if line not in gone), None)
        heirs |= dict.fromkeys(gone.intersection(ids), heir)
    retitled = drop_titles(channel, entries, {entry.line.id for entry in neighbours})
    channel.corrections.reassign(heirs)
    channel.lines.remove(entries)
    channel.lines.add_tombstones({line: heir for line, heir in heirs.items() if heir or mark_all})
    rethread(channel, algorithms, {}, threads=by_thread([*entries, *retitled]))
    retitle_topics(channel, entries)


def expire(archive: Archive, name: ChannelName, settings: Settings, patience: float) -> bool:
    """Remove some of the lines that are past retention. False once none is left."""
    rules = settings.channel(name.network, name.channel)
    if (horizon := rules.horizon(time.time())) is None:
        return False
    with archive.writing(patience) as store:
        channel = store.channel(name)
        entries = channel.lines.after(-LATEST, _EXPIRED_AT_ONCE, position_of(horizon))
        remove(channel, entries, rules, mark_all=False)
    if entries:
        upgrade.delete_backups(archive.path)
    return bool(entries)


def withhold_titles(channel: ChannelStore, entries: Sequence[Entry]) -> None:
    """Take the title from each thread and topic that may quote these lines. It runs no model."""
    threads = by_thread([*entries, *drop_titles(channel, entries, ())])
    for thread in threads:
        channel.threads.retitle(thread, UNTITLED)
    untitle_topics(channel, entries, threads)


def drop_titles(
    channel: ChannelStore,
    entries: Sequence[Entry],
    neighbours: Collection[int],
    unless_closed: bool = False,
) -> list[Entry]:
    """Drop the titles that these lines gave, and any given to their threads, which may quote them.

    Returns the lines at which the dropped titles were given.
    """
    gone = {entry.line.id for entry in entries}
    commands = [tidied(entry.line.text) for entry in entries if entry.command]

    def may_quote(title: Correction) -> bool:
        return (
            title.line in neighbours
            or any(former.line in gone for former in title.before)
            or any(text.endswith(f" {title.value}") for text in commands)
        )

    titles = [c for c in channel.corrections.all() if c.action == RETITLE and may_quote(c)]
    given_at = channel.lines.by_id(title.line for title in titles)
    spared = {entry.line.id for entry in given_at if unless_closed and entry.line.closed}
    channel.corrections.drop([title.id for title in titles if title.line not in spared])
    return given_at
