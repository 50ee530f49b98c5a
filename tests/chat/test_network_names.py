"""A network is known by what its server shows, and not by a host name."""

import pytest

from tests.archive.invented import said, store
from tests.chat.bots import network
from unbraid import config
from unbraid.archive import Archive, ChannelName
from unbraid.archive.values import Server
from unbraid.errors import UnbraidError
from unbraid.service.naming import named
from unbraid.testing import server as testing

ONE = Server("one.test", 6697, "a.one.test", "Corp.Net")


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
        assert stored.catalog.network_of(Server("irc.corp.test", 1, "x", "Else")) == "irc.corp.test"


def test_a_recorded_network_is_known_through_any_of_its_servers(archive):
    with archive.writing() as stored:
        stored.catalog.note_server("one.test", ONE)
        network_of = stored.catalog.network_of
        assert network_of(Server("alias.test", 6667, "b.one.test", "corp.net")) == "one.test"
        assert network_of(Server("one.test", 7000, "a.one.test", "Else")) == "one.test-7000"
        assert network_of(Server("two.test", 6697)) == "two.test"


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
