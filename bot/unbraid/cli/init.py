"""`unbraid init`."""

from importlib.resources import files
from pathlib import Path

import click

from unbraid.cli.options import FILE
from unbraid.config import default_config_path


@click.command()
@click.argument("path", required=False, type=FILE)
def init(path: Path | None) -> None:
    """Write a commented settings file, by default where the bot looks for one."""
    target = path or default_config_path()
    target.parent.mkdir(parents=True, exist_ok=True)
    target.touch(mode=0o600, exist_ok=False)  # it may come to hold passwords
    target.write_bytes(files("unbraid").joinpath("example.toml").read_bytes())
    click.echo(f"Wrote {target}")
    click.echo(f"Edit it, then: unbraid run{f' --config {path}' if path else ''}")
