"""What the network is told about each line of a window, and about its possible parents."""

from collections.abc import Iterator, Mapping
from math import log1p

import numpy as np
from msgspec import Struct

from unbraid.model import Kind
from unbraid.refining.passages import Passages, compare
from unbraid.refining.window import Array, WindowTables
from unbraid.text.bots import Feed
from unbraid.text.marks import COMMAND, NICK, SMILE, URL
from unbraid.text.utterance import Person, SentenceType
from unbraid.text.weights import idf, rarest

Features = Iterator[tuple[str, Array]]

PADDING, UNKNOWN = 0, 1
"""The first two numbers of a vocabulary."""
FIRST_WORDS, LAST_WORDS = 14, 2
_RECENT = 15
_DISTANT = 12
_LONGEST_SILENCE = 3 * 86400


class Description(Struct, frozen=True):
    """A window as the network reads it."""

    names: tuple[str, ...]
    """Of the features, which a model checks against those that it was trained with."""
    arrays: dict[str, Array]


def describe(window: WindowTables, vocabulary: Mapping[str, int]) -> Description:
    landmarks = _landmarks(window)
    candidates = _candidates(window)
    of_lines = dict(_of_lines(window, landmarks))
    of_pairs = dict(_of_pairs(window, landmarks, candidates))
    of_pairs |= _of_distances(window, candidates)
    arrays = {
        "words": _word_numbers(window, vocabulary),
        "vectors": window.vectors,
        "lines": np.stack(list(of_lines.values()), -1, dtype=np.float32),
        "pairs": np.stack(list(of_pairs.values()), -1, dtype=np.float32),
        "candidates": candidates,
        "exists": candidates != window.index[:, None],
        "landmarks": np.stack([landmarks[name] for name in _READ_WITH_A_LINE], -1),
        "nearness": _nearness(window, lines=5),
        "meaning": window.meaning,
        "wording": window.wording,
        "same speaker": window.same_speaker,
    }
    return Description((*of_lines, *of_pairs), arrays)


def _word_numbers(window: WindowTables, vocabulary: Mapping[str, int]) -> Array:
    """Each line's first words, padded, and then its last ones."""
    numbers = np.full((window.size, FIRST_WORDS + LAST_WORDS), PADDING, np.int32)
    for row, utterance in zip(numbers, window.utterances, strict=True):
        words = utterance.words
        words = words[2:] if words[:2] in ((NICK, ":"), (NICK, ",")) else words
        first, last = words[:FIRST_WORDS], words[-LAST_WORDS:]
        row[: len(first)] = [vocabulary.get(word, UNKNOWN) for word in first]
        row[len(row) - len(last) :] = [vocabulary.get(word, UNKNOWN) for word in last]
    return numbers


_READ_WITH_A_LINE = ("previous", "next", "own previous", "own next", "other's next", "addressee's")


def _landmarks(window: WindowTables) -> dict[str, Array]:
    """For each line, the nearest lines of several kinds. The line itself stands for none."""
    before, after = window.nearest_before, window.nearest_after
    return {
        "previous": (window.index - 1).clip(0),
        "next": (window.index + 1).clip(0, window.size - 1),
        "own previous": before(window.same_speaker),
        "own next": after(window.same_speaker),
        "other's previous": before(~window.same_speaker),
        "other's next": after(~window.same_speaker),
        "addressee's": before(window.addresses),
        "addressee's next": after(window.addresses),
        "previous to the speaker": before(window.addresses.T),
        "next to the speaker": after(window.addresses.T),
        "same reference": before(window.references > 0),
    }


def _candidates(window: WindowTables) -> Array:
    """Each line's possible parents: the latest lines, and earlier ones that have ties to it.

    Where there are too few, the line itself fills the row.
    """
    age = window.lines_apart
    ties = 2 * window.wording + window.meaning + (window.references > 0) - np.log1p(age) / 8
    for related, count in (
        (window.same_speaker, 2),
        (window.addresses, 3),
        (window.addresses.T, 2),
        (window.addresses & window.addresses.T, 1),
    ):
        unseen = related & window.earlier
        for _ in range(count):
            nearest = window.index, window.nearest_before(unseen)
            ties[nearest] += 10
            unseen[nearest] = False
    ties = np.where(window.earlier, np.where(age <= _RECENT, 1000 - age, ties), -np.inf)
    wanted = _RECENT + _DISTANT
    ties = np.pad(ties, ((0, 0), (0, wanted)), constant_values=-np.inf)
    best = np.argpartition(-ties, wanted, 1)[:, :wanted]
    rows = window.index[:, None]
    return np.sort(np.minimum(best, rows), 1).astype(np.int32)


def _of_lines(window: WindowTables, landmarks: Mapping[str, Array]) -> Features:
    yield from _of_wording(window)
    index = window.index
    for name, other in landmarks.items():
        found = other != index
        yield f"has {name}", found
        yield f"lines to {name}", _log_count(window.lines_apart[index, other])
        yield f"time to {name}", _log_time(window.seconds_apart[index, other])
        yield f"meaning like {name}", window.meaning[index, other] * found
        yield f"wording like {name}", np.sqrt(window.wording[index, other]) * found
    for offset in (-30, -10, -3, 3, 10):
        other = (index + offset).clip(0, window.size - 1)
        yield f"time to line {offset:+}", _log_time(window.seconds_apart[index, other])
    yield "is near the start", 1 / (1 + index / 8)
    yield "is near the end", 1 / (1 + index[::-1] / 4)

    # What kind of speaker this is, and what kind of channel.
    names = window.spoken_to.any(1)
    own = window.same_speaker / window.same_speaker.sum(1, keepdims=True, dtype=np.float32)
    near = _nearness(window, lines=30, seconds=_LONGEST_SILENCE)
    near /= near.sum(1, keepdims=True)
    yield "speaker's lines before", _log_count((window.same_speaker & window.earlier).sum(1))
    yield "speaker's lines after", _log_count((window.same_speaker & window.later).sum(1))
    yield "speaker's share", (near * window.same_speaker).sum(1)
    yield "speaker's lines are alike", (own * window.meaning).sum(1)
    yield "speaker names people", own @ names
    yield "speaker gives links", own @ np.array([URL in u.words for u in window.utterances])
    yield "speaker asks", own @ np.array(["?" in u.words for u in window.utterances])
    yield "speaker is prompt", own @ _log_time(window.pauses)
    yield "channel names people", near @ names
    yield "channel's speakers", _log_count(1 / ((near @ window.spoken_by) ** 2).sum(1))
    yield "channel's pace", near @ _log_time(window.pauses)
    yield "channel's lines are alike", (near * window.meaning).sum(1)

    # A line that starts a subject is more like what follows than what went before.
    close = _nearness(window, lines=40, seconds=7200) > 0.5
    fresh = window.stems & (close * window.earlier @ window.stems.astype(np.float32) == 0)
    taken_up = fresh * (close * window.later @ window.stems.astype(np.float32))
    yield "words that were in use", _log_count((window.stems & ~fresh).sum(1))
    yield "new words that are taken up", _log_count((taken_up > 0).sum(1))
    yield "uses of its new words", _log_count(taken_up.sum(1))
    for name, likeness in (("meaning", window.meaning), ("wording", window.wording)):
        for side, lines in (("before", window.earlier), ("after", window.later)):
            yield f"best {name} {side}", (likeness * (lines & close)).max(1)


def _of_wording(window: WindowTables) -> Features:
    rows = [
        {
            "words": log1p(len(u.words)) / 3,
            "letters": log1p(len(u.text)) / 5,
            "is a bot's": u.from_bot,
            "is a feed's": u.feed is not None,
            "is a bot's lookup": u.feed is Feed.LOOKUP,
            "has a smile": SMILE in u.words,
            "rarest word": max(map(idf, u.terms), default=0) / rarest(),
            "is a correction": u.is_correction,
            "is an action": u.line.kind is Kind.ACTION,
            "is a command": COMMAND in u.words,
            "is ASCII": u.text.isascii(),
            "has a capital": u.text[:1].isupper(),
            "has a link": URL in u.words,
            "has a question mark": "?" in u.words,
            "names somebody": bool(u.addressees),
            "names several": len(u.addressees) > 1,
            "opens with a name": u.words[:1] == (NICK,),
        }
        for u in window.utterances
    ]
    table = np.array([list(row.values()) for row in rows], np.float32)
    yield from zip(rows[0], table.T, strict=True)
    forms = [(u.first.type, u.last.type, u.first.person) for u in window.utterances]
    opens, closes, persons = np.array(forms).T
    yield from ((f"opens {kind.name}", opens == kind) for kind in SentenceType)
    yield from ((f"closes {kind.name}", closes == kind) for kind in SentenceType)
    yield from ((f"opens in {person.name} person", persons == person) for person in Person)


def _of_pairs(window: WindowTables, landmarks: Mapping[str, Array], candidates: Array) -> Features:
    """Tables by [line, candidate]."""
    rows, speakers = window.index[:, None], window.speakers
    pairs, their_speakers = (rows, candidates), speakers[candidates]
    yield "same speaker", window.same_speaker[pairs]
    yield "names the candidate's speaker", window.addresses[pairs]
    yield "is named by the candidate", window.addresses.T[pairs]
    yield "same addressee", window.same_addressee[pairs]
    yield "same reference", window.references[pairs]
    yield "same wording", np.sqrt(window.wording[pairs])
    yield "same meaning", window.meaning[pairs]
    for name in ("own previous", "other's previous", "addressee's", "previous to the speaker"):
        yield f"is the {name}", landmarks[name][rows] == candidates
        yield f"is later than the {name}", landmarks[name][rows] < candidates
    for name in ("own next", "other's next", "next to the speaker"):
        sequel = landmarks[name][candidates]
        yield f"candidate's {name} is between", (candidates < sequel) & (sequel < rows)
    for name in ("other's previous", "other's next", "next to the speaker"):
        yield f"by the speaker of the {name}", speakers[landmarks[name][rows]] == their_speakers

    near = _nearness(window, lines=25, seconds=3600)
    own, said_to = near * window.same_speaker, near * window.addresses.T
    for side, lines in (("before", window.earlier), ("after", window.later)):
        for name, weights, people in (
            ("names their speaker", own, window.spoken_to),
            ("is named by their speaker", said_to, window.spoken_by),
            ("their speaker talks", near, window.spoken_by),
        ):
            yield f"{name} {side}", np.log1p((weights * lines) @ people)[rows, their_speakers]

    # Short lines say little alone, so each is also compared as part of its passage.
    behind = {"all": np.tril(_nearness(window, lines=4)), "own": np.tril(own)}
    passages = {whose: (Passages(np, w.T), Passages(np, w)) for whose, w in behind.items()}
    for name, likeness in (("meaning", window.meaning), ("wording", window.wording)):
        for whose, (after, before) in passages.items():
            found = compare(after, before, likeness, candidates)
            yield f"{name} of {whose} after, with the candidate", found.after_with_candidate
            yield f"{name} of {whose} before the candidate", found.line_with_before
            yield (
                f"{name} of {whose} after, with {whose} before the candidate",
                found.after_with_before,
            )


def _of_distances(window: WindowTables, candidates: Array) -> dict[str, Array]:
    rows = window.index[:, None]
    lines, seconds = window.lines_apart[rows, candidates], window.seconds_apart[rows, candidates]
    pauses = np.maximum.accumulate((window.pauses * ~window.later)[:, ::-1], 1)[:, ::-1]
    return {
        "lines apart": _log_count(lines),
        "nearness": 1 / lines.clip(1),
        "time apart": _log_time(seconds),
        "within a minute": np.exp(-seconds / 60),
        "within an hour": np.exp(-seconds / 3600),
        "longest silence between": _log_time(pauses[rows, np.minimum(candidates + 1, rows)]),
    }


def _nearness(window: WindowTables, lines: float, seconds: float = 1800) -> Array:
    """Weights that fade over so many lines, and over so many seconds."""
    fading = window.lines_apart / lines + window.seconds_apart / seconds
    return np.where(fading < 8, np.exp(-fading.clip(0, 8)), np.float32(0))


def _log_count(counts: Array) -> Array:
    return np.log1p(counts, dtype=np.float32) / 3


def _log_time(seconds: Array) -> Array:
    return _log_count(seconds.clip(0, _LONGEST_SILENCE) / 30)
