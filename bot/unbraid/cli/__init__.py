"""The `unbraid` command.

Only the module of the command that runs is imported, so a query waits for no model or server.
"""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from unbraid.errors import UnbraidError

# What `--help` lists: each command, the module here that defines it, and what it does.
_SECTIONS = {
    "Run the bot": [
        ("demo", "demo", "Watch the bot follow an invented conversation."),
        ("init", "init", "Write a commented settings file."),
        ("doctor", "doctor", "Check the settings, the archive, the connection and the login."),
        ("run", "run", "Join the channels, thread and archive them, and answer commands."),
        ("serve", "serve", "Serve the archive as read-only web pages."),
    ],
    "Fill and read the archive": [
        ("import", "importing", "Add logs to the archive."),
        ("threads", "review", "List threads, the most recently active first."),
        ("unanswered", "review", "List open questions, the newest first."),
        ("search", "review", "Find threads, solved ones ahead."),
        ("show", "review", "Print one thread's lines, with their numbers."),
        ("stats", "review", "Show volume, how questions fare, and who answers them."),
        ("faq", "faq", "List the questions that keep coming back."),
        ("report", "report", "Write what happened in a week, as Markdown to post."),
        ("export", "export", "Write the archive out."),
    ],
    "Correct it": [
        ("merge", "correct", "Make two threads one."),
        ("split", "correct", "Start a new thread at a line, with the replies under it."),
        ("move", "correct", "Move one line to another thread."),
        ("retitle", "correct", "Give a thread a title."),
        ("settle", "correct", "Set a thread's status."),
        ("fixfaq", "correct", "Choose the answer of a FAQ entry, or hide the entry."),
        ("undo", "correct", "Take back the latest correction."),
        ("corrections", "correct", "List who corrected what."),
        ("retag", "correct", "Derive threads, topics and digests again."),
        ("refine", "refine", "Take a second look at the threads that await it."),
    ],
    "Look after it": [
        ("backup", "upkeep", "Copy the whole archive to a new file."),
        ("check", "upkeep", "Check the whole archive's integrity."),
        ("scrub", "upkeep", "Apply retention, and finish any erasure that was interrupted."),
        ("forget", "upkeep", "Erase all that somebody said on a network."),
        ("redact", "upkeep", "Erase single lines."),
        ("optout", "upkeep", "Stop storing a nick's or an account's lines on a network."),
    ],
    "Read a log file, with no archive": [
        ("tag", "files", "Print a log with each line's thread."),
        ("topics", "files", "Print where a log's topic changes."),
        ("digest", "files", "Print what each thread of a log asked, and what came of it."),
        ("recap", "files", "Print what someone who missed a log would want to know."),
    ],
    "Measure and train": [
        ("evaluate", "evaluate", "Score the algorithms on labelled logs."),
        ("tune", "evaluate", "Find the papers' algorithms' best settings for labelled logs."),
        ("train", "train", "Train models on labelled logs."),
    ],
}


class _Listed(click.Command):
    """A command as it is listed and completed, before its module is imported."""

    def __init__(self, name: str, module: str, summary: str) -> None:
        super().__init__(name, short_help=summary)
        self._module = f"{__name__}.{module}"

    def make_context(self, *args: Any, **options: Any) -> click.Context:
        """The real command's, which Click then runs."""
        defined = vars(import_module(self._module)).values()
        [real] = (
            each for each in defined if isinstance(each, click.Command) and each.name == self.name
        )
        return real.make_context(*args, **options)


def _drop_unwritten_output() -> None:
    """Discard what cannot be written, or Python would try again at exit and print another error."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _Main(click.Group):
    """Lists its commands in sections, and shows what goes wrong in one line."""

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
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:<11}", summary) for name, _, summary in commands])


@click.group(
    cls=_Main,
    commands=[_Listed(*command) for section in _SECTIONS.values() for command in section],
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
    atexit.register(gc.freeze)  # The last look, at exit, is a tenth of a query's time.
