"""The logs of clients that run in a terminal."""

from unbraid.logs.rules import (
    BARE_NOTICE,
    CHANNEL,
    CLOSING_MODES,
    DATE,
    HOST,
    MODES,
    NEW_NICK,
    NICK,
    REASON,
    RENAMED,
    SENDER,
    TARGET,
    TEXT,
    WHY,
    Format,
)

_IRSSI_HEADERS = (rf"--- (?:Log opened|Day changed) {DATE}", r"--- Log closed .*")
_BAR = "[|│]"

IRSSI = Format(
    "irssi",
    # Themes change the mark and keep the words. whitequark's irclogger has no mark.
    rf"(?:(?:-!-|:::|-:-|>>>|<<<|[»«·]+|\S{{1,3}} {_BAR}) +)?",
    header=_IRSSI_HEADERS,
    private=BARE_NOTICE,
    marked_message=rf"(?<=  ){SENDER} ?{_BAR} {TEXT}",  # The theme may change within a log.
    join=rf"{NICK}(?: {HOST})? has joined {CHANNEL}",
    part=rf"{NICK}(?: {HOST})? has left {CHANNEL}(?: \[{REASON}\])?",
    quit=rf"{NICK}(?: {HOST})? has quit \[{REASON}\]",
    nick=RENAMED,
    kick=rf"{TARGET} was kicked from {CHANNEL} by {NICK} \[{REASON}\]",
    topic=(
        rf"{NICK} changed the topic of {CHANNEL} to: {TEXT}",
        rf"Topic unset by {NICK} on {CHANNEL}",
    ),
    mode=(
        rf"(?:mode|ServerMode)/{CHANNEL} \[{MODES}\] by {NICK}(?:, .*)?",
        rf"mode/{CHANNEL} \[{CLOSING_MODES}(?: .*)?\]",
    ),
    status=(
        r"(?<=[-:|│] )(?:Irssi:|Netsplit|Topic (?:for|set)|Channel|Home page|You're now) .*",
        r"(?<=[-:|│] )(?:Join to|No (?:topic|bans)|Mode change|You(?:r| have| are| were)) .*",
        r"(?<=[-:|│] )(?:Inviting|\S+ invites you|\S+ \[\S+\] requested|(?:\d+ - )?[#&]\S+:) .*",
        rf"mode/{CHANNEL} \[\+\w*(?: \S+)*\]",
        r"\[[ @+%~&U].*\]",  # The list of names.
    ),
)

IRSSI_WITH_BARS = Format(
    "irssi",
    rf"\S{{1,3}} {_BAR} ",
    message=rf"{SENDER} ?{_BAR}(?: {TEXT})?",
    header=_IRSSI_HEADERS,
    private=BARE_NOTICE,
    join=rf"{NICK}(?: {HOST})? joined {CHANNEL}",
    part=rf"{NICK}(?: {HOST})? (?:left|parted) {CHANNEL}(?: \((?:Reason: ?)?{REASON}\))?",
    quit=rf"{NICK}(?: {HOST})? quit(?: \((?:Reason: ?)?{REASON}\))?",
)

WEECHAT = Format(
    "WeeChat",
    r"(?=[-<=]|\*{4})",
    message=rf"(?<=\t) ?{SENDER}\t{TEXT}",
    join=rf"-->\t{NICK} .* {CHANNEL}",
    part=rf"<--\t{NICK}(?: {HOST})? has left {CHANNEL}{WHY}",
    quit=rf"<--\t{NICK}(?: {HOST})? has quit{WHY}",
    nick=rf"--\t{RENAMED}",
    kick=rf"<--\t{NICK} has kicked {TARGET}{WHY}",
    topic=(
        rf'--\t{NICK} has changed topic for {CHANNEL} (?>from ".*?" to "|to "){TEXT}"',
        rf"--\t{NICK} has unset topic for {CHANNEL}(?: \(.*)?",
    ),
    mode=(
        rf"--\t\w+ {CHANNEL} \[{MODES}\] \w+ {NICK}",  # `Mode` and `by`, in any language
        rf"--\t\w+ {CHANNEL} \[{CLOSING_MODES}(?: .*)?\]",
    ),
    notice=rf"--\tNotice\({NICK}\)(?: -> (?:#|&(?!#))\S*)?: {TEXT}",
    status=r"(?:(?:--|=!=)\t.*|\*{4} .* \*{4})",
)

II = Format(
    "ii",
    "-!- ",
    join=rf"{NICK}{HOST} has joined {CHANNEL}",
    part=rf"{NICK}{HOST} has left {CHANNEL}",
    quit=rf"{NICK}{HOST} has quit {REASON}",
    nick=rf"{NICK} changed nick to {NEW_NICK}",
    kick=rf"{NICK} kicked {TARGET} +\({REASON}\)",
    topic=rf'{NICK} changed topic to "{TEXT}"',
    mode=rf"{NICK} changed mode/{CHANNEL} -> {MODES}",
    notice=rf'"{TEXT}"\)',
)

IRCII = Format(
    "ircII",
    r"\*\*\* ",
    header=(rf"IRC [Ll]og started {DATE}", r"IRC [Ll]og ended .*"),
    private=BARE_NOTICE,
    join=rf"{NICK}(?: {HOST})? has joined channel {CHANNEL}",
    part=rf"{NICK}(?: {HOST})? has left channel {CHANNEL}{WHY}",
    quit=rf"Signoff: {NICK}{WHY}",
    nick=RENAMED,
    kick=rf"{TARGET} has been kicked off channel {CHANNEL} by {NICK}{WHY}",
    topic=rf"{NICK} has changed the topic on channel {CHANNEL} to {TEXT}",
    mode=(
        rf'Mode change "{MODES} ?" on (?:channel )?{CHANNEL} by {NICK}',
        rf'Mode for channel {CHANNEL} is "{CLOSING_MODES}.*',
    ),
    status=r"(?:Users on|Topic for|Mode for|You have) .*",
)
