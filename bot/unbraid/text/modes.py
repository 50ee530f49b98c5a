"""The channel modes that close a channel: invite-only, and a key."""

import re

CLOSING_MODES = frozenset("ik")


def closing_change(modes: str) -> str:
    """What a mode change does to those, in order: `+nk-i sesame` gives `+k-i`."""
    return "".join(
        sign + letter
        for sign, letters in re.findall(r"([+-])([A-Za-z]+)", modes.lstrip().partition(" ")[0])
        for letter in letters
        if letter in CLOSING_MODES
    )
