"""What a command's author needs. The bot's side is in `unbraid.commands.host`."""

from unbraid.commands.command import Command, Refusal, Reply, Row, UsageError, command
from unbraid.commands.context import Context

__all__ = ["Command", "Context", "Refusal", "Reply", "Row", "UsageError", "command"]
