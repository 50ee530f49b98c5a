"""Reading the FAQ from the terminal."""

from collections.abc import Sequence

import click

from unbraid.archive import ChannelReader, Faq
from unbraid.archive.as_json import faq_json, iso
from unbraid.cli.options import json_option
from unbraid.cli.review import limit_option, place_of, typed_query
from unbraid.cli.scope import Scope, with_scope, with_span
from unbraid.cli.terminal import harmless, print_json, said
from unbraid.text.spans import Span
from unbraid.text.wording import counted


@click.command()
@click.argument("words", nargs=-1)
@with_scope
@with_span
@click.option("--hidden", is_flag=True, help="List the entries that an operator has hidden.")
@limit_option
@json_option
def faq(
    scope: Scope, words: Sequence[str], span: Span, hidden: bool, limit: int, as_json: bool
) -> None:
    """List the questions that keep coming back, with their best answers."""
    query = typed_query(words, span)
    for reader in scope.readers():
        found = reader.faq(query, hidden=hidden, limit=limit)
        if as_json:
            print_json(place_of(reader) | faq_json(entry) for entry in found.entries)
        else:
            _print(reader, found)


def _print(reader: ChannelReader, found: Faq) -> None:
    since = f" since {iso(found.since)[:10]}" if found.since else ""
    count = f"{len(found.entries):,} of {counted(found.total, 'frequent question')}{since}"
    click.secho(harmless(f"{reader.channel} on {reader.network}: {count}"), bold=True)
    for entry in found.entries:
        facts = f"{entry.thread.name}, asked {entry.times} times, last on {iso(entry.last_at)[:10]}"
        click.secho(f"\n{facts}{', answer chosen by an operator' * entry.is_fixed}", dim=True)
        click.echo(f"Q {said(entry.question)}")
        click.echo(f"A {said(entry.answer) if entry.answer else '(none yet)'}")
