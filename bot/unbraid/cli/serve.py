"""`unbraid serve`."""

import logging

import click
from msgspec.structs import replace

from unbraid.cli.scope import Scope, with_archive
from unbraid.cli.terminal import print_web_link, start_logging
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
    if public and (misled := _told_private(scope)):
        log.warning(
            "the bot tells people in %s that only members can read the log; "
            "set public = true in its settings, and it will say that anyone can",
            ", ".join(misled),
        )
    with stop_signals() as stop, serving(scope.archive, settings, public=public) as link:
        print_web_link(link, token_is_fixed=bool(web.token))
        wait_for(stop)


def _told_private(scope: Scope) -> list[str]:
    """The channels that a bot has been in, and that the settings do not mark public."""
    with scope.archive.reading() as store:
        return [
            name.channel
            for name in store.catalog.channels()
            if store.channel(name).presence.stays()
            and not scope.settings.channel(name.network, name.channel).public
        ]
