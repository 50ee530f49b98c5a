"""The logs of clients and archives on the web."""

from unbraid.logs.rules import (
    CHANNEL,
    CLOSING_MODES,
    DOES,
    HOST,
    ISO_DATE,
    MODES,
    NEW_NICK,
    NICK,
    REASON,
    RENAMED,
    SPLIT_NICK,
    STAR,
    TARGET,
    TEXT,
    WHY,
    Format,
)

THE_LOUNGE = Format(
    "The Lounge",
    r"\*\*\* ",
    join=rf"{NICK} {HOST} joined",
    part=rf"{NICK} {HOST} left{WHY}",
    quit=rf"{NICK} {HOST} quit{WHY}",
    nick=rf"{NICK} changed nick to {NEW_NICK}",
    kick=rf"{TARGET} was kicked by {NICK}{WHY}",
    topic=rf"{NICK} changed topic to '{TEXT}'",
    mode=rf"{NICK} set mode {MODES}",
    status=r"\S+ changed host to .*",
)

IRCCLOUD = Format(
    "IRCCloud",
    stars_are_actions=False,
    action=rf"— {NICK} {TEXT}",
    join=rf"→ {NICK} joined(?: {HOST})?",
    part=rf"← {NICK} left(?: {HOST})?(?:: {REASON})?",
    quit=rf"⇐ {NICK} quit(?: {HOST})?(?:: ?{REASON})?",
    nick=rf"(?:\* )?{NICK} → {NEW_NICK}",
    kick=rf"← {TARGET} was kicked by {NICK}(?: {HOST})?(?:: {REASON})?",
    topic=(rf"\* {NICK} set the topic(?: to|:) {TEXT}", rf"\* {NICK} cleared the topic"),
    mode=(
        rf"\* {NICK} set (?:(?:channel )?modes? )?{MODES}",
        rf"\* Channel mode is:? {CLOSING_MODES}.*",
    ),
    status=(
        rf"[→←] (?:Joined|Left|Parted) channel {CHANNEL}(?:[: ].*)?",
        r"\* (?:Channel (?:mode|timestamp|URL) is|Socket closed|Topic set by)\b.*",
    ),
)

BOTBOT = Format(
    "botbot.me",
    STAR,
    join=rf"{NICK} joined the channel",
    part=rf"{NICK} (?:has )?left the channel",
    quit=rf"{NICK} has quit",
    nick=RENAMED,
)

COLABTI = Format(
    "colabti",
    r"\*\*\* ",
    join=rf"{NICK} joined(?: {CHANNEL})?",
    part=rf"{NICK} left(?: {CHANNEL})?",
    nick=RENAMED,
    mode=rf"{NICK} sets mode: {MODES}",
)

UBUNTU = Format(
    "irclogs.ubuntu.com",
    "=== ",
    stamped=False,
    join=rf"{SPLIT_NICK} +(?:\[.*\] +has joined {CHANNEL}|entered the room\.)",
    part=(
        rf"{SPLIT_NICK} +\[(?>.*?\] +has left ){CHANNEL}(?: \[{REASON}\])?",
        rf"{SPLIT_NICK} left the room(?: \((?!quit: ){REASON}\))?\.",
    ),
    quit=(
        rf"{SPLIT_NICK} +{HOST} +has quit \[{REASON}\]",
        rf"{SPLIT_NICK} left the room \(quit: {REASON}\)\.",
    ),
    nick=rf"{SPLIT_NICK} +is now known as {TEXT}",
    kick=rf"{TARGET} +was kicked off {CHANNEL} by {NICK}{WHY}",
    topic=rf"\.\.\[topic/{CHANNEL}:{NICK}\] : {TEXT}",
    mode=rf"mode/{CHANNEL} (?:\[|mode \(){MODES} ?[\])] +by {NICK}",
    action=rf"(?!.*===$){SPLIT_NICK}{DOES}",
)

IRCLOG2HTML = Format("irclog2html", header=rf"IRC log of {CHANNEL} for \w+, {ISO_DATE}")
"""Only its title. Its events are worded by the client whose log the page was made from."""
