"""The one decision on whether a line is stored, and with what text. Every way in asks it."""

import time

from msgspec.structs import replace

from unbraid.config import ChannelDefaults
from unbraid.ingest.consent import Consent
from unbraid.ingest.filters import censored, off_the_record
from unbraid.ingest.masks import Masks
from unbraid.model import SPOKEN, Line
from unbraid.text.pseudo_users import is_pseudo_user, is_server_notice
from unbraid.text.relays import Form, Relayed, is_named_as_relay, readings


class Admission:
    """Applies a channel's settings, its network's opt-outs and erasures, and the filters."""

    def __init__(self, settings: ChannelDefaults) -> None:
        self.consent = Consent()
        self._days_kept = settings.retention_days
        self._ignored = Masks(settings.ignore)

    def admitted(self, line: Line, live: bool) -> Line | None:
        """The line as it may be stored, if it may."""
        if self._days_kept and line.at < time.time() - self._days_kept * 86_400:
            return None
        if is_pseudo_user(line.nick) or (not live and is_server_notice(line.kind, line.nick)):
            return None
        if live and not line.nick:  # An ignored person's change of mode, which is only noted.
            return None
        if off_the_record(line.text) or (line.relay and self._ignored.match(line.relay)):
            return None
        if _is_bridged_off_the_record(line):
            return None
        said, others = censored(line), _relayed_readings(line)
        if self._is_barred(said, live):
            return None
        return self._under_each_reading(said, others, live) if others else said

    def _under_each_reading(self, line: Line, others: list[Relayed], live: bool) -> Line | None:
        """The line as it may be stored, whichever of its readings is the right one."""
        for reading in others:
            said = censored(replace(line, nick=reading.nick, text=reading.text, account=None))
            is_bridged = line.relay or is_named_as_relay(line.nick)  # and not somebody's quote
            if off_the_record(reading.text) or (is_bridged and self._is_barred(said, live)):
                return None
            if said.text != reading.text and line.text.endswith(reading.text):
                line = replace(line, text=line.text.removesuffix(reading.text) + said.text)
        return replace(line, relayed_as=None)

    def _is_barred(self, line: Line, live: bool) -> bool:
        return self.consent.forbids(line, live) or self._ignored.match(line.nick)


def _is_bridged_off_the_record(line: Line) -> bool:
    """`zed: [off] ...` from what is named like a bridge, though the settings do not list it."""
    is_likely = ": " in line.text and "[" in line.text and is_named_as_relay(line.nick)
    return is_likely and any(off_the_record(reading.text) for reading in readings(line.text))


def _relayed_readings(line: Line) -> list[Relayed]:
    """The ways in which the line may be somebody else's, passed on by a bridge.

    A bridge may be missing from the settings, so anybody's `<zed> text` counts.
    """
    if line.relayed_as:
        return readings(line.relayed_as)
    if line.relay or line.kind not in SPOKEN or line.text[:1].isalnum():
        return []
    return [reading for reading in readings(line.text) if reading.form is not Form.BARE]
