"""Servers that Debian lacks, scripted from their source and from the IRCv3 drafts."""

import time
from collections import defaultdict
from datetime import UTC, datetime
from itertools import count

from unbraid.chat.clock import stamp_of
from unbraid.chat.wire import parse
from unbraid.testing.ircd import NAME, Ircd


class Solanum(Ircd):
    """It limits new targets, and forwards. `received` has clients' lines, with their times."""

    def __init__(self, targets=10):
        super().__init__()
        self.free_targets = targets
        self.received = []
        self.forwards = {}
        self._targets = set()

    def handle(self, user, event):
        if user.write and user.registered:
            self.received.append((time.monotonic(), user.nick, event))
        super().handle(user, event)

    def sent_by(self, nick, command):
        return [
            e.params for _, who, e in list(self.received) if (who, e.command) == (nick, command)
        ]

    def _reply(self, user, command, rest):
        if command == "005":
            super()._reply(user, "004", f"{NAME} solanum-1.0-dev DGQRSZaghilopsuwz bciklmnoqstvz")
        super()._reply(user, command, rest)

    def _on_join(self, user, names, *_):
        if user.write and names in self.forwards:
            self._reply(user, "470", f"{names} {self.forwards[names]} :Forwarding")
            names = self.forwards[names]
        super()._on_join(user, names)

    def _deliver(self, user, command, target, text):
        if user.nick == "unbraid" and target not in self._targets:
            if not self.free_targets:
                self._reply(user, "707", f"{target} :Targets changing too fast, message dropped")
                return
            self.free_targets -= 1
            self._targets.add(target)
        super()._deliver(user, command, target, text)


class Modern(Ircd):
    """It has message ids, history, redaction, renaming and RELAYMSG."""

    CAPABILITIES = (
        "server-time batch message-tags draft/chathistory draft/event-playback "
        "draft/message-redaction draft/channel-rename draft/relaymsg=/"
    )

    def __init__(self, limit=5, references="timestamp,msgid"):
        super().__init__()
        self.limit, self.references = limit, references
        self.history = defaultdict(list)
        """Each channel's lines, as they were sent."""
        self.requests = []
        self.pages_left = float("inf")
        self.redirects = {}
        self._ids = count(1)

    def msgid_of(self, text):
        events = (parse(line) for lines in self.history.values() for line in lines)
        return next(event.tags["msgid"] for event in events if event.params[-1] == text)

    def _tell(self, users, line, tags=""):
        moment = datetime.fromtimestamp(self.clock(), UTC).isoformat(timespec="milliseconds")
        line = f"@{tags}time={moment[:-6]}Z;msgid=m{next(self._ids)} {line}"
        event = parse(line)
        if event.params and event.params[0].startswith("#"):
            self.history[event.params[0]].append(line)
        for user in users:
            if user.write:
                user.write(f"{line}\r\n".encode())

    def _reply(self, user, command, rest):
        if command == "005":
            rest = f"CHATHISTORY={self.limit} MSGREFTYPES={self.references} {rest}"
        super()._reply(user, command, rest)

    def _on_cap(self, user, subcommand, names, *_):
        user.negotiating = subcommand != "END"
        if subcommand != "END":
            answer = f"LS :{self.CAPABILITIES}" if subcommand == "LS" else f"ACK :{names}"
            self._reply(user, "CAP", answer)

    def _on_join(self, user, names, *_):
        if names in self.redirects:
            self._tell([user], f"FAIL JOIN CHANNEL_RENAMED {names} {self.redirects[names]} :Moved")
        else:
            super()._on_join(user, names)

    def _on_chathistory(self, user, direction, target, reference, limit, *_):
        self.requests.append((direction, reference.partition("=")[0], int(limit)))
        kind, _, value = reference.partition("=")
        self.pages_left -= 1
        if int(limit) > self.limit or kind not in self.references or self.pages_left < 0:
            self._tell([user], f"FAIL CHATHISTORY MESSAGE_ERROR {direction} {target} :No")
            return
        lines = self.history[target]
        if kind == "msgid":
            keys = [int(parse(line).tags["msgid"][1:]) for line in lines]
            mark = int(value[1:])
        else:
            keys = [stamp_of(parse(line)) for line in lines]
            mark = datetime.fromisoformat(value).timestamp()
        pairs = list(zip(keys, lines, strict=True))
        if direction == "AFTER":
            page = [line for key, line in pairs if key > mark][: int(limit)]
        else:
            page = [line for key, line in pairs if key < mark][-int(limit) :]
        batch = [f"@batch=h;{line[1:]}" for line in page]
        user.write("\r\n".join([f"BATCH +h chathistory {target}", *batch, "BATCH -h", ""]).encode())

    def _on_redact(self, user, target, msgid, *_):
        self._tell(self.channels[target].members, f":{user.mask} REDACT {target} {msgid}")

    def _on_rename(self, user, name, new_name, *_):
        channel = self.channels[new_name] = self.channels.pop(name)
        channel.name = new_name
        self._tell(channel.members, f":{user.mask} RENAME {name} {new_name} :")

    def _on_relaymsg(self, user, target, nick, text, *_):
        line = f":{nick}!relay@loopback PRIVMSG {target} :{text}"
        self._tell(self.channels[target].members, line, f"draft/relaymsg={user.nick};")


class Soju(Modern):
    """A bouncer that stays in the channels. Its history holds only what it heard itself."""

    def _reply(self, user, command, rest):
        if command == "005":
            Ircd._reply(self, user, "004", f"{NAME} soju aiwroO OovaimnqpsrtklbeI")
        super()._reply(user, command, rest)

    def _on_join(self, user, names, *_):
        was_in = any(f":{user.mask} JOIN" in line for line in self.history[names])
        super()._on_join(user, names)
        if was_in:
            self.history[names].pop()

    def _on_outage(self, _, nick, name, *__):
        """It loses its network for a moment, and joins the channel again."""
        user = self.users[nick]
        service = "BouncerServ!BouncerServ@BouncerServ"
        self._tell([user], f":{service} NOTICE {nick} :disconnected from net: EOF")
        self._leave(user, self.channels[name])
        time.sleep(0.05)
        super()._on_join(user, name)
