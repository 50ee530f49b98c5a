"""`unbraid refine`."""

import logging

import click

from unbraid.cli.scope import Scope, with_scope
from unbraid.cli.terminal import harmless, progress_bar, start_logging
from unbraid.encoder import load_encoder
from unbraid.ingest.edits.faq_groups import FaqRegrouping
from unbraid.ingest.edits.refine import awaiting, count_lines
from unbraid.ingest.edits.refine_all import refine_all
from unbraid.text.wording import counted


@click.command()
@click.option("--cores", type=click.IntRange(1), help="Use no more than this many.")
@with_scope
def refine(scope: Scope, cores: int | None) -> None:
    """Take a second look at the threads that await it, on all cores, and regroup the FAQ.

    It is safe to stop it: the next run, or the bot, goes on from there.
    """
    names = scope.channels()

    def lines_waiting() -> int:
        waiting = awaiting(scope.archive, scope.settings)
        return count_lines({name: waiting[name] for name in names if name in waiting})

    if total := lines_waiting():
        start_logging(logging.WARNING)  # which announces a download
        encoder = load_encoder(scope.settings.encoder)
        with progress_bar("Refining", total) as advance:
            refine_all(scope.archive, scope.settings, names, encoder, advance, cores)
        left = lines_waiting()
        still = f" {left:,} that came or changed meanwhile still wait." if left else ""
        click.echo(f"Refined {counted(max(0, total - left), 'line')}.{still}")
    else:
        off = [n.channel for n in names if not scope.settings.channel(n.network, n.channel).refines]
        why = f" The settings turn it off for {', '.join(off)}." if off else ""
        click.echo(harmless(f"Nothing awaits refining.{why}"))
    for name in names:
        if (job := FaqRegrouping.of(name, scope.settings)).is_due(scope.archive):
            job.run(scope.archive)
