"""The `unbraid` command.

Modules here import their heavy parts inside each command, so that `--help` stays instant.
"""

import gc
import os
from itertools import chain
from typing import Any

import click

from unbraid.cli import (
    correct,
    demo,
    doctor,
    evaluate,
    export,
    files,
    importing,
    init,
    review,
    run,
    serve,
    train,
    upkeep,
)
from unbraid.errors import UnbraidError

_SECTIONS = {
    title: [command for module in modules for command in module.COMMANDS]
    for title, modules in {
        "Run the bot": (demo, init, doctor, run, serve),
        "Fill and read the archive": (importing, review, export),
        "Correct it": (correct,),
        "Look after it": (upkeep,),
        "Read a log file, with no archive": (files,),
        "Measure and train": (evaluate, train),
    }.items()
}


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UnbraidError as error:
            raise click.ClickException(str(error)) from None
        except UnicodeEncodeError as error:
            raise click.ClickException(
                f"cannot encode {error.object!a} as {error.encoding}"
            ) from None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:<11}", c.get_short_help_str(99)) for c in commands])


@click.group(
    cls=_Group,
    commands=list(chain(*_SECTIONS.values())),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="unbraid")
def main() -> None:
    """Sort a busy IRC channel into threads and topics, and keep them searchable."""
    # Our matrices are small: more BLAS threads would only spin. NumPy reads this on import.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # Imports and batches make many objects and few cycles, so looking for cycles can wait.
    gc.set_threshold(100_000)
