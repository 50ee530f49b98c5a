"""`unbraid init`."""

from pathlib import Path

import click

from unbraid.errors import UnbraidError


@click.command()
@click.argument("path", required=False, type=click.Path(dir_okay=False, path_type=Path))
def init(path: Path | None) -> None:
    """Write a commented settings file, by default where the bot looks for one."""
    from importlib.resources import files

    from unbraid.config import default_config_path

    target = path or default_config_path()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.touch(mode=0o600, exist_ok=False)  # it may come to hold passwords
        target.write_bytes(files("unbraid").joinpath("example.toml").read_bytes())
    except OSError as error:
        raise UnbraidError(f"cannot write {target}: {error.strerror}") from None
    click.echo(f"Wrote {target}")
    click.echo(f"Edit it, then: unbraid run{f' --config {path}' if path else ''}")


COMMANDS = [init]
