"""Running commands: who may ask, about which channel, and where the reply goes."""

import logging
from collections.abc import Hashable, Iterable

from unbraid.archive import Archive
from unbraid.archive.database import ArchiveError
from unbraid.commands import disclosure
from unbraid.commands.access import OUTSIDER, Access
from unbraid.commands.command import Command, Refusal, UsageError
from unbraid.commands.context import Bot, Context
from unbraid.commands.corrections import Corrections
from unbraid.commands.layout import Piece, lay_out, pieces_of, size
from unbraid.commands.loading import load_commands
from unbraid.commands.manners import BREAK, without_highlights
from unbraid.commands.pages import Pages, Unread
from unbraid.commands.parsing import Call, parse_in_channel, parse_in_private, split_channel
from unbraid.commands.request import Message, Request
from unbraid.commands.rights import OwnLines, Rights
from unbraid.commands.throttle import Throttle
from unbraid.commands.unasked import greeting, hint, may_be_question
from unbraid.commands.wording import usage
from unbraid.config import ChannelDefaults, Settings, same_name
from unbraid.errors import UnbraidError
from unbraid.ingest.scribe import Scribe

CHANNEL_PAGE = 2
PRIVATE_PAGE = 10
BURST, INTERVAL = 15, 2.0
"""One person may give this many commands at once, then one in this many seconds."""
CHANNEL_BURST, CHANNEL_INTERVAL = 20, 4.0
"""The same for replies in one channel. Beyond it they go to the asker in private."""
_HINT_INTERVAL = 600.0
_WARNING_INTERVAL = 60.0

log = logging.getLogger(__name__)


class Host:
    """`is_command`, `admit` and `disclosure` return at once. The rest block, in any thread."""

    def __init__(
        self, archive: Archive, scribe: Scribe, settings: Settings, extra: Iterable[Command] = ()
    ) -> None:
        """`extra` are commands to offer besides the installed ones."""
        self.commands = load_commands(settings, extra)
        self._archive, self._scribe, self._settings = archive, scribe, settings
        self._channels = {
            (network.name, channel.name): channel
            for network in settings.networks
            for channel in network.channels
        }
        self._pages = Pages()
        self._rights = Rights(archive, scribe, settings, self._pages.clear)
        self._askers = Throttle(BURST, INTERVAL)
        self._airtime = Throttle(CHANNEL_BURST, CHANNEL_INTERVAL)
        self._hints = Throttle(1, _HINT_INTERVAL)
        self._warnings = Throttle(1, _WARNING_INTERVAL)
        self._over_limit: set[tuple[Hashable, float]] = set()

    def is_command(self, network: str, channel: str | None, text: str, bot_nick: str) -> bool:
        """Whether the text is for this bot. Other bots' commands are chat like any other."""
        return self._parse(network, channel, text, bot_nick) is not None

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
            messages = _aside(request, "Too many commands at once. Wait a little, then ask again.")
        else:
            try:
                messages = self._run(request, call)
            except Refusal as refusal:
                messages = _aside(request, str(refusal))
        silent = request.channel and self._rules(request.network, request.channel).replies == "none"
        return [] if silent else messages

    def greeting(self, request: Request) -> list[Message]:
        """For someone who has just joined: a notice of logging, if they are new."""
        with self._scribe.caught_up():
            is_new = not self._rights.is_opted_out(request)
            return _aside(request, greeting(self._archive, self._settings, request) * is_new)

    def hint(self, request: Request) -> list[Message]:
        """For someone who has just spoken: a solved thread, if they asked the same."""
        rules = self._rules(request.network, request.channel)
        if request.channel not in request.seats or rules.replies == "none":
            return []
        if not may_be_question(request.text):
            return []
        access = Access(self._archive, request, request.channel, rules)
        with self._scribe.caught_up(), access:
            text = hint(self._context(request, access, private=True))
        if text and self._hints.spend(_person(request), request.at):
            return _aside(request, text)
        return []

    def disclosure(self, network: str) -> str:
        """The bot's real name there."""
        return disclosure.real_name(self._channels_on(network), self._settings.operator)

    def _parse(self, network: str, channel: str | None, text: str, bot_nick: str) -> Call | None:
        if channel is None:
            everywhere = (*self._channels_on(network), self._settings.defaults)
            call = parse_in_private(text, [rules.prefix for rules in everywhere], bot_nick)
            return call if call and call.name in self.commands else None
        rules = self._rules(network, channel)
        call = parse_in_channel(text, rules.prefix, bot_nick)
        is_ours = call and call.name in self.commands and call.name not in rules.disabled
        return call if is_ours else None

    def _run(self, request: Request, call: Call) -> list[Message]:
        command = self.commands[call.name]
        channel, args = self._choose_channel(request, command, call.args)
        rules = self._rules(request.network, channel)
        if not command.anywhere and (rules.replies == "none" or command.name in rules.disabled):
            raise Refusal(f"That command is turned off for {channel}.")
        public = bool(request.channel and channel and rules.replies == "channel")
        public = public and (request.relayed or not command.private)
        public = public and self._airtime.spend((request.network, channel), request.at)
        access = Access(self._archive, request, channel, rules)
        context = self._context(request, access, private=not public)
        try:
            if request.relayed and command.private:
                raise Refusal("I answer that in private, and cannot reach you through a relay.")
            with self._scribe.caught_up(), access:
                if args and not command.usage:
                    raise UsageError
                pieces = pieces_of(command.run(context, args))
                context.private |= not public
                lines, rest = _page(request, context, pieces, command.page)
                unread = Unread(rest, context.private, rest and access.conditions, request.at)
            self._pages.keep(_person(request), channel, unread)
        except (Exception, SystemExit) as error:
            context.private |= not public
            lines, _ = _page(request, context, pieces_of(_explain(error, command, context)), 1)
        return [Message(line, context.private) for line in lines]

    def _choose_channel(
        self, request: Request, command: Command, args: str
    ) -> tuple[str | None, str]:
        """A channel that the asker is in, and the arguments without its name."""
        if request.channel:
            named, rest = split_channel(args, [request.channel])
            channel: str | None = request.channel
            args = rest if named == channel else args
        else:
            channel, args = split_channel(args, request.seats)
            if channel is None:
                last = self._pages.last_channel(_person(request), request.at)
                choices = [last] if last and last in request.seats else list(request.seats)
                if len(choices) > 1 and not command.anywhere:
                    example = f"{command.name} {choices[0]} {args}".strip()
                    raise Refusal(f"Which channel? Name it first, as in: {example}")
                channel = choices[0] if len(choices) == 1 else None
            elif channel not in request.seats:
                raise Refusal(OUTSIDER)
        if channel not in request.seats and not command.anywhere:
            raise Refusal(OUTSIDER)
        return channel if channel in request.seats else None, args

    def _context(self, request: Request, access: Access, private: bool) -> Context:
        bot = Bot(
            nick=request.bot_nick,
            operator=self._settings.operator,
            retention=disclosure.retention(self._channels_on(request.network)),
            commands={
                name: command
                for name, command in self.commands.items()
                if name not in access.settings.disabled or command.anywhere
            },
            waiting=self._scribe.waiting,
            in_trouble=self._scribe.trouble is not None,
        )
        return Context(
            request,
            access,
            bot=bot,
            corrections=Corrections(self._archive, request, access),
            own_lines=OwnLines(self._rights, request),
            unread=self._pages.get(_person(request), access.channel, request.at),
            private=private,
            base_url=self._settings.web.base_url,
        )

    def _rules(self, network: str, channel: str | None) -> ChannelDefaults:
        return self._channels.get((network, channel or ""), self._settings.defaults)

    def _channels_on(self, network: str) -> list[ChannelDefaults]:
        return [rules for (name, _), rules in self._channels.items() if same_name(name, network)]


def _person(request: Request) -> Hashable:
    """Everyone behind one relay has its key."""
    return request.asker.key, request.relayed and request.asker.nick


def _page(
    request: Request, context: Context, pieces: list[Piece], most: int | None
) -> tuple[list[str], list[Piece]]:
    def dress(text: str) -> str:
        if context.private or request.channel is None:
            return text.replace(BREAK, "")
        return without_highlights(text, request.seats[request.channel].members)

    height = min(PRIVATE_PAGE if context.private else CHANNEL_PAGE, most or PRIVATE_PAGE)
    more = dress(context.more_hint)
    lines, rest = lay_out(pieces, height, request.budget - size(more), dress)
    if rest:
        lines[-1] += more
    return lines, rest


def _aside(request: Request, text: str) -> list[Message]:
    """A few words for the asker alone."""
    lines, _ = lay_out(pieces_of(text), 2, request.budget, lambda text: text.replace(BREAK, ""))
    return [Message(line, private=True) for line in lines]


def _explain(error: BaseException, command: Command, context: Context) -> str:
    match error:
        case UsageError():
            return usage(command, context.spell)
        case ArchiveError():
            # Its message holds the archive's path.
            log.warning("the command %s failed: %s", command.name, error)
            return "The archive is too busy for that. Ask for less, or try again shortly."
        case UnbraidError():
            text = str(error)
            return text if isinstance(error, Refusal) else f"Not done: {text}."
    log.error("the command %s failed", command.name, exc_info=error)
    return "That command failed. Whoever runs me will find why in my log."
