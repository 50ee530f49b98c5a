"""Sentences, their types and their subjects' persons: the linguistic features of `sp_lf`.

Chat seldom has capitals or question marks, so the rules go by a sentence's first words.
"""

from collections.abc import Sequence

from unbraid.text.marks import COMMAND, FROWN, NICK, NOT_WORDS, SMILE
from unbraid.text.utterance import Person, SentenceForm, SentenceType


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FIRST, _SECOND, _THIRD = Person
_ENDS = _words(". ... ? !")
_OPENERS = {NICK, SMILE, FROWN, ",", ":"} | _words(
    "hi hello hey ok yes well so and but or oh ah hm um uh er erm lol also then now just first "
    "maybe perhaps actually anyway sorry guys all folks simply"
)
_CONTENTLESS = _OPENERS | NOT_WORDS - {COMMAND}
_QUESTION_WORDS = _words("what how why where when who which whose")
_AUXILIARIES = _words(
    "am is are was were do does did have has had can could will would shall should may might"
)
_ANYONE = _words("anyone any")
_CONDITIONS = _words("if unless assuming supposing provided")
_WONDERING = _words("know knows wonder wondering see check ask asking asked sure tell")
_VERBS = {COMMAND} | _words(
    "add apt apt-get ask boot cat cd change check choose click close copy create delete disable "
    "do download edit enable enter feel find follow get give go google have help install join "
    "keep leave let look ls make mount move open paste pastebin pick please post press put read "
    "reboot reinstall remember remove replace restart run search see select send set show start "
    "stop sudo switch take tell try turn type uninstall update upgrade use visit wait write"
)
_PERSONS = {
    **dict.fromkeys(_words("i we me my our mine"), _FIRST),
    **dict.fromkeys(_words("you your yours"), _SECOND),
}
_SUBJECTS = _words("i we you he she it they anyone someone there")
_DETERMINERS = _words("the this that these those a an any my your")
_NOT_THE_SUBJECT = _QUESTION_WORDS | _AUXILIARIES | _CONDITIONS | {"not"}

_SENTENCES = [[SentenceForm(kind, person) for person in Person] for kind in SentenceType]
_STATEMENT, _QUESTION, _ORDER, _CONDITION = _SENTENCES


def split_sentences(tokens: Sequence[str]) -> list[Sequence[str]]:
    """The sentences, each with its closing mark. A lone greeting or emoticon is not one."""
    if _ENDS.isdisjoint(tokens[:-1]):
        return [tokens]
    sentences = []
    start = 0
    for end, token in enumerate([*tokens[:-1], "."], 1):
        if token in _ENDS:
            if not _CONTENTLESS.issuperset(sentence := tokens[start:end]):
                sentences.append(sentence)
            start = end
    return sentences or [tokens]


def first_and_last(tokens: Sequence[str]) -> tuple[SentenceForm, SentenceForm]:
    sentences = split_sentences(tokens)
    first = classify(sentences[0])
    return first, classify(sentences[-1]) if len(sentences) > 1 else first


def classify(tokens: Sequence[str]) -> SentenceForm:
    """A sentence's type and person. An order's subject is "you"; a noun is the third person."""
    # A word set off at the start is a nick that nobody has seen yet, or an aside.
    start = 2 if len(tokens) > 2 and tokens[1] in (":", ",") and tokens[0] not in _VERBS else 0
    while start < len(tokens) and tokens[start] in _OPENERS:
        start += 1
    clause = tokens[start:]
    if "?" in clause or (len(clause) > 0 and _asks(clause)):
        return _QUESTION[_person(clause)]
    if not clause:
        return _STATEMENT[_THIRD]
    if clause[0] in _CONDITIONS or _has_condition(clause):
        return _CONDITION[_person(clause)]
    if clause[0] in _VERBS and (len(clause) == 1 or clause[1] not in _AUXILIARIES):
        return _ORDER[_SECOND]
    # "am using..." has dropped its subject.
    return _STATEMENT[_FIRST if clause[0] == "am" else _PERSONS.get(clause[0], _THIRD)]


def _asks(clause: Sequence[str]) -> bool:
    """Whether the word order is a question's."""
    first = clause[0]
    if first in _QUESTION_WORDS:
        # "when i boot, ..." and "what you need is ..." are statements; "how i fix it" is not.
        return len(clause) == 1 or first in ("how", "why") or clause[1] not in _SUBJECTS
    if first in _AUXILIARIES:
        second = next((token for token in clause[1:3] if token != "not"), "")
        if first in ("do", "have"):
            # "do it" and "have a look" are orders.
            return second in ("i", "we", "you", "they", "anyone")
        return second in _SUBJECTS or second in _DETERMINERS
    return first in _ANYONE


def _has_condition(clause: Sequence[str]) -> bool:
    # In "see if it works", "if" means "whether".
    return "unless" in clause or (
        "if" in clause and clause[clause.index("if") - 1] not in _WONDERING
    )


def _person(clause: Sequence[str]) -> Person:
    """The person of the first word that can be a subject."""
    for index, token in enumerate(clause):
        if token not in _NOT_THE_SUBJECT:
            # In "which driver do i need", the subject follows the verb.
            if index and clause[index - 1] in _QUESTION_WORDS and token not in _SUBJECTS:
                after = clause[index + 1 : index + 3]
                if len(after) == 2 and after[0] in _AUXILIARIES:
                    return _PERSONS.get(after[1], _THIRD)
            return _PERSONS.get(token, _THIRD)
    return _THIRD
