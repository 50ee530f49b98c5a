"""Chat's spellings of English words: shorthand, contractions, leetspeak and stretched letters."""

import re

_SHORTHAND = {
    "you": "u ya yu yall",
    "your": "ur",
    "are": "r",
    "please": "pls plz plez pleez pleas plx",
    "thanks": "thx thnx thanx tnx thks thnks thanku thankyou thankx ty tyvm thxs tks",
    "no problem": "np nps",
    "you are welcome": "yw",
    "ok": "k kk okay okey oki okie",
    "yes": "yeah yea yep yup yeh yah yeap",
    "no": "nope nah naw",
    "sorry": "sry soz",
    "because": "cuz coz cos cus bcz becuase",
    "anyone": "any1 ne1 anybody",
    "someone": "some1 sum1 somebody",
    "something": "sth smth",
    "people": "ppl",
    "what": "wat wut wot",
    "the": "teh",
    "though": "tho",
    "through": "thru",
    "before": "b4",
    "later": "l8r",
    "great": "gr8",
    "probably": "prolly",
    "without": "w/o",
    "going to": "gonna",
    "want to": "wanna",
    "got to": "gotta",
    "let me": "lemme",
    "kind of": "kinda",
    "i do not know": "idk dunno",
    "never mind": "nvm nevermind",
    "be right back": "brb",
    "by the way": "btw",
    "in my opinion": "imo imho",
    "as far as i know": "afaik",
    "if i recall": "iirc",
    "rules": "rulz rulez",
    "dudes": "doodz",
    "hacker": "haxor",
    "hackers": "haxors haxorz",
    "newbie": "noob newb",
    "lol": "rofl lmao rotfl lawl lulz",
}

# Chat drops apostrophes, so each of these is also known without its own...
_CONTRACTIONS = {
    "n't": (
        "not",
        "do does did is are was were has have had could should would must need",
    ),
    "'m": ("am", "i"),
    "'re": ("are", "you they we"),
    "'ve": ("have", "i you we they could should would"),
    "'ll": ("will", "i you we they he she it that"),
    "'d": ("would", "i you we they he she"),
    "'s": ("is", "it that what there here who where how he she"),
}
# ...unless that spells another word.
_OTHER_WORDS = frozenset({"were", "well", "hell", "shell", "wed", "shed", "id"})
_IRREGULAR = {
    "can not": "can't cant cannot",
    "will not": "won't wont",
    "is not": "ain't aint",
    "let us": "let's lets",
}

# A stretched or leet spelling is read as one of these, so that `pppoe` and `k3b` stay whole.
_EVERYDAY = """
    a about again ah all am and any anyone anyway are awesome aw bad been big boring bye can
    come cool crap damn do done dude elite ever fail fine for fun good great guys hack hacked
    have hello help here hey hi hm how huge is it know leet like linux lol long look love man
    me more much need never nice no not now oh ok omg oops owned please porn pwned really right
    rocks rules say saying see skills slow so soon sorry still stop sucks sure sweet thank
    thanks that the there this too ugh um very wait way well were what when where who why will
    woohoo woot work works wow yay yes you
""".split()  # noqa: SIM905

_LEET = str.maketrans("0134578@$+", "oieastbast")
_LEET_WITH_L = str.maketrans("0134578@$+", "oleastbast")
_MAY_BE_LEET = re.compile(r"[a-z'/0134578@$+]{3,12}")
_REPEATS = re.compile(r"([^\W\d_])\1+")
_TRIPLE = re.compile(r"(.)\1\1")
_STRETCH = re.compile(r"([^\W\d_])\1{3,}|(?<=..)([^\W\d_])\2\2$")
_LAUGH = re.compile(r"(?:mu|bw)?a?(?:h+[ae]+){2,}h*|heh|hah|l(?:o+l+)+z?")


def _expansions() -> dict[str, tuple[str, ...]]:
    table = {
        short: tuple(full.split())
        for full, shorts in (_SHORTHAND | _IRREGULAR).items()
        for short in shorts.split()
    }
    for ending, (verb, stems) in _CONTRACTIONS.items():
        for stem in stems.split():
            for form in {stem + ending, stem + ending.replace("'", "")} - _OTHER_WORDS:
                table[form] = (stem, verb)
    return table


_EXPANSIONS = _expansions()
_KNOWN = frozenset(_EVERYDAY) | {short for short in _EXPANSIONS if len(short) > 2}
_BY_SKELETON = {_REPEATS.sub(r"\1", word): word for word in sorted(_KNOWN)}


def respell(word: str) -> tuple[str, ...]:
    """The plain words that a lower-case word of chat stands for."""
    if word in _EXPANSIONS:
        return _EXPANSIONS[word]
    if _LAUGH.fullmatch(word):
        return ("lol",)
    if not word.isalpha():
        word = from_leet(word).replace("'", "")
    if _TRIPLE.search(word) and word.isalpha():
        word = _BY_SKELETON.get(_REPEATS.sub(r"\1", word)) or _STRETCH.sub(r"\1\2", word)
    return _EXPANSIONS.get(word, (word,))


def from_leet(word: str) -> str:
    """The everyday word that this spells with digits and signs, or else the word itself."""
    # Short names and numbers (`m3`, `411`) spell words by accident.
    if _MAY_BE_LEET.fullmatch(word) and not word.isdigit():
        for plain in (word.translate(_LEET), word.translate(_LEET_WITH_L)):
            if plain in _KNOWN:
                return plain
    return word
