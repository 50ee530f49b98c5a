"""What one server says of itself: its ISUPPORT tokens and the capabilities that it granted."""

from collections.abc import Callable, Iterator, Sequence
from string import ascii_lowercase, ascii_uppercase

from unbraid.text.memo import Memo
from unbraid.text.modes import ModeChange, mode_changes

_NAMES_KEPT = 2000
_ASSUMED = {"CASEMAPPING": "rfc1459", "PREFIX": "(ov)@+", "CHANMODES": "beI,k,l,imnpst"}
_SOLANUM_FAMILY = ("solanum", "charybdis", "ircd-seven")
_WHERE_Z_MEANS_TLS = ("inspircd", "unreal", "ngircd")
_FOLDS = {
    name: bytes.maketrans((ascii_uppercase + upper).encode(), (ascii_lowercase + lower).encode())
    for name, upper, lower in [
        ("ascii", "", ""),
        ("rfc1459", "[]\\^", "{}|~"),
        ("strict-rfc1459", "[]\\", "{}|"),
        ("rfc1459-strict", "[]\\", "{}|"),
    ]
}


class ServerFeatures:
    """One server's capabilities, case mapping and kinds of mode."""

    def __init__(self) -> None:
        self.capabilities: set[str] = set()
        self.tokens: dict[str, str] = {}
        self.server_name = ""
        self.software = ""
        """Its name and version, in lower case."""
        self.user_modes = ""
        self._folded = Memo(self._fold_anew, _NAMES_KEPT)
        self.fold: Callable[[str], str] = self._folded.__getitem__
        """Gives the spelling that every name which the server takes for this one shares."""
        self.learn(())

    @property
    def is_solanum(self) -> bool:
        return self.software.startswith(_SOLANUM_FAMILY)

    @property
    def is_soju(self) -> bool:
        return self.software == "soju"

    @property
    def may_moderate_by_op(self) -> bool:
        """Whether a channel's +z may send the lines of the muted to its operators."""
        return not self.software.startswith(_WHERE_Z_MEANS_TLS)

    def own_modes(self) -> str:
        """The user modes to ask for: that we are a bot, and never to be forwarded elsewhere."""
        bot = self.tokens.get("BOT", "B" if "B" in self.user_modes else "")
        return bot + "Q" * (self.is_solanum and "Q" in self.user_modes)

    def learn(self, tokens: Sequence[str]) -> None:
        """Take the tokens of one RPL_ISUPPORT."""
        for token in tokens:
            name, _, value = token.partition("=")
            if name.startswith("-"):
                self.tokens.pop(name[1:], None)
            else:
                self.tokens[name] = value
        known = _ASSUMED | self.tokens
        self._fold = _FOLDS.get(known["CASEMAPPING"])
        self._folded.clear()
        letters, _, symbols = known["PREFIX"].lstrip("(").partition(")")
        self._ranks = dict(zip(symbols, letters, strict=False))
        self.member_modes = letters
        self.operator_modes = frozenset(letters[: letters.find("o") + 1])
        lists, keys, limits, *_ = [*known["CHANMODES"].split(","), "", ""]
        self._always_take_argument = letters + lists + keys
        self._take_argument_when_set = limits

    def _fold_anew(self, name: str) -> str:
        if self._fold is None:  # The other mappings in use, such as rfc8265, are Unicode's.
            return name.lower()
        return name.encode().translate(self._fold).decode()

    def split_ranks(self, entry: str) -> tuple[str, str]:
        """Split `@+ana`, from a list of names, into its modes and the rest."""
        rest = entry.lstrip("".join(self._ranks))
        return "".join(self._ranks[symbol] for symbol in entry.removesuffix(rest)), rest

    def mode_changes(self, words: Sequence[str]) -> Iterator[ModeChange]:
        return mode_changes(words, self._always_take_argument, self._take_argument_when_set)
