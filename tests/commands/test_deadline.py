"""A plugin that never returns."""

import threading
import time

import pytest

from unbraid.commands import command, deadline
from unbraid.testing.server import wait_until


@pytest.fixture(autouse=True)
def short_deadline(monkeypatch):
    monkeypatch.setattr(deadline, "DEADLINE", 0.5)
    monkeypatch.setattr(deadline, "REST", 0)


def running(name):
    return sum(thread.name == name for thread in threading.enumerate())


def test_one_that_loops_is_stopped(sandbox):
    @command("spin")
    def spin(ctx, args):
        """Never ends."""
        while True:
            time.sleep(0.01)

    assert "took too long" in sandbox(spin).ask("ana", "!spin")
    wait_until(lambda: not running("spin"))


def test_one_that_blocks_costs_one_thread_and_holds_up_no_erasure(sandbox):
    release = threading.Event()

    @command("block")
    def block(ctx, args):
        """Waits, with a snapshot of the archive open."""
        ctx.reader.threads()
        release.wait()
        return "done"

    bot = sandbox(block)
    bot.say("ana", "erase me")
    assert "took too long" in bot.ask("ana", "!block")
    assert "turned off" in bot.ask("bob", "!block")
    assert running("block") == 1
    bot.whisper("ana", "forgetme")
    assert "shortly" not in bot.whisper("ana", "forgetme confirm")
    release.set()
    wait_until(lambda: not running("block"))
    assert bot.ask("bob", "!block") == "done"
