"""Varying the labelled logs, to give the model more of what they have little of."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from msgspec.structs import replace
from numpy.random import Generator

from unbraid.model import Line
from unbraid.tagging.ranking.pair_features import Array
from unbraid.text.marks import NICK, URL
from unbraid.text.sentences import first_and_last
from unbraid.text.utterance import Utterance
from unbraid.text.weights import unit_vector
from unbraid.text.words import is_word
from unbraid.training.ranking.stretches import LabelledStretch

_HOUR = 3600
_RETIMED_SHARE = 0.9
_FEED_SHARE = 0.2
_REPEAT_WEIGHT = 5.0
"""Of a feed's further line on a bug. Real logs have mostly factoids that repeat a link."""
_FEWER_NICKS_SHARE = 0.25
_FOREIGN_SHARE = 0.3


def variations(stretches: Iterable[LabelledStretch], rng: Generator) -> Iterator[LabelledStretch]:
    """Copies of some stretches with a feed, and of the busy ones at other paces too."""
    for stretch in stretches:
        if not stretch.is_busy:
            if rng.random() < _FEED_SHARE:
                yield _with_feed(stretch, rng)
            continue
        copies = list(_as_quiet_channels(stretch, rng))
        if rng.random() < _RETIMED_SHARE:
            copies.append(_retimed(stretch, rng))
        for copy in copies:
            if rng.random() < _FEED_SHARE:
                copy = _with_feed(copy, rng)
            if rng.random() < _FEWER_NICKS_SHARE:
                copy = _with_fewer_nicks(copy, rng)
            yield _in_another_language(copy, rng) if rng.random() < _FOREIGN_SHARE else copy


def _in_another_language(stretch: LabelledStretch, rng: Generator) -> LabelledStretch:
    """No word is known, so the commonest weigh as much as any. Mostly it is not ASCII either."""
    accent = "é" * (rng.random() < 0.7)
    utterances = []
    for utterance in stretch.utterances:
        words = tuple("" if is_word(word) else word for word in utterance.words)
        first, last = first_and_last(words)
        terms = unit_vector([f"{word}é" for word in utterance.words if is_word(word)])
        text = utterance.text + accent
        utterances.append(
            replace(utterance, text=text, words=words, terms=terms, first=first, last=last)
        )
    return replace(stretch, utterances=utterances)


def _with_fewer_nicks(stretch: LabelledStretch, rng: Generator) -> LabelledStretch:
    hidden = rng.random(len(stretch.utterances)) < rng.uniform(0, 0.8)
    utterances = [
        _unaddressed(utterance) if hide and utterance.addressees else utterance
        for utterance, hide in zip(stretch.utterances, hidden, strict=True)
    ]
    return replace(stretch, utterances=utterances)


def _unaddressed(utterance: Utterance) -> Utterance:
    words = utterance.words[2:] if utterance.words[:2] == (NICK, ":") else utterance.words
    return replace(utterance, addressees=(), words=tuple(word for word in words if word != NICK))


def _retimed(stretch: LabelledStretch, rng: Generator) -> LabelledStretch:
    """The same lines, faster or slower, and perhaps with silences of hours among them."""
    times = _times(stretch.utterances, rng)
    times *= _log_uniform(rng, 0.2, 200) if rng.random() < 0.85 else rng.choice([0, 0.02, 0.1])
    if rng.random() < 0.5:
        # Whoever breaks a silence starts afresh, or says whom they answer.
        may_break = [
            bool(u.addressees) or stretch.threads.get(u.line.id) == u.line.id
            for u in stretch.utterances
        ]
        times += _silences(np.array(may_break) * 0.04, rng)
    return replace(stretch, utterances=_at(stretch.utterances, times))


def _silences(chances: Array, rng: Generator) -> Array:
    """How late each line comes, if a long silence falls before each with the given chance."""
    lengths = _log_uniform(rng, _HOUR / 2, 72 * _HOUR, len(chances))
    return np.cumsum(lengths * (rng.random(len(chances)) < chances))


def _as_quiet_channels(stretch: LabelledStretch, rng: Generator) -> Iterator[LabelledStretch]:
    """The labelled threads, a few at a time with nothing before them, and further apart."""
    by_thread = defaultdict(list)
    for utterance in stretch.utterances:
        if utterance.line.id in stretch.parents:
            by_thread[stretch.threads[utterance.line.id]].append(utterance)
    threads = list(by_thread.values())
    while threads:
        count = int(_log_uniform(rng, 2, 30))
        chosen, threads = threads[:count], threads[count:]
        apart = _log_uniform(rng, 0.5, 3000)
        pace = _log_uniform(rng, 0.3, min(10, float(apart)))
        starts = _times([thread[0] for thread in chosen], rng) * apart
        clock = rng.choice([1, 1, 1, 1, 0.05, 0]) if apart < 10 else 1
        utterances = []
        for thread, start in zip(chosen, starts, strict=True):
            times = start + _times(thread, rng) * pace
            if apart > 30:
                # An answer may be hours in coming, and the first most of all.
                addressed = np.array([bool(utterance.addressees) for utterance in thread])
                times += _silences(addressed * 0.5 / np.cumsum(addressed).clip(1), rng)
            utterances += _at(thread, times)
        utterances.sort(key=lambda utterance: utterance.line.at)
        times = np.array([utterance.line.at for utterance in utterances])
        quiet = replace(stretch, utterances=_at(utterances, times * clock), is_busy=False)
        yield _asked_again(quiet, chosen, rng)


def _asked_again(
    stretch: LabelledStretch, threads: Sequence[Sequence[Utterance]], rng: Generator
) -> LabelledStretch:
    """Add a newcomer who, hours later, asks what somebody asked before. That is a new thread."""
    opening = threads[-int(rng.integers(1, 3)) % len(threads)][0]
    if (
        opening.addressees
        or len(opening.words) < 8
        or stretch.threads[opening.line.id] != opening.line.id
    ):
        return stretch
    at = stretch.utterances[-1].line.at + float(_log_uniform(rng, _HOUR, 100 * _HOUR))
    terms = {term: weight for term, weight in opening.terms.items() if rng.random() < 0.8}
    line = replace(opening.line, id=0, at=at)
    again = replace(opening, line=line, speaker="a newcomer", terms=terms)
    parents, threads_by_line = stretch.parents | {0: [0]}, stretch.threads | {0: 0}
    return LabelledStretch([*stretch.utterances, again], parents, threads_by_line, stretch.is_busy)


def _with_feed(stretch: LabelledStretch, rng: Generator) -> LabelledStretch:
    """Add a bot that announces changes to bugs, with titles that it borrows from the channel.

    Each bug is a thread.
    """
    titles = [u for u in stretch.utterances if len(u.words) > 6 and not u.addressees]
    if not titles:
        return stretch
    preamble = tuple(f"feed {n}" for n in range(rng.integers(1, 5)))
    rate, named_as_bot = rng.choice([0.05, 0.15, 0.3, 0.6]), bool(rng.random() < 0.3)
    utterances: list[Utterance] = []
    parents, threads = dict(stretch.parents), dict(stretch.threads)
    bugs: list[tuple[Utterance, int]] = []
    for utterance in stretch.utterances:
        while rng.random() < rate:
            new = -2 - len(utterances)
            if bugs and rng.random() < 0.4:
                title, parent = bugs.pop(-min(len(bugs), rng.geometric(0.2)))
            else:
                title, parent = titles[rng.integers(len(titles))], new
            bugs.append((title, new))
            parents[new], threads[new] = [parent], threads.get(parent, new)
            words = (*preamble, *title.words[:12], URL, f"author {rng.integers(6)}")
            text = f"{title.text[:70]} https://bugs.example/{threads[new]}"
            last = (utterances or [utterance])[-1].line.at
            line = Line(new, last + rng.random() * (utterance.line.at - last), "feed", text)
            utterances.append(
                replace(
                    title,
                    line=line,
                    text=text,
                    speaker="a feed",
                    words=words,
                    terms=unit_vector(words),
                    from_bot=named_as_bot,
                )
            )
        utterances.append(utterance)
    repeats = (line for line in parents.keys() - stretch.parents if threads[line] != line)
    weights = dict.fromkeys(repeats, _REPEAT_WEIGHT)
    return LabelledStretch(utterances, parents, threads, stretch.is_busy, weights)


def _times(utterances: Sequence[Utterance], rng: Generator) -> Array:
    """Seconds since the first line. Logs that give only minutes are mostly given seconds too."""
    times = np.array([utterance.line.at for utterance in utterances], float)
    if not (times % 60).any() and rng.random() < 0.8:
        times = np.sort(times + rng.uniform(0, 60, len(times)))
    return np.asarray(times - times[0])


def _at(utterances: Sequence[Utterance], times: Array) -> list[Utterance]:
    return [
        replace(utterance, line=replace(utterance.line, at=at))
        for utterance, at in zip(utterances, times.tolist(), strict=True)
    ]


def _log_uniform(rng: Generator, low: float, high: float, count: int | None = None) -> Array:
    return np.asarray(np.exp(rng.uniform(np.log(low), np.log(high), count)))
