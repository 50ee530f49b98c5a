"""The logs that bouncers write."""

from unbraid.logs.rules import (
    CHANNEL,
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

ZNC = Format(
    "ZNC",
    r"\*\*\* ",
    join=rf"Joins: {NICK} {HOST}(?: .*)?",
    part=rf"Parts: {NICK} {HOST}{WHY}",
    quit=rf"Quits: {NICK} {HOST}{WHY}",
    nick=RENAMED,
    kick=rf"{TARGET} was kicked by {NICK}{WHY}",
    topic=rf"{NICK} changes topic to '{TEXT}'",
    mode=rf"{MASK} sets mode: {MODES}",
    status=r"\S+ sets mode: \+",
)
"""soju's too."""

SOJU = Format(
    "soju",
    r"@\S+ ",  # A line with a client's tags, such as a reply, is logged as the server sent it.
    action=rf":{MASK} PRIVMSG {CHANNEL} :\x01ACTION (?P<text>[^\x01]*)\x01?",
    notice=rf":{MASK} NOTICE {CHANNEL} :?+{TEXT}",
    marked_message=rf":{MASK} PRIVMSG {CHANNEL} :?+(?!\x01){TEXT}",
)

_WHO = rf"{NICK}(?: {HOST})?"
DIRCPROXY = [
    Format(
        "dircproxy",
        r"(?:(?:\*\*\*|-->|<--|---|-[^\s!]+\.[^\s!]+-|-dircproxy-) )?",
        message=rf"<{NICK}![^\s>]+> {identified}{TEXT}",
        action=rf"\[{NICK}!\S+\] {identified}ACTION {TEXT}",
        notice=rf"-{NICK}!\S+- {identified}{TEXT}",
        join=rf"{NICK} {HOST} joined the channel",
        part=rf"{NICK} {HOST} left the channel",
        quit=rf"{NICK} {HOST} quit from IRC(?:: {REASON})?",
        nick=rf"{_WHO} changed nickname to {NEW_NICK}",
        kick=rf"{TARGET} kicked off by {_WHO}(?:: {REASON})?",
        topic=rf"{_WHO} changed topic: :?{TEXT}",
        mode=rf"{_WHO} changed mode: {MODES}",
        status=r"(?<=[-*>] )(?:You (?:joined|left|connected|disconnected|changed)|Kicked off)\b.*",
    )
    # Some servers put a sign before each text, to say whether the speaker was logged in.
    for identified in ("[+-]", "")
]
