"""Finding the installed commands, ours and other packages' alike."""

import logging
from collections.abc import Iterable
from importlib.metadata import entry_points

from msgspec.structs import replace

from unbraid.commands.command import Command
from unbraid.config import Settings
from unbraid.errors import UnbraidError

GROUP = "unbraid.commands"
BUILT_IN = "unbraid_plugins."

log = logging.getLogger(__name__)


def load_commands(settings: Settings, extra: Iterable[Command] = ()) -> dict[str, Command]:
    """The commands by name, alphabetically. One that fails to load is logged and left out."""
    commands = {command.name.lower(): command for command in extra}
    points = entry_points(group=GROUP)
    _refuse_unknown(settings, {name.lower() for name in points.names} | commands.keys())
    # Ours come first, so that no package takes over `!forgetme` by accident.
    for point in sorted(points, key=lambda point: not point.value.startswith(BUILT_IN)):
        name = point.name.lower()
        if name in commands:
            log.warning("the command %s from %s is left out: its name is taken", name, point.value)
            continue
        try:
            if not isinstance(command := point.load(), Command):
                raise TypeError("it lacks the @command decorator")
            commands[name] = replace(command, name=name)
        except (Exception, SystemExit):
            log.exception("the command %s from %s failed to load", name, point.value)
    return dict(sorted(commands.items()))


def _refuse_unknown(settings: Settings, known: set[str]) -> None:
    channels = [channel for network in settings.networks for channel in network.channels]
    for channel in (settings.defaults, *channels):
        for name in channel.disabled:
            if name not in known:
                choices = ", ".join(sorted(known))
                raise UnbraidError(f"disabled: unknown command {name!r}; choose from {choices}")
