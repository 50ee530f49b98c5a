"""The few words that say what some lines are about."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice

from unbraid.text.formatting import strip_formatting
from unbraid.text.utterance import Utterance
from unbraid.text.weights import commonest, idf
from unbraid.text.words import tokenise

# Each use of a word counts for its IDF within these bounds. What is rarer still is more often a
# typo than a better keyword.
_LOWEST_IDF = 2.5
_HIGHEST_IDF = 9.0
_STEM = 5
_UNFIT = re.compile(r"^.?$|^[\d\W]+$|.{25}|\.(?:com|org|net|io|edu|gov|dev|me|co|uk|de)\b")
"""Lone letters, numbers, hashes and hosts."""
_EMPTY_WORDS = """
    able ack actually after afternoon again ago agree agreed ah ahead almost already alright also
    although always among amongst another anymore anything anyway anyways anywhere around ask asked
    asking aw away awesome back bad bah basically because been before being believe best better
    between big bit both bye came certainly cheers come comes coming cool correct could couple
    course currently damn day days definitely different does doing done down dude during each eh
    either else enough er erm especially etc even evening ever every everybody everyone everything
    exactly excellent far feel few find fine first folks found getting give glad goes going gone
    good got gotcha great guess guy guys ha had happen happened happens happy having he heard hello
    help her here hey him himself his hiya hm hmm hope hopefully howdy huh idea indeed instead into
    its itself keep kind last later least less let likely little lol long look looked looking looks
    lot lots made make makes making man many mate matter may maybe mean means meant meh might mind
    mine moment more morning most mostly much must myself needed needs neither never new next nice
    night nobody none nor nothing off often oh omg once ones only oops other others otherwise our
    over own people per perhaps please point possible possibly pretty probably problem put question
    questions quite rather really right said same say saying says see seeing seem seems seen sense
    shall she since someone something sometimes somewhere soon sorry sort sounds still stuff such
    suppose supposed sure take talk talking tell than thank thanks their them these thing things
    think thinking those though thought through thus till time today told tomorrow too took totally
    tried true try trying twice two ugh uh um under understand unless until upon us used using
    usually very via wait want wanted wants waves way welcome well went were whatever whenever where
    whether while who whole whom whose why without wonder wondering worked working works worth wow
    wrong wtf yay yesterday yet yours yourself
"""


def keywords(utterances: Sequence[Utterance], count: int) -> list[str]:
    """Up to `count` distinctive words of the lines, best first. No nick or link is among them."""
    utterances = [utterance for utterance in utterances if not utterance.from_bot] or utterances
    return list(islice(_ranked(utterances), count))


def headline(utterances: Sequence[Utterance], count: int = 4) -> str:
    """The lines' keywords as they were first typed, and in that order. Empty if there are none."""
    wanted = set(keywords(utterances, count))
    phrases: list[str] = []
    for utterance in utterances:
        if not wanted:
            break
        if not wanted.isdisjoint(utterance.terms):
            words = [word for word in utterance.terms if word in wanted]
            phrases += _as_typed(words, strip_formatting(utterance.line.text))
            wanted.difference_update(words)
    return ", ".join(phrases)


def _ranked(utterances: Sequence[Utterance]) -> Iterator[str]:
    uses = Counter(chain.from_iterable([utterance.terms for utterance in utterances]))
    empty, names = _empty_words(), _names(utterances, uses)
    stems = set()

    def weight(word: str) -> float:
        return uses[word] * (min(idf(word), _HIGHEST_IDF) - _LOWEST_IDF)

    # Any line has some rare word that nobody takes up, so those come last.
    for repeated in (True, False):
        words = [w for w, lines in uses.items() if (lines > 1) is repeated and w not in empty]
        for word in sorted(words, key=weight, reverse=True):
            if word not in names and word[:_STEM] not in stems and not _UNFIT.search(word):
                stems.add(word[:_STEM])
                yield word


def _names(utterances: Sequence[Utterance], uses: Counter[str]) -> set[str]:
    """Nicks that the listener may have taken for words: those of its people, and `name, hi`."""
    calls = Counter(u.words[0] for u in utterances if u.words[1:2] in ((",",), (":",)))
    called = {w for w, lines in calls.items() if 2 * lines >= uses[w] and idf(w) > _HIGHEST_IDF}
    nicks = {name for u in utterances for name in (u.line.nick, *u.addressees)}
    return called.union(tokenise(nicks))


def _as_typed(words: Sequence[str], text: str) -> list[str]:
    """The words in the text's own case. Those that touch or overlap make one phrase."""
    lowered = text.lower()
    if len(lowered) != len(text) or not all(word in lowered for word in words):
        return list(words)
    spans: list[list[int]] = []
    for start, word in sorted((lowered.index(word), word) for word in words):
        if spans and lowered[spans[-1][1] : start] in ("", " "):
            spans[-1][1] = max(spans[-1][1], start + len(word))
        else:
            spans.append([start, start + len(word)])
    return [text[start:end] for start, end in spans]


@cache
def _empty_words() -> frozenset[str]:
    return commonest().union(_EMPTY_WORDS.split())
