"""Which events become lines, whether they are live, and whether the channel was closed."""

from collections.abc import Collection
from math import inf

from msgspec.structs import replace

from unbraid.chat import history
from unbraid.chat.clock import ServerClock, stamp_of
from unbraid.chat.joined_channel import HISTORY_MODE, OP_MODERATED, HeldLine, JoinedChannel
from unbraid.chat.lines import LEAST_PARAMS, event_line, speech_of, spoken_line
from unbraid.chat.membership import Membership
from unbraid.chat.observer import Observer
from unbraid.chat.users import User
from unbraid.chat.wire import Event
from unbraid.model import SPOKEN, Kind, Line
from unbraid.text.modes import closing_change
from unbraid.text.nicks import fold
from unbraid.text.pseudo_users import PLAYBACK_NICK, PLAYBACK_START, is_pseudo_user, retold_mode
from unbraid.text.relays import credit_speaker

MAX_HELD = 10_000
"""How many of a channel's first lines may wait for its modes."""


class LineFilter:
    """Passes a session's lines to its observer, less those that are not the channel's chat."""

    def __init__(
        self,
        membership: Membership,
        observer: Observer,
        clock: ServerClock,
        last_closed: Collection[str],
    ) -> None:
        self.live_since = history.live_since(None, clock.now())
        """A private message with a `server-time` before this is history."""
        self._membership, self._users = membership, membership.users
        self._usual_nick = membership.nick
        self._observer = observer
        self._clock = clock
        self._last_closed = last_closed

    def channel_message(self, channel: JoinedChannel, event: Event) -> None:
        stamp = stamp_of(event)
        if event.nick == PLAYBACK_NICK:
            channel.in_playback = event.params[1] == PLAYBACK_START
        elif channel.in_playback or (stamp is not None and stamp < channel.live_since):
            self.replay(channel, event)
        elif speech := self._speech_of(event):
            speaker = self._membership.identify(event)
            at = self._clock.tick(stamp)
            if not channel.ignores(event.source):
                line = spoken_line(event, speech, at, speaker.account, channel.closed)
                # A bouncer may drop RELAYMSG's tag, but its nicks have a slash and never join.
                if "/" in line.nick and not line.relay and speaker not in channel.members:
                    line = replace(line, relay="RELAYMSG", account=None)
                self._say(channel, event, line, speaker)

    def private_message(self, event: Event) -> None:
        speech, stamp = self._speech_of(event), stamp_of(event)
        if speech and speech[0] is Kind.MESSAGE and (stamp is None or stamp >= self.live_since):
            speaker = self._membership.identify(event)
            self._observer.whispered(speaker, speech[1], self._clock.tick(stamp))

    def channel_event(self, channel: JoinedChannel, event: Event, at: float) -> None:
        """Pass on a live join, part, kick, quit, or change of nick, topic or mode."""
        user = self._users.find(event.nick)
        account = self._membership.identify(event).account if user else None
        line = event_line(event, at, account, channel.closed)
        if not channel.ignores(event.source):
            self._pass_on(channel, HeldLine(line, user, False, "time" in event.tags))
        elif line.kind is Kind.MODE and closing_change(line.text):
            unsigned = replace(line, nick="", account=None)  # The archive notes it, and no line.
            self._pass_on(channel, HeldLine(unsigned, None, False, "time" in event.tags))

    def redaction(self, channel: JoinedChannel, event: Event) -> None:
        msgid = event.params[1]
        if channel.held:
            channel.held = [each for each in channel.held if each.line.msgid != msgid]
        channel.redacted.append(msgid)
        self._observer.redacted(channel, msgid)

    def replay(self, channel: JoinedChannel, event: Event) -> None:
        """Pass on an event from the channel's history. It says nothing of how things stand now."""
        stamp = stamp_of(event)
        if stamp is None or not self._is_about(channel, event):
            return
        if event.tags.get("msgid") in channel.redacted:
            return
        is_retelling = event.command in ("PRIVMSG", "NOTICE") and is_pseudo_user(event.nick)
        if is_retelling and (found := retold_mode(event.nick, event.params[1])):
            setter, modes = found
            event = Event("MODE", [event.params[0], *modes.split()], setter, event.tags)
        at, account = min(stamp, self._clock.now()), event.tags.get("account") or None
        closed = channel.closed or channel.name in self._last_closed
        if event.command == "REDACT":
            self.redaction(channel, event)
        elif event.command == "MODE":
            # Whoever set it, this tells which of the lines around it were closed.
            line = event_line(event, at, account, closed)
            if channel.ignores(event.source) and not is_pseudo_user(event.nick):
                line = replace(line, nick="", account=None)
            self._pass_on(channel, HeldLine(line, None, replayed=True, stamped=True))
        elif self._was_my_nick(event.nick) or channel.ignores(event.source):
            return
        elif event.command not in ("PRIVMSG", "NOTICE"):
            line = event_line(event, at, account, closed)
            self._pass_on(channel, HeldLine(line, None, replayed=True, stamped=True))
        elif speech := self._speech_of(event):
            self._say(channel, event, spoken_line(event, speech, at, account, closed), None)

    def release(self, channel: JoinedChannel) -> None:
        """Stop waiting for the channel's modes, and pass on the lines that were held."""
        if channel.held is None:
            return
        held, channel.held = channel.held, None
        closed = channel.closed or channel.closed_while_held
        was_closed = channel.name in self._last_closed
        self._observer.listening(channel)
        for each in held:
            # History comes before the modes do. Without stamps it cannot be placed in time.
            if each.stamped or HISTORY_MODE not in channel.modes or each.line.kind not in SPOKEN:
                line = replace(each.line, closed=closed or (each.replayed and was_closed))
                self._pass_on(channel, replace(each, line=line))

    def _speech_of(self, event: Event) -> tuple[Kind, str] | None:
        """What another person said, if that is what this message is."""
        nick = event.nick
        # A server's notices tell of knocks and invitations, with hosts. Our own lines quote people.
        is_server = not nick or (nick == event.source and "." in nick)
        return (
            None
            if is_server or self._membership.is_me(nick) or is_pseudo_user(nick)
            else speech_of(event)
        )

    def _say(self, channel: JoinedChannel, event: Event, line: Line, speaker: User | None) -> None:
        if not line.relay and channel.is_relay(event.source):
            line = credit_speaker(line)
        if not (line.relay and channel.ignores(line.nick)):
            self._pass_on(channel, HeldLine(line, speaker, speaker is None, "time" in event.tags))

    def _pass_on(self, channel: JoinedChannel, item: HeldLine) -> None:
        line, speaker = item.line, item.speaker
        if channel.held is not None:
            channel.held.append(item)
            if len(channel.held) >= MAX_HELD:
                self.release(channel)
        elif OP_MODERATED in channel.modes and self._may_be_muted(channel, line):
            self._observer.overheard(channel, line, speaker)
        else:
            self._observer.heard(channel, line, speaker, item.replayed)

    def _may_be_muted(self, channel: JoinedChannel, line: Line) -> bool:
        """Whether the line may have reached operators only. With +z, solanum marks none."""
        me, speaker = map(self._users.find, (self._membership.nick, line.relay or line.nick))
        return (
            line.kind in SPOKEN and channel.gets_muted_lines(me) and not channel.has_rank(speaker)
        )

    def _is_about(self, channel: JoinedChannel, event: Event) -> bool:
        """Whether the event is whole and the channel's, and not for its operators alone."""
        if len(event.params) < LEAST_PARAMS.get(event.command, inf):
            return False
        everywhere = event.command in ("QUIT", "NICK")
        return everywhere or self._membership.channel(event.params[0]) is channel

    def _was_my_nick(self, nick: str) -> bool:
        own = fold(self._usual_nick)
        return self._membership.is_me(nick) or fold(nick) in (own, f"{own}_")
