"""The tokens that are not words: punctuation, and placeholders."""

NICK = "<nick>"
URL = "<url>"
PATH = "<path>"
SMILE = "<smile>"
FROWN = "<frown>"
COMMAND = "<command>"
CORRECTION = "<correction>"
NOT_WORDS = frozenset(
    {NICK, URL, PATH, SMILE, FROWN, COMMAND, CORRECTION, ".", "...", ",", ":", "?", "!"}
)
