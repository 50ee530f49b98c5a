"""The logs of clients with windows."""

from unbraid.logs.formats import translations
from unbraid.logs.rules import (
    ACTOR,
    BARE_NOTICE,
    CHANNEL,
    CLOSING_MODES,
    DATE,
    HOST,
    ISO_DATE,
    MODES,
    NICK,
    REASON,
    RENAMED,
    SENDER,
    STAR,
    TARGET,
    TEXT,
    WHY,
    YEAR,
    YOU_OR_NICK,
    Format,
)

_OWN_MODE = r"(?P<owner>\S+) sets mode [+-]\w+ (?:on )?(?P=owner)"
"""The user's own `+i`, which shows in whichever window is in front, and closes no channel."""
HEXCHAT = Format(
    "HexChat",
    rf"(?:{STAR}|(?:-->|<--|---)[ \t]+)",
    private=BARE_NOTICE,
    header=(rf"\*{{4}} BEGIN LOGGING AT {DATE}", r"\*{4} ENDING LOGGING AT .*"),
    join=rf"{NICK} {HOST} has joined(?: {CHANNEL})?",
    part=rf"{NICK} {HOST} has left(?: {CHANNEL})?{WHY}",
    quit=rf"{NICK}(?: {HOST})? has quit \({REASON}\)",
    nick=RENAMED,
    kick=rf"{NICK} has kicked {TARGET} from {CHANNEL}{WHY}",
    topic=rf"{NICK} has changed the topic to: {TEXT}",
    mode=(
        rf"(?!{_OWN_MODE}$){NICK} sets mode {MODES}(?: (?:on )?{CHANNEL})?",
        rf"{NICK} sets modes \[{CHANNEL} {MODES} ?\]",
        rf"Channel {CHANNEL} modes: {CLOSING_MODES}.*",
        translations.CLOSING_CHANGE,
    ),
    found_modes=translations.KEY_CHANGES,
    modes={
        "+o": f"gives channel operator status to {TEXT}",
        "-o": f"removes channel operator status from {TEXT}",
        "+h": f"gives channel half-operator status to {TEXT}",
        "-h": f"removes channel half-operator status from {TEXT}",
        "+v": f"gives voice to {TEXT}",
        "-v": f"removes voice from {TEXT}",
        "+b": f"sets ban on {TEXT}",
        "-b": f"removes ban on {TEXT}",
        "+q": f"sets quiet on {TEXT}",
        "-q": f"removes quiet on {TEXT}",
        "+e": f"sets exempt on {TEXT}",
        "-e": f"removes exempt on {TEXT}",
        "+I": f"sets invite(?: exempt)? on {TEXT}",
        "-I": f"removes invite(?: exempt)? on {TEXT}",
        "+k": f"sets channel keyword to {TEXT}",
        "-k": "removes channel keyword",
        "+i": "enables invite-only channel status",
        "-i": "disables invite-only channel status",
        "+l": f"sets channel (?:user )?limit to {TEXT}",
        "-l": "removes (?:channel )?user limit",
    },
    status=(
        rf"(?:You are now|Now) talking on {CHANNEL}",
        r"(?:Topic for #|Channel #|You (?:are|have) |You've |Disconnected \(|Loaded log ).*",
        r"(?:Received a |Cannot join |Users on |Ping reply |No ping reply |Notify: |DCC ).*",
        r"(?:Looking up |Connecting to |Connected\.|Connection failed|Stopped previous ).*",
        r"(?:Found your IP: |Unknown host\. |Cycling to next server |Ignore on |Offering ).*",
        r"(?:\[\S+\] |[#&]\S+(?: Banlist| )?:|\S+ (?:is )?already in use|You're inviting ).*",
        r"\S+ (?:added to|deleted from|removed from) (?:notify|ignore) list\.?",
        rf"\S+ has invited \S+ to {CHANNEL}",
        _OWN_MODE,
    ),
)

MIRC = [
    Format(
        "mIRC",
        mark,
        private=BARE_NOTICE,
        header=(
            rf"Session (?:Start|Time): {DATE}",
            rf"Session Ident: {CHANNEL}",
            r"Session (?:Close|Ident): .*",
        ),
        join=(rf"{NICK}(?: {HOST})? has joined {CHANNEL}", rf"Joins: {NICK} {HOST}"),
        part=(rf"{NICK}(?: {HOST})? has left {CHANNEL}{WHY}", rf"Parts: {NICK} {HOST}{WHY}"),
        quit=(rf"{NICK}(?: {HOST})? (?:Quit|has quit IRC){WHY}", rf"Quits: {NICK} {HOST}{WHY}"),
        nick=RENAMED,
        kick=rf"{TARGET} was kicked by {NICK}{WHY}",
        topic=rf"{NICK} changes topic to '{TEXT}'",
        mode=rf"{NICK} sets mode: {MODES}",
        status=(
            rf"(?:Now talking in|Rejoined channel|Attempting to rejoin channel) {CHANNEL}",
            r"(?:Topic is '|Set by |Disconnected|Retrieving #|You were |Your nick is ).*",
            r"(?:Unable to |Connect(?:ing to| retry) |Logging [#&]|Dns resolv).*",
            r"(?:Added \S+ to|Removed \S+ from) \w+ list",
        ),
    )
    for mark in (STAR, r"\*\*\* ")  # Older versions write three.
]

TEXTUAL = Format(
    "Textual",
    action=rf"• {NICK}: {TEXT}",
    join=rf"{NICK} {HOST} joined the channel\.?",
    part=rf"{NICK} {HOST} left the channel\.?{WHY}",
    quit=rf"{NICK} {HOST} left IRC\.?{WHY}",
    nick=RENAMED,
    kick=rf"{NICK} kicked {TARGET} from the channel\.?{WHY}",
    topic=rf"{NICK} changed the topic to {TEXT}",
    mode=(rf"{NICK} sets mode {MODES}", rf"Mode is {CLOSING_MODES}.*"),
    status=(
        r"(?:Topic is|Set by|Mode is|Website is|You're now known as|Disconnected)\b.*",
        r"(?:-+ (?:Begin|End) Session -+|(?<=\d{4}\] ))",
    ),
)

_CONVERSATION = rf"Conversation with {CHANNEL} at "
PIDGIN = Format(
    "Pidgin",
    r"(?<=\) )",
    message=rf"(?<=\) ){SENDER}:(?: (?!\(notice\) ){TEXT})?",
    header=(
        rf"{_CONVERSATION}\S+ +(?P<day>\d\d?) (?P<month>\S+) {YEAR} .*",
        rf"{_CONVERSATION}{DATE} .*",
        rf"{_CONVERSATION}{ISO_DATE} .*",
        rf"{_CONVERSATION}.*",
    ),
    action=rf"\*\*\*{ACTOR}(?: {TEXT})?",
    notice=rf"(?!\w+Serv:){NICK}: \(notice\) {TEXT}",
    join=rf"{NICK}(?: {HOST})? entered the room\.",
    part=rf"{NICK} left the room(?: \((?!quit: |Kicked by ){REASON}\))?\.",
    quit=rf"{NICK} left the room \(quit: {REASON}\)\.",
    nick=RENAMED,
    kick=rf"{TARGET} left the room \(Kicked by {NICK}{WHY}\)\.",
    topic=(rf"{NICK} has changed the topic to: {TEXT}", rf"{NICK} has cleared the topic\."),
    mode=rf"mode \({MODES} ?\) by {NICK}",
    status=r"(?:\w+Serv: \(notice\)|(?:The t|T)opic for|You (?:are|have)|The account has) .*",
)

_THE_MODE_TO = "sets? the channel mode to"
KONVERSATION = Format(
    "Konversation",
    # The file names the kind of event. Text copied from the window has an arrow or stars.
    r"(?:Join|Part|Quit|Nick|Kick|Topic|Mode|Notice|Created|URL|-->|<--|<->|\*\*\*)[ \t]+",
    header=(r"\*\*\* Logfile started", rf"\*\*\* on {DATE}", r"\*\*\* on .*"),
    join=rf"{NICK} {HOST} has joined this channel\.",
    part=rf"{NICK} {HOST} has left this channel{WHY}\.",
    quit=rf"{NICK} {HOST} has left this server{WHY}\.",
    nick=rf"{RENAMED}\.",
    kick=(
        rf"{TARGET} has been kicked from the channel by {NICK}{WHY}\.",
        rf"You have kicked {TARGET} from the channel{WHY}\.",
    ),
    topic=rf'{YOU_OR_NICK} sets? the channel topic to "{TEXT}"\.',
    notice=rf"-{NICK} to {CHANNEL}- {TEXT}",
    mode=rf"{YOU_OR_NICK} sets? (?:channel mode|mode:) {MODES}",
    found_modes={"+i": "Channel modes: .*invite only.*", "+k": "Channel modes: .*password.*"},
    modes={
        "+i": rf"{_THE_MODE_TO} 'invite only'\.",
        "-i": r"removes? the 'invite only' mode from the channel\.",
        "+k": rf"sets? the channel key to '{TEXT}'\.",
        "-k": r"removes? the channel key\.",
        "+o": rf"gives? channel operator privileges to {TEXT}\.",
        "-o": rf"takes? channel operator privileges from {TEXT}\.",
        "+h": rf"gives? channel halfop privileges to {TEXT}\.",
        "-h": rf"takes? channel halfop privileges from {TEXT}\.",
        "+v": rf"gives? {TEXT} permission to talk\.",
        "-v": rf"takes? the permission to talk from {TEXT}\.",
        "+b": rf"sets? a ban on {TEXT}\.",
        "-b": rf"removes? the ban on {TEXT}\.",
        "+q": rf"sets? a quiet on {TEXT}\.",
        "-q": rf"removes? the quiet on {TEXT}\.",
        "+m": rf"{_THE_MODE_TO} 'moderated'\.",
        "-m": rf"{_THE_MODE_TO} 'unmoderated'\.",
        "+s": rf"{_THE_MODE_TO} 'secret'\.",
        "-s": rf"{_THE_MODE_TO} 'visible'\.",
        "+t": r"switch(?:es)? on 'topic protection'\.",
        "-t": r"switch(?:es)? off 'topic protection'\.",
        "+l": rf"sets? the channel limit to {TEXT} nicks?\.",
        "-l": r"removes? the channel limit\.",
    },
    status=(
        rf"You(?: {HOST})? have joined the channel {CHANNEL}(?: {HOST})?\.",
        rf"You(?: {HOST})? (?:have left|have been kicked|are now known) .*",
        r"(?:The (?:channel )?topic|This channel was created|Channel (?:modes|URL):) .*",
        r"(?<=Notice\s)-.*",  # For the log's owner, or for operators.
    ),
)

COLLOQUY = Format(
    "Colloquy",
    r"(?<=\] )",
    message=rf"(?<=\] ){SENDER}:(?: {TEXT})?",
    action=rf"• ?{ACTOR} {TEXT}",
    join=rf"{NICK} joined the chat room\.",
    part=rf"{NICK} left the chat room\.{WHY}",  # It words a quit in the same way.
    nick=rf"{RENAMED}\.",
    kick=rf"{TARGET} was kicked from the chat room by {NICK}\.{WHY}",
    topic=rf'{YOU_OR_NICK} changed the topic to "{TEXT}"\.',
    modes={
        "+i": r"made this room invite only\.",
        "-i": r"made this room no longer invite only\.",
        "+k": rf'changed this room to require a password of "{TEXT}"\.',
        "-k": r"changed this room to no longer require a password\.",
        "+s": r"made this room secret\.",
        "-s": r"made this room no longer a secret\.",
        "+m": r"made this room moderated(?: for normal users)?\.",
        "-m": r"made this room no longer moderated(?: for normal users)?\.",
    },
    status=r"You (?:are now known as|(?:left|rejoined|joined) the|were) .*",
)

QUASSEL = Format(
    "Quassel",
    r"(?:-->|<--|<-\*|<->|-\*-|\*\*\*|\*|=>|<=|-) ",
    stars_are_actions=False,
    private=r"\[[^\s\]]+\] .*",  # It shows private notices and the channel's alike.
    action=rf"(?<=-\*- ){ACTOR}(?: {TEXT})?",
    join=rf"(?<=--> ){NICK} {HOST} has joined {CHANNEL}",
    part=rf"(?<=<-- ){NICK} {HOST} has left {CHANNEL}{WHY}",
    quit=rf"(?<=<-- ){NICK} {HOST} has quit{WHY}",
    nick=rf"(?<=<-> ){RENAMED}",
    kick=rf"(?<=<-\* ){NICK} has kicked {TARGET} from {CHANNEL}{WHY}",
    topic=rf'{NICK} has changed topic for {CHANNEL} to: "{TEXT}"',
    mode=rf"Mode {CHANNEL} {MODES} by {NICK}",
    status=r"(?:Netsplit between|\{Day changed to|Topic (?:for|set by)|You are now known as) .*",
)
