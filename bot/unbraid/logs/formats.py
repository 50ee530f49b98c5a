"""The table of log formats. To add one, add an entry."""

from unbraid.logs.rules import (
    CHANNEL,
    DATE,
    HOST,
    MODES,
    NEW_NICK,
    NICK,
    NOT_LOGGED,
    REASON,
    SPEAKER,
    SPLIT_NICK,
    TARGET,
    TEXT,
    Format,
    rule,
)
from unbraid.model import Kind

_RENAMED = rf"{NICK} is now known as {NEW_NICK}"
# After two spaces, a star is always an action.
_STAR = r"(?<!  )\*[ \t]+"
_BARE_NOTICE = r"-[^\s#]+-[ \t].*"
# A row that goes on with a host is an event, though cut short or unknown, and no action.
_DOES = rf"(?: (?! *[(\[][^\s@]*@){TEXT})?"
_WHY = rf"(?: \({REASON}\))?"

COMMON = [
    rule(Kind.MESSAGE, rf"\((?P<nick>[^\s/]+)/#\S+\) {TEXT}"),
    rule(Kind.ACTION, rf"\*[ \t]+{NICK}{_DOES}"),
    rule(Kind.ACTION, rf"{SPEAKER} \x01ACTION (?P<text>[^\x01]*)\x01?"),
    rule(Kind.NOTICE, rf"-{NICK}(?:[:/]#\S*)?-(?:[ \t]{TEXT})?"),
    # A notice to the log's owner, or to operators alone.
    rule(None, rf"-{NICK}(?:{HOST}|[:/][@+]#\S*)-[ \t].*"),
    rule(None, rf"{SPEAKER} {NOT_LOGGED}"),
]
"""What most formats share, tried after a format's own rules."""

STARLESS_ACTION = rule(Kind.ACTION, rf"(?<=   ){NICK}(?= ){_DOES}")
"""From irssi's themes that align nicks to the right. Too loose to tell a log by."""

PLAIN = Format("plain")
"""MeetBot, and any log that starts with nothing but talk."""

FORMATS = [
    PLAIN,
    Format(
        "irssi",
        "(?:-!- )?",  # whitequark's irclogger has the same words without the mark.
        header=(rf"--- (?:Log opened|Day changed) {DATE}", r"--- Log closed .*"),
        join=rf"{NICK}(?: {HOST})? has joined {CHANNEL}",
        part=rf"{NICK}(?: {HOST})? has left {CHANNEL}(?: \[{REASON}\])?",
        quit=rf"{NICK}(?: {HOST})? has quit \[{REASON}\]",
        nick=_RENAMED,
        kick=rf"{TARGET} was kicked from {CHANNEL} by {NICK} \[{REASON}\]",
        topic=(
            rf"{NICK} changed the topic of {CHANNEL} to: {TEXT}",
            rf"Topic unset by {NICK} on {CHANNEL}",
        ),
        mode=rf"(?:mode|ServerMode)/{CHANNEL} \[{MODES}\] by {NICK}",
        status=(
            r"(?<=-!- )(?:Irssi:|Netsplit|Topic (?:for|set)|Channel|Home page|You're now) .*",
            r"\[[ @+%~&U].*\]",  # The list of names.
        ),
    ),
    Format(
        "WeeChat",
        message=rf"(?<=\t) ?{NICK}\t{TEXT}",
        join=rf"-->\t{NICK} .* {CHANNEL}",
        part=rf"<--\t{NICK} {HOST} has left {CHANNEL}{_WHY}",
        quit=rf"<--\t{NICK} {HOST} has quit{_WHY}",
        nick=rf"--\t{_RENAMED}",
        kick=rf"<--\t{NICK} has kicked {TARGET}{_WHY}",
        topic=(
            rf'--\t{NICK} has changed topic for {CHANNEL} (?>from ".*?" to "|to "){TEXT}"',
            rf"--\t{NICK} has unset topic for {CHANNEL}(?: \(.*)?",
        ),
        mode=rf"--\tMode {CHANNEL} \[{MODES}\] by {NICK}",
        notice=rf"--\tNotice\({NICK}\)(?: -> \S+)?: {TEXT}",
        status=r"(?:(?:--|=!=)\t.*|\*{4} .* \*{4})",
    ),
    Format(
        "ZNC",
        r"\*\*\* ",
        join=rf"Joins: {NICK} {HOST}(?: .*)?",
        part=rf"Parts: {NICK} {HOST}{_WHY}",
        quit=rf"Quits: {NICK} {HOST}{_WHY}",
        nick=_RENAMED,
        kick=rf"{TARGET} was kicked by {NICK}{_WHY}",
        topic=rf"{NICK} changes topic to '{TEXT}'",
        mode=rf"{NICK} sets mode: {MODES}",
        status=r"\S+ sets mode: \+",
    ),
    Format(
        "Limnoria",
        r"\*\*\* ",
        join=rf"{NICK}(?: {HOST})? has joined {CHANNEL}",
        part=rf"{NICK}(?: {HOST})? has left {CHANNEL}{_WHY}",
        quit=rf"{NICK}(?: {HOST})? has quit IRC{_WHY}",
        nick=_RENAMED,
        kick=rf"{TARGET} was kicked by {NICK}{_WHY}",
        topic=rf'{NICK} changes topic to "{TEXT}"',
        mode=rf"{NICK} sets mode: {MODES}",
        status=rf"\S+ (?:is now away: .*|is back|{HOST} invited .*)",
    ),
    Format(
        "The Lounge",
        r"\*\*\* ",
        join=rf"{NICK} {HOST} joined",
        part=rf"{NICK} {HOST} left{_WHY}",
        quit=rf"{NICK} {HOST} quit{_WHY}",
        nick=rf"{NICK} changed nick to {NEW_NICK}",
        kick=rf"{TARGET} was kicked by {NICK}{_WHY}",
        topic=rf"{NICK} changed topic to '{TEXT}'",
        mode=rf"{NICK} set mode {MODES}",
        status=r"\S+ changed host to .*",
    ),
    Format(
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
    ),
    Format(
        "eggdrop",
        action=rf"Action: {NICK} {TEXT}",
        join=rf"{NICK}(?: {HOST})? (?:joined|returned to) {CHANNEL}\.",
        part=rf"{NICK} {HOST} left {CHANNEL}{_WHY}\.",
        quit=(rf"{NICK} {HOST} left irc: ?{REASON}", rf"{NICK} {HOST} got netsplit\."),
        nick=rf"Nick change: {NICK} -> {NEW_NICK}",
        kick=rf"{TARGET} kicked from {CHANNEL} by {NICK}: ?{REASON}",
        topic=rf"Topic changed on {CHANNEL} by {NICK}(?:!\S+)?: ?{TEXT}",
        mode=rf"{CHANNEL}: mode change '{MODES} ?' by {NICK}(?:!\S+)?",
        status=(rf"--- {DATE}", r"Last message repeated .*"),
    ),
    Format(
        "HexChat",
        rf"(?:{_STAR}|(?:-->|<--|---)[ \t]+)",
        private=_BARE_NOTICE,
        header=(rf"\*{{4}} BEGIN LOGGING AT {DATE}", r"\*{4} ENDING LOGGING AT .*"),
        join=rf"{NICK} {HOST} has joined(?: {CHANNEL})?",
        part=rf"{NICK} {HOST} has left(?: {CHANNEL})?{_WHY}",
        quit=rf"{NICK}(?: {HOST})? has quit \({REASON}\)",
        nick=_RENAMED,
        kick=rf"{NICK} has kicked {TARGET} from {CHANNEL}{_WHY}",
        topic=rf"{NICK} has changed the topic to: {TEXT}",
        mode=rf"{NICK} sets mode {MODES}(?: on {CHANNEL})?",
        modes={
            "+o": "gives channel operator status to",
            "-o": "removes channel operator status from",
            "+h": "gives channel half-operator status to",
            "-h": "removes channel half-operator status from",
            "+v": "gives voice to",
            "-v": "removes voice from",
            "+b": "sets ban on",
            "-b": "removes ban on",
            "+q": "sets quiet on",
            "-q": "removes quiet on",
            "+e": "sets exempt on",
            "-e": "removes exempt on",
            "+I": "sets invite(?: exempt)? on",
            "-I": "removes invite(?: exempt)? on",
            "+k": "sets channel keyword to",
            "+l": "sets channel limit to",
        },
        status=(
            rf"(?:You are now|Now) talking on {CHANNEL}",
            r"(?:Topic for #|Channel #|You (?:are|have) |Disconnected \(|Loaded log |\[\S+\] \().*",
        ),
    ),
    *(
        Format(
            "mIRC",
            mark,
            private=_BARE_NOTICE,
            header=(
                rf"Session (?:Start|Time): {DATE}",
                rf"Session Ident: {CHANNEL}",
                r"Session (?:Close|Ident): .*",
            ),
            join=(rf"{NICK}(?: {HOST})? has joined {CHANNEL}", rf"Joins: {NICK} {HOST}"),
            part=(rf"{NICK}(?: {HOST})? has left {CHANNEL}{_WHY}", rf"Parts: {NICK} {HOST}{_WHY}"),
            quit=(
                rf"{NICK}(?: {HOST})? (?:Quit|has quit IRC){_WHY}",
                rf"Quits: {NICK} {HOST}{_WHY}",
            ),
            nick=_RENAMED,
            kick=rf"{TARGET} was kicked by {NICK}{_WHY}",
            topic=rf"{NICK} changes topic to '{TEXT}'",
            mode=rf"{NICK} sets mode: {MODES}",
            status=(
                rf"(?:Now talking in|Rejoined channel|Attempting to rejoin channel) {CHANNEL}",
                r"(?:Topic is '|Set by |Disconnected|Retrieving #|You were |Your nick is ).*",
            ),
        )
        for mark in (_STAR, r"\*\*\* ")  # Older versions write three.
    ),
    Format(
        "Textual",
        action=rf"• {NICK}: {TEXT}",
        join=rf"{NICK} {HOST} joined the channel\.?",
        part=rf"{NICK} {HOST} left the channel\.?{_WHY}",
        quit=rf"{NICK} {HOST} left IRC\.?{_WHY}",
        nick=_RENAMED,
        kick=rf"{NICK} kicked {TARGET} from the channel\.?{_WHY}",
        topic=rf"{NICK} changed the topic to {TEXT}",
        mode=rf"{NICK} sets mode {MODES}",
        status=(
            r"(?:Topic is|Set by|Mode is|Website is|You're now known as|Disconnected)\b.*",
            r"(?:-+ (?:Begin|End) Session -+|(?<=\d{4}\] ))",
        ),
    ),
    Format(
        "IRCCloud",
        action=rf"— {NICK} {TEXT}",
        join=rf"→ {NICK} joined(?: {HOST})?",
        part=rf"← {NICK} left(?: {HOST})?(?:: {REASON})?",
        quit=rf"⇐ {NICK} quit(?: {HOST})?(?:: ?{REASON})?",
        nick=rf"(?:\* )?{NICK} → {NEW_NICK}",
        mode=rf"\* {NICK} set {MODES}",
        status=rf"→ Joined channel {CHANNEL}",
    ),
    Format(
        "botbot.me",
        _STAR,
        join=rf"{NICK} joined the channel",
        part=rf"{NICK} (?:has )?left the channel",
        quit=rf"{NICK} has quit",
        nick=_RENAMED,
    ),
    Format(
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
        kick=rf"{TARGET} +was kicked off {CHANNEL} by {NICK}{_WHY}",
        topic=rf"\.\.\[topic/{CHANNEL}:{NICK}\] : {TEXT}",
        mode=rf"mode/{CHANNEL} (?:\[|mode \(){MODES} ?[\])] +by {NICK}",
        action=rf"(?!.*===$){SPLIT_NICK}{_DOES}",
    ),
]
