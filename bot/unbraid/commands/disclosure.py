"""What the bot says of itself: that it logs, for how long, and who runs it."""

from collections.abc import Sequence

from unbraid.commands.wording import counted
from unbraid.config import ChannelDefaults


def retention(channels: Sequence[ChannelDefaults]) -> str:
    """How long lines are kept in any of the channels, as in "kept ..."."""
    days = {channel.retention_days for channel in channels}
    if not days or None in days:
        return "indefinitely" if len(days) <= 1 else "indefinitely in some channels"
    longest = counted(max(filter(None, days)), "day")
    return f"for {longest}" if len(days) == 1 else f"for up to {longest}"


def run_by(operator: str) -> str:
    return f"Run by {operator}." if operator else ""


def real_name(channels: Sequence[ChannelDefaults], operator: str) -> str:
    """The bot's real name on IRC. It is public, so it names no channel. Servers cut its end."""
    who = f"Log bot of {operator}" if operator else "Log bot"
    return f"{who}; logs kept {retention(channels)}"


def notice(channel: str, settings: ChannelDefaults, operator: str, all_public: bool) -> str:
    audience = "on the web, for anyone" if settings.public or all_public else "for its members"
    keeping = f"keep the log {retention([settings])}"
    return f"I am a bot. I log {channel} {audience}, and {keeping}. {run_by(operator)}".strip()


def choices(bot_nick: str) -> str:
    return (
        "Start a line with [off] to keep it out of the log. "
        f"To stay out or be erased: /msg {bot_nick} optout, or /msg {bot_nick} forgetme."
    )
