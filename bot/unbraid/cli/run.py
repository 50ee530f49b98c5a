"""`unbraid run`."""

import ctypes
import gc
import logging
import platform
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from unbraid.archive import Archive
from unbraid.chat.connector import check_settings
from unbraid.cli.networks import NetworkChoice, network_options
from unbraid.cli.terminal import print_web_link, start_logging
from unbraid.service.bot import running, stop_signals, wait_for
from unbraid.service.naming import expectation, named

_M_ARENA_MAX = -8
_SPELL = 0.2
"""Seconds of CPU time."""

log = logging.getLogger(__name__)


@click.command()
@network_options
@click.option("--serve", is_flag=True, help="Serve the web archive too.")
def run(serve: bool, **options: Any) -> None:
    """Join the channels, thread and archive them, and answer commands.

    Options override the settings file. Passwords and keys can only come from that file.
    """
    gc.freeze()  # What the imports made stays, so no later search for garbage need look at it.
    if glibc := _glibc():
        glibc.mallopt(_M_ARENA_MAX, 1)  # Or each thread would keep what it frees for itself.
    settings, networks = NetworkChoice(**options).load()
    for network in networks:
        check_settings(network)
    start_logging(logging.INFO)
    if not settings.archive.exists():
        _create_apart(settings.archive)
    with ExitStack() as stack:
        archive = stack.enter_context(Archive.open(settings.archive, create=True))
        expected = None
        if not networks[0].name:  # Then it is the only one.
            networks = [named(networks[0], archive, settings)]
            expected = expectation(networks[0], archive)
        # These go first and so prevail; the channels that we do not join keep their settings.
        settings = replace(settings, networks=(*networks, *settings.networks))
        stop = stack.enter_context(stop_signals())
        log.info("archiving to %s", archive.path)
        stack.enter_context(running(archive, settings, networks, stop, expected))
        if serve or settings.web.enabled:
            from unbraid.web import serving

            link = stack.enter_context(serving(archive, settings))
            print_web_link(link, token_is_fixed=bool(settings.web.token))
        if glibc:
            _return_freed_memory(glibc, stop)
        wait_for(stop)
    log.info("stopped")


def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def _return_freed_memory(glibc: ctypes.CDLL, stop: threading.Event) -> None:
    """Until the stop, after each spell of work. glibc would keep it, in pieces too small to use."""
    worked = time.process_time()
    while not stop.wait(1):
        if time.process_time() > worked + _SPELL:
            glibc.malloc_trim(0)
            worked = time.process_time()


def _create_apart(path: Path) -> None:
    """Create the archive in another process, or Alembic would hold 11 MB while the bot runs.

    If this fails, opening the archive tries again and says why.
    """
    code = (
        "import sys; from pathlib import Path; from unbraid.archive import Archive\n"
        "Archive.open(Path(sys.argv[1]), create=True).close()"
    )
    subprocess.run([sys.executable, "-P", "-c", code, path], capture_output=True, check=False)
