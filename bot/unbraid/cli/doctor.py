"""`unbraid doctor`."""

from typing import Any

import click

from unbraid.cli.networks import NetworkChoice, network_options
from unbraid.cli.options import json_option
from unbraid.cli.terminal import harmless, print_json
from unbraid.config import default_config_path
from unbraid.service.doctor import examine

_COLOURS = {"ok": "green", "note": "blue", "warning": "yellow", "problem": "red"}


@click.command()
@network_options
@json_option
def doctor(as_json: bool, **options: Any) -> None:
    """Check the settings, the archive, the connection and the login.

    It joins no channel, and exits with status 1 if it finds a problem.
    """
    choice = NetworkChoice(**options)
    settings, networks = choice.load()
    healthy = True
    for finding in examine(settings, networks, choice.config_path or default_config_path()):
        healthy &= finding.level != "problem"
        if as_json:
            print_json([finding._asdict()])
        else:
            level = click.style(f"{finding.level:8}", fg=_COLOURS[finding.level])
            click.echo(level + harmless(f"{finding.subject}: {finding.text}"))
    if not healthy:
        raise click.exceptions.Exit(1)
