"""Running other people's commands so that one which never returns cannot hold the bot."""

import ctypes
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from unbraid.commands.reply import Refusal

DEADLINE = 10.0
"""The seconds that a plugin's command has to answer."""
REST = 600.0
"""The seconds for which one that missed it is then turned off."""

T = TypeVar("T")

log = logging.getLogger(__name__)


class Deadlines:
    """Runs each call in a thread of its own, which it stops, or else abandons, at the deadline."""

    def __init__(self) -> None:
        self._overdue: dict[str, tuple[threading.Thread, float]] = {}

    def run(self, command: str, call: Callable[[], T]) -> T:
        """The call's result. Raises Refusal if it takes too long, or the command's last one did."""
        stuck, until = self._overdue.get(command, (None, 0.0))
        if stuck and (stuck.is_alive() or time.monotonic() < until):
            raise Refusal("That command is turned off for now, as it took too long.")
        outcome: Future[T] = Future()
        # A daemon, so that the bot can still stop.
        thread = threading.Thread(target=_settle, args=(outcome, call), name=command, daemon=True)
        thread.start()
        thread.join(DEADLINE)
        if outcome.done():
            return outcome.result()
        self._overdue[command] = thread, time.monotonic() + REST
        _interrupt(thread)
        log.error("the command %s took over %.0f s, and is turned off for now", command, DEADLINE)
        raise Refusal("That command took too long, and I have stopped it.")


def _settle(outcome: Future[T], call: Callable[[], T]) -> None:
    try:
        outcome.set_result(call())
    except BaseException as error:
        outcome.set_exception(error)


def _interrupt(thread: threading.Thread) -> None:
    """Raise SystemExit in it, as soon as it next runs Python code."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(
        ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
    )
