"""The `unbraid` command.

Modules here import their heavy parts inside each command, so that `--help` stays instant.
"""

import atexit
import gc
import os
import sys
from importlib import import_module
from itertools import chain
from typing import Any

import click

from unbraid.errors import UnbraidError

_SECTIONS = {
    "Run the bot": ("demo", "init", "doctor", "run", "serve"),
    "Fill and read the archive": ("importing", "review", "faq", "report", "export"),
    "Correct it": ("correct", "refine"),
    "Look after it": ("upkeep",),
    "Read a log file, with no archive": ("files",),
    "Measure and train": ("evaluate", "train"),
}
# The queries come first: theirs is the start-up that people wait for.
_MODULES = ("review", *chain(*_SECTIONS.values()))


def _commands(module: str) -> list[click.Command]:
    commands: list[click.Command] = import_module(f"{__name__}.{module}").COMMANDS
    return commands


def _drop_unwritten_output() -> None:
    """Python would try it again at exit, and print that error too."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _Group(click.Group):
    """Imports only as many modules as it takes to find a command."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        self._load_until(cmd_name)
        return super().get_command(ctx, cmd_name)

    def list_commands(self, ctx: click.Context) -> list[str]:
        self._load_until(None)
        return super().list_commands(ctx)

    def _load_until(self, name: str | None) -> None:
        for module in _MODULES:
            if name in self.commands:
                break
            for command in _commands(module):
                self.add_command(command)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()  # A full disk must fail here, and not at exit.
            return result
        except BrokenPipeError:
            raise
        except OSError as error:
            _drop_unwritten_output()
            where = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{where}{error.strerror or error}") from None
        except UnbraidError as error:
            raise click.ClickException(str(error)) from None
        except UnicodeEncodeError as error:
            raise click.ClickException(
                f"cannot encode {error.object!a} as {error.encoding}"
            ) from None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, modules in _SECTIONS.items():
            commands = chain(*map(_commands, modules))
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:<11}", c.get_short_help_str(99)) for c in commands])


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="unbraid")
def main() -> None:
    """Sort a busy IRC channel into threads and topics, and keep them searchable."""
    # Our matrices are small: more BLAS threads would only spin. NumPy reads this on import.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # Imports and batches make many objects and few cycles, so looking for cycles can wait.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # The last look, at exit, is a tenth of a query's time.
