"""`unbraid demo`."""

import logging
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import click

from unbraid.archive import Archive
from unbraid.chat.wire import Event
from unbraid.cli.options import FILE
from unbraid.cli.terminal import harmless, start_logging
from unbraid.errors import UnbraidError
from unbraid.service.bot import running, stop_signals, wait_for
from unbraid.testing.demo import CHANNEL, Demo
from unbraid.testing.server import HOST, Server

_BEAT = 0.15
"""The seconds between lines on the screen."""


@click.command()
@click.option("--stay", is_flag=True, help="Keep running, for your own IRC client and browser.")
@click.option(
    "--archive",
    "path",
    type=FILE,
    help="Keep the demo's archive in this new file.",
)
def demo(stay: bool, path: Path | None) -> None:
    """Watch the bot follow an invented conversation. Needs no network."""
    if path and path.exists():
        raise UnbraidError(f"{path} exists, and the demo writes only to a new archive")
    start_logging(logging.WARNING)
    with ExitStack() as stack:
        stop = stack.enter_context(stop_signals())
        path = path or Path(stack.enter_context(tempfile.TemporaryDirectory()), "demo.db")
        server = stack.enter_context(Server())
        script = Demo(server)
        settings = script.settings(path)
        archive = stack.enter_context(Archive.open(path, create=True))
        stack.enter_context(running(archive, settings, settings.networks, stop))
        click.secho(f"An invented morning in {CHANNEL}, with the real bot listening.\n", bold=True)
        for at, event in script.perform():
            _show(at, event, from_bot=event.nick == script.bot_nick)
            if stop.wait(_BEAT):
                return
        if stay:
            from unbraid.web import serving

            link = stack.enter_context(serving(archive, settings))
            click.secho("\nThe bot is still running. Ctrl-C stops it.", bold=True)
            click.echo(f"  IRC  {HOST}, port {server.port}, no TLS: /join {CHANNEL} and say !help")
            click.echo(f"  Web  {link}")
            wait_for(stop)


def _show(at: float, event: Event, from_bot: bool) -> None:
    target, text = event.params[0], harmless(event.params[-1])
    is_command = text.startswith("!")
    nick = event.nick if target.startswith("#") else f"{event.nick} to {target}"
    click.echo(
        ("\n" if is_command else "")
        + click.style(time.strftime("%H:%M ", time.localtime(at)), dim=True)
        + click.style(f"<{nick}> ", fg="green" if from_bot else "cyan")
        + click.style(text, bold=from_bot or is_command)
    )
