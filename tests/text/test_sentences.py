import pytest

from unbraid.text.sentences import first_and_last, split_sentences
from unbraid.text.words import split, tokenise


def features(text):
    sentences = first_and_last(tokenise(split(text)))
    return [f"{sentence.type.name} {sentence.person.name}".lower() for sentence in sentences]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("im on the old kernel", "declarative first"),
        ("am using the old kernel", "declarative first"),
        ("<nick>: ur card is too old", "declarative second"),
        ("the installer hangs", "declarative third"),
        ("install is stuck", "declarative third"),
        ("what you need is a cable", "declarative third"),
        ("how do i mount it", "interrogative first"),
        ("which driver do i need", "interrogative first"),
        ("<nick>, did u reboot", "interrogative second"),
        ("stranger: do you have a backup", "interrogative second"),
        ("dont you have a backup", "interrogative second"),
        ("hi all, anyone using zfs", "interrogative third"),
        ("is the disk full", "interrogative third"),
        ("you rebooted?", "interrogative second"),
        ("为什么？", "interrogative third"),
        ("<nick>: try the other port", "imperative second"),
        ("ok just reboot", "imperative second"),
        ("dont touch it", "imperative second"),
        ("have a look", "imperative second"),
        ("see if it boots", "imperative second"),
        ("!paste", "imperative second"),
        ("if u reboot it comes back", "conditional second"),
        ("i can help if needed", "conditional first"),
        ("it hangs unless i unplug it", "conditional third"),
        ("", "declarative third"),
        (":)", "declarative third"),
    ],
)
def test_one_sentence(text, expected):
    assert features(text) == [expected, expected]


def test_the_first_and_last_sentences_count():
    assert features("hi! i upgraded. it broke... can you help? :)") == [
        "declarative first",
        "interrogative second",
    ]


def test_a_dot_inside_a_word_ends_no_sentence():
    assert split_sentences(tokenise(split("edit app.conf in 2.4. then restart"))) == [
        ("edit", "app.conf", "in", "2.4", "."),
        ("then", "restart"),
    ]
