"""`unbraid serve`."""

import logging
from contextlib import ExitStack

import click
from msgspec.structs import replace

from unbraid.cli.scope import Scope, with_archive
from unbraid.cli.terminal import print_web_link, start_logging
from unbraid.commands.public_lock import declared_public
from unbraid.service.bot import stop_signals, wait_for
from unbraid.web import serving

log = logging.getLogger(__name__)


@click.command()
@with_archive
@click.option("--host", metavar="ADDRESS", help="Where to listen.  [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), help="0 takes a free one.  [default: 8642]")
@click.option("--public", is_flag=True, help="Show every channel without the token.")
def serve(scope: Scope, host: str | None, port: int | None, public: bool) -> None:
    """Serve the archive as read-only web pages.

    Visitors see the channels that the settings mark public. The link that this prints holds the
    operator's token, which shows everything.
    """
    web = scope.settings.web
    web = replace(web, host=host or web.host, port=web.port if port is None else port)
    settings = replace(scope.settings, web=web)
    start_logging(logging.INFO)
    with ExitStack() as stack:
        if public:
            _tell_bots(scope, stack)
        stop = stack.enter_context(stop_signals())
        link = stack.enter_context(serving(scope.archive, settings, public=public))
        print_web_link(link, token_is_fixed=bool(web.token))
        wait_for(stop)


def _tell_bots(scope: Scope, stack: ExitStack) -> None:
    try:
        stack.enter_context(declared_public(scope.archive.path))
    except OSError as error:
        log.warning(
            "cannot let a bot know that anyone can read the log (%s): set public = true for it",
            error.strerror,
        )
