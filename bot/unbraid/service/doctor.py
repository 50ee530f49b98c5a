"""Checks of the settings, the archive, the connection and the login. They join no channel."""

import asyncio
import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from unbraid.archive import Archive
from unbraid.chat.connector import check_settings
from unbraid.chat.identify import probe
from unbraid.chat.login import secrets_of
from unbraid.chat.server_notes import ServerNotes
from unbraid.commands.disclosure import real_name, retention
from unbraid.commands.loading import load_commands
from unbraid.config import Channel, ChannelDefaults, Network, Settings
from unbraid.encoder import EncoderUnavailableError, load_encoder
from unbraid.errors import UnbraidError
from unbraid.ingest.channel_pipeline import require_online
from unbraid.ingest.edits.refine import awaiting, count_lines

_LOW_SPACE = 100 * 2**20
_LONGEST_REAL_NAME = 50
_GIVE_VOICE = (
    "give the bot voice (+v): without it, servers like Libera.Chat's let it write to ten people "
    "and then to one more a minute, so greetings and private replies wait"
)


class Finding(NamedTuple):
    """One line of the doctor's report."""

    level: Literal["ok", "note", "warning", "problem"]
    subject: str
    text: str


def examine(settings: Settings, networks: Sequence[Network], path: Path) -> Iterator[Finding]:
    """Run every check. `path` is where the settings came from, if it exists."""
    yield from _settings(settings, networks, path)
    yield from _archive(settings.archive)
    yield _refining(settings, networks)
    for network in networks:
        yield from _network(network, ServerNotes(settings.archive))
        for channel in network.channels:
            yield Finding("note", channel.name, f"for its topic: {_wording(settings, channel)}")
    if networks:
        yield Finding("note", "voice", _GIVE_VOICE)


def _settings(settings: Settings, networks: Sequence[Network], path: Path) -> Iterator[Finding]:
    try:
        load_commands(settings)
        for network in networks:
            for channel in network.channels:
                require_online(channel)
        yield Finding("ok", "settings", str(path) if path.exists() else "from the command line")
    except UnbraidError as error:
        yield Finding("problem", "settings", str(error))
    if not settings.operator:
        yield Finding("warning", "settings", "set `operator`: networks want to know who runs a bot")
    elif (
        settings.operator.encode()
        not in real_name((), settings.operator).encode()[:_LONGEST_REAL_NAME]
    ):
        yield Finding("warning", "settings", "shorten `operator`: servers cut the bot's real name")
    if any(map(secrets_of, networks)) and _others_can_read(path):
        yield Finding("warning", "settings", f"other users can read {path}: chmod 600 it")


def _archive(path: Path) -> Iterator[Finding]:
    folder = next(each for each in path.resolve().parents if each.exists())
    try:
        if not os.access(folder, os.W_OK):
            raise UnbraidError(f"cannot write to {folder}")
        if path.exists():
            with Archive.open(path) as archive, archive.writing(patience=5):
                yield Finding("ok", "archive", f"{path}, {path.stat().st_size / 1e6:.1f} MB")
        else:
            yield Finding("ok", "archive", f"{path} will be created")
    except UnbraidError as error:
        yield Finding("problem", "archive", str(error))
    if _others_can_read(path):
        yield Finding("warning", "archive", f"other users can read {path}: chmod 600 it")
    if (free := shutil.disk_usage(folder).free) < _LOW_SPACE:
        yield Finding("warning", "archive", f"only {free / 1e6:.0f} MB of disk is free")


def _refining(settings: Settings, networks: Sequence[Network]) -> Finding:
    """Whether the encoder is there, and how much awaits it. It downloads nothing."""
    count = 0
    with suppress(UnbraidError), Archive.open(settings.archive) as archive:
        count = count_lines(awaiting(archive, settings))
    channels: list[ChannelDefaults] = [each for network in networks for each in network.channels]
    if not count and not any(each.refines for each in channels or [settings.defaults]):
        return Finding("note", "refining", "the settings turn it off")
    waiting = f"{count:,} lines await it" if count else "nothing awaits it"
    try:
        load_encoder(settings.encoder, download=False)
    except EncoderUnavailableError as error:
        if settings.encoder:
            return Finding("warning", "refining", f"{waiting}; {error}")
        download = "the bot, or `unbraid refine`, will download it from huggingface.co"
        return Finding("note", "refining", f"{waiting}; {error}; {download}")
    return Finding("ok", "refining", f"the sentence encoder is ready, and {waiting}")


def _network(network: Network, notes: ServerNotes) -> Iterator[Finding]:
    name = network.name or network.server
    if not network.tls and secrets_of(network):
        yield Finding("warning", name, "without TLS, passwords and keys travel in the clear")
    try:
        check_settings(network)
        visit = asyncio.run(probe(network, notes, "checking its settings"))
    except UnbraidError as error:
        yield Finding("problem", name, str(error))
    else:
        account = f", logged in as {visit.login.account}" if network.sasl else ""
        yield Finding(
            "ok", name, f"connected {'with' if visit.network.tls else 'without'} TLS{account}"
        )


def _wording(settings: Settings, channel: Channel) -> str:
    return (
        f"This channel is {'publicly ' if channel.public else ''}logged {retention([channel])}"
        f"{f' by {settings.operator}' if settings.operator else ''}. Start a line with [off] to "
        f"keep it out, or say {channel.prefix}optout."
    )


def _others_can_read(path: Path) -> bool:
    readable = stat.S_IRGRP | stat.S_IROTH
    return os.name == "posix" and path.exists() and bool(path.stat().st_mode & readable)
