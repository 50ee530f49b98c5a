"""Telling a log's format from its first rows, and taking its rows apart."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from unbraid.errors import UnbraidError
from unbraid.logs.formats import FORMATS, PLAIN
from unbraid.logs.formats.shared import NOT_FOR_ALL, STARLESS_ACTION, STARRED_ACTION, TALK
from unbraid.logs.rules import HOST, Format, Rule, RuleSet
from unbraid.logs.stamps import STAMP, Stamp
from unbraid.model import Kind
from unbraid.text.formatting import strip_formatting

Parsed = tuple[Stamp | None, Rule, re.Match[str]]

MAX_ROW = 16_384
"""The most characters in a row."""

UNTIMED_CHAT = re.compile(r"\W{0,2}<[ @+%]*[^\s<>/!?]+>:?[ \t]|\s*(?:-->|<--|-!-|\*(?=\t))\s")
"""The start of a message or an event that lacks its stamp."""

_DEBRIS = re.compile(r"\x1b\[[\d;]*m|^[\ufeff\0]+")
"""A terminal's colours; the byte-order marks in joined files; the zeros that a crash leaves."""
_ALIGNED_NICK = re.compile(r"<[ @+%]  +[^\s>]+> ")
_STARRED_EVENT = re.compile(rf"[\s\]]\*[ \t]+\S+ {HOST}")
_FEW_EVENTS = 1
_SAMPLE_ROWS = 300
_HEADING_ROWS = 5
"""How many rows may be something else, beyond one for each row that is understood."""
_FEW_ACTIONS = 20
_ACTIONS_PER_MESSAGE = 3
"""Beyond these two, what looks like actions is more likely an unknown theme's events or talk."""


class NotALog(UnbraidError):  # noqa: N818
    """The file is in none of the formats."""


class Grammar:
    """The rules by which one log is read, in the order in which they are tried."""

    def __init__(
        self, message: Rule, stamped: Sequence[RuleSet], unstamped: Sequence[RuleSet]
    ) -> None:
        self._message = message
        self._match_message = message.pattern.fullmatch
        self._stamped = stamped
        self._unstamped = unstamped

    def parse(self, row: str, *, retrying: bool = False) -> Parsed | None:
        """A row that fits no rule gets a second try without its colours and debris."""
        if len(row) > MAX_ROW:
            return None
        if stamp := STAMP.match(row):
            rule_sets, start = self._stamped, stamp.end()
            if match := self._match_message(row, start):
                return stamp, self._message, match
        else:
            rule_sets, start = self._unstamped, 0
        for rule_set in rule_sets:
            if mark := rule_set.mark.match(row, start):
                after_mark = mark.end()
                for rule in rule_set.rules:
                    if match := rule.pattern.fullmatch(row, after_mark):
                        return stamp, rule, match
        bare = _DEBRIS.sub("", strip_formatting(row)).replace("\N{NO-BREAK SPACE}", " ")
        return self.parse(bare, retrying=True) if bare != row and not retrying else None


def sample_of(rows: Iterable[str]) -> list[str]:
    return list(islice(filter(str.strip, rows), _SAMPLE_ROWS))


def recognise(sample: Sequence[str], name: str) -> tuple[Format, Grammar, list[Parsed]]:
    """The format that explains most rows, and the rows so read. Raises if that is implausible."""
    plain = Grammar(PLAIN.message, [], [])
    format = _likeliest([row for row in sample if not plain.parse(row)])
    aligned = bool(_ALIGNED_NICK.search("\n".join(sample)))
    grammar = _grammar_for(format, _shared(format), aligned)
    if _has_unknown_starred_events(sample, grammar):
        grammar = _grammar_for(format, [TALK], aligned)
    reading = _read(grammar, sample)
    # `=== Title` is a row of one format, but no log has such rows alone.
    timed = any(stamp or rule.gives_date for stamp, rule, _ in reading)
    if sample and (not timed or len(sample) > 2 * len(reading) + _HEADING_ROWS):
        if 2 * sum(1 for row in sample if UNTIMED_CHAT.match(row)) > len(sample):
            raise UnbraidError(
                f"the times are missing from the lines of {name}; "
                "only a log with timestamps can be read"
            )
        raise NotALog(f"{name} is not an IRC log in any known format")
    messages = sum(rule.kind is Kind.MESSAGE for _, rule, _ in reading)
    loose = (*STARRED_ACTION.rules, *STARLESS_ACTION.rules)
    actions = [match.string for _, rule, match in reading if rule in loose]
    if len(actions) > _FEW_ACTIONS + _ACTIONS_PER_MESSAGE * messages:
        raise UnbraidError(
            f"{name} is in a theme or language that cannot be read: nearly all its lines "
            f"would be taken for actions, as {actions[0][:100]!r} would"
        )
    return format, grammar, reading


def _has_unknown_starred_events(sample: Sequence[str], grammar: Grammar) -> bool:
    """Whether the client stars its events and words them in an unknown way, or language.

    Its modes, with their keys and masks, could then not be told from actions.
    """
    events = [grammar.parse(row) for row in sample if _STARRED_EVENT.search(row)]
    return events.count(None) > max(_FEW_EVENTS, len(events) / 2)


def _likeliest(telling: Sequence[str]) -> Format:
    """The format that explains most rows, and then most as more than a starred action."""
    best, best_evidence = PLAIN, (0, 0)
    for format in FORMATS:
        # What `PLAIN` takes for actions may yet be a later format's events.
        explained, surely = best_evidence
        if len(telling) == (surely if best is PLAIN else explained):
            break
        own = Grammar(format.message, [*format.stamped, *_shared(format)], format.unstamped)
        rules = [rule for _, rule, _ in _read(own, telling)]
        evidence = len(rules), sum(rule not in STARRED_ACTION.rules for rule in rules)
        if evidence > best_evidence:
            best, best_evidence = format, evidence
    return best


def _grammar_for(format: Format, shared: list[RuleSet], aligned: bool) -> Grammar:
    """The format's rules, then everyone's events: the first rows may not show the client."""
    others = [rules for other in FORMATS if other is not format for rules in other.stamped]
    # A starred row is surely an action only where events are known to be marked otherwise.
    unsure = format is PLAIN or format.marks_like_an_action
    stamped = [
        NOT_FOR_ALL,
        *format.stamped,
        *format.private,
        RuleSet([PLAIN.message], "(?=<)"),
        *(others + shared if unsure else shared + others),
        *([STARLESS_ACTION] if aligned else []),
    ]
    unstamped = [rules for each in (format, *FORMATS) for rules in each.unstamped]
    return Grammar(format.message, stamped, unstamped)


def _shared(format: Format) -> list[RuleSet]:
    return [TALK, STARRED_ACTION] if format.stars_are_actions else [TALK]


def _read(grammar: Grammar, rows: Sequence[str]) -> list[Parsed]:
    return list(filter(None, map(grammar.parse, rows)))
