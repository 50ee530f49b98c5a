"""`unbraid report`."""

import time

import click

from unbraid.cli.options import json_option
from unbraid.cli.scope import Scope, with_scope, with_span
from unbraid.cli.terminal import harmless, print_json
from unbraid.errors import UnbraidError
from unbraid.reports.as_json import report_json
from unbraid.reports.markdown import as_markdown
from unbraid.reports.report import report_of
from unbraid.text.spans import Span

_WEEK = 7 * 86_400


@click.command()
@with_scope
@with_span
@json_option
def report(scope: Scope, span: Span, as_json: bool) -> None:
    """Write what happened in a week, or another time, as Markdown to post.

    It never holds what was said while a channel was invite-only or had a key.
    """
    end = time.time() if span.end is None else span.end
    start = end - _WEEK if span.start is None else span.start
    if start >= end:
        raise UnbraidError("--since must come before --until, and cannot be in the future")
    base_url, separator = scope.settings.web.base_url, ""
    for name in scope.channels():
        horizon = scope.settings.channel(name.network, name.channel).horizon(time.time())
        with scope.archive.reader(
            name.network, name.channel, horizon=horizon, seconds=None
        ) as reader:
            made, last_day = report_of(reader, Span(start, end)), reader.last_day()
        if not made.totals["lines"]:
            last = f"its last is from {last_day}" if last_day else "it has none"
            click.echo(harmless(f"Note: {name.channel} has no open line then; {last}."), err=True)
            # The very name of a channel that was always invite-only is not for sharing.
            if not (last_day or scope.channel):
                continue
        if as_json:
            print_json([report_json(made, base_url)])
        else:
            click.echo(separator + as_markdown(made, base_url), nl=False)
            separator = "\n"
