"""Running commands: who may ask, about which channel, and where the reply goes."""

import logging
from collections.abc import Hashable, Iterable
from functools import cache

from unbraid.archive import Archive, ChannelName
from unbraid.archive.connections import ArchiveError
from unbraid.commands.access import Access, choose_channel
from unbraid.commands.command import Command
from unbraid.commands.context import BotInfo, Context
from unbraid.commands.corrections import AskerCorrections
from unbraid.commands.deadline import Deadlines
from unbraid.commands.delivery import page, private_reply
from unbraid.commands.disclosure import real_name, retention
from unbraid.commands.layout import Piece, pieces_of
from unbraid.commands.loading import BUILT_IN, load_commands
from unbraid.commands.notices import greeting, hint, is_newcomer, may_be_question, owe_greeting
from unbraid.commands.own_lines import OwnLines, PrivacyRequests
from unbraid.commands.public_lock import is_served_publicly
from unbraid.commands.reply import Refusal, UsageError
from unbraid.commands.request import Message, Request
from unbraid.commands.throttle import Throttle
from unbraid.commands.unread import Unread, UnreadReplies
from unbraid.commands.watch_notes import WatchNote, WatchNotes
from unbraid.commands.watches import Match, OwnWatches, Watchlist
from unbraid.commands.wording import usage
from unbraid.config import Channel, Settings, same_name
from unbraid.errors import UnbraidError
from unbraid.ingest.live.writer_thread import WriterThread
from unbraid.model import Kind, Line
from unbraid.text.calls import Call, command_in, parse_in_private

BURST, INTERVAL = 15, 2.0
"""One person may give this many commands at once, then one in this many seconds."""
CHANNEL_BURST, CHANNEL_INTERVAL = 20, 4.0
"""The same for replies in one channel. Beyond it they go to the asker in private."""
_HINT_INTERVAL = 600.0
_WARNING_INTERVAL = 60.0

log = logging.getLogger(__name__)


class CommandHost:
    """Runs commands within the asker's rights and limits, and pages their replies.

    `is_command`, `admit`, `disclosure`, `follows`, `renamed`, `note_command` and `note_replayed`
    return at once. The rest block, in any thread.
    """

    def __init__(
        self,
        archive: Archive,
        writer: WriterThread,
        settings: Settings,
        extra: Iterable[Command] = (),
    ) -> None:
        """`extra` are commands to offer besides the installed ones."""
        self.commands = load_commands(settings, extra)
        self._archive, self._writer, self._settings = archive, writer, settings
        self._rules = cache(settings.channel)  # Every line is tested for a command.
        self.watchlist = Watchlist(archive, writer, settings)
        self._watch_notes = WatchNotes()
        self._unread = UnreadReplies()
        self._privacy_requests = PrivacyRequests(archive, writer, settings, self._unread.clear)
        self._deadlines = Deadlines()
        self._askers = Throttle(BURST, INTERVAL)
        self._channel_replies = Throttle(CHANNEL_BURST, CHANNEL_INTERVAL)
        self._hints = Throttle(1, _HINT_INTERVAL)
        self._warnings = Throttle(1, _WARNING_INTERVAL)
        self._over_limit: set[tuple[Hashable, float]] = set()

    def is_command(self, network: str, channel: str | None, text: str, bot_nick: str) -> bool:
        """Whether the text is for this bot. Other bots' commands are chat like any other."""
        return self._parse(network, channel, text, bot_nick) is not None

    def note_command(self, request: Request) -> None:
        """Heed an opt-out as its command arrives: it must hold whether or not it is answered."""
        call = self._parse(request.network, request.channel, request.text, request.bot_nick)
        if _is_opt_out(call) and not request.relayed:
            self._privacy_requests.note_opt_out(request)

    def note_replayed(self, name: ChannelName, line: Line, bot_nick: str) -> None:
        """Heed an opt-out or a change of nick from history. Nothing is answered."""
        call = self._parse(name.network, name.channel, line.text, bot_nick)
        if line.kind is Kind.NICK or (_is_opt_out(call) and not line.relay):
            self._privacy_requests.note_missed(name, line)

    def admit(self, request: Request) -> bool:
        """Whether to `answer`. The first command over the limit is answered with a warning."""
        person = _person(request)
        if self._askers.spend(person, request.at):
            return True
        if self._warnings.spend(person, request.at):
            self._over_limit.add((person, request.at))
            return True
        return False

    def answer(self, request: Request) -> list[Message]:
        call = self._parse(request.network, request.channel, request.text, request.bot_nick)
        if call is None:
            return []
        if (_person(request), request.at) in self._over_limit:
            self._over_limit.discard((_person(request), request.at))
            messages = private_reply(
                request, "Too many commands at once. Wait a little, then ask again."
            )
        else:
            try:
                messages = self._run(request, call)
            except Refusal as refusal:
                messages = private_reply(request, str(refusal))
        silent = request.channel and self._rules(request.network, request.channel).replies == "none"
        return [] if silent else messages

    def greeting(self, request: Request) -> list[Message]:
        """A notice of logging for someone who has just joined, if they are new."""
        with self._writer.caught_up(request.network, request.channel):
            # The archive never sees someone who opted out, so they would be new each time.
            if self._privacy_requests.is_opted_out(request) or not is_newcomer(
                self._archive, request
            ):
                return []
        self.note_greeting(request, delivered=False)
        return private_reply(request, greeting(self._archive, self._settings, request))

    def note_greeting(self, request: Request, delivered: bool) -> list[Message]:
        """Record whether their notice was delivered. Until then, they are new at each join."""
        try:
            self._writer.call(lambda: owe_greeting(self._archive, request, not delivered))
        except ArchiveError as error:
            log.warning("cannot note who was greeted: %s", error)
        return []

    def follows(self, person: int) -> bool:
        """Whether this person opted out while the bot could see them. It returns at once."""
        return self._privacy_requests.is_followed(person)

    def renamed(self, request: Request) -> None:
        """Let any opt-out follow someone who is changing their nick to `request.text`."""
        self._privacy_requests.follow(request, request.text)

    def hint(self, request: Request) -> list[Message]:
        """A solved thread for someone who has just spoken, if they asked the same."""
        access = Access(self._archive, request, request.channel, self._settings)
        may_reply = access.channel and access.settings.replies != "none"
        if not (may_reply and may_be_question(request.text)):
            return []
        with self._writer.caught_up(request.network, request.channel), access:
            text = hint(self._context(request, access, private=True), request.text)
        if text and self._hints.spend(_person(request), request.at):
            return private_reply(request, text)
        return []

    def watch_note(self, request: Request, match: Match) -> WatchNote | None:
        """The note of a match for a watcher in `request.channel`, if they may have one."""
        if request.channel not in request.shared_channels:
            return None
        with Access(self._archive, request, request.channel, self._settings) as access:
            context = self._context(request, access, private=True)
            return self._watch_notes.note(context, request.network, match)

    def disclosure(self, network: str) -> str:
        """The bot's real name there."""
        return real_name(self._channels_on(network), self._settings.operator)

    def _parse(self, network: str, channel: str | None, text: str, bot_nick: str) -> Call | None:
        if channel is None:
            everywhere = (*self._channels_on(network), self._settings.defaults)
            call = parse_in_private(text, [rules.prefix for rules in everywhere], bot_nick)
            return call if call and call.name in self.commands else None
        return command_in(text, self._rules(network, channel), bot_nick, self.commands)

    def _run(self, request: Request, call: Call) -> list[Message]:
        command, person = self.commands[call.name], _person(request)
        choice = choose_channel(
            request, call, command.anywhere, self._unread.last_channel(person, request.at)
        )
        access = Access(self._archive, request, choice.channel, self._settings)
        rules = access.settings
        if not command.anywhere and (rules.replies == "none" or command.name in rules.disabled):
            raise Refusal(f"That command is turned off for {choice.channel}.")
        context = self._context(request, access, not self._may_say_aloud(request, command, access))
        try:
            if request.relayed and command.private:
                raise Refusal("I answer that in private, and cannot reach you through a relay.")
            if choice.args and not command.usage:
                raise UsageError
            with self._writer.caught_up(request.network, choice.channel) as is_current, access:
                access.is_current = is_current
                pieces = self._call(command, context, choice.args)
                if choice.guessed and pieces and not command.anywhere:
                    pieces[0] = _naming(pieces[0], choice.channel or "")
                private, more = context.private, context.more_hint
                messages, rest = page(
                    request, pieces, private=private, more=more, most=command.page
                )
                conditions = access.conditions if rest else None
        except (Exception, SystemExit) as error:
            excuse = pieces_of(_explain(error, command, context))
            return page(request, excuse, private=context.private, more="", most=1)[0]
        self._unread.keep(person, choice.channel, Unread(rest, private, conditions, request.at))
        return messages

    def _call(self, command: Command, context: Context, args: str) -> list[Piece]:
        def call() -> list[Piece]:
            return pieces_of(command.run(context, args))

        # Ours wait only for the archive, which has its own deadlines, and may erase for long.
        is_ours = command.run.__module__.startswith(BUILT_IN)
        return call() if is_ours else self._deadlines.run(command.name, call)

    def _may_say_aloud(self, request: Request, command: Command, access: Access) -> bool:
        return (
            request.channel in request.shared_channels
            and access.settings.replies == "channel"
            and (request.relayed or not command.private)
            and self._channel_replies.spend((request.network, request.channel), request.at)
        )

    def _context(self, request: Request, access: Access, private: bool) -> Context:
        bot = BotInfo(
            nick=request.bot_nick,
            operator=self._settings.operator,
            retention=retention(self._channels_on(request.network)),
            commands={
                name: command
                for name, command in self.commands.items()
                if name not in access.settings.disabled or command.anywhere
            },
            in_trouble=self._writer.trouble is not None,
            all_public=is_served_publicly(self._archive.path),
        )
        return Context(
            request,
            access,
            bot=bot,
            corrections=AskerCorrections(self._archive, self._writer, request, access),
            own_lines=OwnLines(self._privacy_requests, request),
            watches=OwnWatches(self.watchlist, request, access),
            unread=self._unread.get(_person(request), access.channel, request.at),
            private=private,
            base_url=self._settings.web.base_url,
        )

    def _channels_on(self, network: str) -> list[Channel]:
        networks = (each for each in self._settings.networks if same_name(each.name, network))
        return [channel for each in networks for channel in each.channels]


def _person(request: Request) -> Hashable:
    """The key by which an asker is throttled. People behind a relay differ only by nick."""
    return request.asker.key, request.relayed and request.asker.nick


def _is_opt_out(call: Call | None) -> bool:
    """Whether the call is a bare `optout`. With words after it, it may be advice to another."""
    if call is None or call.name != "optout":
        return False
    return not call.args or (call.args.startswith("#") and " " not in call.args)


def _naming(piece: Piece, channel: str) -> Piece:
    return piece if channel in piece.text else Piece(f"In {channel}: {piece.text}", inline=False)


def _explain(error: BaseException, command: Command, context: Context) -> str:
    match error:
        case UsageError():
            return usage(command, context.spell)
        case ArchiveError():
            # Its message holds the archive's path.
            log.warning("the command %s failed: %s", command.name, error)
            return "Not done: my archive is busy, or that is too much to read. Try again shortly."
        case UnbraidError():
            text = str(error)
            return text if isinstance(error, Refusal) else f"Not done: {text}."
    log.error("the command %s failed", command.name, exc_info=error)
    return "That command failed. Whoever runs me will find why in my log."
