"""What the network is told about a line, apart from its words. Each entry is one feature."""

from unbraid.model import Kind
from unbraid.tagging.ranking.history import HABIT_LINES, NONE, WINDOW, Facts, History, Related
from unbraid.text.bots import Feed
from unbraid.text.utterance import Person, SentenceType, Utterance


def form(utterance: Utterance, new: Facts[float], related: Related) -> dict[str, float]:
    """The features that say what kind of line it is. Each is true or false."""
    text, first, last = utterance.text, utterance.first, utterance.last
    return {
        "opens with a question": first.type is SentenceType.INTERROGATIVE,
        "opens in the first person": first.person is Person.FIRST,
        "ends with a question": last.type is SentenceType.INTERROGATIVE,
        "opens with a capital": text[:1].isupper(),
        "is ASCII": text.isascii(),
        "is an action": utterance.line.kind is Kind.ACTION,
        "is a correction": utterance.is_correction,
        "is a bot's": utterance.from_bot,
        "is a feed's": utterance.feed is not None,
        "is a lookup": utterance.feed is Feed.LOOKUP,
        "has a link": new.link is not NONE,
        "repeats a link": bool(related.same_link),
    }


def shares(new: Facts[float], related: Related, history: History) -> dict[str, float]:
    """The features of its speaker and its channel that lie between 0 and 1."""
    habits = history.habits
    # A few lines say little about a channel, so they count for less.
    lines, own_lines = habits.lines + 5, len(related.own) + 1
    return {
        "has an addressee": new.addressee is not NONE,
        "addresses its partner": new.addressee == new.partner,
        "addresses its caller": new.addressee == new.caller,
        "partner is its caller": new.partner == new.caller,
        "speaker is new": not related.own,
        "speaker's lines: addressed": len(related.own_addressed) / own_lines,
        "speaker's lines: automatic": len(related.own_automatic) / own_lines,
        "speaker's lines: with a link": len(related.own_with_link) / own_lines,
        "channel's lines: heard so far": habits.lines / HABIT_LINES,
        "channel's lines: addressed": habits.addressed / lines,
        "channel's lines: by newcomers": habits.by_newcomers / lines,
        "channel's lines: continued": habits.continued / lines,
    }


def counts(utterance: Utterance, related: Related, history: History) -> dict[str, float]:
    """The features that count something. The network sees their logarithms."""
    now, own, calls, questions = history.count, related.own, related.to_speaker, related.questions
    return {
        "characters, in fours": min(len(utterance.text), 500) / 4,
        "lines by the speaker": len(own),
        "lines to the speaker": len(calls),
        "lines by the addressee": len(related.by_addressee),
        "lines since the speaker spoke": now - own[-1] if own else WINDOW,
        "lines since the speaker was addressed": now - calls[-1] if calls else WINDOW,
        "lines since a question": now - questions[-1] if questions else WINDOW,
    }


def landmarks(related: Related, history: History) -> dict[str, int]:
    """Earlier lines' numbers, negative for none. The network sees how long ago they were said."""
    now, own = history.count, related.own
    return {
        "the speaker's last line": own[-1] if own else -1,
        "the last to the speaker": related.to_speaker[-1] if related.to_speaker else -1,
        "the addressee's last": related.by_addressee[-1] if related.by_addressee else -1,
        "the last from the addressee": related.from_addressee[-1] if related.from_addressee else -1,
        "the last question": related.questions[-1] if related.questions else -1,
        "the last line": now - 1,
        "5 lines back": now - 5,
        "30 lines back": now - 30,
    }
