"""A network is known by what its server shows, and not by a host name."""

from contextlib import nullcontext

import pytest

from tests.archive.invented import said, store
from tests.chat.bots import network
from unbraid import config
from unbraid.archive import Archive, ChannelName
from unbraid.archive.values import ServerIdentity
from unbraid.chat.identify import Expectation
from unbraid.errors import UnbraidError
from unbraid.ingest.imports.exporter import records
from unbraid.ingest.imports.importer import Importer
from unbraid.ingest.imports.restorer import Restorer
from unbraid.ingest.recorder import Outcome
from unbraid.service.naming import named
from unbraid.testing import server as testing
from unbraid.text.spans import ALL_TIME

ONE = ServerIdentity("one.test", 6697, "a.one.test", "Corp.Net")


@pytest.fixture
def archive(tmp_path):
    with Archive.open(tmp_path / "archive.db", create=True) as archive:
        yield archive


def name_for(archive, port, host="127.0.0.1"):
    return named(
        config.Network(name="", server=host, port=port, tls=False), archive, config.Settings()
    ).name


def test_an_imported_network_is_adopted_only_by_a_server_that_shows_it(archive):
    with archive.writing() as stored:
        stored.channel(ChannelName("default", "#c"), create=True)
        assert stored.catalog.network_of(ONE) == "default"
        stored.channel(ChannelName("corp", "#c"), create=True)
        assert stored.catalog.network_of(ONE) == "corp"
        assert (
            stored.catalog.network_of(ServerIdentity("irc.corp.test", 1, "x", "Else"))
            == "irc.corp.test"
        )


def test_a_recorded_network_is_known_through_any_of_its_servers(archive):
    with archive.writing() as stored:
        stored.catalog.note_server("one.test", ONE)
        network_of = stored.catalog.network_of
        assert (
            network_of(ServerIdentity("alias.test", 6667, "b.one.test", "corp.net")) == "one.test"
        )
        assert network_of(ServerIdentity("one.test", 7000, "a.one.test", "Else")) == "one.test-7000"
        assert network_of(ServerIdentity("two.test", 6697)) == "two.test"


def test_an_unrelated_server_starts_a_network_of_its_own(archive, server, caplog):
    store(archive, said("ana hello"), ChannelName("corpnet", "#c"))
    assert name_for(archive, server.port) == "127.0.0.1"
    assert "--network" in caplog.text


def test_another_name_for_a_server_is_the_same_network(ngircd, bot):
    bot.configure(network(ngircd)).start().await_joins()
    with Archive.open(bot.archive) as archive:
        assert name_for(archive, ngircd, "localhost") == "net"


def test_a_server_that_cannot_be_asked_is_not_guessed_at(archive):
    store(archive, said("ana hello"))
    with testing.Server() as stopped:
        pass
    with pytest.raises(UnbraidError, match="--network"):
        name_for(archive, stopped.port)


@pytest.mark.parametrize(
    ("earlier", "now", "is_same"),
    [
        (("a.one.test", "Corp.Net"), ("b.one.test", "corp.net"), True),
        (("a.one.test", "Corp.Net"), ("a.one.test", "Else"), False),
        (("a.one.test", "Corp.Net"), ("a.one.test", ""), True),
        (("a.one.test", ""), ("a.two.test", ""), False),
        (("a.one.test", "Corp.Net"), ("irc.znc.in", ""), True),
        (("", ""), ("a.two.test", "Else"), True),
    ],
)
def test_an_address_is_held_to_what_it_showed(earlier, now, is_same):
    with nullcontext() if is_same else pytest.raises(UnbraidError, match="--network"):
        Expectation(ServerIdentity("one.test", 1, *earlier)).check(
            ServerIdentity("one.test", 1, *now)
        )


def test_a_known_address_that_serves_another_network_is_refused(archive, server, bot):
    with archive.writing() as stored:
        stored.catalog.note_server(
            "corp", ServerIdentity("127.0.0.1", server.port, "a.one.test", "Corp")
        )
    options = ["--server", "127.0.0.1", "--port", server.port, "--no-tls", "--channel", "#c"]
    options += ["--archive", archive.path]
    assert bot.spawn(*options).wait(60) == 1
    assert "was Corp and is now unbraid" in bot.log
    assert "#c" not in server.ircd.channels
    bot.spawn(*options, "--network", "other")
    bot.await_joins()
    assert name_for(archive, server.port) == "other"


def test_a_restored_network_is_still_known_by_its_servers(archive, tmp_path):
    store(archive, said("ana hello"), name := ChannelName("default", "#c"))
    with archive.writing() as stored:
        stored.catalog.note_server("default", ONE)
        export = list(records(stored, [name], ALL_TIME, shareable=False))
        assert "one.test" not in repr(list(records(stored, [name], ALL_TIME, shareable=True)))
    with Archive.open(tmp_path / "restored.db", create=True) as restored:
        Restorer(Importer(restored, config.Settings()), Outcome(), lambda: None).restore(export)
        with restored.reading() as stored:
            assert (
                stored.catalog.network_of(ServerIdentity("alias.test", 1, "b", "Corp.Net"))
                == "default"
            )
            assert (
                stored.catalog.network_of(ServerIdentity("two.test", 1, "c", "Else")) == "two.test"
            )
