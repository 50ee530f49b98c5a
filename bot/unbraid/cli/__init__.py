"""The `unbraid` command.

Modules here import their heavy parts inside each command, so that `--help` stays instant.
"""

import os
import pkgutil
from importlib import import_module
from typing import Any

import click

from unbraid.errors import UnbraidError


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UnbraidError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="unbraid")
def main() -> None:
    """Sort a busy IRC channel into threads and topics, and keep them searchable."""
    # Our matrices are small: more BLAS threads would only spin. NumPy reads this on import.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")


for module in pkgutil.iter_modules(__path__):
    for command in getattr(import_module(f"{__name__}.{module.name}"), "COMMANDS", ()):
        main.add_command(command)
