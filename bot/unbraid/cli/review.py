"""Reading the archive from the terminal, by the queries that the in-channel commands use."""

import heapq
import time
from collections.abc import Sequence

import click
import msgspec
from msgspec.structs import replace

from unbraid.archive import ChannelReader, Query, Thread
from unbraid.archive.as_json import entry_json, hit_json, thread_json
from unbraid.archive.read.statistics import Statistics
from unbraid.cli.options import json_option
from unbraid.cli.scope import LineId, Scope, with_scope, with_span
from unbraid.cli.terminal import harmless, print_json, said
from unbraid.errors import UnbraidError
from unbraid.model import Status
from unbraid.text.spans import Span

_COLOURS = {"chat": None, "open": "yellow", "answered": "cyan", "solved": "green"}
status_option = click.option(
    "--status", "statuses", type=click.Choice(list(_COLOURS)), multiple=True, help="Repeatable."
)
nick_option = click.option("--nick", help="Only threads that this nick spoke in.")
limit_option = click.option("--limit", type=click.IntRange(1, 10**9), default=20, show_default=True)


@click.command()
@with_scope
@with_span
@nick_option
@status_option
@limit_option
@json_option
def threads(
    scope: Scope, span: Span, nick: str | None, statuses: Sequence[str], limit: int, as_json: bool
) -> None:
    """List threads, the most recently active first."""
    _list_threads(scope, span, nick, statuses, limit, as_json)


@click.command()
@with_scope
@with_span
@nick_option
@limit_option
@json_option
def unanswered(scope: Scope, span: Span, nick: str | None, limit: int, as_json: bool) -> None:
    """List open questions, the newest first."""
    _list_threads(scope, span, nick, ["open"], limit, as_json)


@click.command()
@click.argument("words", nargs=-1, required=True)
@with_scope
@with_span
@nick_option
@status_option
@limit_option
@json_option
def search(
    scope: Scope,
    words: Sequence[str],
    span: Span,
    nick: str | None,
    statuses: Sequence[str],
    limit: int,
    as_json: bool,
) -> None:
    """Find threads, solved ones ahead. Takes "phrases", from:NICK, since:WHEN and until:WHEN."""
    query = typed_query(words, span, nick)
    wanted = [Status(status) for status in statuses or _COLOURS]
    by_channel = {r: r.results(query, statuses=wanted, limit=limit) for r in scope.readers()}
    found = [(reader, hit) for reader, results in by_channel.items() for hit in results.hits]
    for reader, hit in heapq.nlargest(limit, found, key=lambda pair: pair[1].score):
        if as_json:
            print_json([place_of(reader) | hit_json(hit)])
        else:
            _print_heading(reader, hit.thread)
            quoted = dict.fromkeys(filter(None, (hit.line, hit.thread.answer)))
            click.echo("\n".join(f"    {said(line)}" for line in quoted))
    if (total := sum(results.total for results in by_channel.values())) > limit and not as_json:
        least = "" if all(results.is_exact for results in by_channel.values()) else "at least "
        click.echo(
            f"These are {limit:,} of {least}{total:,} threads; --limit shows more.", err=True
        )


@click.command()
@click.argument("thread", type=LineId())
@with_scope
@json_option
def show(scope: Scope, thread: int, as_json: bool) -> None:
    """Print one thread's lines, with the numbers that corrections take."""
    with scope.reader(scope.channel_of(thread)) as reader:
        found = reader.thread(thread)
        if found is None:
            raise UnbraidError(f"line {thread} is in no thread")
        entries = reader.lines_of(found.id)
    if as_json:
        print_json(place_of(reader) | entry_json(entry) for entry in entries)
        return
    _print_heading(reader, found)
    width = max(len(str(entry.line.id)) for entry in entries)
    for line in (entry.line for entry in entries):
        role = "Q" if line == found.question else "A" if line == found.answer else " "
        when = time.strftime("%H:%M", time.gmtime(line.at))
        click.echo(f"{click.style(f'{line.id:>{width}} {when}', dim=True)} {role} {said(line)}")


@click.command()
@with_scope
@with_span
@json_option
def stats(scope: Scope, span: Span, as_json: bool) -> None:
    """Show volume, how questions fare, and who answers them."""
    for reader in scope.readers():
        figures = reader.statistics(span)
        if as_json:
            print_json([place_of(reader) | msgspec.to_builtins(figures)])
        else:
            click.secho(harmless(f"{reader.channel} on {reader.network}"), bold=True)
            for label, value in _describe(figures).items():
                click.echo(f"  {label:<21}{harmless(value or 'none')}")


def typed_query(words: Sequence[str], span: Span, nick: str | None = None) -> Query:
    """The words as `!search` reads them, narrowed by the options."""
    typed = Query.parse(" ".join(words), time.time())
    starts, ends = (span.start, typed.span.start), (span.end, typed.span.end)
    during = Span(max(filter(None, starts), default=None), min(filter(None, ends), default=None))
    if nick and typed.nick:
        raise UnbraidError("give --nick or from:, not both")
    return replace(typed, nick=nick or typed.nick, span=during)


def _list_threads(
    scope: Scope, span: Span, nick: str | None, statuses: Sequence[str], limit: int, as_json: bool
) -> None:
    wanted = [Status(status) for status in statuses or _COLOURS]
    found = [
        (reader, thread)
        for reader in scope.readers()
        for thread in reader.threads(span, statuses=wanted, nick=nick, limit=limit)
    ]
    for reader, thread in heapq.nlargest(limit, found, key=lambda pair: pair[1].last_at):
        if as_json:
            print_json([place_of(reader) | thread_json(thread)])
        else:
            _print_heading(reader, thread)


def _describe(figures: Statistics) -> dict[str, str]:
    def share(count: int) -> str:
        return f"{count:,} ({count / figures.asked:.0%})" if figures.asked else "0"

    def counted(counts: dict[str, int]) -> str:
        return ", ".join(f"{name} ({count})" for name, count in counts.items())

    wait = figures.median_seconds_to_answer
    return {
        "Lines": f"{figures.lines:,} on {figures.days:,} day{'s' * (figures.days != 1)}",
        "Questions": f"{figures.asked:,}",
        "Answered": share(figures.answered),
        "Solved": share(figures.solved),
        "First answer": "" if wait is None else f"after {wait / 60:.1f} min (median)",
        "Top helpers": counted(figures.top_helpers),
        "Unanswered subjects": counted(figures.unanswered_subjects),
    }


def place_of(reader: ChannelReader) -> dict[str, str]:
    return {"network": reader.network, "channel": reader.channel}


def _print_heading(reader: ChannelReader, thread: Thread) -> None:
    when = time.strftime("%Y-%m-%d %H:%M", time.gmtime(thread.at))
    asker = f" ({thread.question.nick})" if thread.question else ""
    parts = (
        click.style(f"{thread.name:<8}", bold=True),
        click.style(f"{thread.status:<8}", fg=_COLOURS[thread.status]),
        click.style(f"{when} {harmless(reader.channel)} {thread.size:>3} ", dim=True),
        harmless(thread.title + asker),
    )
    click.echo(" ".join(parts))
