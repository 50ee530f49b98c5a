"""The rows that most clients write alike."""

from unbraid.logs.rules import (
    ACTOR,
    DOES,
    HOST,
    NICK,
    NOT_LOGGED,
    SOME_MEMBERS,
    SPEAKER,
    TEXT,
    Rule,
    RuleSet,
)
from unbraid.model import Kind

NOT_FOR_ALL = RuleSet(
    [
        # To operators or voiced users alone.
        Rule(None, rf"(?:<[^>]+:{SOME_MEMBERS}>|-\S+[:/]{SOME_MEMBERS}-)(?:[ \t].*)?"),
        Rule(None, rf"\*[ \t]+(?:\S+:|Action -> ){SOME_MEMBERS}:? .*"),
        # Notices and messages between the log's owner and one other.
        Rule(None, rf"-{NICK} ?{HOST}-[ \t].*"),
        Rule(None, r"-(?:(?:Nick|Memo|Sasl|Host|Oper)Serv-[ \t]|ChanServ-[ \t]\[#).*"),
        Rule(None, r"(?:-> )?(?:\*[^\s*]+\*|>\S+<|\[(?:msg|notice)\(\S+\)\])[ \t].*"),
    ],
    r"(?=[>*\[]|[-<][^-!])",
)
"""What not everyone in the channel could read. It is tried before all but a format's messages."""

TALK = RuleSet(
    [
        Rule(Kind.MESSAGE, rf"\((?P<nick>[^\s/]+)/#\S+\) {TEXT}"),
        Rule(Kind.ACTION, rf"{SPEAKER} \x01ACTION (?P<text>[^\x01]*)\x01?"),
        Rule(Kind.NOTICE, rf"-{NICK}(?:[:/]#\S*)?-(?:[ \t]{TEXT})?"),
        Rule(None, rf"{SPEAKER} {NOT_LOGGED}"),
    ],
    r"(?=[-<(])",
)

_NO_EVENT = r"(?! (?:joined|left|parted) [#&]\S+(?: \(.*\))?$)"
STARRED_ACTION = RuleSet([Rule(Kind.ACTION, rf"{ACTOR}(?::#\S+)?{_NO_EVENT}{DOES}")], r"\*[ \t]+")

STARLESS_ACTION = RuleSet([Rule(Kind.ACTION, rf"{ACTOR}(?<![|│])(?= [^|│»]){DOES}")], "(?<=   )")
"""From irssi's themes that align nicks to the right, and only for logs that show such nicks."""
