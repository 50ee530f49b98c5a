"""What the visitor may read."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from flask import Flask, abort, current_app

from unbraid.archive import Archive, ChannelName, ChannelReader
from unbraid.config import ChannelDefaults, Settings
from unbraid.text.spans import Span
from unbraid.web.addresses import is_address_of
from unbraid.web.sign_in import SignIn


class Gate:
    """The pages' only way to the archive."""

    def __init__(self, archive: Archive, settings: Settings, token: str, all_public: bool) -> None:
        self.archive, self.settings, self.all_public = archive, settings, all_public
        self._sign_in = SignIn(settings.web, token, anything_public=lambda: any(self.readers()))

    def install(self, app: Flask) -> None:
        app.extensions["gate"] = self
        self._sign_in.install(app)

    @property
    def is_operator(self) -> bool:
        return self._sign_in.is_operator

    def is_public(self, name: ChannelName) -> bool:
        return self.all_public or self._rules(name).public

    def readers(self) -> Iterator[ChannelReader]:
        """Each channel that the visitor may know of."""
        for name in filter(self._admits, self.archive.channels()):
            with self._reader(name) as reader:
                if self._shows(reader):
                    yield reader

    def channel(
        self, network: str, channel: str, *, to_share: bool = False
    ) -> AbstractContextManager[ChannelReader]:
        """The channel at this address. Aborts alike if it is private and if there is none.

        What is made `to_share` holds no closed period, even for the operator.
        """
        names = (n for n in self.archive.channels() if is_address_of(n, network, channel))
        return self._open(next(names, None), to_share)

    def channel_of(self, line: int) -> AbstractContextManager[ChannelReader]:
        return self._open(self.archive.channel_of(line))

    def limit_within(self, reader: ChannelReader, span: Span) -> float | None:
        """How many days back the visitor can read, if that leaves out any of `span`."""
        rules, lookback = self._rules(reader), not self.is_operator
        horizon = rules.horizon(time.time(), lookback=lookback)
        return (
            rules.days_back(lookback=lookback) if horizon and (span.start or 0) < horizon else None
        )

    def _rules(self, name: ChannelName | ChannelReader) -> ChannelDefaults:
        return self.settings.channel(name.network, name.channel)

    @contextmanager
    def _open(self, name: ChannelName | None, to_share: bool = False) -> Iterator[ChannelReader]:
        if name is None or not self._admits(name):
            abort(404)
        with self._reader(name, to_share) as reader:
            if not self._shows(reader):
                abort(404)
            yield reader

    def _admits(self, name: ChannelName) -> bool:
        return self.is_public(name) or self.is_operator

    def _shows(self, reader: ChannelReader) -> bool:
        """The very name of a channel that was always invite-only is not the public's business."""
        return self.is_operator or reader.last_day() is not None

    def _reader(
        self, name: ChannelName, to_share: bool = False
    ) -> AbstractContextManager[ChannelReader]:
        reader = partial(self.archive.reader, name.network, name.channel, settings=self.settings)
        if self.is_operator:
            return reader(closed="none" if to_share else "all")
        return reader(closed="none", horizon=self._rules(name).horizon(time.time(), lookback=True))


def gate() -> Gate:
    found: Gate = current_app.extensions["gate"]
    return found
