"""Looking after the archive: backups, checks, and erasing on people's behalf."""

from itertools import groupby
from pathlib import Path

import click

from unbraid.archive import connections, upkeep
from unbraid.cli.options import FILE, json_option
from unbraid.cli.scope import Scope, stopping_cleanly, with_archive, with_network
from unbraid.cli.terminal import harmless, print_json
from unbraid.errors import UnbraidError
from unbraid.ingest.edits.erase import expire
from unbraid.ingest.edits.privacy import Author, Privacy
from unbraid.text.wording import counted

account_option = click.option("--account", metavar="NAME", help="Their services account.")


@click.command()
@click.argument("target", type=FILE)
@with_archive
def backup(scope: Scope, target: Path) -> None:
    """Copy the whole archive to a new file. The bot may keep running."""
    if target.exists():
        raise UnbraidError(f"{target} exists already")
    with stopping_cleanly():
        scope.archive.back_up(target)


@click.command()
@with_archive
@json_option
def check(scope: Scope, as_json: bool) -> None:
    """Check the whole archive's integrity."""
    problems = upkeep.check(scope.archive)
    if as_json:
        print_json([{"ok": not problems, "problems": problems}])
    else:
        click.echo("\n".join(map(harmless, problems)) or "ok")
    if problems:
        raise SystemExit(1)


@click.command()
@with_archive
def scrub(scope: Scope) -> None:
    """Apply retention, and finish any erasure that was interrupted."""
    for name in scope.channels():
        while expire(scope.archive, name, scope.settings, connections.LOCK_SECONDS):
            pass
    upkeep.scrub(scope.archive)


@click.command()
@click.argument("nicks", nargs=-1)
@account_option
@click.option("--own-only", is_flag=True, help="Leave others' lines that begin <NICK> or [NICK].")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@with_network
def forget(
    scope: Scope, nicks: tuple[str, ...], account: str | None, own_only: bool, yes: bool
) -> None:
    """Erase all that these nicks, or this account, said on a network."""
    if not nicks and not account:
        raise click.UsageError("give a nick or --account")
    privacy = Privacy(scope.archive, scope.settings, scope.only_network())
    person = Author.called(*nicks, account=account, passed_on=not own_only)
    if not yes:
        if senders := privacy.other_senders(person):
            listed = ", ".join(f"{harmless(nick)} ({n:,})" for nick, n in senders.most_common())
            click.echo(
                f"This includes {counted(senders.total(), 'line')} that others sent: {listed}.\n"
                "Such lines begin with the nick, as a bridge's do. --own-only leaves them."
            )
        click.confirm(f"Erase {counted(privacy.count(person), 'line')} for good?", abort=True)
    _finish_erasing(scope, privacy.forget(person))


@click.command()
@click.argument("lines", nargs=-1, required=True, type=click.IntRange(1, 10**15))
@with_archive
def redact(scope: Scope, lines: tuple[int, ...]) -> None:
    """Erase single lines, by the numbers that `show` prints."""
    count = 0
    for name, placed in groupby(sorted((scope.channel_of(n), n) for n in lines), lambda p: p[0]):
        privacy = Privacy(scope.archive, scope.settings, name.network)
        count += privacy.redact(name.channel, [line for _, line in placed])
    _finish_erasing(scope, count)


def _finish_erasing(scope: Scope, count: int) -> None:
    try:
        upkeep.scrub(scope.archive)
    except UnbraidError as error:
        raise UnbraidError(
            f"erased {counted(count, 'line')}, but the words are still in the file, as scrubbing "
            f"it failed: {error}. It needs free space of twice the archive's size; "
            "run `unbraid scrub` to finish"
        ) from None
    click.echo(f"Erased {counted(count, 'line')}.")


@click.command()
@click.argument("nick", required=False)
@account_option
@click.option("--undo", is_flag=True, help="Opt them back in.")
@with_network
def optout(scope: Scope, nick: str | None, account: str | None, undo: bool) -> None:
    """Stop storing a nick's or an account's lines on a network."""
    if not nick and not account:
        raise click.UsageError("give a nick or --account")
    privacy = Privacy(scope.archive, scope.settings, scope.only_network())
    if not undo:
        privacy.opt_out(nick, account)
    elif not privacy.opt_in(nick, account):
        raise UnbraidError("they had not opted out")
