"""The logs that bots write."""

from unbraid.logs.rules import (
    CHANNEL,
    DATE,
    HOST,
    MASK,
    MODES,
    NEW_NICK,
    NICK,
    REASON,
    RENAMED,
    TARGET,
    TEXT,
    WHY,
    Format,
)

LIMNORIA = Format(
    "Limnoria",
    r"\*\*\* ",
    join=rf"{NICK}(?: {HOST})? has joined {CHANNEL}",
    part=rf"{NICK}(?: {HOST})? has left {CHANNEL}{WHY}",
    quit=rf"{NICK}(?: {HOST})? has quit IRC{WHY}",
    nick=RENAMED,
    kick=rf"{TARGET} was kicked by {NICK}{WHY}",
    topic=rf'{NICK} changes topic to "{TEXT}"',
    mode=rf"{NICK} sets mode: {MODES}",
    status=rf"\S+ (?:is now away: .*|is back|{HOST} invited .*)",
)

EGGDROP = Format(
    "eggdrop",
    action=rf"Action: {NICK} {TEXT}",
    join=rf"{NICK}(?: {HOST})? (?:joined|returned to) {CHANNEL}\.",
    part=rf"{NICK} {HOST} left {CHANNEL}{WHY}\.",
    quit=(rf"{NICK} {HOST} left irc: ?{REASON}", rf"{NICK} {HOST} got netsplit\."),
    nick=rf"Nick change: {NICK} -> {NEW_NICK}",
    kick=rf"{TARGET} kicked from {CHANNEL} by {NICK}: ?{REASON}",
    topic=rf"Topic changed on {CHANNEL} by {MASK}:(?: {TEXT})?",
    mode=rf"{CHANNEL}: mode change '{MODES} ?' by {MASK}",
    status=(
        rf"--- {DATE}",
        rf"\S+ {HOST} got lost in the net-split\.",
        r"\([#&]\S+\) Channel (?:ban|exemption|invitation) on .* expired\.",
        r"(?:Last message repeated|Possible future nick collision:|Flood from|CTCP \w+:?) .*",
        r"(?:Backing up|Writing|Saving|Switching) (?:user |channel |log)files?\.\.\.",
    ),
)
