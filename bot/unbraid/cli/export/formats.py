"""The archive as JSON Lines, CSV and Markdown, in none of which chat is more than text."""

import csv
import re
import time
from collections.abc import Iterable
from itertools import groupby
from typing import TextIO

import msgspec

from unbraid.archive import ChannelReader, Entry
from unbraid.archive.as_json import iso
from unbraid.cli.terminal import harmless
from unbraid.ingest.edits.rethread import by_thread
from unbraid.logs.export import Record
from unbraid.model import Kind, thread_name
from unbraid.reports.markdown import as_text
from unbraid.text.spans import Span

# JSON lets these stand raw, but a terminal obeys them and `str.splitlines` breaks at some.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# Also after a separator that another locale's spreadsheet would split the cell at.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[=+\-@＝＋－＠])""")


def write_jsonl(out: TextIO, records: Iterable[Record]) -> None:
    encode = msgspec.json.Encoder().encode
    for record in records:
        row = encode(record).decode()
        out.write(_UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", row) + "\n")


def write_csv(out: TextIO, readers: Iterable[ChannelReader], span: Span) -> None:
    rows = csv.writer(out)
    rows.writerow(["network", "channel", "id", "at", "kind", "nick", "text", "thread", "target"])
    for reader in readers:
        place = _cell(reader.network), _cell(reader.channel)
        for entry in reader.stream(span):
            line, thread = entry.line, thread_name(entry.tag.thread) if entry.tag else ""
            said = _cell(line.nick), _cell(line.text), thread, _cell(line.target or "")
            rows.writerow([*place, line.id, iso(line.at), line.kind, *said])


def write_markdown(out: TextIO, readers: Iterable[ChannelReader], span: Span) -> None:
    """Day by day, each thread's lines together."""
    for reader in readers:
        out.write(f"# {as_text(reader.channel)} on {as_text(reader.network)}\n")
        for day, entries in groupby(reader.stream(span), lambda entry: entry.line.at // 86_400):
            out.write(f"\n## {iso(day * 86_400)[:10]}\n")
            said = by_thread(entries)
            for thread in reader.threads_by_id(said):
                out.write(f"\n### {thread.name}: {as_text(thread.title)} ({thread.status})\n\n")
                out.writelines(map(_list_item, said[thread.id]))


def _list_item(entry: Entry) -> str:
    line = entry.line
    nick = f"*{as_text(line.nick)}*" if line.kind is Kind.ACTION else f"**{as_text(line.nick)}**:"
    return f"- {time.strftime('%H:%M', time.gmtime(line.at))} {nick} {as_text(line.text)}\n"


def _cell(text: str) -> str:
    return _FORMULA.sub(r"\1'", harmless(text))
