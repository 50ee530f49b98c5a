"""Correcting threads from the terminal."""

import getpass
from collections.abc import Callable

import click

from unbraid.archive import ChannelName
from unbraid.archive.as_json import iso
from unbraid.archive.values import Correction
from unbraid.cli.options import json_option
from unbraid.cli.scope import LineId, Scope, with_archive, with_scope
from unbraid.cli.terminal import harmless, print_json, progress_bar
from unbraid.errors import UnbraidError
from unbraid.ingest.edits.corrections import Editor
from unbraid.ingest.edits.retag import retag as run
from unbraid.model import Status
from unbraid.text.wording import counted


@click.command()
@click.argument("thread", type=LineId())
@click.argument("other", type=LineId())
@with_archive
def merge(scope: Scope, thread: int, other: int) -> None:
    """Make two threads one."""
    _correct(scope, thread, lambda editor: editor.merge(thread, other))


@click.command()
@click.argument("line", type=LineId())
@with_archive
def split(scope: Scope, line: int) -> None:
    """Start a new thread at a line, with the replies under it."""
    _correct(scope, line, lambda editor: editor.split(line))


@click.command()
@click.argument("line", type=LineId())
@click.argument("thread", type=LineId())
@with_archive
def move(scope: Scope, line: int, thread: int) -> None:
    """Move one line to another thread."""
    _correct(scope, line, lambda editor: editor.move(line, thread))


@click.command()
@click.argument("thread", type=LineId())
@click.argument("title", nargs=-1, required=True)
@with_archive
def retitle(scope: Scope, thread: int, title: tuple[str, ...]) -> None:
    """Give a thread a title."""
    _correct(scope, thread, lambda editor: editor.retitle(thread, " ".join(title)))


@click.command()
@click.argument("thread", type=LineId())
@click.argument("status", type=click.Choice(["chat", "open", "answered", "solved"]))
@click.option("--answer", type=LineId(), help="The line that solved it.")
@with_archive
def settle(scope: Scope, thread: int, status: str, answer: int | None) -> None:
    """Set a thread's status."""
    if answer is None:
        _correct(scope, thread, lambda editor: editor.settle(thread, Status(status)))
    elif status == Status.SOLVED:
        _correct(scope, thread, lambda editor: editor.solve(thread, answer))
    else:
        raise click.UsageError("--answer goes only with the status solved")


@click.command()
@click.argument("thread", type=LineId())
@click.argument("change", metavar="LINE|hide|unhide")
@with_archive
def fixfaq(scope: Scope, thread: int, change: str) -> None:
    """Make a line the answer of a thread's FAQ entry, or hide the entry."""
    if change in ("hide", "unhide"):
        _correct(scope, thread, lambda editor: editor.hide_faq(thread, hidden=change == "hide"))
    elif change.isdigit():
        answer = LineId().convert(change, None, None)
        _correct(scope, thread, lambda editor: editor.answer_faq(thread, answer))
    else:
        raise click.UsageError("give hide, unhide, or a line's number from `unbraid show`")


@click.command()
@with_scope
def undo(scope: Scope) -> None:
    """Take back the latest correction."""
    standing = [(c.id, name) for name, c in _corrections(scope) if c.undone_by is None]
    if not standing:
        raise UnbraidError("there is no correction to undo")
    click.echo(f"Undid {_describe(_editor(scope, max(standing)[1]).undo())}")


@click.command()
@with_scope
@json_option
def corrections(scope: Scope, as_json: bool) -> None:
    """List who corrected what."""
    for name, correction in _corrections(scope):
        when, undone_by = iso(correction.at), correction.undone_by
        if as_json:
            what = ("author", "action", "line", "value", "undone_by")
            row = {"network": name.network, "channel": name.channel, "at": when}
            print_json([row | {field: getattr(correction, field) for field in what}])
        else:
            undone = f", undone by {undone_by}" if undone_by else ""
            click.echo(harmless(f"{when} {name.channel} {_describe(correction)}{undone}"))


@click.command()
@with_scope
def retag(scope: Scope) -> None:
    """Derive threads, topics and digests again, with the current models.

    Corrections stay, and every thread's name still leads to the thread that holds its line.
    """
    for name in scope.channels():
        with scope.reader(name) as reader:
            total = reader.count()
        with progress_bar("Retagging", total) as advance:
            done = run(scope.archive, name, scope.settings, True, advance)
        lines = counted(done.lines_done, "line")
        click.echo(harmless(f"{name.channel} on {name.network}: {lines}"))
        if done.lines_failed:
            raise UnbraidError(f"{counted(done.lines_failed, 'line')} could not be tagged")


def _editor(scope: Scope, name: ChannelName) -> Editor:
    algorithms = scope.settings.channel(name.network, name.channel)
    return Editor(scope.archive, name, algorithms, f"{getpass.getuser()} (terminal)")


def _correct(scope: Scope, line: int, change: Callable[[Editor], int]) -> None:
    name = scope.channel_of(line)
    changed = change(_editor(scope, name))
    with scope.reader(name) as reader:
        for thread in reader.threads_by_id([changed]):
            size = counted(thread.size, "line")
            click.echo(harmless(f"{thread.name} [{thread.status}] {thread.title} ({size})"))


def _corrections(scope: Scope) -> list[tuple[ChannelName, Correction]]:
    names = scope.channels()
    with scope.archive.reading() as store:
        return [(name, each) for name in names for each in store.channel(name).corrections.all()]


def _describe(correction: Correction) -> str:
    return harmless(
        f"{correction.action} {correction.line} ({correction.value}) by {correction.author}"
    )
